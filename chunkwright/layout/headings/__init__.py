"""Headings and their levels, from size, weight, spacing, numbering and the file's outline."""

from collections.abc import Sequence

from chunkwright.layout.body import Body
from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.geometry import hull, x_overlap
from chunkwright.layout.headings.bookmarks import bookmarked_levels
from chunkwright.layout.headings.levels import set_levels
from chunkwright.layout.headings.looks import is_bare_label, is_heading
from chunkwright.layout.parts import PageLayout, Part
from chunkwright.layout.text import run_on
from chunkwright.model.numbering import heading_label

NEXT_LINE = 0.75  # ems between the lines of one heading
MOST_LINES = 4


def mark_headings(pages: Sequence[PageLayout], body: Body, outline: Sequence[OutlineEntry]) -> None:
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
    set_levels(pages, bookmarked)


def _whole_headings(parts: list[Part], bookmarked: dict[Part, int]) -> list[Part]:
    """A heading's lines are broken by hand, and its number may stand alone above it."""
    whole: list[Part] = []
    for part in parts:
        last = whole[-1] if whole else None
        if last and part.kind == "heading" and last.setting.lines and x_overlap(last, part) > 0:
            numbers_it = is_bare_label(last, part)
            if numbers_it:
                last.kind = "heading"
            if last.kind == "heading" and part not in bookmarked and _carries_on(last, part, numbers_it):
                last.text = (f"{last.text} " if numbers_it else run_on(last.text, part.text)) + part.text
                last.x0, last.top, last.x1, last.bottom = hull([last, part])
                last.setting = last.setting._replace(lines=last.setting.lines + part.setting.lines)
                continue
        whole.append(part)
    return whole


def _carries_on(upper: Part, lower: Part, numbers_it: bool) -> bool:
    a, b = upper.setting, lower.setting
    alike = a.style == b.style and a.size == b.size
    return (
        (alike or (numbers_it and a.style.bold == b.style.bold and abs(a.size - b.size) < 0.15 * b.size))
        and 0 < lower.top - upper.top
        and lower.top - upper.bottom < NEXT_LINE * b.size * (2 if numbers_it else 1)
        and a.lines + b.lines <= MOST_LINES
        and not heading_label(lower.text)
    )
