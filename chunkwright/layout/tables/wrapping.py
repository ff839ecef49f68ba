"""How much speaks for two lines of a column being one wrapped cell, where no rule tells."""

import re
from functools import cached_property
from itertools import pairwise
from statistics import median

from chunkwright.layout.geometry import width
from chunkwright.layout.tables.columns import Columns
from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row, is_quantity
from chunkwright.layout.text import BULLET, ends_sentence, starts_item
from chunkwright.model.han import is_cjk

# In ems, from baseline to baseline.
LOOSEST_WRAP = 1.75
ROW_SPACING = 0.12  # rows that stand this much further apart than lines do are told by it
LOOSER = 1.2  # than the lines that surely wrap
# In ems. In a narrower column, the longest line may well have had more room.
LONG_LINE, LONG_HAN_LINE = 8.0, 6.0
PARAGRAPH = 16.0  # ems in its first line
HANGING = 2.0  # ems, for a bullet or an indent
# In ems left over, had the next line's first word been set on this one.
SLACK, ROOMY = 0.6, 1.5
INDENT = 0.3  # ems
OTHER_SIZE = 0.15  # of the type's
# The weights of evidence, for one cell or against it.
SLIGHT, FAIR, STRONG, SURE = 0.5, 2.0, 4.0, 12.0
_UNFINISHED = re.compile(r"(?:[,&/(\-–、，]|(?<!\S)(?:and|or|of|the|for|to|in|on|by|with|from|at|per|a))$")
_CLAUSE_STOP = re.compile("[，。；]")
_STOP = re.compile("[，。；、：）]")

Band = list[Row]  # the lines between two rules


def count_values(line: Row) -> int:
    return sum(piece.is_number and piece.first > 0 and piece.text[0] not in "([（" for piece in line)


def opens_row(line: Row) -> bool:
    return len(line) > 1 and line[0].first == 0 and not any(_reads_on(piece.text) for piece in line)


def are_records(upper: Row, lower: Row) -> bool:
    """Each ends in a plain figure, in the same column."""
    a, b = upper[-1], lower[-1]
    return a.is_number and b.is_number and a.first == b.first > 0 and b.text[0] not in "(["


def is_tighter(above: Piece, below: Piece, lines: list[Row]) -> bool:
    """The two stand closer than some two of the lines do."""
    return below.baseline - above.baseline < _widest_pitch(lines) - ROW_SPACING * below.size


def is_further_paragraph(above: Piece, below: Piece) -> bool:
    """A long line in the type of a cell's text, and flush with it."""
    is_alike = (above.size, above.line.style) == (below.size, below.line.style) and not above.is_number
    return (
        is_alike and abs(above.x0 - below.x0) < HANGING * below.size and width(below) > PARAGRAPH * below.size
    )


def _widest_pitch(lines: list[Row]) -> float:
    return max((lower[0].baseline - upper[0].baseline for upper, lower in pairwise(lines)), default=0)


def _distinct(difference: float, size: float) -> float:
    """From 0 to 1. Rounding to pixels moves baselines a little, in a browser as on a scan."""
    return min(1.0, max(0.0, difference / size / ROW_SPACING - 1))


def _reads_on(text: str) -> bool:
    return text[0].islower() or text[0] in "(（[&"


def first_word(piece: Piece) -> float:
    """Its width. Chinese breaks after any character, but not before a stop."""
    if is_cjk(piece.text[0]):
        return piece.size * (2 if _STOP.match(piece.text, 1) else 1)
    return piece.line.words[0].x1 - piece.x0


def _is_band(above: Piece, below: Piece) -> bool:
    """One of the two labels heads a section, and is set otherwise than the other."""
    upper, lower = above.line.style, below.line.style
    is_resized = abs(above.size - below.size) > OTHER_SIZE * below.size
    return upper.bold != lower.bold or upper.color != lower.color or is_resized or above.text[-1] in ":："


def _ends_in_name(piece: Piece) -> bool:
    """Then the next line may go on with a capital."""
    return len(words := piece.line.words) > 1 and not words[-1].text[0].islower()


class Wrapping:
    def __init__(self, bands: list[Band], columns: Columns) -> None:
        self._extents = columns.extents
        lines = [line for band in bands for line in band]
        starts = [line[0] for line in lines if len(line) > 1 and line[0].first == 0]
        ends = [line[-1].line.order for line in lines if len(line) > 1]
        self.by_cells = bool(starts) and starts[-1].line.order > ends[0]  # not a whole column at a time
        self._bands, self._starts = bands, starts

    @cached_property
    def _capitalised(self) -> set[int]:
        """The columns whose cells do not open in lower case."""
        if sum(piece.text[0].islower() for piece in self._starts) > len(self._starts) / 2:
            return set()
        return {p.first for band in self._bands for line in band for p in line if not p.text[0].islower()}

    @cached_property
    def _row_pitch(self) -> float:
        """From one row's last line to the next one's first: the widest step between two rows' values."""
        pitches = []
        for band in self._bands:
            marks = [at for at, line in enumerate(band) if count_values(line)]
            if len(marks) < 2:
                marks = [at for at, line in enumerate(band) if opens_row(line)]
            pitches += [_widest_pitch(band[a : b + 1]) for a, b in pairwise(marks)]
        clear = [pitch for pitch in pitches if pitch > STAGGERED * self._bands[0][0][0].size]
        return median(clear) if clear else 0.0

    @cached_property
    def _wrap_pitch(self) -> float:
        """How far apart the lines are that surely wrap, or 0 if too few do."""
        pitches = []
        for band in self._bands if self._capitalised else ():
            lowest: dict[int, Piece] = {}
            for line in band:
                for piece in line:
                    above = lowest.get(piece.first)
                    if above and piece.text[0].islower() and " " in above.text and not count_values(line):
                        pitches.append(piece.baseline - above.baseline)
                    lowest[piece.first] = piece
        return median(pitches) if len(pitches) > 1 else 0.0

    @cached_property
    def _margins(self) -> set[int]:
        """Where the labels begin that surely open a row."""
        return {round(b[0].x0) for band in self._bands for a, b in pairwise(band) if are_records(a, b)}

    def weight(self, above: Piece, below: Piece, upper: Row, line: Row) -> float:
        """Above zero for one cell. Each piece comes with its line."""
        pitch = below.baseline - above.baseline
        if above.is_number and below.is_number:
            # A range or an error in brackets belongs to the number over it.
            is_aside = below.text[0] in "([" and above.text[0] not in "(["
            labelled = line[0].first == 0 and not _reads_on(line[0].text)
            return STRONG if is_aside and not labelled and pitch < LOOSEST_WRAP * below.size else -SURE
        if below.first and BULLET.match(below.text) and line[0].first:
            return STRONG
        if below.first and opens_row(line) and is_quantity(above.text) and is_quantity(below.text):
            return -SURE
        spacing = self._by_spacing(pitch, below.size)
        if spacing < 0 and below.first and len(line) == 1 and is_further_paragraph(above, below):
            return -FAIR  # so it stays with its cell, unless it fits the next row
        return spacing + self._by_wording(above, below) + self._by_drawing(above, below, upper[-1])

    def _by_drawing(self, above: Piece, below: Piece, beside: Piece) -> float:
        """A cell is drawn to its end before the next begins."""
        if not self.by_cells or above.line.order + len(above.line.words) != below.line.order:
            return 0
        return 2 * STRONG if beside.line.order > below.line.order else 2 * SLIGHT * bool(below.first)

    def _by_spacing(self, pitch: float, size: float) -> float:
        if pitch > (LOOSER * self._wrap_pitch or LOOSEST_WRAP * size):
            return -2 * STRONG
        if self._wrap_pitch and (looser := _distinct(pitch - self._wrap_pitch, size)):
            return -FAIR * looser
        return STRONG * _distinct(self._row_pitch - pitch, size)

    def _by_wording(self, above: Piece, below: Piece) -> float:
        if not below.first and _is_band(above, below):
            return -2 * STRONG
        if not below.first and starts_item(below.text) and not below.is_number:
            return -STRONG
        if _UNFINISHED.search(above.text) and not above.is_number:
            return STRONG
        column = self._extents.ends[above.last] - self._extents.starts[above.first]
        spare = (column - width(above) - first_word(below)) / below.size
        is_wide = column > (LONG_HAN_LINE if is_cjk(below.text[0]) else LONG_LINE) * below.size
        if _reads_on(below.text):
            is_full = spare < ROOMY and len(above.line.words) > 1
            by_case = STRONG if below.first in self._capitalised else SLIGHT if is_full else -FAIR
            return by_case + FAIR * (is_full and is_wide)
        if above.is_number or below.is_number or (spare > ROOMY and not below.first):
            return -STRONG + SLIGHT
        if spare > SLACK:
            return -FAIR - SLIGHT
        if not is_wide:
            return -2 * SLIGHT if below.first else -FAIR - SLIGHT
        return self._after_full_line(above, below, spare)

    def _after_full_line(self, above: Piece, below: Piece, spare: float) -> float:
        """The lower one opens as a new cell would, with a capital or in Chinese."""
        indent = (below.x0 - above.x0) / below.size if not below.first else 0
        if indent > INDENT:  # it hangs, unless other labels begin there too
            is_entry = any(abs(below.x0 - x) < INDENT * below.size for x in self._margins)
            return -STRONG if is_entry else SLIGHT
        if not is_cjk(below.text[0]):
            return -SLIGHT if below.first or (_ends_in_name(above) and indent > -INDENT) else -FAIR
        if spare > -INDENT:  # its wrapped lines are all of one length
            return -SLIGHT
        return FAIR if _CLAUSE_STOP.search(above.text) and not ends_sentence(above.text) else SLIGHT
