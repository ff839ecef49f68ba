import gzip
import json
import random
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from chunkwright import ChunkwrightError, Library, Observer, UsageError
from chunkwright.app.cli import program
from chunkwright.store import batches
from tests.files import QUICK, actions, stored_texts, write_docx
from tests.servers.embeddings import embedding_server

# Written by the first release that could export. It is never made again: every later one must read it.
FROZEN = Path(__file__).with_name("export-format-1.jsonl.gz")

on_a_file_and_a_server = pytest.mark.parametrize("store_location", ["sqlite", "opensearch"], indirect=True)


def contents(store):
    return store.settings(), {
        record.doc_id: (
            record,
            store.chunks(record.doc_id),
            {ordinal: (key, row.tobytes()) for ordinal, (key, row) in store.vectors(record.doc_id).items()},
        )
        for record in store.records()
    }


def rewritten(export, change):
    export.write_bytes(gzip.compress(change(gzip.decompress(export.read_bytes()))))


@pytest.fixture
def library(tmp_path):
    """Apart from the file that `store_location` names."""
    with Library(tmp_path / "source.db") as library:
        yield library


@pytest.fixture
def export(library, docs, tmp_path):
    library.ingest(docs, **QUICK)
    library.export_to(tmp_path / "export.gz")
    return tmp_path / "export.gz"


def test_a_store_moves_there_and_back_bit_for_bit(store_location, docs, tmp_path, opened):
    (docs / "page.html").write_text("<nav>Home</nav><table><tr><th>梨</th></tr><tr><td>3</td></tr></table>")
    (docs / "never.pdf").write_text("not a PDF")
    (docs / "long.txt").write_text("\n\n".join(f"Line {n}. " * 20 for n in range(40)))
    with embedding_server() as server, Library(tmp_path / "first.db", model=server.model) as first:
        first.ingest(docs, tokenizer="chars", jobs=1, dictionary=["梨"], meta={"year": 2024})
        (docs / "b.docx").write_text("broken now")
        write_docx(docs / "pending.docx", "Dates are brown.")
        first.ingest(docs, **QUICK)
        first.export_to(tmp_path / "there.gz")
    original = contents(opened(str(tmp_path / "first.db")))
    records = [record for record, _, _ in original[1].values()]
    assert any(each.stale for each in records) and any(each.set_aside for each in records)
    assert {each.vector_count == each.chunk_count for each in records} == {True, False}

    with Library(store_location) as second, Library(tmp_path / "third.db") as third:
        assert set(actions(second.import_from(tmp_path / "there.gz")).values()) == {"added"}
        second.export_to(tmp_path / "back.gz")
        third.import_from(tmp_path / "back.gz")
        assert contents(opened(store_location)) == original == contents(opened(str(tmp_path / "third.db")))
        assert set(actions(second.import_from(tmp_path / "there.gz")).values()) == {"unchanged"}
        report = second.ingest(docs, **QUICK)
        assert {outcome.action for outcome in report.outcomes if outcome.status == "ok"} == {"unchanged"}


def test_the_first_export_format_is_still_read(library, tmp_path, opened):
    library.import_from(FROZEN)
    [hit] = library.search("pears", mode="keyword")
    assert (hit.chunk.file, hit.chunk.meta, hit.stale) == ("fruit.html", {"year": 2024}, False)
    records = {record.file: record for record in library.status().documents}
    assert (records["old.docx"].stale, records["never.pdf"].status) == (True, "failed")
    assert [aside.text for aside in records["fruit.html"].set_aside] == ["Home"]
    _, vector = opened(str(tmp_path / "source.db")).vectors(hit.chunk.doc_id)[0]
    assert vector.tolist() == pytest.approx([0.6, 0.8])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: text.rindex(b'{"end"')], "cut short"),
        (lambda text: text.replace(b'"documents":3', b'"documents":4'), "last line counts"),
        (lambda text: text + text, "goes on after"),
        (lambda text: text.replace(b'"text":"Cherries are dark."', b'"text":7'), "wrong type"),
        (lambda text: text.replace(b'"ordinal"', b'"place"'), "lacks 'ordinal'"),
        (lambda text: text.replace(b'{"chunk":', b'{"key":"k","vector":"AAAAAA==","chunk":'), "all zeros"),
        (lambda text: text.replace(b'_export":2', b'_export":3'), "Upgrade Chunkwright"),
        (lambda text: b'{"other":1}\n', "not a Chunkwright export"),
    ],
)
def test_a_faulty_export_is_refused_before_a_store_is_made(export, tmp_path, change, message):
    rewritten(export, change)
    with pytest.raises(UsageError, match=message):
        Library(tmp_path / "new.db").import_from(export)
    assert not (tmp_path / "new.db").exists()


def test_any_cut_or_flipped_bit_is_noticed(export, tmp_path):
    whole, chance = export.read_bytes(), random.Random(7)
    for at in chance.sample(range(len(whole)), 100):
        flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        for damaged in (whole[:at], flipped):
            export.write_bytes(damaged)
            with suppress(gzip.BadGzipFile, EOFError, zlib.error):
                if gzip.decompress(damaged) == gzip.decompress(whole):  # a few bits are never read
                    continue
            with pytest.raises(UsageError):
                Library(tmp_path / "new.db").import_from(export)
    assert not (tmp_path / "new.db").exists()


class Interrupting(Observer):
    def finished(self, outcome):
        raise KeyboardInterrupt


def test_an_export_replaces_only_an_export_and_only_when_whole(library, export, docs, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "source.db")
    for taken in ("source.db", "source.db-wal", "link", "docs", "docs/a.docx"):
        with pytest.raises(UsageError, match="is not an export"):
            library.export_to(tmp_path / taken)
    before, names = export.read_bytes(), set(tmp_path.iterdir())
    library.remove(docs / "a.docx")
    with pytest.raises(KeyboardInterrupt):
        library.export_to(export, observer=Interrupting())
    assert (export.read_bytes(), set(tmp_path.iterdir())) == (before, names)
    assert len(library.export_to(export).outcomes) == 2 and export.read_bytes() != before


@on_a_file_and_a_server
def test_a_document_that_changes_as_it_is_read_is_of_one_revision(store_location, docs, opened, monkeypatch):
    with Library(store_location) as library:
        library.ingest(docs / "a.docx", **QUICK)
        store = opened(store_location)
        [listed], read_vectors = store.records(), store.vectors

        def edit_meanwhile(doc_id):
            monkeypatch.undo()
            library.ingest(write_docx(docs / "a.docx", "Apples are green."), **QUICK)
            return read_vectors(doc_id)

        monkeypatch.setattr(store, "vectors", edit_meanwhile)
        record, [chunk], *_ = batches.read_whole(store, listed)
    assert (chunk.text, chunk.revision) == ("Apples are green.", record.revision)


@on_a_file_and_a_server
def test_import_resumes_adds_and_replaces_only_when_told(store_location, export, docs, monkeypatch):
    monkeypatch.setattr(batches, "CHUNKS_A_BATCH", 1)
    with Library(store_location) as target:
        with pytest.raises(KeyboardInterrupt):
            target.import_from(export, observer=Interrupting())
        assert sorted(actions(target.import_from(export)).values()) == ["added", "added", "unchanged"]
        write_docx(docs / "a.docx", "Apples are green.")
        write_docx(docs / "d.docx", "Dates are brown.")
        target.ingest(docs, **QUICK)
        [kept] = target.import_from(export).problems
        assert kept.path.endswith("a.docx") and ("a.docx", "Apples are green.") in stored_texts(target)
        assert actions(target.import_from(export, replace=True))["a.docx"] == "updated"
        assert {("a.docx", "Apples are red."), ("d.docx", "Dates are brown.")} < set(stored_texts(target))
        rewritten(export, lambda text: text.replace(b'"max_tokens":400', b'"max_tokens":300'))
        with pytest.raises(UsageError, match="max-tokens is 400 in the store and 300 in the export"):
            target.import_from(export)


def test_import_fills_in_vectors_and_refuses_another_models(library, tmp_path, opened):
    def without_vectors(text):
        lines = [json.loads(line) for line in text.splitlines()]
        lines[-1]["end"]["vectors"] = 0
        plain = ({name: line[name] for name in line if name != "vector"} for line in lines)
        return "".join(json.dumps(line) + "\n" for line in plain).encode()

    bare = tmp_path / "bare.gz"
    bare.write_bytes(FROZEN.read_bytes())
    rewritten(bare, without_vectors)
    library.import_from(bare)
    assert actions(library.import_from(FROZEN))["fruit.html"] == "embedded"
    assert sum(record.vector_count for record in library.status().documents) == 2
    other = opened(str(tmp_path / "other.db"))
    other.configure(replace(library.status().settings, model="other/model"))
    with pytest.raises(ChunkwrightError, match="other/model"):
        Library(tmp_path / "other.db").import_from(FROZEN)
    assert other.summaries() == []


@on_a_file_and_a_server
def test_an_ik_export_goes_where_there_is_no_ik_on_request(store_location, export, tmp_path):
    def run(*words):
        return CliRunner().invoke(
            program, [*map(str, words), "--store", store_location], catch_exceptions=False
        )

    rewritten(export, lambda text: text.replace(b'"analyzer":"builtin"', b'"analyzer":"ik"'))
    refused = run("import", export)
    assert refused.exit_code == 2 and "--analyzer builtin" in refused.stderr
    assert "3 added" in run("import", export, "--analyzer", "builtin").stderr
    assert "3 exported" in run("export", tmp_path / "again.gz").stderr
