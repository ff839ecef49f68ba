"""The limits that stand over and under a sum, or under a word such as lim."""

import re

from chunkwright.ingest.notation import scripts
from chunkwright.ingest.pdf.formulas.rows import Row, extent_of, main_term, read_rows, words_of
from chunkwright.ingest.pdf.formulas.spelling import script_text
from chunkwright.ingest.pdf.formulas.terms import Terms, middle
from chunkwright.layout.content import DESCENT, Word
from chunkwright.layout.geometry import Rect, hull, x_overlap
from chunkwright.layout.lines import RAISED_SIZE

# In the ems of the sign.
REACH = 0.9  # from it to the middle of a limit
NEXT_REACH = 0.5  # from a condition to the middle of a second one
WIDEST = 12.0  # to either side
OFF_CENTRE = 0.3
SMALLEST = 0.3

TAKES_LIMIT = re.compile(r"(?:lim|max|min|sup|inf|^[ΣΠ])$")
_CONDITION = re.compile(r"[→∈=<>≤≥≠]|^\w$")


def spell_limits(terms: Terms, sign: Word) -> None:
    """Limits that stand beside it are scripts like any other."""
    if sign not in terms:
        return
    kind, ink, slack = terms.build(sign)
    em = sign.size
    above = _limit(terms, sign, ink.top, ink.top - REACH * em)
    below = _limit(terms, sign, ink.bottom - DESCENT * em, ink.bottom + REACH * em)
    further: Row = []
    if kind != "operator":
        if not _CONDITION.search(script_text(below)):
            return
        above = above if len(sign.text) == 1 else []
    elif below:
        floor = main_term(below).word.bottom
        further = _limit(terms, sign, floor, floor + NEXT_REACH * em)
    if below or above:
        parts = [sign, *words_of(below + further + above)]
        text = sign.text + scripts(
            ", ".join(map(script_text, filter(None, (below, further)))), script_text(above)
        )
        box = hull(parts)
        terms.merge(parts, sign._replace(x0=box.x0, x1=box.x1, text=text), "operator", slack)


def _limit(terms: Terms, sign: Word, edge: float, farthest: float) -> Row:
    """The row of smaller words between those heights that is centred on the sign."""
    em, centre, (top, bottom) = sign.size, (sign.x0 + sign.x1) / 2, sorted((edge, farthest))
    near = terms.within(
        Rect(centre - WIDEST * em, top - DESCENT * em, centre + WIDEST * em, bottom + DESCENT * em)
    )
    small = [word for word in near if word.size < RAISED_SIZE * em and word.struck == sign.struck]
    size = max((w.size for w in small if x_overlap(w, sign) > 0 and top < middle(w) < bottom), default=0.0)
    if size < SMALLEST * em:
        return []
    small = [word for word in small if word.size * RAISED_SIZE < size]
    found = []
    for row in read_rows(terms, small, em):
        main = main_term(row).word
        if top < middle(main) < bottom and (own := _centred(row, centre, em)):
            low, high = sorted((middle(sign), middle(main)))
            if not any(low < middle(rule) < high and rule.x0 < centre < rule.x1 for rule in terms.rules):
                found.append(own)
    return min(found, key=lambda row: abs(middle(main_term(row).word) - edge), default=[])


def _centred(row: Row, centre: float, em: float) -> Row:
    """Its longest start that is so, since the next sign's limit may adjoin it."""
    offsets = [abs(extent_of(row[:end]).x1 + row[0].start - 2 * centre) for end in range(1, len(row) + 1)]
    return row[: offsets.index(min(offsets)) + 1] if min(offsets) < 2 * OFF_CENTRE * em else []
