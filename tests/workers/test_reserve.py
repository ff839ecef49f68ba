import os
from functools import partial

import psutil
import pytest

from chunkwright import Library
from chunkwright.model.options import RunOptions
from chunkwright.workers import process
from chunkwright.workers.reserve import Reserve
from chunkwright.workers.subprocesses import Subprocess
from tests.workers.jobs import misbehave, share_open_file, share_out

ONE = RunOptions(jobs=1)


@pytest.fixture
def reserve():
    yield (reserve := Reserve())
    reserve.close()


def process_of(workers):
    [(_, (_, pid))] = workers.run(misbehave, "a")
    return pid


def lent_process(reserve, options=ONE):
    with reserve.lend(options) as workers:
        return process_of(workers)


def test_a_library_starts_no_process_for_a_second_file_and_leaves_none(tmp_path, monkeypatch):
    started, start = [], Subprocess.python
    monkeypatch.setattr(Subprocess, "python", lambda *given: started.append(start(*given)) or started[-1])
    with Library(tmp_path / "store.db") as library:
        ingest = partial(library.ingest, tokenizer="chars", vectors=False, jobs=1)
        for number in range(3):
            (file := tmp_path / f"{number}.txt").write_text(f"Line {number}.")
            assert [outcome.action for outcome in ingest(file).outcomes] == ["added"]
        library.recut(max_tokens=90, vectors=False, jobs=1)
        file.write_text("Another line.")
        ingest(file)
        assert library.search("another", mode="keyword")
    assert [child.process.poll() is None for child in started] == [False]


def test_a_small_job_always_goes_to_the_worker_that_has_worked(reserve):
    assert len({lent_process(reserve, RunOptions(jobs=3)) for _ in range(30)}) == 1


@pytest.mark.parametrize("change", ["limit", "folder", "variable", "import path"])
def test_a_worker_is_replaced_when_what_it_started_with_changes(reserve, tmp_path, monkeypatch, change):
    first = lent_process(reserve)
    {
        "limit": lambda: None,
        "folder": lambda: monkeypatch.chdir(tmp_path),
        "variable": lambda: monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path)),
        "import path": lambda: monkeypatch.syspath_prepend(tmp_path),
    }[change]()
    assert lent_process(reserve, RunOptions(jobs=1, timeout=60) if change == "limit" else ONE) != first
    assert not psutil.pid_exists(first)


def test_callers_at_once_have_their_own_workers_and_one_set_is_kept(reserve):
    with reserve.lend(ONE) as workers:
        outer, inner = process_of(workers), lent_process(reserve)
    assert outer != inner and not psutil.pid_exists(outer) and lent_process(reserve) == inner


def test_closing_spares_a_run_but_does_not_keep_its_workers(reserve):
    with reserve.lend(ONE) as workers:
        pid = process_of(workers)
        reserve.close()
        assert process_of(workers) == pid
    assert not psutil.pid_exists(pid)


def test_a_worker_that_has_grown_is_not_kept(reserve, monkeypatch):
    monkeypatch.setattr(process, "MOST_IDLE_MEGABYTES", 1)
    assert not psutil.pid_exists(lent_process(reserve))


def test_only_two_workers_stay(reserve, tmp_path):
    with reserve.lend(RunOptions(jobs=3)) as workers:
        pids = set()
        while len(pids) < 3:
            [(_, results)] = workers.run(share_out, [[(tmp_path, number) for number in range(60)]])
            pids |= {pid for _, pid in results}
    assert sum(map(psutil.pid_exists, pids)) == 2


def test_a_helper_that_stays_lets_go_of_its_file(reserve, tmp_path):
    (folder := tmp_path / "company").mkdir()
    with reserve.lend(RunOptions(jobs=2)) as workers:
        list(workers.run(share_open_file, [folder]))
        assert not (tmp_path / "closed").exists()
    assert (tmp_path / "closed").exists()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_leaves_its_parents_workers_alone(reserve):
    first = lent_process(reserve)
    if not (child := os.fork()):
        try:
            os._exit(lent_process(reserve) == first)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0 and lent_process(reserve) == first
