"""What tall brackets hold: a matrix, a system of cases, or one tall term. Rows are parted by semicolons."""

import re
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from chunkwright.ingest.pdf.formulas.scripts import closed_up, with_scripts
from chunkwright.ingest.pdf.formulas.signs import CLOSERS, OPENERS, UNKNOWN
from chunkwright.ingest.pdf.formulas.terms import Terms, middle
from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect, grown, holds_centre, hull
from chunkwright.layout.lines import TextLine
from chunkwright.layout.text import EQUATION_NUMBER

# In ems.
SAME_HEIGHT = 0.15
LONGEST, TALLEST = 40.0, 20.0
NEXT_ROW = 0.55
NEXT_CELL = 0.45
FARTHEST_CONDITION = 4.0  # from the longest of the cases
ADJOINING = 1.5


class Fence(NamedTuple):
    opener: Word
    closer: Word | None
    inside: Rect


def find_fences(terms: Terms, signs: list[Word]) -> list[Fence]:
    fences: list[Fence] = []
    opened: list[Word] = []
    for sign in sorted(filter(terms.__contains__, signs), key=attrgetter("x0")):
        alike = (own for own in opened[::-1] if _is_pair(terms, own, sign))
        if sign.text in CLOSERS and (opener := next(alike, None)):
            opened.remove(opener)
            fences.append(Fence(opener, sign, _between(terms, opener, sign)))
        elif sign.text in OPENERS:
            opened.append(sign)
    return fences + [Fence(sign, None, _cases(terms, sign)) for sign in opened if sign.text in ("{", UNKNOWN)]


def _is_pair(terms: Terms, opener: Word, closer: Word) -> bool:
    left, right = terms.extent(opener), terms.extent(closer)
    return (
        abs(left.top - right.top) + abs(left.bottom - right.bottom) < 2 * SAME_HEIGHT * opener.size
        and closer.x0 - opener.x1 < LONGEST * opener.size
        and (opener.text in CLOSERS) == (closer.text in OPENERS)
    )


def _between(terms: Terms, opener: Word, closer: Word) -> Rect:
    """Of a bracket made of pieces only one may be text, but what it holds is drawn before its fellow."""
    ink = terms.extent(opener)
    inside = Rect(opener.x1, ink.top, closer.x0, ink.bottom)
    column = grown(inside, 0, TALLEST * opener.size)
    held = [
        w for w in terms.within(column) if opener.order < w.order < closer.order and holds_centre(column, w)
    ]
    box = hull([inside, *held])
    return inside._replace(top=box.top, bottom=box.bottom)


def _cases(terms: Terms, brace: Word) -> Rect:
    """They end at a wide gap, at the formula's number, or at what was drawn with another column."""
    em, ink = brace.size, terms.extent(brace)
    left = terms.within(
        Rect(ink.x0 - ADJOINING * em, ink.top - TALLEST * em, ink.x0, ink.bottom + TALLEST * em)
    )
    for word in left:  # it is as long below their line as above
        if word.order == brace.order - 1 and word.x1 < ink.x1:
            ink = hull(
                [ink, ink._replace(top=2 * middle(word) - ink.bottom, bottom=2 * middle(word) - ink.top)]
            )
    level = terms.within(ink._replace(x0=ink.x1, x1=ink.x1 + LONGEST * em))
    end, held = ink.x1, [brace]
    for word in (word for word in level if word.x0 + word.x1 > 2 * ink.x1):
        is_near = min(abs(word.order - other.order) for other in held) < len(level)
        is_apart = word.x0 - end > NEXT_CELL * em
        if word.x0 - end > FARTHEST_CONDITION * em or (
            is_apart and (not is_near or EQUATION_NUMBER.fullmatch(word.text))
        ):
            break
        end = max(end, word.x1)
        held.append(word)
    return ink._replace(x0=ink.x1, x1=end)


def spell_fence(terms: Terms, fence: Fence) -> None:
    opener, closer, inside = fence
    signs = [sign for sign in (opener, closer) if sign]
    for word in terms.within(inside):
        if word in terms and word not in signs and holds_centre(inside, word):
            with_scripts(terms, word)
    held = [word for word in terms.within(inside) if holds_centre(inside, word) and word not in signs]
    if not held:
        return
    rows: list[list[Word]] = []
    for word in sorted(held, key=middle):
        if not rows or middle(word) - middle(rows[-1][-1]) > NEXT_ROW * word.size:
            rows.append([])
        rows[-1].append(word)
    if len(rows) == 1 and not closer:
        return
    is_matrix = len(rows) > 1 and closer is not None
    text = "; ".join(_row_text(sorted(row, key=attrgetter("x0")), is_matrix) for row in rows)
    em = max(word.size for word in (opener, *held))
    axis = middle(inside) if len(rows) > 1 else middle(max(held, key=attrgetter("size")))
    box = Rect(opener.x0, axis - em / 2, closer.x1 if closer else inside.x1, axis + em / 2)
    text = opener.text + re.sub("[,;，；]; ", "; ", text) + (closer.text if closer else "")
    whole = Word(*box, text, em, held[0].style, opener.spaced, order=opener.order)
    with_scripts(terms, terms.merge([*signs, *held], whole))


def _row_text(row: list[Word], is_matrix: bool) -> str:
    """In a matrix, a space is left only between cells."""
    if not is_matrix:
        return TextLine(row).marked
    cuts = [at for at, (a, b) in enumerate(pairwise(row), 1) if b.x0 - a.x1 > NEXT_CELL * a.size]
    return " ".join(
        closed_up(TextLine(row[start:end]).marked) for start, end in pairwise([0, *cuts, len(row)])
    )
