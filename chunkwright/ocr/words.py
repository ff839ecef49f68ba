"""Readings -> words with the sizes, baselines and weights that layout judges type by."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from chunkwright.layout.content import ASCENT, DESCENT, TextStyle, Word
from chunkwright.layout.geometry import Rect, height, width
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.han import CJK_CHARACTER, HAN_RANGE, is_cjk
from chunkwright.ocr.engine import LineReading, Pixels, Token
from chunkwright.ocr.segments import Segment
from chunkwright.ocr.type_metrics import bold_words, measure_type

# In ems.
STOP_SPACE = 0.6  # left blank in the square of a full-width stop
WORD_SPACE = 0.35
NUMBER_SPACE = 0.4
REGULAR_STYLE, BOLD_STYLE = TextStyle("scan"), TextStyle("scan-bold", bold=True)

_CLAUSE_NUMBER = re.compile(rf"[A-Z\d]\d?(?:\.\d+)*(?=[{HAN_RANGE}])")
_ROMAN_NUMBER = re.compile(r"[VX]*[Il|]{1,3}[VX]?\.")
_HALF_WIDTH = re.compile(rf"(?<={CJK_CHARACTER.pattern})[,;:?!()]|[,;:?!()](?={CJK_CHARACTER.pattern})")
# Chinese fonts give a comma or a point the width of a digit, which reads as a space after it.
_NUMBER_ENDS, _NUMBER_GOES_ON = re.compile(r"\d[,.]$"), re.compile(r"\d+(?:[,.]|%?$)")
_CORRECTIONS = [
    (re.compile(r"^一(?=\d[\d,.]*%?$)"), "-"),
    (re.compile(r"〈(?![^〈]*〉)|《(?=[^《》（]*）)"), "（"),
    (re.compile(r"(（[^（）《]*)[》)]"), r"\1）"),
    (re.compile(r"\(([^()（）]*）)"), r"（\1"),
    (re.compile(r"^[(（][-—一][)）]"), "（一）"),
    (re.compile(r"^[(（]=[)）]"), "（二）"),
]


def words_of(lines: Sequence[tuple[Segment, LineReading]], scale: float) -> list[Word]:
    """`scale` is in points to a pixel."""
    if not lines:
        return []
    types = measure_type(
        [segment for segment, _ in lines], [INLINE_MARK.sub("", reading.text) for _, reading in lines]
    )
    is_chinese_page = sum(kind.is_han for kind in types) > len(types) / 10
    words: list[Word] = []
    for (segment, reading), kind in zip(lines, types, strict=True):
        size = kind.size
        top, bottom = kind.baseline - ASCENT * size, kind.baseline + DESCENT * size
        tokens: Sequence[Token] = (
            respelled(reading.tokens)
            if is_chinese_page or CJK_CHARACTER.search(reading.text)
            else reading.tokens
        )
        tokens = _number_apart(_with_roman_number(tokens), segment.line, size)
        length = height(segment.box) if segment.sideways else width(segment.box)
        bold = bold_words(segment, kind, [token.start for token in tokens])
        for (text, start, end), is_bold in zip(_placed(tokens, length, size), bold, strict=True):
            style = BOLD_STYLE if is_bold else REGULAR_STYLE
            x0, y0, x1, y1 = (scale * edge for edge in segment.on_page(Rect(start, top, end, bottom)))
            turns = int(segment.sideways)
            words.append(Word(x0, y0, x1, y1, text, round(scale * size, 1), style, True, turns, len(words)))
    return words


def _with_roman_number(tokens: Sequence[Token]) -> Sequence[Token]:
    """`III.` and `lll.` look the same, but only the first stands before a capital. `l.` may be 1."""
    first, *rest = tokens
    if rest and rest[0].text[0].isupper() and _ROMAN_NUMBER.fullmatch(first.text) and first.text != "l.":
        return [first._replace(text=re.sub("[l|]", "I", first.text)), *rest]
    return tokens


def _number_apart(tokens: Sequence[Token], line: Pixels, size: float) -> Sequence[Token]:
    """Engines read no space before a Han character, but that after a clause's number sets off its title."""
    first = tokens[0]
    if not (number := _CLAUSE_NUMBER.match(first.text)):
        return tokens
    inked = np.flatnonzero((line[:, : int(size * (len(number[0]) / 2 + 2))] < 128).any(axis=0))
    gaps = np.diff(inked, prepend=0)
    if gaps.max(initial=0) < NUMBER_SPACE * size:
        return tokens
    start = float(inked[gaps.argmax()] / len(line[0]))
    title = first._replace(text=first.text[number.end() :], start=start)
    return [first._replace(text=number[0], end=start), title, *tokens[1:]]


def _placed(tokens: Sequence[Token], length: float, size: float) -> list[tuple[str, float, float]]:
    """An engine's boxes may overlap or leave gaps, so they only say where along the ink words part."""
    starts = list(accumulate((length * min(1.0, token.start) for token in tokens[1:]), max, initial=0.0))
    ends = [max(start, following - WORD_SPACE * size) for start, following in pairwise(starts)]
    ends.append(length + STOP_SPACE * size * (tokens[-1].text[-1] in "，。、；：！？）》"))
    return [(token.text, start, end) for token, start, end in zip(tokens, starts, ends, strict=True)]


def respelled(tokens: Sequence[Token]) -> list[Token]:
    """Mends what engines get wrong on every Chinese page: spaces, signs and numbers."""
    joined: list[Token] = []
    for token in tokens:
        if joined and _is_one_word(joined[-1].text, token.text):
            joined[-1] = joined[-1]._replace(text=joined[-1].text + token.text, end=token.end)
        else:
            joined.append(token)
    return [token._replace(text=_corrected(token.text)) for token in joined]


def _is_one_word(before: str, after: str) -> bool:
    in_number = _NUMBER_ENDS.search(before) and _NUMBER_GOES_ON.match(after)
    return bool(is_cjk(before[-1]) or is_cjk(after[0]) or in_number)


def _corrected(text: str) -> str:
    text = _HALF_WIDTH.sub(lambda sign: chr(ord(sign[0]) + 0xFEE0), text)
    for wrong, right in _CORRECTIONS:
        text = wrong.sub(right, text)
    return text
