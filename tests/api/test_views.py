"""Nothing outside a scope is seen or changed through its view."""

import gzip
import inspect
from types import SimpleNamespace

import pytest

from chunkwright import Library, NotFoundError, UsageError
from chunkwright.model.where_syntax import required_where
from chunkwright.store import Store, Written
from chunkwright.store.batches import read_whole
from chunkwright.store.scoped import ScopedStore
from tests.files import QUICK, write_text
from tests.store.samples import document, put

SECRET = "zebra"
MISSING, REFUSED = NotFoundError, UsageError

# For each public method, calls that reach for the other tenant's document, and the error if one is due.
CALLS = {
    "search": [
        (lambda v, o: v.search("shared zebra words", mode="keyword", k=50), None),
        (lambda v, o: v.search("shared", sort="newest", where={"$or": [{"tenant": "b"}, {"n": 1}]}), None),
    ],
    "widen": [(lambda v, o: v.widen(o.plain, neighbours=9)[1:], None)],
    "pack": [(lambda v, o: v.pack(v.search("shared", mode="keyword"), 999), None)],
    "locate": [(lambda v, o: v.locate("A shared zebra."), None)],
    "check_quote": [(lambda v, o: v.check_quote("A shared zebra. A shared horse.").nearest, None)],
    "add": [
        (lambda v, o: v.add(b"Mine now.", name="mine.md", id=o.id, **QUICK), REFUSED),
        (lambda v, o: v.add(b"Yours.", name="yours.md", meta={"tenant": "b"}, **QUICK), REFUSED),
    ],
    "status": [(lambda v, o: v.status(), None)],
    "settings": [(lambda v, o: v.settings(), None)],
    "documents": [(lambda v, o: v.documents() + v.documents({"tenant": "b"}), None)],
    "document": [(lambda v, o: v.document(o.id), MISSING)],
    "read": [(lambda v, o: v.read(o.id), MISSING)],
    "chunks": [(lambda v, o: v.chunks(o.id), MISSING)],
    "chunk": [(lambda v, o: v.chunk(o.plain.id), MISSING)],
    "sample": [(lambda v, o: v.sample(99), None)],
    "pages": [(lambda v, o: v.pages(o.id), MISSING)],
    "page_picture": [(lambda v, o: v.page_picture(o.id, 1), MISSING)],
    "export_to": [(lambda v, o: (v.export_to(o.export), gzip.decompress(o.export.read_bytes())), None)],
    "data_folder": [(lambda v, o: v.data_folder(), None)],
    "scoped": [
        (lambda v, o: v.scoped({"tenant": "b"}).status(), None),
        (lambda v, o: v.scoped({"$doc_id": o.id}).read(o.id), MISSING),
    ],
    "update_meta": [
        (lambda v, o: v.update_meta(o.id, {"tenant": "a"}), MISSING),
        (lambda v, o: v.update_meta(v.documents()[0].doc_id, {"tenant": "b"}), REFUSED),
        (lambda v, o: v.update_meta(v.documents()[0].doc_id, {"tenant": None}), REFUSED),
    ],
    "recut": [
        (lambda v, o: v.recut(vectors=False, jobs=1), None),
        (lambda v, o: v.recut(max_tokens=64, vectors=False, jobs=1), REFUSED),
    ],
    "remove": [
        (lambda v, o: v.remove(o.id), REFUSED),
        (lambda v, o: v.remove(o.folder), REFUSED),
        (lambda v, o: v.remove(source="office", dry_run=True), None),
        (lambda v, o: v.remove(where={"tenant": "b"}), None),
    ],
    "ingest": [(lambda v, o: v.ingest(o.folder, **QUICK), REFUSED)],
    "watch": [(lambda v, o: v.watch(o.folder), REFUSED)],
    "crawl": [(lambda v, o: v.crawl(), REFUSED)],
    "watch_sites": [(lambda v, o: v.watch_sites(), REFUSED)],
    "import_from": [(lambda v, o: v.import_from(o.export), REFUSED)],
    "reindex": [(lambda v, o: v.reindex(swap=True), REFUSED)],
    "tune": [(lambda v, o: v.tune([]), REFUSED)],
    "reset_tuning": [(lambda v, o: v.reset_tuning(), REFUSED)],
    "discard": [(lambda v, o: v.discard("next"), REFUSED)],
    "close": [(lambda v, o: v.close(), None)],
}


def public(kind):
    return {name for name, _ in inspect.getmembers(kind) if not name.startswith("_")}


def test_every_call_of_a_library_and_of_a_store_has_been_confined():
    assert public(Library) == CALLS.keys()
    assert public(Store) == public(ScopedStore)


def test_no_call_sees_or_changes_another_tenants_document(store, store_location, tmp_path):
    ours = write_text(tmp_path / "a" / "ours.md", "# Terms\n\nThe shared words of a lease.")
    theirs = tmp_path / "b" / f"{SECRET}.md"
    write_text(theirs, f"# Terms\n\nThe shared words of a lease.\n\n## More\n\n{f'A shared {SECRET}. ' * 99}")
    with Library(store_location) as library:
        for tenant, file in (("a", ours), ("b", theirs)):
            library.ingest(
                file.parent, source="office" + tenant.strip("a"), meta={"tenant": tenant, "n": 1}, **QUICK
            )
        [other] = library.scoped({"tenant": "b"}).status().documents
        before = read_whole(store, other), library.settings()
        outside = SimpleNamespace(id=other.doc_id, plain=library.chunks(other.doc_id)[0])
        outside.folder, outside.export = theirs.parent, tmp_path / "export.gz"
        assert SECRET in repr(library.widen(outside.plain, neighbours=9)[1:])
        view = library.scoped({"tenant": "a"})
        for name, calls in CALLS.items():
            for call, error in calls:
                if error:
                    with pytest.raises(error):
                        call(view, outside)
                else:
                    seen = repr(call(view, outside))
                    assert SECRET not in seen and other.doc_id not in seen, name
        assert [hit.chunk.file for hit in view.search("shared", mode="keyword")] == ["ours.md"]
        assert view.status().totals()["documents"] == 1
        assert view.update_meta(view.documents()[0].doc_id, {"n": 2}).fields == {"tenant": "a", "n": 2}
        assert len(view.remove(where={"n": {"gte": 1}}).outcomes) == 1
        assert (read_whole(store, other), library.settings()) == before


def test_a_scoped_store_neither_gives_nor_writes_over_what_is_outside(store):
    record, _ = put(store, "a.pdf", ["theirs", "waiting"], [[1, 0, 0]], meta={"tenant": "b"})
    scoped, doc_id = ScopedStore(store, required_where({"tenant": "a"})), record.doc_id
    assert (scoped.vectors(doc_id), scoped.pending(doc_id), scoped.chunks(doc_id)) == ({}, [], [])
    scoped.remove(doc_id)
    scoped.set_vectors(doc_id, "r1", [1], ["key"], store.vectors(doc_id)[0][1][None])
    usurper = Written(*document("a.pdf", ["ours"], meta={"tenant": "a"}), {})
    for write in (lambda: scoped.write([usurper]), lambda: scoped.put_records([usurper.record])):
        with pytest.raises(UsageError, match="taken"):
            write()
    assert list(store.records()) == [record]


def test_a_view_for_each_search_does_not_check_the_model_each_time(docs, tmp_path):
    class Counting:
        embedded = 0

        def embed_documents(self, texts):
            self.embedded += len(texts)
            return list(map(self.embed_query, texts))

        def embed_query(self, text):
            return [1.0, len(text), text.count("a")]

    with Library(tmp_path / "own.db", embedder=(embedder := Counting())) as library:
        library.ingest(docs, meta={"tenant": "a"}, tokenizer="chars", jobs=1)
        library.search("apples")
        before = embedder.embedded
        assert len(library.scoped({"tenant": "a"}).search("apples", mode="vector")) == 3
        assert embedder.embedded == before


def test_a_view_borrows_the_librarys_connection(library, docs):
    library.ingest(docs, meta={"tenant": "a"}, **QUICK)
    connection = library._store.open()
    with library.scoped({"tenant": "a"}) as view:
        assert len(view.documents()) == 3
    assert library._store._opened == [connection] and len(connection.summaries()) == 3


def test_a_document_that_is_added_takes_the_fields_that_the_scope_fixes(store_location, tmp_path):
    with Library(store_location, data=tmp_path / "data") as library:
        ours = library.scoped({"tenant": "a", "year": {"gte": 2024}}).scoped({"team": "hr"})
        lease = {"name": "lease.md", "id": "lease", **QUICK}
        added = ours.add(b"First terms.", meta={"year": 2024}, **lease)
        assert added.fields == {"tenant": "a", "team": "hr", "year": 2024}
        for meta in (None, {"year": 2023}, {"year": 2024, "tenant": "b"}):
            with pytest.raises(UsageError, match="outside"):
                ours.add(b"Other terms.", meta=meta, **lease)
        with pytest.raises(UsageError, match="taken"):
            library.scoped({"tenant": "b"}).add(b"Their terms.", **lease)
        assert library.status().documents == [added]
        assert [copy.read_bytes() for copy in tmp_path.glob("data/copies/*/*")] == [b"First terms."]

        ours.update_meta("lease", {"year": 2025, "draft": True})
        assert ours.add(b"First terms.", meta={"year": 2024}, **lease).fields == added.fields
        ours.remove("lease")
        assert library.documents() == list(tmp_path.glob("data/copies/*")) == []
