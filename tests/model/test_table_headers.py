import pytest

from chunkwright.ingest.structure import caption_tables
from chunkwright.model.account import block_characters
from chunkwright.model.blocks import Block, Cell, Table
from chunkwright.model.table_headers import split_off_context, with_true_header

BODY = [["Dues", "1,204", "1,377"], ["Tolls", "310", "295"]]


def table(*rows):
    return Table(tuple(Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row) if text))


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ([["Item", "2023", "2024"]], 1),
        ([["Sample size", "1,000", "10,000"]], 1),
        ([["Item", "2023", "2024"], ["", "(in millions)"]], 2),
        ([], 0),
        ([["股票简称", "河西仓储", "股票代码", "309999"]], 0),
    ],
)
def test_the_header_is_what_stands_over_the_data(rows, count):
    assert with_true_header(table(*rows, *BODY)).header_rows == count


@pytest.mark.parametrize(
    "first", [["(in millions)", "June 30, 2023", "June 30, 2024"], ["", "2023年", "2024年"]]
)
def test_dates_that_head_columns_stay(first):
    assert split_off_context(table(first, *BODY)) == ([], table(first, *BODY))


def test_lines_above_in_and_under_a_table_of_a_word_file_or_web_page():
    header = ["Item", "2023", "2024"]
    blocks = [
        Block("paragraph", "For the years ended December 31, 2024 and 2023"),
        Block("table", table=table(["($ in millions)"], header, *BODY)),
        Block("paragraph", "The next year was drier."),
        Block("table", table=table(header, *BODY)),
        Block("paragraph", "Note: all amounts in thousands"),
    ]
    first, _, second = tied = caption_tables(blocks)
    assert (first.text, first.table) == (f"{blocks[0].text}\n($ in millions)", table(header, *BODY))
    assert (second.text, second.caption_below) == (blocks[-1].text, True)
    assert sum(map(block_characters, tied)) == sum(map(block_characters, blocks))


def test_a_first_row_with_no_cells():
    cells = table([], *BODY).cells
    assert with_true_header(Table(cells, 1)).cells == cells
