"""Exponents and note marks, read apart from their lines. An engine would read 10⁶ as 106, or as 10°."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, Pixels, Token
from chunkwright.ocr.ink import spans
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.mark_shapes import SEVERAL, baseline_of, raised_characters

LEGIBLE = 0.5  # a confidence
FAINTEST = 180  # a grey level; hairlines hold a letter together
BLUR = 2  # pixels
# Shares of the height from a line's top to its baseline.
LOWEST_FOOT, LOWEST_HEAD = 0.7, 0.15
SHORTEST = 0.46  # quotation marks and degree signs are smaller
NARROWEST, SPACE = 0.2, 0.22

_MARK = re.compile(r"[-—+]? ?[0-9]{1,3}|\d+(?:, ?\d+)+|[a-z](?:, ?[a-z])+")
_INSIDE_WORD = re.compile("(?:[⁰¹²³⁴⁵⁶⁷⁸⁹]|</sup>[.,]?)[a-z0-9]")
_SUPERSCRIPTS = str.maketrans("0123456789-—+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


class Stretch(NamedTuple):
    picture: Pixels
    start: float  # shares of the line's width
    end: float
    raised: bool
    spaced: bool  # from the one before
    text: str = ""  # where its shape is known


def with_raised_marks(
    lines: Sequence[Pixels], readings: list[LineReading], reader: LineReader
) -> list[LineReading]:
    """A line stays as it was first read, unless each of its marks proves to be a number or a letter."""
    parted = {at: _stretches(lines[at], r) for at, r in enumerate(readings) if r.confidence > LEGIBLE}
    unknown = [(at, s) for at, each in parted.items() for s in each if s.raised and not s.text]
    numbers = {}
    for (at, mark), reading in zip(
        unknown, reader.read_numbers([s.picture for _, s in unknown]), strict=True
    ):
        if reading.confidence > LEGIBLE and _MARK.fullmatch(reading.text):
            numbers[at, mark.start] = reading.text.replace(" ", "")
        else:
            parted[at] = _stretches(lines[at], readings[at], with_numbers=False)
    if not (parted := {at: each for at, each in parted.items() if each}):
        return readings
    # The rest of the page says which language the level stretches are in.
    pictures = [stretch.picture for each in parted.values() for stretch in each if not stretch.raised]
    level, mended = iter(reader.read([*pictures, *lines])), list(readings)
    for at, each in parted.items():
        parts = [
            LineReading((Token(stretch.text or numbers[at, stretch.start], 0, 1, readings[at].confidence),))
            if stretch.raised
            else next(level)
            for stretch in each
        ]
        mended[at] = _spliced(each, parts, readings[at])
    return mended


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
            raised = reading.text.translate(_SUPERSCRIPTS)
            raised = f"<sup>{reading.text}</sup>" if re.search("[a-z,†]", raised) else raised
            own = [own[-1]._replace(text=raised if tokens else reading.text)]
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


def _stretches(line: Pixels, reading: LineReading, *, with_numbers: bool = True) -> list[Stretch]:
    """By turns level and raised. None where the line is all level."""
    others = [token for token in reading.tokens if CJK_CHARACTER.sub("", token.text).strip("，。、")]
    length, reach = len(line[0]), len(line)

    def is_read(x0: int, x1: int) -> bool:
        """Where only Han was read, a high blot is one of its strokes."""
        return any(length * t.start - reach < x1 and x0 < length * t.end + reach for t in others)

    baseline, level = baseline_of(line < FAINTEST), line.copy()
    numbers = _numbers(line < FAINTEST, baseline) if with_numbers and others else []
    marks = []
    for blot, text in raised_characters(line):
        is_in_number = any(
            x0 < blot.x1 and blot.x0 < x1 and x1 - x0 > blot.x1 - blot.x0 + 2 * BLUR for x0, x1 in numbers
        )
        if is_in_number or (text == SEVERAL and not (with_numbers and is_read(blot.x0, blot.x1))):
            continue
        level[: blot.bottom + BLUR, blot.x0 : blot.x1 + BLUR] = 255
        marks.append((blot.x0, blot.x1, "" if text == SEVERAL else text))
    numbers = [(x0, x1) for x0, x1 in numbers if not any(x0 < end and start < x1 for start, end, _ in marks)]
    if not (marks or numbers) or not all(is_read(*number) for number in numbers):
        return []
    for x0, x1 in numbers:
        level[:, x0:x1] = 255
    marks = sorted(marks + [(x0, x1, "") for x0, x1 in numbers])
    inked = np.flatnonzero((level < FAINTEST).any(axis=0))
    between = np.split(inked, np.searchsorted(inked, [(x0 + x1) // 2 for x0, x1, _ in marks]))
    places = sorted(
        [*marks, *((int(own[0]), int(own[-1]) + 1, None) for own in between if len(own) > 1)],
        key=lambda place: place[0] + place[1],
    )
    stretches, last = [], length
    for x0, x1, known in places:
        is_raised = known is not None
        picture = np.where(level == line, np.uint8(255), line)[:, x0:x1] if is_raised else level[:, x0:x1]
        if is_raised:
            picture = picture[: np.flatnonzero(picture.min(axis=1) < FAINTEST).max(initial=0) + 1]
        spaced = x0 - last > SPACE * baseline
        stretches.append(Stretch(picture, x0 / length, x1 / length, is_raised, spaced, known or ""))
        last = x1
    return stretches if len(stretches) > len(marks) else []


def _numbers(ink: NDArray[np.bool_], baseline: float) -> list[tuple[int, int]]:
    """The columns of each run of high blots whose last is as large as a digit."""
    if len(letters := spans(ink.any(axis=0))) < 2:
        return []
    rows = np.logical_or.reduceat(ink, letters[:, 0], axis=1)
    tops, bottoms = rows.argmax(axis=0), len(ink) - rows[::-1].argmax(axis=0)
    high = bottoms < LOWEST_FOOT * baseline
    digits = high & (tops < LOWEST_HEAD * baseline) & (bottoms - tops > SHORTEST * baseline)
    digits &= letters[:, 1] - letters[:, 0] > NARROWEST * baseline
    return [
        (int(letters[first, 0]), int(letters[end - 1, 1])) for first, end in spans(high) if digits[end - 1]
    ]
