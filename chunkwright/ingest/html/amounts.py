"""Financial tables align their digits by giving a currency sign, a bracket or a percent sign its own cell."""

import re
from bisect import bisect_left
from itertools import pairwise

from chunkwright.model.blocks import Cell

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥￥])"
_BEFORE = re.compile(rf"{_CURRENCY} ?\(?|\( ?{_CURRENCY}?")
_AFTER = re.compile(r"\) ?%?|% ?\)?")
_AMOUNT = re.compile(rf"[(+−-]?{_CURRENCY}? ?[(+−-]? ?(?:\.?\d[\d,. ]*|[—–-]+)[)%]*(?:<sup>.*</sup>)?")
_LONGEST_SIGN = 5
_WORD = re.compile(r"[^\W\d_]{2}")


def with_whole_amounts(cells: list[Cell]) -> list[Cell]:
    filled = [at for at, cell in enumerate(cells) if cell.text]
    texts = {at: cells[at].text for at in filled}
    tops = {cells[at].column: texts[at] for at in reversed(filled) if cells[at].column_span == 1}

    def is_sign_beside(at: int, amount: int, signs: re.Pattern[str]) -> bool:
        if len(texts[at]) > _LONGEST_SIGN or not signs.fullmatch(texts[at]):
            return False
        top = tops.get(cells[at].column, "")
        is_named = _WORD.search(top) and not signs.fullmatch(top)  # a column of units or currencies is data
        return not is_named and cells[at].row == cells[amount].row and bool(_AMOUNT.fullmatch(texts[amount]))

    for left, right in pairwise(filled):
        if is_sign_beside(left, right, _BEFORE):
            texts[left], texts[right] = "", texts[left] + texts[right]
        elif is_sign_beside(right, left, _AFTER):
            texts[left], texts[right] = texts[left] + texts[right], ""
    if all(texts.values()):
        return cells
    return _without_empty_columns([cell._replace(text=texts.get(at, "")) for at, cell in enumerate(cells)])


def _without_empty_columns(cells: list[Cell]) -> list[Cell]:
    """Those that the signs have left, and the spacers between."""
    kept: list[int] = []
    for start, span in sorted(
        {(c.column, c.column_span) for c in cells if c.text}, key=lambda own: own[::-1]
    ):
        if (at := bisect_left(kept, start)) == bisect_left(kept, start + span):
            kept.insert(at, start)
    placed = []
    for cell in cells:
        column = bisect_left(kept, cell.column)
        if span := bisect_left(kept, cell.column + cell.column_span) - column:
            placed.append(cell._replace(column=column, column_span=span))
    return placed
