import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright import Library, Observer, UsageError
from tests.pipeline.files import QUICK, actions, stored_texts, write_docx, write_pdf

ALL_FRUIT = [
    ("a.docx", "Apples are red."),
    ("b.docx", "Bananas are yellow."),
    ("sub/c.docx", "Cherries are dark."),
]


def test_a_second_run_changes_nothing_even_if_a_file_was_touched(library, docs):
    assert set(actions(library.ingest(docs, **QUICK)).values()) == {"added"}
    os.utime(docs / "a.docx", (0, 86400))
    assert set(actions(library.ingest(docs, **QUICK)).values()) == {"unchanged"}
    assert stored_texts(library) == ALL_FRUIT
    assert library.status().documents[0].modified == "1970-01-02T00:00:00+00:00"


def test_edits_moves_and_deletions_reach_every_kind_of_store(store_location, docs):
    with Library(store_location) as library:
        library.ingest(docs, **QUICK)
        write_docx(docs / "a.docx", "Apricots are orange.")
        (docs / "b.docx").rename(docs / "d.docx")
        shutil.rmtree(docs / "sub")
        report = library.ingest(docs, **QUICK)
        assert stored_texts(library) == [
            ("a.docx", "Apricots are orange."),
            ("d.docx", "Bananas are yellow."),
        ]
    assert actions(report) == {
        "a.docx": "updated",
        "d.docx": "added",
        "b.docx": "removed",
        "c.docx": "removed",
    }


def test_only_files_under_a_named_folder_are_removed(library, docs):
    library.ingest(docs, **QUICK)
    (docs / "a.docx").unlink()
    library.ingest(docs / "sub", docs / "b.docx", **QUICK)
    assert stored_texts(library) == ALL_FRUIT


def test_a_hidden_file_ingested_by_name_outlives_a_walk(library, docs):
    hidden = write_docx(docs / ".draft.docx", "A draft.")
    library.ingest(hidden, **QUICK)
    library.ingest(docs, **QUICK)
    assert (".draft.docx", "A draft.") in stored_texts(library)


def test_an_emptied_folder_removes_nothing_and_says_so(library, docs):
    library.ingest(docs, **QUICK)
    shutil.rmtree(docs)
    docs.mkdir()
    [problem] = library.ingest(docs, **QUICK).problems
    assert "none was removed" in problem.cause
    assert stored_texts(library) == ALL_FRUIT


def test_a_missing_folder_removes_nothing(library, docs):
    library.ingest(docs, **QUICK)
    shutil.rmtree(docs / "sub")
    [problem] = library.ingest(docs, docs / "sub", **QUICK).problems
    assert (problem.path, problem.cause) == (str(docs / "sub"), "no such file or directory")
    shutil.rmtree(docs)
    with pytest.raises(UsageError, match="Nothing to read"):
        library.ingest(docs, **QUICK)
    assert stored_texts(library) == ALL_FRUIT


def test_an_unreadable_folder_removes_nothing(library, docs, monkeypatch):
    library.ingest(docs, **QUICK)
    (docs / "sub" / "c.docx").unlink()
    scandir = os.scandir

    def refusing(path):  # file modes do not stop root, who runs the tests in containers
        if Path(path) == docs / "sub":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert [problem.cause for problem in library.ingest(docs, **QUICK).problems] == ["permission denied"]
    assert stored_texts(library) == ALL_FRUIT


def test_a_file_that_now_fails_keeps_its_chunks_as_stale_until_it_is_mended(library, docs):
    library.ingest(docs, **QUICK)
    sound = (docs / "a.docx").read_bytes()
    (docs / "a.docx").write_bytes(sound[:200])
    [problem] = library.ingest(docs, **QUICK).problems
    assert problem.stale and "corrupt" in problem.cause
    assert [hit.stale for hit in library.search("apples")] == [True]

    (docs / "a.docx").write_bytes(sound)
    assert library.ingest(docs, **QUICK).ok
    assert [hit.stale for hit in library.search("apples")] == [False]


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_files_are_named_with_their_cause_and_the_rest_finish(library, docs, jobs):
    (docs / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing else")
    (docs / "empty.docx").touch()
    (docs / "notes.xyz").write_text("unknown")
    (docs / "dangling.pdf").symlink_to("nowhere")
    os.mkfifo(docs / "pipe.pdf")
    write_pdf(docs / "locked.pdf", "Kept under lock.", password="sesame")
    report = library.ingest(docs, docs / "notes.xyz", **QUICK | {"jobs": jobs})
    causes = {Path(problem.path).name: problem.cause.split(":")[0] for problem in report.problems}
    assert causes == {
        "corrupt.pdf": "corrupt",
        "empty.docx": "empty",
        "notes.xyz": "unsupported",
        "locked.pdf": "encrypted",
        "dangling.pdf": "no such file or directory",
        "pipe.pdf": "not a regular file",
    }
    assert stored_texts(library) == ALL_FRUIT
    assert {record.file for record in library.status().problems} == set(causes)
    assert actions(library.ingest(docs / "locked.pdf", password="sesame", **QUICK)) == {"locked.pdf": "added"}


def test_a_document_with_an_unread_page_is_partial_on_every_run(library, tmp_path):
    path = write_pdf(tmp_path / "scan.pdf", "The typed cover note.", scanned_page=True)
    for action in ("added", "unchanged"):
        [problem] = library.ingest(path, ocr="off", **QUICK).problems
        assert (problem.action, problem.status) == (action, "partial")
        assert problem.cause.startswith("page 2 unread")
    assert stored_texts(library) == [("scan.pdf", "The typed cover note.")]


def test_an_interrupted_run_is_finished_by_the_next(library, docs):
    class Interrupting(Observer):
        def finished(self, outcome):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.ingest(docs, observer=Interrupting(), **QUICK | {"jobs": 2})
    assert list(actions(library.ingest(docs, **QUICK)).values()) == ["unchanged", "added", "added"]


NAMES = st.sampled_from(["a.docx", "b.docx", "x/a.docx", "x/y/c.docx"])
STEPS = st.tuples(st.sampled_from(["write", "delete", "ingest file", "ingest folder"]), NAMES)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(STEPS, min_size=4, max_size=10))
def test_any_history_ends_as_a_fresh_ingest_would(steps):
    with (
        TemporaryDirectory() as scratch,
        Library(f"{scratch}/1.db") as synced,
        Library(f"{scratch}/2.db") as new,
    ):
        top = write_docx(Path(scratch, "top", "kept.docx"), "Always here.").parent
        for number, (step, name) in enumerate(steps):
            path = top / name
            if step == "delete":
                path.unlink(missing_ok=True)
            elif step == "write" or not path.exists():
                write_docx(path, f"Version {number}.")
            if step.startswith("ingest"):
                synced.ingest(path if step == "ingest file" else path.parent, **QUICK)
                paths = [record.path for record in synced.status().documents]
                assert len(paths) == len(set(paths))
        synced.ingest(top, **QUICK)
        new.ingest(top, **QUICK)
        assert {chunk.id for chunk in synced.sample(100)} == {chunk.id for chunk in new.sample(100)}
