"""Where a footnote goes among the chunks."""

import pytest

from chunkwright.model.blocks import Block, Box
from tests.chunking.making import ENOUGH, heading, outline
from tests.chunking.test_table_context import balanced


def on(page, kind, text):
    return Block(kind, f"{ENOUGH} {text}" if kind == "paragraph" else text, boxes=(Box(page, 0, 0, 9, 9),))


def sections_with(word, *blocks):
    return [section for section, text in outline(balanced(*blocks)) if word in text]


@pytest.mark.parametrize(
    ("cited", "note"),
    [
        ("fees.<sup>2</sup>", "<sup>2</sup> Before tax."),
        ("fees<sup>1, 2</sup>", "2 Before tax."),
        ("费用<sup>①</sup>", "①Before tax."),
        ("fees<sup>*</sup>", "* Before tax."),
    ],
)
def test_it_goes_to_the_section_of_its_mark_and_not_of_an_exponent(cited, note):
    blocks = (
        heading("Area"),
        on(1, "paragraph", "9 m<sup>2</sup>"),
        heading("Fees"),
        on(1, "paragraph", cited),
    )
    blocks += heading("Dates"), on(1, "paragraph", "In May."), on(1, "footnote", note)
    assert sections_with("tax", *blocks) == [("Fees",)]
    assert sections_with("duty", *blocks, on(1, "footnote", "And duty.")) == [("Fees",)]


def test_a_mark_on_another_page_is_not_its_own():
    blocks = heading("Fees"), on(1, "paragraph", "fees<sup>1</sup>"), heading("Dates"), on(2, "paragraph", "")
    assert sections_with("tax", *blocks, on(2, "footnote", "<sup>1</sup> Before tax.")) == [("Dates",)]


def test_it_parts_no_line_from_what_that_introduces():
    blocks = (
        on(1, "paragraph", "Pay<sup>1</sup> this:"),
        on(1, "footnote", "1 Soon."),
        on(2, "paragraph", "9"),
    )
    assert [chunk.text for chunk in balanced(*blocks)] == ["\n".join(blocks[at].text for at in (0, 2, 1))]


def test_it_ends_no_list():
    item = on(1, "list_item", f"• {ENOUGH} {ENOUGH} {ENOUGH}")
    blocks = Block("paragraph", "Never:"), item, Block("footnote", "[1] Soon."), item
    assert [chunk.text.partition("\n")[0] for chunk in balanced(*blocks)] == ["Never:", "Never:"]
