import pytest

from tests.layout.typeset import BOLD, Sheet, prose, read, texts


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
