from dataclasses import replace

from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect
from tests.layout.tables.builders import GAUGES, XS, boxed, grids, rule, set_rows, sheet_with, tables
from tests.layout.typeset import Sheet, prose, read, rows, texts


def test_wrapped_and_merged_cells_stand_once():
    sheet = Sheet()
    sheet.grid([60, 200, 400], [200, 220, 252, 272])
    sheet.rules.append(Rect(300, 220, 300, 272))
    sheet.line(65, 214, "Station")
    sheet.line(262, 214, "Level by season")
    sheet.lines(65, 233, ["Upper weir at", "the old mill"])
    for x, baseline, text in [
        (205, 233, "1.5"),
        (305, 233, "2.5"),
        (65, 266, "Ford"),
        (205, 266, "0.4"),
        (305, 266, "0.9"),
    ]:
        sheet.line(x, baseline, text)
    [block] = read(sheet).blocks
    assert rows(block.table) == [
        ["Station", "Level by season", ""],
        ["Upper weir at the old mill", "1.5", "2.5"],
        ["Ford", "0.4", "0.9"],
    ]
    assert [cell.column_span for cell in block.table.cells if cell.row == 0] == [1, 2]


def test_a_boxed_paragraph_is_no_table():
    sheet = Sheet()
    sheet.grid([50, 550], [180, 260])
    sheet.paragraph(60, 200, prose(1))
    assert texts(read(sheet), "paragraph") == [prose(1)]


def test_a_cell_that_no_rule_parts_spans_its_rows():
    sheet = Sheet()
    sheet.grid([55, 215, 315, 415], [189, 205, 237, 253])
    rule(sheet, 221, 215, 415)
    set_rows(
        sheet, [["River", "Gauge", "Level"], ["", "Weir", "1.5"], ["", "Ford", "0.4"], ["Esk", "Quay", "2.2"]]
    )
    sheet.line(60, 224, "Tweed")
    [table] = tables(sheet)
    assert [(c.row, c.row_span) for c in table.cells if c.text == "Tweed"] == [(1, 2)]
    assert table.header_rows == 1


def test_rows_with_only_upright_rules_between_them_are_parted_by_their_figures():
    sheet = sheet_with(set_rows, GAUGES)
    sheet.grid([55, 215, 315, 415, 500], [189, 205, 269])
    assert grids(sheet) == [GAUGES]


def test_a_caption_and_a_note_inside_the_frame_stay_out_of_the_cells():
    sheet = sheet_with(boxed, GAUGES)
    sheet.grid([55, 500], [169, 289])
    sheet.line(60, 182, "Table 2. Levels in metres")
    sheet.line(60, 282, "Source: the river authority")
    table, note = read(sheet).blocks
    assert (table.text, rows(table.table)) == ("Table 2. Levels in metres", GAUGES)
    assert note.text == "Source: the river authority"


def test_a_frame_around_the_page_leaves_the_table_alone():
    sheet = sheet_with(boxed, GAUGES)
    sheet.grid([30, 570], [30, 770])
    sheet.paragraph(60, 400, prose(2))
    assert grids(sheet) == [GAUGES]


def test_a_wrapped_chinese_row_is_one_row():
    sheet = Sheet()
    sheet.grid([55, 135, 215, 295], [189, 205, 237])
    set_rows(
        sheet,
        [
            ["项目", "原因", "措施"],
            ["上游水位持续", "连续降雨超过", "加固堤坝并且"],
            ["上涨", "三天", "转移群众"],
        ],
        xs=(60, 140, 220),
    )
    assert grids(sheet) == [
        [["项目", "原因", "措施"], ["上游水位持续上涨", "连续降雨超过三天", "加固堤坝并且转移群众"]]
    ]


def test_a_word_that_runs_through_a_rule_is_two_cells():
    sheet = sheet_with(
        boxed, [["项目", "变动", "原因"], ["水位", "", ""], ["流量", "8.1%", "干旱"]], xs=(60, 220, 320)
    )
    sheet.line(290, 216, "12.5%连续降雨")
    assert grids(sheet)[0][1] == ["水位", "12.5%", "连续降雨"]


def test_a_statement_with_few_entries_keeps_its_empty_columns():
    grid = [["项目", "附注", "本期", "上期"], *([f"第{n}项", "", "", ""] for n in "一二三四五六七八九")]
    grid[4][3] = "1,250.00"
    assert grids(sheet_with(boxed, grid)) == [grid]


def test_rotated_headings_are_read_in_their_cells():
    sheet = sheet_with(boxed, GAUGES[1:], 216)
    sheet.grid([55, 215, 315, 415, 500], [150, 205])
    sheet.line(60, 200, "Station")
    for x, text in zip(XS[1:], GAUGES[0][1:], strict=True):
        sheet.words.append(Word(x, 170, x + 10, 200, text, 10, turns=1))
    document = read(sheet)
    assert [rows(block.table) for block in document.blocks] == [GAUGES]


def test_a_sideways_table_on_an_upright_page():
    lying = sheet_with(boxed, GAUGES, 400).content()
    lying = replace(lying, width=800, height=600).turn(3)
    sheet = Sheet()
    sheet.paragraph(60, 100, prose(3, 90))
    sheet.words += lying.words
    sheet.rules += lying.rules
    assert grids(sheet) == [GAUGES]
