"""Rival processes, kills and full disks."""

import multiprocessing
import os
import resource
import signal
import sqlite3
from contextlib import closing

import pytest

from chunkwright.model.errors import StoreError
from chunkwright.store import open_store
from tests.store.samples import by_keyword, put, summaries_match_records

# The tests' process has threads, which a plain fork would not survive.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__])


def exit_codes(*calls):
    processes = [PROCESSES.Process(target=target, args=arguments) for target, *arguments in calls]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def create_and_write(locations, name, barrier):
    for location in locations:
        barrier.wait(120)
        with closing(open_store([location], create=True)) as store:
            store.summaries()
            with store.loading(20):
                put(store, f"{name}.pdf", ["word"], [[1, 0, 0]])
                put(store, "shared.pdf", ["word"] * 2, [[1, 0, 0]] * 2, revision=name)


@pytest.mark.parametrize("kind", ["sqlite", "opensearch"])
def test_processes_create_and_fill_one_store_at_once(kind, request, tmp_path, index_name, opened):
    if kind == "sqlite":
        locations = [str(tmp_path / f"{n}.db") for n in range(20)]
    else:
        locations = [f"{request.getfixturevalue('opensearch_url')}/{index_name}"]
    barrier = PROCESSES.Barrier(3)
    assert exit_codes(*[(create_and_write, locations, name, barrier) for name in "abc"]) == [0, 0, 0]
    for location in locations:
        store = opened(location, create=False)
        assert sorted(each.vector_count for each in store.summaries()) == [1, 1, 1, 2]
        assert by_keyword(store, "word") == ["word"] * 5


def die_while_creating(path, statement):
    def connect(*arguments, **options):
        db = real_connect(*arguments, **options)
        db.set_trace_callback(lambda sql: statement in sql and os.kill(os.getpid(), signal.SIGKILL))
        return db

    real_connect, sqlite3.connect = sqlite3.connect, connect
    open_store([path], create=True)


@pytest.mark.parametrize("statement", ["journal_mode", "IF NOT EXISTS vectors", "user_version ="])
def test_a_kill_during_creation_leaves_no_store_and_no_obstacle(statement, tmp_path, opened):
    path = str(tmp_path / "store.db")
    assert exit_codes((die_while_creating, path, statement)) == [-signal.SIGKILL]
    with pytest.raises(StoreError, match="There is no store"):
        opened(path, create=False)
    put(opened(path), "a.pdf", ["word"])
    assert by_keyword(opened(path, create=False), "word") == ["word"]


def fill_the_disk(path):
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
    with closing(open_store([path], create=True)) as store:
        with pytest.raises(StoreError, match="disk may be full"), store.loading(1):
            put(store, "a.pdf", ["new word " * 1000] * 100, revision="r2")
        assert by_keyword(store, "word") == ["old word"]


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, opened):
    path = str(tmp_path / "store.db")
    with closing(opened(path)) as store:
        record, _ = put(store, "a.pdf", ["old word"])
    assert exit_codes((fill_the_disk, path)) == [0]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    store = opened(path)
    assert list(store.records()) == [record] and summaries_match_records(store)
    put(store, "a.pdf", ["new word"], revision="r2")
    assert by_keyword(store, "word") == ["new word"]
