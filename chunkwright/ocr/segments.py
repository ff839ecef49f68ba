"""Ink -> blots -> segments of text, each ending at any gap that could be a gutter or a cell's edge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chunkwright.layout.geometry import Rect, cluster, height, hull, width
from chunkwright.ocr.engine import Pixels
from chunkwright.ocr.ink import INK
from chunkwright.ocr.rules import walls

Boxes = NDArray[np.intp]  # a row for each: x0, top, x1, bottom

PALE_INK = 18  # grey levels from the ground
# In pixels at 200 dpi.
TALLEST_LETTER = 170
SHORTEST_LINE = 8
SPECK = 2
LARGEST_DOT, DOT_PITCH = 11, 20
WIDEST_SIDEWAYS, LETTER_GAP = 45, 5
FEWEST_DOTS, FEWEST_DIGITS = 8, 4
# Shares of a line's height.
LINK = 0.3
GROWTH = 1.5  # from a word without descenders to its whole line
WIDEST_SPACE = 0.85
TAIL, LONGEST_AMOUNT = 0.4, 14
OVERHANG = 0.22  # of dots and accents


class Segment(NamedTuple):
    box: Rect
    line: Pixels  # black on white, cut to the box, without the ink of other segments
    blots: int
    sideways: bool = False  # it reads up the page, and `line` is turned upright
    rejoined: bool = False  # from pieces, which it reads better than
    depth: int = 255  # the contrast of its strongest ink, which `line` shows as black

    def on_page(self, place: Rect) -> Rect:
        """From a place in `line`."""
        x0, top, _, bottom = self.box
        if self.sideways:
            return Rect(x0 + place.top, bottom - place.x1, x0 + place.bottom, bottom - place.x0)
        return Rect(x0 + place.x0, top + place.top, x0 + place.x1, top + place.bottom)


class Segmentation(NamedTuple):
    segments: list[Segment]
    shapes: list[Rect]  # too large for letters


def segment(contrast: Pixels, rules: Sequence[Rect]) -> Segmentation:
    """No segment crosses an upright rule."""
    uprights = [rule for rule in rules if height(rule) > width(rule)]
    labels, count = ndimage.label(contrast > INK, np.ones((3, 3)))
    if not count:
        return Segmentation([], [])
    blots = boxes_of(labels)
    heights, widths = blots[:, 3] - blots[:, 1], blots[:, 2] - blots[:, 0]
    large = heights > TALLEST_LETTER
    shapes = [Rect(*box) for box in blots[large].tolist()]
    letters = np.flatnonzero(~large & (np.maximum(heights, widths) > SPECK))
    if not len(letters):
        return Segmentation([], shapes)
    letters = letters[~_are_leaders(blots[letters], contrast.shape)]
    if not len(letters):
        return Segmentation([], shapes)
    groups, group_of = _link(blots[letters], walls(blots[letters], uprights), contrast.shape)
    lines, line_of = _absorb(groups, walls(groups, uprights), np.bincount(group_of))
    owner = np.full(count + 1, -1)
    owner[letters + 1] = line_of[group_of]
    counts = np.bincount(owner[owner >= 0], minlength=len(lines))
    numbers = np.flatnonzero(counts).tolist()
    segments = []
    for box, members in _sideways_labels({Rect(*lines[number].tolist()): number for number in numbers}):
        upright = np.rot90(contrast[int(box.top) : int(box.bottom), int(box.x0) : int(box.x1)], -1)
        segments.append(Segment(box, black_on_white(upright), len(members), sideways=True))
        counts[members] = 0
    for number in np.flatnonzero(counts).tolist():
        x0, top, x1, bottom = lines[number].tolist()
        if bottom - top >= SHORTEST_LINE:
            if counts[number] >= FEWEST_DIGITS and x1 - x0 < LONGEST_AMOUNT * (bottom - top):
                bottom += _tail(contrast[bottom - 1 : bottom + int(TAIL * (bottom - top)), x0:x1])
            owners = owner[labels[top:bottom, x0:x1]]
            foreign = (owners >= 0) & (owners != number)
            own = contrast[top:bottom, x0:x1]
            own = np.where(ndimage.maximum_filter(foreign, 3), np.uint8(0), own) if foreign.any() else own
            box = Rect(x0, top, x1, bottom)
            segments.append(Segment(box, black_on_white(own), int(counts[number]), depth=int(own.max())))
    return Segmentation(sorted(segments, key=lambda found: (found.box.top, found.box.x0)), shapes)


def _tail(under: Pixels) -> int:
    """How far pale ink hangs from a line's last row. Cut off there, a comma is a point."""
    hanging = under[0] > INK
    for rows, row in enumerate(under[1:]):
        hanging = (row > PALE_INK) & (hanging | np.roll(hanging, -1))
        if not hanging.any():
            return rows if rows > 1 else 0  # one row is blur
    return 0  # it is a rule, or a shade


def _sideways_labels(lines: dict[Rect, int]) -> list[tuple[Rect, list[int]]]:
    """A word on its side falls into scraps of one letter each, stacked closer than lines ever are."""
    scraps = [box for box in lines if width(box) < min(WIDEST_SIDEWAYS, 5 * height(box))]
    stacks = [(hull(stack), stack) for stack in cluster(scraps, LETTER_GAP) if len(stack) > 2]
    return [
        (box, [lines[scrap] for scrap in stack])
        for box, stack in stacks
        if SHORTEST_LINE <= width(box) < min(WIDEST_SIDEWAYS, height(box) / 2)
    ]


def black_on_white(contrast: Pixels) -> Pixels:
    return (255 - contrast * np.float32(255 / max(1, contrast.max()))).astype(np.uint8)


def boxes_of(labels: NDArray[np.int32]) -> Boxes:
    places = ndimage.find_objects(labels)
    return np.array([(across.start, down.start, across.stop, down.stop) for down, across in places])


def _are_leaders(blots: Boxes, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Rows of dots, which an engine would read as letters."""
    sizes = blots[:, 2:] - blots[:, :2]
    dots = np.flatnonzero(sizes.max(axis=1) <= LARGEST_DOT)
    leaders = np.zeros(len(blots), bool)
    if len(dots) >= FEWEST_DOTS:
        across, down = ((blots[dots, :2] + blots[dots, 2:]) // 4).T
        canvas = np.zeros((shape[0] // 2 + 1, shape[1] // 2 + 1), bool)
        canvas[down, across] = True
        rows = ndimage.label(ndimage.maximum_filter(canvas, (2, DOT_PITCH // 2)))[0][down, across]
        leaders[dots] = np.bincount(rows)[rows] >= FEWEST_DOTS
    return leaders


def _link(blots: Boxes, cells: Boxes, shape: tuple[int, ...]) -> tuple[Boxes, NDArray[np.intp]]:
    """Blots of like height whose middles, a little widened, touch."""
    heights = blots[:, 3] - blots[:, 1]
    usual = np.percentile(heights, 70)
    canvas = np.zeros((shape[0] // 2 + 1, shape[1] // 2 + 1), bool)
    middles = (blots[:, 1] + blots[:, 3]) // 4
    sized = np.minimum(heights, usual)
    reach, half = (LINK * sized / 2 + 1).astype(int), (sized // 12).astype(int)
    starts = blots[:, 0] // 2
    lefts = np.maximum(starts - reach, np.clip(cells[:, 0] // 2 + 1, 0, starts))
    rights = np.minimum(blots[:, 2] // 2 + reach, np.maximum(cells[:, 2] // 2, starts + 1))
    spans = zip(
        (middles - half).tolist(), (middles + half + 1).tolist(), lefts.tolist(), rights.tolist(), strict=True
    )
    for top, bottom, left, right in spans:
        canvas[top:bottom, left:right] = True
    labels, _ = ndimage.label(canvas)
    _, group_of = np.unique(labels[middles, starts], return_inverse=True)
    groups = np.tile([*shape[::-1], 0, 0], (group_of.max() + 1, 1))
    np.minimum.at(groups[:, :2], group_of, blots[:, :2])
    np.maximum.at(groups[:, 2:], group_of, blots[:, 2:])
    return groups, group_of


def _absorb(groups: Boxes, cells: Boxes, blots: NDArray[np.intp]) -> tuple[Boxes, NDArray[np.intp]]:
    """The longest groups take in their neighbours: other words, dots, and the parts of Han characters."""
    lines = groups.copy()
    line_of = np.full(len(groups), -1)
    x0s, tops, x1s, bottoms = groups.T
    heights, middles = bottoms - tops, (tops + bottoms) / 2
    usual = np.median(np.repeat(heights, blots))
    by_middle = np.argsort(middles)
    in_order = middles[by_middle]
    for seed in np.lexsort(
        (-heights, -np.minimum((x1s - x0s) // heights, blots) * (heights > usual / 2))
    ).tolist():
        if line_of[seed] >= 0:
            continue
        line_of[seed], line = seed, lines[seed]
        tallest = max(GROWTH * heights[seed], min(4 * heights[seed], GROWTH * usual))
        while True:
            x0, top, x1, bottom = line.tolist()
            size = bottom - top
            reach = OVERHANG * max(size, usual)
            near = by_middle[slice(*np.searchsorted(in_order, (top - reach, bottom + reach)))]
            near = near[(line_of[near] < 0) & (x1s[near] > cells[seed, 0]) & (x0s[near] < cells[seed, 2])]
            fits = np.maximum(bottoms[near], bottom) - np.minimum(tops[near], top) <= tallest
            close = np.maximum(x0s[near] - x1, x0 - x1s[near]) < WIDEST_SPACE * size
            within = (x0s[near] >= x0) & (x1s[near] <= x1)
            is_mark = within | (x1s[near] - x0s[near] < 1.3 * size)
            level = (middles[near] > top) & (middles[near] < bottom) & (heights[near] > size / 2.5)
            joins = near[fits & close & (level | (is_mark & (heights[near] < 0.6 * size)))]
            if not len(joins):
                break
            line_of[joins] = seed
            line[:2] = np.minimum(line[:2], groups[joins, :2].min(axis=0))
            line[2:] = np.maximum(line[2:], groups[joins, 2:].max(axis=0))
    return lines, line_of
