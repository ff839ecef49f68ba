"""Public functions give the same result from any number of threads, and leave the process as it was."""

import csv
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chunkwright

FIXTURES = Path(__file__).parents[1] / "fixtures"


def texts(path):
    chunks, report = chunkwright.chunk(path, tokenizer="chars", jobs=1)
    assert report.ok
    return [(chunk.text, chunk.boxes) for chunk in chunks]


def test_threads_that_read_at_once_get_what_one_gets_alone():
    paths = [FIXTURES / name for name in ("report.pdf", "judgment.pdf", "contract.docx")] * 4
    alone, usual = list(map(texts, paths[:3])) * 4, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as threads:
            assert list(threads.map(texts, paths)) == alone
    finally:
        sys.setswitchinterval(usual)


def test_reading_changes_no_state_of_the_process(tmp_path, monkeypatch):
    def state():
        return dict(os.environ), csv.field_size_limit(), sys.getrecursionlimit()

    monkeypatch.delenv("OMP_THREAD_LIMIT", raising=False)
    (tmp_path / "long.csv").write_text(f"Name,Note\nRope,{'coil ' * 40_000}\n")
    usual = csv.field_size_limit(131_072)
    try:
        before = state()
        assert texts(tmp_path / "long.csv") and texts(FIXTURES / "notice.png")
        assert state() == before
    finally:
        csv.field_size_limit(usual)
