"""Short paragraphs that stand over a rule or on a band of colour."""

from chunkwright.layout.content import WHITE, PageContent
from chunkwright.layout.geometry import ByHeight, height, hull, width, x_overlap
from chunkwright.layout.parts import PagePart

MOST_LINES, LONGEST = 2, 160
COVERED = 0.9  # of the paragraph's width
UNDERLINED = 0.7  # likewise; an underline is broken around descenders
# In ems.
RULE_REACH = 0.9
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
            rule
            for rule in rules.between(part.bottom - size / 3, part.bottom + RULE_REACH * size)
            if x_overlap(rule, part) > 0 and not any(abs(table.top - rule.top) < size for table in tables)
        ]
        is_banded = any(
            fill.color != WHITE
            and x_overlap(fill, part) > least
            and size < height(fill) < height(part) + 2 * BAND_REACH * size
            for fill in fills.between(part.top, part.bottom)
        )
        if is_banded:
            part.decoration = "band"
        elif sum(x_overlap(rule, part) for rule in under) > UNDERLINED * width(part) / part.typography.lines:
            part.decoration = (
                "rule" if width(hull(under)) > width(part) + UNDERLINE_OVERHANG * size else "underline"
            )
