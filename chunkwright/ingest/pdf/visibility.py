"""Which of a page's words a person cannot see.

Geometry names the suspects, which ordinary pages do not have. A reader that can draw the page then
confirms them, so that no visible word is hidden on a guess.
"""

from collections.abc import Callable

import numpy as np

from chunkwright.ingest.pdf.boxes import as_array, cores, holding, meeting, touching_any
from chunkwright.ingest.pdf.colors import look_alike
from chunkwright.ingest.pdf.drawing import Drawing
from chunkwright.ingest.pdf.glyphs import Flags, Floats
from chunkwright.ingest.pdf.words import Words
from chunkwright.layout.content import WHITE
from chunkwright.layout.geometry import Rect

# Which of the suspects leave no trace on the drawn page.
Confirm = Callable[[Words, Flags], Flags]

INK = 0.7  # the share of a word's box, about its middle, that must be out of sight
MOST_COLOR_PAIRS = 100
ON_PICTURES = 0.8  # the share of a scan's text layer that lies on the scan
TALLEST_OUTLINE = 40.0  # points; of text that is drawn as shapes


def unseen(words: Words, drawing: Drawing, page: Rect, confirm: Confirm) -> Flags:
    glyphs, ink = words.glyphs, cores(words.boxes, INK)
    unpainted: Flags = words.each([look.paint == "invisible" for look in words.looks])
    hidden = ~meeting(ink, np.array(page))
    if not (unpainted.any() and _is_text_layer(words, unpainted, drawing, page)):
        hidden |= unpainted
    # Of a word printed twice only one copy is left to judge, and the other may be the one that shows.
    twice = glyphs.overprinted[words.starts]
    clipped = np.logical_and.reduceat(glyphs.clipped, words.starts)
    hidden |= clipped & ~twice
    suspects = _masked(words, ink, drawing, page) & ~twice
    suspects |= words.each([look.layer != 0 for look in words.looks])
    suspects &= ~hidden & ~unpainted
    return hidden | confirm(words, suspects) if suspects.any() else hidden


def _is_text_layer(words: Words, unpainted: Flags, drawing: Drawing, page: Rect) -> bool:
    """Invisible text that spells out what a scan, or letters drawn as shapes, show."""
    level = words.each([look.paint == "solid" and look.turns >= 0 for look in words.looks])
    if words.lengths[unpainted].sum() <= words.lengths[level].sum():
        return False
    outlines = [curve for curve in drawing.curves if curve.bottom - curve.top < TALLEST_OUTLINE]
    shown = touching_any(words.boxes[unpainted], as_array([*drawing.images, *outlines]), page)
    return bool(shown.mean() > ON_PICTURES)


def _masked(words: Words, ink: Floats, drawing: Drawing, page: Rect) -> Flags:
    """Under a later panel, or in the colour of what lies behind."""
    colors = [look.style.color for look in words.looks]
    depth = words.glyphs.depth[words.starts]
    panels = drawing.largest_panels()
    white: Flags = words.each([look_alike(color, WHITE) for color in colors])
    covered, blending = np.zeros_like(white), white.copy()
    grounds = {panel.color for panel in panels}
    alike = [(color, ground) for color in set(colors) for ground in grounds if look_alike(color, ground)]
    if panels and (alike or panels[-1].depth > depth.min()):
        held = holding(as_array(panels), ink)
        topmost = len(panels) - 1 - held[::-1].argmax(axis=0)
        on_panel = held.any(axis=0)
        covered = on_panel & (np.array([panel.depth for panel in panels])[topmost] > depth)
        own, behind = words.each(colors), np.array([panel.color for panel in panels])[topmost]
        for color, ground in alike[:MOST_COLOR_PAIRS]:
            blending |= on_panel & (own == color) & (behind == ground)
    if blending.any():
        others = as_array([*drawing.images, *drawing.strips, *drawing.curves, *drawing.grounds])
        blending[blending] = ~touching_any(ink[blending], others, page)
        shaded = as_array([fill for fill in drawing.fills if not look_alike(fill.color, WHITE)])
        white &= blending
        blending[white] = ~touching_any(cores(ink[white], 0), shaded, page)
    return covered | blending
