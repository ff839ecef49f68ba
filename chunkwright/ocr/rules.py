"""The rules among a page's pixels. They are rubbed out, since an engine would read them as letters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, grown, height, hull, touches, width
from chunkwright.ocr.engine import Pixels
from chunkwright.ocr.ink import EVEN, INK, TALLEST_BAND, THINNEST_PANEL, spans

FAINT_INK = 22  # grey levels; a hairline blurs paler than type
DARKEST_BAND = 140  # a grey level
GRAIN = 3.5  # times the usual step between samples
HAIRLINE = 4  # grey levels, once the grain is averaged out along it
# In pixels at 200 dpi.
SHORTEST_LEVEL, SHORTEST_UPRIGHT, SHORTEST_ALONE = 80, 44, 170
THICKEST = 12
FRINGE = 1
FAR = 1_000_000  # where there is no rule
SAMPLE_LENGTH, BLUR_REACH = 8, 3
MOSTLY_KNOWN = 0.93  # of its length; of a pale rule, only stretches may have passed for ink
SHARP = 0.9  # of a panel's width turns from dark to light at a band's edge
UNDERLINED = 0.35  # of a rule's length has ink just above it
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
        band = contrast[top:bottom, x0:x1]
        if width(rule) > height(rule) and ink[max(0, top - 2), x0:x1].mean() > UNDERLINED:
            # The feet of the letters stand out from the line that they touch.
            line = ndimage.grey_opening(band, (1, SHORTEST_UPRIGHT))
            band[band - line < INK] = 0
        else:
            band[:] = 0
    return [*map(_centre_line, (*level, *upright))]


def faint_rules(grey: Pixels, contrast: Pixels, rules: Sequence[Rect], panels: Sequence[Fill]) -> list[Rect]:
    """Level hairlines too pale to be ink, and the edges between a panel's shades. `rules` are lifted."""
    levels = np.asarray(Image.fromarray(grey).reduce((SAMPLE_LENGTH, 1)), np.int16)
    above, below = (np.roll(levels, way * BLUR_REACH, axis=0) for way in (1, -1))
    taken = np.asarray(Image.fromarray((contrast > INK) * np.uint8(255)).reduce((SAMPLE_LENGTH, 1))) > 0
    clear = ~ndimage.maximum_filter1d(taken, 2 * BLUR_REACH + 3, axis=0)
    grain = GRAIN * np.median(np.abs(above - levels)[::SAMPLE_LENGTH], axis=0)
    marked = np.minimum(above, below) - levels >= np.maximum(HAIRLINE, grain)
    for panel in panels:
        inside = slice(int(panel.top) + THICKEST, int(panel.bottom) - THICKEST), _samples(panel)
        marked[inside] |= np.abs(above[inside] - below[inside]) > EVEN
    size = SHORTEST_ALONE // SAMPLE_LENGTH | 1
    # An upright rule breaks it, and so may the grain.
    joined = ndimage.minimum_filter1d(ndimage.maximum_filter1d(marked & clear, 5), 5)
    runs = ndimage.maximum_filter1d(ndimage.minimum_filter1d(joined, size, mode="constant"), size)
    known = np.zeros_like(runs)
    for rule in rules:
        known[max(0, int(rule.top) - THICKEST) : int(rule.bottom) + THICKEST, _samples(rule)] = True
    return [
        _centre_line(Rect(SAMPLE_LENGTH * across.start, down.start, SAMPLE_LENGTH * across.stop, down.stop))
        for down, across in ndimage.find_objects(ndimage.label(runs, np.ones((3, 3)))[0])
        if down.stop - down.start <= THICKEST and known[down, across].mean() < MOSTLY_KNOWN
    ]


def lift_band_edges(grey: Pixels, contrast: Pixels, panels: Sequence[Fill]) -> list[Rect]:
    """Where a dark band meets a tint. Unless it is quite level, that edge falls into scraps of ink."""
    edges = []
    for panel in panels:
        x0, top = int(panel.x0), int(panel.top)
        is_dark = grey[top : int(panel.bottom), x0 : int(panel.x1)] < DARKEST_BAND
        shares = is_dark.mean(axis=1)
        for start, end in spans(shares > 0.5).tolist() if width(panel) > SHORTEST_ALONE else ():
            for y, way in (start, -1), (end, 1):
                inner, outer = y - way * BLUR_REACH, y + way * BLUR_REACH
                if (
                    THINNEST_PANEL < end - start < TALLEST_BAND
                    and 0 <= outer < len(shares)
                    and shares[inner] - shares[outer] > SHARP
                ):
                    contrast[top + y - BLUR_REACH : top + y + BLUR_REACH, x0 : int(panel.x1)] = 0
                    edges.append(_centre_line(Rect(panel.x0, top + y, panel.x1, top + y + 1)))
    return edges


def through_bands(rules: Sequence[Rect], grey: Pixels, lines: Sequence[Rect]) -> list[Rect]:
    """A black rule does not show on a dark band, so one that meets it goes on, unless words are there."""

    def longer(rule: Rect) -> Rect:
        x, top = int(rule.x0), int(rule.top) + THICKEST
        if width(rule) > height(rule) or not THICKEST <= x < len(grey[0]) - THICKEST or top <= 2 * THICKEST:
            return rule
        above = grey[max(0, top - TALLEST_BAND) : top, [x - THICKEST, x + THICKEST]][::-1]
        # The first of them, going up, that begins where the rule ends.
        for start, end in spans(above.max(axis=1) < DARKEST_BAND).tolist():
            within = rule._replace(top=top - end, bottom=top - start)
            if start <= 2 * THICKEST and end - start > THINNEST_PANEL and end < len(above):
                return rule if any(touches(within, line) for line in lines) else hull([rule, within])
        return rule

    return list(map(longer, rules))


def _samples(box: Rect | Fill) -> slice:
    return slice(max(0, int(box.x0)) // SAMPLE_LENGTH, int(box.x1) // SAMPLE_LENGTH + 1)


def walls(boxes: NDArray[np.intp], rules: Sequence[Rect]) -> NDArray[np.intp]:
    """For each box, the nearest rule to the left of its middle, above, to the right and below."""
    found = np.tile([-FAR, -FAR, FAR, FAR], (len(boxes), 1))
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    for rule in rules:
        axis = int(width(rule) > height(rule))
        along, place = middles[:, 1 - axis], int(rule[axis])
        beside = (rule[1 - axis] <= along) & (along <= rule[3 - axis])
        before, after = beside & (place < middles[:, axis]), beside & (place >= middles[:, axis])
        found[before, axis] = np.maximum(found[before, axis], place)
        found[after, axis + 2] = np.minimum(found[after, axis + 2], place)
    return found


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
