from dataclasses import replace

import pytest

from chunkwright.search.boosts import favor_brief, favor_named
from chunkwright.store.protocol import ScoredChunk
from tests.store.samples import document


def order(*rows, kind="text"):
    """Each row is a score, a count of tokens, and pages."""
    chunks = document("a.pdf", list("abcdefgh"))[1]
    candidates = [
        ScoredChunk(replace(chunk, tokens=tokens, pages=pages, section=(), kind=kind), score, False, True)
        for chunk, (score, tokens, pages) in zip(chunks, rows, strict=False)
    ]
    return "".join(candidate.chunk.text for candidate in favor_brief(candidates))


def test_brevity_settles_a_near_tie_and_no_more():
    assert order((1.0, 400, (1,)), (0.9, 90, (2,)), (0.6, 10, (3,))) == "bac"
    assert order((1.0, 400, (1,)), (0.9, 90, (2,)), kind="table") == "ab"


def test_another_page_comes_before_more_of_the_same_one():
    assert order((1.0, 50, (1,)), (0.9, 50, (1,)), (0.8, 50, (2,))) == "acb"
    assert order((1.0, 50, ()), (0.9, 50, ()), (0.8, 50, (2,))) == "abc"


def test_another_page_comes_before_another_section_of_the_same_one():
    chunks = document("a.pdf", list("abc"))[1]
    candidates = [
        ScoredChunk(replace(chunk, section=(chunk.text,), pages=(page,)), score, False, True)
        for chunk, score, page in zip(chunks, (1.0, 0.9, 0.85), (1, 1, 2), strict=True)
    ]
    assert [candidate.chunk.text for candidate in favor_brief(candidates)] == list("acb")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("What does table 2 list?", 2),
        ("the trend in Figure 3", 3),
        ("圖4的趨勢", 4),
        ("the date on page 6", 5),
        ("第6页的日期", 5),
        ("a timetable 2 days long, or Table 7", 0),
    ],
)
def test_a_caption_or_page_that_the_query_names_comes_first(query, first):
    texts = [
        "As Table 2 shows",
        "Table 2.1 Costs",
        "Table 2: Fees",
        "Tolls\nFig. 3 Rates",
        "图 4 收入",
        "May",
    ]
    candidates = [
        ScoredChunk(replace(chunk, pages=(n + 1,)), 1 - n / 20, False, True)
        for n, chunk in enumerate(document("a.pdf", texts)[1])
    ]
    assert favor_named(candidates, query)[0].chunk.ordinal == first
