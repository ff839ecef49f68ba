"""Which of a page's words a person cannot see.

Geometry names the suspects, which ordinary pages do not have. Drawing the page then
confirms them, so that no visible word is hidden on a guess.
"""

from collections.abc import Callable

import numpy as np

from chunkwright.ingest.pdf.graphics.colors import look_alike
from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, as_array, cores, meeting, touching_any
from chunkwright.ingest.pdf.graphics.shapes import Drawing
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.ingest.pdf.visibility.covers import is_covered
from chunkwright.layout.content import WHITE
from chunkwright.layout.geometry import Rect

# Which of the suspects leave no trace on the drawn page.
Confirm = Callable[[Words, Flags], Flags]

INK = 0.7  # the share of a word's box, about its middle, that must be out of sight
ON_PICTURES = 0.8  # the share of a scan's text layer that lies on the scan
TALLEST_OUTLINE = 40.0  # points; of text that is drawn as shapes


def unseen(words: Words, drawing: Drawing, page: Rect, confirm: Confirm) -> Flags:
    glyphs, ink = words.glyphs, cores(words.boxes, INK)
    unpainted: Flags = words.each([state.paint == "invisible" for state in words.states])
    hidden: Flags = ~meeting(ink, np.array(page)) | words.each(list(map(is_covered, words.states)))
    if not (unpainted.any() and _is_text_layer(words, unpainted, drawing, page)):
        hidden |= unpainted
    # Of a word printed twice only one copy is left to judge, and the other may be the one that shows.
    twice = glyphs.overprinted[words.starts]
    clipped = np.logical_and.reduceat(glyphs.clipped, words.starts)
    hidden |= clipped & ~twice
    suspects = _white_on_white(words, ink, drawing, page) & ~twice
    suspects |= words.each([state.layer != 0 for state in words.states])
    suspects &= ~hidden & ~unpainted
    return hidden | confirm(words, suspects) if suspects.any() else hidden


def _is_text_layer(words: Words, unpainted: Flags, drawing: Drawing, page: Rect) -> bool:
    """Invisible text that spells out what a scan, or letters drawn as shapes, show."""
    level = words.each(
        [state.paint == "solid" and state.turns >= 0 and not is_covered(state) for state in words.states]
    )
    if words.lengths[unpainted].sum() <= words.lengths[level].sum():
        return False
    outlines = [curve for curve in drawing.curves if curve.bottom - curve.top < TALLEST_OUTLINE]
    shown = touching_any(words.boxes[unpainted], as_array([*drawing.images, *outlines]), page)
    return bool(shown.mean() > ON_PICTURES)


def _white_on_white(words: Words, ink: Floats, drawing: Drawing, page: Rect) -> Flags:
    white: Flags = words.each([look_alike(state.style.color, WHITE) for state in words.states])
    if white.any():
        others = as_array([*drawing.images, *drawing.strips, *drawing.curves, *drawing.grounds])
        white[white] = ~touching_any(ink[white], others, page)
        shaded = as_array([fill for fill in drawing.fills if not look_alike(fill.color, WHITE)])
        white[white] = ~touching_any(cores(ink[white], 0), shaded, page)
    return white
