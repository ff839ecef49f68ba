"""Which differences between a layer and our readings of its picture are mended."""

import numpy as np
import pytest

from chunkwright.layout.content import Word
from chunkwright.ocr.engine import LineReading, Token
from chunkwright.ocr.triage.slips import mended_texts


def mended(layer, *seen, confidence=0.97):
    """The line is read as each of `seen` in turn, and as the last from then on."""
    words = [Word(60 * n, 0, 60 * n + 50, 10, text, 10, order=n) for n, text in enumerate(layer.split())]
    first, *later = (
        LineReading(tuple(Token(word, 0, 1, confidence) for word in one.split())) for one in seen
    )
    later = later or [first]

    def read(lines):
        return [later.pop(0) if len(later) > 1 else later[0] for _ in lines]

    texts = mended_texts([words], [first], lambda _: np.zeros((10, 50), np.uint8), read)
    return " ".join(texts.get(word.order, word.text) for word in words)


@pytest.mark.parametrize(
    ("layer", "seen"),
    [
        ("paid 1,253.", "paid 1,258."),
        ("paid 7,943 in", "paid 1,250 in"),
        ("paid 520 for", "paid 250 for"),
        ("paid 125", "paid 1250"),
        ("paid 1250", "paid 12.50"),
        ("paid 2l5", "paid 215"),
        ("the modem", "the modern"),
        ("打井闸门", "打开闸门"),
    ],
)
def test_a_sure_reading_replaces_a_slip(layer, seen):
    assert mended(layer, seen) == seen


@pytest.mark.parametrize(
    ("layer", "seen"),
    [
        ("paid 49,000", "paid 49.000"),
        ("paid 0.42", "paid 042"),
        ("paid $51", "paid $S51"),
        ("he bought", "he bough"),  # the edge of the picture may have cut it off
        ("a trained eye", "a traned eye"),
        ("caIssuers", "calssuers"),
        ("of O2", "of 02"),
        ("Bydło", "Bydto"),
        ("现金存货", "現金存货"),
        ("第一季度", "第三季度"),
        ("経済の話", "经済の話"),
    ],
)
def test_what_engines_misread_surely_is_left(layer, seen):
    assert mended(layer, seen) == layer


def test_a_figure_is_mended_whole_or_not_at_all():
    assert mended("paid 1,253 in", "paid 7,258 in", "paid 7,253 in") == "paid 1,253 in"


def test_a_reading_must_be_sure_and_recur():
    assert mended("paid 253", "paid 258", confidence=0.7) == "paid 253"
    assert mended("paid 253", "paid 258", "paid 258", "paid 253") == "paid 253"
