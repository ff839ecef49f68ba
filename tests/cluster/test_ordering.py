"""The latest run's fields hold, whichever task runs last."""

from contextlib import closing

import pytest

from chunkwright import Library
from chunkwright.cluster import submitter
from chunkwright.cluster.mounts import Mounts
from chunkwright.cluster.runner import TaskRunner, WorkerSetup
from chunkwright.model.options import RunOptions
from chunkwright.model.report import Observer
from chunkwright.workers.runner import Workers
from tests.files import QUICK, write_pdf, write_text


class TaskObserver(Observer):
    def __init__(self, after_parsing=lambda: None):
        self._after_parsing = after_parsing

    def timed(self, path, stage, seconds):
        if stage == "parse":
            act, self._after_parsing = self._after_parsing, lambda: None
            act()


@pytest.fixture
def library(rig):
    write_text(rig.files / "note.txt", "For one tenant only.")
    with Library(rig.store) as library:
        yield library


@pytest.fixture
def queue(rig, library, rabbitmq, monkeypatch):
    """Runs an ingest as far as its one task, and returns that."""

    def keep(run):
        tasks.extend(run._waiting.values())
        return ()

    def ingest(meta, path=rig.files, **options):
        library.ingest(path, broker=rabbitmq.url, meta=meta, **QUICK | options)
        return tasks.pop()

    tasks = []
    monkeypatch.setattr(submitter._Submission, "outcomes", keep)
    return ingest


@pytest.fixture
def work(rig):
    def run(task, **options):
        with closing(
            TaskRunner(
                WorkerSetup([rig.store], None, None, None, Mounts({str(rig.files): rig.files})),
                {task.queue: Workers(RunOptions(jobs=1))},
            )
        ) as runner:
            assert [each.status for each in runner.begin(task, TaskObserver(**options)).result()] == ["ok"]

    return run


def fields(library):
    [record], [hit] = library.status().documents, library.search("tenant", mode="keyword")
    assert hit.chunk.meta == record.meta
    return record.meta


@pytest.mark.parametrize("later", [{"tenant": "b"}, {}, None])
@pytest.mark.parametrize("order", ["kept", "reversed", "overlapping"])
def test_the_later_run_wins(library, queue, work, later, order):
    first, second = queue({"tenant": "a"}), queue(later)
    if order == "overlapping":
        work(first, after_parsing=lambda: work(second))
    else:
        for task in (first, second) if order == "kept" else (second, first):
            work(task)
    assert fields(library) == ({"tenant": "a"} if later is None else later)


def test_a_title_reaches_the_worker(rig, library, queue, work):
    work(queue(None, *rig.files.iterdir(), title="Lease"))
    assert [hit.chunk.title for hit in library.search("tenant", mode="keyword")] == ["Lease"]


def test_a_strategy_and_a_range_reach_the_worker(rig, library, queue, work):
    write_pdf(path := rig.files / "lease.pdf", "The tenant pays.", scanned_page=True)
    work(queue(None, path, strategy="recursive", pages="1"))
    [record] = library.status().documents
    assert (record.reading.options["pages"], library.settings().strategy) == ("1", "recursive")


def test_a_task_in_hand_does_not_undo_a_run_that_began_meanwhile(library, queue, work):
    work(queue({"tenant": "a"}), after_parsing=lambda: work(queue({"tenant": "b"})))
    assert fields(library) == {"tenant": "b"}


def test_a_queued_task_does_not_undo_a_later_local_run(rig, library, queue, work):
    task = queue({"tenant": "a"})
    library.ingest(rig.files, meta={"tenant": "b"}, **QUICK)
    work(task)
    assert fields(library) == {"tenant": "b"}
