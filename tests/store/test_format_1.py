"""Stores that the last release of format 1 wrote, as `scripts/freeze_format_1.py` froze them."""

import json
import re
import sqlite3
from base64 import b64decode
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import urllib3

from chunkwright.model.errors import StoreError
from chunkwright.store import Filters, Written
from tests.servers.relay import Reply
from tests.store.samples import by_keyword, document, summaries_match_records

FROZEN = Path(__file__).parent / "format_1"
READ_BACK = json.loads((FROZEN / "read_back.json").read_text("utf-8"))


class FrozenFile:
    expected = READ_BACK["sqlite"]

    def __init__(self, path):
        self.location = str(path)
        script = (FROZEN / "store.sql").read_text("utf-8")
        self.vectors = {key: bytes.fromhex(blob) for key, blob in re.findall(r"'(\w+)', X'(\w+)'", script)}
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)

    def format(self):
        with closing(sqlite3.connect(self.location)) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]


class FrozenIndices:
    expected = READ_BACK["server"]

    def __init__(self, url, name):
        self.location, self.vectors = f"{url}/{name}", {}
        indices = json.loads((FROZEN / "indices.json").read_text("utf-8").replace("frozen-store", name))
        for index, frozen in indices.items():
            assert urllib3.request("PUT", f"{url}/{index}", json=frozen["index"], timeout=60).status == 200
            for key, source in frozen["documents"].items():
                urllib3.request("PUT", f"{url}/{index}/_doc/{key}?refresh=true", json=source, timeout=60)
                if "vector" in source:
                    self.vectors[source["vector_key"]] = b64decode(source["vector"])

    def format(self):
        [index] = urllib3.request("GET", f"{self.location}/_mapping", timeout=60).json().values()
        return index["mappings"]["_meta"]["chunkwright"]["format"]


@pytest.fixture(params=["sqlite", "opensearch"])
def frozen(request, tmp_path, index_name):
    if request.param == "sqlite":
        return FrozenFile(tmp_path / "old.db")
    return FrozenIndices(request.getfixturevalue("opensearch_url"), index_name)


def plain(value):
    return json.loads(json.dumps(value))


def holds(new, old):
    """Fields that later releases added do not count."""
    return all(plain(asdict(new))[name] == value for name, value in old.items())


def assert_whole(store, frozen):
    expected, vectors = frozen.expected, {}
    assert holds(store.settings(), expected["settings"])
    assert summaries_match_records(store)
    for old in expected["records"]:
        [record] = store.records([old["doc_id"]])
        assert holds(record, {name: value for name, value in old.items() if name != "set_aside"})
        assert {(aside.reason, aside.text, aside.withheld) for aside in record.set_aside} == (
            {("hidden", "", 25), ("footer", "Gull Point, internal", 0)} if old["set_aside"] else set()
        )
        chunks = store.chunks(record.doc_id)
        assert plain([chunk.to_json() for chunk in chunks]) == [
            chunk | {"author": "", "site": ""} for chunk in expected["chunks"][record.doc_id]
        ]
        for ordinal, (key, vector) in store.vectors(record.doc_id).items():
            vectors[key] = vector.tobytes()
            assert (
                store.rank(None, vector, 1, Filters(meta={"team": "档案"})).vector[0].chunk == chunks[ordinal]
            )
    assert vectors == frozen.vectors and len(vectors) == 3
    for query, hits in expected["hits"].items():
        found = store.rank(query, None, 9, Filters()).keyword
        assert [[hit.chunk.id, hit.stale] for hit in found] == hits != []
    for titles, files in [((" FERRY", "灯塔"), ["ferry.md"]), (("灯塔守则",), ["灯塔.md"]), (("?",), [])]:
        found = store.rank("keeper 灯塔", None, 9, Filters(titles=titles)).keyword
        assert [hit.chunk.file for hit in found] == files


def test_everything_is_read_as_it_was_and_survives_the_first_write(frozen, opened):
    reader, writer = opened(frozen.location, create=False), opened(frozen.location)
    records = {record.file: record for record in reader.records()}
    assert records["rota.docx"].stale and records["rota.docx"].set_aside
    assert (records["broken.pdf"].status, records["broken.pdf"].revision) == ("failed", "")
    assert_whole(reader, frozen)
    assert frozen.format() == 1

    vector = np.ones(384, np.float32)
    writer.write([Written(*document("new.pdf", ["newcomer"]), {0: ("new", vector)})])
    assert frozen.format() == 2
    with writer.loading(0):
        writer.put_records([replace(records["ferry.md"], stamp="12:34")])
    assert_whole(reader, frozen)
    assert reader.rank(None, vector, 1, Filters()).vector[0].chunk.text == "newcomer"
    assert {each.file for each in reader.summaries() if each.stamp} == {"ferry.md"}


def test_a_file_is_read_where_it_cannot_be_written(tmp_path, opened, monkeypatch):
    frozen = FrozenFile(tmp_path / "old.db")
    # What SQLite does with a write-protected file, which root cannot have.
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda name, **kw: connect(re.sub("=rwc?$", "=ro", name), **kw))
    store = opened(frozen.location, create=False)
    assert_whole(store, frozen)
    with pytest.raises(StoreError, match="readonly"):
        store.remove("any")


def test_a_file_whose_first_write_is_interrupted_stays_at_format_1(tmp_path, opened):
    def interrupt():
        raise KeyboardInterrupt

    frozen = FrozenFile(tmp_path / "old.db")
    store = opened(frozen.location)
    with pytest.raises(KeyboardInterrupt):
        store.write([Written(*document("new.pdf", ["newcomer"]), {}, interrupt)])
    assert frozen.format() == 1
    assert_whole(store, frozen)


def test_a_server_whose_upgrade_is_cut_off_is_upgraded_by_the_next_write(
    opensearch_url, start_relay, index_name, opened
):
    frozen, relay = FrozenIndices(opensearch_url, index_name), start_relay("opensearch")
    store, written = opened(f"{relay.url}/{index_name}"), Written(*document("new.pdf", ["newcomer"]), {})
    relay.intercept = lambda request: Reply(500, {}) if "_meta" in (request.body or ()) else None
    with pytest.raises(StoreError):
        store.write([written])
    assert (frozen.format(), len(store.summaries())) == (1, 4)
    relay.intercept = lambda _: None
    store.write([written])
    assert (frozen.format(), by_keyword(store, "newcomer")) == (2, ["newcomer"])
    assert_whole(store, frozen)
