"""Stacked fractions, spelled on one line with the brackets that keep their value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from chunkwright.ingest.notation import RELATIONS, division, is_name
from chunkwright.ingest.pdf.formulas.rows import (
    LEAST_SIZE,
    Row,
    baseline,
    extent_of,
    main_term,
    nearest_line,
    read_lines,
    words_of,
)
from chunkwright.ingest.pdf.formulas.spelling import (
    ADJOINING,
    ON_AXIS,
    OPERATORS,
    neighbours,
    row_text,
    set_in_lines,
)
from chunkwright.ingest.pdf.formulas.terms import Terms, middle, on_axis
from chunkwright.ingest.pdf.graphics.geometry import Floats, as_array, ranges
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Bounded, Rect, grown, height, hull, touches, width, x_overlap
from chunkwright.layout.lines import RAISED_SIZE

# In points.
SIGN_REACH = 16.0  # between a bar and the middle of a sign above or below
WORD_REACH, ROW_REACH = 8.0, 40.0
TERM_REACH = 90.0  # to the far side of a term that is a stack itself
LONGEST_IN_TEXT = 120.0
JOINT = 1.0
# In ems.
FARTHEST_TERM, FARTHEST_BY_HAND = 1.0, 1.8  # from the bar to a numerator or a denominator
UNDERLINE = 0.2  # below the baseline, at most
OFF_CENTRE = 0.5
OVERHANG = 0.3  # of a term past its bar
KERN = 0.05
FARTHEST_SCRIPT = 1.6  # from its base to its bar
SNUG = 0.8  # by which a typeset bar is longer than its longer term
WIDEST_SPACE = 1.0
SLACK = 0.2  # between a bar and the middle of the words beside it
LEAST_FILLED = 0.3  # of a bar that was drawn by hand
FEWEST_DASHES = 3

_DASHES = "—―─━"
_IS_DASH = np.zeros(0x2503, bool)
_IS_DASH[list(map(ord, _DASHES))] = True
_TYPED_BAR = re.compile(f"([{_DASHES}]{{{FEWEST_DASHES},}})")
_IS_SIGN = np.zeros(0xFF20, bool)
_IS_SIGN[list(map(ord, RELATIONS + OPERATORS + "√"))] = True


def spell_typed_bars(page: PageContent, words: Words) -> None:
    if np.count_nonzero(_IS_DASH.take(words.glyphs.codes, mode="clip")) >= FEWEST_DASHES:
        for word in [word for word in page.words if word.turns == 0 and _TYPED_BAR.search(word.text)]:
            _spell_typed(page, word)


def _spell_typed(page: PageContent, word: Word) -> None:
    """Chinese rules and reports often type the bar as dashes, on a line between its terms."""
    if word not in page.words:
        return
    texts = _TYPED_BAR.split(word.text, maxsplit=1)
    ends = list(accumulate((sum(1 if sign.isascii() else 2 for sign in text) for text in texts), initial=0))
    xs = [word.x0 + width(word) * end / ends[-1] for end in ends]
    pieces = [word._replace(x0=xs[n], x1=xs[n + 1], text=texts[n]) for n in (0, 2) if texts[n]]
    trial = replace(page, words=[*(other for other in page.words if other != word), *pieces], rules=[])
    terms, axis = Terms(trial), middle(word)
    spell_fraction(terms, Rect(xs[1], axis, xs[2], axis), word.size)
    set_in_lines(terms)
    if terms.write():
        page.words[:] = trial.words


def possible_bars(rules: list[Rect], words: Words, others: Sequence[Bounded]) -> list[Rect]:
    """Near a sign or the `others`, or short and level with a word beside them, unlike most rules."""
    if not rules:
        return []
    level = [rule for rule in rules if rule.x1 - rule.x0 > rule.bottom - rule.top]
    signs = words.glyphs.boxes[_IS_SIGN.take(words.glyphs.codes, mode="clip")]
    short = [rule for rule in level if rule.x1 - rule.x0 < LONGEST_IN_TEXT]
    found = _near(level, signs, ROW_REACH, SIGN_REACH) + _near(short, words.boxes, WORD_REACH, ON_AXIS)
    return list(dict.fromkeys(found + _near(level, as_array(others), JOINT, WORD_REACH)))


def _near(rules: list[Rect], boxes: Floats, across: float, down: float) -> list[Rect]:
    """Those within reach of a box's sides and of its middle."""
    if not (rules and len(boxes)):
        return []
    x0, top, x1, bottom = as_array(rules).T
    middles, axes = (boxes[:, 1] + boxes[:, 3]) / 2, (top + bottom) / 2
    order = np.argsort(middles)
    first, last = np.searchsorted(middles[order], [axes - down, axes + down])
    rule, box = np.repeat(np.arange(len(rules)), last - first), order[ranges(first, last - first)]
    reached = (boxes[box, 0] < x1[rule] + across) & (boxes[box, 2] > x0[rule] - across)
    return [rules[number] for number in dict.fromkeys(rule[reached].tolist())]


def _has_sign(before: Word | None, after: Word | None) -> bool:
    return bool(
        (before and before.text[-1] in RELATIONS + OPERATORS) or (after and after.text[0] in RELATIONS + "×")
    )


def may_divide(terms: Terms, bar: Rect) -> bool:
    """A quick test, which most rules fail: the nearest word on each side fits it, and it is no table's."""
    axis = middle(bar)
    near = [word for word in terms.within(grown(bar, 0, ROW_REACH)) if _is_over(word, bar)]
    above = max((word for word in near if middle(word) < axis), key=middle, default=None)
    below = min((word for word in near if middle(word) > axis), key=middle, default=None)
    if not (above and below) or any(_overhang(w, bar) > FARTHEST_BY_HAND * w.size for w in (above, below)):
        return False
    joint = grown(bar, JOINT, JOINT)
    return not any(rule.bottom - rule.top > above.size and touches(joint, rule) for rule in terms.rules)


def is_in_formula(terms: Terms, bar: Rect) -> bool:
    """A sign stands on its axis, or it is a script, so the shorter rules over and under it are bars too."""
    before, after = neighbours(terms, bar, ROW_REACH)
    if _has_sign(before, after) or (after and after.text[0] in OPERATORS):
        return True
    sizes = [word.size for word in terms.within(grown(bar, 0, WORD_REACH)) if _is_over(word, bar)]
    return bool(sizes) and _is_script(terms, bar, min(sizes))


def spell_fraction(terms: Terms, bar: Rect, em: float, is_held: bool = False) -> None:
    """`em` is the size of the formula. One that `is_held` is inside brackets, a root or another fraction."""
    before, after = neighbours(terms, bar, ROW_REACH)
    is_sure = before is not None and before.text[-1] in RELATIONS
    above = _term(terms, bar, -1, em, is_sure)
    if not above or (not is_held and _runs_on(terms, above)):
        return
    below = _term(terms, bar, 1, em, is_sure)
    if not below or (not is_held and _runs_on(terms, below)):
        return
    size = max(main_term(row).word.size for row in (above, below))
    longer = max(width(extent_of(row)) for row in (above, below))
    if _has_sign(before, after):
        is_division = longer > LEAST_FILLED * width(bar)
    else:
        is_set = is_held or _is_in_line(bar, before, after) or _is_script(terms, bar, size)
        is_set = is_set or (size < LEAST_SIZE * em and _is_script(terms, bar, RAISED_SIZE**2 * size))
        is_division = width(bar) - longer < SNUG * size and (is_set or _adds_up(bar, above, below))
    if is_division:
        text = division(row_text(above), row_text(below), may_be_name=not below[0].word.style.italic)
        parts, extent = words_of(above + below), hull([bar, extent_of(above + below)])
        whole = Word(*bar, text, size, parts[0].style, spaced=False, order=min(word.order for word in parts))
        terms.merge(parts, on_axis(whole, middle(bar), size), "fraction", SLACK, extent)
        terms.rules[:] = [rule for rule in terms.rules if rule != bar]


def _is_over(word: Word, bar: Rect) -> bool:
    return x_overlap(word, bar) > min(width(word) / 2, OVERHANG * word.size)


def _overhang(box: Bounded, bar: Rect) -> float:
    return max(bar.x0 - box.x0, box.x1 - bar.x1)


def _term(terms: Terms, bar: Rect, side: int, em: float, is_sure: bool) -> Row:
    """The one line next to the bar on that side, if it is centred on the bar and ends with it.

    After an equals sign it may have been placed by hand.
    """
    if not (lines := read_lines(terms, _heap(terms, bar, side, em, is_sure), em)):
        return []
    line = nearest_line(lines, middle(bar))
    box, size = extent_of(line), main_term(line).word.size
    if _overhang(box, bar) > (2 if is_sure else 1) * OVERHANG * size:
        return []
    if not is_sure and abs(box.x0 + box.x1 - bar.x0 - bar.x1) > 2 * OFF_CENTRE * size:
        return []
    return [] if any(right.start - left.end > WIDEST_SPACE * size for left, right in pairwise(line)) else line


def _heap(terms: Terms, bar: Rect, side: int, em: float, is_sure: bool) -> list[Word]:
    """The words on that side, up to the first clear band or longer rule."""
    axis, centre, length = middle(bar), (bar.x0 + bar.x1) / 2, width(bar)
    walls = (side * (middle(r) - axis) for r in terms.rules if r.x0 < centre < r.x1 and r.x1 - r.x0 > length)
    wall = min([TERM_REACH, *(distance for distance in walls if distance > JOINT)])
    top, bottom = sorted((axis, axis + side * wall))
    words = (word for word in terms.within(Rect(bar.x0, top, bar.x1, bottom)) if _is_over(word, bar))
    boxes = {word: terms.extent(word) for word in words}
    gaps = {word: axis - box.bottom if side < 0 else box.top - axis for word, box in boxes.items()}
    heap: list[Word] = []
    reach = -np.inf
    for word in sorted(gaps, key=gaps.__getitem__):
        farthest = FARTHEST_BY_HAND * max(word.size, em) if is_sure else FARTHEST_TERM * word.size
        if gaps[word] > (reach if heap else farthest):
            continue
        # A script on the other side of the same base may stand as near, but does not begin with the bar.
        is_outside = max(bar.x0 - word.x0, word.x1 - bar.x1 - OVERHANG * word.size) > KERN * word.size
        if not (heap and is_outside and not is_sure and abs(middle(word) - middle(heap[0])) > word.size / 2):
            heap.append(word)
            reach = max(reach, gaps[word] + height(boxes[word]))
    return heap


def _runs_on(terms: Terms, line: Row) -> bool:
    """It is a part of a longer line."""
    own, main = words_of(line), main_term(line).word
    level = terms.within(grown(extent_of(line), OVERHANG * main.size, 0))
    return any(
        word not in own
        and terms.build(word).kind == "word"
        and word.size * RAISED_SIZE < main.size
        and abs(baseline(word) - baseline(main)) < KERN * main.size
        for word in level
    )


def _is_in_line(bar: Rect, before: Word | None, after: Word | None) -> bool:
    """A rule over a total, or under a heading, has no formula or sentence running through it."""
    beside = (before, after if after and not after.text.isdigit() else None)  # unlike the numbers on a map
    return any(word and x_overlap(word, bar) > -ADJOINING * word.size for word in beside)


def _is_script(terms: Terms, bar: Rect, size: float) -> bool:
    """It is small, and begins at the end of a larger word."""
    for base in terms.within(grown(bar._replace(x1=bar.x0), WORD_REACH, ROW_REACH)):
        reach = OVERHANG * base.size
        extent = grown(terms.extent(base), 0, FARTHEST_SCRIPT * base.size)
        if (
            abs(bar.x0 - base.x1) < reach
            and extent.top < middle(bar) < extent.bottom
            and size < RAISED_SIZE * base.size
        ):
            return True
    return False


def _adds_up(bar: Rect, above: Row, below: Row) -> bool:
    """One of its terms is plainly a formula, and the upper is no underlined title."""
    main = main_term(above).word
    if middle(bar) - baseline(main) < UNDERLINE * main.size and is_name(row_text(above)):
        return False
    return any(term.build.kind != "word" for term in above + below) or any(
        sign in OPERATORS for row in (above, below) for sign in row_text(row)[1:-1]
    )
