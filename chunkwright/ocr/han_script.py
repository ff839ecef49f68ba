"""Simplified or traditional? Either model converts the other's script, often as surely as it reads its own.

So the ink alone is asked: each character is matched against the shapes of all the everyday ones, which
`scripts.han_shapes` measures.
"""

from collections.abc import Sequence
from functools import cache
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.model.han import is_cjk
from chunkwright.ocr.engine import SIMPLIFIED, TRADITIONAL, LineReading, Pixels

Floats = NDArray[np.float32]

SHAPES = Path(__file__).with_name("han_shapes.npz")
SIDE, CELL = 48, 6  # pixels, of a character and of the squares in which its edges are counted
DIRECTIONS = 8
STEP = 2  # pixels from one place that is tried to the next
SAMPLE = 80  # characters
# Cosines.
MATCH = 0.55
CLEAR = 0.02  # the lead of one script, summed over characters
DECISIVE = 0.6  # with less, it is worth reading them both ways
CONFIDENCE = 0.15  # what a character that an engine is sure of adds to its match
ODDS = 0.03  # and what a factor of e in its odds adds
LEAST_CHANCE = 0.02  # of a second choice
PREVAILING = 0.9  # of the characters that belong to one script


class Choice(NamedTuple):
    """What an engine makes of one character."""

    first: str
    second: str
    odds: float  # of the second against the first


class Shapes(NamedTuple):
    centre: Floats
    projection: Floats
    groups: list[Floats]  # only simplified, shared, and only traditional
    of: dict[str, tuple[int, Floats]]  # -1, 0 or 1 for its group, and its shape


def script_of(lines: Sequence[Pixels]) -> str | None:
    """None where the lines hold only characters that both scripts share, or no Chinese."""
    lead = traditional_lead(lines)
    return TRADITIONAL if lead > CLEAR else SIMPLIFIED if lead < -CLEAR else None


def traditional_lead(lines: Sequence[Pixels]) -> float:
    lead, count = 0.0, 0
    for line in sorted(lines, key=lambda line: -len(line[0]) / len(line)):
        likeness = _likeness(line[:, : SAMPLE * len(line)])
        best = likeness.max(axis=0)
        is_character = (best == ndimage.maximum_filter1d(best, SIDE // STEP)) & (best > MATCH)
        simplified, shared, traditional = likeness[:, is_character]
        lead += float((np.maximum(traditional, shared) - np.maximum(simplified, shared)).sum())
        if (count := count + len(shared)) >= SAMPLE:
            break
    return lead


def fit(line: Pixels, reading: LineReading) -> float:
    """How well the ink bears a reading out, on the scale of a lead."""
    seen, text = _seen(line), reading.text.replace(" ", "")
    mean = sum(_match(seen, character) for character in text) / (len(text) or 1)
    return (mean + CONFIDENCE * reading.confidence) * len(line[0]) / len(line)


def in_one_script(lines: Sequence[Pixels], choices: Sequence[Sequence[Choice]]) -> list[list[str]]:
    """Each line's characters. Between 脚 and 腳, the others decide, or else the ink."""
    sure = [[_side(choice.first) for choice in each if not wavers(choice)] for each in choices]
    of_all = _prevailing([side for sides in sure for side in sides])

    def chosen(choice: Choice, line: Pixels, side: int) -> str:
        if not wavers(choice):
            return choice.first
        if side:
            return choice.first if _side(choice.first) == side else choice.second
        seen = _seen(line)
        lead = _match(seen, choice.second) - _match(seen, choice.first) + ODDS * log(choice.odds)
        return choice.second if lead > 0 else choice.first

    return [
        [chosen(choice, line, side) for choice in each]
        for line, each, side in zip(lines, choices, (_prevailing(own) or of_all for own in sure), strict=True)
    ]


def wavers(choice: Choice) -> bool:
    return choice.odds > LEAST_CHANCE and _side(choice.first) * _side(choice.second) < 0


def _side(character: str) -> int:
    return _shapes().of.get(character, (0,))[0] if is_cjk(character[:1]) else 0


def _prevailing(sides: list[int]) -> int:
    return next((side for side in (-1, 1) if sides.count(side) > PREVAILING * sum(map(abs, sides))), 0)


def _match(seen: Floats, character: str) -> float:
    known = _shapes().of.get(character)
    return float((seen @ known[1]).max()) if known else MATCH


def edges_along(line: Pixels) -> Floats:
    """For a square at each step along the line, how much edge faces each way in each of its cells."""
    size = max(1, round(len(line[0]) * SIDE / len(line))), SIDE
    ink = 255 - np.asarray(Image.fromarray(line).resize(size, Image.Resampling.BILINEAR), np.float32)
    down, across = np.gradient(np.pad(ink, ((1, 1), (SIDE // 2, SIDE // 2))))
    ways = np.arange(DIRECTIONS, dtype=np.float32)[:, None, None]
    off = np.abs((np.arctan2(down, across) / np.float32(2 * np.pi) * DIRECTIONS - ways + 1) % DIRECTIONS - 1)
    edges = np.hypot(down, across) * np.maximum(0, 1 - off)
    rows = ndimage.gaussian_filter1d(edges, CELL / 2, axis=1, mode="constant")[:, CELL // 2 + 1 :: CELL]
    cells = np.sqrt(ndimage.gaussian_filter1d(rows, CELL / 2, mode="constant"))
    squares = sliding_window_view(cells, SIDE, axis=2)[:, :, ::STEP, CELL // 2 :: CELL]
    return unit_length(np.moveaxis(squares, 2, 0).reshape(squares.shape[2], -1))


def unit_length(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6), np.float32)


def _likeness(line: Pixels) -> Floats:
    """At each step, to the nearest character that is only simplified, is shared, and is only traditional."""
    seen = _seen(line)
    return np.array([(seen @ group.T).max(axis=1) for group in _shapes().groups])


def _seen(line: Pixels) -> Floats:
    return unit_length((edges_along(line) - _shapes().centre) @ _shapes().projection)


@cache
def _shapes() -> Shapes:
    with np.load(SHAPES) as saved:
        groups = [unit_length(saved[name]) for name in ("simplified", "shared", "traditional")]
        sided = ((side, shape) for side, group in enumerate(groups, -1) for shape in group)
        of = dict(zip(map(chr, saved["characters"].tolist()), sided, strict=True))
        return Shapes(saved["centre"], saved["projection"].astype(np.float32), groups, of)
