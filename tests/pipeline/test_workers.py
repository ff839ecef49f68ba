import os

import pytest

from chunkwright import UsageError
from chunkwright.pipeline.workers import Limits, run_jobs
from tests.pipeline.jobs import misbehave, share_out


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


def test_the_items_of_one_job_are_shared_and_come_back_in_order(tmp_path):
    told = []
    items = [(tmp_path, number) for number in range(60)]
    (results,) = run_jobs(share_out, [items], 3, on_pages=lambda _, *count: told.append(count))
    numbers, processes = zip(*results, strict=True)
    assert numbers == tuple(range(60))
    assert 2 <= len(set(processes)) <= 3
    assert told == sorted(set(told)) and told[-1] == (60, 60) and len(told) >= 15


@pytest.mark.parametrize("place", [0, 1], ids=["in the owner", "in a helper"])
@pytest.mark.parametrize(("fault", "cause"), [("killed", "Killed"), ("raises", "ValueError")])
def test_a_crash_on_a_shared_item_costs_that_job_alone(tmp_path, place, fault, cause):
    sound = [(tmp_path, "a")] * 5
    faulty = [*sound[:place], (tmp_path, fault), *sound[place:]]
    (alone,) = run_jobs(share_out, [faulty], 2)
    first, failed, last = run_jobs(share_out, [sound, faulty, sound], 2)
    assert cause in alone.cause and cause in failed.cause
    assert len(first) == len(last) == 5


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("fault", "limits", "cause"),
    [("hangs", Limits(seconds=4), "too slow"), ("swells", Limits(megabytes=200), "too large")],
)
def test_a_job_past_a_limit_costs_only_itself(workers, fault, limits, cause):
    first, failed, last = run_jobs(misbehave, ["a", fault, "b"], workers, limits=limits)
    assert (first[0], last[0]) == ("a", "b") and failed.cause.startswith(cause)
