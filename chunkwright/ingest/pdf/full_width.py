"""Latin text that Chinese typesetting systems store as full-width forms, though they set it narrow.

Each letter is centred in a box an em wide, so the boxes overlap and hide the spaces between words.
"""

from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.glyphs import FIRST_HAN, Glyphs, stretches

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


def with_narrow_latin(glyphs: Glyphs) -> Glyphs:
    wide = (glyphs.codes >= _FIRST) & (glyphs.codes <= _LAST)
    if not (wide[1:] & wide[:-1]).any():
        return glyphs
    plain = np.where(wide, glyphs.codes - _TO_ASCII, 0)
    letter = _ALPHANUMERIC[plain] & (glyphs.turns == 0)
    squeezed = letter[1:] & letter[:-1] & (glyphs.gaps[1:] < -OVERLAP)
    if not squeezed.any():
        return glyphs
    chosen = np.zeros_like(wide)
    han, same_line = (glyphs.codes >= FIRST_HAN) & ~wide, np.isfinite(glyphs.gaps)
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
