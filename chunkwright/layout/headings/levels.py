"""How headings nest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from chunkwright.layout.headings.detection import OUTLINE_NUMBER, is_bare_label
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.model.numbering import Rank, heading_label

FEWEST_PAGES_WITH_COVER = 4
_FILING_LABELS = {"item": Rank.SECTION, "note": Rank.ARTICLE}
_FILING_LABEL = re.compile(r"(item|note) \d{1,2}[a-c]?\b", re.IGNORECASE)
_BRACKETED_NUMBER, _BRACKETED_RANK = re.compile(r"[(（]\d{1,2}[)）]"), Rank.DECIMAL + 5
_BACK_MATTER = re.compile(
    r"(?:references|bibliography|appendi|annex|index|glossary|acknowledg|signatures|参考文献|附[录件]|致谢)",
    re.I,
)


class _Heading(NamedTuple):
    prominence: tuple[float, ...]
    rank: int | None  # by its number
    bookmark: int | None  # its level in the file's outline
    stands_alone: bool  # as the back matter does, or a cover's lines


def set_levels(pages: Sequence[PageLayout], bookmarked: dict[PagePart, int]) -> None:
    headings = [(page, part) for page in pages for part in page.parts if part.kind == "heading"]
    inside = {_prominence(part) for page, part in headings if page is not pages[0]}
    if any(_rank(part.text) == Rank.HAN_ITEM and not part.text.isascii() for part in bookmarked):
        bookmarked = {}  # Chinese numbering says more surely than an outline how deep a heading lies
    opened: list[_Heading] = []
    last_page, last = None, None
    for page, part in headings:
        if last_page is pages[0] and _prominence(part) in inside and len(pages) >= FEWEST_PAGES_WITH_COVER:
            # A cover's large lines would otherwise enclose the whole document.
            opened = [heading for heading in opened if heading.prominence in inside]
        back_matter = _BACK_MATTER.match(part.text) is not None
        heading = _Heading(_prominence(part), _rank(part.text), bookmarked.get(part), back_matter)
        if last and page is last_page and heading.rank is None and is_bare_label(last, part):
            opened[-1] = opened[-1]._replace(prominence=max(heading.prominence, opened[-1].prominence))
        else:
            del opened[_kept_open(opened, heading) :]
        opened.append(heading)
        part.level = len(opened)
        last_page, last = page, part


def _kept_open(opened: list[_Heading], new: _Heading) -> int:
    if new.bookmark is not None:
        above = [at for at, old in enumerate(opened, 1) if old.bookmark and old.bookmark < new.bookmark]
        return max(above, default=0)
    kept = len(opened)
    for at, old in enumerate(opened):
        if new.rank is not None and old.rank == new.rank and new.prominence >= old.prominence:
            kept = at
            break
    while kept and _closes(new, opened[kept - 1]):
        kept -= 1
    return kept


def _closes(new: _Heading, old: _Heading) -> bool:
    if new.rank is not None and old.rank is not None:
        return new.rank <= old.rank and new.prominence[0] >= old.prominence[0]
    if new.prominence != old.prominence:
        # "Chapter 2" outranks any unnumbered heading that is no larger.
        outranks = (
            new.rank is not None and new.rank <= Rank.SECTION and new.prominence[0] >= old.prominence[0]
        )
        return outranks or (new.prominence > old.prominence and not _holds(old, new))
    return not _holds(old, new)


def _holds(old: _Heading, new: _Heading) -> bool:
    """A chapter, or a bookmarked section, holds the unnumbered headings in type of its own size."""
    is_division = old.bookmark is not None or (old.rank is not None and old.rank <= Rank.ARTICLE)
    return is_division and new.prominence[0] <= old.prominence[0] and not new.stands_alone


def _rank(text: str) -> int | None:
    if label := heading_label(text):
        return label.rank
    if filing := _FILING_LABEL.match(text):
        return _FILING_LABELS[filing[1].lower()]
    if _BRACKETED_NUMBER.match(text):
        return _BRACKETED_RANK
    if number := OUTLINE_NUMBER.match(text):
        dots = number[0].rstrip(". ").count(".")
        return Rank.DECIMAL + dots if dots else Rank.HAN_ITEM
    return None


def _prominence(part: PagePart) -> tuple[float, ...]:
    style = part.typography.style
    capitals = part.text.isupper() and not CJK_CHARACTER.search(part.text)
    return round(part.typography.size * 2), style.bold, capitals, not style.italic
