"""A table's body -> rows: parted by its rules where they part every row, and otherwise by its text."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from chunkwright.layout.geometry import width
from chunkwright.layout.tables.columns import Columns
from chunkwright.layout.tables.edges import SNAP, Edge, SortedEdges, covered, in_line
from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row, regrouped
from chunkwright.layout.tables.row_fitting import fitted_rows
from chunkwright.layout.tables.wrapped_numbers import PADDING, with_whole_number
from chunkwright.layout.tables.wrapping import Band, Wrapping, count_values, opens_row
from chunkwright.model.han import is_cjk

BLANK_LINE = 0.8  # ems
MOSTLY = 0.8  # of a band's lines
LEAST_RULE = 0.4  # of the table's width, for a rule between rows


class BodyRow(NamedTuple):
    pieces: list[Piece]
    band: int  # rows of one band have no rule between them


def find_rows(lines: list[Row], columns: Columns, horizontal: SortedEdges) -> list[BodyRow]:
    cuts = [group[0].at for group in in_line(horizontal.all) if _parts_rows(group, columns)]
    held: dict[int, dict[int, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        for piece in line:
            held[bisect_right(cuts, piece.middle)][piece.first].append(piece)
    bands = [
        regrouped(piece for column in held[number].values() for piece in with_whole_number(column))
        for number in sorted(held)
    ]
    crowded = [_holds_records(band, columns.boxed) for band in bands]
    ruled_rows = _rules_part_every_row(bands, crowded, columns)
    wrapping = Wrapping(bands, columns)
    rows = []
    for number, band in enumerate(bands):
        if len(band) == 1:
            found = band
        elif crowded[number] or not ruled_rows:
            found = fitted_rows(band, wrapping)
        elif columns.boxed or not _are_whole(found := fitted_rows(band, wrapping)):
            found = _between_blanks(band, len(columns.extents))
        rows += [BodyRow(row, number) for row in found]
    return rows


def is_one_row(band: Band, edges: list[float], only_band: bool) -> bool:
    """Of the lines in a row of boxes. If they are the table's whole body, less shows them to be several."""
    if _holds_records(band, boxed=True) or (only_band and not _may_wrap(band, edges)):
        return False
    return _is_chinese(band) or len(_between_blanks(band, len(edges) - 1)) == 1


def _may_wrap(band: Band, edges: list[float]) -> bool:
    """Chinese has no capitals to open a row with, but a line that wraps has filled its box."""

    def has_room(piece: Piece) -> bool:
        return width(piece) < edges[piece.last + 1] - edges[piece.first] - PADDING - 1.5 * piece.size

    restarts = sum(
        before[0].first > 0
        and line[0].middle - before[0].middle > STAGGERED * line[0].size
        and opens_row(line)
        for before, line in pairwise(band)
    )
    if restarts > 1 and opens_row(band[0]):  # label after label, each beside text that wraps
        return False
    chinese = _is_chinese(band)
    fresh = sum(opens_row(line) and (not chinese or all(map(has_room, line))) for line in band)
    return fresh <= max(1, MOSTLY * len(band))


def _are_whole(rows: list[list[Piece]]) -> bool:
    """Each starts afresh, with a label and in three columns, or heads a section of plainer rows."""
    return all(
        (row[0].first == 0 and row[0].bold and not (after and after[0].bold))
        if len(row) == 1
        else len(first := regrouped(row)[0]) > 2 and opens_row(first)
        for row, after in pairwise([*rows, []])
    )


def _between_blanks(band: Band, columns: int) -> list[list[Piece]]:
    """A ruled band is one row, unless every column starts afresh after a blank line."""
    rows = [list(band[0])]
    for before, line in pairwise(band):
        blank = line[0].top - max(piece.bottom for piece in before) > BLANK_LINE * line[0].size
        if blank and len(line) >= max(columns, 3) and opens_row(line):
            rows.append([])
        rows[-1] += line
    return rows


def _parts_rows(edges: list[Edge], columns: Columns) -> bool:
    if covered(edges) > LEAST_RULE * (columns.edges[-1] - columns.edges[0]) and not columns.boxed:
        return True
    for edge in edges:
        first = bisect_right(columns.edges, edge.start - 2 * SNAP)
        whole = bisect_right(columns.edges, edge.end + 2 * SNAP) - first - 1
        if whole >= (1 if columns.boxed and not edge.shade else 2):
            return True
    return False


def _holds_records(band: Band, boxed: bool) -> bool:
    """Numbers stand over one another in it, so it is several rows."""
    if len(band) < 2:
        return False
    if _holds_entries(band, boxed):
        return True
    valued = [line for line in band if count_values(line)]
    labelled = [line for line in valued if line[0].first == 0 and not line[0].text[0].islower()]
    several = [line for line in valued if count_values(line) > 1]
    if boxed:
        return len(labelled) > 2 or sum(count_values(line) > 1 for line in labelled) > 1 or len(several) > 3
    return sum(line[0].first == 0 for line in valued) > 1 or len(several) > 1


def _holds_entries(band: Band, boxed: bool) -> bool:
    """Nearly every line starts afresh in every column. In Chinese, a wrapped row looks just the same."""
    if boxed and _is_chinese(band):
        return False
    return sum(len(line) > 2 and opens_row(line) for line in band) > max(3, MOSTLY * len(band))


def _is_chinese(band: Band) -> bool:
    return any(is_cjk(piece.text[0]) for line in band for piece in line)


def _rules_part_every_row(bands: list[Band], crowded: list[bool], columns: Columns) -> bool:
    if sum(len(band) for band, full in zip(bands, crowded, strict=True) if full) > sum(map(len, bands)) / 2:
        return False
    if len(bands) > 2:
        return True
    # With so few rules, only a band that reads as one row is one.
    return columns.boxed and all(_may_wrap(band, columns.edges) for band in bands)
