"""OCR as installations come and go between runs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from chunkwright.app.cli import program
from chunkwright.ocr import engines
from chunkwright.sync import staleness
from tests.files import QUICK, lettered, stored_texts, write_text
from tests.ingest.pdf.test_scans import LINES, layer
from tests.ingest.pdf.test_scans import scan as layered_scan
from tests.ocr.printed import chinese_notice

TEXT = "The harbour ferry will not sail on Monday."


@pytest.fixture
def scan(tmp_path):
    lettered(TEXT).save(tmp_path / "scan.png")
    return tmp_path / "scan.png"


@pytest.fixture
def install(monkeypatch, tmp_path_factory):
    """Leaves only the given languages of the real Tesseract in sight, or with none not even the program."""
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True).stdout
    data = Path(re.search('"(.+)"', listing)[1])

    def only(*languages, rapidocr=False):
        monkeypatch.undo()
        folder = tmp_path_factory.mktemp("tessdata")
        for name in ("configs", *(f"{language}.traineddata" for language in languages)):
            (folder / name).symlink_to(data / name)
        monkeypatch.setenv("TESSDATA_PREFIX" if languages else "PATH", str(folder))
        if not rapidocr:
            # The workers get this process's import path, and so hide it too.
            (folder / "sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")
            monkeypatch.syspath_prepend(folder)
            monkeypatch.setitem(sys.modules, "rapidocr", None)
        engines._choose.cache_clear()

    yield only
    engines._choose.cache_clear()


def ingest(library, path, **options):
    [outcome] = library.ingest(path, **QUICK, **options).outcomes
    return outcome


def test_a_run_with_ocr_completes_a_file_and_one_without_takes_nothing_away(library, scan, monkeypatch):
    assert ingest(library, scan, ocr="off").status == "partial"
    assert ingest(library, scan).status == "ok"
    assert [ingest(library, scan, ocr=mode).action for mode in ("off", "auto")] == ["unchanged"] * 2
    monkeypatch.setattr(staleness, "READER_VERSION", 0)
    assert "would be lost" in ingest(library, scan, ocr="off").cause
    assert stored_texts(library) == [("scan.png", TEXT)]
    assert ingest(library, scan).action == "updated"


def test_a_hidden_layer_is_checked_once_there_is_an_engine(library, tmp_path, install):
    path = layered_scan(tmp_path, layer([line.replace("er", "on").replace("at", "ul") for line in LINES]))
    install()
    assert [ingest(library, path).action for _ in range(2)] == ["added", "unchanged"]
    assert "rivon" in stored_texts(library)[0][1]
    install("eng")
    assert [ingest(library, path).action for _ in range(2)] == ["updated", "unchanged"]
    assert "river" in stored_texts(library)[0][1]


def test_installing_tesseract_completes_a_file_and_removing_it_loses_nothing(library, scan, install):
    install()
    assert "apt install tesseract-ocr" in ingest(library, scan).cause
    assert ingest(library, scan).action == "unchanged"
    install("eng")
    assert ingest(library, scan).status == "ok"
    install()
    assert ingest(library, scan).status == "ok"
    assert ingest(library, scan, ocr="force").status == "partial"
    assert stored_texts(library) == [("scan.png", TEXT)]


def test_chinese_waits_for_its_data(library, install, tmp_path):
    notice = chinese_notice(tmp_path)
    install("eng")
    assert "tesseract-ocr-chi-sim" in ingest(library, notice).cause
    assert stored_texts(library) == []
    assert ingest(library, notice).action == "unchanged"
    install("eng", "chi_sim", "chi_tra")
    assert ingest(library, notice).status == "ok"
    assert library.search("期限", mode="keyword")


def test_rapidocr_stands_in_for_a_missing_tesseract(library, scan, install):
    install(rapidocr=True)
    assert ingest(library, scan).status == "ok"
    assert stored_texts(library) == [("scan.png", TEXT)]


def test_a_page_on_which_tesseract_failed_is_tried_again(library, scan, monkeypatch, tmp_path):
    script = f'#!/bin/sh\n[ "$1" = --list-langs ] && exec {shutil.which("tesseract")} "$@"; exit 1\n'
    write_text(tmp_path / "bin" / "tesseract", script).chmod(0o755)
    with monkeypatch.context() as broken:
        broken.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
        assert "Tesseract failed" in ingest(library, scan).cause
    assert ingest(library, scan).status == "ok"


def test_status_says_which_pages_were_recognised(library, scan, tmp_path):
    ingest(library, scan)
    [document] = library.status().to_json()["documents"]
    assert document["page_decisions"] == [{"page": 1, "reason": "an image file", "recognised": True}]
    shown = CliRunner().invoke(program, ["status", "--store", str(tmp_path / "store.db")]).output
    assert "1 read by OCR" in shown and "scan.png: 1 page: an image file" in shown
