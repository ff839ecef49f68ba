"""An embedded workbook's range, found by the words of its preview. LibreOffice states none."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise

from chunkwright.ingest.sheets.rows import filled_columns
from chunkwright.ingest.sheets.worksheet import WHOLE_SHEET, Area, Worksheet

_SIGNS = re.compile(r"</?(?:del|sup|sub)>|[\W_]")  # which follow the locale, or are not drawn
_DAY_AND_MONTH, _ANY_DATE = re.compile(r"\d+\D{3,9}\d*|\D{3,9}\d+"), "?"  # months are named in any language
_MOST_PIECES = 40  # of one cell, which is drawn by lines and by fonts
_LEAST_FOUND = 1 / 3  # of the preview's pieces. With fewer, it is a picture of something else.
_FOR_TEXT, _FOR_ORDER, _FOR_CELL = 8, 3, -2  # what counts for and against a range
_REACH = 4  # filled rows or columns by which a side may move in one step
_SEEDS = 4


def previewed_window(sheet: Worksheet, pieces: Sequence[str]) -> tuple[int, Area]:
    """How like the pieces the likest range is, and that range. 0 where they tell nothing of this sheet."""
    cells = {
        row.number: {c: _key(text) for c, text in row.cells.items() if not sheet.hides(row.number, c)}
        for row in sheet.rows
    }
    held = Counter(key for row in cells.values() for key in row.values() if key)
    drawn = list(_joined(list(filter(None, map(_key, pieces))), held))
    texts, order = Counter(filter(None, drawn)), _neighbours(drawn)
    if sum(key in held for key in drawn) <= _LEAST_FOUND * len(drawn):
        return 0, WHOLE_SHEET
    rows, columns = list(cells), filled_columns(sheet.rows)
    sides = list(zip(Area._fields, (columns, rows, columns, rows), (-1, -1, 1, 1), strict=True))

    def within(area: Area) -> list[str]:
        own = (cells[row] for row in rows[bisect_left(rows, area.top) : bisect_left(rows, area.bottom + 1)])
        keys = (key for row in own for c, key in row.items() if key and area.left <= c <= area.right)
        return [key if key in texts else _unmatched(key) for key in keys]

    @cache
    def likeness(area: Area) -> int:
        keys = within(area)
        same, ordered = Counter(keys) & texts, _neighbours(keys) & order
        return _FOR_TEXT * same.total() + _FOR_ORDER * ordered.total() + _FOR_CELL * len(keys)

    def moved(area: Area) -> Iterator[Area]:
        for side, lines, _ in sides:
            at = bisect_left(lines, getattr(area, side))
            yield from (area._replace(**{side: own}) for own in lines[max(0, at - _REACH) : at + _REACH + 1])
        # Among scattered cells, no one side reaches the next.
        for row in rows[max(0, bisect_left(rows, area.top) - 1) : bisect_left(rows, area.bottom) + 2]:
            for c in (c for c in cells[row] if not area.top <= row <= area.bottom):
                yield Area(min(area.left, c), min(area.top, row), max(area.right, c), max(area.bottom, row))

    def grown(area: Area) -> Area:
        while likeness(best := max(moved(area), key=likeness)) > likeness(area):
            area = best
        return area

    # It grows from the cells whose text the sheet has least often outside the preview.
    found = ((key, Area(c, row, c, row)) for row in rows for c, key in cells[row].items() if key in texts)
    seeds = sorted(found, key=lambda seed: (held[seed[0]] / texts[seed[0]], -len(seed[0])))[:_SEEDS]
    window = max((grown(area) for _, area in seeds), key=likeness)
    # Words that no cell accounts for are of a chart or a text box, somewhere on the empty cells around.
    for side, lines, step in sides if len(drawn) > (count := len(within(window))) else ():
        wider = [window._replace(**{side: line}) for line in lines[::step]]
        at = bisect_left(wider, True, key=lambda area: len(within(area)) > count)
        end = getattr(wider[at], side) - step if at < len(wider) else getattr(WHOLE_SHEET, side)
        window = window._replace(**{side: end})
    return likeness(window), window


def _key(text: str) -> str:
    return _SIGNS.sub("", text)


def _unmatched(key: str) -> str:
    return _ANY_DATE if _DAY_AND_MONTH.fullmatch(key) else ""


def _joined(pieces: Sequence[str], held: Counter[str]) -> Iterator[str]:
    """The cells' texts that they make up. Words may be cut short by the next cell."""
    at, words = 0, sorted(key for key in held if not key[0].isdigit())
    while at < len(pieces):
        runs, piece = enumerate(accumulate(pieces[at : at + _MOST_PIECES]), 1), pieces[at]
        place = bisect_left(words, piece)
        whole = next((own for own in words[place : place + 1] if own.startswith(piece)), _unmatched(piece))
        # 1 and 2 are not 12, if each is a cell.
        joins = (run for run in runs if run[1] in held and not held.keys() >= {*pieces[at : at + run[0]]})
        length, text = max(joins, default=(1, piece if piece in held else whole))
        yield text
        at += length


def _neighbours(keys: Iterable[str]) -> Counter[tuple[str, int, str]]:
    """With their distance, which counts the cells between them that are drawn otherwise than we show them."""
    known = [(at, key) for at, key in enumerate(["^", *keys, "$"]) if key]
    return Counter((first, end - start, second) for (start, first), (end, second) in pairwise(known))
