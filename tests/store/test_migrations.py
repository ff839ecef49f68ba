"""Stores that the last releases of formats 1 and 2 wrote, as `scripts/freeze_old_stores.py` froze them."""

import gzip
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from hashlib import sha256
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
import urllib3

from chunkwright import Library, Marks, SavedQuestions
from chunkwright.model.errors import StoreError
from chunkwright.model.record import Reading
from chunkwright.model.where_syntax import read_where
from chunkwright.store import Filters, Written, open_store
from chunkwright.store.codec import FORMAT_VERSION
from scripts.freeze_old_stores import FROZEN, HIDDEN, INDEX, MODEL_HOST, write_documents
from tests.servers.embeddings import embedding_server
from tests.servers.relay import Reply
from tests.store.samples import by_keyword, document, summaries_match_records
from tests.store.test_read_only import allow, reading

NEWCOMER = Written(*document("new.pdf", ["newcomer"]), {}, document=b"parsed")
KILLED_OPEN = """
import os, sqlite3, sys
from chunkwright.store import open_store

def trace(statement):
    if statement.startswith(sys.argv[2]):
        os.kill(os.getpid(), 9)

def traced(*arguments, connect=sqlite3.connect, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(trace)
    return db

sqlite3.connect = traced
open_store([sys.argv[1]], create=False)
"""


def thawed(version, model, index=INDEX):
    text = gzip.decompress((FROZEN / f"format-{version}.json.gz").read_bytes()).decode()
    return json.loads(text.replace(MODEL_HOST, urlsplit(model).netloc).replace(INDEX, index))


class FrozenFile:
    def __init__(self, version, model, path):
        frozen = thawed(version, model)
        self.version, self.location, self.expected = version, str(path), frozen["sqlite"]
        vectors = re.findall(r"'(\w+)', X'(\w+)'", frozen["files"][""])
        self.vectors = {key: bytes.fromhex(blob) for key, blob in vectors}
        for ending, script in frozen["files"].items():
            with closing(sqlite3.connect(f"{path}{ending}")) as db:
                db.executescript(script)
        with closing(sqlite3.connect(path)) as db:  # what an earlier revision left in free pages
            db.execute("PRAGMA secure_delete = OFF")
            db.execute("CREATE TABLE earlier AS SELECT ?", [HIDDEN * 9000])
            db.execute("DROP TABLE earlier")

    def give_fields(self, doc_id, meta):
        with closing(sqlite3.connect(self.location)) as db, db:
            sql = "UPDATE chunks SET chunk = json_set(chunk, '$.meta', json(?)) WHERE doc_id = ?"
            db.execute(sql, [json.dumps(meta), doc_id])

    def format(self):
        with closing(sqlite3.connect(self.location)) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    def holds_hidden_text(self):
        files = [Path(f"{self.location}{ending}") for ending in ("", "-wal")]
        return any(HIDDEN.encode() in file.read_bytes() for file in files if file.exists())


class FrozenIndices:
    def __init__(self, version, model, url, name):
        frozen = thawed(version, model, name)
        self.version, self.location, self.expected = version, f"{url}/{name}", frozen["server"]
        self.vectors = {}
        for index, held in frozen["indices"].items():
            assert urllib3.request("PUT", f"{url}/{index}", json=held["index"], timeout=60).status == 200
            for key, source in held["documents"].items():
                urllib3.request("PUT", f"{url}/{index}/_doc/{key}", json=source, timeout=60)
                if "vector" in source and name in held["index"]["aliases"]:
                    self.vectors[source["vector_key"]] = b64decode(source["vector"])
            urllib3.request("POST", f"{url}/{index}/_refresh", timeout=60)

    def give_fields(self, doc_id, meta):
        found = urllib3.request("GET", f"{self.location}/_search?q=doc_id:{doc_id}", timeout=60).json()
        for hit in found["hits"]["hits"]:
            url = f"{self.location}/_update/{hit['_id']}?refresh=true"
            assert urllib3.request("POST", url, json={"doc": {"meta": meta}}, timeout=60).status == 200

    def format(self):
        [index] = urllib3.request("GET", f"{self.location}/_mapping", timeout=60).json().values()
        return index["mappings"]["_meta"]["chunkwright"]["format"]

    def holds_hidden_text(self):
        return HIDDEN.encode() in urllib3.request("GET", f"{self.location}-documents/_search?size=99").data


@pytest.fixture
def embeddings():
    with embedding_server() as server:
        yield server


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def frozen_file(version, embeddings, tmp_path):
    (tmp_path / "shelf").mkdir()
    yield FrozenFile(version, embeddings.model, tmp_path / "shelf" / "old.db")
    allow(tmp_path / "shelf", write=True)


@pytest.fixture
def frozen_indices(version, embeddings, opensearch_url, index_name):
    return FrozenIndices(version, embeddings.model, opensearch_url, index_name)


@pytest.fixture(params=["sqlite", "opensearch"])
def frozen(request, version):
    return request.getfixturevalue("frozen_file" if request.param == "sqlite" else "frozen_indices")


def plain(value):
    return json.loads(json.dumps(value))


def holds(new, old, *changed):
    """Fields that later releases added do not count."""
    return all(plain(asdict(new))[name] == value for name, value in old.items() if name not in changed)


def assert_whole(store, frozen):
    expected, vectors = frozen.expected, {}
    assert holds(store.settings(), expected["settings"])
    assert summaries_match_records(store)
    for old in expected["records"]:
        [record] = store.records([old["doc_id"]])
        assert holds(record, old, "set_aside", "recognition", "recipe", "request")
        assert {(aside.reason, aside.text, aside.withheld) for aside in record.set_aside} == (
            {("hidden", "", 25), ("footer", "Gull Point, internal", 0)} if old["set_aside"] else set()
        )
        chunks = store.chunks(record.doc_id)
        assert (record.request, record.inherited_ids) == ("", bool(chunks))
        if chunks:
            assert record.reading == Reading(0, {"ocr": "off", "ocr_lang": "deu+eng"})
            assert record.chunk_meta == {"team": "档案"}
        assert plain([chunk.to_json() for chunk in chunks]) == [
            {"author": "", "site": "", "table_id": None} | chunk
            for chunk in expected["chunks"][record.doc_id]
        ]
        for ordinal, (key, vector) in store.vectors(record.doc_id).items():
            vectors[key] = vector.tobytes()
            [nearest] = store.rank(None, vector, 1, Filters(meta={"team": "档案"})).vector
            assert nearest.chunk == chunks[ordinal]
    assert vectors == frozen.vectors and len(vectors) == 3
    for query, hits in expected["hits"].items():
        found = store.rank(query, None, 9, Filters()).keyword
        assert [[hit.chunk.id, hit.stale] for hit in found] == hits != []
    for titles, files in [((" FERRY", "灯塔"), ["ferry.md"]), (("灯塔守则",), ["灯塔.md"]), (("?",), [])]:
        found = store.rank("keeper 灯塔", None, 9, Filters(titles=titles)).keyword
        assert [hit.chunk.file for hit in found] == files


def test_a_reader_finds_everything_before_and_after_another_migrates(frozen, opened):
    with closing(open_store([frozen.location], create=False, migrate=False)) as reader:
        records = {record.file: record for record in reader.records()}
        assert records["rota.docx"].stale and records["rota.docx"].meta == {"team": "never stored"}
        assert (records["broken.pdf"].status, records["broken.pdf"].revision) == ("failed", "")
        assert_whole(reader, frozen)
        assert (frozen.format(), frozen.holds_hidden_text()) == (frozen.version, True)

        vector = np.ones(16, np.float32)
        (writer := opened(frozen.location)).write([NEWCOMER._replace(vectors={0: ("new", vector)})])
        assert (frozen.format(), frozen.holds_hidden_text()) == (FORMAT_VERSION, False)
        for store in (reader, writer):
            assert_whole(store, frozen)
            assert store.rank(None, vector, 1, Filters()).vector[0].chunk.text == "newcomer"
            assert store.document(NEWCOMER.record.doc_id, "r1") == b"parsed"


def test_old_numbers_and_dates_are_filtered_before_and_after_a_migration(frozen, opened):
    ids = {record["file"]: record["doc_id"] for record in frozen.expected["records"]}
    frozen.give_fields(ids["ferry.md"], {"team": "档案", "year": 2024, "due": "2024-05-06T08:00+08:00"})
    frozen.give_fields(ids["灯塔.md"], {"team": "档案", "year": 2019.5})
    expected = [
        ({"year": {"gte": 2020}}, {"ferry.md"}),
        ({"year": 2019.5, "team": "档案"}, {"灯塔.md"}),
        ({"due": "2024-05-06"}, {"ferry.md"}),
        ({"$file": {"any": ["ferry.md", "灯塔.md"]}, "$not": {"due": {"lt": "2025-01-01"}}}, {"灯塔.md"}),
        ({"year": {"gt": 2024}}, set()),
    ]
    with closing(open_store([frozen.location], create=False, migrate=False)) as reader:
        for version in (frozen.version, FORMAT_VERSION):
            for given, files in expected:
                where = read_where(given)
                found = reader.rank("keeper 灯塔", None, 9, Filters(where=where)).keyword
                assert (
                    {hit.chunk.file for hit in found}
                    == {each.file for each in reader.summaries(where)}
                    == files
                )
            assert frozen.format() == version
            opened(frozen.location).remove("absent")


def test_an_old_chunk_gives_the_text_that_was_embedded(frozen, embeddings):
    with Library(frozen.location, model=embeddings.model) as library:
        chunks = [chunk for each in library.documents() for chunk in library.chunks(each.doc_id)]
        [hit, *_] = library.search("keeper", mode="keyword")
        others = [hit.chunk, library.chunk(chunks[0].id), *library.sample(9), *library.widen(hit)]
    keys = {sha256(chunk.embedding_text.encode()).hexdigest()[:32] for chunk in chunks}
    assert keys >= frozen.vectors.keys()
    assert {chunk.embedding_text for chunk in others} == {chunk.embedding_text for chunk in chunks}


def test_the_next_ingest_keeps_ids_vectors_and_marks(frozen, embeddings, tmp_path):
    write_documents(tmp_path / "office")
    old = {chunk["id"]: chunk["text"] for chunks in frozen.expected["chunks"].values() for chunk in chunks}
    options = {"source": "office", "jobs": 1, "meta": {"team": "档案"}}
    # Format 1 embedded a file's name where the document had no title, so that string is new.
    renamed = ["The night keeper trims the lamp on Mondays."] if frozen.version == 1 else []

    def stored():
        return {chunk.id: chunk.text for each in library.documents() for chunk in library.chunks(each.doc_id)}

    with Library(frozen.location, model=embeddings.model) as library:
        before = library.status()
        library.ingest(tmp_path / "office", dry_run=True, **options)
        assert library.status() == before
        report = library.ingest(tmp_path / "office", **options)
        assert [Path(each.path).name for each in report.problems] == ["broken.pdf"]
        assert (stored(), library.status().pending, embeddings.embedded) == (old, [], renamed)
        assert library.recut(max_tokens=300, jobs=1).ok
        assert (stored(), embeddings.embedded) == (old, renamed)
        rota = next(each for each in library.documents() if each.file == "rota.docx")
        assert HIDDEN not in repr(library.read(rota.doc_id)) and not frozen.holds_hidden_text()
        if frozen.version == 2:
            for name, text in frozen.expected["data"].items():
                (tmp_path / name).write_text(text, "utf-8")
            [asked] = SavedQuestions(tmp_path / "questions.jsonl").chunk_ids("When does the ferry leave?")
            assert library.chunk(asked).file == "ferry.md"
            assert Marks(tmp_path / "marks.jsonl").verdicts() == {asked: "good"}


def test_an_old_store_is_exported_whole(frozen, opened, tmp_path):
    with Library(frozen.location) as library, Library(tmp_path / "copy.db") as copy:
        library.export_to(tmp_path / "export.gz")
        copy.import_from(tmp_path / "export.gz")
        assert copy.status() == library.status()
    assert HIDDEN.encode() not in gzip.decompress((tmp_path / "export.gz").read_bytes())


def test_an_old_store_is_reindexed_and_goes_back(frozen, embeddings, opened):
    with Library(frozen.location) as library:
        if frozen.version == 1:
            assert library.reindex(model=f"{embeddings.model}-first", swap=True).swapped
        else:  # to the spare that the old release left
            assert library.reindex(back=True).swapped and embeddings.embedded == []
        assert library.settings().model.endswith("-first") and library.status().pending == []
        assert library.reindex(back=True).swapped
    assert_whole(opened(frozen.location), frozen)
    assert not frozen.holds_hidden_text()


def test_several_migrate_at_once(frozen, opened):
    def write(number):
        with closing(open_store([frozen.location], create=True)) as store:
            store.remove(f"absent-{number}")
            assert_whole(store, frozen)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(write, range(3)))
    assert_whole(opened(frozen.location), frozen)
    assert (frozen.format(), frozen.holds_hidden_text()) == (FORMAT_VERSION, False)


def test_a_file_that_cannot_be_written_is_searched_and_exported(frozen_file, tmp_path):
    path = Path(frozen_file.location)
    before = path.read_bytes()
    allow(path.parent, write=False)
    with reading(path) as ask:
        assert ask("[hit.chunk.file for hit in library.search('ferries', mode='keyword')]") == ["ferry.md"]
        assert HIDDEN not in ask("repr(library.status())")
        assert ask(f"len(library.export_to({str(tmp_path / 'out.gz')!r}).outcomes)") == 4
        assert "cannot be written" in ask("library.remove('ferry.md')")
    assert path.read_bytes() == before


def test_a_dry_run_leaves_an_old_file_as_it_is(frozen_file, opened, tmp_path):
    write_documents(folder := tmp_path / "docs")
    before = Path(frozen_file.location).read_bytes()
    name = opened(shutil.copy(frozen_file.location, f"{tmp_path}/copy.db")).summaries()[0].doc_id
    with Library(frozen_file.location) as library:
        assert library.ingest(folder, dry_run=True).outcomes
        assert library.remove(name, dry_run=True).outcomes
    assert Path(frozen_file.location).read_bytes() == before


def test_a_file_whose_migration_fails_is_still_read(frozen_file, opened, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda name, **kw: connect(re.sub("=rwc?$", "=ro", name), **kw))
    assert_whole(store := opened(frozen_file.location, create=False), frozen_file)
    with pytest.raises(StoreError, match="upgrade failed"):
        store.remove("any")


def test_a_stranger_with_a_spares_name_is_not_migrated(frozen_file, embeddings):
    stranger = FrozenFile(1, embeddings.model, f"{frozen_file.location}-next")
    with Library(frozen_file.location) as library, pytest.raises(StoreError, match="not made by reindexing"):
        library.reindex(model=f"{embeddings.model}-other")
    assert stranger.format() == 1


@pytest.mark.parametrize(
    "statement", ["INSERT OR REPLACE INTO summaries", "VACUUM", "PRAGMA wal_checkpoint", "DROP TABLE IF"]
)
def test_the_next_open_finishes_what_a_killed_one_began(frozen_file, opened, statement):
    killed = subprocess.run([sys.executable, "-c", KILLED_OPEN, frozen_file.location, statement], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert_whole(opened(frozen_file.location, create=False), frozen_file)
    assert (frozen_file.format(), frozen_file.holds_hidden_text()) == (FORMAT_VERSION, False)


def is_write(request):
    return request.method == "PUT" or request.path.endswith(("_bulk", "_aliases", "_query", "_refresh"))


@pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])
def test_a_migration_on_a_server_can_be_cut_off_after_any_write(
    frozen_indices, start_relay, index_name, opened, monkeypatch, kind
):
    monkeypatch.setattr("chunkwright.store.server.queries.PAGE_SIZE", 3)
    relay, reader = start_relay(kind), opened(frozen_indices.location, create=False)
    for allowed in count(1):
        writes = count(1)
        relay.intercept = lambda request, writes=writes, allowed=allowed: (
            Reply(500, {}) if is_write(request) and next(writes) > allowed else None
        )
        try:
            opened(f"{relay.url}/{index_name}").migrate()
            break
        except StoreError:
            assert_whole(reader, frozen_indices)
    assert allowed > 3 and not frozen_indices.holds_hidden_text()
    opened(frozen_indices.location).write([NEWCOMER])
    assert by_keyword(reader, "newcomer") == ["newcomer"]
    assert_whole(reader, frozen_indices)


def test_an_account_that_may_not_write_reads_an_old_server_store(
    frozen_indices, start_relay, index_name, opened
):
    relay = start_relay("opensearch")
    relay.intercept = lambda request: Reply(403, {}) if is_write(request) else None
    assert_whole(store := opened(f"{relay.url}/{index_name}", create=False), frozen_indices)
    with pytest.raises(StoreError, match="Ingest once with an account that may"):
        store.remove("any")
