"""The signs that formulas stretch or enlarge: brackets, roots, sums and integrals."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from chunkwright.ingest.notation import BIG_OPERATORS
from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes
from chunkwright.ingest.pdf.text.glyphs import Glyphs, TextState
from chunkwright.ingest.pdf.text.styles import hangs
from chunkwright.ingest.symbols import family_of
from chunkwright.layout.geometry import Rect, height
from chunkwright.model.han import FIRST_CJK_CODE

InkOf = Callable[[Indexes], Floats]  # the tight boxes of glyphs, by their sources

UNKNOWN = "\ufffd"  # the file gives no character, and its shape is of no known sign
OPENERS, CLOSERS = f"([{{⟨〈\u2329⌊⌈|∣‖∥{UNKNOWN}", f")]}}⟩〉\u232a⌋⌉|∣‖∥{UNKNOWN}"
ENLARGED = 1.4  # of a neighbour's size
# In ems.
TALL = 1.15  # an ordinary bracket's ink is less
WIDEST_BRACKET = 0.8
ASKEW = 0.02
HANGING = 0.5  # below its baseline
JOINT = 0.3  # between a root's sign and its bar

# TeX's font of large signs often has no character map, so that its ∑ reads as X. Its first 32 codes are
# known by their shapes instead, since some programs number a font afresh.
_EXTENSION = dict(
    enumerate(
        "()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√⎷⎪⎪‖", 32
    )
)
# TeX's font of symbols has no small letters or digits, and PDFium does not know all its glyphs' names.
_TEX_SYMBOL_FONT = re.compile(r"(?i)cmb?sy\d|LMMathSymbols|[tp]xsy$")
_TEX_SYMBOLS = dict(zip(b"012389bcdefghijknp", "′∞∈∋∀∃⌊⌋⌈⌉{}⟨⟩|‖\\√", strict=True))
PIECES = "⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭⌠⎮⌡⎷"
# Signs that were known by their shapes come as these, since the font has others at their own codes.
STAND_INS = dict(zip("()[]/\\", "⟮⟯⁅⁆⧸⧹", strict=True))
_ADOBE = "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭"
_KNOWN = {
    **dict(enumerate(_ADOBE, 0xF8EB)),
    **{ord(stand_in): sign for sign, stand_in in STAND_INS.items()},
}
_SYMBOL = dict(zip([*range(0xF0E5, 0xF0F0), *range(0xF0F2, 0xF0FF)], "∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True))
_MAY_BE_RENAMED, _MAY_BE_SIGN = np.zeros((2, 0xFFFF), bool)
_MAY_BE_RENAMED[[*_KNOWN, *_SYMBOL]] = True
_MAY_BE_SIGN[list(map(ord, PIECES + BIG_OPERATORS + OPENERS + CLOSERS + "√"))] = True


def tex_signs(font: str) -> dict[int, str]:
    """What it shows at the codes of letters and digits, if it is TeX's font of symbols."""
    return _TEX_SYMBOLS if _TEX_SYMBOL_FONT.match(font) else {}


def with_usual_signs(glyphs: Glyphs) -> Glyphs:
    """Each sign, or piece of one, at its code in Unicode."""
    glyphs = _without_doubles(glyphs)
    places = np.flatnonzero(_MAY_BE_RENAMED.take(glyphs.codes, mode="clip") | _in_fonts(glyphs, _is_unnamed))
    if not len(places):
        return glyphs
    codes = glyphs.codes.copy()
    for at, code in zip(places.tolist(), codes[places].tolist(), strict=True):
        state = glyphs.states[glyphs.state[at]]
        if code in _KNOWN:
            codes[at] = ord(_KNOWN[code])
        elif hangs(state):
            codes[at] = ord(_extension_sign(code, (glyphs.boxes[at, 2] - glyphs.boxes[at, 0]) / state.size))
        elif _is_unnamed(state):
            codes[at] = ord(_TEX_SYMBOLS.get(code, chr(code)))
        elif family_of(state.style.font) == "symbol":
            codes[at] = ord(_SYMBOL[code])
    return replace(glyphs, codes=codes)


def find_signs(glyphs: Glyphs, ink_of: InkOf) -> dict[int, Rect]:
    """Their ink, by their places."""
    places = np.flatnonzero(_MAY_BE_SIGN.take(glyphs.codes, mode="clip") | _in_fonts(glyphs, hangs))
    around = (places[:, None] + (-1, 0, 1)).clip(0, len(glyphs.codes) - 1)
    known = (each[around].tolist() for each in (glyphs.codes, glyphs.size, np.isinf(glyphs.gaps)))
    signs: dict[int, Rect] = {}
    raised = -np.inf
    for at, trio, sizes, (_, steps_in, steps_out) in zip(places.tolist(), *known, strict=True):
        state, (x0, top, _, bottom), em = glyphs.states[glyphs.state[at]], glyphs.boxes[at].tolist(), sizes[1]
        sign = chr(trio[1])
        is_sure = hangs(state) or sign in BIG_OPERATORS + PIECES
        is_sure |= sign == "√" and not (FIRST_CJK_CODE <= trio[2] <= 0xFFFF or steps_out)  # unlike a tick
        is_sure |= em > ENLARGED * min(sizes) and all(
            sizes[n] < em or chr(trio[n]) in OPENERS + CLOSERS for n in (0, 2)
        )
        # An ordinary bracket is on the baseline of what it holds, and of what it follows.
        is_sure |= steps_in and (steps_out or (sizes[0] == em and 0 <= x0 - glyphs.boxes[at - 1, 2] < em))
        # TeX takes the brackets of a tall script from the type of the text.
        if (is_sure or steps_in) and sign in OPENERS and sizes[2] < em:
            is_sure = True
            raised = glyphs.baseline[at]
        is_sure |= sizes[0] < em and sign in CLOSERS and abs(glyphs.baseline[at] - raised) < ASKEW * em
        if state.turns == 0 and (is_sure or steps_in or steps_out or bottom - top > 2 * em):
            ink = Rect(*ink_of(glyphs.source[at : at + 1])[0].tolist())
            if is_sure or height(ink) > TALL * em or ink.bottom > glyphs.baseline[at] + HANGING * em:
                signs[at] = ink
    return signs


def after_roots(glyphs: Glyphs, signs: dict[int, Rect], rules: list[Rect]) -> list[int]:
    """The glyphs that follow the ends of roots, which no space may part from what those hold."""
    found = []
    for at, ink in signs.items():
        if chr(glyphs.codes[at]) in "√⎷":
            reach = JOINT * glyphs.size[at]
            for bar in (r for r in rules if abs(r.x0 - ink.x1) < reach > abs(r.top - ink.top)):
                is_under = (glyphs.baseline > bar.top) & (glyphs.baseline < ink.bottom + reach)
                found += np.flatnonzero(is_under & (np.abs(glyphs.boxes[:, 0] - bar.x1) < reach)).tolist()
    return found


def _in_fonts(glyphs: Glyphs, is_such: Callable[[TextState], bool]) -> Flags | bool:
    return glyphs.each(flags) if any(flags := list(map(is_such, glyphs.states))) else False


def _is_unnamed(state: TextState) -> bool:
    return hangs(state) or _TEX_SYMBOL_FONT.match(state.style.font) is not None


def _without_doubles(glyphs: Glyphs) -> Glyphs:
    """Word maps each italic letter of an equation to two."""
    if glyphs.codes.max() <= 0xFFFF:
        return glyphs
    again = (np.diff(glyphs.codes, prepend=0) == 0) & ~np.diff(glyphs.boxes, axis=0, prepend=0).any(axis=1)
    return glyphs.only(~(again & (glyphs.codes >> 10 == 0x1D400 >> 10)))


def _extension_sign(code: int, wide: float) -> str:
    is_mapped = chr(code) in "()[]" and wide < WIDEST_BRACKET
    return UNKNOWN if code < min(_EXTENSION) else chr(code) if is_mapped else _EXTENSION.get(code, chr(code))
