"""Stacked fractions and roots, spelled on one line with the brackets that keep their value."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from chunkwright.ingest.notation import RELATIONS, division, is_name, root
from chunkwright.ingest.pdf.graphics.geometry import Floats, as_array, ranges
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.layout.content import DESCENT, PageContent, Word
from chunkwright.layout.geometry import (
    ByHeight,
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
from chunkwright.layout.lines import TextLine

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


def spell_fractions(page: PageContent, words: Words) -> None:
    """Each becomes one word on the line that it stands in. Inner ones come first."""
    if page.rules and (bars := _possible_bars(page.rules, words)):
        _spell(page, bars)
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
    if _spell(trial, [Rect(xs[1], _middle(word), xs[2], _middle(word))]):
        page.words[:] = trial.words


def _spell(page: PageContent, bars: list[Rect]) -> bool:
    index = ByHeight(word for word in page.words if word.turns == 0)
    spelled: set[Word | Rect] = set()
    added: list[Word] = []
    for bar in sorted(bars, key=width):
        axis = _middle(bar)
        near = [*index.between(axis - ROW_REACH, axis + ROW_REACH), *added]
        near = [word for word in near if x_overlap(word, bar) > -ROW_REACH and word not in spelled]
        near.sort(key=attrgetter("x0"))
        if rooted := _root(bar, near):
            added.append(_root_as_word(*rooted))
            spelled.update([bar], rooted)
        elif (fraction := _around(bar, near)) and _is_division(bar, fraction, page.rules):
            added.append(_as_word(bar, fraction))
            spelled.update([bar], fraction.above, fraction.below)
    if added:
        page.words[:] = sorted((w for w in page.words + added if w not in spelled), key=attrgetter("order"))
        page.rules[:] = [rule for rule in page.rules if rule not in spelled]
    return bool(added)


def _possible_bars(rules: list[Rect], words: Words) -> list[Rect]:
    """Near a sign, or short and level with a word beside them, as few of a table's rules are."""
    level = [rule for rule in rules if rule.x1 - rule.x0 > rule.bottom - rule.top]
    signs = words.glyphs.boxes[_IS_SIGN.take(words.glyphs.codes, mode="clip")]
    short = [rule for rule in level if rule.x1 - rule.x0 < LONGEST_IN_TEXT]
    found = _near(level, signs, ROW_REACH, SIGN_REACH) + _near(short, words.boxes, WORD_REACH, ON_AXIS)
    return list(dict.fromkeys(found))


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


def _middle(item: Word | Rect) -> float:
    return (item.top + item.bottom) / 2


def _around(bar: Rect, near: list[Word]) -> _Fraction | None:
    axis = _middle(bar)
    stacked = [word for word in near if x_overlap(word, bar) > min(width(word) / 2, OVERHANG * word.size)]
    beside = [w for w in near if abs(_middle(w) - axis) < min(ON_AXIS, w.size / 3) and w not in stacked]
    before = next((w for w in beside[::-1] if w.x0 < bar.x0 < w.x1 + FARTHEST_SIGN * w.size), None)
    after = next((w for w in beside if w.x0 - FARTHEST_SIGN * w.size < bar.x1 < w.x1), None)
    is_sure = before is not None and before.text[-1] in RELATIONS
    above = _term(bar, [word for word in stacked if _middle(word) < axis], near, is_sure)
    below = above and _term(bar, [word for word in stacked if _middle(word) > axis], near, is_sure)
    return _Fraction(above, below, before, after) if below else None


def _term(bar: Rect, side: list[Word], near: list[Word], is_sure: bool) -> list[Word]:
    """The one line next to the bar on that side, if it is centred on the bar and ends with it.

    After an equals sign it may have been placed by hand.
    """
    axis, reach = _middle(bar), FARTHEST_BY_HAND if is_sure else FARTHEST_TERM
    close = [word for word in side if abs(_middle(word) - axis) < reach * word.size]
    if not close:
        return []
    nearest = min(close, key=lambda word: abs(_middle(word) - axis))
    main = max((w for w in close if y_overlap(w, nearest) > nearest.size / 3), key=attrgetter("size"))
    term = [word for word in side if main.top - word.size / 4 < _middle(word) < main.bottom + word.size / 4]
    box, em = hull(term), main.size
    if max(bar.x0 - box.x0, box.x1 - bar.x1) > (2 if is_sure else 1) * OVERHANG * em:
        return []
    if not is_sure and abs(box.x0 + box.x1 - bar.x0 - bar.x1) > 2 * OFF_CENTRE * em:
        return []
    if any(after.x0 - before.x1 > WIDEST_SPACE * em for before, after in pairwise(term)):
        return []
    row = (word for word in near if abs(word.bottom - main.bottom) < JOINT and word not in term)
    return [] if any(x_overlap(word, box) > -OVERHANG * em for word in row) else term


def _is_division(bar: Rect, fraction: _Fraction, rules: list[Rect]) -> bool:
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
    beside = (before, after if after and not after.text.isdigit() else None)  # unlike the numbers on a map
    if any(word and x_overlap(word, bar) > -ADJOINING * word.size for word in beside):
        return True
    underlined = _middle(bar) - (hull(above).bottom - DESCENT * em) < UNDERLINE * em
    if underlined and is_name(_text(above)):
        return False
    return any(sign in _OPERATORS for term in (above, below) for sign in _text(term)[1:-1])


def _root(bar: Rect, near: list[Word]) -> list[Word]:
    """The sign of a root and the line under its bar, if that is what the rule is."""
    for sign in near:
        if sign.text.endswith("√") and abs(sign.x1 - bar.x0) < OVERHANG * sign.size:
            space = Rect(bar.x0, bar.bottom, bar.x1, bar.bottom + ROOT_DEPTH * sign.size)
            under = [word for word in near if word is not sign and holds_centre(space, word)]
            if under and abs(_middle(sign) - _middle(bar)) < ROOT_DEPTH * sign.size:
                return [sign, *under]
    return []


def _root_as_word(sign: Word, *under: Word) -> Word:
    text, line = _text(list(under)), TextLine(list(under))
    text = sign.text[:-1] + root("", text)
    return sign._replace(top=line.top, x1=line.x1, bottom=line.bottom, text=text, size=line.size)


def _text(term: list[Word]) -> str:
    return TextLine(term).marked


def _as_word(bar: Rect, fraction: _Fraction) -> Word:
    above, below, before, after = fraction
    text = division(_text(above), _text(below), may_be_name=not below[0].style.italic)
    model = max(filter(None, (before, after, above[0])), key=attrgetter("size"))
    em, x0, x1 = model.size, bar.x0, bar.x1
    adjoins = after and after.x0 - x1 < ADJOINING * em
    if (before and before.text[-1] in "÷/√") or (after and adjoins and _FACTOR_FOLLOWS.match(after.text)):
        text = f"({text})"
    # A space apart from its neighbours: neither a gutter, nor fused with the 3 of 3½.
    if before and before.text[-1] not in "([":
        x0 = before.x1 + SPACE * em
    if after and after.text[0] in RELATIONS + _OPERATORS:
        x1 = after.x0 - SPACE * em
    bottom = line.bottom if (line := before or after) and line.size == em else _middle(bar) + em / 2
    order = min(word.order for word in above + below)
    return Word(x0, bottom - em, x1, bottom, text, em, model.style, spaced=False, order=order)
