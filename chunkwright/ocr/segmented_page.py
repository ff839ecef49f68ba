"""What can be told of a page, turned one way, before any of it is read."""

import re
from itertools import compress
from math import inf
from statistics import median

import numpy as np

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import (
    ByHeight,
    Rect,
    area,
    grown,
    height,
    holds_centre,
    hull,
    shared_area,
    width,
    x_overlap,
)
from chunkwright.model.han import CJK_CHARACTER, HAN_RANGE
from chunkwright.ocr.engine import LineReading, Pixels
from chunkwright.ocr.ink import DARKEST_TINT, INK, contrast_of, solid_areas, with_large_type
from chunkwright.ocr.rules import faint_rules, lift_band_edges, lift_rules, through_bands, walls
from chunkwright.ocr.segments import TALLEST_LETTER, Segment, segment

# Confidences. An engine is unsure of addresses, ranges and formulas that it has right.
LEGIBLE_LINE, LEGIBLE_SCRAP, LEGIBLE_IN_PICTURE = 0.3, 0.45, 0.8
LINE = 4  # times as long as high
TALL = 2.5  # times the usual line's height
LONGEST_SCRAP, CROWD = 3, 2  # characters, and illegible neighbours
WIDEST_GAP, TALLEST_CELL, SHORTEST_WORD = 1.5, 10, 1.7  # heights
SPARSEST = 0.06  # of its box; a curve or a page's edge has less ink than any letters
SPARSEST_FORMULA = 0.025
CLEAR = 0.01  # of the ground around a line has ink
BLUR = 8  # pixels
MOST_SEGMENTS = 4000  # more are the grain of a photograph or a map


_NUMBER_OR_WORD = re.compile(rf"\d|[^\W\d_]{{3}}|(?!一)[{HAN_RANGE}]")


class SegmentedPage:
    def __init__(self, grey: Pixels, turns: int) -> None:
        grey = np.ascontiguousarray(np.rot90(grey, -turns))
        self.grey, self.turns = grey, turns
        self.in_columns = False  # its lines are columns of Chinese, whose characters lie on their sides
        self.height, self.width = grey.shape
        self.pictures, self.panels, bars = solid_areas(grey)
        contrast = contrast_of(grey)
        # Before the rules are lifted, since some are the strokes of large type.
        self.contrast = with_large_type(contrast, grey, self.panels)
        rules = lift_band_edges(grey, contrast, self.panels)
        rules += lift_rules(contrast)
        rules += faint_rules(grey, contrast, rules, self.panels)
        drawn = [*self.pictures, *(grown(panel, BLUR, BLUR) for panel in self.panels if _is_bar(panel))]
        self.rules = [rule for rule in rules if not any(_is_part_of(rule, shape) for shape in drawn)]
        self.unruled = contrast
        segments, shapes = segment(contrast, self.rules)
        self.shapes = shapes + bars
        heights = [len(found.line) for found in segments if _is_long(found)]
        self.usual_height = median(heights or [0])
        self.segments = [found for found in segments if self._could_be_text(found)]
        words = [found.box for found in self.segments if width(found.box) > height(found.box) / 2]
        self.rules = through_bands(self.rules, grey, words)
        if len(self.segments) > MOST_SEGMENTS:
            self.segments = list(filter(self.is_line, self.segments))

    def replace(self, gone: set[int], new: list[Segment]) -> None:
        kept = [found for at, found in enumerate(self.segments) if at not in gone]
        self.segments = sorted([*kept, *new], key=lambda found: (found.box.top, found.box.x0))
        strokes = [grown(found.box, 4, 4) for found in new]
        self.rules, self.shapes = (
            [shape for shape in shapes if not any(hull([box, shape]) == box for box in strokes)]
            for shapes in (self.rules, self.shapes)
        )

    def take_for_photograph(self, words: list[Rect]) -> None:
        """What passed for rules, panels and scraps of text is its grain."""
        self.pictures, self.panels, self.rules, self.shapes = (
            [Rect(0, 0, self.width, self.height)],
            [],
            [],
            [],
        )
        self.segments = [
            found._replace(rejoined=True) if found.box in words else found
            for found in self.segments
            if found.box in words or _is_long(found)
        ]

    def is_on_paper(self, found: Segment) -> bool:
        """A long line with clear ground above and below it is writing, and no grain."""
        x0, top, x1, bottom = map(int, found.box)
        reach = (bottom - top) // 3
        around = np.vstack(
            [self.unruled[max(0, top - reach) : top, x0:x1], self.unruled[bottom : bottom + reach, x0:x1]]
        )
        return bool(
            found.blots > 3 * LINE and _is_long(found) and np.sum(around > INK // 2) < CLEAR * around.size
        )

    def is_line(self, found: Segment) -> bool:
        return _is_long(found) and not self.in_picture(found)

    def legible(self, readings: list[LineReading]) -> list[bool]:
        """Nonsense comes in crowds, as from a chart's slanted labels, so scraps beside it go with it."""
        pairs = list(zip(self.segments, readings, strict=True))
        sure = [self._is_legible(*pair) for pair in pairs]
        nonsense = ByHeight(found.box for found, ok in zip(self.segments, sure, strict=True) if not ok)
        lines = ByHeight(f.box for f, ok in zip(self.segments, sure, strict=True) if ok and self.is_line(f))
        flags = [
            (
                found.rejoined
                or len(reading.text) > LONGEST_SCRAP
                or len(nonsense.inside(_around(found))) < CROWD
            )
            if ok
            else any(map(str.isalnum, reading.text)) and _carries_on(found, lines)
            for (found, reading), ok in zip(pairs, sure, strict=True)
        ]
        read = ByHeight(found.box for found in compress(self.segments, flags))
        return [
            ok or (any(map(str.isalnum, reading.text)) and self._fills_cell(found, cell, read))
            for (found, reading), cell, ok in zip(pairs, self.cells(), flags, strict=True)
        ]

    def cells(self) -> list[Rect]:
        """For each segment, the rules around it."""
        boxes = np.array([found.box for found in self.segments], np.intp).reshape(-1, 4)
        return [Rect(*cell) for cell in walls(boxes, self.rules).tolist()]

    def _fills_cell(self, found: Segment, cell: Rect, read: ByHeight[Rect]) -> bool:
        """Ink in a table's cell, of the size of the type in its row, is text however unsure its reading."""
        size = height(found.box)
        if width(cell) > self.width or height(cell) > TALLEST_CELL * size or self.in_picture(found):
            return False
        row = [
            box
            for box in read.between(cell.top, cell.bottom)
            if cell.top < box.top and box.bottom < cell.bottom
        ]
        return any(0.7 < height(box) / size < 1.4 and width(box) > SHORTEST_WORD * size for box in row)

    def _is_legible(self, found: Segment, reading: LineReading) -> bool:
        if self.in_picture(found):
            return reading.confidence > LEGIBLE_IN_PICTURE and (found.rejoined or len(reading.text) > 3)
        if found.rejoined or _is_long(found):
            digits, letters = (sum(map(kind, reading.text)) for kind in (str.isdigit, str.isalpha))
            return reading.confidence > LEGIBLE_LINE or (digits > len(reading.text) / 2 and letters < 2)
        # Scraps of a drawing pass for a sign or a letter or two far more easily than for a number.
        is_tall = height(found.box) > (TALL * self.usual_height or inf) and not (
            len(reading.text) > 1 and fills_with_han(found, reading)
        )
        is_doubtful = is_tall or not _NUMBER_OR_WORD.search(reading.text)
        return reading.confidence > (LEGIBLE_IN_PICTURE if is_doubtful else LEGIBLE_SCRAP)

    def _could_be_text(self, found: Segment) -> bool:
        """A photograph breaks into many scraps, and nonsense takes an engine longest."""
        sparsest = (
            SPARSEST_FORMULA if found.blots >= 2 * LINE and len(found.line) < TALLEST_LETTER else SPARSEST
        )
        if (found.line < 160).mean() < sparsest or len(found.line) > 6 * len(found.line[0]):
            return False
        return _is_long(found) or not self.in_picture(found)

    def in_picture(self, found: Segment) -> bool:
        return any(shared_area(picture, found.box) > area(found.box) / 4 for picture in self.pictures)


def fills_with_han(found: Segment, reading: LineReading) -> bool:
    """As many characters were read as the line has room for."""
    return 0.7 < len(CJK_CHARACTER.findall(reading.text)) * len(found.line) / len(found.line[0]) < 1.3


def _is_bar(panel: Fill) -> bool:
    """The blurred sides of a chart's dark bar pass for rules."""
    return height(panel) > width(panel) and panel.color & 0xFF < DARKEST_TINT


def _is_part_of(rule: Rect, shape: Rect) -> bool:
    return holds_centre(shape, rule) and height(rule) < 1.2 * height(shape) and width(rule) < 2 * width(shape)


def _carries_on(found: Segment, lines: ByHeight[Rect]) -> bool:
    """A short piece of a legible line, such as a rare name between commas, is text however unsure."""
    size = height(found.box)
    return not _is_long(found) and any(
        0.7 < height(line) / size < 1.4 and -x_overlap(line, found.box) < WIDEST_GAP * size
        for line in lines.between(found.box.top, found.box.bottom)
    )


def _around(found: Segment) -> Rect:
    return grown(found.box, 3 * len(found.line), 1.5 * len(found.line))


def _is_long(found: Segment) -> bool:
    return found.blots >= LINE and width(found.box) > LINE * height(found.box)
