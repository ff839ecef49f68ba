"""Glyphs printed more than once, as a fake bold or over their own shadow."""

from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Flags, Indexes, as_array, cores, holding
from chunkwright.ingest.pdf.graphics.shapes import Drawing
from chunkwright.ingest.pdf.text.glyphs import Glyphs, TextState
from chunkwright.model.han import FIRST_CJK_CODE

# In ems. A copy lies closer than a real double such as 人人 or "ll" does.
FARTHEST_COPY = 0.2
LEAST_SHIFT = 0.003  # copies that coincide look no bolder
SAME_EXTENT = 0.02
MOST_COPIES = 4
FEWEST_TELLING = 4  # letters
_BAND = 3 * FARTHEST_COPY
_FAR = 1e9  # points; a damaged file may place text beyond what an integer holds
_STEPS = 8  # to a point
_PLACE_BITS, _ACROSS_BITS, _ROW_BITS, _SHELF_BITS = 22, 15, 9, 16


def without_overprint(glyphs: Glyphs, drawing: Drawing) -> Glyphs:
    """Keeps the copy painted last, which is the one on top."""
    under, over = _copies(glyphs)
    if len(under) and (panels := drawing.largest_panels()):
        # Text that was painted out and typed again is no overprint.
        depth = np.array([panel.depth for panel in panels])[:, None]
        between = (glyphs.depth[under] < depth) & (depth < glyphs.depth[over])
        both_show = ~(between & holding(as_array(panels), cores(glyphs.boxes[under], 0))).any(axis=0)
        under, over = under[both_show], over[both_show]
    if not len(under):
        return glyphs
    shift = np.abs(glyphs.boxes[under, :2] - glyphs.boxes[over, :2]).max(axis=1)
    bold, overprinted = np.zeros_like(glyphs.spaced), glyphs.overprinted.copy()
    bold[over[shift > LEAST_SHIFT * glyphs.size[over]]] = True
    overprinted[over] = True
    kept = np.ones_like(bold)
    kept[under] = False
    return replace(glyphs, overprinted=overprinted).restyled(bold, emboldened).closed_up(kept)


def emboldened(state: TextState) -> TextState:
    return state if state.paint == "invisible" else state._replace(style=state.style._replace(bold=True))


def _copies(glyphs: Glyphs) -> tuple[Indexes, Indexes]:
    """Pairs of an earlier and a later glyph that are the same character in the same place."""
    kinds: dict[tuple[object, ...], int] = {}
    kind = glyphs.each(
        [
            kinds.setdefault((state.size, state.turns, state.paint, state.layer), len(kinds))
            for state in glyphs.states
        ]
    )
    kind = 2 * kind + glyphs.clipped
    reach = FARTHEST_COPY * glyphs.size
    under, over = _neighbours(glyphs, kind, float(reach.max()))
    if not len(under):
        return under, over
    boxes = glyphs.boxes
    across, down = np.abs(boxes[under, :2] - boxes[over, :2]).T
    extent = boxes[over, 2:] - boxes[over, :2]
    width, height = extent.T
    same = (glyphs.codes[under] == glyphs.codes[over]) & (kind[under] == kind[over])
    ligature = (
        (over - under < MOST_COPIES)
        & (across == 0)
        & (down == 0)
        & (glyphs.depth[under] == glyphs.depth[over])
    )
    same &= ~ligature & (np.maximum(across, down) < reach[over])
    same &= np.abs(boxes[under, 2:] - boxes[under, :2] - extent).max(axis=1) < SAME_EXTENT * glyphs.size[over]
    aside = np.minimum(across, down) > LEAST_SHIFT * glyphs.size[over]
    same &= aside | ((across < width / 2) & (down < height / 2))
    under, over = under[same], over[same]
    if not len(under):
        return under, over
    meant = _is_no_accident(glyphs, under, over)
    return under[meant], over[meant]


def _is_no_accident(glyphs: Glyphs, under: Indexes, over: Indexes) -> Flags:
    """Where two different texts overlap, a letter here and there falls on its like."""
    doubled = np.zeros_like(glyphs.spaced)
    doubled[under] = doubled[over] = True
    word = np.cumsum(glyphs.spaced | np.isinf(glyphs.gaps))
    length = np.bincount(word)
    whole = (np.bincount(word, doubled) == length)[word]
    long = whole & (length[word] >= FEWEST_TELLING)
    at_once = over - under < MOST_COPIES
    meant: Flags = at_once | (glyphs.codes[over] >= FIRST_CJK_CODE) | (whole[under] & whole[over])
    meant |= long[under] | long[over]
    return meant


def _neighbours(glyphs: Glyphs, kind: Indexes, reach: float) -> Indexes:
    """Pairs that may be copies: those that sorting by character, row and place brings together."""
    shelf = (kind * 8191 + glyphs.codes) & (1 << _SHELF_BITS) - 1
    x0, top = glyphs.boxes.T[:2].clip(-_FAR, _FAR)
    across = (x0 * _STEPS).astype(np.intp) & (1 << _ACROSS_BITS) - 1
    keys = (shelf << _ROW_BITS + _ACROSS_BITS | across) << _PLACE_BITS | np.arange(len(shelf))
    half_rows = (top / (_BAND / 2 * glyphs.size)).astype(np.intp)
    pairs = []
    for stagger in (0, 1):  # copies on either side of one row's edge share a staggered row
        row = (half_rows + stagger) >> 1 & (1 << _ROW_BITS) - 1
        ranked = np.sort(keys | row << _ACROSS_BITS + _PLACE_BITS)
        near = ranked[1:] - ranked[:-1] < (int(reach * _STEPS) + 1) << _PLACE_BITS
        # Every copy must meet the last one, wherever sorting has put that among them.
        firsts = np.flatnonzero(near)
        for lag in range(1, MOST_COPIES + 1):
            pairs.append(ranked[np.stack([firsts, firsts + lag])] & (1 << _PLACE_BITS) - 1)
            if not len(firsts := firsts[near.take(firsts + lag, mode="clip") & (firsts + lag < len(near))]):
                break
    return np.sort(np.concatenate(pairs, axis=1), axis=0)
