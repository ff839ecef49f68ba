"""Boxes of text that stand apart from a page's main text, on a tint or in a frame."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from chunkwright.layout.content import WHITE, PageContent
from chunkwright.layout.geometry import Bounded, ByHeight, area, cluster, height, hull, width, x_overlap
from chunkwright.layout.parts import PageLayout, PagePart

SMALLEST = 30.0  # points, each way
LARGEST = 0.6  # of the page's area
MOST_TEXT = 0.75  # of the page's
MOST_SHAPES = 200  # more are a table's or a drawing's
CHART_REACH = 9.0  # ems from the top of a title to its chart
LARGEST_CHART_TITLE = 1.5  # of the body's size
SMALL_PRINT = 0.9
SOME, MOST = 0.25, 0.6  # of the headings in one type
TOUCHING = 1.5  # points


def mark_panels(parts: list[PagePart], page: PageContent) -> None:
    tints = [fill for fill in page.fills if fill.color != WHITE]
    frames = cluster(page.rules, TOUCHING) if 4 <= len(page.rules) <= MOST_SHAPES else []
    regions: list[Bounded] = [hull(sides) for sides in frames if 4 <= len(sides) <= 8]
    if len(tints) <= MOST_SHAPES:
        regions += map(hull, cluster([t for t in tints if area(t) < LARGEST * page.width * page.height], 0.5))
    if len(page.curves) <= MOST_SHAPES:
        regions += page.curves  # with rounded corners
    regions = [
        r
        for r in regions
        if min(width(r), height(r)) > SMALLEST and area(r) < LARGEST * page.width * page.height
    ]
    if not regions:
        return
    index = ByHeight(parts)
    most = MOST_TEXT * sum(len(part.text) for part in parts)
    for number, region in enumerate(sorted(regions, key=area), 1):
        held = [part for part in index.inside(region) if part.x0 > region.x0 - 2 and part.x1 < region.x1 + 2]
        has_prose = any(part.typography.lines > 1 or part.kind == "list_item" for part in held)
        if len(held) > 1 and has_prose and sum(len(part.text) for part in held) < most:
            for part in held:
                part.panel = number


def mark_chart_titles(pages: Sequence[PageLayout], body_size: float) -> None:
    """A type that stands over charts and small print, and not over prose, is that of charts' titles."""
    by_type: dict[tuple[object, ...], list[tuple[list[PagePart], list[PagePart]]]] = defaultdict(list)
    for page in pages:
        for at, part in enumerate(page.parts):
            if part.kind == "heading":
                by_type[part.typography[:2]].append((page.parts[at:], _under(part, page.parts)))
    for headings in by_type.values():
        drawn = sum(any(part.kind == "figure" for part in under) for _, under in headings)
        titles = [(rest, under) for rest, under in headings if under and _is_chart(under[0], body_size)]
        is_slide = len(headings) > 1 and headings[0][0][0].typography.size > LARGEST_CHART_TITLE * body_size
        if drawn >= SOME * len(headings) and len(titles) >= MOST * len(headings) and not is_slide:
            for number, ((title, *rest), _) in enumerate(titles, 1):
                for part in (title, *takewhile(lambda part: _is_chart(part, body_size), rest)):
                    part.panel = title.panel or -number


def _under(title: PagePart, parts: list[PagePart]) -> list[PagePart]:
    size = title.typography.size
    near = [part for part in parts if 0 < part.top - title.top < CHART_REACH * size]
    return sorted((part for part in near if x_overlap(part, title) > size), key=lambda part: part.top)


def _is_chart(part: PagePart, body_size: float) -> bool:
    is_small = part.kind in ("paragraph", "caption") and part.typography.size < SMALL_PRINT * body_size
    return part.kind == "figure" or is_small
