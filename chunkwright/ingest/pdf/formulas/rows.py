"""Words -> rows of terms, each with its scripts, which are rows again.

From the left, each word takes the place that fits it best: next in a row, or first in a script.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter

from chunkwright.ingest.pdf.formulas.terms import Build, Terms, middle
from chunkwright.layout.content import DESCENT, Word
from chunkwright.layout.geometry import Rect, hull, width, x_overlap
from chunkwright.layout.lines import RAISED_BY, RAISED_SIZE, SMALLEST_NEIGHBOUR

# In the ems of a base.
LOWERED_BY = 0.05
KERN, GAP = 0.4, 0.2  # by which a script may begin before and after its end
STACK_GAP = 0.45  # a fraction has a margin of its own
USUAL_RISE, USUAL_DROP = 0.35, 0.3  # of a script's axis
LEAST_BESIDE = 0.1  # of a script's height is level with its base
# In the ems of a row.
ASKEW = 0.16
OFF_AXIS = 0.12  # a script that has no true baseline is further
WIDEST_SPACE, WIDEST_BY_STACK = 0.55, 1.0
MARK_SLACK = 0.28  # a bracket or a comma may be enlarged, or from a font with another baseline
SAME_LINE = 0.4
AXIS = 0.26  # above the baseline
SMALL_TERMS = 0.58  # those of a fraction in a line of text are larger
LEAST_SIZE = 0.66  # of the formula's; the scripts of type as small as this shrink no further
# What a place costs, where one at the very edge of a row's axis costs 1.
SCRIPT_COST, OTHER_SIZE_COST, SAME_SIZE_COST, STAGGER_COST = 0.45, 0.9, 0.15, 0.5
MOST_ROUNDS = 4
DEEPEST = 40  # scripts of scripts; a stair of small words is none
MOST_WORDS = 600  # more are no formula, and would be slow
LONGEST_PRESCRIPT = 6  # characters

_BASE = re.compile(r"(?:[^\W_]|[)\]}）|‖∣∥⟩〉\u232a⌋⌉′'*>∂∇\u0300-\u036f\ufffd])$")
_PUNCTUATION = ",.;:，．；："
_MARK = re.compile(rf"[()\[\]{{}}（）［］|‖∣∥⟨⟩〈〉\u2329\u232a⌊⌋⌈⌉{_PUNCTUATION}]")


@dataclass(eq=False)
class Term:
    word: Word
    build: Build
    depth: int = 0
    below: "Row" = field(default_factory=list)
    above: "Row" = field(default_factory=list)
    before: "tuple[Row, Row]" = field(default_factory=lambda: ([], []))  # its prescripts: lower and upper

    @property
    def scripts(self) -> "Row":
        return [*self.before[0], *self.before[1], *self.below, *self.above]

    @property
    def end(self) -> float:
        return max([self.word.x1, *(row[-1].end for row in (self.below, self.above) if row)])

    @property
    def start(self) -> float:
        return min([self.word.x0, *(row[0].start for row in self.before if row)])


Row = list[Term]


def every_term(row: Row) -> Iterator[Term]:
    for term in row:
        yield term
        yield from every_term(term.scripts)


def words_of(row: Row) -> list[Word]:
    return [term.word for term in every_term(row)]


def extent_of(row: Row) -> Rect:
    return hull([term.build.extent for term in every_term(row)])


def main_term(row: Row) -> Term:
    """The one that tells the row's axis and size best."""
    return max(row, key=lambda term: (-term.build.slack, term.word.size))


def takes_scripts(word: Word, build: Build) -> bool:
    return build.kind == "operator" or (build.kind != "fraction" and _BASE.search(word.text) is not None)


def read_lines(terms: Terms, words: Sequence[Word], em: float) -> list[Row]:
    """From the top, with the rows that share an axis as one. `em` is the size of the formula."""
    lines: list[Row] = []
    for row in sorted(read_rows(terms, words, em), key=lambda row: middle(main_term(row).word)):
        own, last = main_term(row).word, main_term(lines[-1] if lines else row).word
        if lines and middle(own) - middle(last) < SAME_LINE * max(own.size, last.size):
            lines[-1] = sorted(lines[-1] + row, key=attrgetter("start"))
        else:
            lines.append(row)
    return lines


def nearest_line(lines: list[Row], height: float) -> Row:
    """With any script beside it that has found no base."""
    line = min(lines, key=lambda line: min(abs(edge - height) for edge in extent_of(line)[1::2]))
    box = extent_of(line)
    own = (other for other in lines if other is line or box.top < middle(main_term(other).word) < box.bottom)
    return sorted((term for other in own for term in other), key=attrgetter("start"))


def read_rows(terms: Terms, words: Sequence[Word], em: float) -> list[Row]:
    """Those that are no scripts."""
    if len(words) > MOST_WORDS:
        return []
    builds = {word: _build(terms, word) for word in sorted(words, key=attrgetter("x0"))}
    reaches = {word: build.extent for word, build in builds.items()}
    for _ in range(MOST_ROUNDS):
        rows = _placed(builds, reaches, LEAST_SIZE * em)
        # A tall script stands far from its base, which shows only once its whole row is known.
        taller = {row[0].word: hull([reaches[row[0].word], extent_of(row)]) for row in rows[1:]}
        if all(reach[1::2] == reaches[word][1::2] for word, reach in taller.items()):
            break
        reaches |= taller
    return _with_prescripts(rows)


def _build(terms: Terms, word: Word) -> Build:
    build = terms.build(word)
    is_mark = build.kind == "word" and _MARK.fullmatch(word.text)
    return build._replace(slack=MARK_SLACK) if is_mark else build


def _placed(builds: dict[Word, Build], reaches: dict[Word, Rect], least: float) -> list[Row]:
    rows: list[Row] = []
    unfinished: list[Row] = []
    for word, build in builds.items():
        term = Term(word, build)
        places = [
            (cost, row, row[-1].depth) for row in unfinished if (cost := _cost_as_next(row, term)) is not None
        ]
        for *_, base in unfinished:
            places += [
                (*place, base.depth + 1) for place in _places_as_script(base, term, reaches[word], least)
            ]
        if places:
            _, row, term.depth = min(places, key=itemgetter(0))
        else:
            rows.append(row := [])
        if row:  # the scripts of the term before it are over
            over = set(every_term(row[-1].scripts))
            unfinished = [other for other in unfinished if other[-1] not in over]
        else:
            unfinished.append(row)
        row.append(term)
    return rows


def _cost_as_next(row: Row, term: Term) -> float | None:
    last, main = row[-1], main_term(row)
    em, slack = max(main.word.size, term.word.size), max(main.build.slack, term.build.slack)
    if slack:
        askew = abs(axis(term) - axis(main)) / (slack * em)
    else:
        is_alike = min(main.word.size, term.word.size) > RAISED_SIZE * em
        askew = abs(baseline(term.word) - baseline(main.word)) / (
            (ASKEW if is_alike else 2 * LOWERED_BY) * em
        )
    is_plain = not last.scripts and last.build.kind == term.build.kind == "word"
    if askew > 1 or not -KERN < (term.word.x0 - last.end) / em < (
        WIDEST_SPACE if is_plain else WIDEST_BY_STACK
    ):
        return None
    smaller, larger = sorted((main, term), key=lambda each: each.word.size)
    # A fraction's terms may be smaller than its row, and a sign larger, but a word's size is its row's.
    least = RAISED_SIZE if not smaller.build.slack or smaller.build.kind == "word" else SMALL_TERMS
    is_enlarged = larger.build.slack > 0 and larger.build.kind in ("word", "sign", "operator")
    is_unlike = smaller.word.size < least * larger.word.size and not (is_enlarged and askew < 0.5)
    return askew**2 + OTHER_SIZE_COST * is_unlike


def _places_as_script(base: Term, term: Term, reach: Rect, least: float) -> list[tuple[float, Row]]:
    em, word = base.word.size, term.word
    is_smaller = word.size < RAISED_SIZE * em
    # Brackets around a fraction have the size of its terms.
    may_be_as_large = em < least or (0 < base.build.slack < MARK_SLACK and base.build.kind != "fraction")
    may_be_as_large &= word.text[0] not in _PUNCTUATION
    if not (is_smaller or (may_be_as_large and word.size * RAISED_SIZE < em) or _is_enlarged(term, em)):
        return []
    if not (side := _side(base, term, reach)) or not takes_scripts(base.word, base.build):
        return []
    row = base.above if side < 0 else base.below
    kern = max(KERN * em, 0.7 * width(base.word) * (base.build.kind == "operator"))  # an integral leans
    widest = (
        GAP if term.build.kind == base.build.kind == "word" and not base.build.slack else STACK_GAP
    ) * em
    gaps = [(word.x0 - base.word.x1, 0.0), (word.x0 - base.end, STAGGER_COST)]
    costs = [extra + abs(gap) / em for gap, extra in gaps if -kern < gap < widest]
    if row or base.depth >= DEEPEST or not costs or word.x0 + word.x1 < base.word.x0 + base.word.x1:
        return []
    offset = abs(middle(word) - middle(base.word)) / em
    unusual = (
        0
        if base.build.kind != "word" or term.build.kind != "word"
        else abs(offset - (USUAL_RISE if side < 0 else USUAL_DROP))
    )
    return [(SCRIPT_COST + min(costs) + unusual + SAME_SIZE_COST * (not is_smaller), row)]


def _is_enlarged(term: Term, em: float) -> bool:
    """A sign's size says little of its row's."""
    return term.build.kind in ("sign", "operator") and term.word.size <= em


def _side(base: Term, term: Term, reach: Rect) -> int:
    """-1 where it is raised and 1 where it is lowered, if it is still beside the base."""
    em, extent = base.word.size, base.build.extent
    if term.word.size < SMALLEST_NEIGHBOUR * em and not term.build.slack:
        return 0
    if base.build.slack or term.build.slack:
        drop = (axis(term) - axis(base)) / em
        side = (drop > OFF_AXIS) - (drop < -OFF_AXIS)
    else:
        drop = (baseline(term.word) - baseline(base.word)) / em
        side = (drop > LOWERED_BY) - (drop < -RAISED_BY)
    # The em square of a plain word is taller than its ink.
    spare = (DESCENT / 2 if base.build.kind == "word" and side < 0 else 0) + LEAST_BESIDE
    return side if min(reach.bottom - extent.top, extent.bottom - reach.top) > spare * em else 0


def _with_prescripts(rows: list[Row]) -> list[Row]:
    """A short row that has found no base before it, and ends at a letter: ₂F₁, or an isotope's numbers."""
    short = [row for row in rows if sum(len(word.text) for word in words_of(row)) <= LONGEST_PRESCRIPT]
    letters = (
        [term for row in rows for term in every_term(row) if term.word.text[0].isalpha()] if short else []
    )
    for base in letters:
        em, found = base.word.size, {}
        for row in short:
            main, box = main_term(row), extent_of(row)
            is_near = base.word.x0 - em < box.x1 < base.word.x0 + GAP * em
            if is_near and main.word.size < RAISED_SIZE * em and any(map(str.isalnum, main.word.text)):
                found[_side(base, main, box)] = row
        lower, upper = found.get(1, []), found.get(-1, [])
        if lower and upper and x_overlap(extent_of(lower), extent_of(upper)) <= 0:
            lower, upper = (lower, []) if lower[-1].end > upper[-1].end else ([], upper)
        if (lower or upper) and extent_of(lower + upper).x1 > base.word.x0 - GAP * em:
            base.before = lower, upper
            rows, short = ([row for row in each if row not in base.before] for each in (rows, short))
    return rows


def axis(term: Term) -> float:
    return middle(term.word) if term.build.slack else baseline(term.word) - AXIS * term.word.size


def baseline(word: Word) -> float:
    return word.bottom - DESCENT * word.size
