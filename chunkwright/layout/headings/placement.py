"""How each short paragraph is placed on its page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.layout.geometry import hull, x_overlap
from chunkwright.layout.headings.detection import LONGEST
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.outline.candidates import Decoration, Placement

WIDEST_MARGIN = 0.2  # of the page
# In ems.
DEEPEST_INDENT = 6.0
OWN_LINE, PAIR_REACH = 0.4, 2.0  # the least and the most space between a heading and its first subheading
OFF_PAGE_CENTRE, OFF_COLUMN_CENTRE = 1.5, 0.4
SAME_EDGE = 0.3
RAGGED = 3  # headings that start together and end so far apart are set from the left


def find_placements(pages: Sequence[PageLayout]) -> dict[PagePart, Placement]:
    placements = {}
    # A page may have indented text alone, so the headings at one place settle their indent together.
    indents: dict[int, Counter[float]] = defaultdict(Counter)
    ends: dict[tuple[int, float], list[float]] = defaultdict(list)
    for page in pages:
        prose = [part for part in page.parts if part.kind == "paragraph" and part.typography.lines > 1]
        left = min([WIDEST_MARGIN * page.width, *(part.x0 for part in page.parts)])
        for before, part in pairwise([None, *page.parts]):
            if not (part and part.typography.lines and len(part.text) <= LONGEST):
                continue
            size = part.typography.size
            column = [other for other in prose if x_overlap(other, part) > 0 and other is not part]
            steps = [(part.x0 - other.x0) / size for other in column]
            if part.kind == "heading" and (near := [step for step in steps if abs(step) < DEEPEST_INDENT]):
                indents[round(part.x0)][round(max(near), 1)] += 1
                ends[round(part.x0), size].append(part.x1 / size)
            placements[part] = Placement(
                centred=all(abs(step) > SAME_EDGE for step in steps)
                and _is_centred(part, column, page, left),
                decoration=Decoration[part.decoration.upper() or "NONE"],
                typeface=part.typography.style.font,
                space=_space(before, part),
                under_like=bool(before and _is_pair(before, part)),
            )
    for part, placement in placements.items():
        if part.kind == "heading" and (votes := indents.get(round(part.x0))):
            own = ends[round(part.x0), part.typography.size]
            is_flush = bool(placement.centred and own and max(own) - min(own) > RAGGED)
            placements[part] = placement._replace(
                centred=placement.centred and not is_flush, indent=votes.most_common(1)[0][0]
            )
    return placements


def _is_centred(part: PagePart, column: list[PagePart], page: PageLayout, left: float) -> bool:
    size, middle = part.typography.size, (part.x0 + part.x1) / 2
    if column and abs(middle - ((text := hull(column)).x0 + text.x1) / 2) < OFF_COLUMN_CENTRE * size:
        return part.x0 > text.x0 + size
    off = abs(middle - page.width / 2)
    return part.typography.centred or (off < OFF_PAGE_CENTRE * size and part.x0 > left + size + 2 * off)


def _is_pair(upper: PagePart, lower: PagePart) -> bool:
    """With more space between them, the first heads something that is still to be filled in."""
    is_near = OWN_LINE < (lower.top - upper.bottom) / lower.typography.size < PAIR_REACH
    return is_near and upper.typography[:2] == lower.typography[:2] and len(upper.text) <= LONGEST


def _space(before: PagePart | None, part: PagePart) -> float | None:
    """Unknown at the top of a column, and under anything but prose."""
    if before and before.kind == "paragraph" and before.bottom < part.top and x_overlap(before, part) > 0:
        return (part.top - before.bottom) / part.typography.size
    return None
