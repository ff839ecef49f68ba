import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from chunkwright.model.blocks import Block, Cell, Table
from chunkwright.model.document import Document
from chunkwright.model.markdown import table_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [
    *"#*_`~|\\<>[]()!&-+=:. \n",
    "a",
    "字",
    "1",
    "<script>",
    "&amp;",
    "](x)",
    "---",
    "1. ",
    "[a]: b",
    "~~",
]
texts = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=10).map("".join).filter(str.strip)
seeded = settings(derandomize=True, deadline=None, max_examples=400)


def markdown(*blocks):
    return Document("pdf", "", blocks).to_markdown()


def rendered(text):
    return html.fragment_fromstring(PARSER.render(text), create_parent="div")


def without_spaces(text):
    return "".join(text.split())


def test_each_kind_of_block():
    table = Table((Cell(0, 0, "Item"), Cell(0, 1, "Cost"), Cell(1, 1, "5")))
    assert markdown(
        Block("heading", "Costs", level=2),
        Block("paragraph", "10<sup>6</sup> <del>void</del>"),
        Block("list_item", "• first"),
        Block("list_item", "7) second"),
        Block("list_item", "（一）第三"),
        Block("table", "Table 1\nin dollars", table=table),
        Block("image", image="p4/1"),
    ).split("\n\n") == [
        "## Costs",
        "10<sup>6</sup> <del>void</del>",
        "- first",
        "7) second",
        "（一）第三",
        "Table 1",
        "in dollars",
        "| Item | Cost |\n| --- | --- |\n|  | 5 |",
        "![](p4/1)\n",
    ]


def test_spans_make_html_and_absent_cells_keep_their_place():
    table = Table((Cell(0, 0, "A&B", row_span=2), Cell(0, 1, "<b>", column_span=2), Cell(1, 2, "x\ny")))
    assert table_markdown(table).splitlines() == [
        "<table>",
        '<tr><th rowspan="2">A&amp;B</th><th colspan="2">&lt;b></th></tr>',
        "<tr><td></td><td>x<br>y</td></tr>",
        "</table>",
    ]


def test_data_does_not_pose_as_a_header():
    assert table_markdown(Table((Cell(0, 0, "5"),), header_rows=0)) == "|  |\n| --- |\n| 5 |"


@pytest.mark.parametrize(
    "text", ["a_b_c and 2 * 3 * 4", "p < 0.05*, R&D [1]", "Name: ______", "#1 in C:\\data"]
)
def test_harmless_signs_are_not_escaped(text):
    assert markdown(Block("paragraph", text)) == text + "\n"


@seeded
@given(
    texts,
    st.sampled_from([("paragraph", "", ["p"]), ("heading", "", ["h1"]), ("list_item", "• ", ["ul", "li"])]),
)
def test_text_stays_text_in_one_block(text, case):
    kind, bullet, tags = case
    page = rendered(markdown(Block(kind, bullet + text, level=1)))
    assert [element.tag for element in page.iterdescendants()] == tags
    assert without_spaces(page.text_content()) == without_spaces(text)


@seeded
@given(texts, texts, st.integers(1, 2))
def test_text_stays_text_in_its_cell(header, body, span):
    page = rendered(table_markdown(Table((Cell(0, 0, header, 1, span), Cell(1, 0, body, 1, span)))))
    cells = page.xpath(".//th|.//td")
    assert [without_spaces(cell.text_content()) for cell in cells] == [
        without_spaces(header),
        without_spaces(body),
    ]
    assert {child.tag for cell in cells for child in cell} <= {"br"}
