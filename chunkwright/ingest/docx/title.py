"""The title, which is often only a few centred lines, and not always the first."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from chunkwright.ingest.structure.lines import (
    StyledLine,
    body_look,
    is_sentence,
    is_short_line,
    lower_letters,
)
from chunkwright.model.blocks import Block
from chunkwright.model.numbering import article_label, heading_label

_MOST_LINES = 4
# A notice of promulgation or a cover sheet may stand before the title.
_WITHIN_BLOCKS = 30
_SERIAL_NUMBER = re.compile(r"[〔\[［【]\d{4}[〕\]］】]\s*第?\d+\s*号$")  # 法释〔2019〕15号


class Titled(NamedTuple):
    title: str
    body: list[StyledLine]
    name_matters: bool


def lift_title(body: Sequence[StyledLine], file_stem: str) -> Titled:
    """The title that the opening shows, if any, and the blocks with its lines as one heading."""
    candidates = _candidates(body)

    def text(lines: slice) -> str:
        joined = " ".join(line.block.text for line in body[lines])
        return re.sub(r"(?<=[^\x00-\x7f])\s+(?=[^\x00-\x7f])", "", " ".join(joined.split()))

    name = lower_letters(file_stem).rstrip("0123456789")  # without a date or version
    in_style = [lines for lines in candidates if all(line.style == "title" for line in body[lines])]
    as_named = [lines for lines in candidates if _nearly_same(lower_letters(text(lines)), name)]
    as_named.sort(key=lambda lines: abs(len(lower_letters(text(lines))) - len(name)))
    at_top = [
        lines for lines in candidates if sum(not _is_in_table(line) for line in body[: lines.start]) <= 1
    ]
    at_top.sort(key=lambda lines: -min(line.look.size for line in body[lines]))
    name_matters = not in_style and candidates != at_top[:1]
    if (lines := next(iter(in_style + as_named + at_top), None)) is None:
        return Titled("", list(body), name_matters)
    heading = Block("heading", text(lines), 1, anchor=body[lines.start].block.anchor)
    lifted = [*body[: lines.start], StyledLine(heading, "title"), *body[lines.stop :]]
    return Titled(heading.text, lifted, name_matters)


def _candidates(body: Sequence[StyledLine]) -> list[slice]:
    """Each stretch of lines that look like a title: the earliest first, and then the longest."""
    opening = list(takewhile(lambda line: not article_label(line.block.text), body[:_WITHIN_BLOCKS]))
    largest_elsewhere = max((line.look.size for line in body[1:]), default=0)
    body_size = body_look(body).size
    opens_large = len(body) > 1 and body[0].look.size > max(largest_elsewhere, body_size)
    runs = groupby(
        range(len(opening)),
        lambda at: (
            _looks_like_title(opening[at], opens_large and at == 0, body_size),
            _is_in_table(opening[at]),
        ),
    )
    return [
        slice(start, stop)
        for (is_title, _), run in runs
        if is_title and (places := list(run))
        for start in places
        for stop in range(min(places[-1] + 1, start + _MOST_LINES), start, -1)
    ]


def _is_in_table(line: StyledLine) -> bool:
    """Such as a letterhead, or a box for a reference number."""
    return (line.block.anchor or "").startswith("table")


def _looks_like_title(line: StyledLine, is_largest: bool, body_size: float) -> bool:
    text = line.block.text
    if line.block.kind not in ("heading", "paragraph") or not lower_letters(text):
        return False
    if line.style == "title":
        return True
    if line.panel and line.look.size <= body_size:  # a shape centres any label
        return False
    prominent = line.look.centred or "标题" in line.style or (is_largest and not line.block.level)
    is_other = heading_label(text) or text.startswith(("(", "（")) or _SERIAL_NUMBER.search(text)
    return prominent and not is_other and is_short_line(line.block) and not is_sentence(text)


def _nearly_same(title: str, name: str) -> bool:
    """One may add the issuing body to the other."""
    shorter, longer = sorted((title, name), key=len)
    return shorter in longer and 2 * len(shorter) > len(longer)
