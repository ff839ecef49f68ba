"""What falls into rows and columns, and is no table: charts, contents, lists, equations and prose."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import Literal

from chunkwright.layout.geometry import width
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.charts import is_chart
from chunkwright.layout.tables.draft_cells import DraftCell
from chunkwright.layout.tables.pieces import is_year
from chunkwright.layout.tables.search import USUAL_PROSE, TableSearch, ends_in_leader
from chunkwright.layout.text import BULLET, ENUMERATOR

Evidence = Literal["grid", "bands", "alignment"]

FLUSH = 0.4  # ems
MOST_PROSE_COLUMNS = 4
TALLEST_MATRIX = 5  # rows
_WORD = re.compile(r"[^\W\d]{2}|[$€£¥%]")
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,6}")
_ITEM = re.compile(r"\[\d+\]|\d+\.")
_AMOUNT = re.compile(r"^[^a-zA-Z]*\d[,.]\d+[%)]?$")
_LABEL = re.compile(r"\d{1,3}(?:\.\d{1,2})*\.?|[^\w\s]|<sup>.*</sup>|\w")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d{1,3}(?:\.\d+)?[a-z]?\)")
_MATHS = re.compile("[=∑∫∏√∂∈≈≡⎛-⎭\U0001d400-\U0001d7ff]")


def reason_to_reject(candidate: TableCandidate, evidence: Evidence, search: TableSearch) -> str | None:
    """What the region is instead, if it is no table."""
    held: dict[int, list[DraftCell]] = defaultdict(list)
    for cell in candidate.body:
        held[cell.first].append(cell)
    columns = [held[at] for at in sorted(held)]
    per_row = Counter(cell.row for cell in candidate.cells)
    full_rows = sum(count > 1 for count in per_row.values())
    if evidence == "grid":
        reason = _reason_against_grid(candidate, full_rows, search)
    elif evidence == "bands" and len(per_row) > 3 and candidate.is_headed and len(columns) == 1:
        reason = None  # a form to fill in
    else:
        reason = _reason_against_columns(candidate, columns, full_rows, evidence == "bands", search)
        if not reason and evidence == "alignment":
            reason = _reason_against_alignment(candidate, columns, full_rows, search)
    return reason or ("a chart" if is_chart(candidate, evidence == "grid", search) else None)


def _reason_against_grid(candidate: TableCandidate, full_rows: int, search: TableSearch) -> str | None:
    cells = candidate.cells
    if len(candidate.columns.extents) == 1:
        short = sum(len(cell.pieces) for cell in cells) < 1.5 * len(cells)
        return None if short and len(cells) > 3 else "a box"
    if len(cells) > 3 and full_rows and cells[0].row != cells[-1].row:
        return None
    # The last row of a table may be all that goes over to the next page.
    carried_over = candidate.region.top < search.page.height / 6
    has_amounts = len(cells) > 2 and any(_AMOUNT.search(cell.text) for cell in cells)
    return None if carried_over and has_amounts else "a frame"


def _reason_against_columns(
    candidate: TableCandidate,
    columns: list[list[DraftCell]],
    full_rows: int,
    banded: bool,
    search: TableSearch,
) -> str | None:
    if full_rows < 2 or len(columns) < 2:
        return "too few rows"
    if _is_contents(columns, candidate, search):
        return "contents"
    if _is_equations(candidate.cells, columns):
        return "equations"
    if len(columns) == 2 and not any(
        character.isalnum() for cell in candidate.cells if cell.first for character in cell.text
    ):
        return "a menu"
    if not _numeric_columns(columns):
        captioned = search.is_captioned(candidate.region)
        if not (captioned or _is_drawn_by_rows(candidate.body)):
            return "text in columns"
        wide = len(candidate.columns.extents) > MOST_PROSE_COLUMNS
        if not ((banded and captioned) or ((banded or wide) and candidate.is_headed)):
            if len(columns) == 2 and _are_labels(columns[0]):
                return "a list"
            if full_rows < 3 or _is_prose(columns, search):
                return "prose"
    return "scattered text" if sum(map(_is_aligned, columns)) < 0.6 * len(columns) else None


def _reason_against_alignment(
    candidate: TableCandidate, columns: list[list[DraftCell]], full_rows: int, search: TableSearch
) -> str | None:
    """With no rules to go by, it takes numbers or a header."""
    body = candidate.body
    if len(body) < 0.4 * len(columns) * len({cell.row for cell in body}):
        return "scattered text"
    if full_rows <= TALLEST_MATRIX and not any(map(_WORD.search, (cell.text for cell in candidate.cells))):
        return "a matrix"
    numbers = _numeric_columns(columns)
    if full_rows < 3:
        return (
            None if numbers > max(1, len(columns) / 2) and not body[0].pieces[0].is_number else "too few rows"
        )
    if numbers and (numbers > 1 or _holds_numbers(columns[-1], 0.4 * len(columns[0])) or candidate.is_headed):
        return None
    sizes = sorted(cell.pieces[0].size for cell in candidate.cells)
    regular = full_rows > 0.6 * len({cell.row for cell in candidate.cells}) and sizes[-2] < 1.5 * sizes[1]
    if regular and (
        search.is_captioned(candidate.region)
        or (full_rows > 3 and len(columns) > 2 and (candidate.is_headed or candidate.columns.boxed))
    ):
        return None
    return None if numbers and not _numbers_prose(columns) else "text in columns"


def _is_drawn_by_rows(body: list[DraftCell]) -> bool:
    """A page's columns are drawn one after the other; a table's rows are."""
    last: dict[int, int] = defaultdict(int)
    first: dict[int, int] = {}
    for cell in body:
        order = cell.pieces[0].line.order
        last[cell.row] = max(last[cell.row], order)
        first[cell.row] = min(first.get(cell.row, order), order)
    steps = [last[upper] < first[lower] for upper, lower in pairwise(sorted(first))]
    return sum(steps) >= len(steps) / 2


def _is_prose(columns: list[list[DraftCell]], search: TableSearch) -> bool:
    pieces = [piece for column in columns for cell in column for piece in cell.pieces]
    narrowest = min(median(width(cell.pieces[0]) for cell in column) for column in columns)
    running = sum(piece.line in search.prose for piece in pieces)
    return narrowest > USUAL_PROSE * pieces[0].size or running > len(pieces) / 2


def _numbers_prose(columns: list[list[DraftCell]]) -> bool:
    """Its numbers are those of notes or references."""
    pieces = [piece for cell in columns[-1] for piece in cell.pieces]
    return sum(len(piece.line.words) for piece in pieces) > 3 * len(pieces)


def _numeric_columns(columns: list[list[DraftCell]]) -> int:
    return sum(_holds_numbers(column, 0.4 * len(columns[0])) for column in columns[1:])


def _holds_numbers(column: list[DraftCell], least: float = 0) -> bool:
    numbers = sum(cell.pieces[0].is_number and not _ITEM.fullmatch(cell.pieces[0].text) for cell in column)
    return numbers >= max(0.6 * len(column), least)


def _is_aligned(column: list[DraftCell]) -> bool:
    pieces = [cell.pieces[0] for cell in column if cell.first == cell.last]
    if len(pieces) < 2 or all(piece.is_number for piece in pieces):
        return True
    for places in ([p.x0 for p in pieces], [p.x1 for p in pieces], [p.centre for p in pieces]):
        places.sort()
        if sum(b - a < FLUSH * pieces[0].size for a, b in pairwise(places)) >= 0.5 * (len(pieces) - 1):
            return True
    return False


def _are_labels(column: list[DraftCell]) -> bool:
    texts = [cell.pieces[0].text for cell in column]
    labels = sum(any(p.fullmatch(text) for p in (BULLET, ENUMERATOR, _LABEL)) for text in texts)
    return labels > 0.6 * len(texts)


def _is_contents(columns: list[list[DraftCell]], candidate: TableCandidate, search: TableSearch) -> bool:
    """Titles, then page numbers that rise."""
    texts = [cell.pieces[-1].text for cell in columns[-1]]
    if len(columns) > 4 or sum(bool(_PAGE_NUMBER.fullmatch(text)) for text in texts) < 0.8 * len(texts):
        return False
    if _numeric_columns(columns) > 1 or (_holds_numbers(columns[0]) and len(columns) == 2):
        return False
    if len(columns) == 2 and not candidate.header and any(map(ends_in_leader, search.free(candidate.region))):
        return True
    pages = [int(text) for text in texts if text.isdecimal()]
    rising = sum(a <= b for a, b in pairwise(pages)) >= 0.85 * (len(pages) - 1)
    headings = " ".join(cell.text for cell in candidate.header).casefold()
    is_entry = bool(candidate.header) and _PAGE_NUMBER.fullmatch(candidate.header[-1].text) is not None
    is_entry = is_entry and not is_year(candidate.header[-1].text)
    return rising and (is_entry or not candidate.is_headed or "page" in headings or "页" in headings)


def _is_equations(cells: list[DraftCell], columns: list[list[DraftCell]]) -> bool:
    numbered = sum(bool(_EQUATION_NUMBER.fullmatch(cell.pieces[0].text)) for cell in columns[-1])
    maths = {cell.row for cell in cells if any(_MATHS.search(piece.text) for piece in cell.pieces)}
    return bool(maths) and numbered > len(columns[-1]) / 2
