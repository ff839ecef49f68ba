"""Headings and their levels, from size, weight, spacing, numbering and the file's outline."""

import re
from collections.abc import Sequence
from itertools import groupby

from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.geometry import hull, width, x_overlap
from chunkwright.layout.headings.bookmarks import bookmarked_levels
from chunkwright.layout.headings.detection import OUTLINE_NUMBER, is_bare_label, is_heading
from chunkwright.layout.headings.levels import set_levels
from chunkwright.layout.parts import BodyType, PageLayout, PagePart
from chunkwright.layout.text import join_lines, starts_item
from chunkwright.model.numbering import heading_label

NEXT_LINE = 0.6  # ems between the lines of one heading
MOST_LINES = 4
SHORTEST_LIST = 3
_ABSTRACT = re.compile(r"abstract\b|[【［\[]?摘\s*要", re.IGNORECASE)


def mark_headings(pages: Sequence[PageLayout], body: BodyType, outline: Sequence[OutlineEntry]) -> None:
    bookmarked = bookmarked_levels(pages, outline)
    flow = [part for page in pages for part in page.parts if part.kind not in ("image", "footnote")]
    places = {part: at for at, part in enumerate(flow)}
    for page in pages:
        before = None
        for part in page.parts:
            if part.kind in ("paragraph", "list_item"):
                after = flow[places[part] + 1 : places[part] + 3]
                if part in bookmarked or is_heading(part, before, after, body):
                    part.kind = "heading"
            before = part
        page.parts = _whole_headings(page.parts, bookmarked)
        _demote_lists(page.parts)
    if pages:
        _demote_byline(pages[0].parts)
    set_levels(pages, bookmarked)


def _demote_byline(parts: list[PagePart]) -> None:
    """The names between a paper's title and its abstract are set large, but head nothing."""
    abstract = next((at for at, part in enumerate(parts) if _ABSTRACT.match(part.text)), 0)
    if title := title_among(parts[:abstract]):
        for part in parts[:abstract]:
            if part.kind == "heading" and part.typography.size != title.typography.size:
                part.kind = "paragraph"


def title_among(parts: list[PagePart]) -> PagePart | None:
    """The largest heading, but that a single word is more often a journal's or a company's logo."""
    headings = [part for part in parts if part.kind == "heading"]
    phrases = [part for part in headings if " " in part.text or not part.text.isascii()]
    return max(phrases or headings, key=lambda part: part.typography.size, default=None)


def _demote_lists(parts: list[PagePart]) -> None:
    """Headings of one kind with nothing under them are a list."""
    for (are_headings, *_), members in groupby(parts, key=_heading_style):
        if are_headings and len(run := list(members)) >= SHORTEST_LIST:
            for part in run:
                part.kind = "list_item" if starts_item(part.text) else "paragraph"


def _heading_style(part: PagePart) -> tuple[object, ...]:
    if part.kind != "heading":
        return (False,)
    label = heading_label(part.text)
    return True, part.typography.size, part.typography.style, label and label.rank


def _whole_headings(parts: list[PagePart], bookmarked: dict[PagePart, int]) -> list[PagePart]:
    """A heading's lines are broken by hand, and its number may stand alone above it."""
    whole: list[PagePart] = []
    for part in parts:
        last = whole[-1] if whole else None
        if last and part.kind == "heading" and last.typography.lines and x_overlap(last, part) > 0:
            numbers_it = is_bare_label(last, part)
            if numbers_it:
                last.kind = "heading"
            if last.kind == "heading" and part not in bookmarked and _carries_on(last, part, numbers_it):
                last.text = f"{last.text} {part.text}" if numbers_it else join_lines([last.text, part.text])
                last.x0, last.top, last.x1, last.bottom = hull([last, part])
                last.typography = last.typography._replace(
                    lines=last.typography.lines + part.typography.lines
                )
                continue
        whole.append(part)
    return whole


def _carries_on(upper: PagePart, lower: PagePart, numbers_it: bool) -> bool:
    a, b = upper.typography, lower.typography
    # A line's style is that of most of its words, which a name in italics can tip.
    tipped = (a.part_italic or b.part_italic) and (a.style.bold, a.style.color) == (
        b.style.bold,
        b.style.color,
    )
    alike = a.size == b.size and (a.style == b.style or tipped)
    return (
        (alike or (numbers_it and a.style.bold == b.style.bold and abs(a.size - b.size) < 0.15 * b.size))
        and lower.top - upper.top > 0
        and lower.top - upper.bottom < NEXT_LINE * b.size * (2 if numbers_it else 1)
        and a.lines + b.lines <= MOST_LINES
        and not heading_label(lower.text)
        and (numbers_it or width(upper) > 0.9 * width(lower) or not OUTLINE_NUMBER.match(upper.text))
    )
