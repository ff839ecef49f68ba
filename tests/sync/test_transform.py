import gzip
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import docx
import pytest

import chunkwright
from chunkwright import Block, Cell, Document, Library, Observer, ReadError, SourceError, Table, UsageError
from chunkwright.cluster import through_broker
from chunkwright.model.declaration import Request
from chunkwright.model.options import INGEST
from tests.embedding.test_objects import Hashed
from tests.files import write_pdf, write_text

FIXTURES = Path(__file__).parents[2] / "fixtures"
QUICK = {"tokenizer": "chars", "vectors": False, "jobs": 1}
SECRET = "zqxjkv"


def redact(chunk):
    return replace(chunk, text=re.sub(rf"{SECRET}\w*", "[name]", chunk.text))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "files").mkdir()
    file = docx.Document()
    file.core_properties.author = f"Ann {SECRET}author"
    file.sections[0].header.paragraphs[0].text = f"Kept for {SECRET}header"
    file.add_heading(f"Lease of {SECRET}title", 0)
    file.add_heading(f"Duties of {SECRET}heading", 1)
    file.add_paragraph(" ".join(f"Rent {n} is paid by {SECRET}text in cash." for n in range(30)))
    file.add_heading("Payments", 1)
    table = file.add_table(40, 2)
    for number, row in enumerate(table.rows):
        row.cells[0].text, row.cells[1].text = (
            (f"{SECRET}cell", f"sum {number}") if number else ("Who", "What")
        )
    file.save(folder / "lease.docx")
    return folder


@pytest.fixture
def library(tmp_path):
    (tmp_path / "store").mkdir()
    with Library(tmp_path / "store" / "s.db") as library:
        yield library


def leaks(library):
    """Where the secret is, among the store's files, its parsed documents and an export."""
    home = library.data_folder().parent
    # A process that closes the file itself would lose SQLite's locks on it.
    found = subprocess.run(["grep", "-rlia", SECRET[1:], home], capture_output=True, text=True).stdout.split()
    found += [path.name for path in library.data_folder().rglob("*") if path.is_file()]
    with closing(sqlite3.connect(home / "s.db")) as db:
        parsed = [gzip.decompress(blob) for (blob,) in db.execute("SELECT document FROM parsed")]
    library.export_to(export := home.parent / "export")
    parsed.append(gzip.decompress(export.read_bytes()))
    return found + ["unpacked" for content in parsed if SECRET.encode() in content]


@pytest.mark.parametrize(
    "options", [{}, {"overlap": 60}, {"strategy": "fixed"}, {"strategy": str.splitlines}]
)
def test_what_is_removed_is_nowhere_even_after_a_plain_version(library, folder, options):
    library.ingest(folder, **QUICK | options)
    assert leaks(library)
    report = library.ingest(folder, transform=redact, **QUICK | options)
    assert [(each.action, each.account.unaccounted) for each in report.outcomes] == [("updated", 0)]
    assert report.outcomes[0].account.set_aside["transform"] > 0
    assert leaks(library) == []
    hit = library.search("cash", mode="keyword", k=50)[0].chunk
    assert (hit.title, hit.author) == ("Lease of [name]", "Ann [name]")
    assert library.ingest(folder, transform=redact, **QUICK | options).outcomes[0].action == "unchanged"


def test_the_document_stays_useful(library, folder):
    library.ingest(folder, transform=redact, overlap=60, **QUICK)
    [stored] = library.documents()
    document = library.read(stored.doc_id)
    assert [block.text for block in document.outline] == ["Duties of [name]", "Payments"]
    assert re.findall(r"Rent (\d+)", document.to_markdown()) == list(map(str, range(30)))
    for _ in range(2):
        part = next(chunk for chunk in library.chunks(stored.doc_id) if chunk.table)
        [whole] = library.widen(part, table=True)
        assert part.table.row_count < whole.table.row_count == 40
        assert whole.table.cells[-2].text == "[name]"
        report = library.recut(max_tokens=200, **QUICK)
        assert report.outcomes[0].account.unaccounted == 0
    assert leaks(library) == []


def test_a_dropped_part_leaves_its_table(library, folder):
    library.ingest(folder, transform=lambda chunk: None if "sum 20" in chunk.text else chunk, **QUICK)
    [stored] = library.documents()
    parts = [chunk for chunk in library.chunks(stored.doc_id) if chunk.table]
    sums = [
        re.findall(r"sum \d+", text)
        for text in ("".join(p.text for p in parts), library.widen(parts[0], table=True)[0].text)
    ]
    assert sums[0] == sums[1]
    assert "sum 20" not in library.read(stored.doc_id).to_markdown()


def test_a_moved_file_keeps_its_fields(library, folder):
    library.ingest(folder, transform=redact, meta={"tenant": "a"}, **QUICK)
    (folder / "lease.docx").rename(folder / "moved.docx")
    library.ingest(folder, transform=redact, **QUICK)
    assert [(each.file, each.meta) for each in library.status().documents] == [
        ("moved.docx", {"tenant": "a"})
    ]


def test_recut_and_add_redact_and_keep_no_copy(library, folder):
    library.add(folder / "lease.docx", id="a", **QUICK)
    library.recut(transform=redact, **QUICK)
    assert leaks(library) == []
    library.add(folder / "lease.docx", id="b", transform=redact, **QUICK)
    library.add(folder / "lease.docx", id="b", **QUICK)
    assert leaks(library) == []


def test_a_later_run_without_it_brings_nothing_back(library, folder):
    library.ingest(folder, transform=redact, **QUICK)
    shutil.copy(folder / "lease.docx", folder / "twin.docx")
    (folder / "lease.docx").touch()
    assert library.ingest(folder, **QUICK).ok
    assert library.ingest(folder, max_tokens=300, **QUICK).ok
    assert len(library.documents()) == 2
    with pytest.raises(UsageError, match="transform= again"):
        library.ingest(folder, encoding="gbk", ocr="force", **QUICK)
    write_text(folder / "new.txt", f"Ask {SECRET}.")
    for run in (library.ingest, lambda *paths, **options: next(library.watch(*paths, **options))):
        with pytest.raises(UsageError, match=r"new\.txt would be stored without it"):
            run(folder, **QUICK)
    assert leaks(library) == []
    library.ingest(folder / "new.txt", transform="none", **QUICK)
    assert library.search(SECRET, mode="keyword")


def test_an_error_stores_nothing_and_is_not_quoted(library, folder):
    def faulty(chunk):
        return int(chunk.text) if chunk.table else chunk

    report = library.ingest(folder, transform=faulty, **QUICK)
    assert "raised ValueError in test_transform.py" in report.problems[0].cause
    with pytest.raises(ReadError, match="must return a Chunk or None, not str"):
        library.add(folder / "lease.docx", transform=lambda chunk: chunk.text, **QUICK)
    with pytest.raises(ReadError, match="may change only"):
        library.add(folder / "lease.docx", transform=lambda chunk: replace(chunk, file="x"), **QUICK)
    assert library.status().totals()["chunks"] == 0
    assert SECRET not in repr(library.status())


def test_no_page_is_drawn(library, tmp_path):
    write_pdf(file := tmp_path / "letter.pdf", f"Dear {SECRET}, the rent is due.")
    library.ingest(file, transform=redact, **QUICK)
    [stored] = library.documents()
    assert library.chunks(stored.doc_id)[0].boxes
    assert library.pages(stored.doc_id).sizes == []
    with pytest.raises(SourceError, match="transform"):
        library.page_picture(stored.doc_id, 1)


def split(*blocks, **options):
    return chunkwright.split(Document("text", "", blocks), tokenizer="chars", **options)


@pytest.mark.parametrize("strategy", ["structure", "fixed"])
def test_a_dropped_chunk_leaves_no_overlap(strategy):
    block = Block("paragraph", " ".join(f"Line n{number} ends." for number in range(40)))
    options = {"strategy": strategy, "max_tokens": 100, "overlap": 35}
    first, second, *_ = split(block, **options)
    assert first.text.endswith(second.text[: second.text.index(".") + 1]) or second.text[:9] in first.text
    rest = split(block, transform=lambda chunk: None if "n0" in chunk.text else chunk, **options)
    gone, left = (
        set(re.findall(r"n\d+", first.text)),
        set(re.findall(r"n\d+", " ".join(c.text for c in rest))),
    )
    assert left == {f"n{number}" for number in range(40)} - gone


@pytest.mark.parametrize("overlap", [0, 12])
@pytest.mark.parametrize("strategy", ["structure", "fixed"])
def test_a_secret_across_a_cut_is_removed_whole(strategy, overlap):
    def mask(chunk):
        return replace(chunk, text=re.sub(r"\d{4} \d{4} \d{4}", "[card]", chunk.text))

    for lead in range(12):
        words = [f"w{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
        text = " ".join([*words[: lead + 8], "4111 2222 3333", *words[lead + 8 :]])
        chunks = split(
            Block("paragraph", text), transform=mask, strategy=strategy, max_tokens=48, overlap=overlap
        )
        left = " ".join(chunk.text for chunk in chunks)
        assert set(left.split()) == {*words, "[card]"}


@pytest.mark.parametrize(
    ("transform", "section"),
    [
        (lambda chunk: chunk if len(chunk.text) > 25 else None, ("Pay of Ann Lee",)),
        (lambda chunk: replace(chunk, text=f"Policy: {chunk.text}"), ("Pay of Ann Lee",)),
        (lambda chunk: replace(chunk, text=chunk.text[:30]), ("Pay of Ann Lee",)),
        (lambda chunk: replace(chunk, text="P: " + chunk.text.replace("Ann", "X")), ("Pay of X Lee",)),
        (lambda chunk: replace(chunk, text=re.sub("(?<=Signed: )Ann Lee", "X", chunk.text)), ("Pay of X",)),
        (lambda chunk: None if "Pay of" in chunk.text else chunk, ()),
        (lambda chunk: replace(chunk, section=("Pay",)), ("Pay",)),
    ],
)
def test_a_heading_loses_only_what_the_transform_removes(transform, section):
    blocks = Block("heading", "Pay of Ann Lee", 1), Block("paragraph", "Signed: Ann Lee, on a Monday.")
    assert [chunk.section for chunk in split(*blocks, transform=transform)] == [section]


@pytest.mark.parametrize("file", ["report.pdf", "contract.docx"])
def test_a_transform_that_changes_nothing_gives_the_same_chunks(file):
    document = chunkwright.read(FIXTURES / file)
    options = {"tokenizer": "chars", "max_tokens": 200, "overlap": 40}
    plain, same = (chunkwright.split(document, **options, transform=each) for each in (None, lambda c: c))
    assert [replace(chunk, revision="") for chunk in plain] == [replace(chunk, revision="") for chunk in same]


def test_a_grown_chunk_is_cut_to_the_budget():
    chunks = split(
        Block("paragraph", "Go on. "), max_tokens=50, transform=lambda c: replace(c, text="Go on. " * 20)
    )
    assert all(len(chunk.embedding_text) == chunk.tokens <= 50 for chunk in chunks)
    assert " ".join(chunk.text for chunk in chunks).count("Go on.") == 20


def test_a_store_refuses_fields_that_no_filter_would_see(library, folder):
    def label(chunk):
        return replace(chunk, meta={"kind": chunk.kind})

    chunks, _ = chunkwright.chunk(folder, transform=label, tokenizer="chars", jobs=1)
    assert {chunk.meta["kind"] for chunk in chunks} == {"text", "table"}
    assert "Give meta=" in library.ingest(folder, transform=label, **QUICK).problems[0].cause


def test_a_view_takes_one(library, folder):
    library.scoped({"tenant": "a"}).add(folder / "lease.docx", transform=redact, **QUICK)
    assert library.search("cash", mode="keyword", where={"tenant": "a"})
    assert SECRET not in repr(library.search("cash", mode="keyword"))


def test_a_grown_table_is_cut_between_rows():
    cells = [Cell(row, column, "Ann" if row else "Who") for row in range(9) for column in range(2)]
    chunks = split(
        Block("table", table=Table(cells)),
        max_tokens=100,
        transform=lambda chunk: replace(chunk, text=chunk.text.replace("Ann", "[a person]")),
    )
    assert len(chunks) > 1
    assert all(chunk.table.cells[0].text == "Who" and chunk.tokens <= 100 for chunk in chunks)
    assert sum(cell.text == "[a person]" for chunk in chunks for cell in chunk.table.cells) == 16


def test_a_reindexs_spare_must_go_first(library, folder):
    library.ingest(folder, **QUICK)
    library.reindex(embedder=Hashed())
    with pytest.raises(UsageError, match="--discard next"):
        library.ingest(folder, transform=redact, **QUICK)
    library.discard("next")
    library.ingest(folder, transform=redact, **QUICK)
    assert leaks(library) == []


def test_the_embedder_sees_only_what_is_left(store_location, folder):
    class Watched(Hashed):
        def embed_query(self, text):
            assert SECRET not in text
            return super().embed_query(text)

    with Library(store_location, embedder=Watched()) as library:
        assert library.ingest(folder, transform=redact, tokenizer="chars", jobs=1).ok
        assert "[name]" in library.search("rent in cash", mode="vector")[0].chunk.text
        assert not library.search(f"{SECRET}text", mode="keyword")
        write_text(folder / "new.txt", SECRET)
        with pytest.raises(UsageError, match="transform= again"):
            library.ingest(folder, jobs=1)


def test_no_broker_is_given_one():
    request = Request(INGEST, {"transform": redact})
    with pytest.raises(UsageError, match="cannot go to a broker"):
        through_broker("amqp://127.0.0.1:1", ["http://127.0.0.1:1/index"], None, request, Observer())


def test_a_secret_that_a_long_cell_is_cut_in_is_removed():
    text = " ".join(f"call {n} Ann Marie {SECRET} Smith" for n in range(60))
    table = Table((Cell(0, 0, "Who"), Cell(0, 1, "Notes"), Cell(1, 0, "Desk"), Cell(1, 1, text)), 1)

    def hide(chunk):
        return replace(chunk, text=chunk.text.replace(f"Ann Marie {SECRET} Smith", "[name]"))

    document = Document("docx", "", (Block("table", table=table),))
    chunks = chunkwright.split(document, transform=hide, max_tokens=64, tokenizer="chars")
    assert len(chunks) > 5 and not re.search(f"Ann|{SECRET}|Smith", str([each.to_json() for each in chunks]))
    assert sum(chunk.text.count("[name]") for chunk in chunks) == 60
