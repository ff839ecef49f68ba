"""A store keeps each parsed document, and a chunk keeps its id."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import chunkwright
from chunkwright import Library, NotFoundError
from chunkwright.store import Written
from chunkwright.sync import staleness
from tests.files import QUICK, actions, write_text
from tests.servers.embeddings import embedding_server

FIXTURES = Path(__file__).parents[2] / "fixtures"
PARTS = [f"## Part {number}\n\nClause {number} binds both parties." for number in range(4)]


def all_chunks(library):
    return [chunk for each in library.documents() for chunk in library.chunks(each.doc_id)]


def test_another_budget_needs_no_file(store_location, tmp_path):
    folder = shutil.copytree(FIXTURES, tmp_path / "docs", ignore=shutil.ignore_patterns("*.png", "*.jsonl"))
    expected = chunkwright.chunk(folder, tokenizer="chars", max_tokens=120, jobs=1, meta={"a": 1})[0]
    report = chunkwright.read(folder / "report.pdf")
    with Library(store_location) as library:
        library.ingest(folder, meta={"a": 1}, **QUICK)
        folder.rename(tmp_path / "away")
        assert set(actions(library.recut(max_tokens=120, vectors=False)).values()) == {"updated"}
        assert all_chunks(library) == expected
        assert library.status().account.unaccounted == 0
        assert set(actions(library.recut(vectors=False)).values()) == {"unchanged"}
        stored = library.read(report.origin.doc_id)
        assert replace(stored, origin=report.origin) == report
        assert chunkwright.split(stored, tokenizer="chars", max_tokens=120) == library.chunks(
            stored.origin.doc_id
        )

        (tmp_path / "away").rename(folder)
        assert set(actions(library.ingest(folder, **QUICK)).values()) == {"unchanged"}
        library.ingest(folder, meta={"a": 1}, max_tokens=400, **QUICK)
        assert max(chunk.tokens for chunk in all_chunks(library)) > 120


def test_another_budget_needs_no_ocr(library, tmp_path, monkeypatch):
    scan = Path(shutil.copy(FIXTURES / "notice.png", tmp_path))
    library.ingest(scan, **QUICK)
    words = " ".join(chunk.text for chunk in all_chunks(library)).split()
    monkeypatch.setenv("PATH", "")
    copy = shutil.copy(scan, tmp_path / "copy.png")
    report = library.ingest(scan, copy, ocr="off", max_tokens=80, **QUICK)
    assert report.ok and actions(report) == {"notice.png": "updated", "copy.png": "added"}
    assert " ".join(chunk.text for chunk in all_chunks(library)).split() == words * 2
    assert max(chunk.tokens for chunk in all_chunks(library)) <= 80


def test_ids_and_vectors_outlast_an_edit_new_fields_and_a_release(tmp_path, monkeypatch):
    path, options = tmp_path / "a.md", {"tokenizer": "chars", "jobs": 1}
    with embedding_server() as server, Library(tmp_path / "store.db", model=server.model) as library:
        library.ingest(write_text(path, "\n\n".join(PARTS[1:])), **options)
        before = {chunk.text: chunk.id for chunk in all_chunks(library)}
        library.ingest(write_text(path, "\n\n".join(PARTS)), meta={"team": "legal"}, **options)
        monkeypatch.setattr(staleness, "READER_VERSION", staleness.READER_VERSION + 1)
        assert actions(library.ingest(path, **options)) == {"a.md": "updated"}
        assert {chunk.text: chunk.id for chunk in all_chunks(library)[1:]} == before
        assert len(server.embedded) == len(PARTS)


def test_an_id_is_the_same_in_every_release():
    blocks = (chunkwright.Block("heading", "Fees", 1), *[chunkwright.Block("paragraph", "字" * 30)] * 2)
    chunks = chunkwright.split(chunkwright.Document("pdf", "", blocks), tokenizer="chars", max_tokens=40)
    assert [chunk.id for chunk in chunks] == ["bb2e6aba96223206d90ef020", "afe9a2280dafe418926d9a12"]


def test_ids_that_were_made_another_way_are_kept(library, tmp_path, opened):
    path = write_text(tmp_path / "a.md", "\n\n".join(PARTS[1:]))
    library.ingest(path, **QUICK)
    [record] = library.status().documents
    old = [replace(chunk, id=f"old-{chunk.ordinal}") for chunk in all_chunks(library)]
    opened(str(tmp_path / "store.db")).write([Written(replace(record, inherited_ids=True), old, {})])
    with pytest.raises(NotFoundError, match="once more"):
        library.read(record.doc_id)
    assert "once more" in library.recut(max_tokens=300, vectors=False).problems[0].cause

    for options in ({}, {"meta": {"a": 1}}, {"max_tokens": 200}):
        library.ingest(write_text(path, "\n\n".join(PARTS)), **QUICK, **options)
        assert [chunk.id for chunk in all_chunks(library)[1:]] == ["old-0", "old-1", "old-2"]


def test_a_document_keeps_the_encoding_that_it_was_given(library, tmp_path):
    (path := tmp_path / "a.txt").write_bytes("Привет".encode("koi8-r"))
    library.ingest(path, encoding="cp1251", **QUICK)
    assert [chunk.text for chunk in all_chunks(library)] == ["рТЙЧЕФ"]
    library.ingest(path, encoding="koi8-r", **QUICK)
    path.write_bytes("Пока".encode("koi8-r"))
    library.ingest(path, **QUICK)
    assert [chunk.text for chunk in all_chunks(library)] == ["Пока"]
