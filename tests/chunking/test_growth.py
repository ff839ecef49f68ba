"""Work grows in step with the input. It is counted, never timed."""

import sys
from contextlib import contextmanager

import pytest

from chunkwright.chunking import chunk_document
from chunkwright.model.blocks import Block, Box, Cell, SetAside, Table
from chunkwright.model.document import Document
from chunkwright.model.options import ChunkOptions
from tests.chunking.making import chunked, chunks_of, heading, paragraph

MOST_GROWTH = 4.6  # for four times the input


class Work:
    """Lines run, and the characters that are counted or searched, which one line can do any number of."""

    def __init__(self):
        self.lines = self.characters = 0

    def count_tokens(self, text):
        self.characters += len(text)
        return len(text)

    def watched(self, text):
        work = self

        class Watched(str):
            def rfind(self, sought, start=0, end=None):
                work.characters += len(self[start:end])
                return super().rfind(sought, start, end)

        return Watched(text)

    @contextmanager
    def tracing(self):
        def trace(*_):
            self.lines += 1
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(before)


def box(number, page=1):
    return Box(page, 0, number, 10, number + 1)


def table(cells, header_rows=1):
    return Block("table", table=Table(tuple(cells), header_rows), boxes=(Box(1, 0, 0, 9999, 9999),))


def sentences(count):
    return "".join(f"Fee {number:05} is due. " for number in range(count))


def boxed_lines(n):
    starts = tuple(range(0, 18 * n, 18))
    return [paragraph(sentences(n), boxes=tuple(map(box, range(n))), box_starts=starts)]


def wide_rows(n):
    return [table(Cell(r, c, f"{r}:{c:04}", page=1, box=box(c)) for r in range(3) for c in range(n))]


def wide_rows_under_a_merged_cell(n):
    cells = (Cell(row, column, f"{column:04}") for row in (1, 2) for column in range(n))
    return [table([Cell(0, 0, "Fees", column_span=n), *cells], header_rows=2)]


def long_cell_beside_many_rows(n):
    return [table([Cell(0, 0, sentences(n), row_span=n), *(Cell(r, 1, f"{r:04}") for r in range(n))], 0)]


SHAPES = {
    "line": lambda n: [paragraph(sentences(n))],
    "code": lambda n: [paragraph("".join(f"  x{number:04} = f()\n" for number in range(n)))],
    "unpunctuated": lambda n: [paragraph("".join(chr(0x4E00 + number) for number in range(10 * n)))],
    "struck": lambda n: [paragraph(f"<del>{sentences(n)}</del>")],
    "boxes": boxed_lines,
    "huge cell": lambda n: [table([Cell(0, 0, "Terms"), Cell(1, 0, sentences(n))])],
    "columns": wide_rows,
    "merged header": wide_rows_under_a_merged_cell,
    "merged cells": lambda n: [table(Cell(2 * r, 0, f"{r:04}", 2, 2) for r in range(n))],
    "tall cell": long_cell_beside_many_rows,
    "tall header": lambda n: [table((Cell(r, 0, f"{r:04}") for r in range(2 * n)), header_rows=n)],
    "headings": lambda n: [heading(f"H{number:04}", 1 + number % 3) for number in range(n)],
    "images": lambda n: [Block("image", image="image/1"), paragraph("Due.", boxes=(box(0),))] * n,
}


def assert_linear(run):
    """`run` takes a size and a `Work`."""
    run(25, Work())  # imports
    few, many = Work(), Work()
    for size, work in ((100, few), (400, many)):
        with work.tracing():
            run(size, work)
    assert many.lines < few.lines * MOST_GROWTH
    assert many.characters < few.characters * MOST_GROWTH


@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_in_step_with(shape):
    def run(size, work):
        blocks = SHAPES[shape](size)
        if blocks[0].kind == "paragraph":
            first = blocks[0]
            blocks = [paragraph(work.watched(first.text), boxes=first.boxes, box_starts=first.box_starts)]
        chunked(*blocks, count_tokens=work.count_tokens, max_tokens=120, overlap=20)
        Document("pdf", "T", tuple(blocks)).to_markdown()

    assert_linear(run)


def test_work_grows_in_step_with_pages_that_have_comments():
    def run(size, work):
        blocks = tuple(paragraph("Due.", boxes=(box(0, page),)) for page in range(size))
        comments = tuple(SetAside("comment", "Why?", box(0, page)) for page in range(size))
        document = Document("pdf", "T", blocks, comments)
        chunk_document(document, ChunkOptions(max_tokens=120), work.count_tokens)

    assert_linear(run)


def test_a_long_cell_beside_many_rows_is_given_once_and_every_row_is_kept():
    text = "\n".join(chunk.text for chunk in chunks_of(*long_cell_beside_many_rows(30)))
    assert all(text.count(f"Fee {n:05}") == 1 and f"| {n:04} |" in text for n in range(30))


def test_a_tall_header_is_given_once():
    text = "\n".join(chunk.text for chunk in chunks_of(*SHAPES["tall header"](30)))
    assert all(text.count(f"| {n:04} |") == 1 for n in range(60))
