"""What falls into rows and columns, and is no table: charts, contents, lists, equations and prose."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import Literal

from chunkwright.layout.geometry import width
from chunkwright.layout.tables.amounts import is_year
from chunkwright.layout.tables.cells import Reading
from chunkwright.layout.tables.charts import is_chart
from chunkwright.layout.tables.scene import USUAL_PROSE, Scene, ends_in_leader
from chunkwright.layout.tables.slots import Slot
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


def why_not(reading: Reading, evidence: Evidence, scene: Scene) -> str | None:
    """What the region is instead, if it is no table."""
    held: dict[int, list[Slot]] = defaultdict(list)
    for slot in reading.body:
        held[slot.first].append(slot)
    columns = [held[at] for at in sorted(held)]
    per_row = Counter(slot.row for slot in reading.slots)
    full_rows = sum(count > 1 for count in per_row.values())
    if evidence == "grid":
        doubt = _doubt_of_grid(reading, full_rows, scene)
    elif evidence == "bands" and len(per_row) > 3 and reading.is_headed and len(columns) == 1:
        doubt = None  # a form to fill in
    else:
        doubt = _doubt_of_columns(reading, columns, full_rows, evidence == "bands", scene)
        if not doubt and evidence == "alignment":
            doubt = _doubt_of_alignment(reading, columns, full_rows, scene)
    return doubt or ("a chart" if is_chart(reading, evidence == "grid", scene) else None)


def _doubt_of_grid(reading: Reading, full_rows: int, scene: Scene) -> str | None:
    slots = reading.slots
    if len(reading.columns.cores) == 1:
        short = sum(len(slot.pieces) for slot in slots) < 1.5 * len(slots)
        return None if short and len(slots) > 3 else "a box"
    if len(slots) > 3 and full_rows and slots[0].row != slots[-1].row:
        return None
    # The last row of a table may be all that goes over to the next page.
    carried_over = reading.region.top < scene.page.height / 6
    has_amounts = len(slots) > 2 and any(_AMOUNT.search(slot.text) for slot in slots)
    return None if carried_over and has_amounts else "a frame"


def _doubt_of_columns(
    reading: Reading, columns: list[list[Slot]], full_rows: int, banded: bool, scene: Scene
) -> str | None:
    if full_rows < 2 or len(columns) < 2:
        return "too few rows"
    if _is_contents(columns, reading, scene):
        return "contents"
    if _is_equations(reading.slots, columns):
        return "equations"
    if len(columns) == 2 and not any(
        character.isalnum() for slot in reading.slots if slot.first for character in slot.text
    ):
        return "a menu"
    if not _figure_columns(columns):
        captioned = scene.is_captioned(reading.region)
        if not (captioned or _is_drawn_by_rows(reading.body)):
            return "text in columns"
        wide = len(reading.columns.cores) > MOST_PROSE_COLUMNS
        if not ((banded and captioned) or ((banded or wide) and reading.is_headed)):
            if len(columns) == 2 and _are_labels(columns[0]):
                return "a list"
            if full_rows < 3 or _is_prose(columns, scene):
                return "prose"
    return "scattered text" if sum(map(_is_aligned, columns)) < 0.6 * len(columns) else None


def _doubt_of_alignment(
    reading: Reading, columns: list[list[Slot]], full_rows: int, scene: Scene
) -> str | None:
    """With no rules to go by, it takes figures or a header."""
    body = reading.body
    if len(body) < 0.4 * len(columns) * len({slot.row for slot in body}):
        return "scattered text"
    if full_rows <= TALLEST_MATRIX and not any(map(_WORD.search, (slot.text for slot in reading.slots))):
        return "a matrix"
    figures = _figure_columns(columns)
    if full_rows < 3:
        return None if figures > max(1, len(columns) / 2) and not body[0].pieces[0].figure else "too few rows"
    if figures and (figures > 1 or _holds_figures(columns[-1], 0.4 * len(columns[0])) or reading.is_headed):
        return None
    sizes = sorted(slot.pieces[0].size for slot in reading.slots)
    regular = full_rows > 0.6 * len({slot.row for slot in reading.slots}) and sizes[-2] < 1.5 * sizes[1]
    if regular and (
        scene.is_captioned(reading.region)
        or (full_rows > 3 and len(columns) > 2 and (reading.is_headed or reading.columns.boxed))
    ):
        return None
    return None if figures and not _numbers_prose(columns) else "text in columns"


def _is_drawn_by_rows(body: list[Slot]) -> bool:
    """A page's columns are drawn one after the other; a table's rows are."""
    last: dict[int, int] = defaultdict(int)
    first: dict[int, int] = {}
    for slot in body:
        order = slot.pieces[0].line.order
        last[slot.row] = max(last[slot.row], order)
        first[slot.row] = min(first.get(slot.row, order), order)
    steps = [last[upper] < first[lower] for upper, lower in pairwise(sorted(first))]
    return sum(steps) >= len(steps) / 2


def _is_prose(columns: list[list[Slot]], scene: Scene) -> bool:
    pieces = [piece for column in columns for slot in column for piece in slot.pieces]
    narrowest = min(median(width(slot.pieces[0]) for slot in column) for column in columns)
    running = sum(piece.line in scene.prose for piece in pieces)
    return narrowest > USUAL_PROSE * pieces[0].size or running > len(pieces) / 2


def _numbers_prose(columns: list[list[Slot]]) -> bool:
    """Its figures are the numbers of notes or references."""
    pieces = [piece for slot in columns[-1] for piece in slot.pieces]
    return sum(len(piece.line.words) for piece in pieces) > 3 * len(pieces)


def _figure_columns(columns: list[list[Slot]]) -> int:
    return sum(_holds_figures(column, 0.4 * len(columns[0])) for column in columns[1:])


def _holds_figures(column: list[Slot], least: float = 0) -> bool:
    figures = sum(slot.pieces[0].figure and not _ITEM.fullmatch(slot.pieces[0].text) for slot in column)
    return figures >= max(0.6 * len(column), least)


def _is_aligned(column: list[Slot]) -> bool:
    pieces = [slot.pieces[0] for slot in column if slot.first == slot.last]
    if len(pieces) < 2 or all(piece.figure for piece in pieces):
        return True
    for places in ([p.x0 for p in pieces], [p.x1 for p in pieces], [p.centre for p in pieces]):
        places.sort()
        if sum(b - a < FLUSH * pieces[0].size for a, b in pairwise(places)) >= 0.5 * (len(pieces) - 1):
            return True
    return False


def _are_labels(column: list[Slot]) -> bool:
    texts = [slot.pieces[0].text for slot in column]
    labels = sum(any(p.fullmatch(text) for p in (BULLET, ENUMERATOR, _LABEL)) for text in texts)
    return labels > 0.6 * len(texts)


def _is_contents(columns: list[list[Slot]], reading: Reading, scene: Scene) -> bool:
    """Titles, then page numbers that rise."""
    texts = [slot.pieces[-1].text for slot in columns[-1]]
    if len(columns) > 4 or sum(bool(_PAGE_NUMBER.fullmatch(text)) for text in texts) < 0.8 * len(texts):
        return False
    if _figure_columns(columns) > 1 or (_holds_figures(columns[0]) and len(columns) == 2):
        return False
    if len(columns) == 2 and not reading.header and any(map(ends_in_leader, scene.free(reading.region))):
        return True
    pages = [int(text) for text in texts if text.isdecimal()]
    rising = sum(a <= b for a, b in pairwise(pages)) >= 0.85 * (len(pages) - 1)
    headings = " ".join(slot.text for slot in reading.header).casefold()
    is_entry = bool(reading.header) and _PAGE_NUMBER.fullmatch(reading.header[-1].text) is not None
    is_entry = is_entry and not is_year(reading.header[-1].text)
    return rising and (is_entry or not reading.is_headed or "page" in headings or "页" in headings)


def _is_equations(slots: list[Slot], columns: list[list[Slot]]) -> bool:
    numbered = sum(bool(_EQUATION_NUMBER.fullmatch(slot.pieces[0].text)) for slot in columns[-1])
    maths = {slot.row for slot in slots if any(_MATHS.search(piece.text) for piece in slot.pieces)}
    return bool(maths) and numbered > len(columns[-1]) / 2
