"""Running headers, footers and page numbers: from position and repetition, or from position and style."""

import re
from collections.abc import Sequence

from chunkwright.layout.furniture.edge_rows import (
    EDGE,
    EdgeRow,
    could_be_furniture,
    edge_rows,
    is_caption_or_note,
    is_page_number,
)
from chunkwright.layout.furniture.entangled import free_entangled
from chunkwright.layout.furniture.repetition import BodyMargins, Repetition, trailing_page_numbers
from chunkwright.layout.furniture.single_page import stands_apart
from chunkwright.layout.geometry import hull
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.blocks import AsideReason, SetAside

SIDE = 0.1  # of the page's width
TITLE_DEPTH = 0.08  # of its height
# In ems of the body.
APART = 0.4
TITLE_SIZE = 1.45
LARGEST_PAGE_NUMBER = 2.0

FEWEST_TO_REPEAT = 3  # pages
_TYPED_RULE = re.compile(r"([_＿=─━—–-])(?: ?\1){9,}")


def set_furniture_aside(pages: Sequence[PageLayout], body_size: float) -> None:
    edges = {page.number: (edge_rows(page, at_top=True), edge_rows(page, at_top=False)) for page in pages}
    repetition = Repetition(
        {number: top + foot for number, (top, foot) in edges.items()}, BodyMargins.of(pages)
    )
    can_compare = len(pages) >= FEWEST_TO_REPEAT
    trailing = trailing_page_numbers(pages)
    for page in pages:
        reasons: dict[PagePart, AsideReason] = dict.fromkeys(_in_side_margins(page), "margin")
        # A first page has furniture of its own.
        alone = not can_compare or page.number == 1
        for rows in edges[page.number]:
            for part in _from_edge(rows, page, body_size, repetition, alone):
                place: AsideReason = "header" if rows[0].at_top else "footer"
                reasons[part] = "page-number" if is_page_number(part) else place
        for part in page.parts:
            if part in trailing or _is_typed_rule(part):
                reasons.setdefault(part, "page-number" if part in trailing else "repeated")
        page.set_aside += [SetAside(reason, part.text, page.box(part)) for part, reason in reasons.items()]
        page.parts = [part for part in page.parts if part not in reasons]
    if can_compare:
        free_entangled(pages)


def _from_edge(
    rows: list[EdgeRow], page: PageLayout, body_size: float, repetition: Repetition, alone: bool
) -> list[PagePart]:
    """From the edge inward, so that nothing inside the body is ever taken."""
    found: list[PagePart] = []
    for at, row in enumerate(rows):
        sure = [
            part
            for part in row.parts
            if (part in repetition.parts and _repeats_in_margin(part, rows[at:], page, body_size))
            or (part.role == "Pagination" and could_be_furniture(part, body_size, TITLE_SIZE))
            or _numbers_page(part, row, page, body_size, outermost=not at)
        ]
        rest = [part for part in row.parts if part not in sure]
        if row.gap > APART * body_size and (sure or not found):
            rest = [
                p
                for p in rest
                if not (could_be_furniture(p, body_size) and (sure or repetition.is_in_usual_place(row, p)))
            ]
        if rest and alone and stands_apart(rows[at:], page, body_size, found):
            rest = []
        found += [part for part in row.parts if part not in rest]
        if rest:
            break
    return found


def _repeats_in_margin(part: PagePart, rows: list[EdgeRow], page: PageLayout, body_size: float) -> bool:
    depth = rows[0].depth / page.height
    # Slides repeat their titles, and statements their notes, inside the body's frame.
    if is_caption_or_note(part) or (part.typography.size > TITLE_SIZE * body_size and depth > TITLE_DEPTH):
        return False
    return depth < EDGE or any(row.gap > body_size for row in rows)


def _numbers_page(part: PagePart, row: EdgeRow, page: PageLayout, body_size: float, outermost: bool) -> bool:
    return (
        is_page_number(part)
        and (outermost or row.depth < EDGE * page.height)
        and row.gap > 0
        and part.typography.size < LARGEST_PAGE_NUMBER * body_size
        and sum(map(is_page_number, row.parts)) <= 2  # more are a row of numbers
    )


def _in_side_margins(page: PageLayout) -> list[PagePart]:
    """Download stamps, thumb tabs, and the upright furniture of a page whose table lies sideways."""
    body = [
        part
        for part in page.parts
        if not part.typography.sideways and (part.table or part.typography.lines > 1)
    ]
    if not body:
        return []
    frame = hull(body)
    reach = (EDGE if page.turns else SIDE) * page.width
    return [
        part
        for part in page.parts
        if 0 < part.typography.lines <= 2
        and (part.x1 < min(frame.x0, reach) or part.x0 > max(frame.x1, page.width - reach))
        and (
            part.typography.sideways
            or (is_page_number(part) and not EDGE < part.top / page.height < 1 - EDGE)
        )
    ]


def _is_typed_rule(part: PagePart) -> bool:
    return part.kind in ("paragraph", "list_item") and _TYPED_RULE.fullmatch(part.text) is not None
