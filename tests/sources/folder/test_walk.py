from pathlib import Path

import pytest

from chunkwright import UsageError
from chunkwright.model.blocks import UnreadPage
from chunkwright.model.report import reading_status
from chunkwright.sources.folder.walk import walk


def test_a_walk_takes_known_extensions_and_counts_what_it_skips(tmp_path):
    (tmp_path / ".git").mkdir()
    for name in ("A.PDF", "b.docx", "~$b.docx", ".c.pdf", ".git/d.pdf", "e.xyz", "store.pdf"):
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    found = walk([tmp_path], own={tmp_path / "store.pdf"})
    assert [path.name for path in found.paths()] == ["A.PDF", "b.docx"]
    assert {Path(path).name for path in found.skipped} == {
        "~$b.docx",
        ".c.pdf",
        ".git",
        "e.xyz",
        "store.pdf",
        "loop",
    }


def test_an_empty_path_is_not_the_working_directory():
    with pytest.raises(UsageError, match="empty"):
        walk([""])


def test_unread_pages_are_reported_as_ranges_by_cause():
    unread = [UnreadPage(page, "a scan") for page in (1, 2, 3, 7)] + [UnreadPage(5, "damaged")]
    assert reading_status(unread) == ("partial", "pages 1-3, 7 unread: a scan; page 5 unread: damaged")
