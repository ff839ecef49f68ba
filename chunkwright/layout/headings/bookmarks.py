"""The paragraphs that the file's outline calls headings, where it is sound."""

import re
from collections.abc import Sequence

from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.outline.wording import letters

FEWEST_FOUND = 3
SOUND_SHARE = 0.5  # outlines of "Slide 1" or of merged files' names match less
LONGEST = 200  # characters
MOST_LINES = 3
# Outlines often leave out the number that the page shows.
_NUMBER = re.compile(r"^(?i:chapter |part |appendix )?(?:[A-Z]|[IVX]{1,4}|\d{1,2})(?:\.\d{1,2})*[.:]? ")


def bookmarked_levels(pages: Sequence[PageLayout], outline: Sequence[OutlineEntry]) -> dict[PagePart, int]:
    wanted = {entry.page for entry in outline}
    candidates = {page.number: _by_wording(page) for page in pages if page.number in wanted}
    levels = {}
    for entry in outline:
        on_page = candidates.get(entry.page or 0, {})
        if part := on_page.get(letters(entry.title)) or on_page.get(letters(_NUMBER.sub("", entry.title))):
            levels[part] = entry.level
    return levels if len(levels) >= max(FEWEST_FOUND, SOUND_SHARE * len(outline)) else {}


def is_short(part: PagePart) -> bool:
    return (
        part.kind in ("paragraph", "list_item")
        and part.typography.lines <= MOST_LINES
        and len(part.text) <= LONGEST
        and part.text[-1] not in "。；"  # some outlines list every article of a law
    )


def _by_wording(page: PageLayout) -> dict[str, PagePart]:
    short = list(filter(is_short, page.parts))
    short.sort(key=lambda part: (part.typography.size, part.typography.style.bold, -part.top))
    found = {letters(text): part for part in short for text in (_NUMBER.sub("", part.text), part.text)}
    return {wording: part for wording, part in found.items() if wording}
