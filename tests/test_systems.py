"""What differs on systems that the tests do not run on, as far as it can be imitated."""

import mimetypes
import os
import sqlite3
import sys

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from chunkwright.app.web.static_files import STATIC, PageFiles
from chunkwright.model.errors import StoreError
from chunkwright.workers.subprocesses import Subprocess


def test_an_old_sqlite_is_named(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.24 or later"):
        opened(str(tmp_path / "store.db"))
    assert not list(tmp_path.iterdir())


def test_the_page_has_its_types_whatever_the_registry_says(monkeypatch):
    mimetypes.init()
    expected = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
    for suffix in expected:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    app = FastAPI()
    app.mount("/", PageFiles(directory=STATIC))
    for file in {path.suffix: path for path in STATIC.rglob("*.*")}.values():
        response = TestClient(app).get(file.relative_to(STATIC).as_posix())
        assert response.headers["content-type"].startswith(expected[file.suffix])


def test_a_group_of_zombies_can_be_closed(monkeypatch):
    def as_on_macos(*_):
        raise PermissionError

    monkeypatch.setattr(os, "killpg", as_on_macos)
    with Subprocess([sys.executable, "-c", ""], {}) as child:
        os.waitid(os.P_PID, child.process.pid, os.WEXITED | os.WNOWAIT)
    assert child.process.returncode == 0
