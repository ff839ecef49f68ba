"""The benchmarks run, at toy sizes. What they measure is not judged here."""

import subprocess
import sys
from pathlib import Path

from tests.pipeline.files import SMALL_MODEL

ROOT = Path(__file__).parents[2]


def run(module, *arguments):
    command = [sys.executable, "-m", f"benchmarks.{module}", "--rounds", "1", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_speed_takes_only_the_pdfs_and_keeps_their_markdown(tmp_path):
    result = run("speed", "fixtures", "--keep", tmp_path, "--peers")
    assert "| chunkwright | 2 |" in result.stdout, result.stderr
    assert {path.name for path in (tmp_path / "chunkwright/fixtures").iterdir()} == {
        "judgment.md",
        "report.md",
    }


def test_scaling_reports_every_check():
    result = run("scaling", "--pages", 12, "--items", 500)
    assert result.stdout.count("| same | same | yes |") == 2, result.stderr
    assert all(word in result.stdout for word in ("Speed-up", "Peak MB", "characters", "segments"))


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
