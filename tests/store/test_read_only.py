"""A store that the reading process may not write, while this one still may."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from chunkwright.model.errors import StoreError
from chunkwright.store.sqlite.database import Database
from tests.store.samples import put

# Root ignores permissions unless it gives up that power.
UNPRIVILEGED = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []
READER = """
import json, sys
import numpy as np
from chunkwright import Library, StoreError
from chunkwright.store import Filters

library = Library(sys.argv[1])
nearest = lambda: library._store.open().rank(None, np.ones(3, np.float32), 9, Filters()).vector
found = lambda: [
    sorted(hit.chunk.file for hit in library.search("word", mode="keyword")),
    sorted(each.chunk.file for each in nearest()),
    [each.file for each in library.documents()],
]
for line in sys.stdin:
    try:
        print(json.dumps(eval(line), default=str), flush=True)
    except StoreError as error:
        print(json.dumps(str(error)), flush=True)
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "shelf").mkdir()
    yield tmp_path / "shelf" / "store.db"
    allow(tmp_path / "shelf", write=True)


def allow(folder, *, write):
    for file in folder.iterdir():
        file.chmod(0o644 if write else 0o444)
    folder.chmod(0o755 if write else 0o555)


@contextmanager
def reading(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*UNPRIVILEGED, sys.executable, "-c", READER, path], **pipes) as reader:

        def ask(expression):
            print(expression, file=reader.stdin, flush=True)
            return json.loads(reader.stdout.readline())

        yield ask


def add(store, file):
    put(store, file, [f"word of {file}"], [[1, 0, 0]])  # equal passages would be one hit


@pytest.mark.parametrize("left", [(), ("-wal",), ("-wal", "-shm")])
def test_it_is_read_whole_whatever_lies_beside_it_and_a_write_says_why_not(tmp_path, path, opened, left):
    original = tmp_path / "original.db"
    with closing(opened(str(original))) as writer:
        add(writer, "a.pdf")
    add(opened(str(original)), "b.pdf")  # which is only in the log
    for ending in ("", *left):
        shutil.copy(f"{original}{ending}", f"{path}{ending}")
    allow(path.parent, write=False)
    expected = ["a.pdf", "b.pdf"] if left else ["a.pdf"]
    with reading(path) as ask:
        assert ask("found()") == [expected] * 3
        ask(f"library.export_to({str(tmp_path / 'out.gz')!r})")
        assert (b'"b.pdf"' in gzip.decompress((tmp_path / "out.gz").read_bytes())) == bool(left)
        assert "cannot be written: its folder is read-only" in ask("library.remove('a.pdf')")
        assert "cannot be written" in ask("library._store.open().remove('a')")


def test_a_reader_follows_a_writer_that_comes_and_goes(path, opened):
    files = []
    with reading(path) as ask:
        for stays_open in (False, False, True, True):
            allow(path.parent, write=True)
            files.append(f"{len(files)}.pdf")
            add(writer := opened(str(path)), files[-1])
            if not stays_open:
                writer.close()
            allow(path.parent, write=False)
            assert ask("found()") == [files] * 3


def test_a_file_that_is_replaced_is_read_afresh_and_gets_no_lock_files(tmp_path, path, opened):
    with reading(path) as ask:
        for order in (["a.pdf", "b.pdf"], ["d.pdf", "c.pdf"]):
            with closing(opened(str(tmp_path / "new.db"))) as writer:
                for file in order:  # the same count of changes, with other vectors
                    put(writer, file, ["word"], [[1, 1, 1] if file in ("a.pdf", "c.pdf") else [1, 0, 0]])
            (tmp_path / "new.db").replace(path).chmod(0o444)
            assert ask("[each.chunk.file for each in nearest()]") == sorted(order)
    assert list(path.parent.iterdir()) == [path]


def test_a_write_in_the_middle_of_a_read_without_locks_is_an_error(path, opened, monkeypatch):
    opened(str(path)).close()
    with monkeypatch.context() as patch:
        patch.setattr("chunkwright.store.sqlite.read_only.why_unwritable", lambda _: "of this test")
        reader = Database(path, create=False)
    with closing(reader):
        with (
            pytest.raises(StoreError, match="while it was being read"),
            reader.transaction(),
            closing(opened(str(path))) as writer,
        ):
            add(writer, "a.pdf")
        with reader.transaction() as db:
            assert db.execute("SELECT count(*) FROM chunks").fetchone() == (1,)
