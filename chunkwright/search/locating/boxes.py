"""The lines and cells that an excerpt of a chunk stands in, by the parsed document. It gives no text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from chunkwright.layout.geometry import holds_centre
from chunkwright.model.blocks import INLINE_MARK, Block, Box, firm_text
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document
from chunkwright.search.locating.runs import Excerpt
from chunkwright.search.locating.wording import CELL_EDGE

_NO_LETTER = re.compile(rf"{INLINE_MARK.pattern}|<br>|{CELL_EDGE}|&amp;|&lt;|[\W_]")
_LINE = re.compile(r"[^\n]+")
_CELL = re.compile(rf"(?:{CELL_EDGE})|(?P<text>(?:\\\||(?!{CELL_EDGE}).)+)")


class _Printed(NamedTuple):
    """A line, a cell, or a block whose lines are not known."""

    key: str
    boxes: tuple[Box, ...]
    in_header_of: tuple[Box, ...] = ()  # the table's boxes, since each of its parts repeats the header


class _Print:
    def __init__(self, items: Sequence[_Printed]) -> None:
        self._items, self.key = items, "".join(item.key for item in items)
        self._edges = list(accumulate((len(item.key) for item in items), initial=0))

    def find(self, key: str, start: int) -> int:
        """As whole lines or cells if it can be, and the nearest after `start`, or else before it."""
        found = [match.start() for match in re.finditer(f"(?={re.escape(key)})", self.key)]
        edges = set(self._edges)
        return min(
            found, key=lambda at: (not {at, at + len(key)} <= edges, at < start, abs(at - start)), default=-1
        )

    def boxes(self, start: int, end: int) -> list[Box]:
        items = self._items[bisect_right(self._edges, start) - 1 : bisect_left(self._edges, end)]
        return [box for item in items for box in item.boxes] if start < end else []


def excerpt_boxes(excerpt: Excerpt, document: Document) -> Sequence[Box]:
    """The chunk's own boxes, where the document does not have the words as the chunk does."""
    chunk = excerpt.chunk
    pages = range(min(chunk.pages) - 1, max(chunk.pages) + 1)
    near = [block for block in document.blocks if any(box.page in pages for box in block.boxes)]
    items = [item for block in near for item in _printed(block) if item.key]
    cited = [at for at, item in enumerate(items) if _is_cited(item, chunk)]
    own = _Print([items[at] for at in cited])
    above = _Print(items[: max(cited, default=0)])  # where its headings and a repeated lead-in stand
    text, cursor, boxes = excerpt.heading or chunk.text, 0, list[Box]()
    for start, end in _stretches(text, own):
        if start >= excerpt.end:
            break
        key = _key(text[start:end])
        at = -1 if excerpt.heading else own.find(key, cursor)
        cursor = cursor if at < 0 else at + len(key)
        if end <= excerpt.start or not key:
            continue
        skipped, last = (len(_key(text[start : max(start, edge)])) for edge in (excerpt.start, excerpt.end))
        source, at = (own, at) if at >= 0 else (above, above.find(key, len(above.key)))
        if at < 0:
            return chunk.boxes
        boxes += source.boxes(at + skipped, at + min(last, len(key)))
    return boxes or chunk.boxes


def _stretches(text: str, own: _Print) -> Iterator[tuple[int, int]]:
    """Its paragraphs and rows. A row that has only some of the table's cells is taken cell by cell."""
    for line in _LINE.finditer(text):
        if _key(line[0]) in own.key:
            yield line.span()
        else:
            yield from (cell.span() for cell in _CELL.finditer(text, *line.span()) if cell["text"])


def _key(text: str) -> str:
    """Letters and digits alone, which neither markup nor the end of a line changes."""
    return _NO_LETTER.sub("", text)


def _is_cited(item: _Printed, chunk: Chunk) -> bool:
    def is_within(inner: Sequence[Box], outer: Sequence[Box]) -> bool:
        return any(one.page == other.page and holds_centre(other, one) for one in inner for other in outer)

    return is_within(item.boxes, chunk.boxes) or is_within(chunk.boxes, item.in_header_of)


def _printed(block: Block) -> Iterator[_Printed]:
    if block.table:
        cells = [cell for cell in block.table.cells if cell.box]
        first = {cell.box.page: cell.box for cell in reversed(cells) if cell.box}
        captions = (
            box for box in block.boxes if not (box.page in first and holds_centre(box, first[box.page]))
        )
        yield _Printed(_key(block.text), tuple(captions), block.boxes)
        for cell in cells:
            table = block.boxes if cell.row < block.table.header_rows else ()
            yield _Printed(_key(cell.text), tuple(filter(None, (cell.box, *cell.continued))), table)
        return
    text, at = firm_text(block.text), 0
    if sum(line.length for line in block.lines) != len(text):
        yield _Printed(_key(block.text), block.boxes)
        return
    for length, box in block.lines:
        yield _Printed(_key(text[at : at + length]), (box,))
        at += length
