import pytest

from chunkwright.layout.geometry import Rect
from tests.layout.tables.builders import GAUGES, boxed, grids, set_rows, sheet_with, tables, three_line
from tests.layout.typeset import Sheet, prose, read, rows

MORE = [
    ["Harbour", "5.12", "4.98", "5.03"],
    ["Lighthouse", "6.40", "6.11", "6.27"],
    ["Bar", "7.01", "6.85", "6.90"],
]
FOOT, HEAD = 640, 110


@pytest.mark.parametrize("draw", [boxed, three_line])
def test_a_repeated_header_is_set_aside_and_rows_keep_their_pages(draw):
    document = read(sheet_with(draw, GAUGES, FOOT), sheet_with(draw, GAUGES[:1] + MORE, HEAD))
    [block] = document.blocks
    assert rows(block.table) == GAUGES + MORE
    assert [cell.page for cell in block.table.cells if cell.column == 0] == [1] * 5 + [2] * 3
    assert [box.page for box in block.boxes] == [1, 2]
    assert [(a.reason, a.text) for a in document.set_aside] == [("repeated", "Station Spring Summer Autumn")]


def test_three_pages_without_a_repeated_header():
    middle = [[f"Post {n}", "1.10", "2.20", f"{n}.30"] for n in range(36)]
    sheets = (sheet_with(boxed, *part) for part in ((GAUGES, FOOT), (middle, HEAD), (MORE[:1], HEAD)))
    assert grids(*sheets) == [GAUGES + middle + MORE[:1]]


@pytest.mark.parametrize("notice", ["Table 1 (continued)", "续表1"])
def test_a_continued_caption_is_set_aside(notice):
    first, second = sheet_with(boxed, GAUGES, 300), sheet_with(boxed, MORE, HEAD + 20)
    first.line(60, 280, "Table 1. Levels")
    second.line(60, HEAD, notice)
    document = read(first, second)
    assert [(block.text, rows(block.table)) for block in document.blocks] == [
        ("Table 1. Levels", GAUGES + MORE)
    ]
    assert [(aside.reason, aside.text) for aside in document.set_aside] == [("repeated", notice)]


def test_a_table_goes_on_in_the_next_column():
    sheet = Sheet()
    sheet.paragraph(50, 100, prose(1, 380), width=230)
    three_line(sheet, GAUGES, FOOT, (55, 140, 190, 240), 285)
    three_line(sheet, GAUGES[:1] + MORE, HEAD, (315, 400, 450, 500), 545)
    sheet.paragraph(310, 200, prose(2, 350), width=230)
    assert grids(sheet) == [GAUGES + MORE]


@pytest.mark.parametrize(
    ("upper", "lower", "whole"),
    [
        ("Wall below the", "old mill", "Wall below the old mill"),
        ("加固下游两岸堤坝并且转移沿岸", "群众", "加固下游两岸堤坝并且转移沿岸群众"),
    ],
)
def test_a_row_split_by_the_break_is_one_row(upper, lower, whole):
    first = sheet_with(boxed, [*GAUGES, [upper, "1.00", "2.00", "3.00"]], FOOT)
    second = sheet_with(boxed, [[lower, "", "", ""], *MORE], HEAD)
    assert grids(first, second) == [[*GAUGES, [whole, "1.00", "2.00", "3.00"], *MORE]]


def test_another_header_starts_another_table():
    other = [["Buoy", "North", "East", "South"], *MORE]
    assert grids(sheet_with(boxed, GAUGES, FOOT), sheet_with(boxed, other, HEAD)) == [GAUGES, other]


@pytest.mark.parametrize(
    "between", ["Table 2. Levels a year later", "The next year was drier than any before it."]
)
def test_a_new_caption_or_a_paragraph_starts_another_table(between):
    second = sheet_with(boxed, GAUGES[:1] + MORE, HEAD + 25)
    second.line(60, HEAD, between)
    assert len(tables(sheet_with(boxed, GAUGES, FOOT), second)) == 2


def test_a_table_that_ends_high_on_its_page_is_finished():
    assert len(tables(sheet_with(boxed, GAUGES, HEAD), sheet_with(boxed, GAUGES[:1] + MORE, HEAD))) == 2


def test_a_later_page_may_part_a_column_in_two():
    second = sheet_with(set_rows, [*MORE, ["Survey", "7.70", "7.80", "7.90"]], HEAD)
    second.grid([55, 215, 315, 415, 500], [HEAD - 11 + 16 * n for n in range(5)])
    second.rules.append(Rect(140, HEAD + 37, 140, HEAD + 53))
    second.line(145, HEAD + 48, "June")
    [table] = tables(sheet_with(boxed, GAUGES, FOOT), second)
    assert rows(table)[1] == ["Upper weir", "", "1.52", "0.91", "1.10"]
    assert rows(table)[-1] == ["Survey", "June", "7.70", "7.80", "7.90"]
    assert table.cells[0].column_span == 2
