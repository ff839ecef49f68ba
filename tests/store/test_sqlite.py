import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from chunkwright.model.errors import StoreError, UsageError
from chunkwright.store import Filters
from chunkwright.store.codec import FORMAT_VERSION
from tests.store.samples import SETTINGS, by_keyword, by_vector, put


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def test_a_newer_format_is_refused(tmp_path, opened):
    path = tmp_path / "store.db"
    opened(str(path))
    run_sql(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    for create in (False, True):
        with pytest.raises(StoreError, match="Upgrade Chunkwright"):
            opened(str(path), create=create)


def test_other_files_are_refused_and_left_as_they_are(tmp_path, opened):
    notes, database = tmp_path / "notes.txt", tmp_path / "other.db"
    notes.write_text("Not a database. " * 50)
    run_sql(database, "CREATE TABLE accounts (name)")
    for path in (notes, database):
        before = path.read_bytes()
        with pytest.raises(StoreError, match="is not a Chunkwright store"):
            opened(str(path))
        assert path.read_bytes() == before
    with pytest.raises(StoreError, match="is a folder"):
        opened(str(tmp_path))


def test_a_path_is_never_read_as_a_uri(tmp_path, opened):
    path = tmp_path / "new folder" / "库 #1?mode=memory%20.db"
    opened(str(path)).close()
    assert list(path.parent.iterdir()) == [path]


def test_a_write_that_fails_midway_changes_nothing(tmp_path, opened):
    path = tmp_path / "store.db"
    store = opened(str(path))
    record, _ = put(store, "a.pdf", ["old word"])
    run_sql(
        path,
        "CREATE TRIGGER t BEFORE INSERT ON chunks WHEN new.ordinal BEGIN SELECT raise(ABORT, 'full'); END",
    )
    with pytest.raises(StoreError, match="cannot be used: full"):
        put(store, "a.pdf", ["new word", "second word"], revision="r2")
    assert (by_keyword(store, "word"), list(store.records())) == (["old word"], [record])


@pytest.mark.parametrize(("held", "cost"), [(60, 300), (1_000_000, 1), (1_000_000, 0)])
def test_keyword_hits_are_those_of_exact_bm25_after_every_write(tmp_path, opened, monkeypatch, held, cost):
    monkeypatch.setattr("chunkwright.store.sqlite.bm25.CHUNK_COST", cost)
    monkeypatch.setattr("chunkwright.store.sqlite.postings.MIN_HELD", held)
    monkeypatch.setattr("chunkwright.store.sqlite.postings.HELD_PER_CHUNK", 1)
    path, random = str(tmp_path / "store.db"), np.random.default_rng(0)
    writer, reader = opened(path), opened(path)

    def words(most):
        return "".join(chr(0x4E00 + at % 30) for at in random.zipf(1.4, random.integers(1, most)))

    for _ in range(30):
        name, texts = f"{words(3)}.pdf", [words(40) for _ in range(random.integers(1, 30))]
        record, _ = put(writer, name, texts, section=(words(4),))
        if random.random() < 0.2:
            writer.remove(record.doc_id)
        for filters in (Filters(), Filters(), Filters(files=(name,))):
            query = f'{words(9)} "{words(4)}"'
            listed = [each.candidate for each in reader.matches(query, "relevance", None, 9999, filters)]
            by_fts5 = {each.chunk.id: each.score for each in listed}
            best = reader.rank(query, None, 10, filters).keyword
            assert [each.score for each in best] == pytest.approx([each.score for each in listed[:10]])
            assert [each.score for each in best] == pytest.approx([by_fts5[each.chunk.id] for each in best])


def test_a_reader_keeps_up_with_a_writer_by_reading_only_the_changes(tmp_path, opened, monkeypatch):
    monkeypatch.setattr("chunkwright.store.sqlite.rows.VECTOR_CHANGES_KEPT", 30)
    monkeypatch.setattr("chunkwright.store.sqlite.matrix.ROWS_A_READ", 4)
    path, random = str(tmp_path / "store.db"), np.random.default_rng(0)
    writer, reader, statements = opened(path), opened(path), []
    reader._database._connection.set_trace_callback(statements.append)
    for _ in range(100):
        for _ in range(random.integers(1, 5)):
            # Directions along the axes tie exactly, which tests the order too.
            vectors = np.eye(3)[random.integers(3, size=random.integers(1, 8))]
            texts = [str(random.random()) for _ in vectors]
            record, _ = put(writer, f"{random.integers(8)}.pdf", texts, vectors)
            if random.random() < 0.2:
                writer.set_vectors(record.doc_id, record.revision, [0], ["key"], -vectors[:1])
            if random.random() < 0.2:
                writer.remove(record.doc_id)
        with closing(opened(path)) as fresh:
            assert by_vector(reader, [3, 2, 1], k=99) == by_vector(fresh, [3, 2, 1], k=99)
    assert 1 < statements.count("SELECT key, vector FROM vectors") < 50


def test_the_ik_analyzer_is_refused(tmp_path, opened):
    with pytest.raises(UsageError, match="needs a server"):
        opened(str(tmp_path / "store.db")).configure(replace(SETTINGS, analyzer="ik"))
