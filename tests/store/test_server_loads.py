"""Loads into a server: batches, the refresh interval, what killed writers leave, and outages."""

from dataclasses import replace

import numpy as np
import pytest

from chunkwright.model.errors import StoreError
from chunkwright.store import Filters, Written
from chunkwright.store.server import connection
from chunkwright.store.server.connection import BULK_OPTIONS
from chunkwright.store.server.refresh_interval import RELAXED
from tests.servers.relay import Reply
from tests.store.samples import SETTINGS, by_keyword, document, put


@pytest.fixture
def relay(request, start_relay):
    return start_relay(getattr(request, "param", "opensearch"))


@pytest.fixture
def store(relay, index_name, opened):
    return opened(f"{relay.url}/{index_name}")


@pytest.fixture
def rival(store, opensearch_url, index_name, opened):
    """The same store, as another process would open it."""
    return opened(f"{opensearch_url}/{index_name}")


@pytest.fixture
def stored_texts(ask, index_name):
    def read():
        ask("POST", f"{index_name}/_refresh")
        return sorted(hit["_source"]["text"] for hit in ask("GET", f"{index_name}/_search")["hits"]["hits"])

    return read


@pytest.fixture
def interval(ask, index_name):
    def read():
        [index] = ask("GET", f"{index_name}/_settings").values()
        return index["settings"]["index"].get("refresh_interval")

    return read


both_clients = pytest.mark.parametrize("relay", ["opensearch", "elasticsearch"], indirect=True)


def requests_made(relay, action):
    before = len(relay.requests)
    action()
    return len(relay.requests) - before


def cut_off_after(relay, allowed):
    """The server hears no more, as if the writer had been killed."""
    limit = len(relay.requests) + allowed
    relay.intercept = lambda _: Reply(500, {}) if len(relay.requests) > limit else None


def load_nothing(store):
    with store.loading(0):
        pass


def test_requests_do_not_grow_with_the_batch(store, relay):
    def costs(count):
        batch = [Written(*document(f"{count}-{n}.pdf", ["word"]), {}) for n in range(count)]
        records = [each.record for each in batch]
        return [
            requests_made(relay, lambda: store.write(batch)),
            requests_made(relay, lambda: store.write(batch)),
            requests_made(relay, lambda: store.put_records([replace(each, stamp="1") for each in records])),
            requests_made(relay, lambda: store.remove(*(record.doc_id for record in records[1:]))),
            requests_made(relay, lambda: load_nothing(store)),
        ]

    put(store, "first.pdf", ["word"])
    assert costs(2) == costs(60) == [7, 9, 2, 5, 3]


@both_clients
def test_the_refresh_interval_is_relaxed_and_always_restored(store, relay, opened, interval, ask, index_name):
    with store.loading(19):
        assert interval() is None
    with pytest.raises(KeyboardInterrupt), store.loading(20):
        assert interval() == RELAXED
        raise KeyboardInterrupt
    assert interval() is None

    ask("PUT", f"{index_name}/_settings", {"refresh_interval": "7s"})
    other = opened(f"{relay.url}/{index_name}")
    with pytest.raises(StoreError), store.loading(20), other.loading(20):
        cut_off_after(relay, 0)
    relay.intercept = lambda _: None
    assert interval() == RELAXED
    load_nothing(opened(f"{relay.url}/{index_name}"))
    assert (interval(), store.summaries(), list(store.records())) == ("7s", [], [])

    with store.loading(20):
        ask("PUT", f"{index_name}/_settings", {"refresh_interval": "9s"})
    assert interval() == "9s"


@both_clients
def test_a_load_clears_up_after_a_writer_killed_at_any_request(store, relay, stored_texts):
    def work():
        record, _ = put(store, "a.pdf", ["new"] * 2, revision="r2")
        store.set_vectors(record.doc_id, "r2", [1], ["key"], np.eye(1, 3))
        store.remove(record.doc_id)

    store.configure(SETTINGS)
    put(store, "a.pdf", ["old"])
    for allowed in range(requests_made(relay, work)):
        record, _ = put(store, "a.pdf", ["old"])
        cut_off_after(relay, allowed)
        with pytest.raises(StoreError):
            work()
        relay.intercept = lambda _: None
        load_nothing(store)
        assert stored_texts() == [chunk.text for chunk in store.chunks(record.doc_id)]
        assert sum(each.vector_count for each in store.summaries()) == len(store.vectors(record.doc_id))


def test_a_sweep_at_any_moment_costs_a_live_writer_nothing(store, rival, relay, stored_texts):
    put(store, "a.pdf", ["old"])
    for moment in range(requests_made(relay, lambda: put(store, "a.pdf", ["old"]))):
        at = len(relay.requests) + moment + 1
        relay.intercept = lambda _, at=at: load_nothing(rival) if len(relay.requests) == at else None
        put(store, "a.pdf", [f"word {moment}"] * 2, revision=f"r{moment}")
        assert stored_texts() == by_keyword(rival, "word") == [f"word {moment}"] * 2


def test_a_search_that_every_round_finds_outdated_still_returns_one_whole_revision(store, rival, relay):
    def rewrite(request):
        if request.path.endswith(("/_msearch", "/_mget")):
            put(rival, "a.pdf", ["word"] * 3, revision=f"r{len(relay.requests)}")

    put(store, "b.pdf", ["word"], revision="steady")
    relay.intercept = rewrite
    found = [hit.chunk for hit in store.rank("word", None, 9, Filters()).keyword]
    assert sorted(chunk.file for chunk in found) == ["a.pdf"] * 3 + ["b.pdf"]
    assert len({chunk.revision for chunk in found}) == 2


def test_a_load_outlasts_an_outage_at_any_request(store, relay, stored_texts, monkeypatch):
    def go_away(request):
        if len(relay.requests) == start:
            relay.forward(request)  # it is carried out, and its answer is lost
            return Reply(500, {"error": {"type": "node_closed_exception"}})
        return Reply(503, {}) if start < len(relay.requests) < start + 12 else None

    monkeypatch.setattr(connection, "PAUSE_SECONDS", 0.001)
    put(store, "a.pdf", ["old"])
    with store.loading(1):
        for moment in range(requests_made(relay, lambda: put(store, "a.pdf", ["old"]))):
            start, relay.intercept = len(relay.requests) + moment + 1, go_away
            record, _ = put(store, "a.pdf", [f"word {moment}"], revision=f"r{moment}")
            assert (stored_texts(), list(store.records())) == ([f"word {moment}"], [record])


@both_clients
def test_only_a_load_waits_for_a_server_that_is_gone_and_not_for_ever(store, relay, monkeypatch):
    pauses = []
    monkeypatch.setattr(connection, "sleep", lambda seconds: pauses.append(seconds))
    monkeypatch.setattr(connection, "monotonic", lambda: sum(pauses) * 30)
    with pytest.raises(StoreError, match="cannot be reached"), store.loading(20):
        relay.stop()
        with pytest.raises(StoreError, match="cannot be reached"):
            by_keyword(store, "word")
        assert not pauses
        put(store, "a.pdf", ["word"])
    assert len(pauses) == 3


def test_a_full_disk_is_named_and_loses_nothing(store, ask, index_name, interval, monkeypatch):
    def block(value):  # as the server does at its flood stage
        ask("PUT", f"{index_name}*/_settings", {"index.blocks.read_only_allow_delete": value})

    monkeypatch.setitem(BULK_OPTIONS, "initial_backoff", 0.001)
    put(store, "a.pdf", ["old word"])
    with pytest.raises(StoreError, match="disk is full"), store.loading(20):
        block(True)
        put(store, "a.pdf", ["new word"], revision="r2")
    assert by_keyword(store, "word") == ["old word"]
    block(None)
    with store.loading(1):
        put(store, "a.pdf", ["new word"], revision="r2")
    assert (by_keyword(store, "word"), interval()) == (["new word"], None)


def test_creation_that_is_cut_off_is_finished_by_the_next_run(relay, index_name, opened):
    url = f"{relay.url}/{index_name}"
    relay.intercept = lambda request: Reply(500, {}) if request.path == f"/{index_name}-000001" else None
    with pytest.raises(StoreError, match="HTTP 500"):
        opened(url)
    relay.intercept = lambda _: None
    with pytest.raises(StoreError, match="There is no store"):
        opened(url, create=False)
    put(opened(url), "a.pdf", ["word"])
    assert by_keyword(opened(url, create=False), "word") == ["word"]
