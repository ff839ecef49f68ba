import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from chunkwright.ingest import detect_format, limits, read_document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

ROOT = Path(__file__).parents[2]
REPORT = ROOT / "fixtures" / "report.pdf"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", b"%PDF-1.7 is how such a file begins.", "text"),
        ("a.txt", b"PK is the primary key.", "text"),
        ("a.TXT", REPORT.read_bytes(), "pdf"),
        ("a.md", b"<div>Centred</div>", "markdown"),
        ("a.log", b"# Words", "unknown"),
        ("page", b"<!DOCTYPE html><p>%PDF-1.7", "html"),
        ("a.xls", "<table><tr><td>甲".encode("utf-16"), "html"),
        ("a.doc", b"\xef\xbb\xbf<!-- saved -->\n<html xmlns:w='urn:word'>", "html"),
        ("a.doc", b"{\\rtf1 Words}", "rtf"),
        ("a.xls", "名单\n姓名\t金额\n张三\t1\n".encode("gbk"), "csv"),
        ("a.xls", b"just words", "unknown"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_content_and_extension_decide(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    assert detect_format(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("name", "size"), [("a.pdf", limits.MAX_FILE_BYTES), ("a.txt", limits.MAX_TEXT_BYTES)]
)
def test_a_huge_file_is_refused(tmp_path, name, size):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size + 1)
    with pytest.raises(ReadError, match=r"^too large: the file is over"):
        read_document(tmp_path / name, ReadOptions())


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", 15_000), ("MAX_MEMBERS", 1)])
def test_an_archive_is_judged_by_all_its_members(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with ZipFile(tmp_path / "a.docx", "w", ZIP_DEFLATED) as archive:
        for name in ("word/a", "word/b"):
            archive.writestr(name, bytes(10_000))
    with pytest.raises(ReadError, match=r"^too large"):
        read_document(tmp_path / "a.docx", ReadOptions())


def test_the_documented_plugin_reads_and_a_broken_one_costs_only_its_files(tmp_path):
    package, site, files = (tmp_path / name for name in ("package", "site", "files"))
    package.mkdir()
    files.mkdir()
    docs = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"```\w+\n# (\S+)\n(.*?)```", docs, re.DOTALL):
        (package / name).write_text(code + ('bad = "absent:read"\n' if name.endswith(".toml") else ""))
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "-t", site, package], check=True)
    (files / "talk.SRT").write_text("1\n00:00:01,000 --> 00:00:02,000\nGood morning\n")
    (files / "other.bad").write_text("words")
    (files / "note.txt").write_text("A note.")
    command = [sys.executable, "-m", "chunkwright", "chunk", files, "--tokenizer", "chars", "--jobs", "2"]
    run = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(site)}, capture_output=True, text=True)
    assert run.returncode == 1
    assert all(text in run.stdout for text in ("Good morning", "00:00:01", "A note."))
    assert "plug-in: absent:read failed with ModuleNotFoundError" in run.stderr


def test_no_plugin_is_looked_for_among_pdfs(tmp_path):
    shutil.copy(REPORT, tmp_path)
    (tmp_path / "report.pdf.meta.json").write_text("{}")
    code = (
        "import chunkwright, chunkwright.ingest as ingest;"
        "chunkwright.convert('.', out='out', jobs=1); print(ingest.installed_plugins.cache_info().misses)"
    )
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout.strip() == "0"
    assert (tmp_path / "out" / "report.md").exists()
