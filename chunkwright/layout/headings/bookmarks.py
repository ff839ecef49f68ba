"""The paragraphs that the file's outline calls headings, where it is sound."""

from collections.abc import Sequence

from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.outline.series import wordings

FEWEST_FOUND = 3
SOUND_SHARE = 0.5  # outlines of "Slide 1" or of merged files' names match less
LONGEST = 200  # characters
MOST_LINES = 3


def bookmarked_levels(pages: Sequence[PageLayout], outline: Sequence[OutlineEntry]) -> dict[PagePart, int]:
    wanted = {entry.page for entry in outline}
    candidates = {page.number: _by_wording(page) for page in pages if page.number in wanted}
    levels = {}
    for entry in outline:
        on_page = candidates.get(entry.page or 0, {})
        if part := next(filter(None, map(on_page.get, wordings(entry.title))), None):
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
    return {wording: part for part in short for wording in wordings(part.text)}
