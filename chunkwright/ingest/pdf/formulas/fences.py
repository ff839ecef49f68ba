"""What tall brackets hold: a matrix, a system of cases, or one tall term. Rows are parted by semicolons."""

import re
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from chunkwright.ingest.notation import choice
from chunkwright.ingest.pdf.formulas.pieces import SIGN_SLACK
from chunkwright.ingest.pdf.formulas.rows import OFF_AXIS, Row, axis, extent_of, main_term, read_lines
from chunkwright.ingest.pdf.formulas.signs import CLOSERS, OPENERS, TALL, UNKNOWN
from chunkwright.ingest.pdf.formulas.spelling import neighbours, row_text, script_text
from chunkwright.ingest.pdf.formulas.terms import Terms, middle, on_axis
from chunkwright.ingest.pdf.text.styles import EXTENSION_FONT
from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect, grown, height, holds_centre, hull
from chunkwright.layout.lines import RAISED_SIZE
from chunkwright.layout.text import EQUATION_NUMBER

# In ems.
SAME_HEIGHT = 0.15
LONGEST, TALLEST = 40.0, 20.0
NEXT_CELL = 0.45
FARTHEST_CONDITION = 4.0  # from the longest of the cases
ADJOINING = 1.5
# Between the baselines of a binomial's terms, as TeX and the fonts that follow it set them. The rows of a
# matrix are about 1.2 apart, and those of a small one under 0.9.
BINOMIAL_PITCH, SAME_PITCH, SMALL_BINOMIAL_PITCH = 1.362, 0.018, 1.0
BINOMIAL_MARGIN = 0.3

# Other programs space both by the heights of the terms. A browser's fonts may have no names.
_SET_BY_RULE = re.compile(f"{EXTENSION_FONT.pattern}|math|^cmr|^$")
_SPACE_IN_CELL = re.compile(r"(?<![^\W\d]{2})(?<!>) (?![^\W\d]{2}|\d)")  # but not that of sin x, or of 3 1/2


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
    braces = (sign for sign in opened if sign.text in ("{", UNKNOWN) and not _is_closed(terms, sign))
    return fences + [Fence(sign, None, _cases(terms, sign)) for sign in braces]


def _is_closed(terms: Terms, brace: Word) -> bool:
    """By an ordinary one on its baseline."""
    line = terms.within(brace._replace(x0=brace.x1, x1=brace.x1 + LONGEST * brace.size))
    return any("}" in word.text and word.bottom == brace.bottom for word in line)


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


def spell_fence(terms: Terms, fence: Fence, em: float) -> None:
    opener, closer, inside = fence
    signs = [sign for sign in (opener, closer) if sign]
    held = [word for word in terms.within(inside) if holds_centre(inside, word) and word not in signs]
    lines = read_lines(terms, held, em)
    if not lines or (len(lines) == 1 and not closer):
        return
    main = main_term([term for line in lines for term in line])
    ink = terms.extent(opener)
    is_raised = (
        main.word.size < RAISED_SIZE * opener.size and middle(ink) - axis(main) > OFF_AXIS * opener.size
    )
    if len(lines) == 1 and is_raised and height(ink) < TALL * opener.size:
        return  # a note's mark, in brackets that stand on the line
    whole = opener._replace(x1=closer.x1 if closer else inside.x1, style=held[0].style)
    if len(lines) == 1:
        text, slack = row_text(lines[0]), main.build.slack
        whole = on_axis(whole, middle(main.word), main.word.size)
    else:
        text, slack = _rows_text(fence, lines), SIGN_SLACK
        is_level = any(
            word and word not in held for word in neighbours(terms, opener, ADJOINING * opener.size)
        )
        whole = on_axis(whole, middle(opener if is_level else inside), max(main.word.size, opener.size))
    whole = whole._replace(text=opener.text + text + (closer.text if closer else ""))
    terms.merge([*signs, *held], whole, "fence", slack)


def _rows_text(fence: Fence, lines: list[Row]) -> str:
    """In a matrix, a space is left only between cells."""
    if not fence.closer:
        return re.sub("[,;，；]; ", "; ", "; ".join(map(row_text, lines)))
    rows = [[_SPACE_IN_CELL.sub("", script_text(cell)) for cell in _cells(line)] for line in lines]
    if (fence.opener.text, fence.closer.text, *map(len, rows)) == ("(", ")", 1, 1) and _is_binomial(
        fence, *lines
    ):
        return choice(rows[0][0], rows[1][0])
    return re.sub("[,;，；]; ", "; ", "; ".join(map(" ".join, rows)))


def _cells(line: Row) -> list[Row]:
    widest = NEXT_CELL * main_term(line).word.size
    cuts = [at for at, (a, b) in enumerate(pairwise(line), 1) if b.start - a.end > widest]
    return [line[start:end] for start, end in pairwise([0, *cuts, len(line)])]


def _is_binomial(fence: Fence, upper: Row, lower: Row) -> bool:
    """Its terms are set as a fraction's are, where a column's are set as lines."""
    top, bottom = main_term(upper), main_term(lower)
    em = max(top.word.size, bottom.word.size)
    pitch = (axis(bottom) - axis(top)) / em
    if not _SET_BY_RULE.search(fence.opener.style.font):
        return False
    if extent_of(upper + lower).x0 - fence.inside.x0 > BINOMIAL_MARGIN * em:
        return False
    if em < RAISED_SIZE * fence.opener.size:
        return pitch > SMALL_BINOMIAL_PITCH
    return abs(pitch - BINOMIAL_PITCH) < SAME_PITCH
