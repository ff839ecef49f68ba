"""Exponents and note marks, read apart from their lines. An engine would read 10⁶ as 106, or as 10°."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, Pixels, Token
from chunkwright.ocr.languages import LineReader

LEGIBLE = 0.5  # a confidence
FAINTEST = 180  # a grey level; hairlines hold a letter together
# Shares of the height from a line's top to its baseline.
LOWEST_FOOT, LOWEST_HEAD = 0.7, 0.15
SHORTEST = 0.46  # quotation marks and degree signs are smaller
NARROWEST, SPACE = 0.2, 0.3

_MARK = re.compile(r"[-—+]? ?[0-9]{1,3}")
_INSIDE_WORD = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹][a-z0-9]")
_SUPERSCRIPTS = str.maketrans("0123456789-—+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺", " ")


class Stretch(NamedTuple):
    picture: Pixels
    start: float  # shares of the line's width
    end: float
    raised: bool
    spaced: bool  # from the one before


def with_raised_marks(
    lines: Sequence[Pixels], readings: list[LineReading], reader: LineReader
) -> list[LineReading]:
    """A line stays as it was first read, unless each of its marks proves to be a number."""
    parted = {at: _stretches(lines[at], r) for at, r in enumerate(readings) if r.confidence > LEGIBLE}
    marks = {
        at: [stretch.picture for stretch in each if stretch.raised] for at, each in parted.items() if each
    }
    read = iter(reader.read_numbers([picture for each in marks.values() for picture in each]))
    numbers = {at: list(islice(read, len(each))) for at, each in marks.items()}
    numbers = {at: each for at, each in numbers.items() if all(map(_is_number, each))}
    if not numbers:
        return readings
    # The rest of the page says which language the level stretches are in.
    pictures = [stretch.picture for at in numbers for stretch in parted[at] if not stretch.raised]
    level, mended = iter(reader.read([*pictures, *lines])), list(readings)
    for at, each in numbers.items():
        parts = [each.pop(0) if stretch.raised else next(level) for stretch in parted[at]]
        mended[at] = _spliced(parted[at], parts, readings[at])
    return mended


def _is_number(mark: LineReading) -> bool:
    return mark.confidence > LEGIBLE and bool(_MARK.fullmatch(mark.text))


def _spliced(stretches: list[Stretch], readings: list[LineReading], whole: LineReading) -> LineReading:
    tokens: list[Token] = []
    for stretch, reading in zip(stretches, readings, strict=True):
        length = stretch.end - stretch.start
        own = [
            token._replace(start=stretch.start + length * token.start, end=stretch.start + length * token.end)
            for token in reading.tokens
        ]
        if stretch.raised:
            # At a line's start it numbers a note, and is a word of its own.
            own = [own[-1]._replace(text=reading.text.translate(_SUPERSCRIPTS) if tokens else reading.text)]
        elif stretch is stretches[-1] and _is_stop(stretch) and not whole.text[-1].isalnum():
            own = [whole.tokens[-1]._replace(text=whole.text[-1], start=stretch.start)]  # illegible alone
        if not own:
            return whole
        if tokens and not stretch.spaced and not (stretches[0].raised and stretch is stretches[1]):
            tokens[-1] = tokens[-1]._replace(text=tokens[-1].text + own[0].text, end=own.pop(0).end)
        tokens += own
    spliced = LineReading(tuple(tokens))
    was_stroke = _INSIDE_WORD.search(spliced.text) or len(CJK_CHARACTER.findall(spliced.text)) != len(
        CJK_CHARACTER.findall(whole.text)
    )
    return whole if was_stroke else spliced


def _is_stop(stretch: Stretch) -> bool:
    return len(stretch.picture[0]) < len(stretch.picture) / 2


def _stretches(line: Pixels, reading: LineReading) -> list[Stretch]:
    """By turns level and raised. None where the line is all level."""
    ink = line < FAINTEST
    letters = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2)
    if len(letters) < 2:
        return []
    rows = np.logical_or.reduceat(ink, letters[:, 0], axis=1)
    tops, bottoms = rows.argmax(axis=0), len(ink) - rows[::-1].argmax(axis=0)
    widths = letters[:, 1] - letters[:, 0]
    baseline = np.median(np.repeat(bottoms, widths * (bottoms - tops)))
    high = bottoms < LOWEST_FOOT * baseline
    digits = high & (tops < LOWEST_HEAD * baseline) & (bottoms - tops > SHORTEST * baseline)
    digits &= widths > NARROWEST * baseline
    runs = np.flatnonzero(np.diff(high, prepend=False, append=False)).reshape(-1, 2).tolist()
    cuts = [
        cut
        for first, end in runs
        if digits[end - 1] and (first or end < len(letters))
        for cut in (first, end)
    ]
    stretches = []
    for number, (first, end) in enumerate(pairwise([0, *cuts, len(letters)] if cuts else [])):
        if first < end:
            x0, x1, raised = letters[first, 0], letters[end - 1, 1], number % 2 == 1
            picture = line[: bottoms[first:end].max() if raised else None, x0:x1]
            spaced = bool(first and x0 - letters[first - 1, 1] > SPACE * baseline)
            stretches.append(
                Stretch(picture, float(x0 / len(line[0])), float(x1 / len(line[0])), raised, spaced)
            )
    others = [token for token in reading.tokens if CJK_CHARACTER.sub("", token.text).strip("，。、")]
    reach = len(line) / len(line[0])
    marks = [stretch for stretch in stretches if stretch.raised]
    # Where only Han was read, a high blot is one of its strokes.
    is_read = all(any(t.start - reach < m.end and m.start < t.end + reach for t in others) for m in marks)
    return stretches if is_read else []
