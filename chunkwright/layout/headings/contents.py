"""The printed contents and the running headers: which paragraphs they name, and how deep."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from chunkwright.layout.geometry import x_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.text import LINE_END_HYPHEN
from chunkwright.model.blocks import SetAside
from chunkwright.model.captions import CAPTION
from chunkwright.outline.series import numberings, wordings
from chunkwright.outline.wording import CONTENTS_TITLE, letters

FEWEST_ENTRIES = 3
ASCENDING = 0.8  # of a list's page numbers
FOUND = 0.5  # of its entries; a list with fewer may be of another volume
INDENT = 0.7  # ems
LONGEST, MOST_LINES = 200, 3
FEWEST_RUNNING = 3  # different headers, each of which names a heading
_PAGE_NUMBER = re.compile(r"[\s.·…_–—-]*(?<!\d)(?:(\d{1,4})|\b[ivx]{1,5})$")
_LABELS = re.compile(r"(?i)(?:(?:item|part|chapter|section|appendix) \w{1,4}\.?(?: |$))+|page(?: no\.)?|页码")
_SENTENCE = re.compile(r"(?:\S+ ){5}\S*[^\s.][.!?]$|[。！？]$")


class _ContentsEntry(NamedTuple):
    part: PagePart
    wording: str
    page: int  # as printed; 0 for a Roman numeral
    indent: float  # in ems
    weight: tuple[float, bool]  # the size and boldness of its type


class Contents(NamedTuple):
    listing: set[PagePart]  # the lists' own lines, which head nothing
    depths: dict[PagePart, int]  # of the parts that they name; 0 where only a chapter's own list does
    repeating: set[PagePart]  # the lines that only repeat this document's headings, with their titles


def read_contents(pages: Sequence[PageLayout]) -> Contents:
    lists: list[list[_ContentsEntry]] = []
    last_page = -1
    for page in pages:
        found = [entry for part in page.parts for entry in _entries(part, page)]
        rises = sum(a.page <= b.page for a, b in pairwise(found))
        if len(found) >= FEWEST_ENTRIES and rises >= ASCENDING * (len(found) - 1):
            lists += [[]] * (page.number != last_page + 1)
            lists[-1] += [entry for entry in found if not CAPTION.match(entry.wording)]
            last_page = page.number
    if not lists and len(pages) < 2 * FEWEST_RUNNING:
        return Contents(set(), {}, set())
    named = _by_wording(pages, ("heading", "paragraph", "list_item") if lists else ("heading",))
    contents = Contents(set(), {}, set())
    for entries in lists:
        own = _lines_among(entries, pages)
        matched = _matched(entries, named, own)
        if matched or all(entry.part.typography.entry for entry in entries):
            contents.listing.update(own)
        if len(matched) > FOUND * len(entries):
            contents.repeating.update(_repeating(entries, own, pages))
        if matched:
            contents.depths.update(
                dict.fromkeys(matched.keys() - contents.depths, 0) if contents.depths else _depths(matched)
            )
    return contents if contents.depths else contents._replace(depths=_named_by_headers(pages, named))


def _lines_among(entries: list[_ContentsEntry], pages: Sequence[PageLayout]) -> set[PagePart]:
    """With those that have no page number, such as "Part I", or the first line of a long entry."""
    parts = {entry.part for entry in entries}
    lines = set()
    for page in pages:
        if places := [at for at, part in enumerate(page.parts) if part in parts]:
            first = places[0] - bool(places[0] and any(numberings(page.parts[places[0] - 1].text)))
            lines.update(page.parts[first : places[-1] + 1])
    return {line for line in lines if not CONTENTS_TITLE.fullmatch(line.text)}


def _repeating(
    entries: list[_ContentsEntry], own: set[PagePart], pages: Sequence[PageLayout]
) -> Iterator[PagePart]:
    """What is said about the entries stays, and so does a table with other rows."""
    counts = Counter(entry.part for entry in entries)
    for page in pages:
        foot = max((part.bottom for part in page.parts if counts[part]), default=0)
        for part in page.parts if foot else ():
            if part.table:
                if counts[part] >= ASCENDING * part.table.row_count and not part.captions:
                    yield part
            elif part.top < foot and (CONTENTS_TITLE.fullmatch(part.text) or _LABELS.fullmatch(part.text)):
                yield part
            elif part in own and part.kind != "image":
                is_said = not _PAGE_NUMBER.search(part.text[-LONGEST:]) and (
                    part.typography.lines > MOST_LINES or _SENTENCE.search(part.text[-LONGEST:])
                )
                if counts[part] or not (is_said or CAPTION.match(part.text)):
                    yield part


def set_contents_aside(pages: Sequence[PageLayout], parts: set[PagePart]) -> None:
    """They would be found in place of the sections that they name."""
    for page in pages:
        for part in filter(parts.__contains__, page.parts):
            text = " ".join(cell.text for cell in part.table.cells) if part.table else part.text
            page.set_aside.append(SetAside("contents", text.replace(LINE_END_HYPHEN, ""), page.box(part)))
        page.parts = [part for part in page.parts if part not in parts]


def _entries(part: PagePart, page: PageLayout) -> Iterator[_ContentsEntry]:
    if part.typography.entry and (number := _PAGE_NUMBER.search(part.text[-LONGEST:])):
        size = part.typography.size
        margin = min(
            other.x0 for other in page.parts if other.typography.entry and x_overlap(other, part) > 0
        )
        wording = part.text.removesuffix(number[0])
        yield _ContentsEntry(
            part,
            wording,
            int(number[1] or 0),
            (part.x0 - margin) / size,
            (round(size), part.typography.style.bold),
        )
    elif part.table and part.table.column_count <= 4:
        for _, row in groupby(part.table.cells, key=lambda cell: cell.row):
            *words, last = [cell.text for cell in row if cell.text] or [""]
            if words and last.isdecimal() and len(last) < 5:
                yield _ContentsEntry(part, " ".join(words), int(last), 0.0, (0, False))


def _by_wording(pages: Sequence[PageLayout], kinds: tuple[str, ...]) -> dict[str, list[tuple[int, PagePart]]]:
    named = defaultdict(list)
    for page in pages:
        for part in page.parts:
            is_short = len(part.text) <= LONGEST and part.typography.lines <= MOST_LINES
            if is_short and part.kind in kinds:
                for key in wordings(part.text):
                    named[key].append((page.number, part))
    return named


def _matched(
    entries: list[_ContentsEntry], named: dict[str, list[tuple[int, PagePart]]], own: set[PagePart]
) -> dict[PagePart, _ContentsEntry]:
    """Printed page numbers differ from the file's by the offset that most entries agree on."""
    options = [
        {found for key in wordings(entry.wording) for found in named.get(key, ()) if found[1] not in own}
        for entry in entries
    ]
    offsets = Counter(
        offset
        for entry, found in zip(entries, options, strict=True)
        for offset in {page - entry.page for page, _ in found}
    )
    if not offsets or max(offsets.values()) < FEWEST_ENTRIES:
        return {}
    usual = max(sorted(offsets), key=offsets.__getitem__)
    matched = {}
    for entry, found in zip(entries, options, strict=True):
        sole = [(page, part) for page, part in found if part.kind == "heading"]
        near = [
            (page, part)
            for page, part in found
            if abs(page - entry.page - usual) <= 1 and part not in matched
        ]
        if choices := near or sole * (len(sole) == 1):
            matched[max(choices, key=lambda choice: _fit(entry, choice[0], choice[1], usual))[1]] = entry
    return matched


def _fit(entry: _ContentsEntry, page: int, part: PagePart, offset: int) -> tuple[float, ...]:
    is_whole = letters(part.text) == letters(entry.wording)
    return (
        is_whole,
        part.kind == "heading",
        page == entry.page + offset,
        part.typography.size,
        -page,
        -part.top,
        -part.x0,
    )


def _depths(matched: dict[PagePart, _ContentsEntry]) -> dict[PagePart, int]:
    steps: list[float] = []
    for indent in sorted(entry.indent for entry in matched.values()):
        steps += [indent] * (not steps or indent - steps[-1] > INDENT)

    def depth(entry: _ContentsEntry) -> tuple[float, ...]:
        return sum(step <= entry.indent for step in steps), -entry.weight[0], not entry.weight[1]

    order = sorted(set(map(depth, matched.values())))
    return {part: order.index(depth(entry)) + 1 for part, entry in matched.items()}


def _named_by_headers(
    pages: Sequence[PageLayout], named: dict[str, list[tuple[int, PagePart]]]
) -> dict[PagePart, int]:
    """A header that runs over a chapter repeats the heading which opens it."""
    running = defaultdict(list)
    for page in pages:
        for aside in page.set_aside:
            if aside.reason in ("header", "footer") and len(aside.text) <= LONGEST:
                running[letters(aside.text)].append(page.number)
    found = {
        part: 1
        for wording, numbers in running.items()
        for page, part in named.get(wording, ())
        if part.kind == "heading" and len(numbers) > 1 and -1 <= page - numbers[0] <= 0 and page > 1
    }
    return found if len(found) >= FEWEST_RUNNING else {}
