"""The rules among a page's pixels. They are rubbed out, since an engine would read them as letters."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chunkwright.layout.geometry import Rect, grown, height, touches, width
from chunkwright.ocr.engine import Pixels

FAINT_INK = 22  # grey levels; a hairline blurs paler than type
# In pixels at 200 dpi.
SHORTEST_LEVEL, SHORTEST_UPRIGHT, SHORTEST_ALONE = 80, 44, 170
THICKEST = 12
FRINGE = 1
MOST_BESIDE = 0.55  # of a rule's length may have ink beside it; along the feet of letters, more has


def lift_rules(contrast: Pixels) -> list[Rect]:
    ink = contrast > FAINT_INK
    level = _long_runs(ink, SHORTEST_LEVEL)
    upright = [Rect(r.top, r.x0, r.bottom, r.x1) for r in _long_runs(ink.T, SHORTEST_UPRIGHT)]
    # A short upright stroke is a large letter's, unless it meets a level rule.
    ends = [grown(rule, 3, 3) for rule in level]
    upright = [r for r in upright if height(r) > SHORTEST_ALONE or any(touches(r, end) for end in ends)]
    for rule in (*level, *upright):
        x0, top, x1, bottom = (max(0, int(edge)) for edge in grown(rule, FRINGE, FRINGE))
        contrast[top:bottom, x0:x1] = 0
    return [*map(_centre_line, (*level, *upright))]


def _long_runs(ink: NDArray[np.bool_], shortest: int) -> list[Rect]:
    # Every fourth pixel along is enough to find the runs, each sample standing for those before it.
    length = ink.shape[1] // 4 * 4
    solid = ink[:, 0:length:4] & ink[:, 1:length:4] & ink[:, 2:length:4] & ink[:, 3:length:4]
    size = shortest // 4 | 1
    runs = ndimage.maximum_filter1d(ndimage.minimum_filter1d(solid, size, mode="constant"), size)
    labels, _ = ndimage.label(runs, np.ones((3, 3)))
    rules = []
    for rows, columns in ndimage.find_objects(labels):
        x0, x1 = 4 * columns.start, 4 * columns.stop
        beside = [ink[row, x0:x1].mean() for row in (rows.start - 3, rows.stop + 2) if 0 <= row < len(ink)]
        if rows.stop - rows.start <= THICKEST and max(beside, default=0) < MOST_BESIDE:
            rules.append(Rect(x0 - 3, rows.start, x1 + 3, rows.stop))
    return rules


def _centre_line(rule: Rect) -> Rect:
    if width(rule) > height(rule):
        middle = (rule.top + rule.bottom) / 2
        return Rect(rule.x0, middle - 0.5, rule.x1, middle + 0.5)
    middle = (rule.x0 + rule.x1) / 2
    return Rect(middle - 0.5, rule.top, middle + 0.5, rule.bottom)
