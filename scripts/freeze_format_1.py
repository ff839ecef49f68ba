"""Makes tests/store/format_1 again, with the last release that wrote store format 1.

Run `python -m scripts.freeze_format_1` in a git checkout. Everything in the documents is invented.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import docx
import urllib3

from tests.servers.opensearch import running_opensearch

RELEASE = "9c92064"
ROOT = Path(__file__).parents[1]
INDEX = "frozen-store"
WRITTEN_AT = 1_700_000_000

# Run by the release. What it reads back is what later releases must read too.
INGEST = """
import dataclasses, json, pathlib, sys
from chunkwright import Library
from chunkwright.store import Filters, open_store

location, folder = sys.argv[1], pathlib.Path(sys.argv[2])
with Library(location) as library:
    library.ingest(folder, source="office", meta={"team": "档案"})
    (folder / "rota.docx").write_bytes(b"PK cut short")
    library.ingest(folder, source="office")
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
}))
"""


def write_documents(folder):
    folder.mkdir(exist_ok=True)
    (folder / "灯塔.md").write_text("# 灯塔守则\n\n守塔人每晚点亮灯塔，天亮后擦净镜片。\n", "utf-8")
    (folder / "ferry.md").write_text("# Ferry\n\nThe ferry leaves at noon, unless the keeper signals fog.\n")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    rota = docx.Document()
    rota.add_paragraph("The night keeper trims the lamp on Mondays.")
    rota.add_paragraph().add_run("The spare key is under the bell.").font.hidden = True
    rota.sections[0].footer.paragraphs[0].text = "Gull Point, internal"
    rota.save(folder / "rota.docx")
    for path in folder.iterdir():
        os.utime(path, (WRITTEN_AT, WRITTEN_AT))


def ingest_with_release(scratch, location):
    write_documents(scratch / "office")
    command = [sys.executable, "-c", INGEST, location, scratch / "office"]
    code = scratch / "release"
    environment = os.environ | {"PYTHONPATH": str(code)}
    done = subprocess.run(command, cwd=code, env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def dump_sql(path):
    """FTS5 makes its own tables again from the rows of `terms`."""
    with closing(sqlite3.connect(path)) as db:
        for name in ("page_size", "journal_mode", "application_id", "user_version"):
            yield f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
        for (sql,) in db.execute(
            "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT GLOB 'terms_*'"
        ):
            yield f"{sql};"
        for table in ("store", "documents", "chunks", "vectors", "labels", "terms"):
            columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
            columns += ["rowid"] if table == "terms" else []
            for row in db.execute(f"SELECT {', '.join(f'quote({name})' for name in columns)} FROM {table}"):
                yield f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(row)});"


def dump_indices(url):
    indices = {}
    for name, index in urllib3.request("GET", f"{url}/{INDEX}*").json().items():
        hits = urllib3.request("GET", f"{url}/{name}/_search?size=100").json()["hits"]["hits"]
        settings = {"auto_expand_replicas": index["settings"]["index"]["auto_expand_replicas"]}
        documents = {hit["_id"]: hit["_source"] for hit in hits}
        indices[name] = {"index": index | {"settings": settings}, "documents": documents}
    return indices


def main():
    with tempfile.TemporaryDirectory() as folder, running_opensearch() as url:
        scratch = Path(folder).resolve()
        (scratch / "release").mkdir()
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x", "-C", scratch / "release"], input=archive.stdout, check=True)
        read_back = {
            "sqlite": ingest_with_release(scratch, scratch / "store.db"),
            "server": ingest_with_release(scratch, f"{url}/{INDEX}"),
        }
        files = {
            "store.sql": "\n".join(dump_sql(scratch / "store.db")),
            "indices.json": json.dumps(dump_indices(url), ensure_ascii=False),
            "read_back.json": json.dumps(read_back, ensure_ascii=False),
        }
        for name, text in files.items():
            frozen = text.replace(str(scratch), "/srv") + "\n"
            (ROOT / "tests/store/format_1" / name).write_text(frozen, "utf-8")


if __name__ == "__main__":
    main()
