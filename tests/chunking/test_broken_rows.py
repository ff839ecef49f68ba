from chunkwright.layout.tables.joining import append_rows
from chunkwright.model.blocks import Block, Box, Cell, Table
from tests.chunking.making import chunks_of


def test_a_row_that_breaks_over_a_page_is_cited_on_both():
    cells = [
        Cell(row, column, text, page=1, box=Box(1, 50 * column, 10 * row, 50 * column + 40, 10 * row + 8))
        for row in range(20)
        for column, text in enumerate((f"Item {row}", "Due on the"))
    ]
    rest = Box(2, 50, 0, 90, 8)
    append_rows(cells, [Cell(0, 1, "first of the month", page=2, box=rest)])
    block = Block("table", table=Table(tuple(cells)), boxes=(Box(1, 0, 0, 100, 200), Box(2, 0, 0, 100, 10)))
    *others, last = chunks_of(block)
    assert "Due on the first of the month" in last.text
    assert last.pages == (1, 2) and rest in last.boxes
    assert {chunk.pages for chunk in others} == {(1,)}
