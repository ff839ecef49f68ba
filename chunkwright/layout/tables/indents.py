"""How far a table's row labels are set in."""

from collections import Counter
from statistics import median_low

from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.draft_cells import DraftCell
from chunkwright.layout.tables.pieces import Piece
from chunkwright.model.table_indents import CENTRED, EM, LABEL_COLUMNS

# In ems.
FLUSH = 0.25
WIDEST_PADDING = 0.8
MOSTLY = 0.75  # of the labels


def label_indents(candidate: TableCandidate) -> dict[DraftCell, int]:
    """As `with_depths` takes them. It waits for the whole table, since a page may open with indented rows."""
    indents: dict[DraftCell, int] = {}
    columns = candidate.columns
    for column in range(LABEL_COLUMNS):
        own = [cell.pieces[0] for cell in candidate.body if cell.first == cell.last == column]
        if not own or not _is_flush_left(own):
            continue
        # What passes for a header may prove to be the next row of the page before.
        labels = {cell: cell.pieces[0] for cell in candidate.cells if cell.first == column}
        edge, first = columns.edges[column], min(labels.values(), key=lambda piece: piece.x0)
        margin = min(first.x0, edge + WIDEST_PADDING * first.size) if columns.boxed else first.x0
        for cell, piece in labels.items():
            slack = FLUSH * piece.size
            indent = round(EM * (piece.x0 - margin) / piece.size)
            is_centred = indent and abs(piece.centre - (edge + columns.edges[cell.last + 1]) / 2) < slack
            if is_centred and not any(
                abs(other.x0 - piece.x0) < slack < abs(other.x1 - piece.x1) for other in labels.values()
            ):
                indent = CENTRED
            indents[cell] = indent
    return indents


def _is_flush_left(labels: list[Piece]) -> bool:
    """Rather than centred, or flush right."""
    most = max(MOSTLY * len(labels), *Counter([round(piece.x0) for piece in labels]).values())
    for places in ([piece.centre for piece in labels], [piece.x1 for piece in labels]):
        usual, slack = median_low(places), FLUSH * labels[0].size
        if len([place for place in places if -slack < place - usual < slack]) > most:
            return False
    return True
