"""Which header, which bands and which less indented rows govern each row of a table.

A band is a row with one label and no values, such as `Current assets:`. A header may also stand in mid-table.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from chunkwright.chunking.table_slices import TableSlicer
from chunkwright.model.blocks import INLINE_MARK, Cell
from chunkwright.model.han import HAN_CHARACTER, HAN_NUMERALS
from chunkwright.model.table_indents import ASIDE, LABEL_COLUMNS, PART, TOTAL

_MOST_STACKED_ROWS = 3  # of bands, or of a header in mid-table
# Where more rows than this have only a label, they are the items of a form that were left blank.
_MOST_BARE_BANDS = 0.4
# Shares of the columns that a header in mid-table names.
_FIGURES_UNDER_HEADER = 2 / 3
_FIGURES_UNDER_TITLED_HEADER = 1 / 3
_PERIOD = re.compile(
    r"(?:19|20)\d\d(?!\d)|\d{1,2} ?[月日]|[本上][期年]|[期年][初末]"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d{1,2}\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-−–+($€£¥ ]*\d[\d,. ]*[%) ]*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_WORD = re.compile(r"[^\W\d_]{2}")
_NO_VALUE = re.compile(r"不适用|n/?[am]|n\.[am]\.|nil|none|yes|no", re.IGNORECASE)
_DIVISION = re.compile(rf"[{HAN_NUMERALS}]+、")
_BALANCE = re.compile(r"balances?,? (?:as of|as at|at) .*\d{4}", re.IGNORECASE)


class GovernedRow(NamedTuple):
    number: int
    opening: tuple[int, ...]  # the bands directly above it, which no part may end on
    governing: tuple[int, ...]  # the bands that it stands under, and the rows that it is indented under


class RowGroup(NamedTuple):
    """The rows under one header."""

    header: tuple[int, ...]
    start: int  # where its own header begins
    rows: list[GovernedRow]


def row_groups(slicer: TableSlicer, header_rows: int, is_short: Callable[[str], bool]) -> list[RowGroup]:
    """Blank rows are left out. Only text that `is_short` is worth repeating."""
    filled = {row: slicer.filled([row]) for row in range(slicer.row_count)}
    body = [row for row in range(header_rows, slicer.row_count) if _has_own(filled[row], row)]
    bands = _bands({row: filled[row] for row in body}, len(slicer.columns))
    return [
        RowGroup(header, start, list(_under_bands(rows, filled, bands, is_short)))
        for header, start, rows in _under_headers(slicer, header_rows, body, is_short)
    ]


def _under_headers(
    slicer: TableSlicer, header_rows: int, body: Sequence[int], is_short: Callable[[str], bool]
) -> Iterator[tuple[tuple[int, ...], int, list[int]]]:
    top = header = tuple(range(header_rows))
    start, at = 0, 0
    if top and len(body) > 1 and body[0] == header_rows and _is_row_of_years(slicer.filled(body[:1])):
        top = header = (*top, header_rows)
        at = 1
    shapes = [_shape(slicer.filled([row]), row) for row in top]
    rows: list[int] = []
    while at < len(body):
        new = _header_at(slicer, body[at], shapes) if rows else ()
        if not (new and new[-1] < body[-1] and all(is_short(cell.text) for cell in slicer.filled(new))):
            rows.append(body[at])
            at += 1
            continue
        # Bands just above a header, such as the next period's name, belong to it.
        last = slicer.filled(rows[-1:])
        above = [rows.pop()] if _is_title(last) and is_short(last[0].text) else []
        if rows:
            yield header, start, rows
        elif own := [row for row in header if row >= start and _has_own(slicer.filled([row]), row)]:
            yield (), start, own  # it heads nothing, but must not be lost
        renews_last_row = len(new) == 1 and _shape(slicer.filled(new), new[0]) in shapes[-1:]
        # What stood over the last row still holds, unless it names the period that has just ended.
        upper = top[:-1] if renews_last_row and not above else ()
        kept = [row for row in upper if not any(_YEAR.search(cell.text) for cell in slicer.filled([row]))]
        header, start, rows = (*kept, *above, *new), (*above, *new)[0], []
        while body[at] <= new[-1]:
            at += 1
    yield header, start, rows


def _header_at(slicer: TableSlicer, row: int, shapes: Sequence[tuple[str, ...]]) -> tuple[int, ...]:
    """The rows of the header that begins here, if one does."""

    def repeats(number: int) -> bool:
        shape = _shape(slicer.filled([number]), number)
        return len(shape) > 1 and shape in shapes

    cells = slicer.filled([row])
    if any(cell.row < row for cell in cells) or any(_is_figure(cell.text) for cell in cells):
        return ()
    end = max(cell.row + cell.row_span for cell in cells)
    while end < min(slicer.row_count, row + len(shapes)) and repeats(end):
        end += 1
    if end >= slicer.row_count or end - row > max(_MOST_STACKED_ROWS, len(shapes)):
        return ()
    spans_repeat = end > row + 1 and repeats(end - 1) and any(cell.column for cell in cells)
    # Such as 项目 again, beside other names.
    has_corner = len(cells) > 2 and bool(shapes) and _shape(cells[:1], row) == shapes[0][:1] != ("#",)
    is_header = (
        repeats(row)
        or spans_repeat
        or (has_corner and _heads_figures(slicer, end))
        or _names_figures(slicer, row, end)
    )
    return tuple(range(row, end)) if is_header else ()


def _heads_figures(slicer: TableSlicer, below: int) -> bool:
    return any(_is_figure(cell.text) for cell in slicer.filled([below]))


def _names_figures(slicer: TableSlicer, row: int, end: int) -> bool:
    """Words or successive years over figures, where the row above has figures too, or is a title."""
    cells = slicer.filled([end - 1])
    names = {cell.column: _plain(cell.text) for cell in cells if cell.column}
    if len(names) < 2 or not _are_column_names(list(names.values()), has_label=len(names) < len(cells)):
        return False
    above, below = (
        sum(cell.column in names and _is_figure(cell.text) for cell in slicer.filled([number]))
        for number in (row - 1, end)
    )
    if _is_title(slicer.filled([row - 1])):
        return below >= len(names) * _FIGURES_UNDER_TITLED_HEADER
    return above > 0 and below >= len(names) * _FIGURES_UNDER_HEADER


def _are_column_names(names: Sequence[str], *, has_label: bool) -> bool:
    if _successive_years(names) > (2 if has_label else 1):
        return True
    if len(set(names)) < len(names) or any(map(_NO_VALUE.fullmatch, names)):
        return False
    # Two words beside a label may well be values.
    is_plain = not has_label or len(names) > 2 or all(map(_PERIOD.search, names))
    return is_plain and all(map(_WORD.search, names))


def _is_row_of_years(cells: Sequence[Cell]) -> bool:
    texts = [cell.text for cell in cells]
    return (
        all(_YEAR.match(text) and len(text) <= len("2025E") for text in texts)
        and _successive_years(texts) > 1
    )


def _successive_years(names: Sequence[str]) -> int:
    """How many, or 0 where there are gaps between them."""
    years = {int(year[0]) for year in map(_YEAR.match, names) if year}
    return len(years) if years and max(years) - min(years) < len(years) else 0


def _shape(cells: Sequence[Cell], row: int) -> tuple[str, ...]:
    """A row's wording, whatever period it names."""
    return tuple("".join(_PERIOD.sub("#", _plain(cell.text)).split()) for cell in cells if cell.row == row)


def _has_own(cells: Sequence[Cell], row: int) -> bool:
    return any(cell.row == row for cell in cells)


def _is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text) and not _YEAR.fullmatch(text))


def _is_title(cells: Sequence[Cell]) -> bool:
    if len(cells) != 1 or cells[0].row_span > 1:
        return False
    return bool(cells[0].column_span > 1 or _PERIOD.search(cells[0].text))


def _bands(body: dict[int, list[Cell]], width: int) -> dict[int, str]:
    """Their labels, by row."""
    marked, bare = {}, {}
    for row, (cell, *others) in body.items():
        label = _plain(cell.text)
        if others or width < 2 or cell.row_span > 1 or not (_WORD.search(label) or _PERIOD.search(label)):
            continue
        spans = cell.column_span > 1 and cell.column + cell.column_span == width
        if spans or (cell.column == 0 and (label.endswith((":", "：")) or _DIVISION.match(label))):
            marked[row] = label
        # Chinese statements list every item of the standard form, with a value or not.
        elif cell.column == 0 and not HAN_CHARACTER.search(label) and not TOTAL.match(label):
            bare[row] = label
    return marked | bare if len(bare) <= len(body) * _MOST_BARE_BANDS else marked


def _under_bands(
    rows: Sequence[int], filled: dict[int, list[Cell]], bands: dict[int, str], is_short: Callable[[str], bool]
) -> Iterator[GovernedRow]:
    # Between two balances, a band has no total to end it.
    rolls_forward = any(_BALANCE.match(filled[row][0].text) for row in rows)
    opening: list[int] = []
    outer: tuple[int, ...] = ()
    inner: tuple[int, ...] = ()  # a band that ends in a colon stands under one that does not
    closed: set[int] = set()  # rows whose indented rows have ended
    before: tuple[int, ...] = ()
    for row, parents in zip(rows, _parents(rows, filled), strict=True):
        label = _plain(filled[row][0].text)
        if not TOTAL.match(label):  # which is still theirs
            closed.update(set(before) - set(parents))
            before = parents
        if _DIVISION.match(label):
            outer = inner = ()
        if row in bands:
            repeats = row != rows[-1] and len(opening) < _MOST_STACKED_ROWS and is_short(label)
            own = (row,) if repeats else ()
            if _DIVISION.match(label) or not label.endswith((":", "：")):
                outer, inner = own, ()
            elif not (rolls_forward or ASIDE.match(label)):  # only an indent says how far an aside reaches
                inner = own
            if repeats:
                opening.append(row)
                continue
        open_bands = (band for band in outer + inner if band not in closed)
        yield GovernedRow(row, tuple(opening), (*open_bands, *_repeatable(parents, filled, is_short)))
        opening = []
        if _BALANCE.match(label):
            # It dates the movements under it.
            is_repeatable = is_short(" ".join(cell.text for cell in filled[row]))
            outer, inner = (row,) if is_repeatable else (), ()
        elif TOTAL.match(label) or any(_is_net_of(label, bands.get(band)) for band in inner or outer):
            outer, inner = outer if inner else (), ()


def _parents(rows: Sequence[int], filled: dict[int, list[Cell]]) -> Iterator[tuple[int, ...]]:
    """For each row, those that it is indented under."""
    over: dict[int, int] = {}
    for row in rows:
        labels = [cell for cell in filled[row][:LABEL_COLUMNS] if cell.column < LABEL_COLUMNS]
        depth = max((cell.indent or bool(PART.match(cell.text)) for cell in labels), default=0)
        over = {other: own for other, own in over.items() if own < depth}
        yield tuple(over)
        over[row] = depth


def _repeatable(
    parents: Sequence[int], filled: dict[int, list[Cell]], is_short: Callable[[str], bool]
) -> Sequence[int]:
    """The nearest ones. A wide row is cut into columns, so only its label and one more cell count."""
    texts = [" ".join(nlargest(2, (cell.text for cell in filled[row]), key=len)) for row in parents]
    return next((parents[at:] for at in range(len(parents)) if is_short(" ".join(texts[at:]))), ())


def _is_net_of(label: str, band: str | None) -> bool:
    name = (band or "").rstrip(":").casefold()
    return label.casefold() in (f"net {name}", f"{name}, net")


def _plain(text: str) -> str:
    return INLINE_MARK.sub("", text).strip()
