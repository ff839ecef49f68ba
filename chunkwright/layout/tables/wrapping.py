"""Telling the further lines of wrapped cells from new rows, where no rule does."""

import re
from itertools import pairwise
from statistics import median

from chunkwright.layout.tables.columns import Columns
from chunkwright.layout.tables.drawn_rows import drawn_joins, is_band, spaced_joins
from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row, is_quantity
from chunkwright.layout.text import BULLET
from chunkwright.model.han import is_cjk

# In ems, from baseline to baseline.
LOOSEST_WRAP = 1.75
# Lines set this much closer than the rows are, are the lines of one cell.
TIGHTER = 0.88
LOOSER = 1.2  # than the lines that surely wrap
_UNFINISHED = re.compile(r"(?:[,&/(\-–、，]|\b(?:and|or|of|the|for|to|in|on|by|with|from|at|per|a))$")

Band = list[Row]  # the lines between two rules


def count_values(line: Row) -> int:
    return sum(piece.is_number and piece.first > 0 and piece.text[0] not in "([（" for piece in line)


def opens_row(line: Row) -> bool:
    return len(line) > 1 and line[0].first == 0 and not any(_reads_on(piece.text) for piece in line)


def _reads_on(text: str) -> bool:
    return text[0].islower() or text[0] in "(（[&"


def _starts_label(lowest: dict[int, Piece], line: Row, after: Row) -> bool:
    """What follows a line in the first column shows that it does not end the label over it."""
    label, above = line[0], lowest.get(0)
    if label.first or not above or not after or after[0].first or _reads_on(label.text):
        return False
    if _UNFINISHED.search(above.text):
        return False
    indent = 0.3 * label.size
    if len(line) > 1:
        # One of several that are indented under the heading of a section.
        return len(after) > 1 and label.x0 > above.x0 + indent and abs(after[0].x0 - label.x0) < indent
    valued = any(piece.is_number for column, piece in lowest.items() if column)
    nearer_next = after[0].baseline - label.baseline < TIGHTER * (label.baseline - above.baseline)
    # Chinese breaks anywhere, so the line over this one would have been as long.
    longer = is_cjk(label.text[0]) and label.x1 > above.x1 + 0.9 * label.size
    return valued and label.x0 < above.x0 + indent and (nearer_next or longer or _reads_on(after[0].text))


def _wrap_pitch(bands: list[Band]) -> float:
    """How far apart the lines are that surely wrap, or 0 if too few do."""
    pitches = []
    for band in bands:
        lowest: dict[int, Piece] = {}
        for line in band:
            for piece in line:
                above = lowest.get(piece.first)
                if above and piece.text[0].islower() and " " in above.text and not count_values(line):
                    pitches.append(piece.baseline - above.baseline)
                lowest[piece.first] = piece
    return median(pitches) if len(pitches) > 1 else 0.0


def _is_drawn_within(lowest: dict[int, Piece], line: Row) -> bool:
    """A cell is drawn to its end before the next begins, so a line drawn before that is in the same row."""
    piece = line[0]
    above = lowest.get(piece.first)
    if not above or above.line.order + len(above.line.words) != piece.line.order:
        return False
    if not piece.first and piece.baseline - above.baseline > LOOSEST_WRAP * piece.size:
        return False  # several entries typed into one cell
    return any(other.first > piece.first and other.line.order > piece.line.order for other in lowest.values())


class Wrapping:
    def __init__(self, bands: list[Band], columns: Columns) -> None:
        self._columns = columns
        lines = [line for band in bands for line in band]
        pitches = [
            lower[0].baseline - upper[0].baseline
            for band in bands
            for upper, lower in pairwise(band)
            if opens_row(lower) or count_values(lower)
        ]
        clear = [pitch for pitch in pitches if pitch > STAGGERED * lines[0][0].size]
        self._row_pitch = median(clear) if clear else 0.0
        starts = [line[0] for line in lines if len(line) > 1 and line[0].first == 0]
        self._capitalised = sum(piece.text[0].islower() for piece in starts) <= len(starts) / 2
        ends = [line[-1].line.order for line in lines if len(line) > 1]
        self._by_cells = bool(starts) and starts[-1].line.order > ends[0]  # not a whole column at a time
        self._wrap_pitch = _wrap_pitch(bands) if self._capitalised else 0.0

    def rows(self, band: Band) -> list[list[Piece]]:
        rows = [list(band[0])]
        lowest = {piece.first: piece for piece in band[0]}
        drawn = (drawn_joins(band) if self._by_cells else {}) or spaced_joins(band)
        for at, (before, line, after) in enumerate(zip(band, band[1:], [*band[2:], []], strict=False), 1):
            joins = drawn.get(at)
            if joins is None:
                joins = not _starts_label(lowest, line, after) and self._carries_on(lowest, before, line)
            if joins:
                rows[-1] += line
            else:
                rows.append(list(line))
                lowest = {}
            lowest.update((piece.first, piece) for piece in line)
        return rows

    def _carries_on(self, lowest: dict[int, Piece], before: Row, line: Row) -> bool:
        pairs = [(lowest[piece.first], piece) for piece in line if piece.first in lowest]
        size = line[0].size
        pitch = line[0].baseline - before[0].baseline
        stacked = [below for above, below in pairs if above.is_number and below.is_number]
        if stacked:
            # A range or an error in brackets belongs to the number over it.
            bracketed = all(piece.text[0] in "([" for piece in stacked)
            plain = not any(above.text[0] in "([" for above, below in pairs if below.is_number)
            labelled = line[0].first == 0 and not _reads_on(line[0].text)
            return bracketed and plain and not labelled and pitch < LOOSEST_WRAP * size
        if opens_row(line) and any(is_quantity(a.text) and is_quantity(b.text) for a, b in pairs if b.first):
            return False
        if pitch < STAGGERED * size or (self._by_cells and _is_drawn_within(lowest, line)):
            return True
        if pairs:
            pitch = min(below.baseline - above.baseline for above, below in pairs)
        if pitch > (LOOSER * self._wrap_pitch or LOOSEST_WRAP * size):
            return (
                line[0].first > 0
                and not any(piece.is_number for piece in line)
                and BULLET.match(line[0].text) is not None
            )
        if pitch < TIGHTER * self._row_pitch and not opens_row(line):
            return all(above.bold == below.bold for above, below in pairs) or line[0].first > 0
        if not pairs:
            return False
        verdicts = [self._wraps(above, below, len(lowest) == 1) for above, below in pairs]
        if line[0].first == 0:
            if 0 not in lowest:
                return False
            if len(lowest) > 1 and any(piece.is_number for piece in line[1:]):
                return False
            return verdicts[0] > 0 and sum(verdicts) > (0 if self._capitalised else len(verdicts) / 2)
        fresh = any(piece.is_value and piece.first not in lowest for piece in line)
        return sum(verdicts) >= 0 and not fresh and (sum(verdicts) > 0 or not count_values(line))

    def _wraps(self, above: Piece, below: Piece, alone: bool) -> int:
        """Above zero if the lower line surely carries on from the upper, below zero if it surely does not."""
        if below.first and BULLET.match(below.text):
            return 1
        if is_band(above, below):
            return -1
        if _UNFINISHED.search(above.text) and not above.is_number:
            return 1
        extents = self._columns.extents
        room = extents.ends[above.last] - extents.starts[above.first] - (above.x1 - above.x0)
        han = is_cjk(below.text[0])
        first_word = below.size if han else below.line.words[0].x1 - below.x0
        full = room < first_word + 1.5 * below.size
        if _reads_on(below.text):
            return 1 if self._capitalised or (full and len(above.line.words) > 1) else 0
        if not full:
            return -1
        long = above.x1 - above.x0 > (6 if han else 12) * above.size
        return int(long and (alone or han or below.x0 > above.x0 + 0.3 * below.size))
