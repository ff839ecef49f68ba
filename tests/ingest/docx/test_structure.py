from pathlib import Path

import pytest

from chunkwright.ingest import read_document
from chunkwright.ingest.numerals import numeral
from chunkwright.model.blocks import Cell
from chunkwright.model.options import ReadOptions
from tests.ingest.docx.making import asides, cell, p, read, table, texts
from tests.ingest.sheets.reading import chunks_of

CENTRED = '<w:jc w:val="center"/>'


def headings(document):
    return [(block.level, block.text) for block in document.blocks if block.kind == "heading"]


def test_headings_come_from_styles_their_parents_and_outline_levels(tmp_path):
    styles = (
        '<w:style w:styleId="h"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:styleId="mine"><w:name w:val="Mine"/><w:basedOn w:val="h"/></w:style>'
    )
    mine = '<w:pStyle w:val="mine"/>'
    body = (
        p("One", '<w:outlineLvl w:val="0"/>') + p("Two", mine) + p("Body", mine + '<w:outlineLvl w:val="9"/>')
    )
    assert headings(read(tmp_path, body, styles=styles)) == [(1, "One"), (2, "Two")]


def test_an_unstyled_law_gets_its_title_and_headings_but_not_from_its_contents(tmp_path):
    divisions = ["第一编　总　　则", "第一章　范围", "第一节　定义"]
    lines = ["目　　录", *divisions, *divisions, "第一条　甲。", "第一章规定的乙", "附　　则", "第二条　丙。"]
    document = read(tmp_path, p("示例市", CENTRED) + p("管理办法", CENTRED) + "".join(map(p, lines)))
    assert document.title == "示例市管理办法"
    assert headings(document)[1:] == [(1, "第一编 总则"), (2, "第一章 范围"), (3, "第一节 定义"), (1, "附则")]
    assert asides(document) == [("contents", line) for line in lines[:4]]


def test_han_numerals_over_articles_are_headings_but_not_in_a_list(tmp_path):
    lines = ["一、担保", "（一）质押", "第一条　应当提交：", "（一）申请书", "（二）身份证明", "第二条　乙。"]
    assert headings(read(tmp_path, "".join(map(p, lines)))) == [(1, "一、担保"), (2, "（一）质押")]


def test_the_title_after_a_notice_is_found_by_the_name_of_the_file(tmp_path):
    body = p("公告", CENTRED) + p("现予公布。") + p("借阅管理办法", CENTRED) + p("第一条　甲。")
    assert read(tmp_path, body, name="借阅管理办法_2024.docx").title == "借阅管理办法"


def test_automatic_numbers_are_as_word_shows_them(tmp_path):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (start, form, text) in enumerate(
            [(36, "chineseCounting", "第%1条"), (1, "lowerLetter", "(%2)")]
        )
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{more}</w:num>'
        for n, more in ((1, ""), (2, restart))
    )
    items = [(1, 0), (1, 1), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0)]
    body = "".join(
        p("x", f'<w:numPr><w:ilvl w:val="{d}"/><w:numId w:val="{n}"/></w:numPr>') for n, d in items
    )
    labels = [text.removesuffix("x").strip() for text in texts(read(tmp_path, body, numbering=numbering))]
    assert labels == ["第三十六条", "(a)", "(b)", "第三十七条", "(a)", "第一条", "第二条", ""]


@pytest.mark.parametrize(
    ("count", "form", "shown"),
    [
        (10, "chineseCounting", "十"),
        (110, "chineseCountingThousand", "一百一十"),
        (1005, "chineseCounting", "一千零五"),
        (49, "lowerRoman", "xlix"),
        (28, "upperLetter", "BB"),
        (3, "decimalEnclosedCircle", "③"),
    ],
)
def test_numerals(count, form, shown):
    assert numeral(count, form) == shown


def test_a_table_has_its_caption_merged_cells_and_no_deleted_row(tmp_path):
    rows = (
        cell("Head", '<w:gridSpan w:val="2"/>'),
        cell("Tall", '<w:vMerge w:val="restart"/>') + cell(table(cell("a") + cell("b"))),
        "<w:trPr><w:del/></w:trPr>" + cell("void"),
        cell("", "<w:vMerge/>") + f"<w:sdt><w:sdtContent>{cell('c')}</w:sdtContent></w:sdt>",
    )
    document = read(tmp_path, p("Before") + p("表1 费用") + p("单位：元") + table(*rows) + p("After"))
    assert texts(document) == ["Before", "表1 费用\n单位：元", "After"]
    assert document.blocks[1].table.cells == (
        Cell(0, 0, "Head", column_span=2),
        Cell(1, 0, "Tall", row_span=2),
        Cell(1, 1, "a | b"),
        Cell(2, 1, "c"),
    )
    assert [block.anchor for block in document.blocks] == ["paragraph 1", "table 1", "paragraph 4"]
    assert asides(document) == [("deleted", "void")]


def test_a_table_of_one_cell_is_prose(tmp_path):
    assert texts(read(tmp_path, table(cell(p("One") + p("Two"))))) == ["One", "Two"]


def test_the_contract_fixture_reads_as_agreed():
    document = read_document(Path(__file__).parents[3] / "fixtures/contract.docx", ReadOptions())
    assert document.title == "Refrigeration Maintenance Agreement"
    assert "Each invoice is due within thirty (30) days of receipt." in texts(document)
    assert "unlimited" not in "".join(texts(document))
    assert ("deleted", "sixty (60)") in asides(document)


def test_each_band_of_a_form_heads_only_its_own_part(tmp_path):
    rows = []
    for band, field in (("Applicant", "Name"), ("Guarantor", "Firm")):
        rows.append(cell(band, '<w:gridSpan w:val="2"/>'))
        rows += [cell(f"{field} {n}") + cell("To be filled in by hand") for n in range(9)]
    parts = [chunk.text for chunk in chunks_of(read(tmp_path, table(*rows)), max_tokens=200)]
    late = [text for text in parts if "Firm" in text and "Name" not in text]
    assert late
    assert all("Guarantor" in text and "Applicant" not in text for text in late)
    assert all("Applicant" in text for text in parts if "Name" in text)
