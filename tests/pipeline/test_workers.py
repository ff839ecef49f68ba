import os

import pytest

from chunkwright import UsageError
from chunkwright.pipeline.workers import run_jobs
from tests.pipeline.jobs import misbehave


def test_one_job_at_a_time_starts_no_process():
    assert list(run_jobs(misbehave, "ab", 1)) == [("a", os.getpid()), ("b", os.getpid())]


def test_results_come_in_order_from_no_more_processes_than_asked():
    jobs, processes = zip(*run_jobs(misbehave, range(50), 2), strict=True)
    assert jobs == tuple(range(50))
    assert len(set(processes)) <= 2 and os.getpid() not in processes


def test_a_crash_costs_one_job():
    a, killed, exits, raises, b = run_jobs(misbehave, ["a", "killed", "exits", "raises", "b"], 2)
    assert (a[0], b[0]) == ("a", "b")
    assert "Killed" in killed.cause
    assert "exit code 3" in exits.cause
    assert raises.cause == "unexpected ValueError: a fault"


def test_wrong_usage_in_a_worker_ends_the_run():
    with pytest.raises(UsageError, match="every file"):
        list(run_jobs(misbehave, ["a", "refuses"], 2))


def test_stopping_early_ends_workers_that_hang():
    results = run_jobs(misbehave, ["a", "hangs", "hangs", "hangs"], 2)
    _, process = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)
