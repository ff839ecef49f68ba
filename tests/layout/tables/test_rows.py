"""What belongs to a row: its wrapped lines, its indent, a table within it, and its few words."""

import pytest

from chunkwright.layout.geometry import Rect
from chunkwright.model.account import block_characters, count_characters
from tests.layout.tables.builders import GAUGES, XS, boxed, grids, set_rows, sheet_with, tables
from tests.layout.typeset import Sheet, prose, read, texts

WORKS = [
    [["Work"], ["Hours"], ["Notes"]],
    [["Weir"], ["12"], ["Agreed With The", "River Trust In", "March"]],
    [["Lower Marsh", "Pumping", "Station"], ["30"], ["Done"]],
    [["Ford"], ["8"], ["Waits For", "County Funds"]],
    [["Town Bridge", "North Pier"], ["41"], ["Open"]],
]


@pytest.mark.parametrize("share", [0, 0.5, 1], ids=["top", "middle", "foot"])
@pytest.mark.parametrize("is_scan", [False, True])
def test_wrapped_cells_keep_to_their_row_wherever_they_are_set_in_it(share, is_scan):
    sheet, baseline = Sheet(), 200
    for row in WORKS:
        tallest = max(map(len, row))
        for x, lines in zip(XS, row, strict=False):
            sheet.lines(x, baseline + 12 * share * (tallest - len(lines)), lines)
        baseline += 12 * tallest + 4
    if is_scan:
        sheet.draw_row_by_row()
    assert grids(sheet) == [[[" ".join(lines) for lines in row] for row in WORKS]]


def depths(*sheets):
    (table,) = tables(*sheets)
    return [cell.indent for cell in table.cells if cell.column == 0 and cell.row]


def statement(indents, baseline=200, header=GAUGES[:1]):
    sheet = Sheet()
    end = set_rows(sheet, header, baseline)
    for at, indent in enumerate(indents):
        end = set_rows(sheet, [[f"Reach {'i' * at}x", *GAUGES[1][1:]]], end, (60 + indent, *XS[1:]))
    sheet.grid([*(x - 5 for x in XS), 500], list(range(baseline - 11, end, 16)))
    return sheet


def test_indents_become_depths():
    assert depths(statement([0, 10, 20, 10, 0])) == [0, 1, 2, 1, 0]


def test_a_page_may_open_with_indented_rows():
    assert depths(statement([0, 0, 10], 680), statement([10, 10, 10], 90, [])) == [0, 0, 1, 1, 1, 1]


def test_centred_labels_are_not_indented():
    sheet = sheet_with(boxed, [GAUGES[0], *([" ", *row[1:]] for row in GAUGES[1:])])
    for at, label in enumerate(["Upperweirgate", "Ford", "Townbridge", "Pier"], 1):
        sheet.line(135 - 2.5 * len(label), 200 + 16 * at, label)
    assert depths(sheet) == [0] * 4


@pytest.mark.parametrize("padding", [0, 6])
def test_a_nested_table_is_read_in_its_cell(padding):
    sheet = Sheet()
    set_rows(sheet, [["River", "Gauges"], ["Avon"]], 180, (60, 160))
    end = boxed(sheet, [row[:2] for row in GAUGES[:3]], 196 + padding, (165, 300), x1=400)
    set_rows(sheet, [["Wye", "None"]], end + padding, (60, 160))
    sheet.grid([55, 154, 420], [169, 185, end - 11 + padding, end + 5 + padding])
    inner = "Station | Spring\nUpper weir | 1.52\nFord | 0.47"
    assert grids(sheet) == [[["River", "Gauges"], ["Avon", inner], ["Wye", "None"]]]
    (block,) = read(sheet).blocks
    assert block_characters(block) == count_characters(*(word.text for word in sheet.words))


def test_a_table_in_a_frame_is_a_table():
    sheet = sheet_with(boxed, GAUGES)
    sheet.grid([40, 520], [170, 300])
    assert grids(sheet) == [GAUGES]


def between_paragraphs(grid):
    sheet = Sheet()
    sheet.paragraph(60, 120, prose(1))
    sheet.paragraph(60, set_rows(sheet, grid) + 20, prose(2))
    return sheet


@pytest.mark.parametrize(
    "grid",
    [
        [["Crew", "J. Bank", "Shift"], ["Ames", "N. Side", "Day"], ["Birk", "E. Side", "Night"]],
        [["班组", "河段"], ["甲班", "上游"], ["乙班", "河口"]],
    ],
)
def test_a_few_rows_of_words_are_a_table(grid):
    assert grids(between_paragraphs(grid)) == [grid]


def test_a_long_list_of_terms_keeps_each_beside_its_meaning():
    terms = [[f"R{letter}", f"Reach {letter} of the river"] for letter in "ABCDEFGH"]
    assert texts(read(between_paragraphs(terms)))[1:-1] == [" ".join(row) for row in terms]


def test_bullets_in_two_columns_stay_a_list():
    assert not grids(
        between_paragraphs([["• Sand", "• Rope"], ["• Pumps", "• Lamps"], ["• Boats", "• Fuel"]])
    )


def holding(*rules):
    sheet = Sheet()
    set_rows(sheet, [["River", "Gauges"], ["Avon"]], 180, (60, 166))
    set_rows(sheet, [row[:2] for row in GAUGES[:3]], 200, (170, 300))
    set_rows(sheet, [["Wye", "None"]], 254, (60, 166))
    sheet.grid([55, 150, 420], [169, 185, 243, 259])
    sheet.rules += rules
    return sheet


@pytest.mark.parametrize(
    "rules",
    [
        [],
        [
            Rect(160, 185, 160, 243),
            Rect(160, 189, 400, 189),
            Rect(166, 205, 400, 205),
            Rect(160, 237, 400, 237),
        ],
    ],
    ids=["none", "double"],
)
def test_a_nested_table_is_read_once_whatever_its_rules(rules):
    (grid,) = grids(holding(*rules))
    assert list(filter(None, grid[1])) == ["Avon", "Station | Spring\nUpper weir | 1.52\nFord | 0.47"]


def test_groups_of_rows_under_their_own_headings_are_not_nested():
    sheet = sheet_with(set_rows, [["River", *GAUGES[0][:3]], *(["", *row[:3]] for row in GAUGES[1:])])
    sheet.line(60, 216, "Avon")
    sheet.grid([55, 210, 500], [189, 205, 269])
    assert [row[1:] for row in grids(sheet)[0]] == [row[:3] for row in GAUGES]
