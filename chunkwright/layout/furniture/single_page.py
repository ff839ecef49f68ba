"""Furniture on one page's own evidence: short, near the edge, clear of the body, and set unlike it."""

import re

from chunkwright.layout.furniture.edge_rows import EDGE, EdgeRow, could_be_furniture
from chunkwright.layout.geometry import hull, width
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.text import ends_sentence, starts_item
from chunkwright.model.numbering import heading_label

# Shares of the page's longer side. The nearer the edge, the less other evidence is needed.
NEAR, NEARER, NEAREST = 0.11, 0.08, 0.055
# Shares of the body's size.
SMALL, LARGE, BANNER = 0.95, 1.05, 1.6
# Gaps to the body, in ems of the row.
TIGHT, CLEAR = 0.6, 0.9
LARGEST_RUNNING_LABEL = 13.0  # points
SHORTEST_SENTENCE = 30  # characters; "Acme Inc." is none

_NUMBER_AT_END = re.compile(
    r"^\d{1,4} ?[|•·] ?\S|\S ?[|•·] ?\d{1,4}$|[^\d.,\s] \d{1,4}$|(?i:page) \d+ of \d+"
)
_NUMBER_AT_START = re.compile(r"\d{1,4} \D")
_IMPRINT = re.compile(r"©|www\.|https?://|doi\b|all rights reserved|copyright|ISSN", re.IGNORECASE)


def stands_apart(rows: list[EdgeRow], page: PageLayout, body_size: float, outer: list[PagePart]) -> bool:
    """Of the first of `rows`. `outer` is the furniture already found between it and the edge."""
    row = rows[0]
    depth = row.depth / max(page.height, page.width)
    if row.at_top and depth < NEARER and not outer and _tops_title(row):
        return True
    if not all(could_be_furniture(part, body_size, BANNER) for part in row.parts) or _is_contents_entry(row):
        return False
    gap = row.gap / min(row.size, body_size)
    if len(rows) > 1 and gap < CLEAR and rows[1].depth < EDGE * page.height and rows[1].size < body_size:
        gap = max(gap, rows[1].gap / body_size)  # two rows of furniture, close together
    is_furniture = _is_header if row.at_top else _is_footer
    return is_furniture(row, page, depth, gap, row.size / body_size, outer)


def _is_header(
    row: EdgeRow, page: PageLayout, depth: float, gap: float, scale: float, outer: list[PagePart]
) -> bool:
    text, bold = row.text, any(part.typography.style.bold for part in row.parts)
    if heading_label(text) and scale >= 1 and (bold or scale > LARGE) and not _is_spread(row, page):
        return False
    if outer:
        return depth < NEARER and gap > CLEAR and scale < 1 and not _is_sentence(text)
    if _is_spread(row, page) and depth < NEARER and gap > CLEAR and scale <= LARGE:
        return True
    if _has_page_number(text) or _IMPRINT.search(text):
        return depth < EDGE and gap > TIGHT and scale <= LARGE
    if _is_sentence(text) or (starts_item(text) and scale > SMALL):
        return False

    if gap < CLEAR:
        return False
    if scale < SMALL:
        return depth < NEAR
    if scale <= LARGE and not bold:
        return depth < NEARER
    # Inside narrow margins a heading stands as high, and is known by the others in its type.
    alike = [part for part in page.parts if part.typography[:2] == row.parts[0].typography[:2]]
    return depth < NEAREST and scale <= 1.3 and hull(alike).bottom < page.height / 4


def _is_footer(
    row: EdgeRow, page: PageLayout, depth: float, gap: float, scale: float, outer: list[PagePart]
) -> bool:
    text = row.text
    if gap < TIGHT or scale > 1.3 or _is_footnote(text, bool(outer)):
        return False
    if scale < SMALL and _is_centred(row, page):
        return depth < NEAR
    if _has_page_number(text):
        return depth < (NEARER if outer else NEAR)
    if _IMPRINT.search(text):
        return depth < (NEARER if outer else EDGE)
    if outer or _is_sentence(text):
        return False
    return gap > CLEAR and depth < (NEAR if scale < SMALL and _is_spread(row, page) else NEARER)


def _has_page_number(text: str) -> bool:
    return bool(_NUMBER_AT_END.search(text) or _NUMBER_AT_START.match(text))


def _is_sentence(text: str) -> bool:
    return len(text) > SHORTEST_SENTENCE and ends_sentence(text)


def _is_footnote(text: str, over_furniture: bool) -> bool:
    numbered = _NUMBER_AT_START.match(text) is not None or starts_item(text)
    return numbered and "|" not in text and (over_furniture or ends_sentence(text))


def _is_contents_entry(row: EdgeRow) -> bool:
    return bool(row.parts[-1].typography.entry and row.inner and row.inner.typography.entry)


def _is_spread(row: EdgeRow, page: PageLayout) -> bool:
    """Single lines at the left and at the right, with little between."""
    filled = sum(map(width, row.parts))
    return (
        all(p.typography.lines == 1 for p in row.parts) and width(hull(row.parts)) > filled + page.width / 5
    )


def _is_centred(row: EdgeRow, page: PageLayout) -> bool:
    [part, *others] = row.parts
    in_middle = abs(part.x0 + part.x1 - page.width) < 0.05 * page.width
    short = part.typography.lines == 1 and width(part) < 0.6 * page.width
    return in_middle and not others and (part.typography.centred or short)


def _tops_title(row: EdgeRow) -> bool:
    """A slide's running label, over a title in much larger type."""
    title = row.inner.typography if row.inner else None
    is_label = len(row.parts) == 1 and could_be_furniture(row.parts[0], LARGEST_RUNNING_LABEL, 1)
    return bool(is_label and title and title.size > 1.3 * row.size) and not (
        heading_label(row.text) or _is_sentence(row.text) or row.parts[0].typography.lines > 1
    )
