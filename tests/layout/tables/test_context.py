import pytest

from tests.layout.tables.builders import GAUGES, boxed, set_rows, sheet_with, tables
from tests.layout.tables.test_continuation import FOOT, HEAD, MORE
from tests.layout.typeset import BOLD, Sheet, measure, prose, read, rows

SALES = [
    ["项目", "本期", "上期", "增减"],
    ["仓储", "8,412.50", "7,903.10", "6%"],
    ["运输", "6,120.25", "5,870.40", "4%"],
]


def told(*sheets):
    return [(block.text, rows(block.table)) for block in read(*sheets).blocks if block.table]


def test_the_preparer_the_period_and_the_unit_all_go_with_the_table():
    sheet = sheet_with(boxed, SALES, 300)
    sheet.line(60, 245, "编制单位：河西仓储公司")
    sheet.line(240, 262, "2024年3月31日")
    sheet.line(440, 280, "单位：元")
    [block] = read(sheet).blocks
    assert block.text.split("\n") == ["编制单位：河西仓储公司", "2024年3月31日", "单位：元"]


@pytest.mark.parametrize(("between", "unit"), [("按业务列示", "单位：元"), ("二、员工情况", "")])
def test_a_unit_reaches_over_a_short_line_but_not_over_a_heading(between, unit):
    sheet = sheet_with(boxed, SALES, 300)
    sheet.line(440, 250, "单位：元")
    sheet.line(60, 275, between)
    assert told(sheet) == [(unit, SALES)]


@pytest.mark.parametrize(("x", "baseline"), [(520, 282), (60, 352)], ids=["in the margin", "under"])
def test_a_unit_beside_or_under_the_table(x, baseline):
    sheet = sheet_with(boxed, SALES, 300)
    sheet.line(x, baseline, "单位：元")
    assert told(sheet) == [("单位：元", SALES)]


def test_a_unit_between_two_tables_is_the_lower_ones():
    sheet = sheet_with(boxed, GAUGES, 200)
    sheet.line(440, 286, "单位：元")
    boxed(sheet, SALES, 325)
    assert told(sheet) == [("", GAUGES), ("单位：元", SALES)]


def test_a_unit_in_the_first_row_is_no_header():
    [block] = read(sheet_with(boxed, [["编制单位：河西仓储", "", "", "单位：万元"], *SALES])).blocks
    assert block.text == "编制单位：河西仓储\n单位：万元"
    assert (rows(block.table), block.table.header_rows) == (SALES, 1)


def test_a_unit_that_heads_every_page_is_no_furniture():
    sheets = [sheet_with(boxed, SALES, 400) for _ in range(4)]
    for seed, sheet in enumerate(sheets):
        sheet.line(240, 40, "(Dollars in thousands)")
        sheet.paragraph(60, 150, prose(seed, 80), width=440)
    assert told(*sheets) == [("(Dollars in thousands)", SALES)] * 4
    assert not read(*sheets).set_aside


@pytest.mark.parametrize("line", ["Table 4. Levels", "(in millions)"])
def test_a_line_at_the_foot_of_a_page_goes_with_the_next_pages_table(line):
    first = Sheet()
    first.paragraph(60, 500, prose(1, 80), width=440)
    first.line(60, 690, line)
    _, block = read(first, sheet_with(boxed, GAUGES, HEAD)).blocks
    assert (block.text, block.pages, block.caption_below) == (line, (1, 2), False)


@pytest.mark.parametrize(("later", "count"), [("单位：元", 1), ("单位：万元", 2), ("2023年度", 2)])
def test_another_unit_or_period_starts_another_table(later, count):
    first, second = sheet_with(boxed, GAUGES, FOOT), sheet_with(boxed, GAUGES[:1] + MORE, HEAD + 40)
    first.line(440, FOOT - 20, "单位：元")
    second.line(440, HEAD + 20, later)
    found = told(first, second)
    assert [text for text, _ in found] == ["单位：元", later][:count]


def test_a_form_goes_on_in_fewer_columns():
    xs = (60, 130, 200, 270, 340, 410)
    grid = [["Post", "May", "June", "July", "Low", "High"], *[[f"P{n}", *["1.5"] * 5] for n in range(4)]]
    notes = [["Read by", "the lock keeper"], ["Checked by", "the harbour office"]]
    [table] = tables(sheet_with(boxed, grid, FOOT, xs), sheet_with(boxed, notes, HEAD, (60, 200)))
    assert [(cell.text, cell.column_span) for cell in table.cells[-2:]] == [
        ("Checked by", 2),
        ("the harbour office", 4),
    ]


def test_a_rare_running_header_does_not_end_a_table():
    sheets = [sheet_with(boxed, GAUGES, FOOT), sheet_with(boxed, MORE, HEAD), *(Sheet() for _ in range(8))]
    for seed, sheet in enumerate(sheets[2:]):
        sheet.paragraph(60, 150, prose(seed, 60), width=440)
    sheets[1].line(420, 80, "RW 12-2019")
    sheets[9].line(420, 80, "RW 12-2019")
    assert told(*sheets) == [("", GAUGES + MORE)]


@pytest.mark.parametrize(
    "first",
    [
        ["股东总数", "3,807", "优先股股东", "0"],
        ["1", "Speed", "BYTE", "in knots"],
        ["Dues", "1,204.50", "n/a", "due"],
    ],
)
def test_a_row_of_data_is_no_header(first):
    [table] = tables(
        sheet_with(boxed, [first, ["Two", "Depth", "WORD", "in feet"], ["Three", "Tide", "BYTE", "high"]])
    )
    assert table.header_rows == 0


def test_wrapped_headings_alone_at_the_foot_head_the_next_page():
    first = Sheet()
    first.grid([55, 215, 315, 415, 500], [660, 715])
    first.line(60, 692, "站名")
    for x, top, lines in (
        (220, 686, ["春季水", "位"]),
        (320, 680, ["夏季", "最高", "水位"]),
        (420, 674, "秋季水位"),
    ):
        for at, text in enumerate(lines):
            first.line(x, top + 12 * at, text)
    [table] = tables(first, sheet_with(boxed, MORE, HEAD))
    assert (rows(table), table.header_rows) == ([["站名", "春季水位", "夏季最高水位", "秋季水位"], *MORE], 1)


@pytest.mark.parametrize("unit", ["(in thousands, except percentages)", "（单位：万元，比例除外）"])
def test_a_unit_centred_under_the_headings_spans_every_amount(unit):
    xs = (60, 200, 270, 340, 410)
    sheet = sheet_with(set_rows, [["", "2031", "2030", "2029", "2028"]], xs=xs, style=BOLD)
    sheet.line(317 - measure(unit, 8) / 2, 214, unit, 8, BOLD)
    set_rows(
        sheet, [[name, "1,204", "3,310", "5,096", "7,012"] for name in ("Weir", "Ford", "Mill")], 230, xs
    )
    (table,) = tables(sheet)
    assert [(c.column, c.column_span) for c in table.cells if c.text == unit] == [(1, 4)]
