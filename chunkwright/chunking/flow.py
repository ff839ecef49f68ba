"""A document as one text, of which any stretch can say where it stands."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from chunkwright.chunking.packing import DraftChunk
from chunkwright.chunking.sections import PositionedBlock, Section
from chunkwright.chunking.splitter import MarkedText
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import Block, Box, Table, firm_text
from chunkwright.model.markdown import INDENT

_MARK_OR_CHARACTER = re.compile(r"</?del>|.", re.DOTALL)
_ROWS = re.compile(r", rows? [\d–]+$")


class _Segment(NamedTuple):
    """The least text whose place is known: a line, a paragraph's part in one column, or a cell."""

    text: str
    source: PositionedBlock  # without its table
    boxes: tuple[Box, ...]
    pages: tuple[int, ...]
    joint: str = ""  # between it and an earlier segment of its block

    @property
    def page(self) -> int | str:
        """A slide or a sheet stands for one."""
        anchor = self.source.block.anchor or ""
        if self.pages or not anchor.startswith(("slide", "sheet")):
            return min(self.pages, default=0)
        return _ROWS.sub("", anchor)


class RunningText:
    def __init__(self, blocks: Sequence[Block], sections: Sequence[Section], *, by_page: bool) -> None:
        """`by_page` puts a page's footnotes before the rest of a paragraph that runs on to the next."""
        segments = [each for at, block in enumerate(blocks) for each in _segments(at, block)]
        if by_page:
            segments.sort(key=lambda segment: min(segment.pages, default=0))
        joints = [
            later.joint if earlier.source.position == later.source.position else "\n\n"
            for earlier, later in pairwise(segments)
        ]
        pieces = [segment.text + joint for segment, joint in zip(segments, [*joints, ""], strict=False)]
        self.text = "".join(pieces)
        self._segments, self._starts = segments, list(accumulate(map(len, pieces), initial=0))
        self._sections, self._marked = sections, MarkedText(self.text)
        self._section_ends = list(accumulate((max(at for at, _ in each.blocks) for each in sections), max))

    def pages(self) -> list[tuple[int, int]]:
        """One range, for a format that has none."""
        runs = groupby(range(len(self._segments)), key=lambda at: self._segments[at].page)
        return list(pairwise([*(self._starts[next(run)] for _, run in runs), len(self.text)]))

    def section(self, offset: int) -> Section:
        """A heading goes with the text that follows it."""
        position = self._segments[bisect_right(self._starts, offset) - 1].source.position
        return self._sections[min(bisect_left(self._section_ends, position), len(self._sections) - 1)]

    def excerpt(self, start: int, end: int) -> str:
        return self._marked.excerpt(start, end)

    def draft(self, start: int, end: int, tokens: int, given_until: int) -> DraftChunk | None:
        """None where it holds only the bars between cells."""
        segments = [segment for segment, _ in self._within(start, end)]
        if not segments:
            return None
        sources = {(each.source.position, each.source.block.anchor): each.source for each in segments}
        return DraftChunk(
            "text",
            self.excerpt(start, end),
            tokens,
            tuple(sources.values()),
            tuple(sorted({page for segment in segments for page in segment.pages})),
            _boxes(segments),
            characters=count_characters(*(text for _, text in self._within(max(start, given_until), end))),
        )

    def _within(self, start: int, end: int) -> Iterator[tuple[_Segment, str]]:
        for at in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            segment, offset = self._segments[at], self._starts[at]
            if (text := segment.text[max(start - offset, 0) : end - offset]).strip():
                yield segment, text


def _segments(position: int, block: Block) -> Iterator[_Segment]:
    source = PositionedBlock(position, replace(block, table=None) if block.table else block)
    if block.text.strip():
        starts, boxes = _places(block)
        for (start, end), own in zip(pairwise([*starts, len(block.text)]), boxes, strict=True):
            yield _Segment(block.text[start:end], source, own, _pages(own))
    if block.table:
        yield from _cells(source, block.table)


def _places(block: Block) -> tuple[Sequence[int], list[tuple[Box, ...]]]:
    """Where each part of its text begins, and that part's boxes."""
    if block.table:  # the text is its caption
        return [0], [tuple(box for box in block.boxes if box.page == block.boxes[0].page)]
    if block.lines:
        firm = [match.start() for match in _MARK_OR_CHARACTER.finditer(block.text) if firm_text(match[0])]
        lines = [line for line in block.lines if line.length]
        *counts, total = accumulate((line.length for line in lines), initial=0)
        if lines and total == len(firm):
            return [0, *(firm[count] for count in counts[1:])], [(line.box,) for line in lines]
    if block.boxes and len(block.box_starts) == len(block.boxes):
        return [0, *block.box_starts[1:]], [(box,) for box in block.boxes]
    return [0], [block.boxes]


def _cells(source: PositionedBlock, table: Table) -> Iterator[_Segment]:
    """A row is a line, with a bar for each column that it passes."""
    position, block = source
    for row, cells in groupby(table.cells, key=lambda cell: cell.row):
        if block.row_numbers and block.anchor:
            anchor = f"{block.anchor.rpartition(' ')[0]} {block.row_numbers[row]}"
            source = PositionedBlock(position, replace(block, anchor=anchor))
        column, joint = 0, "\n"
        for cell in filter(lambda cell: cell.text.strip(), cells):
            on_page = tuple(box for box in block.boxes if cell.page in (None, box.page))
            boxes = (cell.box, *cell.continued) if cell.box else on_page
            pages = _pages(boxes) or ((cell.page,) if cell.page else ())
            joint += " | " * (cell.column - column) + INDENT * cell.indent
            yield _Segment(cell.text, source, boxes, pages, joint)
            column, joint = cell.column, ""


def _pages(boxes: Iterable[Box]) -> tuple[int, ...]:
    return tuple(sorted({box.page for box in boxes}))


def _boxes(segments: Sequence[_Segment]) -> tuple[Box, ...]:
    """The lines or cells within one box of their block become one."""
    hulls: dict[Box, Box] = {}
    for segment in segments:
        for box in segment.boxes:
            outer = next((each for each in segment.source.block.boxes if _holds(each, box)), box)
            page, x0, top, x1, bottom = hulls.get(outer, box)
            hulls[outer] = Box(
                page, min(x0, box.x0), min(top, box.top), max(x1, box.x1), max(bottom, box.bottom)
            )
    return tuple(hulls.values())


def _holds(outer: Box, inner: Box) -> bool:
    x, y = (inner.x0 + inner.x1) / 2, (inner.top + inner.bottom) / 2
    return outer.page == inner.page and outer.x0 <= x <= outer.x1 and outer.top <= y <= outer.bottom
