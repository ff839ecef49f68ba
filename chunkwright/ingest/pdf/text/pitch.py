"""Monospaced type in cells that are wider than its letters, as LaTeX sets a listing.

Each token is centred in its cells, so the gaps between tokens pass for spaces, and the spaces for gutters.
"""

from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Floats
from chunkwright.ingest.pdf.text.glyphs import Glyphs, stretches
from chunkwright.layout.listings import is_named_for_code

# In ems.
LEAST_SLACK, USUAL_SLACK, MOST_SLACK = 0.02, 0.15, 0.21  # between the letters of two cells that adjoin
NARROWEST_CELL = 0.45
MOST = 0.8  # of a line's gaps; a sign from another font may fill its cell


def in_their_cells(glyphs: Glyphs) -> Glyphs:
    """Each as wide as its cell, with a space only where a cell is empty."""
    typed = [state.turns == 0 and is_named_for_code(state.style.font) for state in glyphs.states]
    if not any(typed):
        return glyphs
    is_typed, gaps = glyphs.each(typed), glyphs.gaps
    follows = is_typed & np.roll(is_typed, 1) & np.isfinite(gaps) & (glyphs.size == np.roll(glyphs.size, 1))
    lines = [(start, end) for start, end in stretches(follows, 1) if _is_spread(gaps[start:end])]
    if not lines:
        return glyphs
    boxes, spaced, centres = glyphs.boxes.copy(), glyphs.spaced.copy(), glyphs.boxes[:, ::2].mean(axis=1)
    for size in {glyphs.size[start] for start, _ in lines}:
        at = np.concatenate([np.arange(start, end) for start, end in lines if glyphs.size[start] == size])
        pitch, own = _pitch(centres[at] - centres[at - 1], gaps[at]), np.union1d(at - 1, at)
        boxes[own, 0], boxes[own, 2] = centres[own] - pitch / 2, centres[own] + pitch / 2
        spaced[at] = centres[at] - centres[at - 1] > pitch + MOST_SLACK * size
    return replace(glyphs, boxes=boxes, spaced=spaced)


def _is_spread(gaps: Floats) -> bool:
    """In words of code within a sentence the letters touch, and the spaces are the sentence's."""
    within = gaps[gaps < NARROWEST_CELL]
    spread = within[(within > LEAST_SLACK) & (within < MOST_SLACK)]
    return bool(len(spread) > MOST * len(within) and spread.min() < USUAL_SLACK)


def _pitch(steps: Floats, gaps: Floats) -> float:
    """The steps within a token are short of it, and those over a space make up for them."""
    cells = np.round(steps / steps[gaps < NARROWEST_CELL].mean())
    return float(steps[cells <= 2].sum() / cells[cells <= 2].sum())
