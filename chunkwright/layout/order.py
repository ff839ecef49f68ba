"""Reading order, by cutting the page along its white space: columns first, then bands."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import attrgetter

from chunkwright.layout.geometry import hull, merged_intervals, width
from chunkwright.layout.parts import PagePart
from chunkwright.model.blocks import ColumnLayout

OVERLAP = 1.5  # points by which neighbours may overlap and still be cut apart
# In ems.
NARROWEST_COLUMN = 7
SECTION_GAP = 2.2
MOST_TANGLED = 200  # parts; lifting more out one at a time would take quadratic time
_LAYOUTS: dict[int, ColumnLayout] = {0: "single-column", 1: "single-column", 2: "double-column"}


def in_reading_order(parts: Sequence[PagePart]) -> list[PagePart]:
    """Also notes on each part how many columns stand where it does."""
    ordered: list[PagePart] = []
    pending = [(list(parts), 1)] if parts else []
    while pending:
        group, across = pending.pop()
        if len(group) > 1 and (stacked := _stacked(group)):
            for part in stacked:
                part.layout = _LAYOUTS.get(across, "multi-column")
            ordered += stacked
            continue
        pieces = _sections(group) if len(group) > 1 else [group]
        if len(pieces) == 1 and len(group) > 1:
            pieces = _columns(group)
            across += max(0, sum(map(_is_text_column, pieces)) - 1)
            if len(pieces) == 1:
                pieces = _untangle(group)
        if len(group) == 1:
            group[0].layout = _LAYOUTS.get(across, "multi-column")
            ordered += group
        else:
            pending += [(piece, across) for piece in reversed(pieces)]
    return ordered


def _stacked(parts: list[PagePart]) -> list[PagePart]:
    """The parts from the top if no two stand side by side, as in most columns."""
    parts = sorted(parts, key=attrgetter("top"))
    return parts if all(lower.top > upper.bottom - OVERLAP for upper, lower in pairwise(parts)) else []


def _is_text_column(parts: list[PagePart]) -> bool:
    return any(
        part.typography.lines > 1 and width(part) > NARROWEST_COLUMN * part.typography.size for part in parts
    )


def _columns(parts: list[PagePart]) -> list[list[PagePart]]:
    return _split_at_gaps(parts, attrgetter("x0"), attrgetter("x1"))


def _bands(parts: list[PagePart]) -> list[list[PagePart]]:
    return _split_at_gaps(parts, attrgetter("top"), attrgetter("bottom"))


def _split_at_gaps(
    parts: list[PagePart], start: Callable[[PagePart], float], end: Callable[[PagePart], float]
) -> list[list[PagePart]]:
    groups: list[list[PagePart]] = []
    edge = float("-inf")
    for part in sorted(parts, key=start):
        if start(part) > edge - OVERLAP:
            groups.append([])
        groups[-1].append(part)
        edge = max(edge, end(part))
    return groups


def _spans(parts: list[PagePart]) -> list[tuple[float, float]]:
    return merged_intervals(((part.x0, part.x1) for part in parts), -OVERLAP)


def _sections(parts: list[PagePart]) -> list[list[PagePart]]:
    """Bands, put together again for as long as a gutter runs through them."""
    bands = _bands(parts)
    sections: list[list[list[PagePart]]] = []
    spans: list[tuple[float, float]] = []
    for band in bands:
        own = _spans(band)
        together = merged_intervals(spans + own, -OVERLAP)
        if len(spans) > 1 and len(together) > 1 and not _starts_afresh(sections[-1], band):
            sections[-1].append(band)
            spans = together
            continue
        section = [band]
        if sections and len(spans) > 1:
            sections += _lead_in(sections[-1], band)
        # A column may begin higher than its neighbour.
        while len(own) > 1 and sections and len(sections[-1]) == 1 and _tops_column(sections[-1][0], section):
            section.insert(0, sections.pop()[0])
            own = merged_intervals(own + _spans(section[0]), -OVERLAP)
        sections.append(section)
        spans = own
    return [[part for band in section for part in band] for section in sections]


def _is_drawn_before(upper: list[PagePart], lower: list[PagePart]) -> bool:
    before = [part.order for part in upper if part.typography.lines]
    after = [part.order for part in lower if part.typography.lines]
    return bool(before and after) and max(before) < min(after)


def _starts_afresh(section: list[list[PagePart]], band: list[PagePart]) -> bool:
    """Rows of a form or a grid, and new sections under a wide gap, are read across."""
    above = [part for earlier in section[-6:] for part in earlier]
    if not _is_drawn_before(above, band):
        return False
    if sum(map(_is_text_column, _columns(above + band))) < 2:
        return True
    size = max(part.typography.size for part in section[-1] + band)
    return (
        hull(band).top - hull(section[-1]).bottom > SECTION_GAP * size
        and sum(map(_is_text_column, _columns(above))) > 1
    )


def _lead_in(section: list[list[PagePart]], band: list[PagePart]) -> list[list[list[PagePart]]]:
    """Take a short heading off the foot of the columns if it belongs to the wide band under it."""
    if len(section) < 2 or len(section[-1]) > 1 or not 0 < section[-1][0].typography.lines < 3:
        return []
    last = section[-1][0]
    if hull(band).top - last.bottom < last.top - hull(section[-2]).bottom:
        return [[section.pop()]]
    return []


def _tops_column(band: list[PagePart], section: list[list[PagePart]]) -> bool:
    below = [part for later in section for part in later]
    columns = _columns(band + below)
    if len(columns) < len(_spans(below)) or len(columns) < 2 or len(_spans(band)) > 1:
        return False
    if band[0] in columns[0]:
        return True
    # Above a later column stands either its own first lines, or a date or title that comes before all.
    return not _is_drawn_before(band, below) and any(
        band[0] in column and len(column) > len(band) for column in columns
    )


def _untangle(parts: list[PagePart]) -> list[list[PagePart]]:
    """Where no white space runs right through, lift out the part that is in the way."""
    if len(bands := _bands(parts)) > 1:
        return bands
    pictures = [part for part in parts if part.kind in ("image", "figure")]
    blocker = max(pictures or parts, key=width)
    middle = (blocker.top + blocker.bottom) / 2
    rest = [part for part in parts if part is not blocker]
    if pictures:
        return [[blocker], rest] if all(part.bottom > blocker.top for part in rest) else [rest, [blocker]]
    if len(parts) > MOST_TANGLED:
        return [[part] for part in sorted(parts, key=lambda part: (part.top, part.x0))]
    before = [part for part in rest if part.top < blocker.top or (part.top < middle and part.x1 < blocker.x0)]
    after = [part for part in rest if part not in before]
    return [piece for piece in (before, [blocker], after) if piece]
