"""What a sync reads, parses and embeds again, and what it spares."""

import hashlib
import os
import shutil

import pytest

from chunkwright import Library, Observer
from tests.files import QUICK, actions, stored_texts, write_docx, write_text


class Work(Observer):
    def __init__(self, after_parsing=lambda count: None):
        self.parsed, self.embedded_count, self._after_parsing = [], 0, after_parsing

    def timed(self, path, stage, seconds):
        if stage == "parse":
            self.parsed.append(os.path.basename(path))  # noqa: PTH119
            self._after_parsing(len(self.parsed))

    def embedded(self, chunk_count):
        self.embedded_count += chunk_count


def test_only_files_whose_size_or_times_changed_are_opened(library, docs, monkeypatch):
    library.ingest(docs, meta={"team": "legal"}, **QUICK)
    hashed, file_digest = [], hashlib.file_digest
    monkeypatch.setattr(
        hashlib, "file_digest", lambda file, kind: hashed.append(file.name) or file_digest(file, kind)
    )
    (docs / "a.docx").chmod(0o600)
    for meta in ({"team": "legal"}, {"team": "legal"}, None):
        assert set(actions(library.ingest(docs, meta=meta, **QUICK)).values()) == {"unchanged"}
    assert hashed == [str(docs / "a.docx")]


def test_an_edit_that_keeps_size_and_time_is_seen(library, tmp_path):
    note = write_text(tmp_path / "docs" / "note.txt", "Pay 100.")
    library.ingest(note.parent, **QUICK)
    before = note.stat()
    note.write_text("Pay 900.")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    library.ingest(note.parent, **QUICK)
    assert stored_texts(library) == [("note.txt", "Pay 900.")]


def test_moved_copied_and_relabelled_files_are_neither_parsed_nor_embedded(store_location, tmp_path):
    top = tmp_path / "docs"
    for name, text in {"a.txt": "Apples.", "b.txt": "Bananas.", "c.md": "# Fruit\n\nCherries."}.items():
        write_text(top / name, text)
    shutil.copy(top / "a.txt", top / "twin.txt")
    with Library(store_location) as library:
        library.ingest(top, meta={"team": "legal"}, observer=(first := Work()))
        assert len(first.parsed) == 3
        for old, new in (("a.txt", "swap"), ("b.txt", "a.txt"), ("swap", "b.txt"), ("c.md", "renamed.md")):
            (top / old).rename(top / new)
        shutil.copy(top / "a.txt", top / "copy.txt")
        write_text(top / "twin.txt.meta.json", '{"year": 2024}')
        assert library.ingest(top, observer=(second := Work())).ok
        assert (second.parsed, second.embedded_count, library.status().totals()["pending"]) == ([], 0, 0)
        assert {chunk.file: (chunk.title, chunk.text, chunk.meta) for chunk in library.sample(9)} == {
            "a.txt": ("a", "Bananas.", {"team": "legal"}),
            "b.txt": ("b", "Apples.", {"team": "legal"}),
            "copy.txt": ("copy", "Bananas.", {}),
            "renamed.md": ("Fruit", "Fruit\nCherries.", {"team": "legal"}),
            "twin.txt": ("twin", "Apples.", {"team": "legal", "year": 2024}),
        }


def test_a_touched_file_is_found_by_its_new_date(library, docs):
    library.ingest(docs, **QUICK)
    os.utime(docs / "a.docx", (0, 86400))
    library.ingest(docs, observer=(work := Work()), **QUICK)
    assert not work.parsed
    assert [hit.chunk.file for hit in library.search("are", until="1971-01-01")] == ["a.docx"]


@pytest.mark.parametrize(("edits", "text"), [(2, "Edit 2."), (99, "The last good text.")])
def test_a_file_that_changes_while_it_is_read_is_read_again(library, tmp_path, edits, text):
    path = write_docx(tmp_path / "docs" / "a.docx", "The last good text.")
    library.ingest(path, **QUICK)
    write_docx(path, "Edit 0.")
    work = Work(lambda count: count <= edits and write_docx(path, f"Edit {count}."))
    [outcome] = library.ingest(path, observer=work, **QUICK).outcomes
    assert stored_texts(library) == [("a.docx", text)]
    assert outcome.stale == (edits == 99)


def test_a_file_that_outgrew_its_worker_waits_for_a_change_or_a_request(library, docs):
    write_text(slow := docs / "huge.csv", "a,b\n" + "1,2\n" * 400_000)
    small = QUICK | {"max_memory": 120}
    [first] = library.ingest(docs, **small).problems
    assert first.fatal and first.cause.startswith("too large")
    assert library.ingest(docs, **QUICK).problems == [first]
    assert actions(library.ingest(docs, retry_failed=True, dry_run=True, **QUICK))["huge.csv"] == "added"
    [again] = library.ingest(docs, retry_failed=True, **QUICK | {"max_memory": 121}).problems
    assert "121 MB" in again.cause
    write_text(slow, "a,b\n1,2\n")
    assert library.ingest(docs, **QUICK).ok
