"""Makes tests/store/frozen again, with the last release that wrote each old store format.

Run `python -m scripts.freeze_old_stores` in a git checkout. Everything in the documents is invented.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import docx
import urllib3

from tests.servers.embeddings import embedding_server
from tests.servers.opensearch import running_opensearch

RELEASES = {1: "9c92064", 2: "3574417"}
ROOT = Path(__file__).parents[1]
FROZEN = ROOT / "tests/store/frozen"
# Whoever thaws a store puts their own in place of these two.
INDEX, MODEL_HOST = "frozen-store", "FROZEN-HOST"
WRITTEN_AT = 1_700_000_000
HIDDEN = "The spare key is under the bell."

# Run by the release. What it reads back is what later releases must read too.
INGEST = """
import dataclasses, json, pathlib, sys
import chunkwright
from chunkwright.store import Filters, open_store

location, folder, model, version = sys.argv[1], pathlib.Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])
options = {"source": "office", "tokenizer": "chars", "jobs": 1, "ocr": "off"}
data = pathlib.Path(sys.argv[5])
with chunkwright.Library(location, model=model + "-first" * (version > 1)) as library:
    library.ingest(folder, meta={"team": "档案"}, **options, ocr_lang="deu+eng")
    (folder / "rota.docx").write_bytes(b"PK cut short")
    library.ingest(folder / "rota.docx", meta={"team": "never stored"}, **options)
    if version > 1:
        library.reindex(model=model, swap=True)
        [hit] = library.search("ferries", mode="keyword")
        chunkwright.Marks(data / "marks.jsonl").mark(hit.chunk, "good")
        chunkwright.SavedQuestions(data / "questions.jsonl").add("When does the ferry leave?", hit.chunk)
store = open_store([location], create=False)
records = list(store.records())
print(json.dumps({
    "settings": dataclasses.asdict(store.settings()),
    "records": [dataclasses.asdict(record) for record in records],
    "chunks": {r.doc_id: [chunk.to_json() for chunk in store.chunks(r.doc_id)] for r in records},
    "hits": {
        query: [[hit.chunk.id, hit.stale] for hit in store.rank(query, None, 9, Filters()).keyword]
        for query in ("灯塔", "ferries", "keeper")
    },
    "data": {file.name: file.read_text("utf-8") for file in data.glob("*.jsonl")},
}))
"""


def write_documents(folder):
    folder.mkdir(exist_ok=True)
    (folder / "灯塔.md").write_text("# 灯塔守则\n\n守塔人每晚点亮灯塔，天亮后擦净镜片。\n", "utf-8")
    (folder / "ferry.md").write_text("# Ferry\n\nThe ferry leaves at noon, unless the keeper signals fog.\n")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    rota = docx.Document()
    rota.add_paragraph("The night keeper trims the lamp on Mondays.")
    rota.add_paragraph().add_run(HIDDEN).font.hidden = True
    rota.sections[0].footer.paragraphs[0].text = "Gull Point, internal"
    rota.save(folder / "rota.docx")
    for path in folder.iterdir():
        os.utime(path, (WRITTEN_AT, WRITTEN_AT))


def ingest_with_release(scratch, location, model, version):
    write_documents(scratch / "office")
    code, data = scratch / "release", tempfile.mkdtemp(dir=scratch)
    command = [sys.executable, "-c", INGEST, location, scratch / "office", model, str(version), data]
    environment = os.environ | {"PYTHONPATH": str(code)}
    done = subprocess.run(command, cwd=code, env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def dump_sql(path):
    """FTS5 makes its own tables again from the rows of `terms`."""
    with closing(sqlite3.connect(path)) as db:
        for name in ("page_size", "journal_mode", "application_id", "user_version"):
            yield f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
        parts = db.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND name NOT GLOB 'terms_*'"
        ).fetchall()
        yield from (f"{sql};" for kind, _, sql in parts if kind != "trigger")
        for table in (name for kind, name, _ in parts if kind == "table" and name != "vocabulary"):
            columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
            columns += ["rowid"] if table == "terms" else []
            for row in db.execute(f"SELECT {', '.join(f'quote({name})' for name in columns)} FROM {table}"):
                yield f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(row)});"
        yield from (f"{sql};" for kind, _, sql in parts if kind == "trigger")


def dump_indices(url, store):
    indices = {}
    for name, index in urllib3.request("GET", f"{url}/{store}*").json().items():
        hits = urllib3.request("GET", f"{url}/{name}/_search?size=100").json()["hits"]["hits"]
        settings = {"auto_expand_replicas": index["settings"]["index"]["auto_expand_replicas"]}
        documents = {hit["_id"]: hit["_source"] for hit in hits}
        indices[name] = {"index": index | {"settings": settings}, "documents": documents}
    return indices


def freeze(version, url, model):
    with tempfile.TemporaryDirectory() as folder:
        scratch, index = Path(folder).resolve(), f"{INDEX}{version}"
        (scratch / "release").mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASES[version], "chunkwright"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", scratch / "release"], input=archive, check=True)
        frozen = {
            "sqlite": ingest_with_release(scratch, scratch / "store.db", model, version),
            "server": ingest_with_release(scratch, f"{url}/{index}", model, version),
            "indices": dump_indices(url, index),
            "files": {
                ending: "\n".join(dump_sql(path))
                for ending in ("", "-previous")
                if (path := scratch / f"store.db{ending}").exists()
            },
        }
    text = json.dumps(frozen, ensure_ascii=False)
    text = (
        text.replace(str(scratch), "/srv").replace(urlsplit(model).netloc, MODEL_HOST).replace(index, INDEX)
    )
    FROZEN.mkdir(exist_ok=True)
    (FROZEN / f"format-{version}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main():
    with running_opensearch() as url, embedding_server() as embeddings:
        for version in RELEASES:
            freeze(version, url, embeddings.model)


if __name__ == "__main__":
    main()
