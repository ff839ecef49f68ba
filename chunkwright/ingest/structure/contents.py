"""Contents lists, which only repeat the headings and would be found in their stead."""

import re
from collections.abc import Sequence
from itertools import takewhile

from chunkwright.ingest.structure.lines import StyledLine, is_short_line, lower_letters
from chunkwright.model.blocks import SetAside
from chunkwright.model.han import HAN_RANGE
from chunkwright.model.numbering import heading_label
from chunkwright.outline.wording import is_title_like

_TITLES = ("目录", "目錄", "目次", "contents", "tableofcontents")
_LONGEST_TITLE = 30
_MOST_LINES_ON_COVER = 40
_STYLE = re.compile(r"(?:toc|contents|目录) ?(?:[1-9]|heading)|table of figures")
_PAGE_NUMBER = re.compile(rf"(?:[\s.…·]+[（(]?|(?<=[{HAN_RANGE}]))(?:\d{{1,4}}|[ivx]{{1,5}})[）)]?$")


def lift_contents(lines: Sequence[StyledLine]) -> tuple[list[StyledLine], list[SetAside]]:
    """The lines that remain, and those of the lists."""
    places = {place for place, line in enumerate(lines) if _STYLE.fullmatch(line.style)}
    for place, line in enumerate(lines):
        if len(line.block.text) <= _LONGEST_TITLE and lower_letters(line.block.text) in _TITLES:
            if place + 1 in places or place + 2 in places:  # a line of column names may come between
                places.add(place)
            elif entries := _typed_entries(lines[place + 1 :]):
                places.update(range(place, place + 1 + entries))
    if len(places) == len(lines):
        return list(lines), []
    listed = (lines[place].block for place in sorted(places))
    set_aside = [SetAside("contents", block.text, anchor=block.anchor) for block in listed]
    return _remaining(lines, places) if places else list(lines), set_aside


def _remaining(lines: Sequence[StyledLine], places: set[int]) -> list[StyledLine]:
    """With what the lists tell of them: which are headings, and which stand on the cover."""
    entries = [lines[place] for place in places if lines[place].style != "table of figures"]
    depths = {
        lower_letters(form): int(entry.style[-1])
        if entry.style[-1:].isdecimal() and _STYLE.fullmatch(entry.style)
        else 0
        for entry in entries
        for form in (entry.block.text, _PAGE_NUMBER.sub("", entry.block.text))
    }
    first = min(places)
    has_cover = first <= _MOST_LINES_ON_COVER and all(
        is_short_line(line.block) or not line.block.text for line in lines[:first]
    )
    remaining = [line._replace(on_cover=has_cover) for line in lines[:first]]
    for place, line in enumerate(lines[first:], first):
        if place not in places:
            wording = (
                lower_letters(line.block.text)
                if is_title_like(line.block.text) and not line.block.table
                else ""
            )
            is_listed = wording and wording in depths and wording not in _TITLES
            remaining.append(line._replace(listed=depths.pop(wording)) if is_listed else line)
    return remaining


def _typed_entries(lines: Sequence[StyledLine]) -> int:
    """How many of `lines` are entries. A list of things that the text does not repeat has none."""
    short = [line.block.text for line in takewhile(lambda line: is_short_line(line.block), lines)]
    last_places = {
        lower_letters(line.block.text): place for place, line in enumerate(lines) if is_short_line(line.block)
    }

    def recurs(place: int) -> bool:
        text = short[place]
        return any(
            last_places.get(lower_letters(form), 0) > place for form in (text, _PAGE_NUMBER.sub("", text))
        )

    end = next((place for place in range(1, len(short)) if _is_same_part(short[0], short[place])), None)
    if end is None:
        paged = takewhile(lambda at: recurs(at) or _PAGE_NUMBER.search(short[at]), range(len(short)))
        end = len(list(paged))
    # A title or a date may stand between the list and the first heading.
    while end and not (recurs(end - 1) or heading_label(short[end - 1])):
        end -= 1
    if end == 1 and (lines[0].block.level or lines[0].look.bold):
        return 0  # the list was one of links, and this is the first heading
    return end if 2 * sum(map(recurs, range(end))) >= end else 0


def _is_same_part(entry: str, line: str) -> bool:
    if (label := heading_label(entry)) and (other := heading_label(line)):
        return label.text == other.text
    return lower_letters(line) in (lower_letters(entry), lower_letters(_PAGE_NUMBER.sub("", entry)))
