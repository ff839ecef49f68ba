"""Carrying a region on, up and down, through the rows that keep to its columns."""

from collections.abc import Iterator
from functools import cached_property

from chunkwright.layout.geometry import Rect, grown, hull, width, x_overlap
from chunkwright.layout.lines import TextLine
from chunkwright.layout.tables.columns import TextExtents, text_extents
from chunkwright.layout.tables.edges import SNAP
from chunkwright.layout.tables.header_rows import is_record
from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row, are_in_line, is_justified
from chunkwright.layout.tables.search import USUAL_PROSE, TableSearch
from chunkwright.layout.tables.wrapping import (
    LONG_LINE,
    OTHER_SIZE,
    first_word,
    is_further_paragraph,
    is_tighter,
)
from chunkwright.layout.text import ends_sentence
from chunkwright.model.captions import UNIT_LINE, is_caption, is_table_note

# Blank space between rows, in ems.
WIDEST_GAP = 2.3
BEFORE_SECTION = 3.4
ADJOINING = 1.1
WRAPPED = 0.55
OVERHANG = 1.5
EVEN = 1.15  # of the blank between the first rows
# Of the size of the last row.
LARGEST_TYPE = 1.45
HEADING_SIZE = 1.25
MOST_SINGLE_LINES = 6  # section labels and wrapped lines, between two full rows


def with_outer_rows(region: Rect, search: TableSearch, boxed: bool) -> Rect:
    """With the header over the first rule, and the rows under the last."""
    reach = (ADJOINING + 1) * search.size
    if boxed and len(search.free(grown(region, 0, reach))) < len(search.free(region)) + 2:
        return region  # no row adjoins it
    rows = search.rows(search.free(region))
    if not any(len(row) > 1 for row in rows):
        return region

    def is_ruled(y: float) -> bool:
        edges = search.ruling.horizontal.clipped(y, y, region.x0, region.x1).all
        return sum(edge.length for edge in edges if not edge.shade) > 0.9 * width(region)

    growing = GrowingRegion(rows, region, (region.x0, region.x1), search)
    growing.grow_up(closed=is_ruled(region.top), boxed=boxed)
    growing.grow_down(closed=is_ruled(region.bottom) and len(rows) > 2, boxed=boxed)
    return growing.region


def are_headings(row: list[TextLine], search: TableSearch) -> bool:
    """A few words each, in one type, and not the ends of paragraphs."""
    return len(row) > 1 and all(
        line.words[0].text[0].isalpha()
        and not (line.words[0].text[0].islower() or line in search.prose)
        and line.style.bold == row[0].style.bold
        and abs(line.size - row[0].size) < OTHER_SIZE * line.size
        and width(line) < USUAL_PROSE * line.size
        and not (line.words[1:] and ends_sentence(line.text))
        for line in reversed(row)  # most rows end in a figure
    )


class GrowingRegion:
    def __init__(
        self, rows: list[Row], region: Rect, sides: tuple[float, float], search: TableSearch
    ) -> None:
        self.rows, self.region = list(rows), region
        self._sides, self._search = sides, search

    @cached_property
    def _extents(self) -> TextExtents:
        return TextExtents(text_extents(self.rows))

    def grow_down(self, closed: bool = False, boxed: bool = False) -> None:
        """Past a closing rule, only a full row that adjoins it shows that the table goes on."""
        apart = False
        singles: list[Row] = []
        for row, gap in self._rows_beyond(1):
            if closed and not (gap < ADJOINING and (self._is_full(row) or (len(row) == 1 and not singles))):
                return
            if closed and boxed and not row[-1].is_number:  # a heading, or those who signed
                return
            apart = apart or gap > ADJOINING
            if self._keeps_to_columns(row) and not (apart and self._heads_another(row)):
                self._take([*singles, row], 1)
                singles, closed, apart = [], False, False
            elif not self._may_stand_alone(row) or len(singles) == MOST_SINGLE_LINES:
                return
            elif not (singles or closed) and self._ends_cell(row[0], gap):
                self._take([row], 1)
            else:
                singles.append(row)

    def grow_up(self, closed: bool = False, boxed: bool = False) -> None:
        singles: list[Row] = []
        for row, gap in self._rows_beyond(-1):
            if closed and (gap >= ADJOINING or (boxed and singles)):
                return
            top, stub = self.rows[0], self._extents.ends[0]
            headed = not is_record(top, stub) and (len(top) > 1 or top[0].x0 > stub)
            if closed and headed and not self._is_full(row):
                return
            if headed and (gap > ADJOINING or singles) and self._holds_values():
                return
            if self._keeps_to_columns(row) or self._spans_columns(row, gap):
                self._take([*singles, row], -1)
                singles, closed = [], False
            elif self._may_stand_alone(row) and len(singles) < MOST_SINGLE_LINES:
                singles.append(row)
            else:
                return

    def _rows_beyond(self, way: int) -> Iterator[tuple[Row, float]]:
        """Each with the blank before it, in ems."""
        search, (x0, x1) = self._search, self._sides
        edge = self.region.bottom if way > 0 else self.region.top
        for lines in search.side_by_side(edge, way, x0, x1):
            size = min(line.size for line in lines)
            box = hull(lines)
            gap = (box.top - edge if way > 0 else edge - box.bottom) / size
            outside = lines[0].x0 < x0 - OVERHANG * size or lines[-1].x1 > x1 + OVERHANG * size
            is_label = len(lines) == 1 and abs(lines[0].x0 - self.region.x0) < size
            is_section = way > 0 and is_label
            if (
                gap > (BEFORE_SECTION if is_section or self._is_spaced_out(lines, gap * size) else WIDEST_GAP)
                or outside
                or not search.taken.isdisjoint(lines)
            ):
                return
            if (
                is_caption(lines[0].text)
                or is_table_note(lines[0].text)
                or (way < 0 and lines[0] in search.wrapped_captions)
                or size > (HEADING_SIZE if is_label else LARGEST_TYPE) * self.rows[-1][0].size
            ):
                return
            edge = box.bottom if way > 0 else box.top
            if row := search.cutter.row(lines):
                yield row, gap

    def _is_spaced_out(self, lines: list[TextLine], blank: float) -> bool:
        """A wide blank parts no table from its header or its totals, nor one whose rows all stand apart."""
        if len(self.rows) == 1 or lines[0].x0 > self._extents.ends[0]:
            return len(lines) > 1
        return blank < EVEN * (self.rows[1][0].top - self.rows[0][0].bottom)

    def _take(self, rows: list[Row], way: int) -> None:
        for row in rows:
            self.rows.insert(len(self.rows) if way > 0 else 0, row)
            self.region = hull([self.region, *row])
            if len(row) > 1 and (way > 0 or is_record(row, self._extents.ends[0])):
                for piece in row:
                    self._extents.take_in(piece)

    def _fitting(self, row: Row) -> set[int]:
        return {under.start for piece in row if len(under := self._extents.under(piece)) == 1}

    def _is_full(self, row: Row) -> bool:
        fitting = len(self._fitting(row))
        return fitting >= max(2, 0.6 * len(self._extents), len(row) - 1) and self._keeps_to_columns(row)

    def _keeps_to_columns(self, row: Row) -> bool:
        if len(row) < 2 or (len(self._extents.under(row[0])) > 1 and row[0].line in self._search.prose):
            return False
        if all(piece.line in self._search.prose for piece in row):
            return self._is_under_headings(row)
        fitting = len(self._fitting(row))
        bridging = sum(len(self._extents.under(piece)) > 1 for piece in row)
        return (fitting > 1 and fitting > bridging) or (fitting > 0 and not bridging and row[-1].is_number)

    def _is_under_headings(self, row: Row) -> bool:
        """Running text is in its cells if each line has a heading of its own over it."""
        top = self.rows[0]
        if row[0].top < top[0].bottom or not are_headings([piece.line for piece in top], self._search):
            return False
        over = [[head for head in top if x_overlap(head, piece) > 0] for piece in row]
        return all(len(heads) == 1 and are_in_line(heads[0], p) for heads, p in zip(over, row, strict=True))

    def _ends_cell(self, piece: Piece, gap: float) -> bool:
        """A label's last line shows it by its case, its spacing, a full line over it, or when it is drawn."""
        last = self.rows[-MOST_SINGLE_LINES:]
        above, beside = last[-1][0], max(row[-1].line.order for row in last)
        if self._search.ruling.horizontal.crosses(above.bottom, piece.middle, piece.centre):
            return False  # an underline lies higher
        if gap > WRAPPED:
            cell = last[-1][-1]
            return gap < ADJOINING and cell.x0 > self._extents.ends[0] and is_further_paragraph(cell, piece)
        if piece.baseline - above.baseline < STAGGERED * piece.size:
            return True
        if abs(above.x0 - piece.x0) < SNAP and above.size == piece.size:
            is_full = above.x1 + first_word(piece) > self._extents.ends[0] > above.x0 + LONG_LINE * piece.size
            if is_tighter(above, piece, last[-2:]) or (is_full and above.bold == piece.bold):
                return True
        return piece.text[0].islower() or self._extents.under(piece).start > 0 or piece.line.order < beside

    def _holds_values(self) -> bool:
        return any(is_record(row, self._extents.ends[0]) for row in self.rows[:12])

    def _heads_another(self, row: Row) -> bool:
        """Words over the columns that held numbers, after a blank."""
        return (
            is_record(self.rows[-1], self._extents.ends[0])
            and not any(p.is_value for p in row[1:])
            and (len(row) > 2 or row[0].x0 > self._extents.ends[0])
        )

    def _may_stand_alone(self, row: Row) -> bool:
        under = self._extents.under(hull(row))
        if len(row) > 1:  # a cell's justified line may fall apart
            return len(under) == 1 and under.start > 0 and is_justified([piece.line for piece in row])
        return len(under) == 1 or (
            not (under and under.start == 0) and width(row[0]) < 0.7 * width(self.region)
        )

    def _spans_columns(self, row: Row, gap: float) -> bool:
        """Headings over several columns keep clear of the first; a title is centred on the whole."""
        extents, region = self._extents, self.region
        headings = [piece for piece in row if piece.x0 > extents.ends[0]]
        if not headings or (len(extents.under(row[0])) > 1 and row[0] not in headings):
            return False
        if row[-1].x1 > region.x1 + 2 * OVERHANG * row[-1].size or any(
            p.line in self._search.prose for p in row
        ):
            return False
        if len(row) > 1:
            return True
        piece = row[0]
        rules = self._search.ruling.horizontal.between(piece.middle, piece.bottom + piece.size)
        if any(
            rule.start < piece.centre < rule.end and rule.start > extents.ends[0] - SNAP for rule in rules
        ):
            return True
        centred = abs(piece.centre - (region.x0 + region.x1) / 2) < piece.size
        return (
            gap < ADJOINING
            and not centred
            and not ends_sentence(piece.text)
            and not UNIT_LINE.match(piece.text)
        )
