import shutil
import socket
from pathlib import Path

import pytest

from chunkwright import Library
from tests.files import write_pdf, write_text

REPORT = Path(__file__).parents[3] / "fixtures" / "report.pdf"
STEPS = "\n\n".join(f"Step {n} is to turn valve {n} slowly, and then to note the pressure." for n in range(9))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Two good files, a partial one and a broken one."""
    folder = tmp_path_factory.mktemp("documents")
    shutil.copy(REPORT, folder)
    write_text(folder / "guide.md", f"# Guide\n\n## Valves\n\n{STEPS}\n\n## Pumps\n\n水泵每月检查一次。")
    write_text(folder / "guide.md.meta.json", '{"file": "mine", "doc_id": 7, "open": true}')
    write_pdf(folder / "half.pdf", "Only the first page has text.", scanned_page=True)
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    return folder


@pytest.fixture(scope="session")
def store_file(folder, tmp_path_factory):
    file = tmp_path_factory.mktemp("store") / "store.db"
    with Library(file) as library:
        library.ingest(folder, tokenizer="chars", max_tokens=120, ocr="off", vectors=False)
    return file


@pytest.fixture
def library(store_file):
    with Library(store_file) as library:
        yield library


@pytest.fixture
def offline(monkeypatch):
    """Fails the test if this process reaches for the network, even where a library hides the error."""
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert attempts == []
