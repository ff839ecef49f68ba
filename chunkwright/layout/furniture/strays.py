"""Furniture that may stand anywhere on a page, as it does where a web page or typescript was printed."""

import re
from collections.abc import Sequence

from chunkwright.layout.furniture.repetition import NEARBY, SAME_PLACE
from chunkwright.layout.geometry import height
from chunkwright.layout.parts import PageLayout, PagePart

FEWEST_TWINS = 2
_TYPED_RULE = re.compile(r"([_＿=─━—–-])(?: ?\1){9,}")


def is_typed_rule(part: PagePart) -> bool:
    return part.kind in ("paragraph", "list_item") and _TYPED_RULE.fullmatch(part.text) is not None


def trailing_page_numbers(pages: Sequence[PageLayout]) -> set[PagePart]:
    """A number under all else on its page, in step and in line with those that end nearby pages."""
    numbers = {page.number: part for page in pages if (part := _last_number(page))}

    def is_twin(page: int, other: int) -> bool:
        a, b = numbers[page], numbers.get(other)
        if b is None or other == page:
            return False
        in_line = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.x0 + a.x1 - b.x0 - b.x1) / 2) < SAME_PLACE
        return in_line and int(b.text) - int(a.text) == other - page

    return {
        part
        for page, part in numbers.items()
        if sum(is_twin(page, other) for other in range(page - NEARBY, page + NEARBY + 1)) >= FEWEST_TWINS
    }


def _last_number(page: PageLayout) -> PagePart | None:
    last = max(page.parts, key=lambda part: part.bottom, default=None)
    if last is None or not (last.kind == "paragraph" and last.text.isdecimal() and len(last.text) <= 4):
        return None
    clear = all(part is last or part.bottom < last.top + height(last) / 2 for part in page.parts)
    return last if clear else None
