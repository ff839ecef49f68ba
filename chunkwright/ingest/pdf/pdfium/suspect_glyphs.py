"""Which of a page's glyphs are worth drawing. To draw them all would make reading a quarter slower."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from string import digits

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Flags
from chunkwright.ingest.pdf.pdfium.glyph_shapes import Extent
from chunkwright.ingest.pdf.text.glyphs import Glyphs
from chunkwright.ocr.triage.garbled import SIGN_FONT
from chunkwright.ocr.triage.likeness import FIRST_HAN, has_odd_width

FIRST_SAMPLED = ord("上")  # the few before it are only strokes
FEWEST_DIGITS = 3  # different ones, for their extents to show a shuffle
SHORTEST_TEXT = 24  # glyphs in one style; among more that are ciphered, some have odd widths
ORDERS = 0, -29  # from ASCII to the usual codes, and to the usual numbers of a TrueType font's glyphs
NEARLY = 0.01  # ems
_AFTER_HAN = 0xA000

_is_sign_font = cache(SIGN_FONT.search)


def suspects(glyphs: Glyphs) -> Flags:
    """All that is rare, or of an odd width, or in a font of signs. These are drawn."""
    start, end = glyphs.span
    chosen = has_odd_width(glyphs.codes, (end - start) / glyphs.size)
    if any(signs := [bool(_is_sign_font(state.style.font)) for state in glyphs.states]):
        chosen |= glyphs.each(signs)
    # The letters of a ligature share its box.
    if len(shared := np.flatnonzero(start[1:] == start[:-1])):
        shared = shared[glyphs.baseline[shared] == glyphs.baseline[shared + 1]]
        chosen[shared] = chosen[shared + 1] = False
    return chosen


def sample(glyphs: Glyphs) -> Flags:
    """Every digit, a Han character of each font, and a letter of each short text: drawn if `in_doubt`."""
    codes = glyphs.codes
    chosen = codes - ord("0") < len(digits)  # unsigned, so that lower ones wrap round
    han = np.flatnonzero(codes - FIRST_HAN < _AFTER_HAN - FIRST_HAN)
    for font in set(glyphs.font[han].tolist()):
        own = han[glyphs.font[han] == font]
        # It is much the same on every page, so that later pages need nothing drawn.
        chosen[own[(codes[own] - FIRST_SAMPLED).argmin()]] = True
    short = np.flatnonzero((np.bincount(glyphs.state) < SHORTEST_TEXT).take(glyphs.state))
    letters: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for number, state, code in zip(
        short.tolist(), glyphs.state[short].tolist(), codes[short].tolist(), strict=True
    ):
        if ord("A") <= code <= ord("z"):
            letters[state].append((code, number))
    chosen[[min(own)[1] for own in letters.values() if len(own) > 1]] = True
    return np.asarray(chosen)


def in_doubt(extents: dict[str, Extent], at_code: Callable[[int], Extent]) -> list[str]:
    """Of some characters of a font, with the extents of the glyphs that they lead to."""
    figures = {one: extent for one, extent in extents.items() if one in digits}
    # Where a character is at its usual code, the map and the code bear each other out.
    others = [
        one
        for one, extent in extents.items()
        if one not in figures and not (one.isascii() and extent in (at_code(ord(one) + n) for n in ORDERS))
    ]
    return [*others, *figures] if figures and _may_be_shuffled(figures, at_code) else others


def _may_be_shuffled(figures: dict[str, Extent], at_code: Callable[[int], Extent]) -> bool:
    if not any(all(own == at_code(ord(one) + n) for one, own in figures.items()) for n in ORDERS):
        in_order = (at_code(ord(one) + n) for one in digits for n in ORDERS)
        if len(figures) < FEWEST_DIGITS or not set(figures.values()).isdisjoint(in_order):
            return True
    # 1 is the narrowest and 4 the widest, and round digits dip further under the baseline than flat ones.
    widths = {one: right - left for one, (left, _, right, _) in figures.items()}
    if widths.get("1", 0) > min(widths.values()) or widths.get("4", 1) < max(widths.values()) - NEARLY:
        return True
    curved, flat = ([figures[one][1] for one in group if one in figures] for group in ("035689", "124"))
    return bool(curved and flat) and max(curved) >= min(flat)
