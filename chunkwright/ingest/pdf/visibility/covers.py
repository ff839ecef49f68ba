"""What is painted over or behind each glyph. Ordinary pages have nothing there that could hide one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from chunkwright.ingest.pdf.graphics.colors import INDISTINCT, channels
from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes, batches, ranges
from chunkwright.ingest.pdf.text.glyphs import Glyphs, TextState
from chunkwright.layout.content import ASCENT, DESCENT
from chunkwright.layout.geometry import Rect, area

# The clip of a covered glyph, which parts it from the rest of its word.
NOWHERE = Rect(np.inf, np.inf, -np.inf, -np.inf)
ON_TOP = 1 << 40  # the depth of an annotation
PICTURE = -1  # in place of a colour, for a picture or a gradient
THINNEST_FILL, THINNEST_PEN = 1.0, 1.9  # points; thinner ones only rule or strike through
CORE = 0.5  # of a glyph's height, about its middle
COVERED = 0.5  # of that core
DARK = 60  # of 255 in every channel
PALE = 240
BACKGROUND = 0.45  # of the page
MOST_PAIRS = 500_000  # of a cover and a glyph, at a time


class Cover(NamedTuple):
    """The bounds of something painted that is not text."""

    x0: float
    top: float
    x1: float
    bottom: float
    depth: int
    color: int
    solid: bool = False  # known, without drawing it, to be opaque throughout its bounds


class Suspects(NamedTuple):
    under_shape: Flags
    under_picture: Flags
    on_picture: Flags
    blending: Flags  # it may have the colour of what is behind it
    certain: Flags  # hidden by solid covers
    grounds: Indexes  # how many covers lie behind it


class Concealed(NamedTuple):
    """The glyphs that leave no trace on the drawn page."""

    covered: Flags
    layer: Flags  # painted out of sight, to spell what a scan shows


def with_covered(
    glyphs: Glyphs,
    covers: Sequence[Cover],
    page: Rect,
    compare: Callable[[Glyphs, Suspects], Concealed],
) -> Glyphs:
    """`compare` draws the page."""
    if not covers or not len(glyphs.codes):
        return glyphs
    fitted = replace(glyphs, boxes=_em_boxes(glyphs))
    table = np.fromiter(chain.from_iterable(covers), float).reshape(len(covers), -1)
    suspects = _suspects(fitted, table, page)
    if not suspects or not (suspects.under_shape | suspects.under_picture | suspects.blending).any():
        return glyphs
    covered, layer = compare(fitted, suspects)
    if layer.any():
        glyphs = glyphs.restyled(layer, lambda old: old._replace(paint="invisible"))
    return glyphs.restyled(covered, lambda old: old._replace(clip=NOWHERE)) if covered.any() else glyphs


def is_covered(state: TextState) -> bool:
    return state.clip is NOWHERE


def cores_of(glyphs: Glyphs) -> Floats:
    """Each box at its full length along the line, and narrowed across it."""
    cores = np.array(glyphs.boxes, order="F")
    for across in {1 - state.turns % 2 for state in glyphs.states}:
        low, high = cores[:, across], cores[:, across + 2]
        margin = (high - low) * (glyphs.turns & 1 != across) * (1 - CORE) / 2
        low += margin
        high -= margin
    return cores


def _em_boxes(glyphs: Glyphs) -> Floats:
    """One em across the line, about the baseline. Some fonts state a height of several lines."""
    boxes = np.array(glyphs.boxes, order="F")
    for quarter in {state.turns for state in glyphs.states if state.turns >= 0}:
        low, high = boxes[:, 1 - quarter % 2], boxes[:, 3 - quarter % 2]
        # In a column of Chinese only the first glyph stands on the baseline.
        chosen = (glyphs.turns == quarter) & (low < glyphs.baseline) & (glyphs.baseline < high)
        start = glyphs.baseline - (ASCENT if quarter < 2 else DESCENT) * glyphs.size
        np.copyto(low, start, where=chosen)
        np.copyto(high, start + glyphs.size, where=chosen)
    return boxes


def _suspects(glyphs: Glyphs, covers: Floats, page: Rect) -> Suspects | None:
    """None where no run of text so much as touches a cover that could hide it."""
    depth, color, solid = covers[:, 4], covers[:, 5].astype(np.intp), covers[:, 6] > 0
    picture = color == PICTURE
    background = picture & (np.prod(covers[:, 2:4] - covers[:, :2], axis=1) > BACKGROUND * area(page))
    inks = np.array([channels(state.style.color) for state in glyphs.states])
    unpainted = np.array([state.paint == "invisible" for state in glyphs.states])
    # Text is set on a page's background to be read, unless it is white or the layer of a scan.
    doubtful = unpainted | (inks.min(axis=1) > PALE)
    colors, color_number = np.unique(color, return_inverse=True)
    grounds = np.stack([colors >> 16, colors >> 8 & 0xFF, colors & 0xFF], axis=1)
    alike = np.abs(grounds[:, None] - inks).max(axis=2) <= INDISTINCT
    alike |= (grounds.max(axis=1) < DARK)[:, None] & (inks.max(axis=1) < DARK)
    alike[colors == PICTURE] = False

    def may_blend(cover: Indexes, state: Indexes) -> Flags:
        on_picture = picture[cover] & (doubtful[state] | ~background[cover])
        return np.asarray(alike[color_number[cover], state] | on_picture)

    cores = cores_of(glyphs)
    cores[:, 2:] = np.maximum(cores[:, 2:], cores[:, :2] + 0.01)
    firsts = glyphs.run_starts
    runs = np.hstack([np.minimum.reduceat(cores[:, :2], firsts), np.maximum.reduceat(cores[:, 2:], firsts)])
    earliest, touched = np.minimum.reduceat(glyphs.depth, firsts), np.zeros(len(firsts), bool)
    for cover, run, share in _overlaps(covers, runs):
        hides = (depth[cover] > earliest[run]) | may_blend(cover, glyphs.state[firsts[run]])
        touched[run[hides & (share > 0)]] = True
    if not touched.any():
        return None
    near = ranges(firsts[touched], np.diff(firsts, append=len(cores))[touched])

    shares = np.zeros((5, len(glyphs.codes)))
    uppermost = np.full(len(glyphs.codes), -1)
    stacked = np.zeros_like(uppermost)
    for cover, number, share in _overlaps(covers, cores[near]):
        glyph = near[number]
        later = depth[cover] > glyphs.depth[glyph]
        behind, blends = ~later & picture[cover], may_blend(cover, glyphs.state[glyph])
        hiding = later & solid[cover] & ~background[cover]
        kinds = later & ~picture[cover], later & picture[cover], behind, ~later & blends, hiding
        for row, chosen in zip(shares, kinds, strict=True):
            row += np.bincount(glyph[chosen], share[chosen], len(row))
        ground = ~later & (share > COVERED)
        np.maximum.at(uppermost, glyph[ground], cover[ground])
        stacked += np.bincount(glyph[ground], minlength=len(stacked))
    under_shape, under_picture, on_picture, blending, certain = shares > COVERED
    under_shape |= ~under_picture & (shares[0] + shares[1] > COVERED)
    on_solid = (uppermost >= 0) & solid[uppermost] & ~picture[uppermost]
    same = alike[color_number[uppermost], glyphs.state]
    painted = ~unpainted[glyphs.state]
    blending &= ~(on_solid & ~same & painted)
    certain |= on_solid & same & painted
    return Suspects(under_shape, under_picture, on_picture, blending, certain, stacked)


def _overlaps(boxes: Floats, cores: Floats) -> Iterator[tuple[Indexes, Indexes, Floats]]:
    """Pairs of a box and a core, with the share of the core that is in the box."""
    order = np.argsort(cores[:, 1], kind="stable")
    first = np.searchsorted(np.maximum.accumulate(cores[order, 3]), boxes[:, 1])
    counts = np.maximum(0, np.searchsorted(cores[order, 1], boxes[:, 3]) - first)
    for some in batches(counts, MOST_PAIRS):
        box, glyph = np.repeat(some, counts[some]), order[ranges(first[some], counts[some])]
        near = (cores[glyph, 0] < boxes[box, 2]) & (cores[glyph, 2] > boxes[box, 0])
        box, glyph = box[near], glyph[near]
        core, bounds = cores[glyph], boxes[box]
        common = np.minimum(core[:, 2:], bounds[:, 2:4]) - np.maximum(core[:, :2], bounds[:, :2])
        yield box, glyph, np.prod(common.clip(0) / (core[:, 2:] - core[:, :2]), axis=1)
