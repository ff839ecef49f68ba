from chunkwright.model.blocks import Block
from tests.chunking.making import ENOUGH, chunks_of, heading, outline, paragraph


def test_chunks_stay_within_their_section():
    chunks = chunks_of(
        paragraph("lead"),
        *(heading("A"), heading("A1", 2), paragraph(ENOUGH), Block("footnote", "note")),
        *(heading("A1", 2), paragraph(ENOUGH)),
        *(heading("B"), paragraph("three")),
    )
    assert outline(chunks) == [
        ((), "lead"),
        (("A", "A1"), f"{ENOUGH}\nnote"),
        (("A", "A1"), ENOUGH),
        (("B",), "three"),
    ]


def test_headings_with_nothing_under_them_are_text():
    chunks = chunks_of(heading("A"), heading("x", 2), heading("y", 2), heading("B"), heading("C"))
    assert outline(chunks) == [(("A",), "x\ny"), ((), "B\nC")]


def test_an_article_starts_a_section_and_a_reference_does_not():
    chunks = chunks_of(
        heading("第八章 违约责任"),
        paragraph("第五百八十五条　甲。"),
        paragraph("第五条规定的乙。"),
        paragraph("依照本法第五条，丙。"),
        paragraph("第五百八十六条丁。"),
        heading("第九章 买卖"),
        paragraph("戊。"),
    )
    assert [chunk.section for chunk in chunks] == [
        ("第八章 违约责任", "第五百八十五条"),
        ("第八章 违约责任", "第五百八十六条"),
        ("第九章 买卖",),
    ]
    assert chunks[0].text == "第五百八十五条　甲。\n第五条规定的乙。\n依照本法第五条，丙。"


def test_articles_are_siblings_whether_headings_or_paragraphs():
    chunks = chunks_of(
        *(heading("Article 1 Terms", 2), paragraph("a")),
        *(paragraph(f"Article 2 Fees: {ENOUGH}."), heading("2.1 Late fees", 3), paragraph(ENOUGH)),
        *(heading("Article 3 End", 3), paragraph("c")),
    )
    assert [chunk.section for chunk in chunks] == [
        ("Article 1 Terms",),
        ("Article 2",),
        ("Article 2", "2.1 Late fees"),
        ("Article 3 End",),
    ]


def test_a_subsection_ends_the_article_before_it():
    chunks = chunks_of(heading("第一章"), paragraph("第一条　甲。"), heading("第一节", 2), paragraph("乙。"))
    assert chunks[-1].section == ("第一章", "第一节")


def test_a_chapter_ends_the_article_before_it_whatever_their_levels():
    chunks = chunks_of(heading("第一条 目的"), paragraph("甲。"), heading("第二章", 2), paragraph("乙。"))
    assert chunks[-1].section == ("第二章",)


def test_a_heading_over_articles_is_not_part_of_the_article_before():
    chunks = chunks_of(paragraph("第一条　甲。"), heading("二、质押"), paragraph("第二条　乙。"))
    assert outline(chunks) == [(("第一条",), "第一条　甲。"), (("二、质押", "第二条"), "第二条　乙。")]


def test_the_title_is_no_step_of_the_path():
    chunks = chunks_of(heading("The Act"), heading("Scope", 2), paragraph("all"), title="The Act")
    assert outline(chunks) == [((), "The Act"), (("Scope",), "all")]
