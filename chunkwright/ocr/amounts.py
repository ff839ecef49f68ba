"""Amounts, mended by their form. A comma is a few pixels, and a point in its place errs a thousandfold."""

import re
from collections.abc import Sequence

from chunkwright.layout.geometry import Rect, x_overlap
from chunkwright.ocr.engine import LineReading, Token

NEIGHBOURS = 4  # in its column, of which one may be a header or misread too
FEWEST_AMOUNTS = 3  # to show how a page writes them

_NUMBER = re.compile(r"[-(]?\d[\d., ]*[%)]?")
_LOOKS_NUMERIC = re.compile(r"-?[\dOolI|\]§][\dOolI|\]§.,]*%?")
_DIGITS = str.maketrans("OolI|]§", "0011115")
_AMOUNT = re.compile(r"-?[1-9]\d{0,2}(?:[.,]\d{3})+\.\d\d")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[.,]+\d{3})+(?:[.,]+\d{1,2})?(?![.,]?\d)")
_COMMAS_GROUP = re.compile(r"\d,\d{3}[.,]\d")
_POINTS_GROUP = re.compile(r"\d+(?:\.\d{3})+,\d\d?")
_OCTET = r"(?:1?\d?\d|2[0-4]\d|25[0-5])"
_ADDRESS = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")


def with_sound_amounts(boxes: Sequence[Rect], readings: list[LineReading]) -> list[LineReading]:
    return _with_commas([_unspaced(_as_digits(at, boxes, readings)) for at in range(len(readings))])


def _unspaced(reading: LineReading) -> LineReading:
    """The room around a 1 or a comma reads as a space."""
    text = reading.text.replace(" ", "")
    if len(reading.tokens) < 2 or not _AMOUNT.fullmatch(text):
        return reading
    return LineReading((Token(text, 0.0, 1.0, reading.confidence),))


def _as_digits(at: int, boxes: Sequence[Rect], readings: list[LineReading]) -> LineReading:
    """In a column of numbers, `O` is 0 and `l` is 1."""
    reading, box = readings[at], boxes[at]
    if not _LOOKS_NUMERIC.fullmatch(reading.text) or _NUMBER.fullmatch(reading.text):
        return reading
    column = [other for other in range(len(boxes)) if other != at and x_overlap(boxes[other], box) > 0]
    nearest = sorted(column, key=lambda other: abs(boxes[other].top - box.top))[:NEIGHBOURS]
    if sum(bool(_NUMBER.fullmatch(readings[other].text)) for other in nearest) < NEIGHBOURS - 1:
        return reading
    return LineReading(tuple(token._replace(text=token.text.translate(_DIGITS)) for token in reading.tokens))


def _with_commas(readings: list[LineReading]) -> list[LineReading]:
    """Where a page groups its digits by commas, a mark that cannot be a point is one."""
    amounts = [amount for reading in readings for amount in _GROUPED.findall(reading.text)]
    by_commas = sum(bool(_COMMAS_GROUP.search(amount)) for amount in amounts)
    by_points = sum(bool(_POINTS_GROUP.fullmatch(amount)) for amount in amounts)
    if by_commas < max(FEWEST_AMOUNTS, 2 * by_points):
        return readings
    return [
        LineReading(
            tuple(token._replace(text=_GROUPED.sub(_regrouped, token.text)) for token in reading.tokens)
        )
        for reading in readings
    ]


def _regrouped(amount: re.Match[str]) -> str:
    """Only the last mark can be a point. Before three digits it may be either, and is left as read."""
    *groups, last = re.split(r"[.,]+", amount[0])
    if _ADDRESS.fullmatch(amount[0]) or (len(last) == 1 and "," not in amount[0]):
        return amount[0]  # or the number of a clause
    if len(last) < 3:
        return f"{','.join(groups)}.{last}"
    is_whole = "," not in amount[0] and len(groups) > 1
    return ",".join(groups) + ("," if is_whole else amount[0][-4]) + last
