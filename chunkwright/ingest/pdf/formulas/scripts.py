"""Subscripts, the exponents that are stacked on them, and the limits of sums."""

import re
from collections.abc import Sequence

import numpy as np

from chunkwright.ingest.notation import BIG_OPERATORS, scripts
from chunkwright.ingest.pdf.formulas.signs import UNKNOWN
from chunkwright.ingest.pdf.formulas.terms import Terms, middle
from chunkwright.ingest.pdf.graphics.geometry import Floats, ranges
from chunkwright.layout.content import DESCENT, Word
from chunkwright.layout.geometry import Rect, hull, width, x_overlap
from chunkwright.layout.lines import RAISED_BY, RAISED_SIZE, SMALLEST_NEIGHBOUR, TextLine, joined, rows_of

# In the ems of a base.
LOWERED_BY, LOWEST, HIGHEST = 0.05, 0.5, 0.65
KERN, GAP = 0.4, 0.2  # by which a script may begin before and after its end
LIMIT_REACH = 0.9  # from a sign to the middle of a limit above or below it
OFF_CENTRE = 0.3
# In their own ems.
WIDEST_SPACE, ASKEW = 0.5, 0.15
MOST_IN_BAND = 200  # words, so that a page of huge ones is not quadratic
LONGEST_SCRIPT = 24  # characters; more is a line of small print

_BASE = re.compile(r"(?:[^\W_]|[)\]}）|′'*>∂∇\u0300-\u036f\ufffd])$")
_TAKES_LIMIT = re.compile(r"(?:lim|max|min|sup|inf|^[ΣΠ])$")
_CONDITION = re.compile(r"[→∈=<>≤≥≠]|^\w$")
_SPACE_BY_SIGN = re.compile(r"(?<=[+−=→∈≤≥≠×]) | (?=[+−=→∈≤≥≠×])")


def script_pairs(words: Sequence[Word], boxes: Floats) -> list[tuple[Word, Word]]:
    """Words, with the smaller ones that begin at their ends on another baseline, or under them."""
    x0, top, x1, bottom = boxes.T
    size = bottom - top
    baseline = bottom - DESCENT * size
    order = np.argsort(baseline)
    # Two bands, which are empty in plain prose.
    edges = baseline + np.array([[-HIGHEST], [-RAISED_BY], [LOWERED_BY], [LIMIT_REACH]]) * size
    edges = np.searchsorted(baseline[order], edges)
    first, count = edges[::2].ravel(), (edges[1::2] - edges[::2]).ravel()
    count = np.minimum(count, MOST_IN_BAND)
    base, other = np.repeat(np.tile(np.arange(len(size)), 2), count), order[ranges(first, count)]
    found = (size[other] < RAISED_SIZE * size[base]) & (x0[other] < x1[base] + GAP * size[base])
    found &= x1[other] > x1[base] - 1.5 * size[base]
    return [(words[b], words[o]) for b, o in zip(base[found].tolist(), other[found].tolist(), strict=True)]


def spell_scripts(terms: Terms, pairs: list[tuple[Word, Word]], signs: list[Word]) -> None:
    """An exponent alone is left to its line, unless it is on another."""
    bases = dict.fromkeys(base for base, _ in pairs)
    operators = [s for s in signs if s.text in BIG_OPERATORS or (s.text == UNKNOWN and width(s) > s.size)]
    for base in sorted(
        [*operators, *bases, *(sign for sign in signs if sign.text == UNKNOWN)],
        key=lambda word: (word.size, word not in operators, word.x0),
    ):
        if base in terms and not _spell_limits(terms, base, base in operators):
            with_scripts(terms, base, always=False)


def with_scripts(terms: Terms, base: Word, always: bool = True) -> Word:
    if not _BASE.search(base.text):
        return base
    em, extent = base.size, terms.extent(base)
    baseline = base.bottom - DESCENT * em
    line = terms.within(
        Rect(base.x1, base.top + em / 3, base.x1 + LONGEST_SCRIPT * em / 2, base.bottom - em / 3)
    )
    end = next(
        (w.x0 for w in line if w.size >= RAISED_SIZE * em and w.x0 > base.x1 - GAP * em > base.x0), np.inf
    )
    near = [word for word in _smaller(terms, base) if word.x0 < end]
    highs = [
        w for w in near if RAISED_BY * em < baseline - _baseline(w) < HIGHEST * em + base.top - extent.top
    ]
    lows = [
        w
        for w in near
        if LOWERED_BY * em < _baseline(w) - baseline < LOWEST * em + extent.bottom - base.bottom
    ]
    above = _row(terms, highs, base.x1, em)
    below = _row(terms, lows, base.x1, em) or (above and _row(terms, lows, above[-1].x1, em))
    if not (below or (above and always)):
        return base
    # The terms of a small fraction stand where scripts do.
    space = Rect(base.x1 - GAP * em, base.top, (below or above)[0].x1, base.bottom - DESCENT * em)
    if any(
        space.top < rule.top < space.bottom and space.x0 < rule.x0 < space.x1 < rule.x1 + GAP * em
        for rule in terms.rules
    ):
        return base
    return _merged(terms, base, below, above)


def _spell_limits(terms: Terms, sign: Word, is_operator: bool) -> bool:
    if not (is_operator or _TAKES_LIMIT.search(sign.text)):
        return False
    em, ink, near = sign.size, terms.extent(sign), _smaller(terms, sign)
    above = _centred([word for word in near if middle(word) < ink.top], sign)
    below = _centred([word for word in near if middle(word) > ink.bottom - DESCENT * em], sign)
    if not is_operator:
        if not (below and _CONDITION.search(_text(below))):
            return False
        above = above if len(sign.text) == 1 else []
    else:  # they may stand beside it, and an integral's lower one under its slant
        if below:  # a second condition
            floor = hull(below).bottom
            lower = _centred(
                terms.within(Rect(hull(below).x0 - em, floor, hull(below).x1 + em, floor + em / 2)), sign
            )
            below += lower if all(word.size < RAISED_SIZE * em for word in lower) else []
        beside = [word for word in near if ink.top - KERN * em < middle(word) < ink.bottom + KERN * em]
        beside = [word for word in beside if word not in below + above]
        above = above or _row(
            terms, [word for word in beside if middle(word) < middle(ink)], sign.x1, em, width(sign)
        )
        below = below or _row(
            terms, [word for word in beside if middle(word) > middle(ink)], sign.x1, em, width(sign)
        )
    if below or above:
        _merged(terms, sign, below, above, " ")
    return bool(below or above)


def _baseline(word: Word) -> float:
    return word.bottom - DESCENT * word.size


def _smaller(terms: Terms, base: Word) -> list[Word]:
    em, extent = base.size, terms.extent(base)
    reach = LONGEST_SCRIPT * em / 2
    box = Rect(
        base.x0 - reach, extent.top - LIMIT_REACH * em, base.x1 + reach, extent.bottom + LIMIT_REACH * em
    )
    return [
        w
        for w in terms.within(box)
        if SMALLEST_NEIGHBOUR * em < w.size < RAISED_SIZE * em and w.struck == base.struck
    ]


def _carries_on(left: Word, right: Word) -> bool:
    return (
        abs(_baseline(left) - _baseline(right)) < ASKEW * left.size
        and x_overlap(left, right) > -WIDEST_SPACE * left.size
    )


def _row(terms: Terms, words: list[Word], start: float, em: float, kern: float = 0.0) -> list[Word]:
    """The short line that begins there, with its own scripts."""
    row: list[Word] = []
    for word in words:
        begins = -max(KERN * em, 0.7 * kern) < word.x0 - start < GAP * em
        if (_carries_on(row[-1], word) if row else begins) and word in terms:
            row.append(with_scripts(terms, word))
    return row if sum(len(word.text.partition("<su")[0]) for word in row) <= LONGEST_SCRIPT else []


def _centred(words: list[Word], sign: Word) -> list[Word]:
    """It ends as far to the right as it begins to the left, since the next sign's limit may adjoin it."""
    centre = (sign.x0 + sign.x1) / 2
    row = sorted((w for w in words if x_overlap(w, sign) > 0), key=lambda w: abs(w.x0 + w.x1 - 2 * centre))[
        :1
    ]
    for word in words[::-1]:
        if row and word.x0 < row[0].x0 and _carries_on(word, row[0]):
            row.insert(0, word)
    for word in words:
        if (
            row
            and word not in row
            and row[-1].x0 - KERN * word.size < word.x0 < 2 * centre - row[0].x0 - width(word) / 2
            and _carries_on(row[-1], word)
        ):
            row.append(word)
    return row if row and abs(row[0].x0 + row[-1].x1 - 2 * centre) < 2 * OFF_CENTRE * sign.size else []


def closed_up(text: str) -> str:
    return _SPACE_BY_SIGN.sub("", text)


def _text(row: list[Word]) -> str:
    return ", ".join(closed_up(joined(own).text) for own in rows_of([TextLine([word]) for word in row]))


def _merged(terms: Terms, base: Word, below: list[Word], above: list[Word], after: str = "") -> Word:
    box = hull(parts := [base, *below, *above])
    text = base.text + scripts(_text(below), _text(above))
    following = terms.within(Rect(box.x1, base.top, box.x1 + base.size / 2, base.bottom)) if after else []
    end = min([box.x1, *(word.x0 - 0.35 * base.size for word in following if word not in parts)])
    return terms.merge(parts, base._replace(x0=min(base.x0, box.x0), x1=max(end, base.x0), text=text))
