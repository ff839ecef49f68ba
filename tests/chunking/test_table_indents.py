"""Row labels that are indented under others."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from chunkwright.chunking.edits import edited_table
from chunkwright.model.blocks import Block, Box, Cell, Table
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document
from chunkwright.model.markdown import table_markdown
from chunkwright.model.packed import PackedCells
from chunkwright.model.table_indents import with_depths
from chunkwright.search.locating.wording import Wording
from tests.chunking.making import chunks_of
from tests.chunking.test_table_context import above, balanced


def indented(*labels):
    """Each space before a label is half an em."""
    cells = [Cell(0, 0, "Item"), Cell(0, 1, "2024")]
    for row, label in enumerate(labels, 1):
        cells.append(Cell(row, 0, label.strip(), indent=5 * (len(label) - len(label.lstrip()))))
        cells += [] if label.endswith(":") else [Cell(row, 1, f"{row},100")]
    return with_depths(Table(tuple(cells)))


def block(*labels):
    return Block("table", table=indented(*labels))


def berths(spaces, count=20):
    return [f"{' ' * spaces}berth {n}" for n in range(count)]


@pytest.mark.parametrize(
    ("labels", "depths"),
    [
        (["Fees", "  Berths", "       North", "  Cranes", "Costs"], [0, 1, 2, 1, 0]),
        (["   Fees", "   Costs"], [0, 0]),
        (["Fees:", "  Berths", "  Cranes", "     Total fees", "       Total income"], [0, 1, 1, 0, 0]),
        (["收入", "  其中：泊位", "        吊装", "成本"], [0, 1, 1, 0]),
        (["泊位", "吊装", "    合计"], [0, 0, 0]),
    ],
)
def test_depth_counts_the_labels_over_a_label(labels, depths):
    assert [cell.indent for cell in indented(*labels).cells[2:] if not cell.column] == depths


def test_every_part_repeats_the_rows_that_its_first_is_indented_under():
    chunks = balanced(block("Fees", " Abroad", " Domestic", *berths(2), "Costs"), max_tokens=160)
    assert above(chunks, "berth 15")[:3] == ["Item", "Fees", "Domestic"]
    assert all("| ‣ Domestic | 3,100 |\n| ‣ ‣ berth" in chunk.text for chunk in chunks)


def test_a_band_ends_with_the_rows_that_are_indented_under_it():
    chunks = balanced(block("Fees:", " Cranes", "Margin", *berths(0)), max_tokens=120)
    assert "Fees:" not in above(chunks, "berth 15")


def test_a_part_of_the_row_above_needs_no_indent():
    labels = [label for n in range(20) for label in (f"码头{n}", f"其中：泊位{n}")]
    for max_tokens in (100, 120, 140):
        chunks = balanced(block(*labels), max_tokens=max_tokens)
        assert all(above(chunks, f"其中：泊位{n}")[-1] == f"码头{n}" for n in range(20))


def test_an_indent_shows_in_markdown_but_is_no_part_of_the_words():
    (chunk,) = chunks_of(block("Fees", " Domestic"))
    assert "<td>‣ Domestic</td>" in MarkdownIt().enable("table").render(chunk.text)
    assert chunk.embedding_text.endswith("Fees 1,100\nDomestic 2,100")
    assert chunk.table.to_csv().endswith('"Domestic","2,100"\n')
    assert Wording("Fees 1,100 Domestic 2,100").firm in Wording(chunk.text).firm


def test_an_edited_label_keeps_its_one_indent():
    table = indented("Fees", " Domestic")
    text = table_markdown(table)
    cell = edited_table(table, text, text.replace("Domestic", "Home")).cells[4]
    assert (cell.text, cell.indent) == ("Home", 1)


@pytest.mark.parametrize("box", [None, Box(1, 2, 3, 4, 5)])
def test_an_indent_is_saved_with_its_document(box):
    table = indented("Fees", " Domestic")
    assert PackedCells(table.cells) == table.cells
    table = replace(table, cells=tuple(cell._replace(box=box) for cell in table.cells))
    document = Document("pdf", "", (Block("table", table=table),))
    assert Document.from_json(document.to_json()) == document


def test_a_record_has_indents_and_loads_without_them():
    (chunk,) = chunks_of(block("Fees", " Domestic"))
    record = json.loads(json.dumps(chunk.to_json()))
    assert Chunk.from_json(record) == chunk
    assert [cell.pop("indent") for cell in record["table"]["cells"]] == [0, 0, 0, 0, 1, 0]
    assert not any(cell.indent for cell in Chunk.from_json(record).table.cells)


def test_a_total_keeps_the_band_of_its_rows():
    chunks = balanced(block("Fees:", *berths(2), "     Total", "Costs"), max_tokens=120)
    assert above(chunks, "Total")[:2] == ["Item", "Fees:"]


def test_a_sum_that_is_set_in_is_no_part_of_the_row_above():
    assert indented("Sand", "Rope", "  Stock").cells[-2].indent == 1
    cells = [Cell(0, 0, "Sand"), Cell(0, 1, "$ 1,200"), Cell(1, 0, "Rope"), Cell(1, 1, "(200)")]
    cells += [Cell(2, 0, "Stock", indent=10), Cell(2, 1, "1,000")]
    assert with_depths(Table(cells, 0)).cells[-2].indent == 0
