"""The outlines and titles of books and manuals."""

import pytest

from chunkwright.chunking.sections import split_sections
from chunkwright.layout.content import OutlineEntry, TextStyle
from chunkwright.layout.document import assemble
from chunkwright.layout.page import lay_out_page
from chunkwright.model.blocks import Block
from chunkwright.outline.series import numberings
from tests.layout.typeset import BOLD, ITALIC, REGULAR, Sheet, prose, read, texts

TYPED = TextStyle("Courier")


def page(*lines):
    """Each line is its text, size and style, or a function that sets it. Prose follows each."""
    sheet, y = Sheet(), 120
    for line in lines:
        line(sheet, y) if callable(line) else sheet.line(60, y, *line)
        y = sheet.paragraph(60, y + 24, prose(str(line)[:20] if not callable(line) else y, 40)) + 18
    return sheet


def paths(document):
    return [section.path for section in split_sections(document.blocks, document.title) if section.path]


def assembled(sheets, **stated):
    return assemble([lay_out_page(sheet.content(n)) for n, sheet in enumerate(sheets, 1)], **stated)


@pytest.mark.parametrize("bookmark", [None, "{title}", "Chapter {number}: {title}"])
def test_a_chapters_label_and_title_name_one_section(bookmark):
    titles, sheets = ["Rivers", "lockd and Weirs", "Tides"], []
    for number, title in enumerate(titles, 1):
        sheets.append(sheet := page((title, 25, BOLD), (f"{number}.1 Upkeep", 14, BOLD)))
        sheet.line(60, 66, f"Chapter {number}", 21, BOLD)
    outline = [
        OutlineEntry(1, bookmark.format(number=n, title=title), n)
        for n, title in enumerate(titles, 1)
        if bookmark
    ]
    assert paths(assembled(sheets, outline=outline))[2:] == [
        ("Chapter 2 lockd and Weirs",),
        ("Chapter 2 lockd and Weirs", "2.1 Upkeep"),
        ("Chapter 3 Tides",),
        ("Chapter 3 Tides", "3.1 Upkeep"),
    ]


def test_a_chapters_number_may_be_spelt_out_under_the_word():
    sheet = page(("RIVERS", 14, BOLD), ("8.1 Upkeep", 12, BOLD))
    sheet.line(60, 56, "CHAPTER", 10, BOLD)
    sheet.line(60, 78, "EIGHT", 14, BOLD)
    assert paths(read(Sheet(), page(("Preface", 14, BOLD)), sheet))[-1] == (
        "CHAPTER EIGHT RIVERS",
        "8.1 Upkeep",
    )


def test_a_label_is_not_joined_to_a_heading_that_has_its_own_number():
    blocks = [
        Block("heading", "Part I", 1),
        Block("heading", "Chapter 1 Rivers", 1),
        Block("paragraph", "Rain."),
    ]
    assert split_sections(blocks, "")[-1].path == ("Chapter 1 Rivers",)


def test_the_headings_over_the_first_sections_of_two_chapters_are_peers():
    chapters = [("RIVERS", BOLD), ("Weirs", ITALIC), ("HARBOURS", BOLD), ("Tides", ITALIC)]
    lines = [
        [(title, 14, style), (f"{number}.1 Upkeep", 12, BOLD), (f"{number}.2 Costs", 12, BOLD)]
        for number, (title, style) in enumerate(chapters, 1)
    ]
    assert paths(read(page(*lines[0], *lines[1]), page(*lines[2], *lines[3])))[-1] == ("Tides", "4.2 Costs")


def test_bookmarks_that_agree_with_the_type_end_an_appendix():
    chapters = [
        ("1 Rivers", "1.1 Banks"),
        ("2 Weirs", "2.1 Gates"),
        ("Appendix A Fees", "A.1 Boats"),
        ("Names",),
    ]
    sheets = [page(*zip(chapter, (17, 14), (BOLD, BOLD), strict=False)) for chapter in chapters]
    outline = [
        OutlineEntry(level, title.removeprefix("Appendix "), number)
        for number, chapter in enumerate(chapters, 1)
        for level, title in enumerate(chapter, 1)
    ]
    assert paths(assembled(sheets, outline=outline))[-2:] == [("Appendix A Fees", "A.1 Boats"), ("Names",)]


def test_sections_are_numbered_on_past_a_hundred():
    assert [(n.prefix, n.value) for n in numberings("4.101 input")] == [((4,), 101)]


def test_a_larger_bold_name_in_lower_case_is_a_heading():
    sheet = page(("4.1 Gauges", 14, BOLD), ("gauge_open", 12, BOLD), ("gauge_close", 12, BOLD))
    assert paths(read(sheet))[-2:] == [("4.1 Gauges", "gauge_open"), ("4.1 Gauges", "gauge_close")]


def test_a_line_of_code_and_a_term_beside_its_definition_head_nothing():
    def define(sheet, y):
        sheet.line(60, y, "Overflow", 10, ITALIC)
        sheet.line(160, y, "The water has passed the crest.")

    sheet = page(("1. Gauges", 14, BOLD), ("R> cumsum(Z)", 10, TYPED), define, ("2. Pumps", 14, BOLD))
    assert texts(read(sheet), "heading") == ["1. Gauges", "2. Pumps"]


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("File format<sup>12</sup>", "File format"),
        ("文件格式<sup>①</sup>", "文件格式"),
        ("Area in km<sup>2</sup>", "Area in km<sup>2</sup>"),
    ],
)
def test_a_footnotes_mark_is_no_part_of_a_sections_name(heading, name):
    assert split_sections([Block("heading", heading, 1), Block("paragraph", "Rain.")], "")[0].path == (name,)


@pytest.mark.parametrize(("size", "style"), [(10, REGULAR), (10, BOLD), (13, REGULAR)])
def test_imitated_small_capitals_are_headings(size, style):
    def small(word):
        return lambda sheet, y: sheet.line(
            sheet.line(60, y, word[0], size, style), y, word[1:], 0.7 * size, style, spaced=False
        )

    assert paths(read(page(*map(small, ["Fees", "Moorings", "Dredging"]))))[-2:] == [
        ("Moorings",),
        ("Dredging",),
    ]


@pytest.mark.parametrize(
    ("names", "last"),
    [
        (["Tides", "Locks", "UNESCO", "Fees", "NOAA GPS", "Tolls"], ("Tolls",)),
        (["HTTP API", "Tides", "Locks", "Fees"], ("Fees",)),
        (["UNESCO", "Tides", "Locks", "Fees"], ("Fees",)),
        (["Tides", "NOAA GPS", "ISO 9001", "Fees"], ("Fees",)),
        (["GAUGES", "Tides", "Locks", "Fees"], ("GAUGES", "Fees")),
        (["RIVERS", "Tides", "Locks", "HARBOURS", "Fees"], ("HARBOURS", "Fees")),
    ],
)
def test_a_heading_in_capitals_by_chance_is_no_parent(names, last):
    sheet = page(*((name, 13, BOLD) for name in names))
    sheet.line(60, 700, "Gauges are read through the API, over HTTP.")
    assert paths(read(sheet))[-1] == last


def test_a_heading_at_the_top_of_a_page_with_narrow_margins_is_no_header():
    second = page(("Tides", 12, BOLD), ("Tolls", 12, BOLD), ("Fees", 12, BOLD))
    second.line(60, 36, "Work in Winter", 12, BOLD)
    second.paragraph(60, 60, prose(1, 30))
    assert ("Work in Winter",) in paths(read(page(("Locks", 12, BOLD)), second))


def test_a_chinese_heading_is_no_stronger_for_its_bold_latin():
    mixed, han = (("什么是 Riverworks", 14, BOLD), ("安装 Riverworks", 14, BOLD)), ("关于本文档", 14, REGULAR)
    sheet = page(mixed[0], ("免责声明", 14, REGULAR), mixed[1], han)
    assert paths(read(sheet))[-1] == ("关于本文档",)


@pytest.mark.parametrize(
    ("line", "author", "imprint", "title"),
    [
        ("Ann Reed and Li Wen", "Ann Reed and Li Wen", [], "River Works"),
        ("Ann Reed", "", [("Copyright © 2030-2031 Ann Reed", 10)], "River Works"),
        ("The Lock Workgroup", "", [("River Works", 14, BOLD), ("The Lock Workgroup", 10)], "River Works"),
        ("Ann Reed et al., Lock Works", "Ann Reed, Li Wen", [], "River Works"),
        ("Ann B. Reed", "", [], "River Works"),
        ("Ann Reed and the Lock Team", "", [], "River Works"),
        ("Lock Keeping", "Ann Reed", [("Copyright © 2031 Ann Reed", 10)], "River Works Lock Keeping"),
    ],
)
def test_a_title_leaves_out_the_authors(line, author, imprint, title):
    cover, verso = Sheet(), Sheet()
    cover.line(200, 300, "River Works", 24, BOLD)
    cover.line(200, 370, line, 16)
    for number, each in enumerate(imprint):
        verso.line(60, 200 + 24 * number, *each)
    assert assembled([cover, verso, page(("1. Gauges", 14, BOLD))], author=author).title == title


def test_a_line_at_the_foot_of_a_cover_is_no_part_of_its_title():
    cover = Sheet()
    cover.line(60, 230, "Libgauge", 21, BOLD)
    cover.line(60, 650, "Ann Reed et al., Lock Works", 14, BOLD)
    assert read(cover, page(("1. Gauges", 14, BOLD))).title == "Libgauge"


def test_one_word_is_the_title_where_the_phrase_under_it_names_the_authors():
    cover = Sheet()
    cover.line(60, 230, "Libgauge", 21, BOLD)
    cover.line(60, 640, "Ann Reed", 14, BOLD)
    cover.line(60, 670, "reed@example.org")
    assert read(cover, page(("1. Gauges", 14, BOLD))).title == "Libgauge"


@pytest.mark.parametrize("names", [["Tides", "Locks"], []])
def test_a_line_with_little_space_above_it_heads_a_section_if_its_type_does_elsewhere(names):
    sheet = page(("Tolls", 13, BOLD), *((name, 10, ITALIC) for name in names))
    y = sheet.paragraph(60, 500, prose(1, 40)) - 6
    sheet.line(60, y, "Fees in winter", 10, ITALIC)
    sheet.paragraph(60, y + 16, prose(2, 40))
    assert ("Fees in winter" in texts(read(sheet), "heading")) == bool(names)
