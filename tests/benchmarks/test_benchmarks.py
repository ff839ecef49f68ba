"""The benchmarks run, at toy sizes. What they measure is not judged here."""

import struct
import subprocess
import sys
from itertools import accumulate, chain
from pathlib import Path

from benchmarks import calls
from chunkwright import Library
from tests.files import SMALL_MODEL

ROOT = Path(__file__).parents[2]


def run(module, *arguments, rounds=("--rounds", "1")):
    command = [sys.executable, "-m", f"benchmarks.{module}", *rounds, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_speed_takes_only_the_pdfs_and_keeps_their_markdown(tmp_path):
    result = run("speed", "fixtures", "--keep", tmp_path, "--peers")
    assert "| chunkwright | 2 |" in result.stdout, result.stderr
    assert {path.name for path in (tmp_path / "chunkwright/fixtures").iterdir()} == {
        "judgment.md",
        "report.md",
    }


def test_quotes_are_drawn_from_any_store(library, tmp_path):
    library.ingest(ROOT / "fixtures" / "report.pdf", ocr="off", vectors=False, tokenizer="chars")
    result = run("quotes", tmp_path / "store.db", "--count", 20, rounds=())
    assert "| True, English prose |" in result.stdout and "| Changed figure |" in result.stdout, result.stderr


def test_scaling_reports_every_check():
    result = run("scaling", "--pages", 12, "--items", 500)
    assert result.stdout.count("| same | same | yes |") == 2, result.stderr
    assert all(word in result.stdout for word in ("Speed-up", "Peak MB", "characters", "segments"))
    assert all(words in result.stdout for words in ("in one line", "code block", "columns"))


def test_calls_has_a_row_for_each_call_on_a_document(tmp_path, monkeypatch):
    for name, size in {"PAGES": 3, "PARAGRAPHS": 3, "ROWS": 20, "MOST_ROUNDS": 1}.items():
        monkeypatch.setattr(calls, name, size)
    files = calls.Files(tmp_path)
    timed = chain(calls.document_calls(files), calls.stored_calls(files, "PDF", tmp_path / "long.pdf"))
    assert {"`read`", "`from_json`", "`widen`", "`recut`"} <= {row[1] for row in calls.rows("Python", timed)}


def test_word_times_both_readers():
    result = run("word", "fixtures")
    assert "| chunkwright |" in result.stdout and "| python-docx |" in result.stdout, result.stderr


def test_embedding_reports_speed_and_agreement():
    result = run("embedding", "fixtures", "--chunks", 2, "--max-tokens", 64, "--model", SMALL_MODEL)
    assert "| sentence-transformers |" in result.stdout and "Least cosine" in result.stdout, result.stderr


def test_cold_search_times_both_processes():
    result = run("cold_search", "--model", SMALL_MODEL)
    assert "| chunkwright search |" in result.stdout, result.stderr


def test_latency_builds_a_store_and_times_it(tmp_path):
    result = run("latency", "--chunks", 400, "--keep", tmp_path, "--model", SMALL_MODEL)
    assert "| 400 |" in result.stdout, result.stderr


def test_a_few_kills_and_damaged_files_lose_nothing():
    result = run("faults", "--kills", 1, "--damaged", 30, rounds=())
    assert result.returncode == 0, result.stderr
    assert "| Files compared |" in result.stdout and "| Files failed |" in result.stdout


def test_sync_reports_time_and_memory():
    result = run("sync", "--files", 20)
    assert "bare walks" in result.stdout and result.stdout.count("Peak memory") == 2, result.stderr


def test_throughput_runs_both_pipelines_and_keeps_our_store(tmp_path):
    flags = ["--every", 2, "--vectors", "without", "--model", SMALL_MODEL, "--keep", tmp_path / "kept.db"]
    result = run("throughput", "fixtures", *flags)
    assert result.stdout.count("| without | 1 |") == 2, result.stderr
    with Library(tmp_path / "kept.db") as library:
        assert [record.file for record in library.status().documents] == ["judgment.pdf"]


def test_decoding_counts_each_outcome(tmp_path):
    english = [f"The reading room number {n} is open until nine in the evening." for n in range(5)]
    texts = [own.encode() for own in ("", *english)]
    texts += [b"Content-Type: text/plain; charset=utf-8"]
    texts += (f"Читальный зал номер {n} открыт до девяти часов вечера.".encode() for n in range(5))
    starts = accumulate((len(own) + 1 for own in texts), initial=28 + 8 * len(texts))
    index = b"".join(struct.pack("<2I", len(own), at) for own, at in zip(texts, starts, strict=False))
    (folder := tmp_path / "ru/LC_MESSAGES").mkdir(parents=True)
    header = struct.pack("<7I", 0x950412DE, 0, 6, 28, 28 + 48, 0, 0)
    (folder / "a.mo").write_bytes(header + index + b"\0".join(texts) + b"\0")
    result = run("decoding", "--locales", tmp_path, "--count", 2, rounds=())
    assert "| Five sentences | 6 | 0 | 0 |" in result.stdout, result.stderr
