"""The ordinary characters for what PDFs draw in their place: variants, signs, and separate accents.

NFKC is applied only to chosen ranges, since it would also flatten 10⁶ and change Chinese punctuation.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Flags
from chunkwright.ingest.pdf.text.glyphs import NARROWEST_SPACE, Codes, Glyphs, spelled
from chunkwright.ingest.symbols import family_of, signs_of

# These radicals have no compatibility mapping.
_RADICALS = dict(
    zip(
        "⺁⺇⺎⺏⺐⺒⺓⺔⺕⺘⺛⺝⺞⺟⺠⺡⺢⺣⺦⺧⺨⺩⺪⺫⺬⺭⺮⺯⺰⺱⺲⺶⺹⺺⺼⺾⻁⻂⻃⻄⻅⻆⻇⻈⻉⻊⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻕⻖⻗⻘⻙⻚⻛⻜⻝⻞⻟⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
        "厂几兀尣尢巳幺彑彐扌旡月歺母民氵氺灬丬牛犭王疋目示礻竹糹纟罓罒羊耂肀月艹虎衤覀西见角角讠贝足车辶辶辶阝钅長镸长门阜阝雨青韦页风飞食飠飠饣首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
        strict=True,
    )
)
# Journals' mathematical fonts put signs where Latin-1 has letters, so that p = 0.1 reads p ¼ 0.1.
_SIGN_FONTS = ("AdvP4C4E74", "TeX_CM_Maths_Symbols", "TeXCMMathsSymbols")
_SIGNS = dict(zip(map(ord, "¼þðÞ½"), "=+()[", strict=True))
_STROKE_FONTS = ("LCIRCLE10", "LCIRCLEW10", "LINE10", "LINEW10")
_DECOMPOSED = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFADA), *range(0xFB00, 0xFB07), 0x132, 0x133]
_DECOMPOSED += [*range(0xFE10, 0xFE1A), *range(0xFE35, 0xFE45)]  # punctuation as it is turned for columns
# Unicode has the first five. The others take codes that it leaves free after them.
LIGATURES = dict(
    zip(("ff", "fi", "fl", "ffi", "ffl"), range(0xFB00, 0xFB05), strict=True),
    **{letters: code for code, letters in enumerate(("ft", "ti", "tt", "tf", "tti", "Th", "Qu"), 0xFB07)},
)
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"
# Word leaves bullets and ticks in the private use area, and they stay there when another font stands in.
_BULLETS = {0xF0B7: "•", 0xF02D: "–"}
_WINGDINGS = (0xF000 | code for code in bytes.fromhex("6c 6e 6f 71 75 76 9f a1 a7 a8 d8 fb fc fd fe"))
_SYMBOLS = _BULLETS | {code: signs_of("Wingdings")[code] for code in _WINGDINGS}
# A font with no character map gives its glyphs' numbers. Those of the common ticks and bullets are the
# codes of signs that few documents use, such as a trackball.
_GLYPH_NUMBERS = {
    "wingdings": dict(
        zip(
            bytes.fromhex("38 39 3a 3b 79 7a 83 84 85 86 89 99 be"),
            bytes.fromhex("fb fc fd fe 9f 6c a7 6e a8 6f 71 76 d8"),
            strict=True,
        )
    ),
    "wingdings2": dict(zip(range(0x32, 0x38), range(0x4F, 0x55), strict=True)) | {0x85: 0xA3},
}
_ORDINARY: dict[int, str] = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in _DECOMPOSED},
    **{code: letters for letters, code in LIGATURES.items()},
    **{ord(radical): character for radical, character in _RADICALS.items()},
    **dict.fromkeys(map(ord, _INVISIBLE), ""),
    # A glyph with no character behind it must not pass for nothing.
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0xFFFF], "\ufffd"),
    **dict(zip(map(ord, "︐︓︔︕︖︙︵︶"), "，：；！？…（）", strict=True)),
    **_SYMBOLS,
}
_UNUSUAL = np.zeros(0x10001, bool)
_UNUSUAL[list(_ORDINARY)] = True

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
_MATH_ACCENTS = "ˆ˜¯ˉ˘˙¨ˇ"
_DOTTED = {"ı": "i", "ȷ": "j"}
_SAME_WIDTH = 0.01  # ems
_NEIGHBOURS = 120  # glyphs; PDFium may put an accent after the rest of its line
# The stroke of ≠ and the bar of ↦ are digits where the font has no character for them.
_STROKES, _MAPS_TO = "\u0338/6", "7→"
_IS_SIGN = np.zeros(0x2300, bool)
_IS_SIGN[list(map(ord, "=<>∈∋⊂⊃⊆⊇≡≈∼≃≅≤≥∃→⇒"))] = True


def has_unusual(codes: Codes) -> Flags:
    return _UNUSUAL.take(codes, mode="clip")


def ordinary(word: str) -> str:
    if word.endswith("\u00ad"):  # a soft hyphen is drawn only where it ends a line
        word = word[:-1] + "-"
    return word.translate(_ORDINARY)


@lru_cache(maxsize=1024)
def font_signs(font: str) -> dict[int, str]:
    """What a font shows at the codes of other characters."""
    if font.startswith(_SIGN_FONTS):
        return _SIGNS
    signs = signs_of(font)
    if font.startswith("Symbol"):
        return signs | _BULLETS
    if font.startswith("OpenSymbol"):  # which LibreOffice sets where it lacks Wingdings 2
        return {code: signs_of("Wingdings 2")[code] for code in (*range(0xF04F, 0xF055), 0xF0A3)}
    return signs | {number: signs[code] for number, code in _GLYPH_NUMBERS.get(family_of(font), {}).items()}


def without_strokes(glyphs: Glyphs) -> Glyphs:
    """LaTeX draws round corners and slanted lines with fonts, whose glyphs are no characters."""
    is_text = [state.style.font.upper() not in _STROKE_FONTS for state in glyphs.states]
    return glyphs if all(is_text) else glyphs.only(glyphs.each(is_text))


def with_drawn_hyphens(glyphs: Glyphs) -> Glyphs:
    """A font may call its hyphen a soft one. That has no width, or only its share of a replacement text."""
    soft = np.flatnonzero(glyphs.codes[1:-1] == 0xAD) + 1
    if not len(soft):
        return glyphs
    start, end = glyphs.span
    widths, codes = (end - start) / glyphs.size, glyphs.codes.copy()
    is_own = np.abs(widths[soft] - widths[[soft - 1, soft + 1]]).max(axis=0) > _SAME_WIDTH
    before_digit = (codes[soft + 1] >= ord("0")) & (codes[soft + 1] <= ord("9"))
    takes_room = widths[soft] + np.minimum(glyphs.gaps[soft + 1], 0) > NARROWEST_SPACE
    codes[soft[takes_room & (is_own | before_digit)]] = ord("-")
    return replace(glyphs, codes=codes)


def with_accents(glyphs: Glyphs) -> Glyphs:
    """TeX draws an accent, or the stroke of ≠, as a glyph of its own over its letter or sign."""
    if not (found := [*_accented(glyphs), *_overstruck(glyphs)]):
        return glyphs
    codes, kept = glyphs.codes.copy(), np.ones_like(glyphs.spaced)
    loose: dict[int, int] = {}  # accents for which their letter has no form, as in p̂
    for mark, bearer, combining in found:
        base = chr(codes[bearer])
        composed = unicodedata.normalize("NFC", _DOTTED.get(base, base) + combining) if combining else "↦"
        if len(composed) == 1:
            codes[bearer], kept[mark] = ord(composed), False
        elif chr(codes[mark]) in _MATH_ACCENTS and bearer not in loose:
            loose[bearer], kept[mark] = ord(combining), False
    glyphs = replace(glyphs, codes=codes).closed_up(kept)
    if not loose:
        return glyphs
    # Each follows its letter as a copy of it.
    letters, count = np.cumsum(kept)[list(loose)] - 1, len(glyphs.codes)
    places = np.concatenate([np.arange(count), letters])
    glyphs = glyphs.only(places)
    glyphs.codes[count:], glyphs.spaced[count:] = list(loose.values()), False
    return glyphs.only(np.argsort(places, kind="stable"))


def _accented(glyphs: Glyphs) -> Iterator[tuple[int, int, str]]:
    for accent in np.flatnonzero(_IS_ACCENT.take(glyphs.codes, mode="clip")).tolist():
        if (letter := _bearer(glyphs, accent)) is not None:
            yield accent, letter, _COMBINING[int(glyphs.codes[accent])]


def _overstruck(glyphs: Glyphs) -> Iterator[tuple[int, int, str]]:
    start, end = glyphs.span
    for sign in np.flatnonzero(_IS_SIGN.take(glyphs.codes, mode="clip")).tolist():
        for stroke in (sign - 1, min(sign + 1, len(start) - 1)):
            pair = spelled(glyphs.codes[[stroke, sign]])
            if (
                (pair[0] in _STROKES or pair == _MAPS_TO)
                and abs(glyphs.baseline[stroke] - glyphs.baseline[sign]) < glyphs.size[sign] / 4
                and start[sign] <= (start[stroke] + end[stroke]) / 2 < end[sign]
            ):
                yield stroke, sign, "" if pair == _MAPS_TO else _STROKES[0]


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
