"""The ordinary characters for those that PDFs use in their place.

NFKC is applied only to chosen ranges, since it would also flatten 10⁶ and change Chinese punctuation.
"""

import re
import unicodedata

import numpy as np

from chunkwright.ingest.pdf.glyphs import Codes, Flags
from chunkwright.ingest.symbols import typed_symbols

# These radicals have no compatibility mapping.
_RADICALS = dict(
    zip(
        "⺁⺇⺎⺏⺐⺒⺓⺔⺕⺘⺛⺝⺞⺟⺠⺡⺢⺣⺦⺧⺨⺩⺪⺫⺬⺭⺮⺯⺰⺱⺲⺶⺹⺺⺼⺾⻁⻂⻃⻄⻅⻆⻇⻈⻉⻊⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻕⻖⻗⻘⻙⻚⻛⻜⻝⻞⻟⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
        "厂几兀尣尢巳幺彑彐扌旡月歺母民氵氺灬丬牛犭王疋目示礻竹糹纟罓罒羊耂肀月艹虎衤覀西见角角讠贝足车辶辶辶阝钅長镸长门阜阝雨青韦页风飞食飠飠饣首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
        strict=True,
    )
)
_SIGN_FONTS, _SIGNS = ("AdvP4C4E74", "TeX_CM_Maths_Symbols"), str.maketrans("¼þðÞ½", "=+()[")
_DECOMPOSED = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFADA), *range(0xFB00, 0xFB07), 0x132, 0x133]
_DECOMPOSED += [*range(0xFE10, 0xFE1A), *range(0xFE35, 0xFE45)]  # punctuation as it is turned for columns
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"
# The bullets and ticks of Symbol and Wingdings, which Word leaves in the private use area.
_SYMBOLS = {0xF0B7: "•", 0xF0A7: "▪", 0xF0D8: "➢", 0xF076: "❖", 0xF0FC: "✓", 0xF06C: "●", 0xF06E: "■"}
_SYMBOLS |= {0xF075: "◆", 0xF0A8: "□", 0xF071: "❑", 0xF09F: "•", 0xF02D: "–", 0xF0A1: "○", 0xF06F: "□"}
_SYMBOL_FONT = re.compile(r"Symbol(?:MT)?\b")
_SYMBOL_SIGN = re.compile("(?![\uf02d\uf0b7])[\uf020-\uf0ff]")  # those two are bullets, as above
_ORDINARY: dict[int, str] = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in _DECOMPOSED},
    **{ord(radical): character for radical, character in _RADICALS.items()},
    **dict.fromkeys(map(ord, _INVISIBLE), ""),
    # A glyph with no character behind it must not pass for nothing.
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0xFFFF], "\ufffd"),
    **dict(zip(map(ord, "︐︓︔︕︖︙︵︶"), "，：；！？…（）", strict=True)),
    **_SYMBOLS,
}
_UNUSUAL = np.zeros(0x10001, bool)
_UNUSUAL[[*_ORDINARY, *range(0xF020, 0xF100)]] = True


def has_unusual(codes: Codes) -> Flags:
    return _UNUSUAL.take(codes, mode="clip")


def ordinary(word: str, font: str = "") -> str:
    if _SYMBOL_FONT.match(font):
        word = _SYMBOL_SIGN.sub(_symbol_sign, word)
    if word.endswith("\u00ad"):  # a soft hyphen is drawn only where it ends a line
        word = word[:-1] + "-"
    return word.translate(_ORDINARY)


def _symbol_sign(code: re.Match[str]) -> str:
    return typed_symbols(code[0], "Symbol")


def misnamed_signs(font: str) -> dict[int, int]:
    """Journals' mathematical fonts put signs where Latin-1 has letters, so that p = 0.1 reads p ¼ 0.1."""
    return _SIGNS if font.startswith(_SIGN_FONTS) else {}
