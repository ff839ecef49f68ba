"""Rows of terms -> text, with the brackets and spaces that keep each term from its neighbours."""

import re

from chunkwright.ingest.notation import BIG_OPERATORS, RELATIONS, scripts
from chunkwright.ingest.pdf.formulas.rows import Row, Term, main_term
from chunkwright.ingest.pdf.formulas.terms import Kind, Terms, middle, on_axis
from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect, grown
from chunkwright.layout.lines import TextLine

# In ems.
ADJOINING = 0.6
SPACE = 0.35
FARTHEST_SIGN = 3.0
ON_AXIS = 3.5  # points, between a bar and the middle of a word beside it

OPERATORS = "+＋−－×÷±"
_FACTOR_FOLLOWS = re.compile(r"[(\[√∑∫\d]|(?:[^\W\d\u2e80-\uffff]|sin|cos|tan|log|ln|exp)(?![a-z])")
_RAISABLE = re.compile(rf"(?![{BIG_OPERATORS}]|.*[A-Za-z]{{3}}$).*[\w)>]")
_SPACE_BY_SIGN = re.compile(r"(?<=[+−=→∈≤≥≠×(\[⌊⌈⟨]) | (?=[+−=→∈≤≥≠×)\]⌋⌉⟩])")


def as_word(term: Term) -> Word:
    """With its scripts."""
    if not term.scripts:
        return term.word
    before, after = (scripts(*map(script_text, pair)) for pair in (term.before, (term.below, term.above)))
    return term.word._replace(x0=term.start, x1=term.end, text=before + term.word.text + after)


def row_text(row: Row) -> str:
    main, words = main_term(row).word, list(map(as_word, row))
    level = []
    for at, (term, word) in enumerate(zip(row, words, strict=True)):
        before, after = words[at - 1] if at else None, words[at + 1] if words[at + 1 :] else None
        level.append(_among(on_axis(word, middle(main), main.size), term.build.kind, before, after))
    return TextLine(level).marked


def script_text(row: Row) -> str:
    return _SPACE_BY_SIGN.sub("", row_text(row)) if row else ""


def neighbours(terms: Terms, box: Word | Rect, reach: float) -> tuple[Word | None, Word | None]:
    """The words before and after it on its axis. `reach` is in points."""
    axis = middle(box)
    near = terms.within(grown(box._replace(top=axis, bottom=axis), reach, ON_AXIS))
    level = [word for word in near if abs(middle(word) - axis) < word.size / 3 and word != box]
    before = (w for w in level[::-1] if w.x0 + w.x1 < 2 * box.x0 < 2 * (w.x1 + FARTHEST_SIGN * w.size))
    after = (w for w in level if 2 * (w.x0 - FARTHEST_SIGN * w.size) < 2 * box.x1 < w.x0 + w.x1)
    return next(before, None), next(after, None)


def set_in_lines(terms: Terms) -> None:
    """The outermost stacks take the size and the baseline of the words beside them."""
    for stack in sorted(terms.stacks(), key=lambda word: -word.size):
        kind, extent, slack = terms.build(stack)
        before, after = neighbours(terms, stack, 2 * FARTHEST_SIGN * stack.size)
        word = stack
        if slack and kind in ("fraction", "root", "fence"):
            model = max(filter(None, (before, after, stack)), key=lambda word: word.size)
            word = on_axis(stack, middle(model), model.size)
            word = word._replace(style=model.style) if kind == "fraction" else word
        terms.merge([stack], _among(word, kind, before, after), kind, slack, extent)


def _among(word: Word, kind: Kind, before: Word | None, after: Word | None) -> Word:
    em, text, x0, x1 = word.size, word.text, word.x0, word.x1
    adjoining = after if after and after.x0 - x1 < ADJOINING * em else None
    if kind == "fraction":
        if (before and before.text[-1] in "÷/√") or (adjoining and _is_factor(adjoining)):
            text = f"({text})"
        # A space apart from its neighbours: neither a gutter, nor fused with the 3 of 3½.
        if before and before.text[-1] not in "([":
            x0 = before.x1 + SPACE * em
        if after and after.text[0] in RELATIONS + OPERATORS:
            x1 = after.x0 - SPACE * em
    elif kind == "root" and text.startswith("<sup>") and before and _RAISABLE.fullmatch(before.text):
        text = f"({text})"  # or its degree would be a power
    if adjoining and (
        (kind == "operator" and len(text) > 1)
        or (kind == "root" and text[-1].isalnum() and adjoining.text[0].isalnum())
    ):
        x1 = max(x0, min(x1, adjoining.x0 - SPACE * em))
    return word._replace(x0=x0, x1=x1, text=text)


def _is_factor(word: Word) -> bool:
    return (word.style.italic and word.text[0].isalpha()) or _FACTOR_FOLLOWS.match(word.text) is not None
