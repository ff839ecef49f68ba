"""Headings and their levels, from size, weight, spacing and numbering."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from chunkwright.layout.content import Style
from chunkwright.layout.geometry import x_overlap
from chunkwright.layout.parts import PageLayout, Part
from chunkwright.layout.text import BULLET, HAN
from chunkwright.model.document import INLINE_MARK
from chunkwright.model.numbering import Rank, heading_label

LARGER = 1.12
MUCH_LARGER = 1.35
LONGEST = 200  # characters; a Han character counts as three
_CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){4,}")
_FORMULA = re.compile(r"[=∑∫≤≥±×→]")
_WORD = re.compile(r"[^\W\d_]{2}|[\u3400-\u9fff]")
_OUTLINE_NUMBER = re.compile(r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2})+\.? |[IVX]{1,4}\. ")
_LEAD_IN = re.compile(r"(?:sources?|notes?|keywords?|注|单位|资料来源|数据来源) ?[:：]", re.IGNORECASE)


class Body(NamedTuple):
    size: float
    style: Style


def body_type(pages: Sequence[PageLayout]) -> Body:
    """The type that most of the running text is set in."""
    lengths: Counter[Body] = Counter()
    for page in pages:
        for part in page.parts:
            if part.kind in ("paragraph", "list_item") and part.setting.lines:
                weight = 1.0 if part.setting.lines > 1 else 0.3
                lengths[Body(part.setting.size, part.setting.style)] += int(weight * len(part.text)) + 1
    if not lengths:
        return Body(10.0, Style())
    # Notes and references can outweigh the text that they belong to.
    common = [
        body
        for body, length in lengths.items()
        if length >= 0.45 * max(lengths.values()) and (length > 200 or length == max(lengths.values()))
    ]
    return max(common, key=lambda body: (round(body.size), lengths[body]))


def mark_headings(pages: Sequence[PageLayout], body: Body) -> None:
    headings = []
    for page in pages:
        parts = page.parts
        for at, part in enumerate(parts):
            before = parts[at - 1] if at else None
            after = parts[at + 1] if at + 1 < len(parts) else None
            if part.kind in ("paragraph", "list_item") and _is_heading(part, before, after, body):
                part.kind = "heading"
                headings.append(part)
    _set_levels(headings)


def _is_heading(part: Part, before: Part | None, after: Part | None, body: Body) -> bool:
    setting = part.setting
    if setting.lines > 4 or len(part.text) > LONGEST or setting.sideways:
        return False
    text = INLINE_MARK.sub("", part.text)
    length = len(text) + 2 * len(HAN.findall(text))
    if length > LONGEST or not _WORD.search(text) or BULLET.match(text) or _LEAD_IN.match(text):
        return False
    if _CONTENTS_ENTRY.search(text) or _FORMULA.search(text):
        return False
    label = heading_label(text)
    style, scale = setting.style, setting.size / body.size
    sentence = text[-1] in ".。,，;；"
    if label and label.rank < Rank.ARTICLE and HAN.match(text) and not sentence and length < 90:
        return not text[-1].isdigit()
    if text[0].islower() and scale < MUCH_LARGER:
        return False
    following = after.setting if after and after.setting.lines else None
    if scale >= LARGER and not (following and following.lines > 2 and following.size > 0.95 * setting.size):
        return (not sentence or length < 60) and (setting.lines < 4 or scale >= MUCH_LARGER)
    if scale < 0.8 or setting.lines > 3:
        return False
    space_above = (
        (part.top - before.bottom) / setting.size
        if before and x_overlap(before, part) > 0 and before.top < part.top
        else 9.0
    )
    numbered = bool(_OUTLINE_NUMBER.match(text)) or (label is not None and label.rank != Rank.ARTICLE)
    stands_out = following is None or (following.style, following.size) != (style, setting.size) or numbered
    if not stands_out:
        return False
    if style.bold and not body.style.bold and setting.uniform:
        if scale < 0.93 and following and following.size > 1.05 * setting.size and not numbered:
            return False
        return not sentence or (numbered and length < 90)
    if sentence or length > 110 or text[-1] in ":：":
        return False
    if HAN.search(text) and label and label.rank in (Rank.HAN_ITEM, Rank.HAN_SUBITEM):
        return (setting.lines == 1 and setting.room > 2 * setting.size) or style != body.style
    apart = space_above > 0.7
    if numbered and style != body.style and setting.uniform and (apart or style.font != body.style.font):
        return True
    if _OUTLINE_NUMBER.match(text) and apart and setting.lines == 1 and not text[-1].isdigit():
        return True
    if not apart or following is None or following.lines < 2 or scale < 0.9:
        return False
    if text.isupper() and length > 5:
        return True
    return (
        setting.uniform
        and style != following.style
        and style != body.style
        and (not style.italic or setting.lines == 1)
        and "http" not in text
    )


def _set_levels(headings: list[Part]) -> None:
    """A heading closes those before it that are numbered alike or deeper, or else are no more prominent."""
    open_headings: list[tuple[int | None, tuple[float, ...]]] = []
    for part in headings:
        rank, prominence = _rank(part.text), _prominence(part)
        ranks = [other for other, _ in open_headings]
        if rank is not None and rank in ranks and prominence <= open_headings[ranks.index(rank)][1]:
            del open_headings[ranks.index(rank) :]
        while open_headings and _closes(rank, prominence, *open_headings[-1]):
            open_headings.pop()
        open_headings.append((rank, prominence))
        part.level = len(open_headings)


def _closes(
    rank: int | None, prominence: tuple[float, ...], open_rank: int | None, open_prominence: tuple[float, ...]
) -> bool:
    if rank is not None and open_rank is not None:
        return rank <= open_rank
    return prominence >= open_prominence


def _rank(text: str) -> int | None:
    if label := heading_label(text):
        return label.rank
    if number := _OUTLINE_NUMBER.match(text):
        dots = number[0].rstrip(". ").count(".")
        return Rank.DECIMAL + dots if dots else Rank.HAN_ITEM
    return None


def _prominence(part: Part) -> tuple[float, ...]:
    style = part.setting.style
    capitals = part.text.isupper() and not HAN.search(part.text)
    return round(part.setting.size * 2), style.bold, capitals, not style.italic
