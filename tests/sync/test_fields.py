"""Fields of every type, and changes to them by hand."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from chunkwright import Library, NotFoundError, UsageError
from tests.files import QUICK, actions, write_docx, write_text
from tests.store.samples import put


def record_of(library, file):
    [found] = library.documents({"$file": file})
    return library.document(found.doc_id)


def fields_of(library, file):
    record = record_of(library, file)
    assert [chunk.meta for chunk in library.chunks(record.doc_id)] == [record.fields]
    return record.fields


def test_fields_hold_dates_and_lists_and_a_sidecars_null_is_no_field(library, docs):
    write_text(docs / "a.docx.meta.json", '{"owner": null, "groups": ["hr", 7]}')
    library.ingest(docs, meta={"signed": date(2024, 5, 6), "tags": {"b", "a"}}, **QUICK)
    assert fields_of(library, "a.docx") == {"signed": "2024-05-06", "tags": ["a", "b"], "groups": ["hr", 7]}
    for value in (None, [[1]], [None], {"a": 1}):
        with pytest.raises(UsageError):
            library.ingest(docs, meta={"tenant": value}, **QUICK)


def test_an_update_changes_only_the_fields(store, store_location):
    record, chunks = put(store, "a.pdf", ["one", "two"], [[1, 0, 0], [0, 1, 0]], meta={"year": 1, "old": "x"})
    with Library(store_location) as library:
        updated = library.update_meta(record.doc_id, {"year": True, "old": None, "groups": ("hr",)})
        assert updated == library.document(record.doc_id)
        assert updated.meta == updated.fields == {"year": True, "groups": ["hr"]}
        assert [chunk.id for chunk in library.chunks(record.doc_id)] == [chunk.id for chunk in chunks]
        assert [list(vector) for _, vector in store.vectors(record.doc_id).values()] == [[1, 0, 0], [0, 1, 0]]
        for where, passes in (({"groups": "hr"}, True), ({"year": 1}, False), ({"old": "x"}, False)):
            assert bool(library.documents(where)) == passes
            assert bool(library.search("one", mode="keyword", where=where)) == passes
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda name: library.update_meta(record.doc_id, {name: 1}), "abc"))
        assert library.document(record.doc_id).fields.keys() == {"year", "groups", "a", "b", "c"}
        with pytest.raises(NotFoundError):
            library.update_meta("nobody", {"year": 2})


def test_an_update_stands_until_a_run_or_a_sidecar_gives_the_field_a_new_value(library, docs):
    write_text(docs / "a.docx.meta.json", '{"team": "legal"}')
    given = {"year": 2024, "draft": True}
    library.ingest(docs, meta=given, **QUICK)
    doc_id = record_of(library, "a.docx").doc_id
    library.update_meta(doc_id, {"team": "sales", "year": 2025, "draft": None})
    library.update_meta(doc_id, {"year": 2026, "new": 1})
    by_hand = {"team": "sales", "year": 2026, "new": 1}
    for options in ({"meta": given}, {}, {"meta": given}):
        assert set(actions(library.ingest(docs, **options, **QUICK)).values()) == {"unchanged"}
        assert fields_of(library, "a.docx") == by_hand
    assert library.read(doc_id).origin.meta == by_hand
    library.recut(max_tokens=99, vectors=False, jobs=1)
    write_docx(docs / "a.docx", "Apples are green.")
    library.ingest(docs, meta=given, **QUICK)
    assert fields_of(library, "a.docx") == by_hand
    for ending in ("", ".meta.json"):
        (docs / f"a.docx{ending}").rename(docs / f"z.docx{ending}")
    library.ingest(docs, meta=given, **QUICK)
    assert fields_of(library, "z.docx") == by_hand

    write_text(docs / "z.docx.meta.json", '{"team": "audit"}')
    library.ingest(docs, meta=given | {"year": 2030}, **QUICK)
    assert fields_of(library, "z.docx") == {"team": "audit", "year": 2030, "new": 1}
    library.ingest(docs, meta=given, **QUICK)
    assert fields_of(library, "z.docx")["year"] == 2024


def test_a_file_that_failed_is_listed_updated_and_removed_by_its_fields(store_location, tmp_path):
    write_text(tmp_path / "broken.pdf", "%PDF-1.7 and nothing more")
    with Library(store_location) as library:
        assert library.ingest(tmp_path / "broken.pdf", meta={"tenant": "a"}, **QUICK).problems
        [failed] = library.documents({"tenant": "a"})
        library.update_meta(failed.doc_id, {"tenant": "b"})
        library.ingest(tmp_path / "broken.pdf", meta={"tenant": "a"}, **QUICK)
        assert library.remove(where={"tenant": "a"}).outcomes == []
        assert len(library.remove(where={"tenant": "b"}).outcomes) == 1
        assert library.documents() == []


def test_an_empty_list_takes_in_nothing_and_removes_nothing(library, docs):
    library.ingest(docs, source="office", **QUICK)
    before = library.documents()
    write_docx(docs / "new.docx", "Dates are brown.")
    (docs / "b.docx").unlink()
    assert library.ingest(docs, source="office", include=[], **QUICK).outcomes == []
    assert library.remove([], source="office").outcomes == []
    assert library.remove(where={"$file": {"any": []}}, source="office").outcomes == []
    assert library.documents() == before
    assert len(library.remove([docs / "a.docx", docs / "b.docx"], source="office").outcomes) == 2
