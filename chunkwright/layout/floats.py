"""Tables that were set at the top of a page, away from the section that speaks of them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from chunkwright.layout.parts import PageLayout, PagePart

FURTHEST = 1  # pages from a table to the text that cites it
NOTE_SIZE = 0.95  # of the text's
_LABEL = re.compile(r"(?:\b(?i:tables?)|表) ?([A-Z]?\d+(?:[.\-–]\d+)*|[IVX]+\b)")
_ANNOUNCES = re.compile(r"[:：]$|(?i:below|following|as follows)[^.]*\.?$|下表|如下")
_PROSE = ("paragraph", "list_item")

Pieces = list[tuple[PageLayout, PagePart]]


def with_floats_placed(blocks: Sequence[Pieces]) -> list[Pieces]:
    """Such a table and its notes follow the nearest paragraph that cites it, unless its own section does."""
    pages, parts = [block[0][0].number for block in blocks], [block[0][1] for block in blocks]
    labels = {
        at: label[1]
        for at, part in enumerate(parts)
        if part.captions and (label := _LABEL.match(part.captions[0].text))
    }
    cited = defaultdict(list)
    for at, block in enumerate(blocks if labels else ()):
        for label in _LABEL.findall(" ".join(part.text for _, part in block if part.kind in _PROSE)):
            cited[label].append(at)
    sections = list(accumulate(bool(part.level or part.ends_level) for part in parts))
    places: dict[int, float] = {}
    before = None  # the latest block of the running text
    for at, part in enumerate(parts):
        if (
            at in labels
            and before is not None
            and pages[before] < pages[at]
            and _may_float(blocks[before], part)
        ):
            near = [each for each in cited[labels[at]] if abs(pages[each] - pages[at]) <= FURTHEST]
            if near and all(sections[each] != sections[at] for each in cited[labels[at]]):
                places[at] = min(near, key=lambda each: abs(each - at)) + 0.5
        elif (
            before is not None and (parts[at - 1].table or before < at - 1) and _is_note(part, parts[before])
        ):
            if at - 1 in places:
                places[at] = places[at - 1]
        elif part.kind in (*_PROSE, "heading"):
            before = at
    return [blocks[at] for at in sorted(range(len(blocks)), key=lambda at: places.get(at, at))]


def _may_float(before: Pieces, table: PagePart) -> bool:
    last = before[-1][1]
    return not (last.kind == "heading" or table.ends_level or _ANNOUNCES.search(last.text))


def _is_note(part: PagePart, text: PagePart) -> bool:
    is_small = part.typography.size < NOTE_SIZE * text.typography.size
    return is_small and part.kind in _PROSE and text.kind in _PROSE and not (part.level or part.ends_level)
