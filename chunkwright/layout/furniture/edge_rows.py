"""The rows of text nearest the top and the foot of a page, and what their wording says."""

import re
from typing import NamedTuple

from chunkwright.layout.geometry import height, hull, y_overlap
from chunkwright.layout.lines import TextLine
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.captions import CAPTION
from chunkwright.model.han import HAN_NUMERALS

# Shares of the page's height.
MARGIN = 0.2  # where repeated text is furniture
EDGE = 0.125  # where text that is set apart is furniture on its own evidence
BLEED = 0.06  # a picture that starts this near the edge is a banner or a background
DEEPEST = 4  # rows from the edge
MOST_SIDE_BY_SIDE = 12
LARGEST = 1.3  # of the body's size

_DASHES = "-–—―－─"
_NUMBER = r"(?:\d{1,4}|[ivxlc]{1,7}|[IVX]{1,5}|[Ⅰ-Ⅻⅰ-ⅻ]{1,3}|[A-Z]{1,2}-\d{1,3})"
_PAGE_NUMBER = re.compile(
    rf"[{_DASHES}·•|\[(（~ ]*(?:(?i:page|p\.|seite) ?)?{_NUMBER}"
    rf"(?: ?(?:/|of) ?\d{{1,4}})?[{_DASHES}·•|\])）~ ]*"
    rf"|[{_DASHES} ]*(?:[本第共总页頁码:：,，/ ]*[\d{HAN_NUMERALS}]+ ?[页頁]){{1,2}}[{_DASHES} ]*"
)
_NOTE = re.compile(r"<sup>|[*†‡①-⑳]|(?:sources?|notes?|注|资料来源|数据来源|来源) ?[:：.]", re.IGNORECASE)
_FORMULA = re.compile(r"[^?=]+[=＝≈≤≥][^=]")  # unlike the query in a page's address


class EdgeRow(NamedTuple):
    parts: list[PagePart]  # from the left
    at_top: bool
    depth: float  # from the edge of the page to the row's far side
    gap: float  # to what stands next on the way in
    inner: PagePart | None  # which is this

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def size(self) -> float:
        return max(part.typography.size for part in self.parts)


def edge_rows(page: PageLayout, at_top: bool) -> list[EdgeRow]:
    def near(part: PagePart) -> float:
        return part.top if at_top else page.height - part.bottom

    def far(part: PagePart) -> float:
        return part.bottom if at_top else page.height - part.top

    def in_margin(part: PagePart) -> bool:
        return far(part) <= MARGIN * page.height and part.kind not in ("table", "figure")

    def is_decoration(part: PagePart) -> bool:
        return part.kind == "image" and (in_margin(part) or near(part) <= BLEED * page.height)

    parts = sorted((p for p in page.parts if not p.typography.sideways and not is_decoration(p)), key=near)
    rows: list[EdgeRow] = []
    at = 0
    while at < len(parts) and len(rows) < DEEPEST and in_margin(parts[at]):
        row = [parts[at]]
        for part in parts[at + 1 : at + MOST_SIDE_BY_SIDE]:
            if not in_margin(part) or y_overlap(part, hull(row)) < 0.4 * min(height(part), height(row[0])):
                break
            row.append(part)
        at += len(row)
        depth, inner = max(map(far, row)), parts[at] if at < len(parts) else None
        gap = (near(inner) if inner else page.height) - depth
        rows.append(EdgeRow(sorted(row, key=lambda part: part.x0), at_top, depth, gap, inner))
    return rows


def is_page_number(part: PagePart | TextLine) -> bool:
    return len(part.text) < 30 and _PAGE_NUMBER.fullmatch(INLINE_MARK.sub("", part.text)) is not None


def is_caption_or_note(part: PagePart) -> bool:
    """These are content wherever it stands and however often."""
    return CAPTION.match(part.text) is not None or _NOTE.match(part.text) is not None


def could_be_furniture(part: PagePart, body_size: float, largest: float = LARGEST) -> bool:
    return (
        part.kind in ("paragraph", "list_item")
        and part.typography.lines <= (3 if part.typography.centred else 2)
        and part.typography.size <= largest * body_size
        and not is_caption_or_note(part)
        and not _FORMULA.match(part.text)
    )
