import random

import pytest

from tests.layout.tables.builders import (
    GAUGES,
    flush_right,
    grids,
    rule,
    set_rows,
    sheet_with,
    tables,
    three_line,
)
from tests.layout.typeset import BOLD, Sheet, prose, read, rows, texts


def shaded(sheet, grid):
    set_rows(sheet, grid)
    for top in (205, 237):
        sheet.shade(55, top, 500, top + 16)


@pytest.mark.parametrize("draw", [three_line, shaded, set_rows])
def test_a_table_between_paragraphs(draw):
    sheet = Sheet()
    sheet.paragraph(60, 130, prose(1))
    draw(sheet, GAUGES)
    sheet.paragraph(60, 292, prose(2))
    document = read(sheet)
    assert [(rows(b.table), b.table.header_rows) for b in document.blocks if b.table] == [(GAUGES, 1)]
    assert texts(document, "paragraph") == [prose(1), prose(2)]


@pytest.mark.parametrize("seed", range(5))
def test_boxes_that_jitter_as_after_ocr(seed):
    sheet, noise = sheet_with(set_rows, GAUGES), random.Random(seed)
    for at, word in enumerate(sheet.words):
        dx, dy, size = noise.uniform(-1, 1), noise.uniform(-1, 1), noise.uniform(9.3, 10.7)
        sheet.words[at] = word._replace(
            x0=word.x0 + dx, x1=word.x1 + dx, top=word.top + dy, bottom=word.bottom + dy, size=size
        )
    assert grids(sheet) == [GAUGES]


def test_a_table_in_one_column_leaves_the_other_alone():
    sheet = Sheet()
    sheet.paragraph(50, 150, prose(1, 140), width=230)
    set_rows(sheet, GAUGES, xs=(310, 400, 450, 500), pitch=12)
    assert grids(sheet) == [GAUGES]


def test_a_header_of_two_tiers_with_wrapped_headings():
    sheet = Sheet()
    sheet.line(282, 200, "Mean level")
    set_rows(sheet, [["", "Early", "Late", "Peak"], ["Station", "spring", "summer", "flow"]], 216, pitch=12)
    end = set_rows(sheet, GAUGES[1:], 246)
    for y in (189, 234, end - 11):
        rule(sheet, y)
    rule(sheet, 205, 215, 400)
    [table] = tables(sheet)
    assert table.header_rows == 2
    assert [(c.text, c.row, c.row_span, c.column_span) for c in table.cells[:5]] == [
        ("Station", 0, 2, 1),
        ("Mean level", 0, 1, 2),
        ("Peak flow", 0, 2, 1),
        ("Early spring", 1, 1, 1),
        ("Late summer", 1, 1, 1),
    ]


def test_a_financial_statement():
    sheet = Sheet()
    sheet.line(378, 172, "Years ended")
    set_rows(sheet, [["2031", "2030"]], 186, xs=(360, 440))
    sheet.line(60, 200, "Revenue:")
    entries = [("Tolls", "1,204", "987"), ("Moorings", "(36)", "12"), ("Total revenue", "1,168", "999")]
    for baseline, (label, *amounts) in zip((214, 228, 242), entries, strict=True):
        end = sheet.line(70, baseline, label)
        sheet.line(end + 2, baseline, "." * int((310 - end) / 5))
        for x, amount in zip((390, 470), amounts, strict=True):
            if label != "Moorings":
                sheet.line(x - 60, baseline, "$")
            flush_right(sheet, x, baseline, amount)
    for y in (176, 190, 232, 246):
        rule(sheet, y, 328, 472)
    [table] = tables(sheet)
    assert rows(table) == [
        ["", "Years ended", ""],
        ["", "2031", "2030"],
        ["Revenue:", "", ""],
        ["Tolls", "$ 1,204", "$ 987"],
        ["Moorings", "(36)", "12"],
        ["Total revenue", "$ 1,168", "$ 999"],
    ]
    assert table.header_rows == 2


def test_labels_wrap_before_and_after_their_figures():
    lines = [["Item", "Cost", "Share"], ["Repairs to the sluice and", "", ""], ["its gates", "410", "20%"]]
    lines += [["Dredging below the old", "830", "41%"], ["stone bridge", "", ""], ["Wages", "790", "39%"]]
    assert grids(sheet_with(three_line, lines)) == [
        [
            ["Item", "Cost", "Share"],
            ["Repairs to the sluice and its gates", "410", "20%"],
            ["Dredging below the old stone bridge", "830", "41%"],
            ["Wages", "790", "39%"],
        ]
    ]


def test_figures_centred_on_wrapped_labels():
    sheet = sheet_with(set_rows, [["Item", "Cost", "Share"]], 180)
    grid = [
        ["Repairs to the sluice", "410", "20%"],
        ["Dredging of the basin", "830", "41%"],
        ["Wages of the keepers", "790", "39%"],
    ]
    for baseline, (label, *figures) in zip((200, 227, 254), grid, strict=True):
        first, _, last = label.rpartition(" ")
        sheet.lines(60, baseline, [first, last])
        set_rows(sheet, [["", *figures]], baseline + 6)
    assert grids(sheet)[0][1:] == grid


def test_a_section_heading_is_not_the_start_of_its_first_entry():
    sheet = sheet_with(
        three_line, [["Item", "Cost"], ["Works along the lower river", ""], ["", "410"], ["", "830"]]
    )
    set_rows(sheet, [["Sluice"], ["Basin"]], 232, xs=(70,))
    assert [row[0] for row in grids(sheet)[0]] == ["Item", "Works along the lower river", "Sluice", "Basin"]


def test_rows_of_words_between_the_rules_of_groups():
    group = [[f"Crew {n}", "North", "Sand", "Night"] for n in "ABCD"]
    grid = [["Crew", "Bank", "Load", "Shift"], *group, *group, *group]
    sheet = sheet_with(three_line, grid)
    for y in (269, 333):
        rule(sheet, y)
    assert grids(sheet) == [grid]


def test_words_alone_make_a_table_under_a_bold_header():
    grid = [["Crew", "Bank", "Load"], *([f"Crew {n}", "North", "Sand"] for n in "ABCD")]
    sheet = sheet_with(set_rows, grid[:1], style=BOLD)
    set_rows(sheet, grid[1:], 216)
    assert grids(sheet) == [grid]


def test_a_chinese_three_line_table_with_its_caption_and_unit():
    grid = [["站点", "春季", "夏季"], ["上游", "1.52", "0.91"], ["渡口", "0.47", "0.22"]]
    sheet = sheet_with(three_line, grid)
    sheet.line(230, 168, "表1 各站水位")
    sheet.line(450, 184, "单位：米")
    [block] = read(sheet).blocks
    assert (block.text, rows(block.table)) == ("表1 各站水位\n单位：米", grid)


def test_a_sentence_parts_two_tables_of_one_width():
    sheet = Sheet()
    end = three_line(sheet, GAUGES)
    sheet.line(60, end + 6, "The levels of the year before were as follows:")
    three_line(sheet, GAUGES, end + 30)
    assert grids(sheet) == [GAUGES, GAUGES]


def test_a_typed_rule_is_no_cell():
    sheet = sheet_with(set_rows, GAUGES[:1], 184)
    sheet.line(60, 200, "-" * 80)
    set_rows(sheet, GAUGES[1:], 216)
    assert grids(sheet) == [GAUGES]


def test_lines_drawn_as_one_cell_are_one_cell_whatever_their_capitals():
    grid = [["Ann Reed", "North Bank", "12"], ["Bo Lin", "Old Mill", "14"], ["Cy Ford", "Town Quay", "9"]]
    sheet = sheet_with(set_rows, [["Keeper", "Post", "Years"]], 184)
    for number, row in enumerate(grid):
        for x, text in zip((60, 220, 320), row, strict=True):
            sheet.lines(x, 200 + 24 * number, text.split())
    for y in (172, 189, 266):
        rule(sheet, y)
    assert grids(sheet)[0][1:] == grid


def test_headings_that_share_a_rule_span_their_own_columns():
    xs = (60, 200, 250, 300, 350, 400, 450)
    sheet = sheet_with(set_rows, [["2031", "2030"]], 184, (250, 400))
    set_rows(
        sheet,
        [["", *["Cost", "Wear", "Left"] * 2], *[[name, *["1.10"] * 6] for name in ("Weir", "Ford", "Quay")]],
        xs=xs,
    )
    for y in (189, 205):
        rule(sheet, y, 195, 475)
    [table] = tables(sheet)
    assert [(c.text, c.column, c.column_span) for c in table.cells[:2]] == [("2031", 1, 3), ("2030", 4, 3)]


def test_a_wrapped_label_centred_on_a_group_spans_its_rows():
    labels = ["", "Upper", "Reaches", "", "Coast"]
    body = [[label, f"Post {n}", "1.10", "2.20"] for n, label in enumerate(labels)]
    sheet = sheet_with(three_line, [["Stretch", "Post", "Low", "High"], *body])
    rule(sheet, 269)
    [table] = tables(sheet)
    assert [(c.text, c.row, c.row_span) for c in table.cells if c.column == 0][1:] == [
        ("Upper Reaches", 1, 4),
        ("Coast", 5, 1),
    ]


def test_a_column_of_running_text_under_the_header_belongs_to_the_table():
    sheet = sheet_with(set_rows, [["Post", "Low", "High", "Remarks"]], 184, (60, 140, 200, 260), style=BOLD)
    remark = ["The crew moved sand to the low bank", "after the gauge rose near the town."]
    for number in range(4):
        set_rows(sheet, [[f"Weir {number}", "1.10", "2.20"]], 200 + 28 * number, (60, 140, 200))
        sheet.lines(260, 200 + 28 * number, remark)
    assert grids(sheet)[0][1:] == [[f"Weir {n}", "1.10", "2.20", " ".join(remark)] for n in range(4)]


def test_chinese_names_of_one_length_are_labels_and_not_prose():
    grid = [
        ["单位", "本期", "上期"],
        *([f"第{n}河段堤防养护管理有限公司", "1.10", "2.20"] for n in "一二三四五六"),
    ]
    assert grids(sheet_with(set_rows, grid, xs=(60, 260, 360))) == [grid]


def test_rows_in_lower_case_are_not_one_wrapped_row():
    grid = [["mode", "gates", "effect"], ["calm", "2 gates", "none"]]
    grid += [
        ["press once", "3 gates", "15% more than the usual"],
        ["press twice", "1 gate", "15% less than the usual"],
    ]
    assert grids(sheet_with(three_line, grid)) == [grid]


def test_the_lower_tier_of_a_header_needs_no_rule_under_it():
    xs = (60, 110, 170, 230, 290, 350, 410)
    sheet = sheet_with(set_rows, [["2031", "2030"]], 184, (170, 350))
    body = [[name, *["1,250.00"] * 6] for name in ("Weir", "Ford", "Quay")]
    set_rows(sheet, [["", *["Cost", "Wear", "Left"] * 2], *body], xs=xs)
    rule(sheet, 189, 100, 275)
    rule(sheet, 189, 280, 470)
    [table] = tables(sheet)
    assert table.header_rows == 2
    assert [(c.text, c.column_span) for c in table.cells[:2]] == [("2031", 3), ("2030", 3)]
