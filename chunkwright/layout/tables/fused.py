"""Tables that stand side by side or one over another, and so were read as one. Each has its own header."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, holds_centre, hull
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.draft_cells import DraftCell
from chunkwright.layout.tables.features import share_drawn_by_rows
from chunkwright.layout.tables.pieces import are_in_line, is_year
from chunkwright.model.captions import is_unit_line
from chunkwright.model.table_indents import TOTAL

FEWEST_HEADINGS = 2  # over values
LONGEST_HEADING = 40  # characters
# In ems more than between the other rows.
SET_APART = 0.15
BLANK_LINE = 0.8
SAMPLE = 3  # rows on each side of a header

CellRow = list[DraftCell]


def separate_tables(candidate: TableCandidate, fills: Sequence[Fill]) -> list[Rect]:
    """Their regions, or none if it is one table."""
    headings = {cell.first: cell.text for cell in candidate.header}  # the lowest over each column
    if len(headings) < 2:
        return []
    return _side_by_side(candidate, headings) or _stacked(candidate, headings, fills)


def _side_by_side(candidate: TableCandidate, headings: dict[int, str]) -> list[Rect]:
    """A second column of labels has the first's headings after it, or the two sides were made apart."""
    region, edges = candidate.region, candidate.columns.edges
    for stub in range(2, len(edges) - 2):
        labels = [cell.pieces[0] for cell in candidate.body if cell.first == stub]
        if 2 * sum(label.is_number for label in labels) >= len(labels):
            continue
        repeats = (
            not candidate.columns.boxed
            and FEWEST_HEADINGS < stub < len(edges) - 1 - FEWEST_HEADINGS
            and headings.get(stub) != headings.get(0)
            and all(headings.get(stub + step, "") == headings.get(step) for step in range(1, stub))
        )
        if repeats:
            return [region._replace(x1=edges[stub]), region._replace(x0=edges[stub])]
        left, right = ([c for c in candidate.cells if (c.first < stub) is side] for side in (True, False))
        if all(cell.last < stub for cell in left) and (
            _are_drawn_apart(left, right) or _are_ruled_apart(left, right, candidate)
        ):
            x = (_bounds(left).x1 + _bounds(right).x0) / 2
            return [_ended(region._replace(x1=x), left), _ended(region._replace(x0=x), right)]
    return []


def _are_drawn_apart(left: CellRow, right: CellRow) -> bool:
    """One after the other, and each row by row."""
    first, second = ([cell.pieces[0].line.order for cell in side] for side in (left, right))
    in_turn = max(first) < min(second) or max(second) < min(first)
    return in_turn and all(_is_grid(side) and share_drawn_by_rows(side) > 0.5 for side in (left, right))


def _is_grid(cells: CellRow) -> bool:
    return sum(len(row) > 1 for row in _rows(cells)) > 2


def _are_ruled_apart(left: CellRow, right: CellRow, candidate: TableCandidate) -> bool:
    """Each has rules across all its columns, and none runs from one to the other."""
    rules = candidate.ruling.horizontal.all

    def has_rule(one: DraftCell, other: DraftCell) -> bool:
        return any(e.start < one.pieces[0].centre and e.end > other.pieces[0].centre for e in rules)

    a, b, c, d = (end(side, key=attrgetter("first")) for side in (left, right) for end in (min, max))
    return _is_grid(left) and _is_grid(right) and has_rule(a, b) and has_rule(c, d) and not has_rule(b, c)


def _ended(region: Rect, cells: CellRow) -> Rect:
    """The other table may be longer."""
    return region._replace(bottom=min(region.bottom, _bounds(cells).bottom + cells[-1].pieces[0].size))


def _stacked(candidate: TableCandidate, headings: dict[int, str], fills: Sequence[Fill]) -> list[Rect]:
    """Where one grid of rules holds them together, the same headings again only renew its header."""
    lowest = [text for column, text in sorted(headings.items()) if column]
    wanted = [lowest, *map(_headings, _rows(candidate.header))]
    rows = _rows(candidate.body)
    for at, row in enumerate(rows[1:-1], 1):
        is_repeated = row[-1].text in lowest and _headings(row) == lowest
        if len(row) < 2 or (_has_values(row) and not is_repeated):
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
            is_new = _is_new_header(above, row, below, _blank(rows[end - 1], rows[end]), candidate, fills)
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
    fills: Sequence[Fill],
) -> bool:
    """Names in the first header's type or words, or names over figures that stand apart from the rest."""
    top = candidate.header
    header, own, *others = (_look(each, fills) for each in (top[-2:], row, candidate.body[:2], *below[:2]))
    if (header not in others and own != header) or not _could_be_headings(row, below[0]):
        return False
    if not {cell.text for cell in row}.isdisjoint(cell.text for each in (*above, *below) for cell in each):
        return False
    shares_words = len({c.text for c in top} & {c.text for c in row}) >= FEWEST_HEADINGS
    is_alike = header not in others or shares_words
    is_likely = is_alike or sum(_has_values(each[1:]) for each in below[:2]) == 2
    if _have_other_columns(above, row, below):  # as the pairs of a form have too, but seldom for long
        return is_likely or min(len(above), len(below), len(row), len(above[-1])) >= SAMPLE
    has_own_rule = len(_between(above[-1], row, candidate)) > 1
    if not (is_likely or has_own_rule):
        return False
    usual = max(_blank(*pair) for side in (above, [row, *below]) for pair in pairwise(side))
    if row[0].first or row[0].text == top[0].text:  # a further part of one table has its caption and unit
        return not candidate.columns.boxed and blank > usual + BLANK_LINE
    if blank > usual + SET_APART or shares_words:
        return True
    # Any row may be stressed in bold, so that alone parts nothing.
    is_tinted = all(header[1:] != other[1:] for other in others)
    is_ruled = [_is_ruled_under(*pair, candidate) for pair in pairwise([row, *below[:2]])] == [True, False]
    return is_alike and (is_tinted or has_own_rule or is_ruled or _hold_other_things(above, below))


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


def _has_values(row: CellRow) -> bool:
    return any(cell.pieces[0].is_value for cell in row)


def _is_tier(row: CellRow) -> bool:
    """Of a header that has several rows. Its label, if any, reaches through them."""
    return (row[0].first > 0 or row[0].last_row > row[0].row) and not _has_values(row)


def _blank(upper: CellRow, lower: CellRow) -> float:
    return (_bounds(lower).top - _bounds(upper).bottom) / lower[0].pieces[0].size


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


def _rows(cells: CellRow) -> list[CellRow]:
    by_row = attrgetter("row")
    return [list(row) for _, row in groupby(sorted(cells, key=by_row), key=by_row)]


def _bounds(cells: CellRow) -> Rect:
    return hull([piece for cell in cells for piece in cell.pieces])


def _between(upper: CellRow, lower: CellRow, candidate: TableCandidate) -> list[float]:
    """The heights of the rules there, or else the middle."""
    top, bottom = _bounds(upper).bottom, _bounds(lower).top
    return [edge.at for edge in candidate.ruling.horizontal.between(top, bottom)] or [(top + bottom) / 2]
