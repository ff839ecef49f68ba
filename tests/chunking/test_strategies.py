import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_text_splitters import (
    CharacterTextSplitter,
    MarkdownHeaderTextSplitter,
    RecursiveCharacterTextSplitter,
)

import chunkwright
from chunkwright import Block, Box, Cell, Document, Table, UsageError
from chunkwright.model.account import count_characters
from tests.files import stored_texts, write_text

FIXTURES = Path(__file__).parents[2] / "fixtures"
QUICK = {"tokenizer": "chars", "jobs": 1}
STRATEGIES = {
    "page": "page",
    "fixed": "fixed",
    "recursive": "recursive",
    "overlapping": RecursiveCharacterTextSplitter(chunk_size=90, chunk_overlap=30),
    "dropping its separator": CharacterTextSplitter(separator="。", chunk_size=60, chunk_overlap=0),
    "giving documents": MarkdownHeaderTextSplitter([("#", "top")]),
    "mid-word": lambda text: (text[at : at + 37] for at in range(0, len(text), 37)),
    "lossy": lambda text: text.lower().split("\n\n")[1::3],
}


@pytest.mark.parametrize("overlap", [0, 30])
@pytest.mark.parametrize("name", STRATEGIES)
def test_real_files_lose_nothing_and_keep_their_places(name, overlap):
    files = [FIXTURES / each for each in ("report.pdf", "judgment.pdf", "contract.docx")]
    chunks, report = chunkwright.chunk(
        *files, strategy=STRATEGIES[name], max_tokens=150, overlap=overlap, **QUICK
    )
    assert [(outcome.status, outcome.account.unaccounted) for outcome in report.outcomes] == [("ok", 0)] * 3
    assert all(chunk.tokens == len(chunk.embedding_text) <= 150 for chunk in chunks)
    assert any(chunk.section for chunk in chunks)
    for chunk in chunks:
        assert chunk.anchor or chunk.pages == tuple(sorted({box.page for box in chunk.boxes})) != ()


def invented(seed):
    """Each word is unique, and names its page and section."""
    draw, blocks, words = random.Random(seed), [], iter(range(10**6))

    def text(page, section, count):
        return " ".join(
            f"p{page}s{section}w{next(words)}{draw.choice(['', '。', '.'])}" for _ in range(count)
        )

    for page in range(1, 5):
        box = Box(page, 0, 0, 10, 10)
        blocks.append(Block("heading", f"Part{page}", 1, (box,)))
        cells = [Cell(r, c, text(page, page, 2), page=page) for r in range(3) for c in range(2)]
        blocks.append(Block("table", boxes=(box,), table=Table(cells)))
        here, there = text(page, page, draw.randint(1, 60)), text(page + 1, page, draw.randint(1, 9))
        boxes = (box, box._replace(page=page + 1))
        blocks.append(Block("paragraph", f"<del>{here}</del> {there}", 0, boxes, (0, len(here) + 12)))
    return Document("pdf", "", tuple(blocks)), next(words)


@pytest.mark.parametrize("name", [name for name in STRATEGIES if name != "mid-word"])
@pytest.mark.parametrize("seed", range(5))
def test_every_word_is_cited_on_its_own_page(name, seed):
    document, count = invented(seed)
    chunks = chunkwright.split(document, strategy=STRATEGIES[name], tokenizer="chars", max_tokens=120)
    seen = set()
    for chunk in chunks:
        words = [tuple(map(int, word)) for word in re.findall(r"p(\d)s(\d)w(\d+)", chunk.text)]
        headings = set(map(int, re.findall(r"Part(\d)", chunk.text)))
        seen |= {number for _, _, number in words}
        assert chunk.text.count("<del>") == chunk.text.count("</del>")
        if words:
            assert {page for page, _, _ in words} | headings == set(chunk.pages)
            assert chunk.section == (f"Part{min(words[0][1], *headings, 9)}",)
        assert name != "page" or len(chunk.pages) == 1
    assert seen == set(range(count))


def test_page_gives_one_chunk_a_page():
    document = chunkwright.read(FIXTURES / "report.pdf")
    chunks = chunkwright.split(document, strategy="page", tokenizer="chars", max_tokens=10_000)
    assert [chunk.pages for chunk in chunks] == [(page.number,) for page in document.pages]


def test_fixed_fills_the_budget_and_repeats_the_overlap():
    document = Document("text", "", (Block("paragraph", "".join(map(chr, range(0x4E00, 0x4F00)))),))
    chunks = chunkwright.split(document, strategy="fixed", tokenizer="chars", max_tokens=100, overlap=10)
    assert [count_characters(chunk.text) for chunk in chunks] == [100, 100, 76]
    assert chunks[0].text[-10:] == chunks[1].text[:10]


def test_a_part_of_a_paragraph_has_the_box_of_its_own_lines():
    document = chunkwright.read(FIXTURES / "judgment.pdf")
    block = max((each for each in document.blocks if len(each.boxes) == 1), key=lambda each: len(each.lines))
    alone = Document("pdf", "", (block,))
    first, *_, last = chunkwright.split(alone, strategy="fixed", tokenizer="chars", max_tokens=32)
    assert first.boxes[0].bottom <= last.boxes[0].top + 1


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        (lambda text: ["zzzz"], "does not have"),
        (lambda text: text, "list"),
        (lambda text: 1 / 0, "ZeroDiv"),
    ],
)
def test_a_faulty_strategy_fails_its_file(strategy, cause):
    chunks, report = chunkwright.chunk(FIXTURES / "contract.docx", strategy=strategy, **QUICK)
    assert not chunks
    assert cause in report.problems[0].cause


def test_a_store_never_cuts_with_something_else_unasked(library, tmp_path):
    write_text(note := tmp_path / "note.txt", "one two three")
    options = {"tokenizer": "chars", "vectors": False, "jobs": 2}

    def texts():
        return [chunk.text for chunk in library.chunks(library.documents()[0].doc_id)]

    library.ingest(note, strategy=lambda text: text.split(), **options)
    assert texts() == ["one", "two", "three"]
    assert library.ingest(note, **options).outcomes[0].action == "unchanged"
    library.ingest(note, strategy=lambda text: text.split(maxsplit=1), **options)
    assert texts() == ["one", "two three"]

    write_text(note, "four five")
    before = library.status(), stored_texts(library)
    for run in (lambda: library.ingest(note, **options), lambda: library.recut(max_tokens=99, **options)):
        with pytest.raises(UsageError, match="strategy= again"):
            run()
    assert (library.status(), stored_texts(library)) == before

    library.recut(strategy=str.split, **options)
    assert texts() == ["one", "two", "three"]
    library.recut(strategy="fixed", **options)
    library.ingest(note, **options)
    assert (texts(), library.settings().strategy) == (["four five"], "fixed")


def test_the_flag(tmp_path):
    command = [sys.executable, "-m", "chunkwright", "chunk", FIXTURES / "contract.docx", "--jobs", "1"]
    flags = ["--tokenizer", "chars", "--strategy", "recursive"]
    printed = subprocess.run([*command, *flags], check=True, capture_output=True).stdout
    chunks, _ = chunkwright.chunk(FIXTURES / "contract.docx", strategy="recursive", **QUICK)
    assert re.findall(rb'"id": ?"(\w+)"', printed) == [chunk.id.encode() for chunk in chunks]


def test_a_slide_is_a_page():
    blocks = [Block("paragraph", text, anchor=f"slide {at // 2 + 1}") for at, text in enumerate("abcd")]
    chunks = chunkwright.split(Document("pptx", "", tuple(blocks)), strategy="page", tokenizer="chars")
    assert [(chunk.anchor, chunk.text) for chunk in chunks] == [("slide 1", "a\n\nb"), ("slide 2", "c\n\nd")]


@pytest.mark.parametrize("strategy", ["structure", "page", "recursive"])
def test_a_cut_listing_keeps_every_indent(strategy):
    lines = ["def run():", *(f"{'    ' * (1 + n % 3)}step_{n}()" for n in range(60))]
    document = chunkwright.Document("docx", "", (chunkwright.Block("code", "\n".join(lines)),))
    chunks = chunkwright.split(document, strategy=strategy, max_tokens=64, overlap=0, tokenizer="chars")
    assert len(chunks) > 2 and [line for chunk in chunks for line in chunk.text.split("\n")] == lines
