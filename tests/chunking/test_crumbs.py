from chunkwright.model.blocks import Block, Box, Cell, Table
from tests.chunking.making import ENOUGH, chunked, chunks_of, heading, outline, paragraph

TICKS = "□适用 √不适用"
TABLE = Block("table", table=Table((Cell(0, 0, "Item"), Cell(1, 0, "Rope"))))
GRID = "| Item |\n| --- |\n| Rope |"


def on_page(page, kind, text, level=0):
    return Block(kind, text, level, (Box(page, 0, level, 1, 9),), anchor=f"paragraph {page}")


def test_small_siblings_share_a_chunk_and_leave_a_full_one_alone():
    chunks = chunks_of(
        *(heading("财务报告"), heading("注释", 2)),
        *(on_page(1, "heading", "存货", 3), on_page(2, "paragraph", TICKS)),
        *(on_page(3, "heading", "商誉", 3), on_page(4, "paragraph", TICKS)),
        *(heading("借款", 3), paragraph(ENOUGH)),
    )
    assert outline(chunks) == [
        (("财务报告", "注释"), f"存货\n{TICKS}\n商誉\n{TICKS}"),
        (("财务报告", "注释", "借款"), ENOUGH),
    ]
    assert (chunks[0].pages, len(chunks[0].boxes), chunks[0].anchor) == ((1, 2, 3, 4), 4, "paragraph 1–4")


def test_an_introduction_joins_the_first_subsection():
    chunks = chunks_of(heading("Care"), paragraph("Read this first."), heading("Oil", 2), paragraph(ENOUGH))
    assert outline(chunks) == [(("Care",), f"Read this first.\nOil\n{ENOUGH}")]


def test_a_crumb_joins_the_neighbour_that_keeps_both_top_headings():
    chunks = chunks_of(
        *(heading("A"), heading("A1", 2), paragraph(ENOUGH), heading("A2", 2)),
        *(heading("x", 3), paragraph("None."), heading("y", 3), paragraph(f"{ENOUGH} m")),
    )
    assert outline(chunks) == [(("A", "A1"), ENOUGH), (("A", "A2"), f"x\nNone.\ny\n{ENOUGH} m")]


def test_a_note_stays_under_its_table():
    [first, second] = chunks_of(TABLE, paragraph("Source: the yard."), TABLE)
    assert (first.kind, first.text, second.text) == ("table", f"{GRID}\n\nSource: the yard.", GRID)


def test_a_label_between_two_tables_names_the_second():
    chunks = chunks_of(paragraph("North quay"), TABLE, paragraph("South quay"), TABLE)
    assert [chunk.text for chunk in chunks] == [f"North quay\n\n{GRID}", f"South quay\n\n{GRID}"]


def test_a_picture_with_a_few_words_joins_its_text():
    [chunk] = chunks_of(paragraph(ENOUGH), Block("image", image="p1/1"), Block("caption", "Figure 1"))
    assert (chunk.kind, chunk.text, chunk.images) == ("text", f"{ENOUGH}\nFigure 1", ("p1/1",))


def test_an_empty_heading_opens_the_next_chunk():
    chunks = chunks_of(
        heading("A"), paragraph(ENOUGH), heading("Reserved", 2), heading("Fees", 2), paragraph(ENOUGH)
    )
    assert outline(chunks) == [(("A",), ENOUGH), (("A",), f"Reserved\nFees\n{ENOUGH}")]


def test_short_articles_stay_one_a_chunk():
    chunks = chunks_of(heading("第一章"), paragraph("第一条　甲。"), paragraph("第二条　乙。"))
    assert [chunk.section for chunk in chunks] == [("第一章", "第一条"), ("第一章", "第二条")]


def test_a_continued_heading_names_the_same_section():
    chunks, account = chunked(
        heading("存货（续）"), paragraph("甲"), heading("Leases (continued)"), paragraph("b")
    )
    assert [chunk.section for chunk in chunks] == [("存货",), ("Leases",)]
    assert account.in_chunks == len("存货（续）甲Leases(continued)b")
