"""What can be measured of a region that has been read as cells. Each feature lies between 0 and 1."""

import re
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from math import inf
from operator import attrgetter
from statistics import fmean, median
from typing import Literal, NamedTuple

from chunkwright.layout.geometry import width
from chunkwright.layout.parts import EDGE
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.draft_cells import DraftCell
from chunkwright.layout.tables.edges import SortedEdges
from chunkwright.layout.tables.long_cells import count_breaks, count_whole_rows, wraps
from chunkwright.layout.tables.pieces import FLUSH, is_beside, is_loose_line, is_quantity, is_year
from chunkwright.layout.tables.region_growing import are_headings
from chunkwright.layout.tables.search import (
    NARROWEST_PROSE,
    RAGGED,
    USUAL_PROSE,
    TableSearch,
    ends_in_leader,
)
from chunkwright.layout.tables.wrapping import LOOSEST_WRAP
from chunkwright.layout.text import BULLET, ENUMERATOR, ends_sentence, starts_item

# In ems.
BLANK = 0.5
ROW_REACH = 3.0  # from a cell's last line to the rule under it
TALLEST_ROW = 9.0
LONG_LINE = 25.0
FEWEST_TERSE_ROWS = 3
SAMPLE = 40  # cells of a column, which tell as much as all of them
_WORD = re.compile(r"[^\W\d]{2}|[$€£¥%]")
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,6}")
_ITEM = re.compile(r"\[\d+\]|\d+\.")
_MARKER = re.compile(
    rf"{BULLET.pattern}|{ENUMERATOR.pattern}|\d{{1,3}}(?:\.\d{{1,2}})*\.?|[^\w\s]|<sup>.*</sup>|\w"
)
_FIELD = re.compile(r"\D{2,20}(?:: |：)\S")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d{1,3}(?:\.\d+)?[a-z]?\)")
_MATHS = re.compile("[=∑∫∏√∂∈≈≡⎛-⎭\U0001d400-\U0001d7ff]")

Column = list[DraftCell]
Evidence = Literal["grid", "bands", "alignment"]


class Features(NamedTuple):
    deep: float  # many rows have several cells
    numeric: float  # the columns after the first hold numbers
    filled: float  # few places are blank
    captioned: float
    boxed: float = 0  # crossing rules part its rows and columns; then the rest are not measured
    banded: float = 0  # rules or shading of one width part its rows
    quantities: float = 0  # the last column holds numbers with their units, flush right
    walled: float = 0  # a rule runs down each gutter
    long: float = 0  # many rows of three cells or more are drawn one after another
    terse: float = 0  # rows of a few words, each with every column, are drawn one after another
    broad: float = 0  # it has more than two columns
    aligned: float = 0  # each column is flush, or centred
    labelled: float = 0  # each row opens with words
    spaced: float = 0  # its cells wrap, and a blank across all columns parts each row from the next
    whole: float = 0  # its cells wrap, and in every column they begin and end with their row
    headed: float = 0
    drawn_by_rows: float = 0  # a page's columns are drawn one after the other
    one_row: float = 0  # it has no second row of several cells
    tight: float = 0  # its gutters are no wider than loose spaces
    wide: float = 0  # even its narrowest column could hold prose
    flowing: float = 0  # its columns are wide, and none waits for another
    prose: float = 0  # every column holds paragraphs
    running: float = 0  # the sentences of some column run on from row to row, or each row is one
    overrun: float = 0  # many rows run across the columns, and break off in mid-sentence
    mixed_type: float = 0  # its cells differ in size
    fields: float = 0  # its cells bring their own labels, as in an address
    colons: float = 0  # some cell has one
    markers: float = 0  # of two columns, one holds only bullets, signs or numbering
    page_numbers: float = 0  # titles, then whole numbers that rise
    maths: float = 0  # numbered equations, or a small block without a word


def ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))


def measure(candidate: TableCandidate, drawn: Evidence, search: TableSearch) -> Features:
    cells, body = candidate.cells, candidate.body
    held: dict[int, Column] = defaultdict(list)
    for cell in body:
        held[cell.first].append(cell)
    columns = [held[at][:SAMPLE] for at in sorted(held)]
    per_row = Counter(cell.row for cell in cells)
    full_rows = sum(count > 1 for count in per_row.values())
    numeric = sum(_holds_numbers(column, 0.4 * len(columns[0])) for column in columns[1:])
    shape = Features(
        deep=ramp(full_rows, 2, 6),
        numeric=(ramp(numeric, 0, 2) + numeric / max(1, len(columns) - 1)) / 2,
        filled=ramp(len(body) / len(columns) / len({cell.row for cell in body}), 0.3, 0.9),
        captioned=search.is_captioned(candidate.region),
    )
    overrun = ramp(
        sum(_overruns(cell, candidate.ruling.horizontal) for cell in body) / len(per_row), 0.2, 0.4
    )
    if drawn == "grid" and overrun < 1 and _is_boxed(candidate, len(per_row), search):
        return shape._replace(boxed=1)
    em = body[0].pieces[0].size
    sizes = sorted(cell.pieces[0].size for cell in cells)
    narrowest = min(median(width(cell.pieces[0]) for cell in column) for column in columns)
    rows = [list(row) for _, row in groupby(body[: 4 * SAMPLE], key=attrgetter("row"))]
    gaps = [b.pieces[0].x0 - _first_line_end(a) for row in rows for a, b in pairwise(row)]
    labels = [row[0].pieces[0] for row in rows if len(row) > 1 and not row[0].first]
    by_rows = share_drawn_by_rows(body)
    is_wrapped = 2 * sum(map(wraps, rows)) >= len(rows) and len(columns) > 1
    # Without rules or headings, terms beside their paragraphs are a list of definitions.
    is_framed = drawn != "alignment" or are_headings(
        [cell.pieces[0].line for cell in candidate.header], search
    )
    whole = count_whole_rows(rows, len(columns)) if is_wrapped and is_framed and by_rows >= 0.5 else 0
    breaks = count_breaks(rows, candidate.ruling.horizontal) if is_wrapped else 0
    wide = ramp(narrowest / em, NARROWEST_PROSE, USUAL_PROSE + 2)
    return shape._replace(
        banded=drawn == "bands",
        quantities=len(columns) > 1 and _holds_quantities(columns[-1]),
        walled=drawn == "alignment" and min(full_rows, len(columns)) > 2 and all(candidate.columns.ruled),
        long=ramp(by_rows, 0.8, 1) * ramp(sum(map(_is_plain_record, rows)), 4, 8),
        terse=by_rows == 1 and _is_terse(cells, per_row, len(columns)) and all(map(_is_aligned, columns)),
        broad=ramp(len(columns), 2, 5),
        aligned=sum(map(_is_aligned, columns)) / len(columns),
        labelled=sum(not label.is_value for label in labels) / len(rows),
        spaced=ramp(sum(_is_spaced(*pair) for pair in pairwise(rows)) / len(rows), 0.2, 0.5),
        whole=ramp(whole / len(rows), 0.6, 0.9) * ramp(whole, 1, 3) * ramp(breaks / len(rows), 0, 0.4),
        headed=candidate.is_headed and not all(_FIELD.match(cell.text) for cell in candidate.header),
        drawn_by_rows=by_rows >= 0.5,
        one_row=full_rows < 2 or len(columns) < 2,
        tight=1 - ramp(median(gaps or [inf]) / em, 1, 2.5),
        wide=wide,
        flowing=wide * (is_wrapped and not breaks),
        prose=min(fmean(cell.pieces[0].line in search.prose for cell in column) for column in columns),
        running=all(map(_is_one_line, rows)) or max(_running_on(column, search) for column in columns),
        overrun=overrun,
        mixed_type=ramp(sizes[-1 - len(sizes) // 8] / sizes[len(sizes) // 8], 1.1, 1.6),
        fields=ramp(fmean(bool(_FIELD.match(cell.pieces[0].text)) for row in rows for cell in row), 0.1, 0.6),
        colons=any(":" in cell.text or "：" in cell.text for row in rows for cell in row),
        markers=len(columns) == 2 and _has_markers(columns, numeric),
        page_numbers=len(columns) > 1 and _is_contents(columns, numeric, candidate, search),
        maths=_is_maths(cells, columns[-1], full_rows),
    )


def _is_boxed(candidate: TableCandidate, rows: int, search: TableSearch) -> bool:
    cells, region, height = candidate.cells, candidate.region, search.page.height
    if len(candidate.columns.extents) == 1:  # a list of short entries, unlike a framed paragraph
        return len(cells) > 3 and sum(len(cell.pieces) for cell in cells) < 1.5 * len(cells)
    if rows > 1:
        return len(cells) > 2
    # A page break may leave one row by itself.
    above = search.lines.between(EDGE * height, region.top)
    below = search.lines.between(region.bottom, (1 - EDGE) * height)
    return len(cells) > 2 and not (above and (below or region.bottom < (1 - 2 * EDGE) * height))


def _overruns(cell: DraftCell, horizontal: SortedEdges) -> bool:
    """A paragraph that a rule closes is a merged cell."""
    if cell.last - cell.first < 2:
        return False
    last = cell.pieces[-1]
    is_closed = horizontal.crosses(last.middle, last.bottom + ROW_REACH * last.size, last.centre)
    return not is_closed and any(
        width(piece) > LONG_LINE * last.size and not ends_sentence(piece.text) for piece in cell.pieces
    )


def _first_line_end(cell: DraftCell) -> float:
    return max(piece.x1 for piece in cell.pieces if is_beside(cell.pieces[0], piece))


def _is_one_line(row: list[DraftCell]) -> bool:
    """Of a sentence that has fallen apart at its spaces."""
    pieces = [piece for cell in row for piece in cell.pieces]
    return all(is_beside(pieces[0], p) for p in pieces) and is_loose_line([p.line for p in pieces])


def _is_plain_record(row: list[DraftCell]) -> bool:
    """Source code is set in columns too, but has commas and semicolons between them."""
    return len(row) > 2 and not any(cell.pieces[-1].text[-1] in ",;" for cell in row)


def _is_terse(cells: list[DraftCell], per_row: Counter[int], columns: int) -> bool:
    if columns < 2 or list(per_row.values()).count(columns) < max(FEWEST_TERSE_ROWS, 0.75 * len(per_row)):
        return False
    if any(all(_FIELD.match(cell.text) for cell in part) for part in (cells[:columns], cells[columns:])):
        return False  # addresses side by side
    return sum(map(_is_phrase, cells)) > 0.75 * len(cells)


def _is_phrase(cell: DraftCell) -> bool:
    """A few words on one line, and no item of a list, nor source code."""
    piece, *others = cell.pieces
    is_item = BULLET.match(piece.text) or (not cell.first and starts_item(piece.text))  # or has an initial
    if others or width(piece) > (LONG_LINE if cell.first else USUAL_PROSE) * piece.size:
        return False
    return any(map(str.isalpha, piece.text)) and not is_item and piece.text[-1] not in ",;，；"


def share_drawn_by_rows(body: list[DraftCell]) -> float:
    last: dict[int, int] = defaultdict(int)
    first: dict[int, int] = {}
    for cell in body:
        order = cell.pieces[0].line.order
        last[cell.row] = max(last[cell.row], order)
        first[cell.row] = min(first.get(cell.row, order), order)
    steps = [last[upper] < first[lower] for upper, lower in pairwise(sorted(first))]
    return fmean(steps or [True])


def _running_on(column: Column, search: TableSearch) -> float:
    margin = max(cell.pieces[-1].x1 for cell in column)
    breaks = [(upper.pieces[-1], lower.pieces[0]) for upper, lower in pairwise(column)]
    unbroken = sum(
        upper.line in search.prose
        and upper.x1 > margin - RAGGED * width(upper)
        and not ends_sentence(upper.text)
        and lower.baseline - upper.baseline < LOOSEST_WRAP * upper.size
        and not search.ruling.horizontal.crosses(upper.middle, lower.middle, upper.centre)
        for upper, lower in breaks
    )
    return ramp(unbroken / (len(breaks) + 1), 0.2, 0.6)


def _is_spaced(row: list[DraftCell], after: list[DraftCell]) -> bool:
    label, last = row[0].pieces[0], max((cell.pieces[-1] for cell in row), key=attrgetter("bottom"))
    wraps = 1 < (last.bottom - label.top) / label.size - 1 < TALLEST_ROW
    return len(row) > 1 and wraps and after[0].pieces[0].top - last.bottom > BLANK * last.size


def _holds_numbers(column: Column, least: float = 0) -> bool:
    numbers = sum(cell.pieces[0].is_number and not _ITEM.fullmatch(cell.pieces[0].text) for cell in column)
    return numbers >= max(0.6 * len(column), least)


def _holds_quantities(column: Column) -> bool:
    pieces = [cell.pieces[0] for cell in column]
    margin = max(piece.x1 for piece in pieces) - FLUSH * pieces[0].size
    count = sum(piece.x1 > margin and is_quantity(piece.text) for piece in pieces)
    return count >= max(3, 0.6 * len(pieces))


def _is_aligned(column: Column) -> bool:
    pieces = [cell.pieces[0] for cell in column if cell.first == cell.last]
    if len(pieces) < 2 or all(piece.is_number for piece in pieces):
        return True
    for places in ([p.x0 for p in pieces], [p.x1 for p in pieces], [p.centre for p in pieces]):
        places.sort()
        if sum(b - a < FLUSH * pieces[0].size for a, b in pairwise(places)) >= 0.5 * (len(pieces) - 1):
            return True
    return False


def _has_markers(columns: list[Column], numeric: int) -> bool:
    first, second = ([cell.pieces[0].text for cell in column] for column in columns)
    numbered = not numeric and sum(bool(_MARKER.fullmatch(text)) for text in first) > 0.6 * len(first)
    return numbered or not any(map(str.isalnum, "".join(second)))


def _is_contents(columns: list[Column], numeric: int, candidate: TableCandidate, search: TableSearch) -> bool:
    if numeric > 1 and (len(columns) > 3 or any(cell.pieces[-1].is_number for cell in columns[1])):
        return False  # titles may open with their sections' numbers, but end in words
    texts = [cell.pieces[-1].text for cell in columns[-1]]
    if len(columns) > 4 or sum(bool(_PAGE_NUMBER.fullmatch(text)) for text in texts) < 0.8 * len(texts):
        return False
    if _holds_numbers(columns[0]) and len(columns) == 2:
        return False
    pages = [int(text) for text in texts if text.isdecimal()]
    rising = sum(a <= b for a, b in pairwise(pages)) >= 0.85 * (len(pages) - 1)
    last = candidate.header[-1].text.casefold() if candidate.header else ""
    heads_pages = "page" in last or "页" in last or (bool(_PAGE_NUMBER.fullmatch(last)) and not is_year(last))
    if len(columns) == 2 and any(map(ends_in_leader, search.free(candidate.region))):
        return rising or heads_pages or not candidate.header
    return rising and (heads_pages or not candidate.is_headed)


def _is_maths(cells: list[DraftCell], last: Column, full_rows: int) -> bool:
    if sum(bool(_EQUATION_NUMBER.fullmatch(cell.pieces[0].text)) for cell in last) > len(last) / 2:
        return any(_MATHS.search(piece.text) for cell in cells for piece in cell.pieces)
    return full_rows < 6 and not any(_WORD.search(piece.text) for cell in cells for piece in cell.pieces)
