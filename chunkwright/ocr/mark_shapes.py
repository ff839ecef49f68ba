"""A raised letter or digit, known by its shape. An engine takes so small a blot for a quotation mark.

`scripts.mark_shapes` fits the weights to drawn type.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.ocr.engine import Pixels
from chunkwright.ocr.ink import spans

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("mark_shapes.npz")
SEVERAL = "several"  # digits, or a list of marks
CLASSES = ("", SEVERAL, *"abcdefghijklmnpqrstuvwxyz123456789†")  # a ring is a degree sign
SURE = 0.8  # a chance
# Grey levels. At the first, hairlines hold a letter together; at the others, it parts from the one before.
LEVELS = 180, 130, 90
BLUR = 3  # pixels
SIDE, AROUND = 14, 10  # samples of a blot, and of its neighbourhood
# Shares of the height from a line's top to its baseline.
LOWEST_FOOT, SHORTEST, WIDEST, GAP = 0.83, 0.24, 1.5, 0.14
PIECE = 0.7  # of a blot's width, at most
LOWEST_HEAD = 0.27
OVERHANG = 0.25  # of a blot's right half may have other ink under it; an accent or a colon's dot has more


class Blot(NamedTuple):
    x0: int
    x1: int
    bottom: int
    features: Floats


def raised_characters(line: Pixels) -> list[tuple[Blot, str]]:
    """From the left."""
    if not (blots := high_blots(line)):
        return []
    hidden, hidden_bias, last, last_bias = _weights()
    scores = (
        np.maximum(np.array([blot.features for blot in blots]) @ hidden + hidden_bias, 0) @ last + last_bias
    )
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    found: list[tuple[Blot, str]] = []
    for blot, each in zip(blots, chances, strict=True):
        if each[1:].max() > SURE and not any(_overlap(blot.x0, blot.x1, other) for other, _ in found):
            found.append((blot, CLASSES[each.argmax()]))
    return sorted(found, key=lambda pair: pair[0].x0)


def high_blots(line: Pixels) -> list[Blot]:
    """Each run of ink that stands clear of the baseline, at the faintest level at which it does."""
    blots: list[Blot] = []
    baseline = baseline_of(line < LEVELS[0])
    floor = int(LOWEST_FOOT * baseline)
    for level in LEVELS:
        labels, count = ndimage.label(line < level, np.ones((3, 3)))
        is_high = np.arange(count + 1) > 0
        is_high[labels[floor:]] = False
        high = is_high[labels]
        reach = 1 + 2 * int(GAP * baseline / 2 + 0.5)
        inked = high.any(axis=0)
        runs = ndimage.minimum_filter1d(ndimage.maximum_filter1d(inked, reach), reach)
        # The pieces of a run are tried too, since one may be a stroke of the Han character beside it.
        for x0, x1 in [*spans(runs).tolist(), *spans(inked).tolist()]:
            rows = np.flatnonzero(high[:, x0:x1].any(axis=1))
            if (
                len(rows) > SHORTEST * baseline
                and x1 - x0 < WIDEST * baseline
                and (line[rows[-1] + BLUR :, (x0 + x1) // 2 : x1] < LEVELS[0]).any(axis=0).mean() <= OVERHANG
                and (level == LEVELS[0] or _is_no_stroke(line, rows, x1, baseline))
                and not any(
                    _overlap(x0, x1, other) and x1 - x0 > PIECE * (other.x1 - other.x0) for other in blots
                )
            ):
                place = np.s_[:, max(0, x0 - 1) : x1 + 1]  # with its blur
                own = ndimage.maximum_filter(high[place], 3) & (high[place] | (labels[place] == 0))
                blots.append(Blot(x0, x1, int(rows[-1]) + 1, _features(line, place[1].start, own, baseline)))
    return blots


def _is_no_stroke(line: Pixels, rows: NDArray[np.intp], x1: int, baseline: float) -> bool:
    """The arm of a T and the bowl of an e part from their letters too. A mark is higher, and ends free."""
    return rows[0] < LOWEST_HEAD * baseline and not (line[rows, x1 + BLUR - 1 : x1 + BLUR] < LEVELS[0]).any()


def baseline_of(ink: NDArray[np.bool_]) -> float:
    """Where most letters end, the larger counting for more."""
    if not len(letters := spans(ink.any(axis=0))):
        return len(ink)
    rows = np.logical_or.reduceat(ink, letters[:, 0], axis=1)
    tops, bottoms = rows.argmax(axis=0), len(ink) - rows[::-1].argmax(axis=0)
    return float(np.median(np.repeat(bottoms, (letters[:, 1] - letters[:, 0]) * (bottoms - tops))))


def _overlap(x0: int, x1: int, other: Blot) -> bool:
    return min(x1, other.x1) - max(x0, other.x0) > min(x1 - x0, other.x1 - other.x0) / 2


def _features(line: Pixels, x0: int, own: NDArray[np.bool_], baseline: float) -> Floats:
    rows, wide = np.flatnonzero(own.any(axis=1)), len(own[0])
    top, high = int(rows[0]), int(rows[-1] + 1 - rows[0])
    ink = ((255 - line[:, x0 : x0 + wide]) * own)[top : top + high]
    shape = np.asarray(Image.fromarray(ink).resize((SIDE, SIDE), Image.Resampling.BICUBIC)) / ink.max()
    near = Image.fromarray(255 - line).crop(
        (x0 - int(baseline), 0, x0 + wide + int(baseline), int(1.3 * baseline))
    )
    around = np.asarray(near.resize((AROUND, AROUND), Image.Resampling.BOX)) / 255
    sizes = np.array([wide, high, top, top + high]) / baseline
    return np.concatenate(
        [shape.ravel() - 0.5, around.ravel(), 3 * sizes, [2 * np.log(wide / high)]], dtype=np.float32
    )


@cache
def _weights() -> list[Floats]:
    with np.load(WEIGHTS) as saved:
        return [saved[name].astype(np.float32) for name in ("hidden", "hidden_bias", "last", "last_bias")]
