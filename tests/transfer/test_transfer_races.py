"""One reindex at a time, and nothing incomplete swapped in."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import urllib3

from chunkwright import Library, Observer, StoreError
from chunkwright.store.server import lock
from chunkwright.store.swap import open_spares
from chunkwright.transfer.reindexing import Reindex
from tests.files import QUICK, stored_texts, write_text
from tests.transfer.test_transfer import on_a_file_and_a_server
from tests.transfer.test_transfer_reindex import assert_embedded_by, live, new, old  # noqa: F401

# ruff: noqa: F811

HOLDER = """
import sys
from chunkwright.store.swap import open_spares
with open_spares(sys.argv[1:], None).locked():
    print("held", flush=True)
    input()
"""
on_a_server = pytest.mark.parametrize("store_location", ["opensearch"], indirect=True)


@pytest.fixture(autouse=True)
def quick_renewals(monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.1)


def after_embedding(monkeypatch, act):
    embed = Reindex._embed

    def embed_and_act(run, store):
        problems = embed(run, store)
        act(store)
        return problems

    monkeypatch.setattr(Reindex, "_embed", embed_and_act)


def test_a_second_reindex_is_refused_and_harms_nothing(live, store_location, new):
    refusals = []

    class Rivals(Observer):
        def embedded(self, chunk_count):
            if refusals:
                return
            with Library(store_location) as other, ThreadPoolExecutor() as pool:
                attempts = [
                    pool.submit(live.reindex, model=new.model),
                    pool.submit(other.reindex, model=new.model, swap=True),
                    pool.submit(other.reindex, back=True),
                    pool.submit(other.discard, "next"),
                ]
                refusals.extend(str(each.exception()) for each in attempts)

    assert live.reindex(model=new.model, swap=True, observer=Rivals()).swapped
    assert ["Another reindex is at work" in each for each in refusals] == [True] * 4
    assert_embedded_by(new, store_location)


@on_a_file_and_a_server
def test_another_process_holds_the_store_only_until_it_is_killed(live, store_location, new, monkeypatch):
    command = [sys.executable, "-c", HOLDER, store_location]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        try:
            assert holder.stdout.readline().strip() == b"held"
            with pytest.raises(StoreError, match="Another reindex"):
                live.reindex(model=new.model)
        finally:
            holder.kill()
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.5)
    assert live.reindex(model=new.model, swap=True).swapped


@on_a_server
def test_a_run_that_stalled_and_lost_its_lock_changes_nothing(live, store_location, new, monkeypatch):
    live.reindex(model=new.model)
    monkeypatch.setattr(lock.ServerLock, "_keep", lambda *_: None)
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.1)
    stalled, rival = (open_spares([store_location], None) for _ in range(2))
    with closing(stalled), closing(rival), stalled.locked(), rival.locked():
        for attempt in (lambda: stalled.swap("next", lambda: True), lambda: stalled.discard("next")):
            with pytest.raises(StoreError, match="has taken over"):
                attempt()
        assert rival.exists("next")


@on_a_file_and_a_server
def test_a_store_that_cannot_catch_up_is_not_swapped_in(live, store_location, docs, new, monkeypatch):
    def ingest_another(_):
        live.ingest(write_text(docs / f"{len(stored_texts(live))}.txt", "Late."), source="late", **QUICK)

    monkeypatch.setattr("chunkwright.transfer.reindexing.MAX_ROUNDS", 2)
    after_embedding(monkeypatch, ingest_another)
    with pytest.raises(StoreError, match="Nothing was swapped"):
        live.reindex(model=new.model, swap=True)
    assert live.search("Apples are red.", mode="vector")[0].chunk.file == "a.docx"


@on_a_file_and_a_server
def test_vectors_that_are_missing_stop_the_swap(live, store_location, old, new, monkeypatch):
    monkeypatch.setattr(Reindex, "_embed", lambda *_: [])
    with pytest.raises(StoreError, match="Nothing was swapped"):
        live.reindex(model=new.model, swap=True)
    assert_embedded_by(old, store_location)


@on_a_server
def test_chunks_that_the_server_has_lost_stop_the_swap(live, store_location, old, new, monkeypatch):
    query = {"query": {"term": {"file": "a.docx"}}}
    url = f"{store_location}-next/_delete_by_query?refresh=true"
    after_embedding(monkeypatch, lambda _: urllib3.request("POST", url, json=query))
    with pytest.raises(StoreError, match="lacks chunks or vectors"):
        live.reindex(model=new.model, swap=True)
    assert_embedded_by(old, store_location)
