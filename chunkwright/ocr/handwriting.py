"""Words that do not look like their page's print. An engine may be sure of one and have a letter wrong."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image
from scipy import ndimage

from chunkwright.ocr.engine import LineReading, Pixels, Token
from chunkwright.ocr.languages import LineReader

GUESSED, DOUBTFUL, STEADY = 0.43, 0.7, 0.9  # the chances of a word's least sure letter
WIDTHS = 1.25, 0.85  # times a line's own; a word that is read rightly stays the same at one of them
UNLIKE = 0.55  # of the print's squareness
SAMPLE, SAMPLE_LENGTH = 5, 16  # lines, and times their height
SMOOTHING = 1 / 40  # of a line's height

_LETTER_FOR_DIGIT = re.compile(r"[gloOI]\d+|\d+[loOI]\d+")  # a hand's 9 may be read as g


class Print:
    """The strokes of type keep to the upright and the level, as those of a hand or a formula do not."""

    def __init__(self, lines: Sequence[Pixels]) -> None:
        self._lines = lines

    def lacks(self, line: Pixels, word: Token) -> bool:
        """It is judged with its neighbours, since a few round letters say little."""
        if not _is_word(word):
            return False
        start, end = (int(share * len(line[0])) for share in (word.start, word.end))
        return _squareness(line[:, max(0, start - len(line)) : end + len(line)]) < UNLIKE * self._usual

    @cached_property
    def _usual(self) -> float:
        longest = sorted(self._lines, key=lambda line: -len(line[0]) / len(line))[:SAMPLE]
        return float(np.median([_squareness(line[:, : SAMPLE_LENGTH * len(line)]) for line in longest]))


def unsteady_words(
    line: Pixels, reading: LineReading, usual: Print, reader: LineReader, *, is_clear: bool
) -> set[Token]:
    """Those that are unlike the print, have a doubtful letter, and read otherwise at other widths.

    On a page that `is_clear`, several doubtful words in one line are unlike the print too.
    """
    weak = [word for word in reading.tokens if word.weakest < STEADY and _is_word(word)]
    is_crowd = is_clear and sum(word.weakest < DOUBTFUL for word in weak) > 1
    suspects = {word for word in weak if is_crowd or usual.lacks(line, word)}
    changed = suspects
    for share in WIDTHS:
        if changed:
            size = round(share * len(line[0])), len(line)
            [again] = reader.read_closely([np.asarray(Image.fromarray(line).resize(size))])
            changed = {word for word in changed if _letters(word.text) not in _letters(again.text)}
    changed = changed | {word for word in suspects if _LETTER_FOR_DIGIT.fullmatch(word.text)}
    return changed | {word for word in suspects if word.weakest < (DOUBTFUL if changed else GUESSED)}


def _is_word(word: Token) -> bool:
    return word.text.isascii() and len(_letters(word.text)) > 1


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def _squareness(line: Pixels) -> float:
    ink = ndimage.gaussian_filter(np.pad(255 - line, 2).astype(np.float32), SMOOTHING * len(line))
    down, across = np.gradient(ink)
    ways = (across + 1j * down) ** 2
    return float((ways**2 / (np.abs(ways) + 1)).real.sum() / (np.abs(ways).sum() + 1))
