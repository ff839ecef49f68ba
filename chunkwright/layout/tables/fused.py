"""Tables that stand side by side or one over another, and so were read as one. Their headings come twice."""

from itertools import groupby
from operator import attrgetter

from chunkwright.layout.geometry import Rect
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.draft_cells import DraftCell
from chunkwright.model.captions import is_unit_line

FEWEST_HEADINGS = 2  # over values


def separate_tables(candidate: TableCandidate) -> list[Rect]:
    """Their regions, or none if it is one table. What one grid of rules holds together is one."""
    headings = {cell.first: cell.text for cell in candidate.header}  # the lowest over each column
    if candidate.columns.boxed or len(headings.keys() - {0}) < FEWEST_HEADINGS:
        return []
    return _side_by_side(candidate, headings) or _stacked(candidate, headings)


def _side_by_side(candidate: TableCandidate, headings: dict[int, str]) -> list[Rect]:
    """A second column of labels, under a title of its own, has the first's headings after it."""
    region, edges = candidate.region, candidate.columns.edges
    for stub in range(1 + FEWEST_HEADINGS, len(edges) - 1 - FEWEST_HEADINGS):
        if headings.get(stub) != headings.get(0) and all(
            headings.get(stub + step, "") == headings.get(step) for step in range(1, stub)
        ):
            labels = [cell.pieces[0] for cell in candidate.body if cell.first == stub]
            if 2 * sum(label.is_number for label in labels) < len(labels):
                return [region._replace(x1=edges[stub]), region._replace(x0=edges[stub])]
    return []


def _stacked(candidate: TableCandidate, headings: dict[int, str]) -> list[Rect]:
    wanted = [text for column, text in sorted(headings.items()) if column]
    rows = [list(row) for _, row in groupby(candidate.body, key=attrgetter("row"))]
    for at, row in enumerate(rows[1:-1], 1):
        if len(row) >= len(wanted) and [cell.text for cell in row if cell.first] == wanted:
            end = at - (at > 1 and _is_title(rows[at - 1]))  # which is in neither
            return [
                candidate.region._replace(bottom=_between(rows[end - 1], rows[end])),
                candidate.region._replace(top=_between(rows[at - 1], row)),
            ]
    return []


def _is_title(row: list[DraftCell]) -> bool:
    return all(is_unit_line(cell.text) for cell in row[1:])


def _between(upper: list[DraftCell], lower: list[DraftCell]) -> float:
    return (max(cell.pieces[-1].bottom for cell in upper) + min(cell.pieces[0].top for cell in lower)) / 2
