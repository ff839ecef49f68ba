"""Subscripts and exponents in a line of text, where small print beside a word may be something else."""

from collections.abc import Sequence

import numpy as np

from chunkwright.ingest.pdf.formulas.rows import (
    GAP,
    KERN,
    LOWERED_BY,
    STACK_GAP,
    Row,
    Term,
    baseline,
    every_term,
    extent_of,
    main_term,
    read_rows,
    words_of,
)
from chunkwright.ingest.pdf.formulas.spelling import OPERATORS, as_word
from chunkwright.ingest.pdf.formulas.terms import Terms, middle
from chunkwright.ingest.pdf.graphics.geometry import Floats, ranges
from chunkwright.layout.content import DESCENT, Word
from chunkwright.layout.geometry import Rect, grown, x_overlap
from chunkwright.layout.lines import RAISED_BY, RAISED_SIZE

# In the ems of a base.
LOWEST, HIGHEST = 0.9, 0.9  # of the baseline of a limit, and of an exponent
LOWEST_ALONE, HIGHEST_ALONE = 0.5, 0.65
WIDEST, TALLEST = 16.0, 2.5  # to which its scripts reach
WIDEST_PRESCRIPT = 3.0
MOST_IN_BAND = 200  # words, so that a page of huge ones is not quadratic
LONGEST_SCRIPT = 24  # characters of plain words; more is a line of small print
FEWEST_IN_SUM = 3  # words


def script_pairs(words: Sequence[Word], boxes: Floats) -> list[tuple[Word, Word]]:
    """Words, with the smaller ones that meet their ends on another baseline, or stand under them."""
    x0, top, x1, bottom = boxes.T
    size = bottom - top
    baseline = bottom - DESCENT * size
    order = np.argsort(baseline)
    # Two bands, which are empty in plain prose.
    edges = baseline + np.array([[-HIGHEST], [-RAISED_BY], [LOWERED_BY], [LOWEST]]) * size
    edges = np.searchsorted(baseline[order], edges)
    first, count = edges[::2].ravel(), (edges[1::2] - edges[::2]).ravel()
    count = np.minimum(count, MOST_IN_BAND)
    base, other = np.repeat(np.tile(np.arange(len(size)), 2), count), order[ranges(first, count)]
    near = (size[other] < RAISED_SIZE * size[base]) & (x0[other] < x1[base] + GAP * size[base])
    base, other = base[near], other[near]
    is_lower = baseline[other] > baseline[base]
    found = x1[other] > x1[base] - np.where(is_lower, 1.5, KERN) * size[base]
    found |= is_lower & (x0[other] < x0[base]) & (x1[other] > x0[base] - size[base] / 2)
    return [(words[b], words[o]) for b, o in zip(base[found].tolist(), other[found].tolist(), strict=True)]


def spell_scripts(terms: Terms, pairs: list[tuple[Word, Word]]) -> None:
    """From the largest base, since its scripts may have their own."""
    bases = [*(base for base, _ in pairs), *(stacks := terms.stacks())]
    for stack in stacks:  # it may be in a script itself, and have pushed that far from its base
        extent = grown(terms.extent(stack), 0, stack.size)
        near = terms.within(extent._replace(x0=stack.x0 - WIDEST / 2 * stack.size, x1=stack.x0))
        bases += [word for word in near if stack.size < RAISED_SIZE * word.size]
    for base in sorted(dict.fromkeys(bases), key=lambda word: (-_row_size(terms, word), word.x0)):
        if base in terms:
            _spell(terms, base)


def _row_size(terms: Terms, word: Word) -> float:
    """Brackets around a small fraction are as large as their line, which its terms are not."""
    kind, _, slack = terms.build(word)
    return word.size / RAISED_SIZE**2 if slack and kind in ("fence", "root") else word.size


def _spell(terms: Terms, base: Word) -> None:
    small = _smaller(terms, base)
    if not small or (terms.build(base).kind == "word" and _are_note_marks(terms, small, base)):
        return
    rows = read_rows(terms, [base, *small], base.size)
    term = next((term for row in rows for term in row if term.word == base), None)
    if term is None:
        return
    term.below, term.above = (
        row if _may_be_script(terms, term, row) else [] for row in (term.below, term.above)
    )
    if not (term.before[0] and _may_be_script(terms, term, term.before[0])):
        term.before = [], []
    # A plain exponent is left to its line, where it may be a note's mark.
    if (
        term.below
        or term.before[0]
        or (term.above and (term.build.kind != "word" or not _is_plain(term.above)))
    ):
        terms.merge(words_of([term]), as_word(term), term.build.kind, term.build.slack)


def _smaller(terms: Terms, base: Word) -> list[Word]:
    """Between the words of full size on its line."""
    em, extent, size = base.size, terms.extent(base), RAISED_SIZE * _row_size(terms, base)
    left, right = base.x0 - WIDEST_PRESCRIPT * em, base.x1 + WIDEST * em
    for word in terms.within(Rect(left, base.top + em / 3, right, base.bottom - em / 3)):
        if word.size >= size and word.x0 > max(base.x0, base.x1 - GAP * em):
            right = min(right, word.x0)
        elif word.size >= size and word.x1 < min(base.x1, base.x0 + GAP * em):
            left = max(left, word.x1)
    near = terms.within(Rect(left, extent.top - TALLEST * em, right, extent.bottom + TALLEST * em))
    return [
        word
        for word in near
        if word.size < size
        and word != base
        and word.struck == base.struck
        and 2 * left < word.x0 + word.x1 < 2 * right
    ]


def _are_note_marks(terms: Terms, small: list[Word], base: Word) -> bool:
    """Which most small words are, and which need no further look."""
    near = [word for word in small if abs(middle(word) - middle(base)) < base.size]
    return (
        all(terms.build(word).kind == "word" and word.text not in OPERATORS for word in small)
        and all(word.bottom == near[0].bottom < base.bottom - RAISED_BY * base.size for word in near)
        and len({word.size for word in small}) == 1
    )


def _is_plain(row: Row) -> bool:
    is_sum = len(row) >= FEWEST_IN_SUM and any(term.word.text in OPERATORS for term in row[1:])
    return not is_sum and not any(
        term.scripts
        or "<su" in term.word.text
        or term.build.kind in ("fraction", "root")
        or (term.build.kind == "fence" and term.build.slack)
        for term in row
    )


def _may_be_script(terms: Terms, base: Term, row: Row) -> bool:
    if not row or sum(len(t.word.text) for t in row if t.build.kind == "word") > LONGEST_SCRIPT:
        return False
    if not (base.below and base.above) and base.build.kind == "word" and _is_plain(row):
        drop = (baseline(main_term(row).word) - baseline(base.word)) / base.word.size
        if not -HIGHEST_ALONE < drop < LOWEST_ALONE:  # nothing has pushed it there, so it is another line's
            return False
    # The terms of a small fraction that was not read stand where scripts do.
    box, word = extent_of(row), base.word
    return len(list(every_term(row))) > len(row) or not any(
        word.top < rule.top < word.bottom - DESCENT * word.size
        and x_overlap(rule, box) > 0
        and x_overlap(rule, word) < STACK_GAP * word.size / 2
        and rule.x1 - rule.x0 > rule.bottom - rule.top
        for rule in terms.rules
    )
