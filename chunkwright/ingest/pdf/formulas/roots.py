"""Roots: a sign with any degree, and the line under its bar."""

from chunkwright.ingest.notation import root
from chunkwright.ingest.pdf.formulas.rows import main_term, nearest_line, read_lines, words_of
from chunkwright.ingest.pdf.formulas.spelling import row_text, script_text
from chunkwright.ingest.pdf.formulas.terms import Terms, middle, on_axis
from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect, holds_centre, hull
from chunkwright.layout.lines import RAISED_SIZE

JOINT = 1.0  # points
# In ems.
OVERHANG = 0.3
SHALLOWEST = 0.9  # from its bar down
TALLEST = 12.0
WIDEST_DEGREE = 2.0


def find_roots(terms: Terms, bars: list[Rect], signs: list[Word]) -> dict[Rect, Word]:
    """Each sign by its bar, which begins at its top right corner."""
    roots = {}
    for sign in signs:
        ink, reach = terms.extent(sign), OVERHANG * sign.size
        begun = (
            bar
            for bar in bars
            if abs(sign.x1 - bar.x0) < reach and ink.top - 2 * reach < bar.top < middle(ink)
        )
        if bar := min(begun, key=lambda bar: abs(bar.top - ink.top) + abs(bar.x0 - sign.x1), default=None):
            roots[bar] = sign
    return roots


def spell_root(terms: Terms, bar: Rect, sign: Word, em: float) -> None:
    ink = terms.extent(sign)
    inside = bar._replace(bottom=max(ink.bottom, bar.bottom + SHALLOWEST * sign.size))
    # Of a sign made of pieces only the top may be text, but a tall term begins just under the bar.
    column = terms.within(bar._replace(bottom=bar.bottom + TALLEST * sign.size))
    tall = [
        w for w in column if bar.x0 < w.x0 + JOINT and terms.extent(w).top < bar.bottom + OVERHANG * sign.size
    ]
    inside = inside._replace(bottom=max([inside.bottom, *(middle(word) + word.size / 4 for word in tall)]))
    floors = (
        r.top for r in terms.rules if middle(ink) < r.top and r.x0 < sign.x0 + JOINT < bar.x1 < r.x1 + JOINT
    )
    inside = inside._replace(bottom=min([inside.bottom, *floors]))
    under = [word for word in terms.within(inside) if word != sign and holds_centre(inside, word)]
    if sign not in terms or not (lines := read_lines(terms, under, em)):
        return
    line = nearest_line(lines, bar.bottom)
    main, under = main_term(line), words_of(line)
    degree = _degree(
        terms,
        sign,
        hull([ink, inside._replace(x0=ink.x0, x1=ink.x1)]),
        max(main.word.size, RAISED_SIZE * sign.size),
    )
    text = root("".join(map(script_text, read_lines(terms, degree, em))), row_text(line))
    box = hull([ink, bar, *map(terms.extent, under + degree)])
    whole = on_axis(sign, middle(main.word), main.word.size)
    whole = whole._replace(x0=min(sign.x0, box.x0), x1=box.x1, text=sign.text[:-1] + text)

    terms.merge([sign, *degree, *under], whole, "root", main.build.slack, box)
    terms.rules[:] = [rule for rule in terms.rules if rule != bar]


def _degree(terms: Terms, sign: Word, ink: Rect, largest: float) -> list[Word]:
    """It stands over the sign's hook, which the exponent of a factor before it does not."""
    em = sign.size
    hook = Rect(ink.x0 - WIDEST_DEGREE * em, ink.top - em / 4, ink.x1, middle(ink) + em / 4)
    small = [w for w in terms.within(hook) if w != sign and w.size <= largest and w.x1 < ink.x1]
    degree = [word for word in small if word.x1 > ink.x0 + em / 8][-1:]
    for word in small[::-1]:
        is_level = degree and word not in degree and abs(word.bottom - degree[0].bottom) < JOINT / 2
        if is_level and abs(degree[0].x0 - word.x1) < word.size / 8 and word.size == degree[0].size:
            degree.insert(0, word)
    return degree
