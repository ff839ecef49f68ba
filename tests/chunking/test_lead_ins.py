"""What a chunk keeps of the lines that introduce it, and of the headings over it."""

from dataclasses import replace

import pytest

from chunkwright.model.blocks import Block, Box
from tests.chunking.making import ENOUGH, chunks_of, heading, paragraph
from tests.chunking.measuring import embedded_text
from tests.chunking.test_table_context import balanced

LONG = f"{ENOUGH} {ENOUGH} {ENOUGH}."


def item(marker, text=LONG):
    return Block("list_item", f"{marker} {text}")


def first_lines(*blocks):
    return [chunk.text.partition("\n")[0] for chunk in balanced(*blocks)]


@pytest.mark.parametrize(
    ("before", "lead_in"), [("Read on. ", "Never do this:"), ("请注意。", "禁止下列行为：")]
)
def test_every_chunk_of_a_list_says_what_the_list_is(before, lead_in):
    blocks = paragraph(before + lead_in), item("•"), item("•"), item("•"), paragraph(LONG)
    assert first_lines(*blocks) == [before + lead_in, lead_in, lead_in, LONG]


def test_an_inner_lead_in_ends_with_its_list():
    blocks = paragraph("Rules:"), item("1.", "Never:"), item("a)"), item("b)"), item("2."), item("a)")
    assert first_lines(*blocks) == ["Rules:", "Never:", "Rules:", f"a) {LONG}"]


def test_a_last_item_that_joins_its_list_again_brings_no_second_lead_in():
    chunks = balanced(paragraph("Never:"), item("•"), item("•", "x" * 30), item("•", "y" * 70))
    assert all(chunk.text.count("Never:") == 1 for chunk in chunks)


@pytest.mark.parametrize("line", [paragraph("It has two parts:"), item("（5）", "分步处置")])
def test_no_chunk_ends_on_a_line_that_introduces_the_next(line):
    assert [chunk.text for chunk in balanced(paragraph(LONG), line, paragraph(LONG))] == [
        LONG,
        f"{line.text}\n{LONG}",
    ]


def revenue(owner):
    names = (
        f"{owner} statements, with the notes on their main items",
        "Revenue and the cost of all that was sold",
    )
    (chunk,) = chunks_of(heading(names[0]), heading(names[1], 2), paragraph(ENOUGH), max_tokens=210)
    return chunk


def test_long_headings_are_shortened_before_the_one_that_tells_passages_apart_is_dropped():
    for owner in ("Group", "Parent"):
        text = embedded_text(chunk := revenue(owner), count_tokens=len, max_tokens=210)
        assert text.startswith(f"T\n{owner} statements") and "> Revenue and the cost" in text
        assert len(text) == chunk.tokens


def test_a_chunk_that_was_stored_without_its_outer_heading_is_embedded_as_it_was():
    chunk = revenue("Group")
    stored = f"T\n{chunk.section[1]}\n{ENOUGH}"
    assert embedded_text(replace(chunk, tokens=len(stored)), count_tokens=len, max_tokens=210) == stored


@pytest.mark.parametrize("lead_in", ["Here is what to check.", "应当遵守以下规定。"])
def test_a_sentence_that_announces_a_list_needs_no_colon(lead_in):
    assert first_lines(paragraph(lead_in), item("1."), item("2.")) == [lead_in, lead_in]


def test_another_sentence_before_a_list_is_not_repeated():
    assert first_lines(paragraph("It rained."), item("1."), item("2."))[-1] == f"2. {LONG}"


def test_code_stays_with_the_words_before_it_or_repeats_them():
    code = paragraph(LONG.replace(" ", "\n"), is_code=True)
    assert first_lines(paragraph(LONG), paragraph(f"{ENOUGH} as in"), code) == [LONG, f"{ENOUGH} as in"]
    assert first_lines(paragraph(f"{LONG} {LONG} Run this:"), code)[-1] == "Run this:"


def test_no_chunk_ends_on_the_label_of_a_box():
    assert first_lines(paragraph(LONG), paragraph("Warning"), paragraph(LONG)) == [LONG, "Warning"]


@pytest.mark.parametrize(("indent", "is_term"), [(30, True), (0, False)])
def test_a_term_stays_with_the_definition_indented_under_it(indent, is_term):
    term = paragraph("--gate=<n>", boxes=(Box(1, 60, 100, 160, 110),))
    definition = paragraph(LONG.upper(), boxes=(Box(1, 60 + indent, 114, 500, 150),))
    assert first_lines(paragraph(LONG), term, definition) == [LONG, (term if is_term else definition).text]


def test_a_command_stays_with_the_rest_of_its_sentence():
    blocks = paragraph(LONG), paragraph("lift(2)", is_code=True), paragraph(f"opens {LONG}")
    assert any("lift(2)\nopens" in chunk.text for chunk in balanced(*blocks))


def at(x, top, text, page=1):
    return paragraph(text, boxes=(Box(page, x, top, 500, top + 10),))


def test_every_chunk_of_a_definition_repeats_its_terms_and_no_later_one_does():
    blocks = at(60, 100, "lift(n)"), at(60, 112, "lower(n)"), at(90, 124, LONG), at(90, 150, "--slow")
    blocks += at(120, 170, LONG), at(120, 200, LONG), at(90, 60, LONG, page=2), at(60, 100, LONG, page=2)
    openings = [chunk.text.partition(LONG)[0] for chunk in balanced(*blocks)]
    assert openings[0] == openings[3] == "lift(n)\nlower(n)\n"
    assert openings[1] == openings[2] == "lift(n)\nlower(n)\n--slow\n" and openings[4:] == [""]


def test_a_page_with_a_wider_margin_is_no_part_of_a_definition():
    blocks = at(60, 100, "lift(n)"), at(90, 124, LONG), at(110, 60, LONG, page=2)
    assert first_lines(*blocks) == ["lift(n)", LONG]


def test_each_part_of_a_definition_that_is_cut_repeats_its_term():
    found = first_lines(at(60, 100, "lift(n)"), at(90, 124, " ".join([LONG] * 9)))
    assert len(found) > 2 and set(found) == {"lift(n)"}
