"""Glyphs with a line drawn through them, which a redline uses for deleted words."""

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import (
    Flags,
    Floats,
    Indexes,
    as_array,
    cores,
    holding,
    meeting,
    ranges,
)
from chunkwright.ingest.pdf.graphics.shapes import WIDEST_DASH_GAP, chains
from chunkwright.ingest.pdf.text.glyphs import Glyphs, spelled
from chunkwright.ingest.pdf.text.styles import hangs
from chunkwright.layout.geometry import Rect, grown, holds_centre, hull
from chunkwright.model.han import is_cjk

# In ems.
LOWEST, HIGHEST = 0.13, 0.56  # above the baseline
HIGHEST_IN_LATIN, HIGHEST_UNDER_ROOT = 0.45, 0.38
THICKEST = 0.3
OVERHANG = 1.0  # a strike ends with its words, or with the space after them
# Shares of a line's length that lie on glyphs.
LEAST_INKED, NEARLY_ALL_INKED = 0.2, 0.75
BROADEST = 30.0  # points, from the middle of a stroke to its bounds
JOINT = 0.3  # points between rules that meet
_PUNCTUATION = frozenset(",.;:!?()\"'“”‘’%$€£¥，。、；：！？（）《》")


def with_strikes(
    glyphs: Glyphs, rules: list[Rect], grounds: list[Rect], marked: list[Rect]
) -> tuple[Glyphs, list[Rect]]:
    """With the rules that are left. `marked` are the areas that annotations strike out."""
    struck = np.zeros_like(glyphs.spaced)
    for area in marked:
        struck |= holding(np.array([area]), cores(glyphs.boxes, 0))[0]
    strikes: set[Rect] = set()
    if rules:
        boxes = as_array(rules)
        for turns in {state.turns for state in glyphs.states if state.turns >= 0}:
            for pieces, crossed in _crossings(glyphs, turns, rules, boxes):
                line = _with_breadth(hull(pieces), turns % 2, grounds)
                if _is_strike(line, turns % 2, glyphs, crossed, boxes):
                    struck[crossed] = True
                    strikes.update(pieces)
    if not struck.any():
        return glyphs, rules
    glyphs = glyphs.restyled(struck, lambda state: state._replace(struck=True))
    return glyphs, [rule for rule in rules if rule not in strikes]


def _crossings(
    glyphs: Glyphs, turns: int, rules: list[Rect], boxes: Floats
) -> list[tuple[list[Rect], Indexes]]:
    """The pieces of each line that runs through the middles of glyphs, and those glyphs."""
    along, across, up = turns % 2, 1 - turns % 2, -1 if turns < 2 else 1
    extent, middles = boxes[:, 2:] - boxes[:, :2], (boxes[:, across] + boxes[:, across + 2]) / 2
    level = np.flatnonzero(extent[:, along] > extent[:, across])
    level = level[np.argsort(middles[level])]
    fresh = glyphs.run_starts
    baseline, size = glyphs.baseline[fresh], glyphs.size[fresh]
    low, high = [baseline + up * share * size for share in (LOWEST, HIGHEST)][::up]
    first, last = np.searchsorted(middles[level], low), np.searchsorted(middles[level], high)
    shown = np.array(
        [state.turns == turns and state.paint != "invisible" and not hangs(state) for state in glyphs.states]
    )
    runs = np.flatnonzero((first < last) & shown[glyphs.state[fresh]])
    if not len(runs):
        return []
    opened, closed = (np.bincount(edge[runs], minlength=len(level) + 1) for edge in (first, last))
    at_height = level[np.cumsum(opened - closed)[:-1] > 0]
    lengths = np.diff(fresh, append=len(glyphs.codes))[runs]
    near, low, high = ranges(fresh[runs], lengths), low[runs].repeat(lengths), high[runs].repeat(lengths)
    centres = cores(glyphs.boxes[near], 0)[:, along]
    found = []
    for pieces in chains([rules[number] for number in at_height.tolist()], along, WIDEST_DASH_GAP):
        line = hull(pieces)
        middle = (line[across] + line[across + 2]) / 2
        crossed = (low < middle) & (middle < high) & (line[along] < centres) & (centres < line[along + 2])
        if crossed.any():
            found.append((pieces, near[crossed]))
    return found


def _with_breadth(line: Rect, along: int, grounds: list[Rect]) -> Rect:
    """A stroke that is broad enough to be written on is known as its middle and as a ground."""
    for ground in grounds:
        breadth = ground[3 - along] - ground[1 - along]
        if holds_centre(ground, line) and max(abs(ground[n] - line[n]) for n in range(4)) < min(
            breadth, BROADEST
        ):
            return ground
    return line


def _passes_over(line: Rect, across: int, glyphs: Glyphs, crossed: Indexes) -> bool:
    """The bar of a root or a fraction may run just over small letters."""
    if any(map(is_cjk, spelled(glyphs.codes[crossed]))):
        return False
    rise = np.abs(glyphs.baseline[crossed] - (line[across] + line[across + 2]) / 2) / glyphs.size[crossed]
    is_root = (np.abs(glyphs.boxes[glyphs.codes == ord("√"), 2] - line.x0) < 2 * JOINT).any()
    return bool(rise.min() > (HIGHEST_UNDER_ROOT if is_root else HIGHEST_IN_LATIN))


def _is_strike(line: Rect, along: int, glyphs: Glyphs, crossed: Indexes, rules: Floats) -> bool:
    """A gridline or a connector runs on past the words, and a table's rule meets others."""
    em, across = float(glyphs.size[crossed].max()), 1 - along
    starts, ends = glyphs.boxes[crossed][:, [along, along + 2]].T
    inked = (ends - starts).sum() / (line[along + 2] - line[along])
    fits = max(starts.min() - line[along], line[along + 2] - ends.max()) < OVERHANG * em
    if inked < (LEAST_INKED if fits else NEARLY_ALL_INKED) or line[across + 2] - line[across] > THICKEST * em:
        return False
    if not any(sign.isalnum() or sign in _PUNCTUATION for sign in spelled(glyphs.codes[crossed])):
        return False  # the brackets and radicals of a formula hang from their baselines
    if _passes_over(line, across, glyphs, crossed):
        return False
    upright: Flags = rules[:, across + 2] - rules[:, across] > THICKEST * em
    met = rules[upright & meeting(rules, np.array(grown(line, JOINT, JOINT)))][:, along]
    return not ((met < starts.min()) | (met > ends.max() - JOINT)).any()
