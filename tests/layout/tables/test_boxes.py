import pytest

from chunkwright.layout.geometry import Rect
from tests.layout.tables.builders import GAUGES, boxed, grids, rule, set_rows, sheet_with, tables
from tests.layout.typeset import BOLD, REGULAR, Sheet, measure, rows

XS = (55, 135, 176, 217)


def narrow_table(cells, baseline=200, uprights=True):
    """Each cell is a list of lines."""
    sheet, ys = Sheet(), [baseline - 12]
    for row in cells:
        for x, lines in zip(XS, row, strict=False):
            sheet.lines(x + 5, ys[-1] + 12, lines)
        ys.append(ys[-1] + 6 + 12 * max(map(len, row)))
    if uprights:
        sheet.grid(XS, ys)
    for y in ys:
        rule(sheet, y, XS[0], XS[-1])
    return sheet


HEADER = [["项目"], ["本期"], ["上期"]]
LAST = [["其他"], ["12"], ["14"]]


@pytest.mark.parametrize("uprights", [True, False])
@pytest.mark.parametrize(
    "lines", [["872,4", "38,36", "4.00"], ["1,250,", "000.00"], ["-", "98,765", ",432.1"], ["(3,204", ".50)"]]
)
def test_an_amount_that_wraps_is_one_number(lines, uprights):
    sheet = narrow_table([HEADER, [["营业收入", "合计"], lines, lines], LAST], uprights=uprights)
    assert grids(sheet)[0][1:] == [["营业收入合计", *["".join(lines)] * 2], ["其他", "12", "14"]]


def test_a_full_line_wraps_even_where_both_halves_look_whole():
    sheet = narrow_table([HEADER, [["收入"], ["1234.5", "6"], ["100.0", "0%"]], LAST])
    assert grids(sheet)[0][1] == ["收入", "1234.56", "100.00%"]


@pytest.mark.parametrize("lines", [["1.5", "2"], ["95160", "95170"], ["-", "1.5"], ["12,5", "30"]])
def test_two_numbers_in_one_box_stay_two(lines):
    sheet = narrow_table([HEADER, [["收入"], lines, ["7"]], LAST])
    assert grids(sheet)[0][1][1].split() == lines


def test_an_amount_that_a_page_break_cuts_is_one_number():
    first = narrow_table([HEADER, LAST, [["收入"], ["1,250,"], ["7"]]], 660)
    second = narrow_table([[["合计"], ["000.00"], []], LAST], 110)
    assert grids(first, second)[0][2] == ["收入合计", "1,250,000.00", "7"]


def test_a_heading_that_wraps_in_its_box_is_one_cell():
    sheet = narrow_table([[["Name of", "Gauge"], ["Low", "Water"], ["High", "Water"]]], 690)
    assert grids(sheet) == [[["Name of Gauge", "Low Water", "High Water"]]]


def test_a_form_with_blanks_to_fill_in_is_a_table_without_a_header():
    labels = [["Company"], ["Street"], ["Town"], ["Telephone"]]
    sheet = sheet_with(set_rows, labels)
    sheet.grid([55, 160, 500], range(189, 260, 16))
    [table] = tables(sheet)
    assert (rows(table), table.header_rows) == (labels, 0)


def test_a_small_label_stays_with_the_value_under_it():
    sheet = Sheet()
    sheet.grid([55, 205, 355, 505], [200, 236, 272])
    fields = [["Keeper Reed", "Post Weir", "Depth 4 m"], ["Relief Lin", "Boat Heron", "Load 7 t"]]
    for top, row in zip((200, 236), fields, strict=True):
        for x, field in zip((60, 210, 360), row, strict=True):
            label, value = field.split(maxsplit=1)
            sheet.line(x, top + 10, label, 7)
            sheet.line(x, top + 28, value, 11)
    [table] = tables(sheet)
    assert (rows(table), table.header_rows) == (fields, 0)


def test_the_line_of_those_who_signed_is_no_row():
    sheet = Sheet()
    end = boxed(sheet, GAUGES)
    set_rows(sheet, [["Keeper: Reed", "Clerk: Lin", "Audit: Ford", "Chair: Wu"]], end)
    assert grids(sheet) == [GAUGES]


@pytest.mark.parametrize("lost", [(220, 250), (216, 314)])
def test_a_rule_with_a_gap_as_on_a_scan_still_parts_its_rows(lost):
    sheet = sheet_with(boxed, GAUGES)
    sheet.rules.remove(Rect(55, 221, 500, 221))
    rule(sheet, 221, 55, lost[0])
    rule(sheet, 221, lost[1], 500)
    assert grids(sheet) == [GAUGES]


def test_text_that_overflows_its_cell_stays_in_it():
    grid = [[*row] for row in GAUGES]
    grid[2][:2] = "", ""
    sheet = sheet_with(boxed, grid)
    name = "weir/upper/sluice/gate/gauge/log("
    end = sheet.line(219 - measure(name, 10), 232, name)  # past the rule at 215
    sheet.line(end, 232, "旧", spaced=False)
    sheet.line(223, 232, "0.47")
    assert grids(sheet)[0][2] == [f"{name}旧", *GAUGES[2][1:]]


@pytest.mark.parametrize("style", [REGULAR, BOLD])
def test_numbers_under_a_spanning_heading_name_its_columns(style):
    sheet = Sheet()
    sheet.line(220, 184, "Pump model", style=BOLD)
    sheet.grid([55, 215, 500], [173, 189])
    sheet.line(60, 200, "Valve model", style=style)
    fits = ("12", "14", "9") if style is BOLD else ("yes", "yes", "no")
    boxed(sheet, [["", "1.0", "1.2", "1.4"], *([f"Type {n}", *fits] for n in "ABC")])
    assert tables(sheet)[0].header_rows == 2
