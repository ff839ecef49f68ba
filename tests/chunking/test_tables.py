from chunkwright.model.blocks import Block, Box, Cell, Table
from tests.chunking.making import ENOUGH, chunks_of, paragraph
from tests.chunking.measuring import embedded_text


def table(rows, caption="", page_of=lambda row: 1):
    cells = [Cell(r, c, text, page=page_of(r)) for r, row in enumerate(rows) for c, text in enumerate(row)]
    boxes = tuple(Box(page, 0, 0, 9, 9) for page in sorted({cell.page for cell in cells}))
    return Block("table", caption, table=Table(tuple(cells)), boxes=boxes)


def body(chunk):
    return [cell for cell in chunk.table.cells if cell.row >= chunk.table.header_rows]


def test_a_table_is_a_chunk_of_its_own():
    chunks = chunks_of(
        paragraph(ENOUGH), table([["项目", "金额"], ["医疗费", "5"]], "表1"), paragraph(ENOUGH)
    )
    assert [chunk.kind for chunk in chunks] == ["text", "table", "text"]
    assert chunks[1].text == "表1\n\n| 项目 | 金额 |\n| --- | --- |\n| 医疗费 | 5 |"


def test_every_part_has_the_caption_and_header_and_cites_only_its_own_rows():
    rows = [["Item", "Cost"], *([f"item {n}", str(n)] for n in range(1, 40))]
    chunks = chunks_of(table(rows, "Table 1", page_of=lambda row: 1 + row // 20))
    assert all(chunk.text.startswith("Table 1\n\n| Item | Cost |\n") for chunk in chunks)
    assert [cell.text for chunk in chunks for cell in body(chunk)] == [
        text for row in rows[1:] for text in row
    ]
    for chunk in chunks:
        assert set(chunk.pages) == {1 + int(cell.text) // 20 for cell in body(chunk) if cell.column == 1}
    assert [box.page for box in chunks[-1].boxes] == [2]


def test_a_merged_cell_is_in_every_part_that_it_reaches():
    cells = (Cell(0, 0, "Region"), Cell(0, 1, "Town"), Cell(1, 0, "North", row_span=30))
    towns = tuple(Cell(row, 1, f"town {row}") for row in range(1, 31))
    chunks = chunks_of(Block("table", table=Table(cells + towns)), max_tokens=150)
    assert len(chunks) > 1
    assert {body(chunk)[0].text for chunk in chunks} == {"North"}
    assert sum(body(chunk)[0].row_span for chunk in chunks) == 30


def test_a_row_too_wide_is_cut_between_columns_and_keeps_its_label():
    chunks = chunks_of(
        table([["Year", *(f"h{n}" for n in range(40))], ["2024", *(f"v{n}" for n in range(40))]])
    )
    pairs = []
    for chunk in chunks:
        header, values = ([cell.text for cell in chunk.table.cells if cell.row == row] for row in (0, 1))
        assert (header[0], values[0]) == ("Year", "2024")
        pairs += zip(header[1:], values[1:], strict=True)
    assert pairs == [(f"h{n}", f"v{n}") for n in range(40)]


def test_a_huge_cell_is_cut_under_its_header_and_label():
    clause = " ".join(f"Sentence {n} ends." for n in range(60))
    chunks = chunks_of(table([["No", "Clause"], ["7", clause]]))
    assert all(chunk.text.startswith("| No | Clause |\n| --- | --- |\n| 7 | Sentence") for chunk in chunks)
    assert " ".join(body(chunk)[1].text for chunk in chunks) == clause


def test_each_part_is_boxed_around_its_own_rows():
    def place(row):
        """Ten rows to a column, and two columns to a page."""
        return 1 + row // 20, 300 * (row // 10 % 2), 100 + 20 * (row % 10)

    def cell(row, column):
        page, x, y = place(row)
        box = Box(page, x + 100 * column, y, x + 100 * column + 100, y + 10)
        return Cell(row, column, f"r{row:02}", page=page, box=box)

    caption = Box(1, 0, 80, 90, 90)
    boxes = (Box(1, 0, 100, 200, 290), caption, Box(1, 300, 100, 500, 290), Box(2, 0, 100, 200, 290))
    whole = Table(tuple(cell(row, column) for row in range(30) for column in range(2)))
    chunks = chunks_of(Block("table", "Levels", table=whole, boxes=boxes), max_tokens=150)
    assert len(chunks) > 3
    for chunk in chunks:
        lit = {
            row
            for row in range(30)
            for page, x, y in [place(row)]
            if any(
                b.page == page and b.x0 <= x < x + 200 <= b.x1 and b.top <= y < b.bottom for b in chunk.boxes
            )
        }
        is_first = chunk is chunks[0]
        assert lit == {int(cell.text[1:]) for cell in (chunk.table.cells if is_first else body(chunk))}
        assert (caption in chunk.boxes) == is_first

    long_caption, first, *_ = chunks_of(
        Block("table", "Levels " * 9, table=whole, boxes=boxes), max_tokens=150
    )
    assert long_caption.boxes == (caption,)
    assert caption not in first.boxes


def test_a_table_is_embedded_as_its_words_without_its_markup():
    plain = table([["项目", "金额"], ["医疗费", "a|b"]], "表1")
    spanned = Block("table", table=Table((Cell(0, 0, "Costs", 1, 2), Cell(1, 0, "Fee"), Cell(1, 1, "5")), 1))
    chunks = chunks_of(plain, spanned)
    texts = [embedded_text(chunk, count_tokens=len, max_tokens=400, titled=False) for chunk in chunks]
    assert texts[0] == "表1\n项目 金额\n医疗费 a\\|b"
    assert texts[1] == "Costs\nFee 5"
