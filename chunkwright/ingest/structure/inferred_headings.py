"""Which lines are headings though they have no style, told by their labels and their prominence."""

import re
from collections import Counter
from collections.abc import Sequence

from chunkwright.ingest.structure.lines import (
    Prominence,
    StyledLine,
    body_prominence,
    is_sentence,
    is_short_line,
)
from chunkwright.model.han import HAN_CHARACTER
from chunkwright.model.numbering import Label, Rank, heading_label, is_within

Labels = Sequence[Label | None]

_LONGEST_HAN_TITLE = 25  # a longer line with no stop is a sentence that lacks one
_MOST_WORDS_BEFORE_STOP = 5  # as in "1. Fees and Payment."
_MOSTLY = 0.7
# A field of a form, a remark in brackets, a bullet, or a date under a signature.
_NOT_A_HEADING = re.compile(r"[：:]|^[（(\[•☐☒☑]|^\W*$|^[\d\W年月日]+$|__")


def line_labels(lines: Sequence[StyledLine]) -> list[Label | None]:
    return [
        heading_label(block.text)
        if block.kind in ("heading", "paragraph", "list_item") and style != "title"
        else None
        for block, style, _ in lines
    ]


def labelled_headings(lines: Sequence[StyledLine], labels: Labels, *, has_styles: bool) -> dict[int, int]:
    """The rank of each, by its place. Where the author uses heading styles, 1.2 without one is a list."""
    titles = {
        place: label.rank
        for place, label in enumerate(labels)
        if label and is_short_line(lines[place].block) and _names_a_topic(labels, place)
    }
    over_text = {place for place in titles if _stands_over_text(lines, labels, place)}
    in_all = Counter(label.rank for label in labels if label)
    as_titles = Counter(titles[place] for place in over_text)
    body = body_prominence(lines)

    def is_heading(place: int, rank: int) -> bool:
        block, _, prominence = lines[place]
        if rank < Rank.ARTICLE:
            return True
        if rank in (Rank.HAN_ITEM, Rank.HAN_SUBITEM):
            if block.level or prominence.centred or prominence.bold or stands_over_article(labels, place):
                return True
        elif block.level or (has_styles and rank != Rank.ARTICLE):
            return False
        # Lists and a law's articles have the same labels, and now and then a short one with no stop.
        is_habit = as_titles[rank] >= max(2, _MOSTLY * in_all[rank])
        return place in over_text and (
            is_habit or _stands_out(prominence, body) or _heads_clause(labels, place)
        )

    return {place: rank for place, rank in titles.items() if is_heading(place, rank)}


def prominent_headings(lines: Sequence[StyledLine], labels: Labels) -> list[int]:
    """The places of short unlabelled lines, bolder or larger than the text below. One alone is emphasis."""
    body = body_prominence(lines)
    places = [
        place
        for place, (block, style, prominence) in enumerate(lines[:-1])
        if block.kind == "paragraph"
        and style != "subtitle"
        and _stands_out(prominence, body)
        and lines[place + 1].prominence < prominence
        and not labels[place]
        and is_short_line(block)
        and _is_title(block.text)
        and not _NOT_A_HEADING.search(block.text)
    ]
    return places if len(places) > 1 else []


def stands_over_article(labels: Labels, place: int) -> bool:
    """Directly or through one subheading, and not as the last item of a list."""
    rank = _rank(labels, place)
    if _rank(labels, place - 1) == rank:
        return False
    return _rank(labels, place + 1 + (_rank(labels, place + 1) == rank + 1)) == Rank.ARTICLE


def _rank(labels: Labels, place: int) -> int:
    return label.rank if 0 <= place < len(labels) and (label := labels[place]) else 0


def _names_a_topic(labels: Labels, place: int) -> bool:
    rest = label.rest if (label := labels[place]) else ""
    is_caption = len(rest.split()) <= _MOST_WORDS_BEFORE_STOP and _heads_clause(labels, place)
    return not is_sentence(rest.removesuffix(".") if is_caption else rest)


def _heads_clause(labels: Labels, place: int) -> bool:
    label, following = labels[place], labels[place + 1] if place + 1 < len(labels) else None
    return bool(label and following and is_within(following, label))


def _stands_over_text(lines: Sequence[StyledLine], labels: Labels, place: int) -> bool:
    label = labels[place]
    if not label or place + 1 == len(lines) or not _is_title(label.rest.removesuffix(".")):
        return False
    below, rank_below = lines[place + 1].block, _rank(labels, place + 1)
    if below.level or 0 < rank_below <= label.rank:
        return False
    is_sublist = below.kind == "list_item" and label.rank >= Rank.DECIMAL and not lines[place].prominence.bold
    return not is_sublist or _heads_clause(labels, place)


def _is_title(text: str) -> bool:
    return (
        not is_sentence(text) and "，" not in text and len(HAN_CHARACTER.findall(text)) <= _LONGEST_HAN_TITLE
    )


def _stands_out(prominence: Prominence, body: Prominence) -> bool:
    return prominence.size > body.size + 1 or (
        prominence.bold and not body.bold and prominence.size >= body.size
    )
