"""Footnotes: text that interrupts the body without being part of it."""

import re

from chunkwright.layout.geometry import x_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.han import HAN_RANGE

SMALL = 0.94  # of the body's size
MOST_SMALL_PARTS = 100  # more are a map's or a chart's labels
_NOTE_MARK = re.compile(
    r"<sup>|[*†‡§①-⑳]|\d{1,3}\.?(?: |(?=[A-Z]))|(?:收稿日期|基金项目|作者简介)"
    rf"|[1-9]\d?(?![年月日个万亿元])[{HAN_RANGE}]"
)


def mark_footnotes(page: PageLayout, body_size: float) -> None:
    """Small type at the foot of a column, where it holds a note mark. It is read after the page's body."""
    text = [part for part in page.parts if part.kind in ("paragraph", "list_item")]
    small = [p for p in text if p.typography.size < SMALL * body_size and p.top > 0.4 * page.height]
    if not 0 < len(small) < MOST_SMALL_PARTS:
        return
    larger = [part for part in page.parts if part not in small]
    if not any(part.typography.lines > 1 and part.typography.size >= SMALL * body_size for part in larger):
        return
    lowest = [p for p in small if not any(other.top > p.top and x_overlap(other, p) > 0 for other in larger)]
    marked = [part for part in lowest if _NOTE_MARK.match(part.text)]
    for part in lowest:
        if any(_is_with(part, note) for note in marked):
            part.kind = "footnote"
    page.parts.sort(key=lambda part: part.kind == "footnote")


def _is_with(part: PagePart, note: PagePart) -> bool:
    return part.typography.size == note.typography.size or (
        part.top >= note.top and x_overlap(part, note) > 0
    )
