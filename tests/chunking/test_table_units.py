"""Units and notes that stand apart from their table."""

from dataclasses import replace

import pytest

from chunkwright.chunking import chunk_document
from chunkwright.model.blocks import Box, SetAside
from chunkwright.model.document import Document
from chunkwright.model.options import ChunkOptions
from tests.chunking.making import ENOUGH, ORIGIN, heading, paragraph
from tests.chunking.test_table_context import HEADER, balanced
from tests.chunking.test_tables import table

UNIT = "单位：万元"
ROWS = [HEADER, ["fee", "1,100.50", "1,200.50"]]
OTHER_COLUMNS = [["Item", "2022"], ["fee", "91"]]


@pytest.mark.parametrize(
    ("between", "caption", "inherits"),
    [
        ([], "续表", True),
        ([], "续表3", True),
        ([], "Table 3 (continued)", True),
        ([paragraph("(续上表)")], "", True),
        ([], "", False),
        ([heading("Staff")], "续表", False),
        ([], "续表\n单位：元", False),
    ],
)
def test_only_a_continued_table_inherits_the_unit(between, caption, inherits):
    chunks = balanced(table(ROWS, UNIT), *between, table(OTHER_COLUMNS, caption))
    assert (UNIT in chunks[-1].text) == inherits


def placed(page, top, caption="", rows=ROWS):
    boxes = (Box(page, 50, top, 500, top + 90), *[Box(page, 400, 30, 500, 40)] * bool(caption))
    return replace(table(rows, caption), boxes=boxes)


def saying(unit, *blocks, set_aside=()):
    document = Document("pdf", "T", blocks, set_aside, origin=ORIGIN)
    return [unit in chunk.text for chunk in chunk_document(document, ChunkOptions(), len).chunks]


def test_a_running_header_gives_its_unit_to_the_amounts_on_its_page():
    header = SetAside("header", "示例公司财务报表附注 人民币千元", Box(1, 50, 20, 500, 40))
    names = placed(1, 500, rows=[["Name", "Post"], ["Li", "Clerk"]])
    found = saying("人民币千元", placed(1, 100), placed(1, 300), names, placed(2, 100), set_aside=(header,))
    assert found == [True, True, False, False]
    own = placed(1, 100, rows=[["项目", "金额（万元）"], ["费用", "9,100.50"]])
    assert saying("人民币千元", own, set_aside=(header,)) == [False]


def test_a_unit_line_that_heads_every_page_reaches_the_later_tables():
    first = placed(1, 100, UNIT), placed(1, 300)
    assert saying(UNIT, *first, placed(2, 100, UNIT), placed(2, 300)) == [True] * 4
    assert saying(UNIT, *first, placed(2, 100), placed(2, 300)) == [True, False, False, False]


@pytest.mark.parametrize(
    ("mark", "opening", "is_note"),
    [
        ("", "注：", True),
        ("*", "* ", True),
        ("<sup>(1)</sup>", "(1) ", True),
        ("", "(1) ", False),
        ("", "* ", False),
    ],
)
def test_a_note_stays_with_its_table_and_the_next_paragraph_does_not(mark, opening, is_note):
    rows = [HEADER, [f"fee{mark}", "1,100", "1,200"]]
    first, second = balanced(table(rows), paragraph(opening + ENOUGH), paragraph(ENOUGH))
    assert first.text.endswith(f"|\n\n{opening}{ENOUGH}") == is_note
    assert second.text == (ENOUGH if is_note else f"{opening}{ENOUGH}\n{ENOUGH}")
