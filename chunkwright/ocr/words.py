"""Readings -> words with the sizes, baselines and weights that layout judges type by."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.layout.content import ASCENT, DESCENT, TextStyle, Word
from chunkwright.layout.geometry import Rect
from chunkwright.model.han import CJK_CHARACTER, is_cjk
from chunkwright.ocr.engine import LineReading, Pixels, Token
from chunkwright.ocr.segments import Segment

# In ems.
HAN_HEIGHT, HAN_BELOW_BASELINE = 0.96, 0.12
CAPITAL_HEIGHT, X_HEIGHT = 0.73, 0.5
STOP_SPACE = 0.6  # left blank in the square of a full-width stop
WORD_SPACE = 0.35
SAME_SIZE = 0.11
FEW_LETTERS, FULL_LINE = 8, 70
BOLD = 1.22  # of the usual stroke's width
REGULAR_STYLE, BOLD_STYLE = TextStyle("scan"), TextStyle("scan-bold", bold=True)

_TALL = re.compile(r"[A-Z\dbdfhklit(\[/?!%$&]")

_HALF_WIDTH = re.compile(rf"(?<={CJK_CHARACTER.pattern})[,;:?!()]|[,;:?!()](?={CJK_CHARACTER.pattern})")
# Chinese fonts give a comma or a point the width of a digit, which reads as a space after it.
_NUMBER_ENDS, _NUMBER_GOES_ON = re.compile(r"\d[,.]$"), re.compile(r"\d+(?:[,.]|%?$)")
_CORRECTIONS = [
    (re.compile(r"^一(?=\d[\d,.]*%?$)"), "-"),
    (re.compile(r"^(-?\d+),(?=\d{1,2}%?$)"), r"\1."),
    (re.compile(r"〈(?![^〈]*〉)|《(?=[^《》（]*）)"), "（"),
    (re.compile(r"(（[^（）《]*)[》)]"), r"\1）"),
    (re.compile(r"^[(（][-—一][)）]"), "（一）"),
    (re.compile(r"^[(（]=[)）]"), "（二）"),
]


class _TypeMetrics(NamedTuple):
    size: float
    baseline: float
    stroke: float  # its width, in ems
    is_han: bool


def words_of(lines: Sequence[tuple[Segment, LineReading]], scale: float) -> list[Word]:
    """`scale` is in points to a pixel."""
    if not lines:
        return []
    types = [_measure(segment, reading.text) for segment, reading in lines]
    weights = [len(reading.text) for _, reading in lines]
    sizes = _snapped([kind.size for kind in types], weights)
    strokes = {han: _usual_stroke(types, weights, han) for han in {kind.is_han for kind in types}}
    is_chinese_page = sum(kind.is_han for kind in types) > len(types) / 10
    words: list[Word] = []
    for (segment, reading), kind, size in zip(lines, types, sizes, strict=True):
        style = BOLD_STYLE if kind.stroke > BOLD * strokes[kind.is_han] else REGULAR_STYLE
        top, bottom = kind.baseline - ASCENT * size, kind.baseline + DESCENT * size
        tokens = (
            respelled(reading.tokens)
            if is_chinese_page or CJK_CHARACTER.search(reading.text)
            else reading.tokens
        )
        for text, start, end in _placed(tokens, len(segment.line[0]), size):
            x0, y0, x1, y1 = (scale * edge for edge in segment.on_page(Rect(start, top, end, bottom)))
            turns = int(segment.sideways)
            words.append(Word(x0, y0, x1, y1, text, round(scale * size, 1), style, True, turns, len(words)))
    return words


def _measure(segment: Segment, text: str) -> _TypeMetrics:
    ink = segment.line < 128
    rows = ink.sum(axis=1)
    inked = np.flatnonzero(rows > 0.04 * rows.max())
    top, bottom = int(inked[0]), int(inked[-1]) + 1
    is_han = len(CJK_CHARACTER.findall(text)) > len(text) / 5
    if is_han:
        size = (bottom - top) / HAN_HEIGHT
        baseline = bottom - HAN_BELOW_BASELINE * size
    else:
        baseline = _baseline(ink, bottom, text)
        size = (baseline - top) / (CAPITAL_HEIGHT if _TALL.search(text) else X_HEIGHT)
    size = max(size, 4.0)
    return _TypeMetrics(size, baseline, _stroke(segment.line) / size, is_han)


def _baseline(ink: NDArray[np.bool_], bottom: int, text: str) -> int:
    if not re.search(r"[gjpqyQJ,;()\[\]/@_|$]", text):
        return bottom
    rows = np.append(ink.sum(axis=1), [0, 0]).astype(int)
    start = bottom // 2
    return (
        start + int(np.argmax(rows[start:bottom] - rows[start + 2 : bottom + 2])) + 2
        if bottom > 1
        else bottom
    )


def _stroke(line: Pixels) -> float:
    """Ink over the number of strokes crossed, which blur leaves as it is."""
    ink = line < 128
    crossed = int((ink[:, 1:] & ~ink[:, :-1]).sum()) + int(ink[:, 0].sum())
    return float((255 - line[ink]).sum()) / 255 / max(1, crossed)


def _usual_stroke(types: list[_TypeMetrics], weights: list[int], is_han: bool) -> float:
    own = [weight * (kind.is_han == is_han) for kind, weight in zip(types, weights, strict=True)]
    return float(np.median(np.repeat([kind.stroke for kind in types], own)))


def _snapped(measured: list[float], weights: list[int]) -> list[float]:
    """One size of type measures a little differently on every line."""
    sizes, mass = np.log(measured), np.array(weights, float)
    snapped = np.zeros(len(sizes))
    while mass.any():
        steps = np.arange(sizes.min(), sizes.max() + 0.02, 0.02)
        densest = max(steps, key=lambda step: mass[np.abs(sizes - step) < SAME_SIZE / 2].sum())
        centre = np.average(sizes, weights=mass * (np.abs(sizes - densest) < SAME_SIZE / 2))
        # A few letters measure less surely than a whole line.
        near = (mass > 0) & (np.abs(sizes - centre) < np.where(mass < FEW_LETTERS, 2, 1) * SAME_SIZE)
        # A full line that measures too large has touched the line above.
        near |= (mass > FULL_LINE) & (sizes > centre) & (sizes < centre + 2.5 * SAME_SIZE)
        snapped[near], mass[near] = np.exp(centre), 0
    return list(map(float, snapped))


def _placed(tokens: Sequence[Token], length: int, size: float) -> list[tuple[str, float, float]]:
    """An engine's boxes may overlap or leave gaps, so they only say where along the ink words part."""
    starts = list(accumulate((length * min(1.0, token.start) for token in tokens[1:]), max, initial=0.0))
    ends = [max(start, following - WORD_SPACE * size) for start, following in pairwise(starts)]
    ends.append(length + STOP_SPACE * size * (tokens[-1].text[-1] in "，。、；：！？）》"))
    return [(token.text, start, end) for token, start, end in zip(tokens, starts, ends, strict=True)]


def respelled(tokens: Sequence[Token]) -> list[Token]:
    """Mends what engines get wrong on every Chinese page: spaces, signs and numbers."""
    joined: list[Token] = []
    for token in tokens:
        if joined and _is_one_word(joined[-1].text, token.text):
            joined[-1] = joined[-1]._replace(text=joined[-1].text + token.text, end=token.end)
        else:
            joined.append(token)
    return [token._replace(text=_corrected(token.text)) for token in joined]


def _is_one_word(before: str, after: str) -> bool:
    in_number = _NUMBER_ENDS.search(before) and _NUMBER_GOES_ON.match(after)
    return bool(is_cjk(before[-1]) or is_cjk(after[0]) or in_number)


def _corrected(text: str) -> str:
    text = _HALF_WIDTH.sub(lambda sign: chr(ord(sign[0]) + 0xFEE0), text)
    for wrong, right in _CORRECTIONS:
        text = wrong.sub(right, text)
    return text
