"""Tables that stand side by side, and so were read as one. The second has labels of its own."""

from operator import attrgetter

from chunkwright.layout.geometry import Rect
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.draft_cells import CellRow, DraftCell, bounds, has_values, in_rows
from chunkwright.layout.tables.features import share_drawn_by_rows
from chunkwright.layout.tables.pieces import FLUSH, Piece
from chunkwright.model.table_indents import TOTAL

WIDE_GUTTER = 2.5  # ems
MOSTLY = 0.7  # of the rows
ENOUGH_SIGNS = 2


def side_by_side(candidate: TableCandidate, headings: dict[int, str]) -> list[Rect]:
    region, columns = candidate.region, candidate.columns
    for stub in range(2, len(columns.edges) - 2):
        labels = [cell.pieces[0] for cell in candidate.body if cell.first == stub]
        if 2 * sum(label.is_number for label in labels) >= len(labels):
            continue
        edge = columns.edges[stub]
        if not columns.boxed and _repeats(headings, stub, stub) > 1 and headings.get(stub) != headings.get(0):
            return [region._replace(x1=edge), region._replace(x0=edge)]
        left, right = ([c for c in candidate.cells if (c.first < stub) is side] for side in (True, False))
        end = max((cell.last + 1 for cell in left), default=stub + 1)
        if end <= stub and (
            _are_drawn_apart(left, right)
            or _are_ruled_apart(left, right, candidate)
            or _count_signs(candidate, headings, end, stub) >= ENOUGH_SIGNS
        ):
            middle = (bounds(left).x1 + bounds(right).x0) / 2
            x1, x0 = (columns.edges[end], edge) if end < stub else (middle, middle)
            return [_ended(region._replace(x1=x1), left), _ended(region._replace(x0=x0), right)]
    return []


def _repeats(headings: dict[int, str], end: int, stub: int) -> int:
    """How many headings follow the labels of the left side, if those of the right have the same."""
    return (end - 1) * all(headings.get(stub + step, "") == headings.get(step) for step in range(1, end))


def _count_signs(candidate: TableCandidate, headings: dict[int, str], end: int, stub: int) -> int:
    """Of two tables under the same rules. A column of words amid one's figures may show a single sign."""
    left, right = (in_rows([c for c in candidate.body if (c.first < stub) is side]) for side in (True, False))
    if not (_is_labelled(left) and _is_labelled(right)):
        return 0
    rest = [row for row in left if row[0].row > right[-1][0].last_row and not TOTAL.match(row[0].text)]
    if end < stub or len(rest) > 1 or right[-1][0].row > left[-1][0].last_row + 1:
        return ENOUGH_SIGNS  # an empty column between them, or one goes on below the other
    if candidate.columns.boxed:
        return 0
    extents, size = candidate.columns.extents, left[0][0].pieces[0].size
    is_wide = extents.starts[stub] - extents.ends[stub - 1] > WIDE_GUTTER * size
    # Between figures set flush right and labels set flush left, one table has only its padding.
    figures, labels = [row[-1].pieces[0] for row in left], [row[0].pieces[0] for row in right]
    is_apart = is_wide and _flush_side(figures) > 0 > _flush_side(labels)
    return _repeats(headings, end, stub) + is_wide + is_apart


def _flush_side(pieces: list[Piece]) -> int:
    """-1 for the left, 1 for the right, and 0 for both or neither."""
    left, right = (
        max(xs) - min(xs) < FLUSH * pieces[0].size for xs in zip(*((p.x0, p.x1) for p in pieces), strict=True)
    )
    return int(right) - int(left)


def _is_labelled(rows: list[CellRow]) -> bool:
    """Each row has a label that no other has, and then figures."""
    labels = {row[0].text for row in rows if not row[0].pieces[0].is_number and has_values(row[1:])}
    return len(labels) > max(2, MOSTLY * len(rows))


def _are_drawn_apart(left: CellRow, right: CellRow) -> bool:
    """One after the other, and each row by row."""
    first, second = ([cell.pieces[0].line.order for cell in side] for side in (left, right))
    in_turn = max(first) < min(second) or max(second) < min(first)
    return in_turn and all(_is_grid(side) and share_drawn_by_rows(side) > 0.5 for side in (left, right))


def _is_grid(cells: CellRow) -> bool:
    return sum(len(row) > 1 for row in in_rows(cells)) > 2


def _are_ruled_apart(left: CellRow, right: CellRow, candidate: TableCandidate) -> bool:
    """Each has rules across all its columns, and none runs from one to the other."""
    rules = candidate.ruling.horizontal.all

    def has_rule(one: DraftCell, other: DraftCell) -> bool:
        return any(e.start < one.pieces[0].centre and e.end > other.pieces[0].centre for e in rules)

    a, b, c, d = (end(side, key=attrgetter("first")) for side in (left, right) for end in (min, max))
    return _is_grid(left) and _is_grid(right) and has_rule(a, b) and has_rule(c, d) and not has_rule(b, c)


def _ended(region: Rect, cells: CellRow) -> Rect:
    """The other table may be longer."""
    return region._replace(bottom=min(region.bottom, bounds(cells).bottom + cells[-1].pieces[0].size))
