import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from chunkwright import UsageError
from chunkwright.api.keywords import local_workers
from chunkwright.ingest.reading import likely_cost
from chunkwright.model.declaration import Request
from chunkwright.model.options import READ, RunOptions
from chunkwright.workers.board import LOOK_AHEAD
from chunkwright.workers.jobs import Failure
from chunkwright.workers.runner import Workers
from tests.workers.jobs import fault_in_helpers, leak, misbehave, share_out


def run_jobs(function, jobs, count, timeout=None, max_memory=None, isolated=False, **options):
    limits = Request(READ, {"jobs": count, "timeout": timeout, "max_memory": max_memory})
    with Workers(limits.of(RunOptions)) if isolated else local_workers(limits) as workers:
        places, results = zip(*workers.run(function, jobs, **options), strict=True)
    assert places == tuple(range(len(jobs)))
    return list(results)


def ends(pid):
    with suppress(psutil.NoSuchProcess):
        for _ in range(3000):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True


class Lazy:
    def __init__(self, jobs):
        self.jobs, self.built = jobs, []

    def __len__(self):
        return len(self.jobs)

    def __getitem__(self, index):
        self.built.append(index)
        return self.jobs[index]


def test_one_worker_is_this_process_unless_isolated_or_limited():
    assert run_jobs(misbehave, "ab", 1) == [("a", os.getpid()), ("b", os.getpid())]
    for options in ({"isolated": True}, {"timeout": 900}):
        assert run_jobs(misbehave, "a", 1, **options) != [("a", os.getpid())]


def test_results_come_in_order_from_no_more_processes_than_asked():
    lazy = Lazy(range(100))
    jobs, processes = zip(*run_jobs(misbehave, lazy, 2), strict=True)
    assert list(jobs) == sorted(lazy.built) == list(range(100))
    assert len(set(processes)) <= 2 and os.getpid() not in processes


def test_a_crash_costs_one_job_and_a_stray_kill_none(tmp_path):
    jobs = ["a", "killed", "exits", "exhausts", "raises", tmp_path / "killed once"]
    a, killed, exits, exhausts, raises, spared = run_jobs(misbehave, jobs, 2)
    assert (a[0], spared[0]) == (jobs[0], jobs[-1])
    assert "Killed" in killed.cause and "out of memory" in killed.cause and killed.fatal
    assert "exit code 3" in exits.cause and exits.fatal
    assert exhausts.cause.startswith("too large") and exhausts.fatal
    assert raises == Failure("unexpected ValueError: a fault")


def test_wrong_usage_in_a_worker_ends_the_run():
    with pytest.raises(UsageError, match="every file"):
        run_jobs(misbehave, ["a", "refuses"], 2)


def test_a_process_serves_runs_from_any_thread_until_it_dies_or_is_closed(tmp_path):
    def process_for(job):
        with ThreadPoolExecutor(1) as thread:
            ((_, (_, process)),) = thread.submit(list, workers.run(misbehave, [job])).result()
        return process

    with Workers(RunOptions(jobs=1)) as workers:
        first = process_for("a")
        with ThreadPoolExecutor(4) as overlapping:
            assert set(overlapping.map(process_for, range(40))) == {first}
        os.kill(first, signal.SIGKILL)
        assert ends(first)
        last = process_for(tmp_path / "killed once")  # so the idle death did not use up its second try
    assert not psutil.pid_exists(last)


def test_unordered_results_pass_a_job_that_hangs_but_do_not_pile_up():
    lazy = Lazy(["hangs", *range(1, 200)])
    with Workers(RunOptions(jobs=2)) as workers:
        results = workers.run(misbehave, lazy, ordered=False)
        for delivered in range(1, 200):
            place, (job, _) = next(results)
            assert place == job and len(lazy.built) <= delivered + 2 * LOOK_AHEAD
        results.close()


def test_the_caller_works_meanwhile_and_its_error_kills_the_work_in_hand():
    def meanwhile():
        if (answer := next(answers, None)) is None:
            raise OSError("disk full")
        return answer

    answers = iter([True, True, False, False])
    with Workers(RunOptions(jobs=1)) as workers:
        ((_, (_, process)),) = workers.run(misbehave, "a")
        with pytest.raises(OSError, match="disk full"):
            list(workers.run(misbehave, ["hangs"], meanwhile=meanwhile))
        assert not psutil.pid_exists(process)
        assert [job for _, (job, _) in workers.run(misbehave, "b")] == ["b"]


def test_nothing_outlives_a_killed_parent():
    program = (
        "from chunkwright.workers.runner import Workers; from tests.workers.jobs import freeze;"
        "from chunkwright.model.options import RunOptions;"
        "list(Workers(RunOptions(jobs=2)).run(freeze, [0]))"
    )
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", program], cwd=root, stderr=subprocess.PIPE) as parent:
        worker, grandchild = map(int, parent.stderr.readline().split())
        offspring = {child.pid for child in psutil.Process(parent.pid).children(recursive=True)}
        parent.kill()
        assert {worker, grandchild} <= offspring and all(map(ends, offspring))


def test_the_items_of_one_job_are_shared_and_come_back_in_order(tmp_path):
    told = []
    items = [(tmp_path, number) for number in range(60)]
    (results,) = run_jobs(share_out, [items], 3, on_pages=lambda _, *count: told.append(count))
    numbers, processes = zip(*results, strict=True)
    assert numbers == tuple(range(60))
    assert 2 <= len(set(processes)) <= 3
    assert told == sorted(set(told)) and told[-1] == (60, 60) and len(told) >= 15


@pytest.mark.parametrize(("fault", "cause"), [("killed", "Killed"), ("raises", "ValueError")])
def test_a_crash_on_a_shared_item_costs_that_job_alone(tmp_path, fault, cause):
    sound = [(tmp_path, "a")] * 5
    (helped,) = run_jobs(fault_in_helpers, [(tmp_path, fault)], 2)
    first, owned, last = run_jobs(share_out, [sound, [(tmp_path, fault), *sound], sound], 2)
    assert cause in helped.cause and cause in owned.cause
    assert helped.fatal == owned.fatal == (fault == "killed")
    assert len(first) == len(last) == 5


def test_a_stray_kill_of_a_helper_costs_nothing(tmp_path):
    (folder := tmp_path / "company").mkdir()
    (results,) = run_jobs(fault_in_helpers, [(folder, tmp_path / "killed once")], 2)
    assert len(results) == 6 and (tmp_path / "killed once").exists()


@pytest.mark.parametrize(
    ("fault", "workers", "limits", "cause"),
    [
        ("hangs", 1, {"timeout": 4}, "too slow"),
        ("swells", 2, {"max_memory": 200}, "too large"),
        ("breeds", 1, {"max_memory": 200}, "too large"),
    ],
)
def test_a_job_past_a_limit_costs_only_itself(fault, workers, limits, cause):
    first, failed, last = run_jobs(misbehave, ["a", fault, "b"], workers, **limits)
    assert (first[0], last[0]) == ("a", "b") and failed.cause.startswith(cause) and failed.fatal


def test_a_job_is_not_blamed_for_memory_that_an_earlier_one_kept():
    assert run_jobs(leak, [150, 150], 1, max_memory=280) == [1, 1]


def test_cost_weighs_the_format_and_the_size():
    files = [("a.txt", 9_000), ("a.docx", 40_000), ("a.PDF", 9_000), ("a.doc", 9_000), ("a.png", 9_000)]
    costs = [likely_cost(*file) for file in [*files, ("scan.pdf", 20_000_000)]]
    assert costs == sorted(set(costs))


def test_closing_in_mid_run_returns_only_when_every_process_is_gone():
    others = set(psutil.Process().children())
    for _ in range(5):
        with Workers(RunOptions(jobs=2)) as workers:
            next(results := workers.run(misbehave, ["a", "hangs", "hangs"]))
            results.close()
        assert not set(psutil.Process().children()) - others
