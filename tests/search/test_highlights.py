import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright.search.highlights import MAX_FRAGMENTS, highlight, matches

PIECES = [
    "医疗",
    "费",
    "cost",
    "Costs",
    " ",
    "\n",
    "<mark>",
    "</mark>",
    "<sup>",
    "&amp;",
    '"',
    "1,2.5",
    "x" * 90,
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(exclude_characters="…"), max_size=5)).map(
    "".join
)


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("what is the cost", "The Costs of the work", "The <mark>Costs</mark> of the work"),
        ("the who", "The Who played", "<mark>The</mark> <mark>Who</mark> played"),
        ("医疗费是多少", "这是医疗费和交通费", "这是<mark>医疗费</mark>和交通费"),
        ("费", "交通费", "交通<mark>费</mark>"),
        ("sup 6", "10<sup>6</sup>", "10&lt;sup&gt;<mark>6</mark>&lt;/sup&gt;"),
        ("absent", "a < b", "a &lt; b"),
    ],
)
def test_the_telling_words_are_marked(query, text, expected):
    assert highlight(text, matches(query, text)) == (expected,)


def test_the_richest_fragments_are_kept_and_words_stay_whole():
    text = ("tide " + "padding " * 40) * 6 + "tide tables"
    fragments = highlight(text, matches("tide table", text))
    assert len(fragments) == MAX_FRAGMENTS
    assert fragments[-1].endswith("<mark>tide</mark> <mark>tables</mark>")
    assert set(re.findall(r"\w+", " ".join(fragments))) == {"mark", "tide", "tables", "padding"}


@settings(derandomize=True, deadline=None, database=None)
@given(query=TEXTS, text=TEXTS)
def test_a_fragment_is_the_text_escaped_with_only_marks_added(query, text):
    for fragment in highlight(text, matches(query, text)):
        bare = re.sub(r"<mark>([^<>]+)</mark>", r"\1", fragment)
        assert not set(bare) & set("<>\"'")
        assert html.unescape(bare).strip("…") in " ".join(text.split())
