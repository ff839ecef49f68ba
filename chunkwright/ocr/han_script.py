"""Simplified or traditional? Either model converts the other's script, often as surely as it reads its own.

So the ink is asked too: a character that the scripts write apart has about 1.6 times the strokes in
traditional, and the characters that they share show how much ink a stroke leaves in this type.
"""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, Pixels, confidence_of

SURELY_SIMPLIFIED = 0.91  # a confidence
FEWEST_HAN = 6  # characters, for a poor confidence to count
TRADITIONAL_MARGIN, INK_WEIGHT = 0.02, 1.0
# Logarithms of ink, against what the traditional form would leave: 0.03 if it is that form, -0.24 if not.
MIDWAY = -0.08
CLEARLY_LIGHT = -0.3  # summed over characters
FEWEST_STROKES = 4  # 一 and 十 leave far less ink than their count suggests
USUAL_STROKES = 13  # of a traditional character that has a simplified form
# In line heights.
PITCHES = 0.85, 1.25
NARROW = 0.55  # a Latin letter, a digit or a closing stop
BLUR = 1 / 45
RIDGE = 50  # grey levels

# Big5 lists its everyday characters by their strokes, and each of these is the first with so many.
_FIRST_WITH = dict(
    zip("一丁三不且交串並乘傢僧儒叢勸囑", (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 24), strict=True)
)
_CODES = [int.from_bytes(first.encode("big5")) for first in _FIRST_WITH]
_EVERYDAY = range(0xA440, 0xC67F)


def may_be_traditional(lines: Sequence[Pixels], simplified: Sequence[LineReading]) -> bool:
    """Spares most simplified pages a second reading."""
    han = [character for reading in simplified for character in CJK_CHARACTER.findall(reading.text)]
    if any(map(_is_simplified, han)):
        return sum(map(_heaviness, lines, simplified)) > CLEARLY_LIGHT
    return len(han) >= FEWEST_HAN and confidence_of(simplified) <= SURELY_SIMPLIFIED


def is_traditional(
    lines: Sequence[Pixels], simplified: Sequence[LineReading], traditional: Sequence[LineReading]
) -> bool:
    gain = confidence_of(traditional) - confidence_of(simplified)
    # One model may merely know more rare names, so the characters that the scripts write apart count too.
    gain += _confidence_in_own(traditional) - _confidence_in_own(simplified)
    return gain + INK_WEIGHT * sum(map(_heaviness, lines, traditional)) > TRADITIONAL_MARGIN


def _is_simplified(character: str) -> bool:
    return bool(character.encode("gb2312", "ignore")) and not character.encode("big5", "ignore")


def _is_of_one_script(character: str) -> bool:
    return bool(character.encode("gb2312", "ignore")) != bool(character.encode("big5", "ignore"))


def _confidence_in_own(readings: Sequence[LineReading]) -> float:
    """In the characters that only one script has, or in everything where there are none."""
    confidences = [
        token.confidence
        for reading in readings
        for token in reading.tokens
        for character in CJK_CHARACTER.findall(token.text)
        if _is_of_one_script(character)
    ]
    return fmean(confidences) if confidences else confidence_of(readings)


def _heaviness(line: Pixels, reading: LineReading) -> float:
    """Above 0 where the ink speaks for traditional, and further from it the more characters speak."""
    text = "".join(token.text for token in reading.tokens)
    widths = [NARROW if character.isascii() and character.isalnum() else 1.0 for character in text]
    if text and not text[-1].isalnum():
        widths[-1] = NARROW
    if not text or not PITCHES[0] < len(line[0]) / sum(widths) / len(line) < PITCHES[1]:
        return 0.0
    edges = (np.cumsum([0, *widths]) * len(line[0]) / sum(widths)).round().astype(int)
    inks = np.diff(np.cumsum([0, *_ridges(line)])[edges])
    apart: list[float] = []
    shared: list[float] = []
    for character, ink in zip(text, inks, strict=True):
        if (strokes := _strokes(character)) >= FEWEST_STROKES:  # the more of them, the shorter they are
            (apart if _is_of_one_script(character) else shared).append(np.log((ink + 1) / strokes**0.5))
    if not apart or not shared:
        return 0.0
    return (fmean(apart) - fmean(shared) - MIDWAY) / (1 / len(apart) + 1 / len(shared))


def _strokes(character: str) -> float:
    """Of its traditional form, or 0 where that is not known."""
    code = int.from_bytes(character.encode("big5", "ignore"))
    if code in _EVERYDAY:
        return float(np.interp(code, _CODES, list(_FIRST_WITH.values())))
    return USUAL_STROKES if CJK_CHARACTER.match(character) and _is_simplified(character) else 0


def _ridges(line: Pixels) -> NDArray[np.intp]:
    """The length of stroke in each column. Unlike the amount of ink, it hardly depends on weight or blur."""
    ink = ndimage.gaussian_filter(np.pad(255.0 - line, 1), BLUR * len(line))
    middle = ink[1:-1, 1:-1]
    level = (middle > ink[:-2, 1:-1]) & (middle >= ink[2:, 1:-1]) & (middle > RIDGE)
    upright = (middle > ink[1:-1, :-2]) & (middle >= ink[1:-1, 2:]) & (middle > RIDGE)
    lengths: NDArray[np.intp] = level.sum(axis=0) + upright.sum(axis=0)
    return lengths
