"""Running headers, footers and page numbers: from position and repetition, or from position and style."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from chunkwright.layout.geometry import height, hull, y_overlap
from chunkwright.layout.parts import PageLayout, Part
from chunkwright.layout.text import CAPTION, ends_sentence, starts_item
from chunkwright.model.document import INLINE_MARK, AsideReason, SetAside
from chunkwright.model.numbering import heading_label

# Shares of the page's height, or width.
MARGIN = 0.2  # where repeated text is furniture
EDGE = 0.125  # where text that is set apart is furniture on its own evidence
SIDE = 0.1
DEEPEST = 4  # rows from the edge
NEARBY = 6  # pages; a chapter's title repeats only within its chapter
SAME_PLACE = 4.0  # points

_NUMBER = r"(?:\d{1,4}|[ivxlc]{1,7}|[IVX]{1,5}|[A-Z]{1,2}-\d{1,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–—·•|\[(（~ ]*(?:(?i:page|p\.|seite) ?)?{_NUMBER}(?: ?(?:/|of) ?\d{{1,4}})?[-–—·•|\])）~ ]*"
    r"|[-–— ]*(?:[本第共总页頁码:：,，/ ]*[\d一二三四五六七八九十]+ ?[页頁]){1,2}[-–— ]*"
)
_NUMBER_AT_END = re.compile(
    r"^\d{1,4} ?[|•·] ?\S|\S ?[|•·] ?\d{1,4}$|[^\d.,\s] \d{1,4}$|(?i:page) \d+ of \d+"
)
_NUMBER_AT_START = re.compile(r"\d{1,4} \D")
_IMPRINT = re.compile(r"©|www\.|https?://|doi\b|all rights reserved|copyright|ISSN", re.IGNORECASE)
_NOTE = re.compile(r"<sup>|[*†‡①-⑳]|(?:sources?|notes?|注|资料来源|数据来源|来源) ?[:：.]", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


class _Row(NamedTuple):
    """Parts side by side near the top or the foot of a page."""

    parts: list[Part]
    at_top: bool
    depth: float  # from the edge of the page to the row's far side
    gap: float  # to what stands next on the way in


def set_furniture_aside(pages: Sequence[PageLayout], body_size: float) -> None:
    edges = {page.number: (_rows(page, at_top=True), _rows(page, at_top=False)) for page in pages}
    repeated = _repeated(edges)
    slots = {
        _slot(row, part)
        for sides in edges.values()
        for rows in sides
        for row in rows
        for part in row.parts
        if part in repeated
    }
    for page in pages:
        reasons: dict[Part, AsideReason] = dict.fromkeys(_in_side_margins(page), "margin")
        for rows in edges[page.number]:
            for part in _furniture(rows, page, body_size, repeated, slots, len(pages)):
                place: AsideReason = "header" if rows[0].at_top else "footer"
                reasons[part] = "page-number" if _is_page_number(part) else place
        page.set_aside += [SetAside(reason, part.text, page.box(part)) for part, reason in reasons.items()]
        page.parts = [part for part in page.parts if part not in reasons]


def _rows(page: PageLayout, at_top: bool) -> list[_Row]:
    def near(part: Part) -> float:
        return part.top if at_top else page.height - part.bottom

    def far(part: Part) -> float:
        return part.bottom if at_top else page.height - part.top

    limit = MARGIN * page.height
    # Logos and backgrounds neither are furniture's text nor stand in its way.
    parts = [
        part
        for part in page.parts
        if not part.setting.sideways
        and (part.kind != "image" or (far(part) > limit and near(part) > 0.06 * page.height))
    ]
    parts.sort(key=near)
    rows: list[_Row] = []
    at = 0
    while at < len(parts) and len(rows) < DEEPEST and far(parts[at]) <= limit and not parts[at].table:
        row = [parts[at]]
        for part in parts[at + 1 : at + 12]:
            if (
                far(part) > limit
                or part.table
                or y_overlap(part, hull(row)) < 0.4 * min(map(height, (part, row[0])))
            ):
                break
            row.append(part)
        at += len(row)
        depth = max(map(far, row))
        rows.append(_Row(row, at_top, depth, (near(parts[at]) if at < len(parts) else page.height) - depth))
    return rows


def _slot(row: _Row, part: Part) -> tuple[bool, int, float, str]:
    return row.at_top, round(row.depth / 2), part.setting.size, part.setting.style.font


def _repeated(edges: dict[int, tuple[list[_Row], list[_Row]]]) -> set[Part]:
    """Parts that say the same at the same height on nearby pages, but for a count of pages."""
    seen: dict[tuple[bool, str], list[tuple[int, float, Part]]] = defaultdict(list)
    for number, sides in edges.items():
        for row in (*sides[0], *sides[1]):
            for part in row.parts:
                wording = _DIGITS.sub("#", "".join(part.text.split()))
                seen[row.at_top, wording].append((number, part.top if row.at_top else row.depth, part))
    repeated = set()
    for places in seen.values():
        for at, (number, depth, part) in enumerate(places):
            twins = {
                other_number
                for other_number, other_depth, other in places[max(0, at - NEARBY) : at + NEARBY + 1]
                if 0 < abs(other_number - number) <= NEARBY
                and abs(other_depth - depth) <= SAME_PLACE
                and abs(other.setting.size - part.setting.size) < 1
                and _counts_pages(part.text, other.text, other_number - number)
            }
            if len(twins) >= (1 if len(edges) <= 5 else 2):
                repeated.add(part)
    return repeated


def _counts_pages(text: str, other: str, pages_on: int) -> bool:
    pairs = zip(_DIGITS.findall(text), _DIGITS.findall(other), strict=False)
    return all(
        a == b or (len(a) + len(b) < 12 and int(b) - int(a) in (pages_on, 2 * pages_on)) for a, b in pairs
    )


def _furniture(
    rows: list[_Row],
    page: PageLayout,
    body_size: float,
    repeated: set[Part],
    slots: set[tuple[bool, int, float, str]],
    page_count: int,
) -> list[Part]:
    """Furniture is peeled from the edge inward, so nothing inside the body is ever taken."""
    found: list[Part] = []
    for number, row in enumerate(rows):
        sure = [
            part
            for part in row.parts
            if _repeats_as_furniture(part, row, rows[number:], page, body_size, repeated)
        ]
        sure += [
            p
            for p in row.parts
            if _is_page_number(p)
            and (not number or row.depth < EDGE * page.height)
            and row.gap > 0
            and p.setting.size < 2 * body_size
            and p not in sure
        ]
        rest = [part for part in row.parts if part not in sure]
        if sure and row.gap > 0.4 * body_size:
            rest = [part for part in rest if not _could_run(part, body_size)]
        elif row.gap > 0.4 * body_size and not found:
            rest = [part for part in rest if _slot(row, part) not in slots or not _could_run(part, body_size)]
        if (
            rest
            and (page_count < 3 or page.number == 1 or not slots)
            and _stands_apart(rows[number:], page, body_size, found, page_count)
        ):
            rest = []
        found += [part for part in row.parts if part not in rest]
        if rest:
            break
    return found


def _repeats_as_furniture(
    part: Part, row: _Row, inward: list[_Row], page: PageLayout, body_size: float, repeated: set[Part]
) -> bool:
    if part not in repeated or CAPTION.match(part.text) or _NOTE.match(part.text):
        return False
    # Slides repeat their titles, and statements their notes, inside the body's frame.
    if part.setting.size > 1.45 * body_size and row.depth > 0.08 * page.height:
        return False
    return row.depth < EDGE * page.height or any(other.gap > body_size for other in inward)


def _is_page_number(part: Part) -> bool:
    return len(part.text) < 30 and _PAGE_NUMBER.fullmatch(INLINE_MARK.sub("", part.text)) is not None


def _could_run(part: Part, body_size: float) -> bool:
    return (
        part.kind in ("paragraph", "list_item")
        and part.setting.lines <= 2
        and part.setting.size <= 1.3 * body_size
        and not CAPTION.match(part.text)
        and not _NOTE.match(part.text)
    )


def _stands_apart(
    rows: list[_Row], page: PageLayout, body_size: float, outer: list[Part], page_count: int
) -> bool:
    """With no other page to compare: small, short, near the edge, and clear of the body."""
    row = rows[0]
    if not all(_could_run(part, body_size) for part in row.parts):
        return False
    size = max(part.setting.size for part in row.parts)
    text = " ".join(part.text for part in sorted(row.parts, key=lambda part: part.x0))
    depth = row.depth / page.height
    gap = row.gap / body_size
    if (
        len(rows) > 1
        and gap < 0.7
        and rows[1].depth < EDGE * page.height
        and all(part.setting.size < body_size for part in rows[1].parts)
    ):
        gap = rows[1].gap / body_size
    sentence = ends_sentence(text) and len(text) > 30
    if row.at_top:
        if (
            heading_label(text)
            and size >= body_size
            and (row.parts[0].setting.style.bold or size > 1.05 * body_size)
        ):
            return False
        if outer:
            return depth < 0.07 and gap > 1 and size < body_size
        if _NUMBER_AT_END.search(text) or _NUMBER_AT_START.match(text) or _IMPRINT.search(text):
            return depth < EDGE and gap > 0.8 and size <= 1.05 * body_size
        if sentence or gap < 0.9 or (starts_item(text) and size > 0.95 * body_size):
            return False
        if size < 0.95 * body_size:
            return depth < 0.11
        plain = not any(part.setting.style.bold for part in row.parts) and size <= 1.02 * body_size
        return (depth < 0.075 and (plain or len(row.parts) > 1)) or depth < 0.055
    if gap < 0.6:
        return False
    footnote = (_NUMBER_AT_START.match(text) or starts_item(text)) and (
        sentence or outer or text[-1] == "." or "http" in text
    )
    if footnote and "|" not in text:
        return False
    if _NUMBER_AT_END.search(text) or _NUMBER_AT_START.match(text):
        return not outer or depth < 0.08
    if _IMPRINT.search(text):
        return depth < (0.08 if outer else EDGE)
    if outer:
        return (
            depth < 0.09
            and size < 0.9 * body_size
            and row.parts[0].top > hull(outer).top - 4 * size
            and abs((row.parts[0].x0 + row.parts[0].x1) - page.width) < 0.05 * page.width
        )
    return not sentence and depth < 0.09 and gap > 1 and (size < 0.95 * body_size or depth < 0.07)


def _in_side_margins(page: PageLayout) -> list[Part]:
    """Download stamps, thumb tabs, and the upright furniture of a page whose table lies sideways."""
    body = [
        part for part in page.parts if not part.setting.sideways and (part.table or part.setting.lines > 1)
    ]
    if not body:
        return []
    frame = hull(body)
    reach = (EDGE if page.turns else SIDE) * page.width
    return [
        part
        for part in page.parts
        if (part.setting.sideways or _is_page_number(part))
        and 0 < part.setting.lines <= 2
        and (part.x1 < min(frame.x0, reach) or part.x0 > max(frame.x1, page.width - reach))
        and (part.setting.sideways or not 0.15 < part.top / page.height < 0.85)
    ]
