"""Where the words of a paragraph fall, in points. The fonts are not at hand, so it is an estimate."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from chunkwright.ingest.office.package import Element
from chunkwright.model.han import CJK_RANGE, is_cjk

_WORD = re.compile(rf"[\t\n{CJK_RANGE}]| +|_+|[^\t\n _{CJK_RANGE}]{{1,24}}")
# In ems, of a face such as Arial.
_WIDTHS = dict.fromkeys("iljtfrI .,:;'|!()[]/-", 0.28) | dict.fromkeys("mwMW@%—…", 0.86)
_LETTER, _CAPITAL, _TYPEWRITER = 0.55, 0.69, 0.6
LINE, _CJK_LINE, _TALL_LINE = 1.2, 1.29, 1.72
_TALL_FACE = re.compile("雅黑|yahei|正黑體|jhenghei|meiryo|malgun", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono(?!type)|courier|consolas|menlo|monaco|lucida console|\bcode\b", re.IGNORECASE)
_TAB = 36
# The share of the spare room that goes before what is aligned, in any format's words.
ALIGNMENTS = {
    **dict.fromkeys(("left", "top", "inside"), 0.0),
    **dict.fromkeys(("center", "ctr", "middle", "centerContinuous"), 0.5),
    **dict.fromkeys(("right", "r", "end", "decimal", "bottom", "b", "outside"), 1.0),
}


class Fit(NamedTuple):
    """How a face may differ from our figures."""

    width: float
    height: float
    is_libreoffice: bool = False  # it spaces lines on a grid in its own way


# The likeliest, one a little wider, and the extremes, from Times to Verdana.
FITS = (
    Fit(0.93, 1),
    Fit(1.05, 1, True),
    *(Fit(width, height) for width in (0.85, 1.18) for height in (0.9, 1.08)),
)


class TextWord(NamedTuple):
    """Also a space, a Han character, or a drawing, which has no text."""

    source: Element
    start: int
    text: str
    size: float
    height: float
    width: float
    is_exact: bool = True  # of the same width in any face

    @property
    def says_something(self) -> bool:
        return bool(self.text.strip("_＿ \t\n\u3000\xa0"))


class Setting(NamedTuple):
    """Of a paragraph."""

    left: float
    right: float
    size: float  # of its end mark
    indent: float = 0
    align: float = 0  # the share of the spare room that goes to the left
    multiple: float = 1
    least: float = 0
    exact: float = 0
    grid: float = 0
    above: float = 0.8  # the share of added spacing that goes over the line
    tabs: Sequence[tuple[float, float]] = ()  # each stop's place and alignment
    wraps: bool = True


class SetLine(NamedTuple):
    top: float
    bottom: float
    middle: float  # of its letters
    words: list[tuple[TextWord, float, float]]  # each with its left and right
    depth: int = 0

    def placed(self, down: float, depth: int) -> "SetLine":
        return SetLine(self.top + down, self.bottom + down, self.middle + down, self.words, depth)


@lru_cache(maxsize=64)
def is_monospaced(face: str) -> bool:
    return _MONOSPACED.search(face) is not None


def words_of(source: Element, text: str, size: float, face: str = "") -> Iterator[TextWord]:
    is_typed, is_tall = is_monospaced(face), _TALL_FACE.search(face)
    for found in _WORD.finditer(text):
        word, is_han = found[0], is_cjk(found[0][0])
        if is_han or is_typed:
            ems = 1 if is_han else _TYPEWRITER * len(word)
        else:
            ems = sum(_WIDTHS.get(sign, _CAPITAL if sign.isupper() else _LETTER) for sign in word)
        line = LINE if not is_han else _TALL_LINE if is_tall else _CJK_LINE
        yield TextWord(source, found.start(), word, size, line * size, ems * size, is_han or is_typed)


def set_lines(words: Sequence[TextWord], setting: Setting, top: float, fit: Fit) -> list[SetLine]:
    lines = []
    for row in _rows(words, setting, fit):
        size = max((word.size for word, _, _ in row), default=setting.size)
        natural = max((word.height for word, _, _ in row), default=0) or size * LINE
        if setting.grid and fit.is_libreoffice:
            height = setting.grid * math.ceil(natural / setting.grid) * setting.multiple
        elif setting.exact:
            height = setting.exact
        elif setting.grid:
            height = setting.grid * max(math.ceil(natural / setting.grid), setting.multiple)
        else:
            letters = natural if natural < 2 * size else size * LINE  # a picture is not spaced out
            height = natural + letters * (setting.multiple * fit.height - 1)
        height = max(height, setting.least)
        middle = top + (height - natural) * setting.above + natural - min(natural / 2, size)
        end = max((right for word, _, right in row if not word.text.isspace()), default=0)
        shift = (setting.right - end) * setting.align
        placed = [(word, left + shift, right + shift) for word, left, right in row]
        lines.append(SetLine(top, top + height, middle, placed))
        top += height
    return lines


def _rows(
    words: Sequence[TextWord], setting: Setting, fit: Fit
) -> Iterator[list[tuple[TextWord, float, float]]]:
    row: list[tuple[TextWord, float, float]] = []
    at = setting.left + setting.indent
    for index, word in enumerate(words):
        width = word.width * (1 if word.is_exact else fit.width)
        if word.text == "\t":
            stops = (stop for stop in setting.tabs if stop[0] > at)
            stop, align = next(stops, ((at // _TAB + 1) * _TAB, 0))
            rest = (words[later] for later in range(index + 1, len(words) if align else 0))
            pushed = sum(own.width for own in takewhile(lambda own: own.text not in ("\t", "\n"), rest))
            width = max(0, stop - at - align * pushed * max(1, fit.width))
        elif setting.wraps and row and at + width > setting.right + 1 and word.text.strip(" \n"):
            yield row
            row, at = [], setting.left
        row.append((word, at, at + width))
        at += width
        if word.text == "\n":
            yield row
            row, at = [], setting.left
    yield row
