"""Check boxes that are drawn rather than typed, which become words beside their labels."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from chunkwright.ingest.pdf.graphics.colors import channels, lightness
from chunkwright.ingest.pdf.graphics.geometry import as_array, meeting
from chunkwright.layout.content import Fill, PageContent, TextStyle, Word, main_direction
from chunkwright.layout.geometry import (
    Bounded,
    ByHeight,
    Rect,
    area,
    grown,
    height,
    holds_centre,
    hull,
    touches,
    turned,
    width,
    x_overlap,
)

EMPTY, TICKED, CROSSED = "☐", "☑", "☒"
# In points.
SHORTEST_SIDE, LONGEST_SIDE = 5.5, 22.0
SLACK = 1.6  # a corner may be open or overshot by the width of a stroke
# In ems of the label.
SMALLEST, LARGEST = 0.55, 2.0  # a smaller square is a bullet or a plot's marker
FARTHEST_LABEL = 3.0
SPACE = 0.3
SQUARENESS = 0.8
# Shares of a box's side.
SMALLEST_MARK, LARGEST_MARK = 0.2, 2.2
LEGEND_REACH = 15
PALE, DARK = 0.88, 0.3  # lightness
MOST_STROKES = 4  # more are a swatch's hatching
MOST_SQUARES = 400  # more are a plot or a pattern
MOST_BARS = 100
_TYPED_MARKS = dict.fromkeys("✓✔√vV☑●•■", TICKED) | dict.fromkeys("xX×✗✘✕✖☒", CROSSED)


class Square(NamedTuple):
    box: Rect
    sign: str  # empty for a legend's swatch
    marks: list[Bounded]  # what is drawn or typed in it


def spell_check_boxes(page: PageContent) -> None:
    """Each box joins the page's words, and leaves its shapes."""
    if not page.words or not (outlines := _outlines(page.rules)):
        return
    turns = main_direction(page.words)
    upright = page.turn(turns)
    boxes = [turned(box, turns, page.width, page.height) for box in outlines]
    words = ByHeight([word for word in upright.words if word.turns == 0])
    curves, fills = ByHeight(upright.curves), ByHeight(upright.fills)
    squares = [square for box in boxes if (square := _square(box, words, curves, fills))]
    signs = [(square, *found) for square in squares if (found := _sign(square, squares, words, upright))]
    if not signs:
        return
    used = {mark for square, _, _ in signs for mark in square.marks}
    frames = ByHeight(upright.rules)
    used.update(rule for square, _, _ in signs for rule in frames.inside(grown(square.box, SLACK, SLACK)))
    spelt = replace(
        upright,
        words=_placed(upright.words, [(sign, label) for _, sign, label in signs], used),
        rules=[rule for rule in upright.rules if rule not in used],
        fills=[fill for fill in upright.fills if fill not in used],
        curves=[curve for curve in upright.curves if curve not in used],
    ).turn(-turns % 4)
    page.words[:], page.rules[:] = spelt.words, spelt.rules
    page.fills[:], page.curves[:] = spelt.fills, spelt.curves


def _outlines(rules: list[Rect]) -> list[Rect]:
    """Small squares that stand free: a table's cell or a diagram's node has rules that lead away."""
    longest = LONGEST_SIDE + SLACK
    short = {rule for rule in rules if rule.x1 - rule.x0 < longest > rule.bottom - rule.top}
    level = ByHeight(sorted(rule for rule in short if width(rule) >= SHORTEST_SIDE - SLACK > height(rule)))
    upright = ByHeight(rule for rule in short if height(rule) >= SHORTEST_SIDE - SLACK > width(rule))
    if not upright.items or len(level.items) > 4 * MOST_SQUARES:
        return []
    found: list[Rect] = []
    for top in level.items:
        side = width(top)
        for bottom in level.between(top.top + SQUARENESS * side - SLACK, top.bottom + side / SQUARENESS):
            if abs(bottom.x0 - top.x0) < SLACK > abs(bottom.x1 - top.x1):
                box = hull([top, bottom])
                sides = upright.inside(grown(box, SLACK, 0))
                xs = [(rule.x0 + rule.x1) / 2 for rule in sides if height(rule) > height(box) - 2 * SLACK]
                closed = xs and min(xs) < box.x0 + SLACK and max(xs) > box.x1 - SLACK
                if closed and _is_square(box) and not any(touches(box, other) for other in found):
                    found.append(box)
    if not found:
        return []
    every = as_array(rules)

    def stands_free(box: Rect) -> bool:
        met = every[meeting(every, np.array(grown(box, SLACK / 4, SLACK / 4)))]
        return bool(
            (met[:, :2] > np.array(box[:2]) - SLACK).all() & (met[:, 2:] < np.add(box[2:], SLACK)).all()
        )

    return [box for box in found if stands_free(box)]


def _is_square(box: Bounded) -> bool:
    short, long = sorted((width(box), height(box)))
    return short >= max(SHORTEST_SIDE, SQUARENESS * long)


def _square(box: Rect, words: ByHeight[Word], curves: ByHeight[Rect], fills: ByHeight[Fill]) -> Square | None:
    """None where it frames text."""
    side = width(box)
    typed = [word for word in words.between(box.top, box.bottom) if x_overlap(word, box) > SLACK]
    strokes = [
        curve
        for curve in curves.inside(grown(box, SLACK, SLACK))
        if SMALLEST_MARK * side < max(width(curve), height(curve)) < LARGEST_MARK * side
    ]
    paints = [fill for fill in fills.inside(box) if width(fill) < side + 2 * SLACK]
    marks: list[Bounded] = [*typed, *strokes, *paints]
    if typed:
        sign = _TYPED_MARKS.get("".join(word.text for word in typed))
        return Square(box, sign, marks) if sign else None
    if len(strokes) > MOST_STROKES:
        return Square(box, "", marks)
    if strokes:
        reach = hull(strokes)
        centred = max(abs(reach[n] + reach[n + 2] - box[n] - box[n + 2]) for n in (0, 1)) < SLACK
        crossed = centred and abs(width(reach) - height(reach)) < SLACK / 4
        return Square(box, CROSSED if crossed else TICKED, marks)
    shown = [fill for fill in paints if lightness(fill.color) < PALE]
    if not shown:
        return Square(box, EMPTY, marks)
    inset = width(shown[-1]) < side - SLACK
    return Square(box, CROSSED if inset or max(channels(shown[-1].color)) < DARK * 255 else "", marks)


def _is_blacked(square: Square) -> bool:
    """Filled to its edges, as a bullet or a swatch is too."""
    fills = [mark for mark in square.marks if isinstance(mark, Fill)]
    whole = len(fills) == len(square.marks) and all(width(f) >= width(square.box) - SLACK for f in fills)
    return square.sign == CROSSED and whole


def _is_swatch(square: Square, page: PageContent) -> bool:
    """Coloured, or in the black of bars, which are of one breadth and of several lengths."""
    if not _is_blacked(square):
        return not square.sign
    colors = {mark.color for mark in square.marks if isinstance(mark, Fill)}
    bars = [fill for fill in page.fills if fill.color in colors and area(fill) > 2 * area(square.box)]
    return any(
        (abs(width(one) - width(other)) < SLACK) != (abs(height(one) - height(other)) < SLACK)
        for one, other in combinations(bars[:MOST_BARS], 2)
    )


def _sign(
    square: Square, squares: list[Square], words: ByHeight[Word], page: PageContent
) -> tuple[Word, Word] | None:
    """The box as a word, and its label. None where it is no check box."""
    box, side = square.box, width(square.box)
    row = [word for word in words.between(box.top - SLACK, box.bottom + SLACK) if word not in square.marks]
    if not row:
        return None
    label = min(row, key=lambda word: -x_overlap(word, box) - SPACE * word.size * (word.x0 > box.x0))
    alike = [other for other in squares if abs(width(other.box) - side) < SLACK]
    legend = grown(box, LEGEND_REACH * side, LEGEND_REACH * side / 3)
    if (
        not SMALLEST < side / label.size < LARGEST
        or any(holds_centre(legend, other.box) and _is_swatch(other, page) for other in alike)
        or (_is_blacked(square) and not any(other.sign == EMPTY for other in alike))
    ):
        return None
    x0, x1, follows = box.x0, box.x1, label.x0 > box.x0
    between = _between(box, label)
    walls = [rule for rule in page.rules if touches(rule, between)]
    if any(abs(height(wall) - height(box)) < SLACK for wall in walls):
        return None  # one of a row of cells that each have a frame
    if -x_overlap(label, box) > FARTHEST_LABEL * label.size:
        if all(other.sign == EMPTY for other in alike):
            return None
    elif not follows and len(alike) == 1 and square.sign == EMPTY:
        return None  # the end of a proof
    elif not walls:
        # Set a space away from its label, it cannot be taken for part of a neighbour or for a column.
        space = SPACE * label.size
        x0, x1 = (x0, max(x1, label.x0 - space)) if follows else (min(x0, label.x1 + space), x1)
    return Word(x0, label.top, x1, label.bottom, square.sign, label.size, TextStyle(label.style.font)), label


def _between(box: Rect, label: Word) -> Rect:
    """From clear of the box's own edge to the label."""
    middle = (box.top + box.bottom) / 2
    x0, x1 = (box.x1 + SLACK / 2, label.x0) if label.x0 > box.x0 else (label.x1, box.x0 - SLACK / 2)
    return Rect(x0, middle, x1, middle)


def _placed(words: list[Word], signs: list[tuple[Word, Word]], used: set[Bounded]) -> list[Word]:
    """As if each sign had been typed with its label."""
    beside: dict[Word, list[Word]] = defaultdict(list)
    for sign, label in signs:
        beside[label].append(sign)
    placed: list[Word] = []
    shift = 0
    for word in words:
        if word in beside:
            group = sorted([word._replace(spaced=word.spaced or beside[word][0].x0 < word.x0), *beside[word]])
        else:
            group = [] if word in used else [word]
        placed += [each._replace(order=n) for n, each in enumerate(group, word.order + shift)]
        shift += len(group) - 1
    return placed
