import pytest

from chunkwright.chunking.sections import split_sections
from chunkwright.layout.content import OutlineEntry, TextStyle
from chunkwright.layout.document import assemble
from chunkwright.layout.page import lay_out_page
from tests.layout.typeset import BOLD, ITALIC, REGULAR, Sheet, prose, read, texts


def headings_of(document):
    return [(block.level, block.text) for block in document.blocks if block.kind == "heading"]


def outline(headings):
    sheet, baseline = Sheet(), 130
    for number, (text, size, style) in enumerate(headings):
        sheet.line(60, baseline + 10, text, size, style)
        baseline = sheet.paragraph(60, baseline + 32, prose(number, 50))
    return headings_of(read(sheet))


def test_levels_follow_size_and_weight():
    headings = [("Rivers", 18, BOLD), ("Upper reaches", 13, BOLD), ("Springs", 10, BOLD), ("Delta", 13, BOLD)]
    assert outline(headings) == [(1, "Rivers"), (2, "Upper reaches"), (3, "Springs"), (2, "Delta")]


def test_levels_follow_numbering_where_the_type_is_alike():
    names = ["1 Scope", "1.1 Rivers", "1.1.1 Banks", "2 Terms"]
    assert outline([(name, 10, BOLD) for name in names]) == list(zip([1, 2, 3, 1], names, strict=True))


def test_chinese_divisions_are_headings_in_the_body_type():
    names = ["第一章 总则", "第一节 范围", "第二章 堤防"]
    assert outline([(name, 10, REGULAR) for name in names]) == list(zip([1, 2, 1], names, strict=True))


def test_a_bold_sentence_heads_a_section_only_where_one_follows():
    warning = "Never cross the weir while the gates are open."
    assert outline([(warning, 10, BOLD)]) == [(1, warning)]
    sheet = Sheet()
    sheet.line(60, sheet.paragraph(60, 150, prose(1)), warning, 10, BOLD)
    assert headings_of(read(sheet)) == []


def test_a_chapter_holds_unnumbered_headings_in_its_own_type():
    names = ["Item 1. Business", "Seasons", "Item 2. Properties", "Dams", "Signatures"]
    assert outline([(name, 10, BOLD) for name in names]) == list(zip([1, 2, 1, 2, 1], names, strict=True))


def test_a_label_on_its_own_line_shares_its_titles_level():
    sheet = Sheet()
    sheet.line(60, 150, "CHAPTER 4")
    sheet.line(60, 185, "Rivers", 18, BOLD)
    sheet.paragraph(60, 220, prose(1))
    assert headings_of(read(sheet)) == [(1, "CHAPTER 4"), (1, "Rivers")]


def test_a_cover_does_not_enclose_the_document():
    sheets = [Sheet() for _ in range(5)]
    sheets[0].line(60, 300, "Office of Waterways", 24, BOLD)
    for number, sheet in enumerate(sheets[1:]):
        sheet.line(60, 200, ["Dams", "Weirs", "Locks", "Banks"][number], 14, BOLD)
        sheet.paragraph(60, 230, prose(number))
    assert {level for level, _ in headings_of(read(*sheets))} == {1}


def test_a_byline_and_a_logo_are_no_headings():
    sheet = Sheet()
    sheet.line(60, 170, "waters", 24)
    sheet.line(60, 215, "Sand in Flood Banks", 18, BOLD)
    sheet.line(60, 250, "Upper Valley Survey Team", 12, BOLD)
    sheet.line(60, 290, "Abstract", 12, BOLD)
    sheet.paragraph(60, 310, prose(1))
    document = read(sheet)
    assert (document.title, texts(document, "heading")) == (
        "Sand in Flood Banks",
        ["Sand in Flood Banks", "Abstract"],
    )


def test_entries_of_a_contents_list_are_neither_headings_nor_furniture():
    sheet = Sheet()
    sheet.line(60, 130, "Contents", 16, BOLD)
    entries = [f"{number} Gauges of reach {'ABCDEFGHIJ'[number % 10]}" for number in range(1, 31)]
    for number, entry in enumerate(entries):
        sheet.line(60, 160 + 20 * number, entry, 10, BOLD if number % 5 == 0 else REGULAR)
        sheet.line(520, 160 + 20 * number, str(3 * number + 1))
    document = read(sheet)
    assert texts(document) == ["Contents", *(f"{entry} {3 * at + 1}" for at, entry in enumerate(entries))]
    assert texts(document, "heading") == ["Contents"]


@pytest.mark.parametrize("sound", [True, False])
def test_an_outline_names_headings_only_if_the_pages_bear_it_out(sound):
    sheet, baseline, names = Sheet(), 170, ["Dams", "Earth dams", "Weirs"]
    for number, name in enumerate(names):
        sheet.line(60, baseline, name)
        baseline = sheet.paragraph(60, baseline + 22, prose(number))
    entries = [OutlineEntry(level, name, 1) for level, name in zip([1, 2, 1], names, strict=True)]
    entries += [] if sound else [OutlineEntry(1, f"Slide {number}", 1) for number in range(9)]
    document = assemble([lay_out_page(sheet.content())], outline=entries)
    assert headings_of(document) == ([(1, "Dams"), (2, "Earth dams"), (1, "Weirs")] if sound else [])


@pytest.mark.parametrize("stop", "。．")
def test_a_numbered_chinese_heading_needs_no_space_or_type_of_its_own(stop):
    full = "连续降雨之后河水上涨各队应当把沙袋运到镇边"
    sheet, y = Sheet(), 200
    for title in ("", "3.1 堤防", "3.1.1 巡查", "3.2 水位观测"):
        y = sheet.lines(60, y, [title] if title else [])
        y = sheet.lines(60, y, [full[2:], full, full[:-1] + stop], indent=20)
    sheet.lines(60, y, [full[2:], full, "3.5 米以上的河段", full[:8] + stop], indent=20)
    document = read(sheet)
    assert headings_of(document) == [(1, "3.1 堤防"), (2, "3.1.1 巡查"), (1, "3.2 水位观测")]
    assert texts(document, "paragraph")[:4] == [full[2:] + full + full[:-1] + stop] * 4


def test_a_name_in_italics_does_not_part_the_lines_of_a_heading():
    slanted = TextStyle("Serif-BoldItalic", bold=True, italic=True)
    sheet = Sheet()
    y = sheet.paragraph(60, 150, prose(1))
    sheet.line(sheet.line(60, y + 10, "Salix fluviatilis", style=slanted) + 3, y + 10, "after", style=BOLD)
    sheet.line(60, y + 22, "Spring Floods", style=BOLD)
    y = sheet.paragraph(60, y + 40, prose(2))
    sheet.line(60, y + 10, "Methods of the survey", style=BOLD)
    sheet.line(60, y + 24, "Gauges", style=slanted)
    sheet.paragraph(60, y + 42, prose(3))
    assert texts(read(sheet), "heading") == [
        "Salix fluviatilis after Spring Floods",
        "Methods of the survey",
        "Gauges",
    ]


def paths(document):
    sections = split_sections(document.blocks, "")
    return {placed.block.text: section.path for section in sections for placed in section.blocks}


@pytest.mark.parametrize("framed", [True, False])
def test_a_heading_in_a_box_ends_with_the_box(framed):
    sheet = Sheet()
    sheet.line(60, 140, "Dams", 13, BOLD)
    top = sheet.paragraph(60, 165, prose(1)) + 10
    sheet.line(80, top + 25, "Did you know?", 15, BOLD)
    bottom = sheet.paragraph(80, top + 48, prose(2, 40), width=420)
    if framed:
        sheet.grid([70, 530], [top, bottom])
    else:
        sheet.shade(70, top, 530, bottom)
    sheet.paragraph(60, bottom + 30, prose(3))
    found = paths(read(sheet))
    assert [found[prose(2, 40)], found[prose(3)]] == [("Dams", "Did you know?"), ("Dams",)]


ENTRIES = [(0, "Dams"), (1, "Earth dams"), (1, "Stone dams"), (0, "Weirs")]


def with_contents():
    sheets = [Sheet() for _ in range(5)]
    sheets[0].line(60, 170, "Contents", 16, BOLD)
    for number, (depth, name) in enumerate(ENTRIES, 1):
        sheets[0].line(60 + 20 * depth, 200 + 24 * number, name)
        sheets[0].line(520, 200 + 24 * number, str(number + 10))
        sheets[number].line(60, 170 + 30 * number, name)
        sheets[number].paragraph(60, 195 + 30 * number, prose(number))
    return sheets


def test_the_printed_contents_name_headings_and_their_depth():
    assert headings_of(read(*with_contents())) == [(depth + 1, name) for depth, name in ENTRIES]


def test_contents_are_set_aside_but_not_what_is_said_beside_them():
    sheets = with_contents()
    sheets[0].paragraph(60, 340, prose(9))
    document = read(*sheets)
    assert [block.text for block in document.blocks if block.pages == (1,)] == [prose(9)]
    assert [aside.text for aside in document.set_aside if aside.reason == "contents"] == [
        "Contents",
        *(f"{name} {page}" for page, (_, name) in enumerate(ENTRIES, 11)),
    ]


def test_the_contents_of_another_volume_stay():
    assert "Earth dams 12" in texts(read(*with_contents()[:2]))


@pytest.mark.parametrize("lines", [("PART I", "ITEM 1. BUSINESS"), ("4、营业收入", "(1). 收入情况")])
def test_two_numbered_lines_are_two_headings(lines):
    sheet = Sheet()
    sheet.paragraph(60, sheet.lines(60, 170, lines, style=BOLD) + 10, prose(1))
    assert headings_of(read(sheet)) == [(1, lines[0]), (2, lines[1])]


def test_a_run_in_heading_names_a_section_and_stays_in_its_paragraph():
    sheet, baseline = Sheet(), 170
    for number, lead in enumerate(["Earth dams.", "Stone dams."]):
        sheet.line(sheet.line(60, baseline, lead, style=BOLD) + 4, baseline, prose(number, 17)[:-1])
        baseline = sheet.paragraph(60, baseline + 12, prose(number, 40).lower(), width=440)
    document = read(sheet)
    assert texts(document, "heading") == []
    assert [(text[:11], path) for text, path in paths(document).items()] == [
        ("Earth dams.", ("Earth dams",)),
        ("Stone dams.", ("Stone dams",)),
    ]


@pytest.mark.parametrize("under", ["• Sand and bags", "The crews left at dusk."])
def test_an_italic_heading_over_a_list_or_a_single_sentence(under):
    sheet = Sheet()
    baseline = sheet.paragraph(60, 140, prose(1))
    sheet.line(60, baseline + 10, "Stores and Crews", style=ITALIC)
    sheet.line(60, baseline + 30, under)
    assert texts(read(sheet), "heading") == ["Stores and Crews"]


def test_a_heading_only_a_point_larger_than_the_text():
    sheet = Sheet()
    baseline = sheet.paragraph(60, 140, prose(1))
    sheet.line(60, baseline + 10, "Crew Details:", 11)
    sheet.paragraph(60, baseline + 30, prose(2))
    assert texts(read(sheet), "heading") == ["Crew Details:"]


def test_a_covers_date_heads_nothing():
    sheets = [Sheet() for _ in range(4)]
    sheets[0].line(60, 200, "Flood Defence Review", 24, BOLD)
    sheets[0].line(60, 400, "March 3, 2021", 15, BOLD)
    for number, sheet in enumerate(sheets[1:], 1):
        sheet.line(60, 180, f"{number}. {['Dams', 'Weirs', 'Locks'][number - 1]}", 13, BOLD)
        sheet.paragraph(60, 210, prose(number))
    document = read(*sheets)
    assert texts(document, "heading") == ["Flood Defence Review", "1. Dams", "2. Weirs", "3. Locks"]
    assert "March 3, 2021" in texts(document)


def test_a_large_numbered_title_may_be_broken_anywhere():
    sheet = Sheet()
    sheet.lines(60, 160, ["2. Weirs", "and Their Many Gates"], 22, BOLD)
    sheet.paragraph(60, 230, prose(1))
    assert texts(read(sheet), "heading") == ["2. Weirs and Their Many Gates"]


@pytest.mark.parametrize("name", ["References", "参 考 文 献"])
def test_the_references_are_a_section_in_any_type(name):
    headings = [("Dams", 14, BOLD), ("Weirs", 14, BOLD), (name, 8, REGULAR)]
    assert [level for level, _ in outline(headings)] == [1, 1, 1]
