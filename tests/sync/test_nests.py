"""Files inside files, in a store."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.message import EmailMessage
from functools import partial
from threading import Event

import pytest

import chunkwright
from chunkwright import Library, SourceError
from chunkwright.model.cancelling import run_until
from chunkwright.sync import parsing
from chunkwright.sync.nest_planning import NestPlanner
from chunkwright.sync.run import Sync
from chunkwright.workers import reserve
from chunkwright.workers.runner import Workers
from tests.files import QUICK, stored_texts, write_pdf, write_text, zipped

FRUIT = {"a.txt": "Apples.", "in.zip": zipped({"b.txt": "Bananas."})}
ALL = ["box.zip", "box.zip/a.txt", "box.zip/in.zip", "box.zip/in.zip/b.txt"]


@pytest.fixture
def box(tmp_path):
    write_text(tmp_path / "docs" / "loose.txt", "Loose.")
    (path := tmp_path / "docs" / "box.zip").write_bytes(zipped(FRUIT))
    return path


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(reserve, "Workers", partial(Workers, in_process=True))


@pytest.fixture
def read(monkeypatch):
    """The names of the files that are opened."""
    names, real = [], parsing.read_file
    monkeypatch.setattr(
        parsing, "read_file", lambda path, *rest: names.append(path.name) or real(path, *rest)
    )
    return names


def files(library):
    return sorted(each.file for each in library.documents() if each.file != "loose.txt")


def told(report):
    outcomes = {each.path.partition("docs/")[2]: each for each in report.outcomes}
    assert len(outcomes) == len(report.outcomes)
    return {
        path: each.action if each.status == "ok" else each.status
        for path, each in outcomes.items()
        if path != "loose.txt"
    }


def record_of(library, file):
    return library.document(library.documents({"$file": file})[0].doc_id)


def test_inner_documents_follow_their_outer_file(store_location, box, read):
    with Library(store_location, data=box.parent.parent / "data") as library:
        assert told(library.ingest(box.parent, meta={"tenant": "a"}, **QUICK)) == dict.fromkeys(ALL, "added")
        [hit] = library.search("bananas", mode="keyword", where={"tenant": "a"})
        assert hit.chunk in chunkwright.chunk(box, meta={"tenant": "a"}, tokenizer="chars", jobs=1)[0]
        read.clear()
        assert told(library.ingest(box.parent, **QUICK)) == dict.fromkeys(ALL, "unchanged") and not read
        box.write_bytes(zipped({"a.txt": "Apples.", "c.txt": "Cherries."}))
        assert list(told(library.ingest(box.parent, **QUICK)).values()) == [
            "updated",
            "unchanged",
            "added",
            "removed",
            "removed",
        ]
        assert read == ["box.zip", "c.txt"]
        assert record_of(library, "box.zip/c.txt").fields == {"tenant": "a"}
        box.unlink()
        assert set(told(library.ingest(box.parent, dry_run=True, **QUICK))) == set(files(library))
        library.ingest(box.parent, **QUICK)
        assert not files(library)


def test_no_file_is_opened_for_a_move_new_fields_or_a_new_budget(library, box, read):
    library.ingest(box.parent, **QUICK)
    read.clear()
    box.touch()
    library.ingest(box.parent, **QUICK)
    moved = box.rename(box.with_name("new.zip"))
    write_text(moved.with_name("new.zip.meta.json"), '{"title": "The box", "year": 2020}')
    library.ingest(box.parent, **QUICK)
    assert library.ingest(box.parent, max_tokens=100, **QUICK).ok and library.recut(max_tokens=90, **QUICK).ok
    assert not read and files(library) == [file.replace("box", "new") for file in ALL]
    inner = record_of(library, "new.zip/in.zip/b.txt")
    assert (inner.title, inner.fields["year"]) == ("b", 2020)


def test_a_renamed_or_unchanged_inner_file_is_not_embedded_again(tmp_path, box):
    class Counting:
        texts = []  # noqa: RUF012

        def embed_documents(self, texts):
            self.texts += texts
            return [[1.0, len(text)] for text in texts]

        def embed_query(self, text):
            return [1.0, 0.0]

    with Library(tmp_path / "store.db", embedder=Counting()) as library:
        library.ingest(box, **QUICK)
        library.ingest(box, tokenizer="chars", jobs=1)
        assert {"Apples.", "Bananas."} <= set(Counting.texts)
        Counting.texts.clear()
        box.write_bytes(zipped({"a.txt": "Apples.", "v2/b.txt": "Bananas.", "c.txt": "Cherries."}))
        library.ingest(box, tokenizer="chars", jobs=1)
        assert Counting.texts == ["Cherries."] and not library.status().pending


def test_a_failed_member_is_reported_each_run_and_opened_only_if_that_may_help(library, box, read):
    pdf = write_pdf(box.parent.parent / "p.pdf", "Plums.", password="plum").read_bytes()
    box.write_bytes(zipped({"a.txt": "Apples.", "b.exe": "MZ", "c.pdf": "?", "d.pdf": pdf}))
    first = library.ingest(box.parent, **QUICK).problems
    read.clear()
    assert len(first) == 2 and library.ingest(box.parent, **QUICK).problems == first and not read
    assert told(library.ingest(box.parent, password="plum", **QUICK))["box.zip/d.pdf"] == "added"
    read.clear()
    library.ingest(box.parent, retry_failed=True, **QUICK)
    assert read == ["box.zip", "c.pdf"]


def test_an_outer_file_that_fails_leaves_its_inner_documents_stale(library, box):
    library.ingest(box.parent, **QUICK)
    box.write_bytes(zipped(FRUIT)[:60])
    assert told(library.ingest(box.parent, **QUICK)) == dict.fromkeys(ALL, "failed")
    assert [hit.stale for hit in library.search("bananas", mode="keyword")] == [True]
    box.write_bytes(zipped(FRUIT))
    assert library.ingest(box.parent, **QUICK).ok
    assert [hit.stale for hit in library.search("bananas", mode="keyword")] == [False]


def test_a_stale_inner_document_takes_new_fields(library, box):
    library.ingest(box.parent, meta={"tenant": "a"}, **QUICK)
    box.write_bytes(zipped({"a.txt": " "}))
    library.ingest(box.parent, meta={"team": "b"}, **QUICK)
    [hit] = library.search("apples", mode="keyword")
    assert hit.stale and hit.chunk.meta == {"team": "b"}


@pytest.mark.parametrize("seed", range(12))
def test_any_history_with_interruptions_ends_as_a_fresh_store(tmp_path, library, box, monkeypatch, seed):
    rng, steps = random.Random(seed), []

    def archive(depth):
        members = {
            f"{name}.txt": rng.choice(["Red.", "Blue."]) for name in rng.sample("abc", rng.randint(1, 2))
        }
        return zipped(members | ({"in.zip": archive(depth + 1)} if depth < 2 and rng.random() < 0.6 else {}))

    def interrupted(method):
        def step(*arguments, **options):
            if steps and not steps.pop():
                raise KeyboardInterrupt
            return method(*arguments, **options)

        return step

    for name in ("_apply_inner", "_remove"):
        monkeypatch.setattr(Sync, name, interrupted(getattr(Sync, name)))
    for turn in range(5):
        path, other = (box.with_name(name) for name in rng.sample(["box.zip", "two.zip"], 2))
        if path.exists() and rng.random() < 0.4:
            path.replace(other) if rng.random() < 0.6 else path.unlink()
        else:
            path.write_bytes(archive(0))
        steps[:] = [False, *[True] * rng.randint(1, 9)]
        try:
            library.ingest(box.parent, meta={"turn": turn}, **QUICK)
        except KeyboardInterrupt:
            continue
    steps.clear()
    assert library.ingest(box.parent, meta={"turn": turn}, **QUICK).ok
    with Library(tmp_path / "fresh.db") as fresh:
        fresh.ingest(box.parent, meta={"turn": turn}, **QUICK)
        assert files(library) == files(fresh)
        assert {(c.id, c.revision) for c in library.sample(99)} == {
            (c.id, c.revision) for c in fresh.sample(99)
        }


def test_every_kind_of_removal_takes_the_inner_documents(library, box):
    library.ingest(box.parent, **QUICK)
    doc_id = record_of(library, "box.zip").doc_id
    for names, where in (([box], None), (["box.zip"], None), ([doc_id], None), ([], {"$file": "box.zip"})):
        library.ingest(box.parent, **QUICK)
        assert list(told(library.remove(*names, where=where, dry_run=True))) == ALL
        assert list(told(library.remove(*names, where=where))) == ALL and not files(library)
    library.ingest(box.parent, **QUICK)
    library.remove(box / "in.zip")
    assert files(library) == ALL[:2]
    library.ingest(box.parent, **QUICK)
    assert files(library) == ALL


def test_an_update_of_fields_reaches_them_and_outlasts_a_sync(library, box):
    library.ingest(box, meta={"tenant": "a"}, **QUICK)
    library.update_meta(record_of(library, "box.zip").doc_id, {"tenant": "b"})
    assert files(library.scoped({"tenant": "b"})) == ALL
    box.write_bytes(zipped(FRUIT | {"z.exe": "MZ"}))
    library.ingest(box, meta={"tenant": "a"}, **QUICK)
    assert files(library.scoped({"tenant": "b"})) == [*ALL, "box.zip/z.exe"]


def test_adding_again_replaces_the_inner_documents(store_location, tmp_path):
    with Library(store_location, data=tmp_path / "data") as library:
        view = library.scoped({"tenant": "a"})
        assert (
            view.add(zipped(FRUIT), name="box.zip", id="a:1", **QUICK).status == "ok" and files(view) == ALL
        )
        record = library.add(zipped({"a.txt": " ", "c.txt": "Cherries."}), name="new.zip", id="a:1", **QUICK)
        assert record.status == "partial" and record.cause.startswith("a.txt: ")
        assert stored_texts(library) == [("new.zip/c.txt", "Cherries.")] and not files(view)
        library.add(b"Plain.", name="plain.txt", id="a:1", **QUICK)
        assert files(library) == ["plain.txt"]


def test_a_transform_covers_them(library, box):
    library.ingest(
        box, transform=lambda chunk: replace(chunk, text=chunk.text.replace("Bananas", "X")), **QUICK
    )
    assert stored_texts(library) == [("box.zip/a.txt", "Apples."), ("box.zip/in.zip/b.txt", "X.")]


def test_an_import_keeps_the_nest_whole(tmp_path, library, box):
    library.ingest(box, **QUICK)
    library.export_to(tmp_path / "old.gz")
    box.write_bytes(zipped({"c.txt": "Cherries."}))
    library.ingest(box, **QUICK)
    assert not library.import_from(tmp_path / "old.gz").ok and files(library) == ["box.zip", "box.zip/c.txt"]
    assert library.import_from(tmp_path / "old.gz", replace=True).ok and files(library) == ALL
    library.remove("box.zip")
    assert not files(library)


def test_the_pages_of_an_inner_pdf_are_drawn(library, box):
    pdf = write_pdf(box.parent / "p.pdf", "Plums.")
    box.write_bytes(
        content := zipped({"a.txt": "Apples.", "in.zip": zipped({"b.txt": "B.", "p.pdf": pdf.read_bytes()})})
    )
    library.ingest(box.parent, **QUICK)
    library.add(content, name="added.zip", **QUICK)
    loose, *inner = (
        record_of(library, f"{outer}p.pdf").doc_id for outer in ("", "box.zip/in.zip/", "added.zip/in.zip/")
    )
    for doc_id in inner:
        assert library.pages(doc_id) == library.pages(loose)
        assert library.page_picture(doc_id, 1, width=200) == library.page_picture(loose, 1, width=200)
    box.write_bytes(zipped(FRUIT))
    with pytest.raises(SourceError, match="has changed"):
        library.page_picture(inner[0], 1)


@pytest.mark.parametrize("meanwhile", ["update", "remove", "replace"])
def test_another_writer_between_the_outer_and_the_inner_documents(
    tmp_path, library, box, monkeypatch, meanwhile
):
    real = NestPlanner.enter

    def enter(planner, change, outer):
        monkeypatch.setattr(NestPlanner, "enter", real)
        with Library(tmp_path / "store.db") as other:
            if meanwhile == "update":
                other.update_meta(outer.doc_id, {"tenant": "b"})
            elif meanwhile == "remove":
                other.remove(outer.doc_id)
            else:
                other.add(b"Plain.", name="plain.txt", id=outer.doc_id, meta={"tenant": "b"}, **QUICK)
        return real(planner, change, outer)

    monkeypatch.setattr(NestPlanner, "enter", enter)
    assert library.ingest(box, meta={"tenant": "a"}, **QUICK).ok == (meanwhile != "replace")
    assert files(library) == {"update": ALL, "remove": [], "replace": ["plain.txt"]}[meanwhile]
    assert not library.documents({"tenant": "a"})


def test_threads_that_add_under_one_id_leave_one_whole_nest(library):
    def add(word):
        library.add(zipped({"a.txt": word, "b.txt": word}), name="box.zip", id="one", **QUICK)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, [f"Word {number}." for number in range(12)]))
    [(_, first), (_, second)] = stored_texts(library)
    assert first == second


def test_a_member_of_an_unknown_kind_is_skipped_as_in_a_folder(library, box, read, tmp_path):
    box.write_bytes(zipped({"a.txt": "Apples.", "b.ics": "BEGIN", "c.gif": b"GIF89a" + bytes(40)}))
    reports = [library.ingest(box, **QUICK), chunkwright.chunk(box, tokenizer="chars", jobs=1)[1]]
    reports.append(chunkwright.convert(box, out=tmp_path / "out", jobs=1))
    read.clear()
    for report in (*reports, library.ingest(box, **QUICK)):
        assert report.ok and [each.path[-5:] for each in report.outcomes if each.status == "skipped"] == [
            "b.ics",
            "c.gif",
        ]
    assert not read and not library.status().problems
    record, document = library.add(box, **QUICK), chunkwright.read(box)
    assert record.status == "ok" and "b.ics" in record.cause
    assert not document.unread and "skipped" in document.inner[1].cause


def test_a_cancelled_add_finishes_a_nest_that_it_has_begun(library):
    cancelled = Event()

    class Cancelling(chunkwright.Observer):
        def finished(self, outcome):
            cancelled.set()

    run_until(cancelled, lambda: library.add(zipped(FRUIT), name="box.zip", observer=Cancelling(), **QUICK))
    assert files(library) == ALL


def test_a_transform_cleans_the_names_of_attachments(library, tmp_path):
    def redact(chunk):
        return replace(chunk, text=re.sub(r"zq\w+", "[name]", chunk.text))

    outer = EmailMessage()
    outer.set_content("See these.")
    for name in ("zqann", "zqbob"):
        inner = EmailMessage()
        inner["Subject"] = f"Pay {name}"
        inner.set_content("Soon.")
        outer.add_attachment(inner)
    (path := tmp_path / "a.eml").write_bytes(outer.as_bytes())
    names = ["a.eml", "a.eml/Pay [name] (2).eml", "a.eml/Pay [name].eml"]
    assert library.add(path, transform=redact, **QUICK).status == "ok" and files(library) == names
    assert all(
        "zq" not in repr((library.read(each.doc_id), library.document(each.doc_id)))
        for each in library.documents()
    )
    options = {"transform": redact, "tokenizer": "chars"}
    for chunks in (
        chunkwright.chunk(path, jobs=1, **options)[0],
        chunkwright.split(chunkwright.read(path), **options),
    ):
        assert sorted(chunk.file for chunk in chunks) == names
