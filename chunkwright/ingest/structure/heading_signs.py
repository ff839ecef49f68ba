"""Which lines are headings on their face, by their style, their label or their look."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.ingest.structure.lines import (
    CODE,
    LINK,
    LONGEST_HEADING,
    StyledLine,
    body_look,
    is_sentence,
    is_short_line,
)
from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.captions import introduces_table
from chunkwright.model.han import HAN_NUMERALS
from chunkwright.model.numbering import Label, Rank, heading_label, label_numbers
from chunkwright.outline import Look
from chunkwright.outline.series import MAY_BE_NUMBERED, numberings
from chunkwright.outline.wording import is_title_like

Labels = Sequence[Label | None]

ANNEX = re.compile(
    rf"附[件录]\s*[\d{HAN_NUMERALS}]*\s*[:：]?|(?i:annex|appendix|schedule|exhibit)\s+(?:\d+|[A-Z]|[IVX]+)"
)
_LARGE = 1.15  # times the size of the text
_CLOSING_PART = re.compile(rf"附\s*则$|(?:{ANNEX.pattern})(?![A-Za-z])")
_UNNUMBERED_PART = re.compile(r"序言|前言|总则|附则")
# A field of a form, a remark in brackets, a bullet, a date under a signature, or a figure's caption.
_NOT_A_HEADING = re.compile(r"[：:]|^[（(\[•◦▪☐☒☑]|^[\d\W年月日]*$|__|^(?:图|Fig(?:ure|\.)) ?\d")


def may_head(line: StyledLine) -> bool:
    return line.block.kind in ("heading", "paragraph", "list_item") and line.style not in (
        "title",
        "subtitle",
        CODE,
    )


def line_labels(lines: Sequence[StyledLine]) -> list[Label | None]:
    return [
        heading_label(line.block.text) if MAY_BE_NUMBERED.match(line.block.text) and may_head(line) else None
        for line in lines
    ]


def is_prose_in_heading_style(block: Block) -> bool:
    """Typists give whole paragraphs a heading's style for the sake of its font or its numbering."""
    text = block.text
    is_english_sentence = len(text) > LONGEST_HEADING and text.endswith((".", ";", ":"))
    return text.endswith(("。", "；")) or is_english_sentence or len(text) > 3 * LONGEST_HEADING


def labelled_headings(lines: Sequence[StyledLine], labels: Labels) -> set[int]:
    """The places of those that are headings whatever else the document holds."""
    body = body_look(lines)

    def is_heading(place: int, line: StyledLine) -> bool:
        if not (label := labels[place]):
            return _is_unnumbered_part(line)
        if label.rank >= Rank.DECIMAL or is_sentence(label.rest):
            return False
        if label.rank == Rank.ARTICLE:
            return _stands_out(line.look, body) and _rank(labels, place + 1) != Rank.ARTICLE
        is_marked = line.look.centred or line.look.bold or _stands_over_article(labels, place)
        return label.rank < Rank.ARTICLE or is_marked

    return {
        place
        for place, line in enumerate(lines)
        if line.style == "annex" or (is_short_line(line.block) and may_head(line) and is_heading(place, line))
    }


def prominent_lines(lines: Sequence[StyledLine]) -> set[int]:
    """The places of short lines that are bolder or larger than the text. One alone is emphasis."""
    body, places = body_look(lines), set()
    for place, line in enumerate(lines[:-1]):
        if not (_stands_out(line.look, body) and may_head(line)) or line.block.level or line.style == LINK:
            continue
        text, below = INLINE_MARK.sub("", line.block.text), lines[place + 1]
        if numbering := next(numberings(text), None):
            title, after = (
                text[numbering.length :].removesuffix("."),
                next(numberings(below.block.text), None),
            )
            is_listed = after and after.scheme == numbering.scheme and numbering.rank > Rank.ARTICLE
            is_heading = not is_listed and (
                _is_title(title, line.look, body) or (not title and numbering.rank <= Rank.ARTICLE)
            )
        else:
            is_heading = (
                (
                    below.look != line.look
                    or any(numberings(below.block.text))
                    or introduces_table(below.block.text)
                )
                and _is_title(text, line.look, body)
                and not (line.on_cover or _NOT_A_HEADING.search(text) or introduces_table(text))
            )
        if is_heading:
            places.add(place)
    return places if len(places) > 1 else set()


def _is_title(text: str, look: Look, body: Look) -> bool:
    """A sentence is set in bold for emphasis, but seldom in large type."""
    is_large = look.size > _LARGE * body.size and len(text) <= LONGEST_HEADING
    return is_title_like(text) or (is_large and text[-1:] not in "。；，,;" and any(map(str.isalpha, text)))


def closing_parts(lines: Sequence[StyledLine], labels: Labels, headings: set[int]) -> list[int]:
    """The places of the annexes after which the chapters do not go on. These stand beside the chapters."""
    annexes = [
        at for at in headings if _CLOSING_PART.match(lines[at].block.text) and not lines[at].block.level
    ]
    if not annexes:
        return []
    top = min((label.rank for label in labels if label), default=0)
    divisions = [(at, label_numbers(label)) for at, label in enumerate(labels) if label and label.rank == top]
    # An annex may have chapters of its own, which count from 1 again.
    end = next(
        (a for (a, ours), (_, theirs) in pairwise(divisions) if theirs < ours),
        divisions[-1][0] if divisions else len(lines),
    )
    return [at for at in annexes if at > end]


def _is_unnumbered_part(line: StyledLine) -> bool:
    if line.block.kind != "paragraph":
        return False
    text = "".join(line.block.text.split())
    if ANNEX.fullmatch(line.block.text) or ANNEX.fullmatch(text) or _UNNUMBERED_PART.fullmatch(text):
        return line.look.centred or line.look.bold or text.startswith("附")
    return False


def _stands_over_article(labels: Labels, place: int) -> bool:
    """Directly or through one subheading, and not as the last item of a list."""
    rank = _rank(labels, place)
    if _rank(labels, place - 1) == rank:
        return False
    return _rank(labels, place + 1 + (_rank(labels, place + 1) == rank + 1)) == Rank.ARTICLE


def _rank(labels: Labels, place: int) -> int:
    return label.rank if 0 <= place < len(labels) and (label := labels[place]) else 0


def _stands_out(look: Look, body: Look) -> bool:
    return look.size > body.size + 1 or (look.bold and not body.bold and look.size >= body.size)
