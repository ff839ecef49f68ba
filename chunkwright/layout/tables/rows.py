"""A table's body -> rows: parted by its rules where they part every row, and otherwise by its text."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from chunkwright.layout.tables.columns import Columns
from chunkwright.layout.tables.edges import SNAP, Edge, SortedEdges, covered, in_line
from chunkwright.layout.tables.pieces import Piece, Row, regrouped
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
    held: dict[int, list[Piece]] = defaultdict(list)
    for line in lines:
        for piece in line:
            held[bisect_right(cuts, piece.middle)].append(piece)
    bands = [regrouped(held[number]) for number in sorted(held)]
    crowded = [_holds_records(band, columns.boxed) for band in bands]
    ruled_rows = _rules_part_every_row(bands, crowded, columns)
    wrapping = Wrapping(bands, columns)
    rows = []
    for number, band in enumerate(bands):
        if len(band) == 1:
            found = band
        elif crowded[number] or not ruled_rows:
            found = wrapping.rows(band)
        elif columns.boxed or not all(map(_is_whole, found := wrapping.rows(band))):
            found = _between_blanks(band, len(columns.extents))
        rows += [BodyRow(row, number) for row in found]
    return rows


def _is_whole(row: list[Piece]) -> bool:
    """It starts afresh, with a label and in three columns, or it heads a section."""
    if len(row) == 1:
        return row[0].first == 0 and row[0].bold
    first = regrouped(row)[0]
    return len(first) > 2 and opens_row(first)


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
        # Long numbers wrap in narrow boxes, beside labels that wrap too.
        whole = [line for line in labelled if not (_is_chinese([line]) and any(map(_is_broken_number, line)))]
        return len(whole) > 2 or sum(count_values(line) > 1 for line in whole) > 1 or len(several) > 3
    return sum(line[0].first == 0 for line in valued) > 1 or len(several) > 1


def _holds_entries(band: Band, boxed: bool) -> bool:
    """Nearly every line starts afresh in every column. In Chinese, a wrapped row looks just the same."""
    if boxed and _is_chinese(band):
        return False
    return sum(len(line) > 2 and opens_row(line) for line in band) > max(3, MOSTLY * len(band))


def _is_chinese(band: Band) -> bool:
    return any(is_cjk(piece.text[0]) for line in band for piece in line)


def _is_broken_number(piece: Piece) -> bool:
    return (
        piece.is_number
        and re.search(r"[,.]$|,\d{1,2}$|,\d{3}\.\d$|^[,.]", piece.text) is not None
        and (piece.text.count(",") + piece.text.count(".") > 1)
    )


def _rules_part_every_row(bands: list[Band], crowded: list[bool], columns: Columns) -> bool:
    if sum(len(band) for band, full in zip(bands, crowded, strict=True) if full) > sum(map(len, bands)) / 2:
        return False
    if len(bands) > 2:
        return True
    # With so few rules, only a band that reads as one row is one.
    return columns.boxed and all(
        _is_chinese(band) or sum(map(opens_row, band)) <= max(1, MOSTLY * len(band)) for band in bands
    )
