from dataclasses import replace

from chunkwright.search.boosts import favor_brief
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
