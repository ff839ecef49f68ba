"""Rows that neither rules nor space part, and tables of long cells."""

import random

import pytest

from tests.layout.tables.builders import grids, rule
from tests.layout.tables.varied import CHINESE_PROSE
from tests.layout.typeset import BOLD, REGULAR, Sheet, prose, read, texts, wrap

SETTINGS = pytest.mark.parametrize("share", [0, 0.5, 1], ids=["top", "middle", "foot"])
SCANS = pytest.mark.parametrize("is_scan", [False, True], ids=["typed", "scan"])
STATEMENTS = {
    "en": [
        [["Item"], ["Paid"], ["Owed"]],
        [["Loans from the Northern", "Water Board"], ["1,204"], ["310"]],
        [["Fuel"], ["96"], ["12"]],
        [["Capital works"], [], []],
        [["Repairs to the Old Town", "Bridge and to the Lower", "Marsh"], ["4,310"], ["55"]],
        [["Rent"], ["720"], ["60"]],
        [["Other activities"], [], []],
        [["Wages"], ["2,118"], ["140"]],
        [["Grants from the Regional", "Flood Agency"], ["505"], ["18"]],
    ],
    "zh": [
        [["项目"], ["已付"], ["未付"]],
        [["向北部水务局借入的长", "期款项"], ["1,204"], ["310"]],
        [["燃料"], ["96"], ["12"]],
        [["基建工程"], [], []],
        [["老镇大桥和下游沼泽地", "泵站的维修以及加固费", "用"], ["4,310"], ["55"]],
        [["租金"], ["720"], ["60"]],
        [["其他业务活动"], [], []],
        [["工资"], ["2,118"], ["140"]],
        [["地区防汛机构拨付的专", "项补助"], ["505"], ["18"]],
    ],
}


def set_table(rows, xs, share=0, is_scan=False, is_ruled=False):
    """Each cell is a list of lines, and the rows stand no further apart than those."""
    sheet, baseline = Sheet(), 120
    for row in rows:
        tallest = max(map(len, row))
        for x, lines in zip(xs, row, strict=True):
            top = baseline + 12 * share * (tallest - len(lines))
            sheet.lines(x, top, lines, style=BOLD if row is rows[0] else REGULAR)
        baseline += 12 * tallest
        if is_ruled:
            rule(sheet, baseline - 9.5, 55, 560)
    if is_scan:
        sheet.draw_row_by_row()
    return sheet


def joined(rows, language):
    return [[(" " if language == "en" else "").join(lines) for lines in row] for row in rows]


@SETTINGS
@SCANS
@pytest.mark.parametrize("language", STATEMENTS)
def test_wrapped_labels_are_whole_and_bands_stand_alone(language, is_scan, share):
    rows = STATEMENTS[language]
    assert grids(set_table(rows, (60, 240, 320), share, is_scan)) == [joined(rows, language)]


@SCANS
def test_the_longest_label_is_a_band_if_the_others_are_indented_under_it(is_scan):
    rows = [["Item", "Paid"], ["Fuel", "96"], ["Rent", "720"], ["Works On The Old Town Bridge", ""]]
    rows += [["Stone", "410"], ["Timber", "55"], ["Iron", "38"]]
    sheet = Sheet()
    for at, (label, amount) in enumerate(rows):
        sheet.line(70 if at > 3 else 60, 120 + 12 * at, label)
        sheet.line(300, 120 + 12 * at, amount)
    if is_scan:
        sheet.draw_row_by_row()
    assert grids(sheet) == [rows]


def passage(chance, language, width):
    if language == "en":
        return wrap(prose(chance.random(), chance.randint(12, 45)), width)
    return wrap(CHINESE_PROSE[: chance.choice([22, 44, 57, 77, 93])] + "。", width)


@SCANS
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("language", STATEMENTS)
def test_labels_beside_long_cells_are_a_table(language, seed, is_scan):
    chance = random.Random(seed)
    head, *labels = {"en": ["Site", "Weir", "Ford", "Mill"], "zh": ["站点", "水坝", "渡口", "磨坊"]}[language]
    rows = [[[head], ["Notes" if language == "en" else "说明"]]]
    rows += [[[label], passage(chance, language, 200)] for label in labels]
    assert grids(set_table(rows, (60, 150), is_scan=is_scan)) == [joined(rows, language)]


@SCANS
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("language", STATEMENTS)
def test_two_columns_of_long_cells_between_rules_are_a_table(language, seed, is_scan):
    chance = random.Random(seed)
    rows = [[["Finding"], ["Reply"]] if language == "en" else [["检查发现"], ["回复"]]]
    rows += [[passage(chance, language, 200) for _ in range(2)] for _ in range(4)]
    assert grids(set_table(rows, (60, 310), is_scan=is_scan, is_ruled=True)) == [joined(rows, language)]


@SCANS
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("language", STATEMENTS)
def test_two_columns_of_prose_under_headings_are_no_table(language, seed, is_scan):
    chance, sheet = random.Random(seed), Sheet()
    for x, heading in zip(
        (60, 310), ("Floods", "Crews") if language == "en" else ("水情", "班组"), strict=True
    ):
        sheet.line(x, 120, heading, style=BOLD)
        baseline = 138
        for _ in range(4):
            baseline = sheet.lines(x, baseline, passage(chance, language, 200)) + 6
    if is_scan:
        sheet.draw_row_by_row()
    assert grids(sheet) == []
    assert texts(read(sheet), "paragraph")


def test_a_grid_whose_merged_cells_hold_long_phrases_is_a_table():
    phrase = "Ask the harbour office for the form that fits the kind of work in hand"
    sheet = Sheet()
    for x, heading in zip((60, 160, 300, 420), ("Change", "Request", "Plan", "Report"), strict=True):
        sheet.line(x, 120, heading, style=BOLD)
    for baseline, label in ((140, "Weir"), (160, "Ford")):
        sheet.line(60, baseline, label)
        sheet.line(160, baseline, phrase)
    sheet.grid([55, 155, 295, 415, 540], [106, 126])
    sheet.grid([55, 155, 540], [126, 146, 166])
    assert [row[:2] for row in grids(sheet)[0][1:]] == [["Weir", phrase], ["Ford", phrase]]


def test_a_further_paragraph_stays_in_its_cell():
    sheet, baseline = set_table([[["Name"], ["Age"], ["Post"]]], (60, 150, 200)), 136
    rows = [
        [name, str(40 + n), "Keeper of the weir", prose(n, 30)]
        for n, name in enumerate(["Ames", "Birk", "Cole"])
    ]
    for *cells, story in rows:
        for x, text in zip((60, 150, 200), cells, strict=True):
            sheet.line(x, baseline, text)
        baseline = sheet.paragraph(200, baseline + 20, story, 300)
    assert grids(sheet)[0][1:] == [[name, age, f"{post} {story}"] for name, age, post, story in rows]


def test_rows_from_the_page_before_are_no_header():
    carried = [[f"A.{n}", "Weir", "text", str(n + 7), "Upper"] for n in range(3)]
    rest = [[f"B.{n}", "Ford", "text", str(n + 3), "Lower"] for n in range(3)]
    sheet = set_table([[[]] * 5, *([[text] for text in row] for row in carried + rest)], range(60, 460, 80))
    for y in (122, 158.5, 195):
        rule(sheet, y)
    assert grids(sheet) == [carried + rest]


@SCANS
def test_a_line_that_fits_either_row_stays_with_the_one_above(is_scan):
    rows = [[["ORDER"], ["PURPOSE"], ["SUM"]]]
    rows += [[[f"W{n}"], ["TRAVEL", f"FARE TO THE WEIR OF {n}TH STREET"], [f"{n}0.50"]] for n in range(4, 9)]
    assert grids(set_table(rows, (60, 130, 330), is_scan=is_scan)) == [joined(rows, "en")]


@SCANS
def test_the_only_figure_of_a_row_may_be_centred_on_its_label(is_scan):
    labels = [["Loans from the northern", "water board"], ["Repairs to the old town", "bridge"]]
    labels += [["Fuel"], ["Rent"], ["Wages"]]
    rows = [[["Item"], ["Paid"]], *([label, [f"{n + 1},204"]] for n, label in enumerate(labels))]
    sheet = set_table(rows, (60, 240), 0.5, is_scan)
    sheet.words = [word._replace(style=REGULAR) for word in sheet.words]
    assert grids(sheet) == [joined(rows, "en")]
