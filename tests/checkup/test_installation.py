"""`doctor` on this machine's real parts, and on parts that are absent or broken."""

import shutil
import sqlite3

import numpy as np
import pytest

from chunkwright import doctor
from chunkwright.checkup import installation
from chunkwright.embedding.embedder import LocalEmbedder
from chunkwright.embedding.names import DEFAULT_MODEL
from chunkwright.ingest.legacy import libreoffice
from chunkwright.model.options import ReadOptions
from chunkwright.ocr import engines

needs_tools = pytest.mark.skipif(not all(map(shutil.which, ("tesseract", "soffice"))), reason="make tools")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Leaves only the programs that a test then writes."""

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        engines._choose.cache_clear()

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(libreoffice, "_PROGRAMS", ("soffice",))
    monkeypatch.setattr(engines, "_has_rapid", lambda: False)
    engines._choose.cache_clear()
    yield write
    engines._choose.cache_clear()


@needs_tools
def test_a_whole_installation_passes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checks = doctor(download=True).checks
    assert [(each.name, each.status) for each in checks] == [
        (name, "ok") for name in ("store", "sqlite", "ocr", "libreoffice", "model")
    ]


def test_what_is_optional_and_absent_is_no_failure_and_is_not_downloaded(programs, monkeypatch, tmp_path):
    monkeypatch.setattr(installation, "load_embedder", lambda *_: pytest.fail("it would be downloaded"))
    checkup = doctor(tmp_path / "none.db", model="nobody/no-such-model")
    assert [check.status for check in checkup.checks] == ["ok", "ok", "absent", "absent", "absent"]
    assert checkup.ok and all(check.remedy for check in checkup.checks[2:])
    assert not (tmp_path / "none.db").exists()
    assert installation.check_ocr(ReadOptions(ocr_lang="deu")).status == "failed"


@needs_tools
def test_a_missing_language_is_named(monkeypatch):
    monkeypatch.setattr(engines, "_tesseract_languages", lambda: ["eng"])
    monkeypatch.setattr(engines, "_has_rapid", lambda: False)
    engines._choose.cache_clear()
    check = installation.check_ocr(ReadOptions())
    assert (check.status, "tesseract-ocr-chi-sim" in check.remedy) == ("absent", True)


def test_programs_that_are_there_and_broken_fail(programs):
    programs(
        "tesseract", '[ "$1" = --list-langs ] && printf "List\\neng\\n" || { echo bad data >&2; exit 1; }'
    )
    check = installation.check_ocr(ReadOptions())
    assert (check.status, "bad data" in check.detail) == ("failed", True)
    programs("soffice", "exit 1")
    assert installation.check_libreoffice().status == "failed"
    programs("soffice", '[ "$5" = docx ] && /bin/mkdir "$7" && echo x > "$7/sample.docx"')
    check = installation.check_libreoffice()
    assert (check.status, check.detail) == ("absent", "It lacks calc and impress.")


def test_sqlite_without_fts5_fails(monkeypatch):
    def without_fts5(*args, connect=sqlite3.connect, **options):
        db = connect(*args, **options)
        db.set_authorizer(lambda action, *_: int(action == sqlite3.SQLITE_CREATE_VTABLE))
        return db

    monkeypatch.setattr(sqlite3, "connect", without_fts5)
    check = installation.check_sqlite()
    assert (check.status, "with FTS5 and JSON" in check.detail) == ("failed", True)


def test_a_model_that_is_damaged_or_senseless_fails(tmp_path, monkeypatch):
    check = installation.check_model(str(tmp_path), None, download=False)
    assert (check.status, "Cannot load" in check.detail) == ("failed", True)
    monkeypatch.setattr(LocalEmbedder, "_embed", lambda _, texts, __: np.ones((len(texts), 4)))
    assert "does not put" in installation.check_model(DEFAULT_MODEL, None, download=True).detail


def test_a_server_that_only_the_store_names_is_sent_nothing(monkeypatch):
    monkeypatch.setattr(installation, "load_embedder", lambda *_: pytest.fail("it would be called"))
    assert installation.check_model("http://models.invalid/v1#m", None, download=True).status == "skipped"
