"""Chinese written in columns. Layout reads it as text that runs down the page."""

from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.glyphs import FIRST_HAN, Glyphs, stretches
from chunkwright.layout.content import DESCENT

DOWNWARD = 3  # quarter turns
# In ems, from one character to the next.
LEAST_STEP, SOLID_STEP, WIDEST_STEP = 0.4, 1.15, 1.7
MOST_DRIFT = 0.3
# On a page of level text, fewer characters than this are a narrow cell's lines.
SHORTEST_COLUMN = 7


def with_columns(glyphs: Glyphs) -> Glyphs:
    han = glyphs.codes >= FIRST_HAN
    if not han.any():
        return glyphs
    x0, top, x1, _ = glyphs.boxes.T
    middle, em = (x0 + x1) / 2, glyphs.size[1:]
    step = np.diff(top) / em
    below = (step > LEAST_STEP) & (step < WIDEST_STEP) & (np.abs(np.diff(middle)) < MOST_DRIFT * em)
    below &= (han[1:] | han[:-1]) & (glyphs.turns[1:] == 0)
    whole_page = 2 * np.count_nonzero(below) > len(han) > SHORTEST_COLUMN
    chosen, baseline, spaced = np.zeros_like(han), glyphs.baseline.copy(), glyphs.spaced.copy()
    for start, last in stretches(below, 1):
        # Only a font that writes downward puts one string's glyphs under each other.
        one_string = glyphs.depth[start] == glyphs.depth[last]
        solid = last - start + 1 >= SHORTEST_COLUMN and step[start:last].max() < SOLID_STEP
        if whole_page or one_string or solid:
            chosen[start : last + 1] = True
            spaced[start + 1 : last + 1] = False
            baseline[start : last + 1] = middle[start] - (0.5 - DESCENT) * glyphs.size[start]
    if not chosen.any():
        return glyphs
    turned = replace(glyphs, baseline=baseline, spaced=spaced)
    return turned.restyled(chosen, lambda look: look._replace(turns=DOWNWARD))
