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


def with_floats_placed(blocks: Sequence[Pieces], body_size: float) -> list[Pieces]:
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
    before: Pieces = []  # the latest block of the running text
    for at, part in enumerate(parts):
        is_small = part.kind in _PROSE and part.typography.size < NOTE_SIZE * body_size
        if at in labels and before and before[0][0].number < pages[at] and _may_float(before, part):
            near = [each for each in cited[labels[at]] if abs(pages[each] - pages[at]) <= FURTHEST]
            if near and all(sections[each] != sections[at] for each in cited[labels[at]]):
                places[at] = min(near, key=lambda each: abs(each - at)) + 0.5
        elif is_small and at - 1 in places and (sections[at], pages[at]) == (sections[at - 1], pages[at - 1]):
            places[at] = places[at - 1]
        elif part.kind in (*_PROSE, "heading") and not is_small:
            before = blocks[at]
    return [blocks[at] for at in sorted(range(len(blocks)), key=lambda at: places.get(at, at))]


def _may_float(before: Pieces, table: PagePart) -> bool:
    last = before[-1][1]
    return not (last.kind == "heading" or table.ends_level or _ANNOUNCES.search(last.text))
