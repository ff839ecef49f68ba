import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from chunkwright import Library, UsageError
from tests.files import QUICK, actions, stored_texts, write_docx, write_pdf, write_text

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


def test_an_emptied_subfolder_of_many_files_may_be_a_lost_mount(library, docs):
    notes = [write_text(docs / "mount" / f"{number}.txt", f"Note {number}.") for number in range(10)]
    library.ingest(docs, **QUICK)
    for note in notes:
        note.rename(docs / "sub" / note.name)
    assert library.ingest(docs, **QUICK).ok  # they have only moved

    shutil.rmtree(docs / "sub")
    (docs / "sub").mkdir()
    [problem] = library.ingest(docs, **QUICK).problems
    assert problem.path == str(docs / "sub") and "none was removed" in problem.cause
    assert len(stored_texts(library)) == 13
    (docs / "sub").rmdir()
    assert library.ingest(docs, **QUICK).ok
    assert stored_texts(library) == ALL_FRUIT[:2]


def test_link_loops_and_odd_names_are_synced(library, docs):
    (docs / "sub" / "up").symlink_to(docs)
    (docs / "self.txt").symlink_to("self.txt")
    names = [
        "line\nbreak.txt",
        "-rf *.txt",
        "合同（终）.txt",
        os.fsdecode(b"caf\xe9.txt"),
        "x" * 251 + ".txt",
    ]
    for name in names:
        write_text(docs / name, f"Name of {len(name)}.")
    for action in ("added", "unchanged"):
        report = library.ingest(docs, **QUICK)
        assert [problem.path for problem in report.problems] == [str(docs / "self.txt")]
        assert Counter(actions(report).values()) == {action: 8, "none": 1}
    for name in (*names, "self.txt"):
        (docs / name).unlink()
    assert library.ingest(docs, **QUICK).ok
    assert stored_texts(library) == ALL_FRUIT


def test_globs_choose_files_and_leave_the_others_as_they_are(library, docs):
    write_text(docs / "sub" / "drafts" / "D.TXT", "A draft.")
    write_text(docs / "E.TXT", "A note.")
    assert set(actions(library.ingest(docs, include="*.txt", exclude=["drafts/"], **QUICK))) == {"E.TXT"}
    assert set(actions(library.ingest(docs, include=["sub/*.docx", "/a.*"], **QUICK))) == {"a.docx", "c.docx"}
    (docs / "a.docx").unlink()
    (docs / "E.TXT").unlink()
    report = library.ingest(docs, include="*.txt", exclude="sub", **QUICK)
    assert actions(report) == {"E.TXT": "removed"}
    assert stored_texts(library) == [ALL_FRUIT[0], ALL_FRUIT[2]]


def test_a_dry_run_foretells_the_real_one_and_changes_nothing(library, docs, tmp_path):
    assert set(actions(library.ingest(docs, dry_run=True, **QUICK)).values()) == {"added"}
    assert not (tmp_path / "store.db").exists()
    library.ingest(docs, **QUICK)
    before = library.status()
    write_docx(docs / "a.docx", "Apricots are orange.")
    (docs / "b.docx").rename(docs / "d.docx")
    os.utime(docs / "sub" / "c.docx", (0, 0))
    plan = library.ingest(docs, dry_run=True, **QUICK)
    assert set(actions(library.ingest(docs, dry_run=True, max_tokens=99, **QUICK)).values()) >= {"updated"}
    assert library.status() == before
    done = library.ingest(docs, **QUICK)
    assert {(o.path, o.action, o.copy_of) for o in plan.outcomes} == {
        (o.path, o.action, o.copy_of) for o in done.outcomes
    }


def test_remove_takes_paths_folders_names_and_sources_or_nothing(library, docs, tmp_path):
    library.ingest(docs, **QUICK)
    library.ingest(write_docx(tmp_path / "docs2" / "a.docx", "Another."), source="other", **QUICK)
    for names, cause in ((["b.docx", "slip.docx"], "no file slip"), (["a.docx"], "several"), ([], "Name")):
        with pytest.raises(UsageError, match=cause):
            library.remove(*names)
    assert set(actions(library.remove(docs, dry_run=True))) == {"a.docx", "b.docx", "c.docx"}
    assert len(stored_texts(library)) == 4
    library.remove(docs / "sub", "b.docx")
    library.remove(source="other")
    assert stored_texts(library) == ALL_FRUIT[:1]
    assert (docs / "b.docx").exists()


def test_a_watch_follows_changes_and_outlives_a_lost_folder(library, docs, tmp_path):
    reports = library.watch(docs, interval=0.01, **QUICK)
    assert len(next(reports).outcomes) == 3
    write_docx(docs / "a.docx", "Apricots are orange.")
    assert actions(next(reports))["a.docx"] == "updated"
    docs.rename(tmp_path / "away")
    assert "nothing was changed" in next(reports).problems[0].cause
    (tmp_path / "away").rename(docs)
    (docs / "b.docx").unlink()
    assert actions(next(reports))["b.docx"] == "removed"
    assert stored_texts(library) == [("a.docx", "Apricots are orange."), ALL_FRUIT[2]]
