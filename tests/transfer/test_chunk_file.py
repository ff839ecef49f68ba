"""Files of chunks, as pandas and DuckDB open them."""

import json
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas
import pyarrow.parquet
import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright import Chunk, Library, UsageError
from chunkwright.app.cli import program
from chunkwright.store import open_store
from chunkwright.transfer import parquet
from tests.files import write_pdf, write_text
from tests.servers.embeddings import embedding_server, vector_of

QUICK = {"tokenizer": "chars", "jobs": 1}
TABLE = "# 水费\n\n## Rates\n\n| 档次 | Price |\n| --- | --- |\n| 一档 | 2.80 |\n| 二档 | 4.15 |\n"


def run(*arguments, **variables):
    flags = ["--tokenizer", "chars", "--jobs", "1"]
    return CliRunner().invoke(program, ["chunk", *map(str, arguments), *flags], env=variables)


@pytest.fixture
def server():
    with embedding_server() as server:
        yield server


@pytest.fixture
def files(tmp_path):
    write_text(tmp_path / "in/rates.md", TABLE)
    write_text(tmp_path / "in/rates.md.meta.json", '{"year": 2024, "team": "档案"}')
    write_text(tmp_path / "in/note.txt", "The night keeper trims the lamp on Mondays.")
    write_text(tmp_path / "in/note.txt.meta.json", '{"year": "unknown", "open": true}')
    write_pdf(tmp_path / "in/page.pdf", "The ferry leaves at noon.")
    return tmp_path / "in"


def test_every_input_gives_one_schema(files, server, tmp_path):
    (tmp_path / "none").mkdir()
    runs = [[files], [files / "note.txt"], [tmp_path / "none"], [files, "--vectors", "--model", server.model]]
    schemas, counts = [], []
    for number, arguments in enumerate(runs):
        out = tmp_path / f"{number}.parquet"
        assert run(*arguments, "--format", "parquet", "--out", out).exit_code == 0
        frame = pandas.read_parquet(out)
        schemas.append((duckdb.sql(f"DESCRIBE FROM '{out}'").fetchall(), list(frame.columns)))
        counts.append(len(frame))
    assert schemas == [schemas[0]] * 4 and counts == [4, 1, 0, 4]
    sql = f"SELECT meta->>'year', len(vector) FROM '{tmp_path}/*.parquet' WHERE vector NOTNULL ORDER BY file"
    assert duckdb.sql(sql).fetchall() == [("unknown", 16), (None, 16), ("2024", 16), ("2024", 16)]


def test_both_formats_hold_the_whole_record(files, tmp_path):
    chunks, _ = chunkwright.chunk(files, **QUICK)
    for name in ("a.jsonl", "a.parquet"):
        assert chunkwright.chunk(files, out=tmp_path / name, **QUICK)[0] == []
    text = (tmp_path / "a.jsonl").read_text(encoding="utf-8")
    assert text == run(files).stdout
    lines = list(map(json.loads, text.splitlines()))
    assert [(line["uuid"], line["embedding_text"]) for line in lines] == [
        (chunk.uuid, chunk.embedding_text) for chunk in chunks
    ]
    assert list(map(Chunk.from_json, lines)) == chunks
    assert chunks[-1].embedding_text == "水费\nRates\n档次 Price\n一档 2.80\n二档 4.15"
    for row, line in zip(pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist(), lines, strict=True):
        assert row | {"meta": json.loads(row["meta"]), "trim": line["trim"]} == line | {"vector": None}


def test_the_vectors_are_those_of_a_store(files, server, tmp_path):
    with Library(tmp_path / "store.db", model=server.model) as library:
        library.ingest(files, **QUICK)
        chunks = [chunk for each in library.documents() for chunk in library.chunks(each.doc_id)]
    assert sorted(server.embedded) == sorted(chunk.embedding_text for chunk in chunks)
    with closing(open_store([str(tmp_path / "store.db")], create=False)) as store:
        stored = np.stack([store.vectors(chunk.doc_id)[chunk.ordinal][1] for chunk in chunks])

    for name in ("a.jsonl", "a.parquet"):
        chunkwright.chunk(files, out=tmp_path / name, vectors=True, model=server.model, **QUICK)
        written = duckdb.sql(f"SELECT vector FROM '{tmp_path / name}' ORDER BY file").fetchall()
        assert np.array_equal(np.float32(written)[:, 0], stored)
    assert np.allclose(list(pandas.read_json(tmp_path / "a.jsonl", lines=True).vector), stored)
    assert np.array_equal(chunkwright.embed(chunks, model=server.model), stored)


@pytest.mark.slow
def test_a_query_is_embedded_as_a_store_embeds_it(files, library):
    library.ingest(files, jobs=1)
    [hit] = library.search("Who looks after the light?", mode="vector", k=1)
    similarity = chunkwright.embed([hit.chunk])[0] @ chunkwright.embed_query("Who looks after the light?")
    assert (hit.chunk.file, similarity) == ("note.txt", pytest.approx(hit.why.vector_score, abs=1e-4))


def test_an_embedder_of_your_own_makes_the_vectors(files, tmp_path):
    mine = SimpleNamespace(embed_documents=lambda texts: list(map(vector_of, texts)), embed_query=vector_of)
    chunkwright.chunk(files, out=tmp_path / "a.parquet", embedder=mine, **QUICK)
    frame = pandas.read_parquet(tmp_path / "a.parquet")
    expected = [vector / np.linalg.norm(vector) for vector in map(vector_of, frame.embedding_text)]
    assert len(frame) == 4 and np.allclose(list(frame.vector), expected)


def test_the_copies_of_an_old_hit_have_their_text(files, library, tmp_path):
    write_text(files / "again.txt", (files / "note.txt").read_text())
    library.ingest(files, vectors=False, **QUICK)
    with closing(sqlite3.connect(tmp_path / "store.db")) as db, db:
        db.execute("UPDATE chunks SET chunk = json_remove(chunk, '$.trim')")
    [hit] = library.search("keeper", mode="keyword")
    assert [chunk.embedding_text for chunk in (hit.chunk, *hit.copies)] == [hit.chunk.text] * 2


def test_a_refused_chunk_has_no_vector_and_is_reported(files, server):
    server.longest = 40
    result = run(files, "--vectors", "--model", server.model)
    lacking = [row["file"] for row in map(json.loads, result.stdout.splitlines()) if row["vector"] is None]
    assert (result.exit_code, lacking) == (1, ["note.txt"])
    assert "note.txt: some chunks have no vector" in result.stderr


def test_rows_are_written_as_they_come(files, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 1)
    chunkwright.chunk(files, out=tmp_path / "a.parquet", **QUICK)
    assert pyarrow.parquet.ParquetFile(tmp_path / "a.parquet").num_row_groups == 3


def test_text_that_utf8_cannot_hold_costs_no_row(tmp_path):
    with (tmp_path / "a.parquet").open("wb") as file, parquet.parquet_writer(file, None) as write:
        write([{"text": "half \ud83d a pair", "meta": {}}])
    assert list(pandas.read_parquet(tmp_path / "a.parquet").text) == ["half ? a pair"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_only_a_whole_run_replaces_an_earlier_output(files, tmp_path, name):
    def interrupt(chunks):
        raise KeyboardInterrupt

    (out := tmp_path / "out" / name).parent.mkdir()
    chunkwright.chunk(files, out=out, **QUICK)
    before = out.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        chunkwright.chunk(files / "note.txt", out=out, sink=interrupt, **QUICK)
    assert (list(out.parent.iterdir()), out.read_bytes()) == ([out], before)
    chunkwright.chunk(files / "note.txt", out=out, **QUICK)
    assert 0 < out.stat().st_size < len(before)


def test_no_other_file_is_overwritten(files, tmp_path):
    write_text(files / "blank.txt", "")
    (tmp_path / "link").symlink_to(files / "note.txt")
    pandas.DataFrame({"mine": [1]}).to_parquet(tmp_path / "mine.parquet")
    others = [
        write_text(tmp_path / "mine.jsonl", '{"id": "q1"}\n'),
        tmp_path / "mine.parquet",
        tmp_path / "link",
    ]
    for out in [*files.iterdir(), *others]:
        before, result = out.read_bytes(), run(files, "--out", out)
        assert (result.exit_code, out.read_bytes()) == (2, before) and "left alone" in result.stderr


def test_wrong_requests_are_refused(files, tmp_path, monkeypatch):
    for options, message in [
        ({"format": "parquet"}, "need `out`"),
        ({"vectors": True}, "need `out`"),
        ({"out": tmp_path / "a", "format": "csv"}, "jsonl or parquet"),
        ({"out": tmp_path / "no" / "a"}, "Cannot write"),
        ({"out": tmp_path}, "left alone"),
        ({"out": 3}, "a path or an open text file"),
    ]:
        with pytest.raises(UsageError, match=message):
            chunkwright.chunk(files, **options, **QUICK)
    assert "needs --out" in run(files, "--format", "parquet").stderr
    for function, wrong in [(chunkwright.embed, "text"), (chunkwright.embed_query, " ")]:
        with pytest.raises(UsageError, match="takes"):
            function(wrong)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, parquet.__name__)
    assert "chunkwright[parquet]" in run(files, "--out", tmp_path / "a.parquet").stderr
    assert list(tmp_path.iterdir()) == [files]


def test_the_variables_of_other_commands_do_not_apply(files, tmp_path):
    assert (
        run(files, CHUNKWRIGHT_OUT=str(tmp_path / "md"), CHUNKWRIGHT_FORMAT="pdf").stdout == run(files).stdout
    )
