"""Exponents and note marks, read apart from their lines. An engine would read 10⁶ as 106, or as 10°."""

import re
from collections.abc import Container, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, Pixels, Token
from chunkwright.ocr.languages import LineReader

LEGIBLE, SURE_LETTER = 0.5, 0.8  # confidences
FAINTEST = 180  # a grey level; hairlines hold a letter together
# Shares of the height from a line's top to its baseline.
LOWEST_FOOT, LOWEST_HEAD = 0.7, 0.15
SHORTEST = 0.46  # quotation marks and degree signs are smaller
SHORTEST_LETTER = 0.3
NARROWEST, SPACE = 0.2, 0.3

_MARK = re.compile(r"[-—+]? ?[0-9]{1,3}")
_LETTER = re.compile(r"([a-np-z])\1\1")  # a ring is a degree sign
_INSIDE_WORD = re.compile("(?:[⁰¹²³⁴⁵⁶⁷⁸⁹]|</sup>)[a-z0-9]")
_SUPERSCRIPTS = str.maketrans("0123456789-—+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺", " ")


class Stretch(NamedTuple):
    picture: Pixels
    start: float  # shares of the line's width
    end: float
    raised: bool
    spaced: bool  # from the one before
    is_small: bool = False  # for a digit


def with_raised_marks(
    lines: Sequence[Pixels], readings: list[LineReading], reader: LineReader
) -> list[LineReading]:
    """A line stays as it was first read, unless each of its marks proves to be a number or a letter."""
    parted = {at: _stretches(lines[at], r) for at, r in enumerate(readings) if r.confidence > LEGIBLE}
    marks = [(at, stretch) for at, each in parted.items() for stretch in each if stretch.raised]
    texts = _read_marks([mark for _, mark in marks], reader)
    numbers: dict[int, list[str]] = {}
    for at, own in groupby(zip(marks, texts, strict=True), lambda pair: pair[0][0]):
        read = {mark.start: text for (_, mark), text in own if text or not mark.is_small}
        # The other small blots are quotation marks and degree signs.
        if read and all(read.values()):
            parted[at], numbers[at] = _stretches(lines[at], readings[at], read), list(read.values())
    numbers = {at: each for at, each in numbers.items() if parted[at]}
    if not numbers:
        return readings
    # The rest of the page says which language the level stretches are in.
    pictures = [stretch.picture for at in numbers for stretch in parted[at] if not stretch.raised]
    level, mended = iter(reader.read([*pictures, *lines])), list(readings)
    for at, each in numbers.items():
        parts = [
            LineReading((Token(each.pop(0), 0, 1, readings[at].confidence),))
            if stretch.raised
            else next(level)
            for stretch in parted[at]
        ]
        mended[at] = _spliced(parted[at], parts, readings[at])
    return mended


def _read_marks(marks: list[Stretch], reader: LineReader) -> list[str]:
    """Empty where one is illegible. An engine makes little of a lone letter, so it is shown three of it."""
    large = [at for at, mark in enumerate(marks) if not mark.is_small]
    read = zip(large, reader.read_numbers([marks[at].picture for at in large]), strict=True)
    texts = {at: r.text for at, r in read if r.confidence > LEGIBLE and _MARK.fullmatch(r.text)}
    rest = [at for at, mark in enumerate(marks) if at not in texts and not mark.spaced and mark.start]
    tripled = [np.tile(np.pad(marks[at].picture, ((0, 0), (1, 1)), constant_values=255), 3) for at in rest]
    for at, reading in zip(rest, reader.read_numbers(tripled), strict=True):
        letter = _LETTER.fullmatch(reading.text.replace(" ", "").lower())
        if (
            letter
            and reading.confidence > SURE_LETTER
            and not (letter[1] in "kx" and _is_asterisk(marks[at].picture))
        ):
            texts[at] = f"<sup>{letter[1]}</sup>"
    return [texts.get(at, "") for at in range(len(marks))]


def _is_asterisk(mark: Pixels) -> bool:
    """Unlike an x or a k, it has nothing in its top left corner."""
    ink = mark[(mark < FAINTEST).any(axis=1)] < FAINTEST
    return not ink[: max(1, len(ink) // 6), : len(ink[0]) // 3].any()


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


def _stretches(line: Pixels, reading: LineReading, only: Container[float] | None = None) -> list[Stretch]:
    """By turns level and raised. None where the line is all level. Letters begin `only` there."""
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
    cuts, small = [], set()
    for first, end in np.flatnonzero(np.diff(high, prepend=False, append=False)).reshape(-1, 2).tolist():
        if digits[end - 1] and (first or end < len(letters)):
            cuts += [first, end]
        elif first and (only is None or letters[first, 0] / len(line[0]) in only):
            # Blur may break a letter at its hairlines.
            wide, tall = (
                letters[end - 1, 1] - letters[first, 0],
                bottoms[first:end].max() - tops[first:end].min(),
            )
            if NARROWEST * baseline < wide < baseline and tall > SHORTEST_LETTER * baseline:
                cuts += [first, end]
                small.add(first)
    stretches = []
    for number, (first, end) in enumerate(pairwise([0, *cuts, len(letters)] if cuts else [])):
        if first < end:
            x0, x1, raised = letters[first, 0], letters[end - 1, 1], number % 2 == 1
            picture = line[: bottoms[first:end].max() if raised else None, x0:x1]
            spaced = bool(first and x0 - letters[first - 1, 1] > SPACE * baseline)
            stretches.append(
                Stretch(
                    picture,
                    float(x0 / len(line[0])),
                    float(x1 / len(line[0])),
                    raised,
                    spaced,
                    first in small,
                )
            )
    others = [token for token in reading.tokens if CJK_CHARACTER.sub("", token.text).strip("，。、")]
    reach = len(line) / len(line[0])
    marks = [stretch for stretch in stretches if stretch.raised and (only or not stretch.is_small)]
    # Where only Han was read, a high blot is one of its strokes.
    is_read = all(any(t.start - reach < m.end and m.start < t.end + reach for t in others) for m in marks)
    return stretches if is_read and others else []
