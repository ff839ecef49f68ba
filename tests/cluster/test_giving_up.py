"""A submitter ends when nothing more can come of waiting, and no sooner."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from chunkwright import Library
from chunkwright.cluster import submitter
from chunkwright.cluster.broker import Broker
from chunkwright.model.errors import ChunkwrightError
from tests.cluster.rig import PATIENCE, eventually
from tests.files import QUICK, stored_texts, write_text
from tests.servers.relay import Reply


@pytest.fixture
def library(rig, monkeypatch):
    monkeypatch.setattr(submitter, "GIVE_UP_SECONDS", 1)
    monkeypatch.setattr(submitter, "POLL_SECONDS", 0.1)
    with Library(rig.store) as library:
        yield library


@pytest.fixture
def submit(rig, library, rabbitmq):
    pool = ThreadPoolExecutor()
    yield lambda *paths: pool.submit(library.ingest, *paths or [rig.files], broker=rabbitmq.url, **QUICK)
    pool.shutdown(wait=False)


def test_without_workers_the_tasks_stay_queued_and_nothing_is_removed(rig, library, submit):
    library.ingest(write_text(rig.files / "draft.txt", "The draft.").parent, **QUICK)
    (rig.files / "draft.txt").unlink()
    write_text(rig.files / "final.txt", "The final text.")
    with pytest.raises(ChunkwrightError, match=r"No worker has served light .* not finished: 1, .*final.txt"):
        submit().result(PATIENCE)
    assert stored_texts(library) == [("draft.txt", "The draft.")]
    assert [task.file.file for task, _ in rig.queued("light")] == ["final.txt"]


def test_a_slow_file_is_waited_for_until_its_worker_dies(rig, submit):
    worker = rig.worker()
    worker.says("Serving")
    run = submit(write_text(rig.files / "long.cue", "enter('long'); hold_until('go')"))
    eventually(lambda: rig.entered("long") or run.done())
    time.sleep(1.5 * submitter.GIVE_UP_SECONDS)
    assert not run.done()
    worker.kill()
    rig.cue("go")
    with pytest.raises(ChunkwrightError, match="No worker has served light"):
        run.result(PATIENCE)
    assert rig.backlog("light") == 1


def test_a_document_that_the_store_always_refuses_ends_the_run(rig, library, submit, start_relay, index_name):
    def refuse(request):
        if request.path.endswith("/_bulk") and "Unwelcome" in str(request.body):
            return Reply(status, {"error": {"reason": "not this one"}})
        return None

    write_text(rig.files / "bad.txt", "Unwelcome words.")
    write_text(rig.files / "good.txt", "Fine words.")
    relay = start_relay("opensearch")
    relay.intercept, status = refuse, 500
    rig.worker("--store", f"{relay.url}/{index_name}").says("Serving")
    with pytest.raises(ChunkwrightError, match=r"not this one. Files not finished: 1, .*bad.txt"):
        submit().result(PATIENCE)
    assert stored_texts(library) == [("good.txt", "Fine words.")]

    status = 400  # the fault is the document's, so the task that stayed queued is not put back again
    assert [task.file.file for task, _ in eventually(lambda: rig.queued("dead"))] == ["bad.txt"]
    [problem] = submit().result(PATIENCE).problems
    assert "not this one" in problem.cause


@pytest.mark.parametrize("while_sending", [False, True])
def test_a_broker_that_stays_away_ends_the_run(rig, submit, monkeypatch, while_sending):
    def away(*_):
        raise ConnectionRefusedError

    def lose_broker(*_):
        monkeypatch.setattr(Broker, "_connect", away)
        if not while_sending:
            away()

    monkeypatch.setattr(submitter, "OUTAGE_SECONDS", 0.5)
    if while_sending:
        send = Broker.send
        monkeypatch.setattr(Broker, "send", lambda *arguments: lose_broker() or send(*arguments))
    else:
        monkeypatch.setattr(submitter._Submission, "_listen", lose_broker)
    with pytest.raises(ChunkwrightError, match="has been away"):
        submit(write_text(rig.files / "note.txt", "Never read.")).result(PATIENCE)
