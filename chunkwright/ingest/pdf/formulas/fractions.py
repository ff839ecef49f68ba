"""Stacked fractions and roots, spelled on one line with the brackets that keep their value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from chunkwright.ingest.notation import RELATIONS, division, is_name, root
from chunkwright.ingest.pdf.formulas.terms import Terms, middle
from chunkwright.ingest.pdf.graphics.geometry import Floats, as_array, ranges
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.layout.content import DESCENT, PageContent, Word
from chunkwright.layout.geometry import (
    Bounded,
    Rect,
    grown,
    height,
    holds_centre,
    hull,
    touches,
    width,
    x_overlap,
    y_overlap,
)
from chunkwright.layout.lines import RAISED_BY, RAISED_SIZE, TextLine

# In points.
ON_AXIS = 3.5  # between a bar and the middle of a word beside it
SIGN_REACH = 16.0  # between a bar and the middle of a sign above or below
WORD_REACH, ROW_REACH = 8.0, 40.0
LONGEST_IN_TEXT = 120.0
JOINT = 1.0
# In ems.
ROOT_DEPTH = 1.25
FARTHEST_TERM = 1.5  # from the bar to the middle of a numerator or a denominator
FARTHEST_BY_HAND = 2.3
UNDERLINE = 0.2  # below the baseline, at most
OFF_CENTRE = 0.5
OVERHANG = 0.3  # of a term past its bar
SNUG = 0.8  # by which a typeset bar is longer than its longer term
WIDEST_SPACE = 1.0
FARTHEST_SIGN = 3.0
ADJOINING = 0.6
SPACE = 0.35
LEAST_FILLED = 0.3  # of a bar that was drawn by hand
FEWEST_DASHES = 3

_DASHES = "—―─━"
_IS_DASH = np.zeros(0x2503, bool)
_IS_DASH[list(map(ord, _DASHES))] = True
_TYPED_BAR = re.compile(f"([{_DASHES}]{{{FEWEST_DASHES},}})")
_OPERATORS = "+＋−－×÷±"
_IS_SIGN = np.zeros(0xFF20, bool)
_IS_SIGN[list(map(ord, RELATIONS + _OPERATORS + "√"))] = True
_FACTOR_FOLLOWS = re.compile(r"[(\[√∑∫\d]|(?:[^\W\d\u2e80-\uffff]|sin|cos|tan|log|ln|exp)(?![a-z])")


class _Fraction(NamedTuple):
    above: list[Word]
    below: list[Word]
    before: Word | None  # on the axis of the bar
    after: Word | None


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
    spell_bar(terms, Rect(xs[1], axis, xs[2], axis))
    if terms.write():
        page.words[:] = trial.words


def spell_bar(terms: Terms, bar: Rect, is_fenced: bool = False) -> None:
    """A root or a fraction becomes one word on the line that it stands in."""
    near = terms.within(grown(bar, ROW_REACH, ROW_REACH))
    if rooted := _root(terms, bar, near):
        terms.merge(rooted[0] + rooted[1], _root_as_word(*rooted))
    elif fraction := _around(terms, bar, near):
        if base := next((w for w in near if _is_exponent(bar, fraction, w, terms.extent(w))), None):
            fraction = fraction._replace(before=None, after=None)
        if not _is_division(bar, fraction, terms.rules, is_fenced or bool(base)):
            return
        word = _as_word(bar, fraction)
        if base:  # where an exponent of one line stands
            word = word._replace(top=middle(base) - word.size, bottom=middle(base))
        terms.merge(fraction.above + fraction.below, word)
    else:
        return
    terms.rules[:] = [rule for rule in terms.rules if rule != bar]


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


def _around(terms: Terms, bar: Rect, near: list[Word]) -> _Fraction | None:
    axis = middle(bar)
    stacked = [word for word in near if x_overlap(word, bar) > min(width(word) / 2, OVERHANG * word.size)]
    beside = [w for w in near if abs(middle(w) - axis) < min(ON_AXIS, w.size / 3) and w not in stacked]
    before = next((w for w in beside[::-1] if w.x0 < bar.x0 < w.x1 + FARTHEST_SIGN * w.size), None)
    after = next((w for w in beside if w.x0 - FARTHEST_SIGN * w.size < bar.x1 < w.x1), None)
    is_sure = before is not None and before.text[-1] in RELATIONS
    above = _term(terms, bar, [word for word in stacked if middle(word) < axis], near, is_sure)
    below = above and _term(terms, bar, [word for word in stacked if middle(word) > axis], near, is_sure)
    return _Fraction(above, below, before, after) if below else None


def _term(terms: Terms, bar: Rect, side: list[Word], near: list[Word], is_sure: bool) -> list[Word]:
    """The one line next to the bar on that side, if it is centred on the bar and ends with it.

    After an equals sign it may have been placed by hand.
    """
    axis, reach = middle(bar), FARTHEST_BY_HAND if is_sure else FARTHEST_TERM
    close = [
        word
        for word in side
        if abs(middle(word) - axis) < (reach - 0.5) * word.size + height(terms.extent(word)) / 2
    ]
    if not close:
        return []
    nearest = min(close, key=lambda word: abs(middle(word) - axis))
    main = max((w for w in close if y_overlap(w, nearest) > nearest.size / 3), key=attrgetter("size"))
    term = [word for word in side if main.top - word.size / 4 < middle(word) < main.bottom + word.size / 4]
    box, em = hull(term), main.size
    if max(bar.x0 - box.x0, box.x1 - bar.x1) > (2 if is_sure else 1) * OVERHANG * em:
        return []
    if not is_sure and abs(box.x0 + box.x1 - bar.x0 - bar.x1) > 2 * OFF_CENTRE * em:
        return []
    if any(after.x0 - before.x1 > WIDEST_SPACE * em for before, after in pairwise(term)):
        return []
    row = (word for word in near if abs(word.bottom - main.bottom) < JOINT and word not in term)
    return [] if any(x_overlap(word, box) > -OVERHANG * em for word in row) else term


def _is_exponent(bar: Rect, fraction: _Fraction, base: Word, extent: Rect) -> bool:
    return (
        abs(bar.x0 - base.x1) < OVERHANG * base.size
        and extent.top - OVERHANG * base.size < middle(bar) < middle(base) - RAISED_BY * base.size
        and max(word.size for word in fraction.above + fraction.below) < RAISED_SIZE * base.size
    )


def _is_division(bar: Rect, fraction: _Fraction, rules: list[Rect], is_fenced: bool) -> bool:
    """A rule over a total, or under a heading, has no formula or sentence running through it."""
    above, below, before, after = fraction
    em, longer = above[0].size, max(width(hull(above)), width(hull(below)))
    joint = grown(bar, JOINT, JOINT)
    if any(touches(joint, rule) and height(rule) > em for rule in rules):
        return False  # a table's rule
    if (before and before.text[-1] in RELATIONS + _OPERATORS) or (after and after.text[0] in RELATIONS + "×"):
        return longer > LEAST_FILLED * width(bar)
    if width(bar) - longer > SNUG * em:
        return False
    if is_fenced:
        return True
    beside = (before, after if after and not after.text.isdigit() else None)  # unlike the numbers on a map
    if any(word and x_overlap(word, bar) > -ADJOINING * word.size for word in beside):
        return True
    underlined = middle(bar) - (hull(above).bottom - DESCENT * em) < UNDERLINE * em
    if underlined and is_name(_text(above)):
        return False
    return any(sign in _OPERATORS for term in (above, below) for sign in _text(term)[1:-1])


def _root(terms: Terms, bar: Rect, near: list[Word]) -> tuple[list[Word], list[Word]] | None:
    """A root's sign with any degree, and the line under its bar, if that is what the rule is."""
    for sign in near:
        if sign.text.endswith("√") and abs(sign.x1 - bar.x0) < OVERHANG * sign.size:
            ink, em = terms.extent(sign), sign.size
            depth = max(ink.bottom, bar.bottom + ROOT_DEPTH * em)
            under = [w for w in near if w is not sign and holds_centre(bar._replace(bottom=depth), w)]
            start = Rect(
                sign.x1 - OVERHANG * em, min(ink.top, bar.top) - em, sign.x1 + OVERHANG * em, bar.top - JOINT
            )
            # Its own bar is the highest, and of a sign made of pieces only one may be text.
            if (
                under
                and bar.top < ink.bottom
                and not any(
                    touches(start, r._replace(x1=r.x0)) and r.x1 >= bar.x1 - JOINT for r in terms.rules
                )
            ):
                hook = Rect(ink.x0 - em / 4, ink.top - em / 4, ink.x1, middle(ink) + em / 4)
                size = RAISED_SIZE * max(word.size for word in under)
                degree = [
                    w for w in near if w.size < size and holds_centre(hook, w) and w.x1 > ink.x0 + em / 8
                ]
                return [sign, *(word for word in degree if word is not sign)], under
    return None


def _root_as_word(signs: list[Word], under: list[Word]) -> Word:
    (sign, *degree), line = signs, TextLine(under)
    text = root("".join(word.text for word in degree), line.marked)
    x0 = min(word.x0 for word in signs)
    return sign._replace(
        x0=x0, top=line.top, x1=line.x1, bottom=line.bottom, text=sign.text[:-1] + text, size=line.size
    )


def _text(term: list[Word]) -> str:
    return TextLine(term).marked


def _as_word(bar: Rect, fraction: _Fraction) -> Word:
    above, below, before, after = fraction
    text = division(_text(above), _text(below), may_be_name=not below[0].style.italic)
    model = max(filter(None, (before, after, above[0])), key=attrgetter("size"))
    em, x0, x1 = model.size, bar.x0, bar.x1
    adjoins = after and after.x0 - x1 < ADJOINING * em
    if (before and before.text[-1] in "÷/√") or (
        after
        and adjoins
        and ((after.style.italic and after.text[0].isalpha()) or _FACTOR_FOLLOWS.match(after.text))
    ):
        text = f"({text})"
    # A space apart from its neighbours: neither a gutter, nor fused with the 3 of 3½.
    if before and before.text[-1] not in "([":
        x0 = before.x1 + SPACE * em
    if after and after.text[0] in RELATIONS + _OPERATORS:
        x1 = after.x0 - SPACE * em
    bottom = line.bottom if (line := before or after) and line.size == em else middle(bar) + em / 2
    order = min(word.order for word in above + below)
    return Word(x0, bottom - em, x1, bottom, text, em, model.style, spaced=False, order=order)
