"""Accents that are drawn as glyphs of their own over or under a letter, as TeX does."""

import unicodedata
from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.glyphs import Glyphs

_COMBINING = dict(
    zip(
        map(ord, "`´ˊˋˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛"),
        "\u0300\u0301\u0301\u0300\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
) | {code: chr(code) for code in range(0x300, 0x329)}
_IS_ACCENT = np.zeros(0x32A, bool)
_IS_ACCENT[list(_COMBINING)] = True
_DOTTED = {"ı": "i", "ȷ": "j"}
_NEIGHBOURS = 120  # glyphs; PDFium may put an accent after the rest of its line


def with_accents(glyphs: Glyphs) -> Glyphs:
    accents = np.flatnonzero(_IS_ACCENT.take(glyphs.codes, mode="clip")).tolist()
    found = [(accent, letter) for accent in accents if (letter := _bearer(glyphs, accent)) is not None]
    if not found:
        return glyphs
    codes, kept = glyphs.codes.copy(), np.ones_like(glyphs.spaced)
    for accent, letter in found:
        base = chr(codes[letter])
        composed = unicodedata.normalize("NFC", _DOTTED.get(base, base) + _COMBINING[int(codes[accent])])
        if len(composed) == 1:
            codes[letter], kept[accent] = ord(composed), False
    return replace(glyphs, codes=codes).closed_up(kept)


def _bearer(glyphs: Glyphs, accent: int) -> int | None:
    start, end = glyphs.span
    middle = (start[accent] + end[accent]) / 2
    near = slice(first := max(0, accent - _NEIGHBOURS), accent + _NEIGHBOURS)
    under = (start[near] < middle) & (middle < end[near])
    under &= np.abs(glyphs.baseline[near] - glyphs.baseline[accent]) < glyphs.size[accent] / 2
    letters = (np.flatnonzero(under) + first).tolist()
    if glyphs.codes[accent] >= 0x300 and accent:  # a combining mark with no width lies at its letter's end
        letters.append(accent - 1)
    return next((n for n in letters if n != accent and chr(min(glyphs.codes[n], 0xFFFF)).isalpha()), None)
