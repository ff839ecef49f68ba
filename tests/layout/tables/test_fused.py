import pytest

from tests.layout.tables.builders import (
    GAUGES,
    PITCH,
    XS,
    boxed,
    flush_right,
    grids,
    rule,
    set_rows,
    sheet_with,
    three_line,
)
from tests.layout.typeset import BOLD, REGULAR, Sheet, read, texts

FLOWS = [["Outfall", *GAUGES[0][1:]], *([f"Sluice {n}", "3.10", "4.20", "5.30"] for n in "ABCD")]


def test_tables_side_by_side_are_two():
    both = [left + right for left, right in zip(GAUGES, FLOWS, strict=True)]
    sheet = sheet_with(set_rows, both, xs=(40, 130, 180, 230, 290, 380, 430, 480))
    assert sorted(grids(sheet)) == [FLOWS, GAUGES]


def test_tables_side_by_side_may_have_their_titles_over_their_headings():
    xs = (40, 130, 180, 230, 290, 380, 430, 480)
    years = ["", "2029", "2030", "2031"]
    body = [left + right for left, right in zip(GAUGES[1:], FLOWS[1:], strict=True)]
    sheet = sheet_with(three_line, [["Levels", "", "", "", "Flows"], years * 2, *body], xs=xs, x1=520)
    assert [table[-1] for table in grids(sheet)] == [GAUGES[-1], FLOWS[-1]]


def test_a_header_that_comes_again_starts_another_table():
    assert grids(sheet_with(three_line, GAUGES + FLOWS)) == [GAUGES, FLOWS]


def test_the_title_and_unit_between_stacked_tables_are_in_neither():
    sheet = sheet_with(three_line, [*GAUGES, ["流量表", "", "", "单位：万吨"], *FLOWS])
    assert grids(sheet) == [GAUGES, FLOWS]


def test_a_heading_parts_two_grids_of_the_same_columns():
    sheet = Sheet()
    end = boxed(sheet, GAUGES)
    sheet.line(60, end + 1, "2. Outfalls")
    boxed(sheet, FLOWS, end + 18)
    assert grids(sheet) == [GAUGES, FLOWS]


def test_a_boxed_title_parts_two_grids_of_different_columns():
    crews = [["Crew", "Bank", "Hours"], ["A", "North", "8"], ["B", "East", "6"]]
    sheet = Sheet()
    end = boxed(sheet, GAUGES)
    sheet.grid([55, 500], [end - 11, end + 5])
    sheet.line(240, end, "NIGHT CREWS")
    boxed(sheet, crews, end + 16, xs=(60, 180, 360))
    assert grids(sheet) == [GAUGES, crews]
    assert "NIGHT CREWS" in texts(read(sheet))


def test_a_ruled_table_leaves_room_for_an_unruled_one_beside_it():
    sheet = sheet_with(three_line, GAUGES, xs=(40, 130, 180, 230), x1=270)
    set_rows(sheet, FLOWS, 208, xs=(320, 410, 460, 510))
    assert sorted(grids(sheet)) == [FLOWS, GAUGES]


CREWS = [
    ["Crew", "Bank", "Shift", "Boat"],
    ["Ames", "North", "Day", "Tern"],
    ["Birk", "East", "Night", "Gull"],
]
COSTS = [["Work", "Hours", "Rate", "Cost"], ["Dredging", "12", "40", "480"], ["Mowing", "3", "20", "60"]]


def ruled_under(sheet, first, second, gap=0, style=BOLD, xs=XS, is_boxed=False):
    baseline = 200
    for grid, own in ((first, XS), (second, xs)):
        end = set_rows(sheet, grid[1:], set_rows(sheet, grid[:1], baseline, own, style=style), own)
        sheet.grid(
            [*(x - 5 for x in own), 500] if is_boxed else [55, 500], list(range(baseline - 11, end, PITCH))
        )
        baseline = end + gap


@pytest.mark.parametrize("is_boxed", [False, True])
@pytest.mark.parametrize("second", [CREWS, COSTS])
def test_a_second_header_in_the_type_of_the_first_starts_a_table(second, is_boxed):
    assert grids(sheet_with(ruled_under, GAUGES, second, is_boxed=is_boxed)) == [GAUGES, second]


def test_plain_names_over_figures_start_a_table_in_other_columns():
    narrow = [row[:3] for row in COSTS]
    sheet = sheet_with(ruled_under, GAUGES, narrow, style=REGULAR, xs=(60, 260, 400), is_boxed=True)
    assert grids(sheet) == [GAUGES, narrow]


def test_plain_names_over_figures_start_a_table_after_a_little_space():
    sheet = Sheet()
    set_rows(sheet, COSTS, set_rows(sheet, GAUGES) + 3)
    assert grids(sheet) == [GAUGES, COSTS]


@pytest.mark.parametrize(
    ("row", "style"),
    [
        (["Lower river", "", "", ""], BOLD),
        (["Total", "1.99", "1.13", "1.45"], BOLD),
        (["Read by", "Ames", "Birk", "Cole"], REGULAR),
    ],
)
def test_a_band_a_subtotal_or_a_row_of_words_parts_nothing(row, style):
    sheet = Sheet()
    end = set_rows(sheet, GAUGES[1:3], set_rows(sheet, GAUGES[:1], style=BOLD))
    set_rows(sheet, GAUGES[3:], set_rows(sheet, [row], end, style=style))
    assert grids(sheet) == [[*GAUGES[:3], row, *GAUGES[3:]]]


def test_tables_side_by_side_that_are_drawn_in_turn_are_two():
    longer = [*COSTS, *([f"Sluice {n}", "2", "30", "60"] for n in "ABCD")]
    sheet = sheet_with(set_rows, GAUGES, xs=(40, 130, 180, 230))
    set_rows(sheet, longer, xs=(280, 380, 430, 480))
    assert sorted(grids(sheet)) == [GAUGES, longer]


def test_a_second_column_of_words_parts_nothing():
    both = [left + right for left, right in zip(GAUGES, COSTS, strict=False)]
    assert grids(sheet_with(three_line, both, xs=(40, 130, 180, 230, 290, 380, 430, 480), x1=520)) == [both]


def test_two_grids_of_plain_words_with_a_little_space_between_are_two():
    boats = [["Boat", "Hull", "Mooring", "Use"], *([f"Skiff {n}", "Oak", "Quay", "Hire"] for n in "AB")]
    first = [*CREWS, ["Cole", "West", "Day", "Auk"]]
    assert grids(sheet_with(ruled_under, first, boats, 5, REGULAR, is_boxed=True)) == [first, boats]


@pytest.mark.parametrize("is_boxed", [False, True])
@pytest.mark.parametrize(
    ("above", "row", "below"),
    [
        (GAUGES[:3], ["Mill race", "Dry", "Closed", "Unread"], GAUGES[3:]),
        (
            CREWS,
            ["Cole", "West", "Late", "Auk"],
            [[name, "South", "Dawn", "Coot"] for name in ("Dale", "Eddy")],
        ),
    ],
)
def test_a_bold_row_of_words_among_rows_of_one_kind_parts_nothing(above, row, below, is_boxed):
    sheet = Sheet()
    end = set_rows(sheet, above[1:], set_rows(sheet, above[:1], style=BOLD))
    end = set_rows(sheet, below, set_rows(sheet, [row], end, style=BOLD))
    if is_boxed:
        sheet.grid([*(x - 5 for x in XS), 500], list(range(189, end, PITCH)))
    assert grids(sheet) == [[*above, row, *below]]


def touching(grid, bold, is_boxed=False, is_scan=False):
    sheet, end = Sheet(), 200
    for at, row in enumerate(grid):
        end = set_rows(sheet, [row], end, style=BOLD if at in bold else REGULAR)
    if is_boxed:
        sheet.grid([*(x - 5 for x in XS[: len(grid[0])]), 500], list(range(189, end, PITCH)))
    if is_scan:
        sheet.draw_row_by_row()
    return sheet


def figures(headings, labels):
    return [
        headings,
        *([label, *(f"{4**at}.{n}5" for n in range(len(headings) - 1))] for at, label in enumerate(labels)),
    ]


TOUCHING = {
    "figures": (GAUGES, figures(["Outfall", "Width", "Fall", "Flow"], ["Sluice", "Culvert"])),
    "one corner": (GAUGES, figures(["Station", "Width", "Fall", "Flow"], ["Sluice", "Culvert"])),
    "years": (
        figures(["项目", "2031年", "2030年"], ["仓储", "运输"]),
        figures(["项目", "2029年", "2028年"], ["租金", "燃料"]),
    ),
    "one column": (figures(["站点", "水深"], ["渡口", "河口"]), figures(["闸门", "流量"], ["东闸", "西闸"])),
    "kinds": (
        CREWS,
        [
            ["Boat name", "Type", "Owner", "Use"],
            ["Auk", "Skiff", "Dale", "Hire"],
            ["Coot", "Punt", "Eddy", "Mail"],
        ],
    ),
    "recurring words": (
        [
            ["班组", "河岸", "班次"],
            ["甲班", "北岸", "白班"],
            ["乙班", "北岸", "夜班"],
            ["丙班", "东岸", "白班"],
        ],
        [
            ["船只", "船体", "泊位"],
            ["海燕", "橡木", "码头"],
            ["白鹭", "橡木", "浮桥"],
            ["鱼鹰", "钢板", "码头"],
        ],
    ),
}


@pytest.mark.parametrize("is_boxed", [False, True])
@pytest.mark.parametrize("name", TOUCHING)
def test_bold_type_alone_marks_a_second_header(name, is_boxed):
    first, second = TOUCHING[name]
    assert grids(touching(first + second, (0, len(first)), is_boxed)) == [first, second]


def test_a_further_part_of_a_table_stays_under_its_unit():
    first, second = TOUCHING["years"]
    sheet = touching(first + second, (0, len(first)), is_boxed=True)
    sheet.line(430, 180, "单位：万元")
    assert grids(sheet) == [first + second]


@pytest.mark.parametrize(
    "row",
    [["小计", "1.99", "1.13", "1.45"], ["泵站", "不适用", "未披露", "无"], ["All", "Nil", "n/m", "Not read"]],
)
def test_a_bold_subtotal_or_row_without_figures_is_no_header(row):
    grid = [*GAUGES[:3], row, *GAUGES[3:]]
    assert grids(touching(grid, (0, 3), is_boxed=True)) == [grid]


def beside(left, right, gutter):
    """A scan of two tables under the same three rules, with their figures flush right."""
    sheet, x = Sheet(), 60
    for grid in (left, right):
        for at, (label, *cells) in enumerate(grid):
            sheet.line(x, 200 + PITCH * at, label)
            for column, text in enumerate(cells):
                flush_right(sheet, x + 100 + 50 * column, 200 + PITCH * at, text)
        x += 50 * len(grid[0]) + gutter
    for y in (189, 205, 189 + PITCH * max(len(left), len(right))):
        rule(sheet, y, 55, x - gutter + 5)
    sheet.draw_row_by_row()
    return sheet


REACHES = ["上游", "渡口", "镇桥", "河口", "磨坊"]
GATES = ["East gate", "West gate", "Sluice", "Culvert", "Siphon"]


@pytest.mark.parametrize(
    ("left", "right", "gutter"),
    [
        (figures(["河段", "水深"], REACHES), figures(["Gate", "Fall", "Flow"], GATES), 35),
        (figures(["河段", "水深"], REACHES[:3]), figures(["Gate", "Fall"], GATES), 12),
        (figures(["河段", "水深"], REACHES), figures(["Gate", "Fall"], GATES[:3]), 12),
        (figures(["Site", "Fall", "Flow"], REACHES), figures(["Site", "Fall", "Flow"], GATES), 12),
    ],
    ids=["wide gutter", "longer right", "longer left", "same headings"],
)
def test_tables_side_by_side_under_unbroken_rules_are_two(left, right, gutter):
    assert sorted(grids(beside(left, right, gutter))) == sorted([left, right])


def test_an_empty_column_parts_a_grid():
    left, right = figures(["河段", "水深"], REACHES), figures(["Gate", "Fall"], GATES)
    both = [[*one, "", *other] for one, other in zip(left, right, strict=True)]
    assert sorted(grids(sheet_with(boxed, both, xs=(60, 140, 220, 250, 340), x1=420))) == [right, left]


def test_a_column_of_names_amid_figures_parts_nothing():
    left, right = figures(["河段", "水深"], REACHES), figures(["Gate", "Fall"], GATES)
    assert grids(beside(left, right, 12)) == [[one + other for one, other in zip(left, right, strict=True)]]
