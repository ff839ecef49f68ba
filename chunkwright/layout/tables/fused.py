"""Tables that stand side by side or one over another, and so were read as one. Each has its own header."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, holds_centre
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.draft_cells import CellRow, DraftCell, bounds, has_values, in_rows
from chunkwright.layout.tables.pieces import are_in_line, is_year
from chunkwright.layout.tables.search import TableSearch
from chunkwright.layout.tables.side_by_side import side_by_side
from chunkwright.model.captions import is_unit_line
from chunkwright.model.table_headers import names_kind, stands_for_figure
from chunkwright.model.table_indents import TOTAL

FEWEST_HEADINGS = 2  # over values
LONGEST_HEADING = 40  # characters
# In ems more than between the other rows.
SET_APART = 0.15
BLANK_LINE = 0.8
SAMPLE = 3  # rows on each side of a header

_YEAR = re.compile(r"(?:19|20)\d\d(?![\d,.])")


def separate_tables(candidate: TableCandidate, search: TableSearch) -> list[Rect]:
    """Their regions, or none if it is one table."""
    headings = {cell.first: cell.text for cell in candidate.header}  # the lowest over each column
    if len(headings) < 2:
        return []
    return side_by_side(candidate, headings) or _stacked(candidate, headings, search)


def _stacked(candidate: TableCandidate, headings: dict[int, str], search: TableSearch) -> list[Rect]:
    """Where one grid of rules holds them together, the same headings again only renew its header."""
    lowest = [text for column, text in sorted(headings.items()) if column]
    wanted = [lowest, *map(_headings, in_rows(candidate.header))]
    rows = in_rows(candidate.body)
    for at, row in enumerate(rows[1:-1], 1):
        is_repeated = row[-1].text in lowest and _headings(row) == lowest
        if len(row) < 2 or (has_values(row) and not is_repeated):
            continue
        start, stop = at, at + 1
        while start > 1 and _is_tier(rows[start - 1]):
            start -= 1
        while stop < len(rows) - 1 and _is_tier(rows[stop]):
            stop += 1
        end = start - (start > 1 and _is_title(rows[start - 1]))  # which is in neither
        if (own := _headings(row)) in wanted:
            is_new = len(own) >= FEWEST_HEADINGS and not candidate.columns.boxed
        else:
            above, below = rows[max(0, end - SAMPLE) : end], rows[stop : stop + SAMPLE]
            is_new = _is_new_header(above, row, below, _blank(rows[end - 1], rows[end]), candidate, search)
        if is_new and all(
            cell.last_row < rows[end][0].row for cell in candidate.body if cell.row < rows[end][0].row
        ):
            return [
                candidate.region._replace(bottom=_between(rows[end - 1], rows[end], candidate)[0]),
                candidate.region._replace(top=_between(rows[start - 1], rows[start], candidate)[-1]),
            ]
    return []


def _is_new_header(
    above: list[CellRow],
    row: CellRow,
    below: list[CellRow],
    blank: float,
    candidate: TableCandidate,
    search: TableSearch,
) -> bool:
    """Names in the first header's type or words, or names over figures that stand apart from the rest."""
    top = candidate.header
    header, own, *others = (
        _look(each, search.fills) for each in (top[-2:], row, candidate.body[:2], *below[:2])
    )
    if (header not in others and own != header) or not _could_be_headings(row, below[0]):
        return False
    if not {cell.text for cell in row}.isdisjoint(cell.text for each in (*above, *below) for cell in each):
        return False
    shares_words = len({c.text for c in top} & {c.text for c in row}) >= FEWEST_HEADINGS
    is_alike = header not in others or shares_words
    is_likely = is_alike or sum(has_values(each[1:]) for each in below[:2]) == 2
    if _have_other_columns(above, row, below):  # as the pairs of a form have too, but seldom for long
        return is_likely or min(len(above), len(below), len(row), len(above[-1])) >= SAMPLE
    has_own_rule = len(_between(above[-1], row, candidate)) > 1
    if not (is_likely or has_own_rule):
        return False
    is_named = _names_columns(above, row, below, candidate, is_marked=header not in others)
    # A further part of one table has its caption and unit, and in one grid it may leave its corner blank.
    is_boxed, is_further = candidate.columns.boxed, row[0].first > 0 or row[0].text == top[0].text
    if is_named and (is_boxed or is_further):
        is_named = not (search.has_context(candidate.region) or (is_boxed and row[0].first))
    usual = max(_blank(*pair) for side in (above, [row, *below]) for pair in pairwise(side))
    if is_further:
        return is_named or (not is_boxed and blank > usual + BLANK_LINE)
    if is_named or blank > usual + SET_APART or shares_words:
        return True
    # Any row may be stressed in bold, so that alone parts nothing.
    is_tinted = all(header[1:] != other[1:] for other in others)
    is_ruled = [_is_ruled_under(*pair, candidate) for pair in pairwise([row, *below[:2]])] == [True, False]
    return is_alike and (is_tinted or has_own_rule or is_ruled or _hold_other_things(above, below))


def _names_columns(
    above: list[CellRow], row: CellRow, below: list[CellRow], candidate: TableCandidate, is_marked: bool
) -> bool:
    """Its words are no values of their columns, as those of a stressed row would be."""
    names = [cell for cell in row if cell.first]
    if len(below) < 2 or any(stands_for_figure(cell.text) for cell in names):
        return False
    figures = [
        {c.first for each in side for c in each if c.pieces[0].is_value} for side in (above, below[:1])
    ]
    over_figures = [cell for cell in names if all(cell.first in columns for columns in figures)]
    is_kinds = 2 * sum(names_kind(cell.text) for cell in row) >= len(row)
    if not is_marked:
        years = [
            [cell for cell in each if _YEAR.match(cell.text)] for each in (over_figures, candidate.header)
        ]
        return bool(over_figures) and (is_kinds or all(years) or row[0].text == candidate.header[0].text)
    return bool(over_figures) or is_kinds or _change_values(row, candidate.body)


def _change_values(row: CellRow, body: CellRow) -> bool:
    """Values recur over the row and recur under it, but none is on both sides."""
    upper, lower = (
        [(cell.first, cell.text) for cell in body if cell.first and (cell.row < row[0].row) is is_above]
        for is_above in (True, False)
    )
    return all(len(set(side)) < len(side) for side in (upper, lower)) and set(upper).isdisjoint(lower)


def _is_ruled_under(upper: CellRow, lower: CellRow, candidate: TableCandidate) -> bool:
    return bool(candidate.ruling.horizontal.between(upper[0].pieces[-1].middle, lower[0].pieces[0].middle))


def _hold_other_things(above: list[CellRow], below: list[CellRow]) -> bool:
    """Most columns change between words and figures, or in their decimal places and signs."""
    upper, lower = (
        {(cell.first, _form(cell)) for row in side for cell in row if cell.first} for side in (above, below)
    )
    return 2 * len({column for column, _ in upper & lower}) < len({column for column, _ in lower})


def _form(cell: DraftCell) -> tuple[int, bool] | None:
    piece = cell.pieces[0]
    decimals = sum(map(str.isdigit, piece.text.partition(".")[2]))
    return (decimals, "%" in piece.text) if piece.is_number else None


def _headings(row: CellRow) -> list[str]:
    return [cell.text for cell in row if cell.first]


def _is_tier(row: CellRow) -> bool:
    """Of a header that has several rows. Its label, if any, reaches through them."""
    return (row[0].first > 0 or row[0].last_row > row[0].row) and not has_values(row)


def _blank(upper: CellRow, lower: CellRow) -> float:
    return (bounds(lower).top - bounds(upper).bottom) / lower[0].pieces[0].size


def _could_be_headings(row: CellRow, below: CellRow) -> bool:
    texts = [cell.text for cell in row]
    if len(set(filter(is_year, texts))) >= FEWEST_HEADINGS:
        return True
    if len(row) < len(below) - 1:
        return False
    is_wording = len(set(texts)) == len(texts) and max(map(len, texts)) <= LONGEST_HEADING
    return is_wording and not TOTAL.match(texts[0]) and not texts[0].endswith((":", "："))


def _look(row: CellRow, fills: Sequence[Fill]) -> tuple[bool, int, int | None]:
    piece = row[-1].pieces[0]
    ground = next((fill.color for fill in reversed(fills) if holds_centre(fill, piece)), None)
    return all(cell.pieces[0].bold for cell in row[1:] or row), piece.line.style.color, ground


def _have_other_columns(above: list[CellRow], header: CellRow, below: list[CellRow]) -> bool:
    """The rows on each side agree in their number of cells, and the header with those under it."""
    upper, lower = ({len(row) for row in side if len(row) > 1} for side in (above, [header, *below]))
    if len(upper) != 1 or len(lower) != 1 or min(len(above[-1]), len(below[0])) < 2:
        return False
    inner = ([cell.pieces[0] for cell in row[1:-1]] for row in (above[-1], below[0]))
    return upper != lower or (len(header) > 2 and not any(map(are_in_line, *inner)))


def _is_title(row: CellRow) -> bool:
    return all(is_unit_line(cell.text) for cell in row[1:])


def _between(upper: CellRow, lower: CellRow, candidate: TableCandidate) -> list[float]:
    """The heights of the rules there, or else the middle."""
    top, bottom = bounds(upper).bottom, bounds(lower).top
    return [edge.at for edge in candidate.ruling.horizontal.between(top, bottom)] or [(top + bottom) / 2]
