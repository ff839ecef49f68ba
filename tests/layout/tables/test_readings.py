from collections import Counter

import pytest

from chunkwright.layout.geometry import Rect
from tests.layout.tables.builders import GAUGES, boxed, flush_right, grids, rule, set_rows, sheet_with, tables
from tests.layout.tables.varied import CHINESE_PROSE, varied_table
from tests.layout.typeset import BOLD, Sheet, measure, prose, read, texts

TITLES = [
    "Floods of the past",
    "The weirs",
    "Gauges and how to read them",
    "Crews",
    "Costs",
    "What comes next",
]


def two_columns_between_running_rules(sheet):
    for x in (55, 310):
        sheet.paragraph(x, 80, prose(x, 200), width=235)
    sheet.draw_row_by_row()
    for y in (66, 330):
        rule(sheet, y, 55, 545)


def contents(sheet):
    set_rows(sheet, [[str(n), title, str(7 * n)] for n, title in enumerate(TITLES, 1)], xs=(60, 90, 480))


def contents_with_leaders_out_of_order(sheet):
    set_rows(
        sheet, [[title.ljust(75, "."), str(n * 37 % 50)] for n, title in enumerate(TITLES, 1)], xs=(60, 480)
    )


def index(sheet):
    for x in (60, 220, 380):
        sheet.line(x, 184, "A", style=BOLD)
        set_rows(sheet, [[f"{title.split()[-1]}, {x + n}"] for n, title in enumerate(TITLES)], xs=(x,))


def numbered_list(sheet):
    set_rows(sheet, [[f"{n}.", title] for n, title in enumerate(TITLES, 1)], xs=(60, 90))


def references_in_two_columns(sheet):
    entry = "Reed A. On the rise of rivers. 2031."
    set_rows(sheet, [[f"[{n}]", entry, f"[{n + 6}]", entry] for n in range(1, 7)], xs=(50, 80, 310, 340))


def equations(sheet):
    set_rows(sheet, [[f"q{n}", f"= a h + {n}", f"({n})"] for n in range(1, 5)], xs=(200, 230, 500))


def matrix(sheet):
    set_rows(sheet, [["1", "0", "2"], ["0", "1", "5"], ["3", "0", "1"]], xs=(260, 290, 320))


def authors(sheet):
    people = [["Ann Reed", "Bo Lin", "Cy Ford"], ["River Institute"] * 3, ["a@example.org"] * 3]
    set_rows(sheet, people, xs=(80, 240, 400), pitch=12)


def offices(sheet):
    set_rows(sheet, [["North", "South", "East"]], 184, (60, 220, 380), style=BOLD)
    fields = [[f"{name}: {n}4 Mill Lane" for n in range(3)] for name in ("Post", "Goods", "Calls", "Bills")]
    set_rows(sheet, fields, xs=(60, 220, 380))


def bar_chart(sheet):
    for step in range(5):
        rule(sheet, 200 + 20 * step, 100, 400)
        sheet.line(80, 203 + 20 * step, str(90 - 20 * step))
    for n, height in enumerate((62, 66, 43, 47)):
        x = 120 + 70 * n
        sheet.shade(x, 280 - height, x + 30, 280, 0x3366CC)
        sheet.line(x + 10, 277 - height, str(height + 10))
        sheet.line(x + 5, 294, str(2030 + n))


def loosely_justified_lines(sheet):
    words = [["gauges", "showed", "that", "levels", "rose"], ["nearly", "twelve", "45%", "within", "days"]]
    set_rows(sheet, words, xs=(60, 100, 140, 170, 210), pitch=12)


@pytest.mark.parametrize(
    "draw",
    [
        two_columns_between_running_rules,
        contents,
        contents_with_leaders_out_of_order,
        index,
        numbered_list,
        references_in_two_columns,
        equations,
        matrix,
        authors,
        offices,
        bar_chart,
        loosely_justified_lines,
    ],
)
def test_is_no_table(draw):
    assert grids(sheet_with(draw)) == []


def test_rising_counts_under_a_header_are_no_contents():
    sheet = Sheet()
    set_rows(sheet, [["Work", "Days"]], 184, style=BOLD)
    set_rows(sheet, [[title, str(7 * n)] for n, title in enumerate(TITLES, 1)])
    assert len(grids(sheet)[0]) == 7


def test_few_of_many_small_tables_are_missed_or_misread():
    right = Counter()
    for seed in range(300):
        sheet, grid, design = varied_table(seed)
        found = [[[text for text in row if text] for row in table] for table in grids(sheet)]
        right[design.style == "grid", found == [[[text for text in row if text] for row in grid]]] += 1
    assert right[True, False] == 0
    assert right[False, True] > 0.84 * (right[False, True] + right[False, False])


def test_ticked_lines_between_two_grids_are_no_table():
    sheet = Sheet()
    end = boxed(sheet, GAUGES, 120)
    lines = [["三、", "水位情况"], ["□适用", "√不适用"], ["四、", "流量情况"], ["√适用", "□不适用"]]
    end = set_rows(sheet, lines, end + 8, xs=(60, 102))
    boxed(sheet, GAUGES, end + 8)
    assert grids(sheet) == [GAUGES, GAUGES]


@pytest.mark.parametrize("side_first", [True, False])
def test_a_front_page_with_a_sidebar_keeps_its_prose(side_first):
    sheet, text = Sheet(), CHINESE_PROSE * 3
    facts = [["收盘价", "81.05"], ["总股本", "361"], ["流通股", "321"], ["总市值", "292"], ["换手率", "1.2%"]]
    steps = [
        lambda: set_rows(sheet, facts, 130, xs=(50, 150), pitch=12),
        lambda: sheet.paragraph(210, 130, text, 340),
    ]
    for step in steps if side_first else reversed(steps):
        step()
    for y in (115, 262):
        rule(sheet, y, 45, 555)
    assert texts(read(sheet), "paragraph") == [text]
    assert grids(sheet) == [facts]


def test_terms_beside_their_wrapped_definitions_are_a_table():
    sheet, baseline = Sheet(), 120
    terms = [[title.split()[-1].capitalize(), prose(n, 25)] for n, title in enumerate(TITLES)]
    for term, definition in terms:
        sheet.line(60, baseline, term)
        baseline = sheet.paragraph(180, baseline, definition, 340)
    assert grids(sheet) == [terms]


def test_rules_down_the_gutters_make_plain_words_a_table():
    crews = [
        ["Crew", "Boat", "Base"],
        ["Red", "Otter", "Mill"],
        ["Blue", "Heron", "Ford"],
        ["Grey", "Pike", "Dam"],
    ]
    sheet = Sheet()
    end = set_rows(sheet, crews)
    sheet.rules += [Rect(x, 189, x, end - 11) for x in (55, 215, 315, 400)]
    assert grids(sheet) == [crews]


def test_numbered_names_and_codes_are_a_table_without_the_box_beside_them():
    reaches = [[f"{n}.", f"{letter}ton Reach", f"RV{letter}"] for n, letter in enumerate("ABCDEFGHIJ", 1)]
    sheet = Sheet()
    set_rows(sheet, reaches, xs=(60, 90, 240))
    set_rows(sheet, [[title] for title in TITLES[:4]], 216, xs=(380,))
    assert grids(sheet) == [reaches]
    assert tables(sheet)[0].header_rows == 0


def test_declarations_in_source_code_are_no_table():
    fields = [[f"gauge{letter}", "Integer,", "--level"] for letter in "ABCDEFGHIJ"]
    assert grids(sheet_with(set_rows, fields)) == []


def test_a_sidebars_facts_are_a_table_without_the_contacts_over_them():
    sheet = Sheet()
    set_rows(sheet, [["联系人：张三", "联系人：李四"]], 150, (60, 200), style=BOLD)
    set_rows(sheet, [["north-12", "south-34"], ["A100", "B200"]], 162, (60, 200), pitch=12)
    sheet.line(60, 194, "基本情况", 13)
    facts = [
        ["库容", "320 万方"],
        ["坝高", "41.5 米"],
        ["坝长", "280 米"],
        ["最大一日来水量", "120/135 万方"],
        ["最近三月供水量", "1205.5 万方"],
    ]
    for n, (label, _) in enumerate(facts):
        sheet.line(60, 210 + 12 * n, label)
    for n, (_, value) in enumerate(facts):
        flush_right(sheet, 290, 210 + 12 * n, value)
    [table] = grids(sheet)
    wanted = [[label, value.replace(" ", "")] for label, value in facts]
    assert [[label, value.replace(" ", "")] for label, value in table] == wanted


def test_a_listings_loose_words_under_a_heading_are_no_table():
    sheet = Sheet()
    sheet.line(60, 184, "A.2 Orders", style=BOLD)
    for baseline, words in (
        (206, "Read the gauge at dawn write down levels"),
        (218, "(and ring up the crews on duty today)"),
    ):
        x = 60
        for word in words.split():
            x = sheet.line(x, baseline, word) + 8
    sheet.line(60, 240, "Table 4: Levels")
    for y in (170, 195, 224):
        rule(sheet, y)
    assert grids(sheet) == []


def test_a_captions_second_line_and_a_page_number_stay_out_of_the_table():
    sheet = Sheet()
    sheet.lines(
        60,
        168,
        ["Table 1. Levels at the four gauges in each season, of which the marked ones", "were estimated."],
    )
    sheet.line(530, 176, "7")
    set_rows(sheet, GAUGES)
    assert grids(sheet) == [GAUGES]


def test_an_amount_close_after_words_has_its_own_cell():
    debts = [
        ["Debtor", "Age", "Provision"],
        *([name, "Overdue", "28,840,228.28"] for name in ("Mill", "Ford", "Dam")),
    ]
    xs = (60, 220, 226.5 + measure("Overdue", 10))
    sheet = sheet_with(set_rows, debts, xs=xs)
    for y in (189, 205, 253):
        rule(sheet, y)
    assert grids(sheet) == [debts]


def test_prose_over_a_table_is_not_boxed_by_the_rules_of_a_sidebar():
    sheet, text = Sheet(), CHINESE_PROSE * 6
    top = sheet.paragraph(45, 130, text, 340) + 10
    figures = [["项目", "2023", "2024", "2025"], *[["收入", "5,805", "6,671", "7,670"]] * 5]
    set_rows(sheet, figures, top + 14, xs=(45, 190, 260, 330), pitch=16)
    for baseline in range(130, int(top) - 40, 36):
        sheet.line(410, baseline, "维持评级")
    sheet.grid([402], [110, top + 110])
    sheet.rules[1:] = []
    for y, x0, x1 in ((110, 35, 560), (167, 402, 560), (230, 402, 560), (top + 102, 35, 402)):
        rule(sheet, y, x0, x1)
    assert text in texts(read(sheet), "paragraph")


def test_numbered_sections_under_a_numbered_chapter_are_contents():
    sheet = Sheet()
    entries = [("2", 60, 78), ("2.1", 78, 104), ("2.1.1", 104, 140), ("2.1.2", 104, 140)]
    for n, (number, *xs) in enumerate(entries):
        set_rows(sheet, [[number, TITLES[n], str(20 + n)]], 200 + 13 * n, xs=(*xs, 480))
    assert grids(sheet) == []


@pytest.mark.parametrize(("baseline", "running"), [(112, 80), (700, 796)])
def test_the_running_line_of_a_page_is_no_row(baseline, running):
    sheet = sheet_with(set_rows, GAUGES[1:], baseline, xs=(60, 160, 230, 300), pitch=21)
    set_rows(sheet, [["River Board", "Annual survey", "17"]], running, xs=(60, 225, 520))
    assert grids(sheet) == [GAUGES[1:]]


def test_a_total_set_apart_at_the_foot_of_a_page_is_a_row():
    sheet = sheet_with(
        set_rows, [["Work", "Days"], *([title, "7"] for title in TITLES[:3]), ["Pumps", "2"]], 700
    )
    set_rows(sheet, [["Total", "23"]], 792)
    assert grids(sheet)[0][-1] == ["Total", "23"]
