import pytest

from chunkwright.layout.geometry import Rect
from tests.layout.typeset import BOLD, Sheet, prose, read, texts


def small_table(sheet, top):
    sheet.grid([60, 200, 340], [top, top + 20, top + 40])
    for row, cells in enumerate([("Reach", "Cost"), ("Upper", "12")]):
        for column, text in enumerate(cells):
            sheet.line(65 + 140 * column, top + 14 + 20 * row, text)


def test_a_charts_labels_stay_together_and_out_of_paragraphs():
    sheet = Sheet()
    sheet.paragraph(60, 170, prose(1))
    sheet.rules += [Rect(100, 250, 100, 400), Rect(100, 400, 400, 400)]
    for number, (name, level) in enumerate([("North", 60), ("South", 130), ("East", 95)]):
        sheet.shade(120 + 90 * number, 400 - level, 170 + 90 * number, 400, 0x3366CC)
        sheet.line(130 + 90 * number, 412, name, 8)
        sheet.line(80, 400 - 70 * number, str(10 * number), 8)
    sheet.line(60, 440, "Figure 1. Levels by gauge", 9)
    sheet.paragraph(60, 470, prose(2))
    assert [(block.kind, block.text) for block in read(sheet).blocks] == [
        ("paragraph", prose(1)),
        ("figure", "20\n10\n0\nNorth South East"),
        ("caption", "Figure 1. Levels by gauge"),
        ("paragraph", prose(2)),
    ]


def test_headings_beside_icons_are_no_figure():
    sheet = Sheet()
    for number in range(5):
        top = 170 + 70 * number
        sheet.curves += [Rect(60, top + shift, 110, top + shift + 30) for shift in (0, 15, 30)]
        sheet.line(120, top + 10, f"Step {'ABCDE'[number]}", 10, BOLD)
        sheet.paragraph(120, top + 26, prose(number, 40), 400)
    assert texts(read(sheet), "heading") == [f"Step {letter}" for letter in "ABCDE"]


@pytest.mark.parametrize("lines", [["Table 1. Costs", "(in thousands)"], ["表1 费用", "单位：万元"]])
def test_a_table_carries_its_caption_and_unit_line(lines):
    sheet = Sheet()
    sheet.line(60, 200, lines[0], 10, BOLD)
    sheet.line(270, 216, lines[1], 8)
    small_table(sheet, 222)
    [block] = read(sheet).blocks
    assert (block.kind, block.text) == ("table", "\n".join(lines))


@pytest.mark.parametrize("below", [False, True])
def test_a_caption_between_two_tables_goes_to_its_own(below):
    sheet = Sheet()
    for number, top in enumerate([220, 300], 1):
        small_table(sheet, top)
        sheet.line(60, top + (58 if below else -10), f"Table {number}. Costs")
    document = read(sheet)
    assert texts(document, "table") == ["Table 1. Costs", "Table 2. Costs"]
    assert document.to_markdown().startswith("|" if below else "Table 1")


def test_a_label_in_its_own_box_joins_its_caption():
    sheet = Sheet()
    sheet.line(60, 206, "Figure 4", 10, BOLD)
    sheet.lines(130, 200, ["The weir and its three gates as seen from the", "bridge"], 10, BOLD)
    assert texts(read(sheet), "caption") == ["Figure 4 The weir and its three gates as seen from the bridge"]


def test_phrases_beside_a_row_of_icons_are_no_figure():
    sheet, phrases = Sheet(), [f"Open the {name} gate by hand" for name in ("north", "south", "east", "west")]
    for number, phrase in enumerate(phrases):
        sheet.curves += [Rect(60, 200 + 44 * number, 96, 236 + 44 * number)]
        sheet.line(106, 220 + 44 * number, phrase)
    assert texts(read(sheet), "paragraph", "heading") == phrases


def test_a_narrow_paragraph_beside_a_chart_is_no_label():
    sheet, text = Sheet(), "the river rose in the night and the crew went out to read each gauge by lamp"
    sheet.paragraph(90, 280, text, 110)
    for number, name in enumerate(["North", "South", "East", "West"]):
        sheet.shade(210 + 50 * number, 260, 250 + 50 * number, 400, 0x3366CC)
        sheet.line(215 + 50 * number, 290 + 30 * number, name)
    document = read(sheet)
    assert (texts(document, "paragraph"), texts(document, "figure")) == ([text], ["North\nSouth\nEast\nWest"])


def test_a_rule_that_touches_a_picture_makes_no_figure_of_the_steps_beside_it():
    sheet = Sheet()
    sheet.paragraph(60, 120, prose(1))
    sheet.images.append(Rect(290, 240, 400, 340))
    sheet.rules.append(Rect(60, 230, 280, 230))
    for number, step in enumerate(["Open lid", "Fill jar", "Shut lid", "Press start"]):
        sheet.line(60, 250 + 26 * number, step)
    assert texts(read(sheet), "figure") == []


def test_a_note_beside_a_screen_is_no_label():
    sheet = Sheet()
    sheet.shade(60, 200, 280, 360, 0x222222)
    for number, name in enumerate(["Rinse", "Lock", "Help", "Fill"]):
        sheet.curves.append(Rect(70, 212 + 35 * number, 80, 222 + 35 * number))
        sheet.line(90, 220 + 35 * number, name)
    sheet.lines(294, 240, ["See the chapter", "about cleaning"])
    assert texts(read(sheet), "figure") == ["Rinse\nLock\nHelp\nFill"]
