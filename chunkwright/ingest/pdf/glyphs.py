"""Glyphs -> words, in arrays. Both PDF readers end here."""

import math
from collections.abc import Sequence
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.ingest.pdf.characters import UNUSUAL, ordinary
from chunkwright.layout.content import ASCENT, DESCENT, SLANTED, Style, Word

Paint = Literal["solid", "faint", "invisible"]
# In ems. Letter-spaced titles stay whole below this; readers mark the narrower true spaces themselves.
WORD_GAP = 0.4
LEVEL = math.tan(math.radians(6))  # a scan's text layer is a little askew
_BLANK = np.zeros(0x3002, bool)
_BLANK[[9, 10, 13, 32, 0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x3000]] = True


class Run(NamedTuple):
    """Glyphs drawn one after another on one baseline, in one style."""

    size: float
    baseline: float  # y where upright, x where sideways
    turns: int
    style: Style
    paint: Paint


class Glyphs(NamedTuple):
    codes: NDArray[np.uint32]
    boxes: NDArray[np.float64]  # x0, top, x1, bottom
    spaced: NDArray[np.bool_]  # a space comes before
    run: NDArray[np.intp]


def is_blank(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return _BLANK[np.minimum(codes, len(_BLANK) - 1)]


def direction(across: float, down: float) -> int:
    """The turns that make text upright which advances this way on the displayed page."""
    if abs(down) <= LEVEL * abs(across):
        return 0 if across >= 0 else 2
    if abs(across) <= LEVEL * abs(down):
        return 1 if down < 0 else 3
    return SLANTED


def words_by_paint(glyphs: Glyphs, runs: Sequence[Run]) -> dict[Paint, list[Word]]:
    found: dict[Paint, list[Word]] = {"solid": [], "faint": [], "invisible": []}
    if not len(glyphs.codes):
        return found
    sizes, baselines, turns = np.array([run[:3] for run in runs]).T
    starts = _word_starts(glyphs, runs, sizes[glyphs.run], baselines[glyphs.run], turns[glyphs.run])
    run_of = glyphs.run[starts]
    low = np.minimum.reduceat(glyphs.boxes[:, :2], starts)
    high = np.maximum.reduceat(glyphs.boxes[:, 2:], starts)
    size, baseline, turn = sizes[run_of], baselines[run_of], turns[run_of]
    for quarter, axis, before in ((0, 1, ASCENT), (1, 0, ASCENT), (2, 1, DESCENT), (3, 0, DESCENT)):
        if (chosen := turn == quarter).any():
            low[chosen, axis] = (baseline - before * size)[chosen]
            high[chosen, axis] = (baseline + (1 - before) * size)[chosen]

    text = glyphs.codes.astype("<u4").tobytes().decode("utf-32-le", "replace")
    offsets = starts.tolist()
    texts = [text[start:end] for start, end in zip(offsets, [*offsets[1:], len(text)], strict=True)]
    if UNUSUAL.search(text):
        texts = list(map(ordinary, texts))
    own_runs = [runs[index] for index in run_of.tolist()]
    fields = zip(
        *low.T.tolist(),
        *high.T.tolist(),
        texts,
        size.tolist(),
        [run.style for run in own_runs],
        glyphs.spaced[starts].tolist(),
        [run.turns for run in own_runs],
        range(len(texts)),
        strict=True,
    )
    words: list[Word] = list(map(tuple.__new__, repeat(Word), fields))
    for word, run in zip(words, own_runs, strict=True):
        if word.text:
            found[run.paint].append(word)
    return found


def _word_starts(
    glyphs: Glyphs,
    runs: Sequence[Run],
    size: NDArray[np.float64],
    baseline: NDArray[np.float64],
    turns: NDArray[np.float64],
) -> NDArray[np.intp]:
    x0, top, x1, bottom = glyphs.boxes.T
    start, end = x0, x1
    if turns.any():
        ways = [turns == 1, turns == 2, turns == 3]
        start, end = np.select(ways, [-bottom, -x1, top], x0), np.select(ways, [-top, -x0, bottom], x1)
    looks: dict[tuple[object, ...], int] = {}
    look = np.array([looks.setdefault((run.size, *run[2:]), len(looks)) for run in runs])[glyphs.run]
    em = size[1:]
    apart = (start[1:] - end[:-1] > WORD_GAP * em) | (start[1:] < start[:-1] - 0.5 * em)
    apart |= np.abs(np.diff(baseline)) > 0.15 * em
    breaks = glyphs.spaced[1:] | (np.diff(look) != 0) | (apart & (turns[1:] != SLANTED))
    return np.flatnonzero(np.concatenate([[True], breaks]))
