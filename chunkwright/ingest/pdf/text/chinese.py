"""Two habits of Chinese typesetting: Latin text stored as full-width forms, and writing in columns."""

from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.text.glyphs import Glyphs, stretches
from chunkwright.layout.content import DESCENT
from chunkwright.model.han import FIRST_CJK_CODE

_FIRST, _LAST, _TO_ASCII = 0xFF01, 0xFF5E, 0xFEE0
# In ems.
OVERLAP = 0.15  # by this much, neighbours are not set at full width
SPACE = 0.19
# The widths of a usual roman face.
_USUAL_WIDTH = 0.55
_WIDTHS = {
    "ijl.,:;'!": 0.31,
    "ftrI-()[]/": 0.37,
    "sJ": 0.44,
    "acez": 0.5,
    "FPSELTZ": 0.67,
    "ABCDGHKNOQRUVXYw": 0.8,
    "mMW%": 0.95,
}
_WIDTH = np.full(0x80, _USUAL_WIDTH)
for _characters, _width in _WIDTHS.items():
    _WIDTH[list(_characters.encode())] = _width
_CLOSING = np.array([chr(code) in ".,:;)]" for code in range(0x80)])
_ALPHANUMERIC = np.array([chr(code).isalnum() for code in range(0x80)])

DOWNWARD = 3  # quarter turns
# In ems, from one character to the next.
LEAST_STEP, SOLID_STEP, WIDEST_STEP = 0.4, 1.15, 1.7
MOST_DRIFT = 0.3
# On a page of level text, fewer characters than this are a narrow cell's lines.
SHORTEST_COLUMN = 7


def with_narrow_latin(glyphs: Glyphs) -> Glyphs:
    """Each letter is centred in a box an em wide, so the boxes overlap and hide the spaces between words."""
    wide = (glyphs.codes >= _FIRST) & (glyphs.codes <= _LAST)
    if not (wide[1:] & wide[:-1]).any():
        return glyphs
    plain = np.where(wide, glyphs.codes - _TO_ASCII, 0)
    letter = _ALPHANUMERIC[plain] & (glyphs.turns == 0)
    squeezed = letter[1:] & letter[:-1] & (glyphs.gaps[1:] < -OVERLAP)
    if not squeezed.any():
        return glyphs
    chosen = np.zeros_like(wide)
    han, same_line = (glyphs.codes >= FIRST_CJK_CODE) & ~wide, np.isfinite(glyphs.gaps)
    after_han, before_han = np.roll(han, 1) & same_line, np.roll(han & same_line, -1)
    # A lone letter or digit has no neighbour to judge it by, and goes with the rest of the page.
    for start, end in stretches(wide, 1):
        letters = np.flatnonzero(letter[start:end]) + start
        paired = (letter[start : end - 1] & letter[start + 1 : end]).any()
        if len(letters) and (squeezed[start : end - 1].any() or not paired):
            # Punctuation beside a Han character belongs to the Chinese sentence.
            first = letters[0] if after_han[start] else start
            chosen[first : letters[-1] + 1 if before_han[end - 1] else end] = True
    boxes = glyphs.boxes.copy()
    middle, half = (boxes[:, 0] + boxes[:, 2]) / 2, _WIDTH[plain] * glyphs.size / 2
    boxes[chosen, 0], boxes[chosen, 2] = (middle - half)[chosen], (middle + half)[chosen]
    # Closing punctuation is not centred, and stands against the glyph before it.
    closing = np.flatnonzero(chosen & _CLOSING[plain] & (glyphs.gaps < SPACE))
    boxes[closing, 0] = np.minimum(boxes[closing - 1, 2], boxes[closing, 2])
    narrow = replace(glyphs, codes=np.where(chosen, plain, glyphs.codes).astype(np.uint32), boxes=boxes)
    inside = chosen & np.roll(chosen, 1) & np.isfinite(narrow.gaps)
    return replace(narrow, spaced=np.where(inside, narrow.gaps > SPACE, narrow.spaced))


def with_columns(glyphs: Glyphs) -> Glyphs:
    """Layout reads a column as text that runs down the page."""
    han = glyphs.codes >= FIRST_CJK_CODE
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
    return turned.restyled(chosen, lambda state: state._replace(turns=DOWNWARD))
