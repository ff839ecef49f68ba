import pytest

from tests.layout.typeset import BOLD, Sheet, prose, read, texts, wrap

FIRST = "河水在雨后上涨，各队把沙袋运到镇边的低堤上，" * 5 + "天黑前全部完成。"
SECOND = "次日水位回落，值班人员沿堤巡查并记录渗漏位置，" * 4 + "随后上报。"


def set_lines(sheet, lines, pitch, baseline=140, x=60):
    for number, line in enumerate(lines):
        sheet.line(x, baseline + number * pitch, line)
    return baseline + len(lines) * pitch


@pytest.mark.parametrize("pitch", [12, 26, 39])
def test_any_line_spacing_gives_the_same_paragraphs(pitch):
    sheet = Sheet()
    set_lines(sheet, wrap(FIRST, 480) + wrap(SECOND, 480), pitch)
    assert texts(read(sheet)) == [FIRST, SECOND]


def test_a_paragraph_spaced_wider_than_the_rest_of_its_page():
    sheet = Sheet()
    baseline = set_lines(sheet, wrap(FIRST * 3, 480), 12)
    set_lines(sheet, wrap(SECOND, 480), 26, baseline + 20)
    assert texts(read(sheet)) == [FIRST * 3, SECOND]


def test_characters_spread_over_a_grid_are_read_along_their_lines():
    sheet = Sheet()
    for row, line in enumerate(wrap(FIRST, 240)):
        for column, character in enumerate(line):
            sheet.line(60 + 20 * column, 140 + 18 * row, character)
    assert texts(read(sheet)) == [FIRST]


@pytest.mark.parametrize(
    "lines",
    [
        ["2.2.1 堤防目标", "2.2.2 运行环境", "2.2.3 巡查路线"],
        ["2.1 Upper weir", "2.2 Lower weir", "2.3 North lock"],
        ["渗漏情况说明", "未见异常"],
    ],
)
def test_short_lines_are_not_run_together(lines):
    sheet = Sheet()
    baseline = set_lines(sheet, lines, 12)
    set_lines(sheet, wrap(FIRST, 480), 12, baseline + 60)
    assert texts(read(sheet)) == [*lines, FIRST]


def test_a_narrow_column_beside_open_space_stays_whole():
    sheet, narrow = Sheet(), "各队把沙袋运到镇边的低堤上" * 4 + "。"
    baseline = set_lines(sheet, wrap(narrow, 150), 12)
    set_lines(sheet, wrap(FIRST, 480), 12, baseline + 60)
    assert texts(read(sheet)) == [narrow, FIRST]


def test_a_sidebars_figure_does_not_number_the_line_beside_it():
    sheet = Sheet()
    set_lines(sheet, wrap(FIRST, 300), 14, x=230)
    sheet.line(180, 154, "81.05", 8)
    assert FIRST in texts(read(sheet))


def test_a_terms_number_on_the_line_above_belongs_to_its_heading():
    sheet, baseline, terms = Sheet(), 140, ["堤防", "渗漏", "水位"]
    for number, term in enumerate(terms, 1):
        sheet.line(60, baseline, f"3.{number}")
        sheet.line(80, baseline + 16, term)
        baseline = sheet.lines(60, baseline + 32, wrap(FIRST, 460), indent=20) + 6
    assert texts(read(sheet), "heading") == ["3.1 堤防", "3.2 渗漏", "3.3 水位"]


def test_an_annexs_three_lines_are_one_heading():
    sheet = Sheet()
    for row, (x, line) in enumerate([(283, "附录 A"), (265, "（资料性附录）"), (270, "堤防巡查流程")]):
        sheet.line(x, 140 + 24 * row, line)
    set_lines(sheet, wrap(FIRST, 480), 12, 230)
    assert ["".join(text.split()) for text in texts(read(sheet), "heading")] == [
        "附录A（资料性附录）堤防巡查流程"
    ]


def test_a_sections_number_a_tab_away_from_its_title():
    sheet = Sheet()
    sheet.line(60, 140, "Item 6.", style=BOLD)
    sheet.line(170, 140, "Flood Risks", style=BOLD)
    sheet.paragraph(60, 180, prose(1))
    assert texts(read(sheet), "heading") == ["Item 6. Flood Risks"]


def test_a_subheading_right_under_a_numbered_heading_is_its_own():
    sheet = Sheet()
    sheet.line(60, 140, "C.2 Gauge Readings", style=BOLD)
    sheet.line(60, 155.5, "Standard Morning Rounds", style=BOLD)
    sheet.paragraph(60, 175, prose(1))
    assert texts(read(sheet), "heading") == ["C.2 Gauge Readings", "Standard Morning Rounds"]


@pytest.mark.parametrize(
    ("before", "between", "after"),
    [
        ("本年度各段堤防的巡查记录是否已经由上级主管部门审核", "□是 ☑否", "巡查记录未经审核。"),
        (f"{prose(1)} The level is", "h = q/w", f"when the gate is shut. {prose(2)}"),
    ],
)
def test_a_paragraph_is_not_joined_over_the_line_under_it(before, between, after):
    sheet = Sheet()
    baseline = sheet.paragraph(60, 140, before)
    sheet.line(60, baseline, between)
    sheet.paragraph(60, baseline + 22, after)
    assert texts(read(sheet)) == [before, between, after]
