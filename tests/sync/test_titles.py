"""A title that the caller or a sidecar gives."""

import pytest

import chunkwright
from chunkwright import Library, UsageError
from chunkwright.sync import parsing
from tests.files import QUICK, actions


@pytest.fixture
def lease(tmp_path):
    (tmp_path / "docs").mkdir()
    (path := tmp_path / "docs" / "lease.md").write_text("# Mill Lease\n\nThe tenant pays monthly.")
    return path


def titles(library):
    [record] = library.status().documents
    return {record.title, *(chunk.title for chunk in library.chunks(record.doc_id))}


def test_a_title_is_remembered_and_needs_no_second_reading(library, lease, monkeypatch):
    library.ingest(lease.parent, **QUICK)
    monkeypatch.setattr(parsing, "read_file", lambda *_: pytest.fail("read again"))
    assert set(actions(library.ingest(lease, title="Lease 2024", **QUICK)).values()) == {"updated"}
    assert set(actions(library.ingest(lease.parent, **QUICK)).values()) == {"unchanged"}
    library.recut(max_tokens=120, vectors=False)
    moved = lease.rename(lease.with_name("moved.md"))
    library.ingest(moved.parent, **QUICK)
    assert titles(library) == {"Lease 2024"}

    (sidecar := moved.with_name("moved.md.meta.json")).write_text('{"title": "Signed lease"}')
    library.ingest(moved.parent, **QUICK)
    assert titles(library) == {"Signed lease"}
    sidecar.unlink()
    library.ingest(moved.parent, **QUICK)
    assert titles(library) == {"Lease 2024"}
    library.ingest(moved.parent, title="", **QUICK)
    assert titles(library) == {"Mill Lease"}


def test_a_title_survives_an_export(library, lease, tmp_path):
    library.ingest(lease, title="Lease 2024", **QUICK)
    library.export_to(tmp_path / "export.jsonl")
    with Library(tmp_path / "copy.db") as copy:
        copy.import_from(tmp_path / "export.jsonl")
        copy.recut(max_tokens=120, vectors=False)
        assert titles(copy) == {"Lease 2024"}


def test_read_and_chunk_take_a_title_for_one_file(library, lease):
    document = chunkwright.read(lease, title="Contents")
    chunks, _ = chunkwright.chunk(lease, title="Contents", tokenizer="chars", jobs=1)
    assert chunks == chunkwright.split(document, tokenizer="chars")
    assert document.title == chunks[0].title == "Contents"
    for call in (chunkwright.chunk, library.ingest):
        with pytest.raises(UsageError, match="one file"):
            call(lease.parent, title="Lease")


def test_a_generic_title_gives_way_to_the_name(lease):
    (page := lease.with_name("tolls.html")).write_text("<title>Untitled Document</title><p>Boats pay.</p>")
    assert chunkwright.read(page).title == ""
    assert chunkwright.chunk(page, tokenizer="chars", jobs=1)[0][0].title == "tolls"
