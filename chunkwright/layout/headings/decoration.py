"""Short paragraphs that stand over a rule or on a band of colour."""

from chunkwright.layout.content import WHITE, PageContent
from chunkwright.layout.geometry import ByHeight, height, width, x_overlap
from chunkwright.layout.parts import PagePart

MOST_LINES, LONGEST = 2, 160
COVERED = 0.9  # of the paragraph's width
# In ems.
RULE_REACH = 0.7
UNDERLINE_OVERHANG = 1.0
BAND_REACH = 1.5


def mark_decoration(parts: list[PagePart], page: PageContent) -> None:
    if not (page.rules or page.fills):
        return
    rules, fills = ByHeight(page.rules), ByHeight(page.fills)
    tables = [part for part in parts if part.table]
    for part in parts:
        if not (0 < part.typography.lines <= MOST_LINES and len(part.text) <= LONGEST):
            continue
        size, least = part.typography.size, COVERED * width(part)
        under = [
            width(rule)
            for rule in rules.between(part.bottom - size / 3, part.bottom + RULE_REACH * size)
            if x_overlap(rule, part) > least / part.typography.lines**2
            and not any(abs(table.top - rule.top) < size for table in tables)
        ]
        is_banded = any(
            fill.color != WHITE
            and x_overlap(fill, part) > least
            and size < height(fill) < height(part) + 2 * BAND_REACH * size
            for fill in fills.between(part.top, part.bottom)
        )
        if is_banded:
            part.decoration = "band"
        elif under:
            part.decoration = "rule" if max(under) > width(part) + UNDERLINE_OVERHANG * size else "underline"
