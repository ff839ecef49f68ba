import pytest

import chunkwright
from chunkwright.model.blocks import Cell, Table
from chunkwright.model.table_headers import with_true_header


@pytest.mark.parametrize(
    ("rows", "header_rows"),
    [
        ("1.01 Voltage/1.02 Phases/1.03 Earthing", 0),
        ("7 Rope/8 Chain/9 Buoy", 0),
        ("No. Item/1 Rope/2 Chain", 1),
        ("1 2/2 Rope/3 Chain", 1),
        ("1 Deck/1.1 Rope/1.2 Chain", 1),
    ],
)
def test_the_first_of_numbered_rows_is_no_header(rows, header_rows):
    grid = enumerate(map(str.split, rows.split("/")))
    cells = tuple(Cell(row, column, text) for row, texts in grid for column, text in enumerate(texts))
    assert with_true_header(Table(cells, 1)).header_rows == header_rows


def test_nor_is_it_in_a_sheet(tmp_path):
    (tmp_path / "a.csv").write_text("1.01,Voltage,kV\n1.02,Frequency,50\n1.03,Phases,3\n")
    assert chunkwright.read(tmp_path / "a.csv").tables[0].header_rows == 0
