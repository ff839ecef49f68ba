"""OCR as installations come and go between runs."""

import re
import subprocess
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from chunkwright.app.cli import program
from chunkwright.ingest import image
from chunkwright.ocr import engines
from tests.ocr.printed import chinese_notice
from tests.pipeline.files import QUICK, lettered, stored_texts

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
            monkeypatch.setattr(engines, "find_spec", lambda name: None)
        engines._choose.cache_clear()

    yield only
    engines._choose.cache_clear()


def ingest(library, path, **options):
    [outcome] = library.ingest(path, **QUICK, **options).outcomes
    return outcome


def test_a_run_with_ocr_completes_a_file_and_one_without_takes_nothing_away(library, scan):
    assert ingest(library, scan, ocr="off").status == "partial"
    assert ingest(library, scan).status == "ok"
    assert [ingest(library, scan, ocr=mode).action for mode in ("off", "auto")] == ["unchanged"] * 2
    assert "would be lost" in ingest(library, scan, ocr="off", max_tokens=100).cause
    assert stored_texts(library) == [("scan.png", TEXT)]
    assert ingest(library, scan).action == "updated"


def test_installing_tesseract_completes_a_file_and_removing_it_loses_nothing(library, scan, install):
    install()
    assert "apt install tesseract-ocr" in ingest(library, scan).cause
    assert ingest(library, scan).action == "unchanged"
    install("eng")
    assert ingest(library, scan).status == "ok"
    install()
    assert ingest(library, scan).status == "ok"
    assert ingest(library, scan, max_tokens=100).status == "partial"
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


def test_a_page_that_ran_out_of_time_is_tried_again(library, scan, monkeypatch):
    with monkeypatch.context() as hurried:
        hurried.setattr(image, "recognise", partial(image.recognise, seconds=0))
        assert "out of time" in ingest(library, scan).cause
    assert ingest(library, scan).status == "ok"


def test_status_says_which_pages_were_recognised(library, scan, tmp_path):
    ingest(library, scan)
    [document] = library.status().to_json()["documents"]
    assert document["page_decisions"] == [{"page": 1, "reason": "an image file", "recognised": True}]
    shown = CliRunner().invoke(program, ["status", "--store", str(tmp_path / "store.db")]).output
    assert "1 read by OCR" in shown and "scan.png: 1 page: an image file" in shown
