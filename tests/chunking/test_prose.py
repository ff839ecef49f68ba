import subprocess
import sys
from dataclasses import replace

import pytest

from chunkwright import Document, split
from chunkwright.model.blocks import Block, Box
from chunkwright.model.errors import UsageError
from tests.chunking.making import ORIGIN, chunks_of, heading, paragraph
from tests.chunking.measuring import embedded_text

SENTENCES = [f"第{number}句话到这里结束。" for number in range(10, 20)]


def box(page):
    return Box(page, 0, 0, 10, 10)


def test_paragraphs_that_fit_are_never_cut():
    texts = ["One. " * 7 + "End.", "Two. " * 7 + "End.", "Short."]
    chunks = chunks_of(*map(paragraph, texts), max_tokens=60, overlap=10)
    assert [chunk.text for chunk in chunks] == [texts[0], f"{texts[1]}\n{texts[2]}"]


def test_parts_of_a_long_block_end_at_sentences_and_cite_their_own_boxes():
    block = paragraph("".join(SENTENCES), boxes=(box(1), box(2)), box_starts=(0, 60))
    chunks = chunks_of(block, max_tokens=52)
    assert [chunk.text for chunk in chunks] == ["".join(SENTENCES[i : i + 4]) for i in (0, 4, 8)]
    assert [chunk.pages for chunk in chunks] == [(1,), (1, 2), (2,)]
    assert chunks[2].boxes == (box(2),)


def test_overlap_repeats_whole_sentences():
    chunks = chunks_of(paragraph("".join(SENTENCES)), max_tokens=55, overlap=15)
    assert [chunk.text for chunk in chunks] == [
        "".join(SENTENCES[a:b]) for a, b in ((0, 3), (2, 6), (5, 9), (8, 10))
    ]


def test_struck_text_is_marked_in_every_part():
    chunks = chunks_of(paragraph(f"<del>{''.join(SENTENCES)}</del>"), max_tokens=60)
    assert len(chunks) > 2
    assert all(chunk.text.startswith("<del>") and chunk.text.endswith("</del>") for chunk in chunks)


def test_a_long_path_is_trimmed_from_the_outside_but_recorded_whole():
    (chunk,) = chunks_of(heading("outer " * 30), heading("Inner", 2), paragraph("body"), max_tokens=60)
    assert embedded_text(chunk, count_tokens=len, max_tokens=60) == "T\nInner\nbody"
    assert chunk.section == (("outer " * 30).strip(), "Inner")


def test_a_bare_image_goes_to_the_neighbour_on_its_page():
    chunks = chunks_of(
        paragraph("before", boxes=(box(1),)),
        Block("image", image="p1/1", boxes=(box(1),)),
        Block("image", image="p2/1", boxes=(box(2),)),
        heading("Next"),
        paragraph("after", boxes=(box(2),)),
    )
    assert [(chunk.images, chunk.pages) for chunk in chunks] == [(("p1/1",), (1,)), (("p2/1",), (2,))]


def test_a_captioned_image_is_a_chunk_and_a_lone_bare_one_is_none():
    (chunk,) = chunks_of(Block("image", image="p1/1"), Block("caption", "Figure 1. A seal"))
    assert (chunk.kind, chunk.text, chunk.images) == ("image", "Figure 1. A seal", ("p1/1",))
    assert chunks_of(Block("image", image="p1/1")) == []


def test_the_record_describes_its_blocks():
    (chunk,) = chunks_of(
        paragraph("a", anchor="paragraph 3", ocr=0.9),
        paragraph("b", anchor="paragraph 5", ocr=0.7, layout="double-column"),
        title="",
    )
    assert (chunk.title, chunk.anchor, chunk.ocr, chunk.layout) == (
        "rules.v2",
        "paragraph 3–5",
        0.7,
        "double-column",
    )
    assert chunk.meta == {"team": "legal"}


def test_ids_are_stable_and_distinct():
    def ids(origin):
        blocks = (heading("A"), paragraph("same"), heading("B"), paragraph("same"))
        return [chunk.id for chunk in chunks_of(*blocks, origin=origin)]

    assert ids(ORIGIN) == ids(replace(ORIGIN, modified="2025-01-01T00:00:00Z"))
    assert len({*ids(ORIGIN), *ids(replace(ORIGIN, doc_id="other"))}) == 4


def test_impossible_settings_are_refused():
    with pytest.raises(UsageError, match="overlap"):
        split(Document("pdf", "T", (paragraph("text"),)), max_tokens=50, overlap=26)
    with pytest.raises(UsageError, match="too small"):
        chunks_of(paragraph("text"), max_tokens=2, count_tokens=lambda text: len(text) + 2)


@pytest.mark.parametrize("unit", ["Some words here. ", "字"])
def test_text_is_counted_a_bounded_number_of_times(unit):
    text, counted = unit * (50_000 // len(unit)), []
    chunks_of(
        paragraph(text), max_tokens=500, overlap=50, count_tokens=lambda s: counted.append(len(s)) or len(s)
    )
    assert sum(counted) < 10 * len(text)


def test_the_splitter_loads_on_first_use_and_without_torch():
    script = (
        "import sys; from chunkwright.chunking.splitter import cut\n"
        "assert 'langchain_text_splitters' not in sys.modules\n"
        "assert cut('One. Two.', 5, len) == [(0, 5), (5, 9)] and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("opening", "count"), [("前言", 3), ("第五条　", 1)])
def test_paragraphs_are_packed_to_half_the_budget_but_an_article_stays_whole(opening, count):
    texts = [opening + "水" * 50, "堤" * 55, "桥" * 55, "附注"]
    chunks = chunks_of(*map(paragraph, texts), max_tokens=200)
    assert len(chunks) == count and chunks[-1].text.endswith("桥\n附注")


def test_a_full_width_point_ends_a_sentence_but_not_a_number():
    sentences = [f"第{number}站的水位，已经涨到３．５米，高于往年．" for number in range(10, 20)]
    for budget in (40, 60):
        chunks = chunks_of(paragraph("".join(sentences)), max_tokens=budget)
        assert "".join(chunk.text for chunk in chunks) == "".join(sentences)
        assert all(chunk.text.endswith("往年．") for chunk in chunks)
