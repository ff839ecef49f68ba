import os
import shutil

import pytest

import chunkwright
from chunkwright import UsageError
from tests.files import QUICK, actions, stored_texts, write_docx


def identities(library):
    return [(record.source, record.file) for record in library.status().documents]


def test_the_working_directory_does_not_matter(library, docs, monkeypatch):
    library.ingest(docs, **QUICK)
    monkeypatch.chdir(docs / "sub")
    assert set(actions(library.ingest("..", "c.docx", ".", **QUICK)).values()) == {"unchanged"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_reached_alone_and_through_its_folder_is_one_document(library, docs, order):
    for path in [docs / "sub" / "c.docx", docs][::order]:
        library.ingest(path, **QUICK)
    assert identities(library) == [(str(docs), file) for file in ("a.docx", "b.docx", "sub/c.docx")]


def test_namesakes_in_two_folders_are_two_documents(library, tmp_path):
    files = [write_docx(tmp_path / name / "a.docx", f"From {name}.") for name in ("x", "y")]
    with pytest.raises(UsageError, match=r"would both be a\.docx"):
        library.ingest(*files, source="one", **QUICK)
    library.ingest(*files, **QUICK)
    assert stored_texts(library) == [("a.docx", "From x."), ("a.docx", "From y.")]


def test_a_named_source_survives_a_remount(library, docs, tmp_path):
    library.ingest(docs, source="fruit", **QUICK)
    moved = docs.rename(tmp_path / "mounted")
    (moved / "b.docx").unlink()
    report = library.ingest(moved, source="fruit", **QUICK)
    assert actions(report) == {"a.docx": "unchanged", "b.docx": "removed", "c.docx": "unchanged"}
    library.ingest(moved, **QUICK)
    assert identities(library) == [("fruit", "a.docx"), ("fruit", "sub/c.docx")]


def test_naming_a_source_later_makes_no_duplicates(library, docs):
    library.ingest(docs, **QUICK)
    library.ingest(docs, source="fruit", **QUICK)
    assert [source for source, _ in identities(library)] == ["fruit"] * 3


def test_a_name_given_to_the_wrong_folder_removes_nothing(library, docs, tmp_path):
    library.ingest(docs, source="fruit", **QUICK)
    other = write_docx(tmp_path / "other" / "z.docx", "Zinc is grey.").parent
    for _ in range(2):
        [problem] = library.ingest(other, source="fruit", **QUICK).problems
        assert "none was removed" in problem.cause
    assert len(stored_texts(library)) == 4


def test_two_disks_mounted_in_turn_at_one_place_keep_their_documents(library, docs):
    library.ingest(docs, source="first", **QUICK)
    shutil.rmtree(docs)
    write_docx(docs / "a.docx", "Another disk.")
    library.ingest(docs, source="second", **QUICK)
    assert len(stored_texts(library)) == 4


def test_a_name_that_is_not_utf8_is_stored_and_synced(library, docs):
    try:
        odd = write_docx(docs / os.fsdecode("合同.docx".encode("gbk")), "From an old archive.")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert library.ingest(docs, **QUICK).ok
    assert set(actions(library.ingest(docs, **QUICK)).values()) == {"unchanged"}
    odd.unlink()
    library.ingest(docs, **QUICK)
    assert len(stored_texts(library)) == 3


def test_chunk_gives_the_records_that_ingest_stores(library, docs):
    library.ingest(docs, meta={"team": "x"}, **QUICK)
    chunks, report = chunkwright.chunk(docs, meta={"team": "x"}, tokenizer="chars", jobs=2)
    assert report.ok
    assert chunks == sorted(library.sample(10), key=lambda chunk: chunk.file)
