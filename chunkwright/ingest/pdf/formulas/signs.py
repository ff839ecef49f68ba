"""The signs that formulas stretch or enlarge: brackets, roots, sums and integrals."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from chunkwright.ingest.notation import BIG_OPERATORS
from chunkwright.ingest.pdf.formulas.terms import TALL
from chunkwright.ingest.pdf.graphics.geometry import Floats, Indexes
from chunkwright.ingest.pdf.text.glyphs import Glyphs
from chunkwright.ingest.symbols import family_of
from chunkwright.layout.geometry import Rect, height
from chunkwright.model.han import FIRST_CJK_CODE

InkOf = Callable[[Indexes], Floats]  # the tight boxes of glyphs, by their sources

UNKNOWN = "\ufffd"  # Word gives no character for a sign that it stretches
OPENERS, CLOSERS = f"([{{⟨⌊⌈|∣‖∥{UNKNOWN}", f")]}}⟩⌋⌉|∣‖∥{UNKNOWN}"
ENLARGED = 1.4  # of a neighbour's size
WIDEST_BRACKET = 0.8  # ems

# TeX's font of large signs often has no character map, so that its ∑ reads as X, and its [ as a hyphen.
EXTENSION_FONT = re.compile(r"(?i)cmex|LMMathExtension|^[tp]xex$")
_EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/[//()[][][]{}{}{}||"
    "()()⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√√√‖"
)
# In hundredths of an em. Some programs number a font afresh, with its first 32 codes.
_PAIR_WIDTHS = (46, 42, 47, 47, 58, 47, 33, 58, 60, 74, 53, 58, 58, 75, 75, 104)
_BY_WIDTH = {105: "∑", 106: "∑", 144: "∑", 94: "∏", 128: "∏"}
_PIECES = {
    **dict(zip(range(0x239B, 0x23AF), "((()))[[[]]]{{{|}}}∫", strict=True)),
    **dict(zip(range(0xF8EB, 0xF8FF), "((([[[{{{|∫)))]]]}}}", strict=True)),  # Adobe's codes for them
    **dict.fromkeys(map(ord, "⌠⌡"), "∫"),
}
_SYMBOL = dict(zip([*range(0xF0E5, 0xF0F0), *range(0xF0F2, 0xF0FF)], "∑((([[[{{{|∫∫∫∫)))]]]}}}", strict=True))
_MAY_BE_SIGN = np.zeros(0xFFFF, bool)
_MAY_BE_SIGN[[*_PIECES, *_SYMBOL, *map(ord, BIG_OPERATORS + OPENERS + CLOSERS + "√")]] = True


def find_signs(glyphs: Glyphs, ink_of: InkOf) -> tuple[Glyphs, dict[int, Rect]]:
    """With each piece as the sign that it is a part of, and their ink by their places."""
    glyphs = _without_doubles(glyphs)
    fonts = [_font_kind(state.style.font) for state in glyphs.states]
    is_extended = glyphs.each([font == "extension" for font in fonts]) if "extension" in fonts else False
    places = np.flatnonzero(_MAY_BE_SIGN.take(glyphs.codes, mode="clip") | is_extended)
    around = (places[:, None] + (-1, 0, 1)).clip(0, len(glyphs.codes) - 1)
    known = (each[around].tolist() for each in (glyphs.codes, glyphs.size, np.isinf(glyphs.gaps)))
    signs, codes = {}, glyphs.codes.copy()
    for at, trio, sizes, (_, steps_in, steps_out) in zip(places.tolist(), *known, strict=True):
        number, (x0, top, x1, bottom), em = glyphs.state[at], glyphs.boxes[at].tolist(), sizes[1]
        sign = _PIECES.get(trio[1]) or (fonts[number] == "symbol" and _SYMBOL.get(trio[1])) or chr(trio[1])
        if fonts[number] == "extension" and trio[1] not in _PIECES:
            sign = _extension_sign(trio[1], (x1 - x0) / em)
        is_sure = fonts[number] == "extension" or sign != chr(trio[1]) or sign in BIG_OPERATORS
        is_sure |= sign == "√" and not (FIRST_CJK_CODE <= trio[2] <= 0xFFFF or steps_out)  # unlike a tick
        is_sure |= em > ENLARGED * min(sizes) and all(
            sizes[n] < em or chr(trio[n]) in OPENERS + CLOSERS for n in (0, 2)
        )
        # An ordinary bracket is on the baseline of what it holds, and of what it follows.
        is_sure |= steps_in and (steps_out or (sizes[0] == em and 0 <= x0 - glyphs.boxes[at - 1, 2] < em))
        if glyphs.states[number].turns == 0 and (is_sure or steps_in or steps_out or bottom - top > 2 * em):
            ink = Rect(*ink_of(glyphs.source[at : at + 1])[0].tolist())
            if is_sure or height(ink) > TALL * em:
                codes[at], signs[at] = ord(sign), ink
    return replace(glyphs, codes=codes) if signs else glyphs, signs


@lru_cache(maxsize=1024)
def _font_kind(font: str) -> str:
    return "extension" if EXTENSION_FONT.search(font) else family_of(font)


def _without_doubles(glyphs: Glyphs) -> Glyphs:
    """Word maps each italic letter of an equation to two."""
    if glyphs.codes.max() <= 0xFFFF:
        return glyphs
    again = (np.diff(glyphs.codes, prepend=0) == 0) & ~np.diff(glyphs.boxes, axis=0, prepend=0).any(axis=1)
    return glyphs.only(~(again & (glyphs.codes >> 10 == 0x1D400 >> 10)))


def _extension_sign(code: int, wide: float) -> str:
    is_renumbered = code < 2 * len(_PAIR_WIDTHS) and abs(100 * wide - _PAIR_WIDTHS[code // 2]) > 1.5
    if is_renumbered or chr(code) == UNKNOWN:
        return _BY_WIDTH.get(round(100 * wide), UNKNOWN)
    is_mapped = code >= len(_EXTENSION) or (chr(code) in "()[]" and wide < WIDEST_BRACKET)
    return chr(code) if is_mapped else _EXTENSION[code]
