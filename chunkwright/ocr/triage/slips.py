"""The few wrong characters of a scan's hidden text, mended where the picture plainly shows others.

The layer may come from a better engine than ours. So a difference is only a doubt, until the place has been
cut out by itself and read twice more, surely and with the same result.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from PIL import Image

from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Bounded, Rect, hull
from chunkwright.model.han import HAN_CHARACTER, HAN_RANGE, is_cjk
from chunkwright.ocr.engine import LineReading, Pixels, Token

Reader = Callable[[list[Pixels]], list[LineReading]]

DOUBT, SURE = 0.4, 0.85  # confidences
LONGEST_SLIP = 12  # characters
CONTEXT = 3  # characters on each side, and on to the end of a word
# For each further reading, the stretch of the picture's width, and the ems of room at a piece's end.
RETRIES = (1.0, 0.0), (1.3, 0.5)

_ALIKE = str.maketrans("ilo", "110")
_STROKES = "一二三"  # a rule or a neighbouring line adds one
_THIN = re.compile("[il]")  # blur merges it with its neighbour
_MARK = re.compile("[.,]")
_IN_FIGURE = re.compile(r"(?<=\d)[.,](?=\d)")
_READABLE = re.compile(f"[0-9A-Za-z.,{HAN_RANGE}]*")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7a3]")


class _Letter(NamedTuple):
    word: Word
    at: int


class _Slip(NamedTuple):
    start: int  # among the letters of its piece
    end: int
    text: str  # what the picture shows instead


class _Doubt(NamedTuple):
    letters: list[_Letter]  # of its piece
    slip: _Slip
    near: range  # those that are read again

    @property
    def has_han(self) -> bool:
        return any(is_cjk(word.text[at]) for word, at in map(self.letters.__getitem__, self.near))

    def box(self, room: float) -> Rect:
        """A layer is only roughly in its place, so its edge may cut through the letter in doubt."""
        x0, top, x1, bottom = hull([_box(self.letters[n]) for n in self.near])
        is_first, is_last = self.slip.start == 0, self.slip.end == len(self.letters)
        return Rect(x0 - is_first * room * (bottom - top), top, x1 + is_last * room * (bottom - top), bottom)


def mended_texts(
    pieces: Sequence[Sequence[Word]],
    readings: Sequence[LineReading],
    picture_of: Callable[[Bounded], Pixels],
    read: Reader,
) -> dict[int, str]:
    """By the order of each word that had a slip. `readings` are those of the pieces."""
    script = _script("".join(word.text for piece in pieces for word in piece))
    doubts = [
        _Doubt(letters, slip, _around(letters, slip))
        for letters, reading in zip(map(_letters, pieces), readings, strict=True)
        for slip in _slips(letters, range(len(letters)), reading, DOUBT)
        if _may_be_mended(letters, slip, script)
    ]
    # Apart from Chinese, figures are read by the model for Latin type, which is surer of them.
    groups = [[doubt for doubt in doubts if doubt.has_han is has_han] for has_han in (False, True)]
    confirmed = [doubt for group in groups for doubt in _confirmed(group, picture_of, read)]
    texts: dict[int, list[str]] = {}
    for letters, (start, end, text), _ in confirmed:
        for word, at in letters[start:end]:
            texts.setdefault(word.order, list(word.text))[at] = ""
        word, at = letters[start]
        texts[word.order][at] = text
    return {order: "".join(characters) for order, characters in texts.items()}


def _confirmed(doubts: list[_Doubt], picture_of: Callable[[Bounded], Pixels], read: Reader) -> list[_Doubt]:
    for stretch, room in RETRIES:
        boxes = [doubt.box(room) for doubt in doubts]
        readings = read([_stretched(picture_of(box), stretch) for box in boxes])
        doubts = [
            doubt
            for doubt, reading in zip(doubts, readings, strict=True)
            if doubt.slip in _slips(doubt.letters, doubt.near, reading, SURE)
        ]
    return doubts


def _letters(words: Sequence[Word]) -> list[_Letter]:
    return [_Letter(word, at) for word in words for at in _telling(word.text)]


def _telling(text: str) -> list[int]:
    """The places of its letters and digits, and of the marks within a figure. Engines differ on the rest."""
    marks = {mark.start() for mark in _IN_FIGURE.finditer(text)}
    return [at for at, character in enumerate(text) if character.isalnum() or at in marks]


def _plain(character: str) -> str:
    return unicodedata.normalize("NFKD", character)[0].lower()


def _slips(letters: list[_Letter], span: range, reading: LineReading, least: float) -> Iterator[_Slip]:
    """Each lies within one word of the layer and one of the reading, and replaces at least a letter."""
    seen = [(token, at) for token in reading.tokens for at in _telling(token.text)]
    for start, end, first, last in _differences([letters[n] for n in span], seen):
        if last - first < end - start and (start == 0 or end == len(span)):
            continue  # the picture's edge may have cut it off
        start, end = start + span.start, end + span.start
        if start == end or first == last:  # what was added or dropped goes with a neighbour in its word
            before = start > span.start and first > 0
            before = before and (start == end or letters[start - 1].word is letters[start].word)
            before = before and (first == last or seen[first - 1][0] is seen[first][0])
            start, end, first, last = (
                (start - 1, end, first - 1, last) if before else (start, end + 1, first, last + 1)
            )
        if end <= span.stop and last <= len(seen) and letters[start].word is letters[end - 1].word:
            (token, at), (other, until) = seen[first], seen[last - 1]
            if token is other and token.confidence > least:
                yield _Slip(start, end, token.text[at : until + 1])


def _differences(
    theirs: list[tuple[Word, int]], ours: list[tuple[Token, int]]
) -> list[tuple[int, int, int, int]]:
    """Their spans in both. Those in one word are one, so that no figure is half mended."""
    plain = [_plain(word.text[at]) for word, at in theirs], [_plain(token.text[at]) for token, at in ours]
    found: list[tuple[int, int, int, int]] = []
    for kind, start, end, first, last in SequenceMatcher(None, *plain, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        if found:
            earlier, _, earliest, _ = found[-1]
            is_one_word = theirs[earlier][0] is theirs[end - 1][0] and ours[earliest][0] is ours[last - 1][0]
            if is_one_word and "".join(plain[0][earlier:end]).isascii():
                start, _, first, _ = found.pop()
        found.append((start, end, first, last))
    return found


def _script(text: str) -> str:
    """The codec of its kind of Chinese, which engines are apt to turn into the other."""
    if _KANA_OR_HANGUL.search(text):
        return "ascii"
    return max("gb2312", "big5", key=lambda codec: len(text.encode(codec, "ignore")))


def _may_be_mended(letters: list[_Letter], slip: _Slip, script: str) -> bool:
    """Not where engines are sure and wrong: in a language that they lack, at signs, and at look-alikes."""
    (word, start), end, new = letters[slip.start], letters[slip.end - 1].at + 1, slip.text
    before, old, after = word.text[:start], word.text[start:end], word.text[end:]
    if not _READABLE.fullmatch("".join(filter(str.isalnum, word.text)) + old + new):
        return False
    if max(len(old), len(new)) > LONGEST_SLIP:
        return False
    if HAN_CHARACTER.search(old + new):
        is_alike = set(old + new) <= set(_STROKES)
        return len(old) == len(new) and not is_alike and new.encode(script, "ignore").decode(script) == new
    if _MARK.search(old) and _MARK.findall(old) != _MARK.findall(new):
        return False
    # The $ of $51 is read as an S too.
    if (_is_sign(before[-1:]) and new.endswith(old)) or (_is_sign(after[:1]) and new.startswith(old)):
        return False
    if len(new) < len(old) and _THIN.search(old):
        return False
    if old.lower().translate(_ALIKE) != new.lower().translate(_ALIKE):
        return not (
            old.isdigit() and any(map(str.isalpha, new)) and not any(map(str.isalpha, before + after))
        )
    # Its neighbours tell a 1 from an l.
    kind = str.isdigit if new.isdigit() else str.islower
    rest = [one for one in before[kind is str.islower :] + after if one.isalnum() and one.isascii()]
    return kind(new) and old.isdigit() != new.isdigit() and len(rest) > 1 and all(map(kind, rest))


def _is_sign(character: str) -> bool:
    return bool(character) and not character.isalnum()


def _around(letters: list[_Letter], slip: _Slip) -> range:
    def is_cut(at: int) -> bool:
        if not 0 < at < len(letters):
            return True
        (word, place), (other, before) = letters[at], letters[at - 1]
        return word is not other or is_cjk(word.text[place]) or is_cjk(word.text[before])

    start = next(filter(is_cut, range(max(0, slip.start - CONTEXT), -1, -1)))
    return range(start, next(filter(is_cut, range(min(len(letters), slip.end + CONTEXT), len(letters) + 1))))


def _box(letter: _Letter) -> Rect:
    """Roughly. A Han character is twice as wide as others, and any other has its whole word's box."""
    word, at = letter
    if word.text.isascii():
        return hull([word])
    edges = list(accumulate((1 + is_cjk(character) for character in word.text), initial=0))
    x0, x1 = (word.x0 + (word.x1 - word.x0) * edge / edges[-1] for edge in edges[at : at + 2])
    return Rect(x0, word.top, x1, word.bottom)


def _stretched(line: Pixels, stretch: float) -> Pixels:
    return np.asarray(Image.fromarray(line).resize((round(stretch * len(line[0])), len(line))))
