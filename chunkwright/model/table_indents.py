"""How deep each row's label stands under others, from how far a reader found it indented."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from chunkwright.model.blocks import INLINE_MARK, Cell, Table

EM = 10  # a reader measures in tenths of an em
CENTRED = -1  # in place of a measure: it takes the depth of its neighbours
LABEL_COLUMNS = 2  # the first may hold serial numbers
_LEAST_STEP = 4
_WIDEST_INDENT = 12 * EM
_SPACES = {"\t": 2 * EM, "\u3000": EM, "\u2003": EM, "\u2002": EM // 2, "\n": 0}
_DEEPEST = 6
_LOOK_AHEAD, _MOST_TERMS = 4, 20  # rows
_LONGEST_LABEL = 200  # characters; a longer cell is a paragraph, whose indent says nothing
TOTAL = re.compile(r"(?:sub-?)?totals?\b|net cash\b|.*[合总總小] ?[计計]$", re.IGNORECASE)
ASIDE = re.compile(r"(?:其中|[加减]|less|add|plus|of which|including)[:：]", re.IGNORECASE)
PART = re.compile(r"其中[:：]|of which\b", re.IGNORECASE)  # of the row above, indented or not
_SUM = re.compile(rf"{TOTAL.pattern}|(?:net|gross)\b", re.IGNORECASE)
_FIGURE = re.compile(r"[-−($€£¥ ]*\d[\d,]{0,20}(?:\.\d+)?\)?")
_WORD = re.compile(r"[^\W\d_]{2}")


def leading_indent(text: str) -> int:
    """The measure of the white space that it opens with."""
    return sum(_SPACES.get(space, 3) for space in text[: len(text) - len(text.lstrip())])


def with_depths(table: Table) -> Table:
    """Each `indent` comes as a measure, and leaves as a count of the labels that the cell stands under."""
    if not any(cell.indent for cell in table.cells):
        return table
    body = [cell for cell in table.cells if cell.row >= table.header_rows and cell.text.strip()]
    figures = {c.row: c.text for c in reversed(body) if c.column and _FIGURE.fullmatch(c.text)}
    depths = _depths(_labels(body), figures)
    return replace(table, cells=tuple(cell._replace(indent=depths.get(cell[:2], 0)) for cell in table.cells))


def _labels(body: Sequence[Cell]) -> list[Cell]:
    """The first column of words, with the bands that reach across it."""
    for column in range(LABEL_COLUMNS):
        cells = [cell for cell in body if cell.column <= column < cell.column + cell.column_span]
        if 2 * sum(bool(_WORD.search(cell.text)) for cell in cells) > len(cells):
            return cells
    return []


def _depths(labels: Sequence[Cell], figures: dict[int, str]) -> dict[tuple[int, int], int]:
    texts = [INLINE_MARK.sub("", cell.text).strip() for cell in labels]
    indents = [
        cell.indent if 0 <= cell.indent <= _WIDEST_INDENT and len(text) <= _LONGEST_LABEL else None
        for cell, text in zip(labels, texts, strict=True)
    ]
    margin = min((indent for indent in indents if indent is not None), default=0)
    depths = {}
    over = [margin]  # the indents of the last label and of those that it stands under
    for at, (cell, text, indent) in enumerate(zip(labels, texts, indents, strict=True)):
        before = texts[at - 1] if at else ":"
        ahead = (later for later in range(at + 1, len(labels))[:_LOOK_AHEAD] if not TOTAL.match(texts[later]))
        after = next((known for later in ahead if (known := indents[later]) is not None), margin)
        if indent is not None and PART.match(text):
            indent += _LEAST_STEP
        is_deeper = indent is None or indent >= over[-1] + _LEAST_STEP
        if is_deeper and not before.endswith((":", "：")):
            if ASIDE.match(before) and not ASIDE.match(text) and not TOTAL.match(text):
                over.pop()  # the items after "其中：" line up with the first one's words
                indent = max(indent or 0, indents[at - 1] or 0)
            elif indent and indent > after and (_SUM.match(text) or _adds_up(cell.row, figures)):
                indent = None  # a sum is often set in further than its parts
        if indent is None:
            indent = min(over[-1], after)
        over = [other for other in over if at and other <= indent - _LEAST_STEP][:_DEEPEST]
        depths[cell.row, cell.column] = len(over)
        over.append(indent)
    return depths


def _adds_up(row: int, figures: dict[int, str]) -> bool:
    """Its first figure is the sum of several right above it."""
    texts = (figures.get(at, "0") for at in range(row, row - _MOST_TERMS, -1))
    own, *terms = (Decimal(re.sub(r"[^\d.]", "", t)) * (-1 if re.search("[-−(]", t) else 1) for t in texts)
    return own not in (0, terms[0]) and own in accumulate(terms)
