"""Whatever happens to the files and to the runs, a store ends as a fresh ingest would."""

import os
import random
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from chunkwright import Library
from chunkwright.model.options import RunOptions
from chunkwright.store import open_store
from chunkwright.sync import writing
from chunkwright.workers import reserve
from chunkwright.workers.runner import Workers
from tests.files import write_text
from tests.servers.embeddings import embedding_server

NAMES = ["a.txt", "b.txt", "c.md", "x/a.txt", "x/b.md", "x/y/c.txt", "x/y/合同.txt"]
TEXTS = ["Apples are red.", "# Fruit\n\nBananas are yellow.", "违约方应当赔偿损失。" * 12, "Cherries. " * 30]
WRITES = ("configure", "write", "put_records", "set_vectors", "remove")


def change_files(top, rng):
    path, other = (top / name for name in rng.sample(NAMES, 2))
    step = rng.choice(["write", "write", "delete", "move", "copy", "swap", "touch", "sidecar", "break"])
    if step == "write" or not path.exists():
        write_text(path, rng.choice(TEXTS))
    elif step == "delete":
        path.unlink()
    elif step == "touch":
        os.utime(path, (0, rng.randrange(10**9)))
    elif step == "sidecar":
        write_text(path.with_name(f"{path.name}.meta.json"), f'{{"n": {rng.randrange(3)}}}')
    elif step == "break":
        path.write_bytes(b"")
    else:
        content, others = path.read_bytes(), other.read_bytes() if other.exists() else None
        other.parent.mkdir(parents=True, exist_ok=True)
        other.write_bytes(content)
        if step == "move":
            path.unlink()
        elif step == "swap" and others is not None:
            path.write_bytes(others)


def interrupt(patch, store_class, after_writes):
    calls = count()

    def counted(method):
        def call(*arguments):
            if next(calls) >= after_writes:
                raise KeyboardInterrupt
            return method(*arguments)

        return call

    for name in WRITES:
        patch.setattr(store_class, name, counted(getattr(store_class, name)))


def contents(location):
    """A file that fails is left out, since only a synced store can have its last good chunks."""
    store = open_store([location], create=False)
    records = list(store.records())
    held = {
        record.doc_id: (
            replace(record, request=""),
            store.chunks(record.doc_id),
            {ordinal: key for ordinal, (key, _) in store.vectors(record.doc_id).items()},
        )
        for record in records
        if record.status != "failed"
    }
    store.close()
    return held, {record.file for record in records if record.status == "failed"}


class LastingWorkers(Workers):
    """Hundreds of runs share these, since starting a process takes longer than such a run."""

    def close(self):
        pass


@pytest.fixture(scope="module")
def lasting_workers():
    yield (workers := LastingWorkers(RunOptions(jobs=2)))
    Workers.close(workers)


def test_any_history_ends_as_a_fresh_ingest_would(store_location, tmp_path, monkeypatch, lasting_workers):
    on_disk = "://" not in store_location
    monkeypatch.setattr(reserve, "Workers", lambda *_, **__: lasting_workers)
    monkeypatch.setattr(writing, "MAX_FILES", 2)  # so that an interruption falls between files
    rng, top = random.Random(0), write_text(tmp_path / "top" / "kept.txt", "Always here.").parent
    options = {"tokenizer": "chars", "max_tokens": 80}
    with embedding_server() as server, Library(store_location, model=server.model) as library:
        library.ingest(write_text(top / "x" / "y" / "kept.txt", "So is this."), **options)
        for number in range(50 if on_disk else 2):
            for _ in range(3):
                for _ in range(rng.randrange(4)):
                    change_files(top, rng)
                with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
                    interrupt(patch, type(library._store.open()), rng.randrange(6))
                    library.ingest(top / rng.choice(["", "", "x", "x/y"]), vectors=rng.random() < 0.7)
                    library.ingest(top / "kept.txt", max_tokens=rng.choice([60, 80, 80]))
            library.ingest(top, **options)
            with Library(fresh := tmp_path / f"{number}.db", model=server.model) as new:
                new.ingest(top, **options)
            assert contents(store_location) == contents(str(fresh))
