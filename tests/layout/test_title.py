from dataclasses import replace

import pytest

from chunkwright.chunking.sections import split_sections
from chunkwright.layout.content import Tagged
from chunkwright.layout.document import assemble
from chunkwright.layout.geometry import hull
from chunkwright.layout.page import lay_out_page
from tests.layout.typeset import BOLD, REGULAR, Sheet, prose, read


def page(*lines, text=True):
    sheet, baseline = Sheet(), 110
    for words, size in lines:
        sheet.line(60, baseline := baseline + 2.4 * size + 8, words, size, BOLD if size > 10 else REGULAR)
    if text:
        sheet.paragraph(60, baseline + 30, prose(len(lines[0][0]), 120))
    return sheet


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (
            [("示例堤防股份有限公司", 22), ("2019年年度报告", 18), ("2020年4月", 16)],
            "示例堤防股份有限公司 2019年年度报告",
        ),
        (
            [("中华人民共和国国家标准", 26), ("GB/T 999—2016", 10), ("堤防巡查规程", 22)],
            "GB/T 999—2016 堤防巡查规程",
        ),
        (
            [
                *(("SECURITIES AND EXCHANGE COMMISSION", 16), ("FORM 10-K", 20)),
                *(("For the fiscal year ended June 30, 2021", 10), ("WEIR WORKS, INC.", 13)),
                ("(Exact name of registrant as specified in its charter)", 10),
            ],
            "WEIR WORKS, INC. FORM 10-K, June 30, 2021",
        ),
    ],
)
def test_a_cover_says_who_what_and_when(lines, title):
    assert read(page(*lines, text=False), page(("Rivers", 13))).title == title


def test_the_lines_of_a_title_are_no_sections():
    document = read(page(("示例堤防股份有限公司", 22), ("2019年年度报告", 18)))
    assert [section.path for section in split_sections(document.blocks, document.title)] == [()]


@pytest.mark.parametrize("heading", ["Contents", "DISCLAIMERS:", "前言", "1. Purpose", "二、主要会计数据"])
def test_a_section_is_no_title(heading):
    assert read(page((heading, 16))).title == ""


def under_header(header, count=4):
    sheets = [Sheet() for _ in range(count)]
    for number, sheet in enumerate(sheets):
        sheet.line(60, 40, header, 8)
        sheet.paragraph(60, 110, prose(number, 300))
    return sheets


@pytest.mark.parametrize(
    ("header", "names_it"),
    [
        ("示例堤防股份有限公司2023年半年度报告全文", True),
        ("Weir Works Ltd Annual Report 2021", True),
        ("GB/T 999—2016", True),
        ("Tending the sluices", False),
        ("请阅读示例证券公司报告末页的声明", False),
    ],
)
def test_an_extract_takes_its_title_from_a_running_header_that_names_the_document(header, names_it):
    assert read(*under_header(header)).title == (header if names_it else "")


@pytest.mark.parametrize(
    ("header", "title"),
    [("The Cost of Rising Water in Towns",) * 2, ("Rising Water and Its Causes", "RISING WATER")],
)
def test_a_running_header_completes_the_large_words_of_a_cover(header, title):
    cover = page(("THE COST OF", 14), ("RISING WATER", 36), ("IN TOWNS", 14), text=False)
    assert read(cover, *under_header(header)).title == title


def test_the_first_of_several_invoices_is_a_section():
    document = read(*(page((f"Invoice {number}", 16)) for number in (7, 81, 902)))
    assert document.title == ""
    assert split_sections(document.blocks, document.title)[0].path == ("Invoice 7",)


def test_a_file_that_opens_with_its_contents_has_no_cover_behind_them():
    contents = page(("Contents", 16), text=False)
    for number, name in enumerate(("Dams", "Weirs", "Locks"), 1):
        contents.line(60, 300 + 20 * number, name)
        contents.line(520, 300 + 20 * number, str(number + 2))
    assert read(contents, page(("FLOODS SINCE 2012", 24), text=False)).title == ""


@pytest.mark.parametrize("leading", [1.2, 2.0])
def test_a_title_of_many_lines_is_whole(leading):
    lines = ["Report of the Panel", "on the", "Failure of the Sluice", "and on the", "Response of 2031"]
    sheet = Sheet()
    for at, line in enumerate(lines):
        sheet.line(60, 200 + 24 * leading * at, line, 24, BOLD)
    sheet.paragraph(60, 500, prose(1, 120))
    assert read(sheet).title == " ".join(lines)


def test_the_line_tagged_as_the_title_outweighs_a_larger_one():
    content = page(("Harbour Works Today", 30), ("Care of Sluice Gates", 16)).content()
    line = hull([word for word in content.words if word.size == 16])
    assert (
        assemble([lay_out_page(replace(content, tags=[Tagged(*line, "Title")]))]).title
        == "Care of Sluice Gates"
    )
