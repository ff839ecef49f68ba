"""Amounts, mended by their form. A comma is a few pixels, and a point in its place errs a thousandfold."""

import re
from collections.abc import Sequence
from itertools import islice, product

from chunkwright.layout.geometry import Rect, height, x_overlap
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, Token

NEIGHBOURS = 4  # in its column, of which one may be a header or misread too
LINE_GAP = 1.3  # heights
MOST_LINES = 6  # of one amount
CHINESE_LINES = 0.1  # of a page's
FEWEST_AMOUNTS = 3  # to show how a page writes them

_NUMBER = re.compile(r"[-(]?\d[\d., ]*[%)]?")
_LOOKS_NUMERIC = re.compile(r"-?[\dOolI|\]§][\dOolI|\]§.,]*%?")
_DIGITS = str.maketrans("OolI|]§", "0011115")
_MARKS = str.maketrans("，。", ",.")
_PART = re.compile(r"-|-?[\d., ]+")
_WHOLE = re.compile(r"-|-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"-?\d+, ?\d{1,2}%?")
_AMOUNT = re.compile(r"-?[1-9]\d{0,2}(?:[.,]\d{3})+\.\d\d")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[.,]+\d{3})+(?:[.,]+\d{1,2})?(?![.,]?\d)")
_COMMAS_GROUP = re.compile(r"\d,\d{3}[.,]\d")
_POINTS_GROUP = re.compile(r"\d+(?:\.\d{3})+,\d\d?")
_OCTET = r"(?:1?\d?\d|2[0-4]\d|25[0-5])"
_ADDRESS = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")


def with_sound_amounts(
    boxes: Sequence[Rect], cells: Sequence[Rect], readings: list[LineReading]
) -> list[LineReading]:
    """The lines come from the top down. `cells` are the rules around each."""
    readings = [_unspaced(_as_digits(at, boxes, readings)) for at in range(len(readings))]
    texts = [reading.text.translate(_MARKS) for reading in readings]
    stacks = _stacks(boxes, cells, texts)
    wrapped = {stack: parts for stack in stacks if (parts := _as_one_amount([texts[at] for at in stack]))}
    if sum(bool(CJK_CHARACTER.search(text)) for text in texts) > CHINESE_LINES * len(texts):
        # Chinese has no decimal comma, but the line of an amount that wraps may end anywhere.
        for at in set(range(len(texts))).difference(*wrapped):
            if _DECIMAL_COMMA.fullmatch(texts[at]):
                readings[at] = _as_token(re.sub(", ?", ".", texts[at]), readings[at])
    if not _groups_by_commas([*texts, *map("".join, wrapped.values())]):
        return readings
    mended = [
        LineReading(tuple(t._replace(text=_GROUPED.sub(_regrouped, t.text)) for t in reading.tokens))
        for reading in readings
    ]
    for stack, parts in wrapped.items():
        characters = iter(_GROUPED.sub(_regrouped, "".join(parts)))
        for at, part in zip(stack, parts, strict=True):
            mended[at] = _as_token("".join(islice(characters, len(part))), readings[at])
    return mended


def _stacks(boxes: Sequence[Rect], cells: Sequence[Rect], texts: list[str]) -> list[tuple[int, ...]]:
    """Lines of digits, each close under the last with no rule between."""
    by_last: dict[int, tuple[int, ...]] = {}
    for at, box in enumerate(boxes):
        if _PART.fullmatch(texts[at]):
            over = (
                last
                for last in by_last
                if cells[last] == cells[at]
                and x_overlap(boxes[last], box) > 0
                and box.top - boxes[last].bottom < LINE_GAP * max(height(box), height(boxes[last]))
            )
            by_last[at] = (*by_last.pop(next(over, -1), ()), at)
    return [stack for stack in by_last.values() if 1 < len(stack) <= MOST_LINES]


def _as_one_amount(texts: list[str]) -> list[str]:
    """The lines of an amount that wraps, or none. A mark at a line's end is easily lost, and is put back."""
    *upper, last = (re.sub(r"([.,])[.,]+", r"\1", text.replace(" ", "")) for text in texts)
    # Whole numbers one under another stay apart.
    if all(_WHOLE.fullmatch(part) for part in (*upper, last)):
        return []
    for ends in product(("", ","), repeat=len(upper)):
        parts = [*map(str.__add__, upper, ends), last]
        whole = "".join(parts).removeprefix("-")
        if _GROUPED.fullmatch(whole) and not re.search("[.,]{2}", whole):
            return parts
    return []


def _as_token(text: str, reading: LineReading) -> LineReading:
    return LineReading((Token(text, 0.0, 1.0, reading.confidence),))


def _unspaced(reading: LineReading) -> LineReading:
    """The room around a 1 or a comma reads as a space."""
    text = reading.text.replace(" ", "")
    return _as_token(text, reading) if len(reading.tokens) > 1 and _AMOUNT.fullmatch(text) else reading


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


def _groups_by_commas(texts: list[str]) -> bool:
    amounts = [amount for text in texts for amount in _GROUPED.findall(text)]
    by_commas = sum(bool(_COMMAS_GROUP.search(amount)) for amount in amounts)
    by_points = sum(bool(_POINTS_GROUP.fullmatch(amount)) for amount in amounts)
    return by_commas >= max(FEWEST_AMOUNTS, 2 * by_points)


def _regrouped(amount: re.Match[str]) -> str:
    """Only the last mark can be a point. Before three digits it may be either, and is left as read."""
    *groups, last = re.split(r"[.,]+", amount[0])
    if _ADDRESS.fullmatch(amount[0]) or (len(last) == 1 and "," not in amount[0]):
        return amount[0]  # or the number of a clause
    if len(last) == 1 and amount[0][-2] == ",":
        return amount[0]  # the first line of one that wraps
    if len(last) < 3:
        return f"{','.join(groups)}.{last}"
    is_whole = "," not in amount[0] and len(groups) > 1
    return ",".join(groups) + ("," if is_whole else amount[0][-4]) + last
