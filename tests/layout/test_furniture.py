import pytest

from chunkwright.layout.geometry import Rect
from tests.layout.typeset import BOLD, Sheet, prose, read, rows, texts, wrap


def body_page(seed):
    sheet = Sheet()
    sheet.paragraph(60, 180, prose(seed, 200))
    return sheet


def aside(document):
    return [(item.reason, item.text) for item in document.set_aside]


@pytest.mark.parametrize("form", ["{}", "- {} -", "Page {} of 8", "第 {} 页", "- 本页第 {} 页 共 8 页 -"])
def test_page_numbers_are_set_aside(form):
    sheets = [body_page(number) for number in range(3)]
    for number, sheet in enumerate(sheets, 1):
        sheet.line(270, 765, form.format(number), 9)
    document = read(*sheets)
    assert [item.reason for item in document.set_aside] == ["page-number"] * 3
    assert texts(document) == [prose(number, 200) for number in range(3)]


def test_a_title_that_repeats_the_running_header_stays():
    sheets = [body_page(number) for number in range(4)]
    for sheet in sheets:
        sheet.line(60, 40, "Flood Defence Review", 9)
    sheets[0].line(60, 130, "Flood Defence Review", 20, BOLD)
    document = read(*sheets)
    assert aside(document) == [("header", "Flood Defence Review")] * 4
    assert texts(document, "heading") == ["Flood Defence Review"] == [document.title]


def test_odd_and_even_headers_with_changing_chapters():
    sheets = [body_page(number) for number in range(12)]
    chapters = ["Dams"] * 8 + ["Weirs"] * 2 + ["Locks"] * 2
    for number, sheet in enumerate(sheets):
        sheet.line(400 if number % 2 else 60, 60, chapters[number] if number % 2 else "Flood Review", 9)
    assert texts(read(*sheets)) == [prose(number, 200) for number in range(12)]


@pytest.mark.parametrize(
    ("x", "baseline", "text", "size", "reason"),
    [
        (60, 60, "The Upper Valley", 8, "header"),
        (60, 60, "Gauging the flow 41", 10, "header"),
        (60, 765, "12 | Flood Review", 8, "footer"),
        (240, 750, "A project of the valley board.", 8, "footer"),
        (60, 70, "2. Dams", 14, None),
        (60, 745, "3 The gauge was replaced after the flood of that spring.", 8, None),
        (60, 760, "Source: the valley board", 8, None),
    ],
)
def test_one_page_is_judged_by_position_and_style(x, baseline, text, size, reason):
    sheet = body_page(1)
    sheet.line(x, baseline, text, size)
    assert aside(read(sheet)) == ([(reason, text)] if reason else [])


def test_a_stock_phrase_that_opens_a_few_pages_stays():
    sheets = [Sheet() for _ in range(10)]
    for number, sheet in enumerate(sheets):
        if number in (2, 4, 7):
            sheet.line(60, 80, "Not applicable")
        sheet.paragraph(60, 110 if number in (2, 4, 7) else 80, prose(number, 200))
    assert aside(read(*sheets)) == []


def test_a_rule_parts_a_header_from_the_paragraph_close_under_it():
    sheets = [Sheet() for _ in range(4)]
    for number, sheet in enumerate(sheets):
        sheet.line(60, 60, "Survey of the buildings in the valley")
        sheet.rules.append(Rect(60, 65, 540, 65))
        sheet.paragraph(60, 76, "and " + prose(number, 200))
    assert [reason for reason, _ in aside(read(*sheets))] == ["header"] * 4


def test_line_numbers_are_set_aside_and_the_paragraph_is_whole():
    sheet, text = Sheet(), prose(1, 900)
    lines = wrap(text, 440)
    sheet.lines(100, 130, lines)
    sheet.lines(60, 130, [str(number) for number in range(1, len(lines) + 1)])
    document = read(sheet)
    assert (texts(document), [reason for reason, _ in aside(document)]) == ([text], ["margin"])


@pytest.mark.parametrize(("numbers", "counts_pages"), [((7, 8, 9), True), ((7, 12, 9), False)])
def test_a_number_that_trails_a_short_page_must_count_pages(numbers, counts_pages):
    sheets = [body_page(number) for number in numbers]
    for at, (sheet, number) in enumerate(zip(sheets, numbers, strict=True)):
        sheet.line(300, 400 + 70 * at, str(number))
    found = [aside.text for aside in read(*sheets).set_aside if aside.reason == "page-number"]
    assert found == (["7", "8", "9"] if counts_pages else [])


def test_a_typed_rule_is_set_aside_and_a_labelled_blank_is_not():
    sheet = body_page(1)
    sheet.line(200, 400, "_" * 40)
    sheet.line(60, 500, "Signed " + "_" * 20)
    document = read(sheet)
    assert [(aside.reason, aside.text) for aside in document.set_aside] == [("repeated", "_" * 40)]
    assert texts(document)[1:] == ["Signed " + "_" * 20]


@pytest.mark.parametrize("numbers", [["－1－", "－2－", "－3－"], ["Ⅰ", "Ⅱ", "Ⅲ"]])
def test_page_numbers_in_full_width_signs(numbers):
    sheets = [body_page(number) for number in range(3)]
    for sheet, number in zip(sheets, numbers, strict=True):
        sheet.line(290, 765, number, 9)
    assert aside(read(*sheets)) == [("page-number", number) for number in numbers]


def headed_pages(*odd_ones):
    """Six pages under one header, of which the fourth is given."""
    sheets = [*map(body_page, range(3)), *odd_ones, body_page(4), body_page(5)]
    for sheet in sheets:
        if sheet not in odd_ones:
            sheet.line(60, 40, "Flood Defence Review")
    return sheets


def test_a_header_that_one_page_sets_lower():
    odd = body_page(3)
    odd.line(60, 48, "Flood Defence Review")
    assert aside(read(*headed_pages(odd))) == [("header", "Flood Defence Review")] * 6


def test_a_title_in_the_headers_place_and_words_stays():
    odd = body_page(3)
    odd.line(60, 44, "Flood Defence Review", 15, BOLD)
    assert texts(read(*headed_pages(odd)), "heading") == ["Flood Defence Review"]


def test_a_header_that_touches_a_paragraph():
    odd = Sheet()
    odd.paragraph(60, 52, prose(3, 200).lower())
    odd.line(60, 40, "Flood Defence Review")
    document = read(*headed_pages(odd))
    assert aside(document) == [("header", "Flood Defence Review")] * 6
    assert "Review" not in document.to_markdown()
    assert prose(3, 200).lower() in document.to_markdown()


def test_a_header_that_a_table_took_for_a_row():
    odd = Sheet()
    odd.line(60, 40, "Flood Defence Review")
    odd.grid([55, 540], [28, 44])
    odd.grid([55, 300, 540], [44, 64, 84, 104])
    for row, cells in enumerate([("Weir", "Height"), ("Upper", "4.2"), ("Lower", "3.1")]):
        for x, text in zip((60, 305), cells, strict=True):
            odd.line(x, 58 + 20 * row, text)
    document = read(*headed_pages(odd))
    assert aside(document) == [("header", "Flood Defence Review")] * 6
    [table] = [block.table for block in document.blocks if block.table]
    assert rows(table) == [["Weir", "Height"], ["Upper", "4.2"], ["Lower", "3.1"]]


@pytest.mark.parametrize(("last_line", "set_aside"), [("4", 6), ("9", 5)])
def test_a_number_that_touches_a_paragraph_goes_only_if_it_counts_the_page(last_line, set_aside):
    sheets = [body_page(number) for number in range(6)]
    sheets[3].lines(60, 736, [*wrap(prose(9, 60), 480)[:2], last_line])
    for number, sheet in enumerate(sheets, 1):
        if sheet is not sheets[3]:
            sheet.line(60, 760, str(number))
    document = read(*sheets)
    assert len(document.set_aside) == set_aside
    assert any(map(str.isdigit, document.to_markdown())) == (last_line == "9")


def test_a_bold_row_that_spreads_across_the_top_of_a_single_page_is_a_header():
    sheet = body_page(1)
    sheet.line(60, 60, "Flood Review", 10, BOLD)
    sheet.line(460, 60, "Upper Valley", 10, BOLD)
    assert texts(read(sheet)) == [prose(1, 200)]
