"""Where one chunk's text runs on into the next's, so that an edit of either must mind the other."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from chunkwright.model.blocks import Table
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document

_CONTEXT = 24  # characters on each side, by which a seam is found in the document
_LOOSE = re.compile(r"[\s|]+|</?(?:su[bp]|del)>")
_BARS = re.compile(r" ?\|[ |]*")


class Seams:
    def __init__(self, document: Document, chunks: Sequence[Chunk], *, overlapping: bool) -> None:
        self._overlapping = overlapping
        self._texts = [text for block in document.blocks for text in (block.text, *_rows(block.table))]
        self._texts += (aside.text for aside in document.set_aside if aside.reason == "comment")
        whole = {line for chunk in chunks for line in chunk.text.split("\n")}
        self._cut = _BARS.sub("|", "\0".join(text for text in self._texts if text not in whole))

    def overlap(self, earlier: str, later: str) -> int:
        """How much of the start of `later` only repeats the end of `earlier`."""
        for size in range(min(len(earlier), len(later)), 0, -1) if self._overlapping else ():
            if earlier[-size] == later[0] and earlier.endswith(later[:size]):
                joined = earlier[-size - _CONTEXT :] + later[size : size + _CONTEXT]
                if _LOOSE.sub("", joined) in self._firm:
                    return size
        return 0

    def gap(self, earlier: str, later: str) -> str | None:
        """What stood between the two, if a paragraph or a row was cut there."""
        end, start = earlier[-_CONTEXT:].rpartition("\n")[2], later[:_CONTEXT].partition("\n")[0]
        gaps = ("", " ", "\n") if end and start else ()
        return next((gap for gap in gaps if _BARS.sub("|", end + gap + start) in self._cut), None)

    @cached_property
    def _firm(self) -> str:
        return _LOOSE.sub("", "".join(self._texts))


def _rows(table: Table | None) -> list[str]:
    rows = groupby(table.cells if table else (), key=lambda cell: cell.row)
    return ["|" + "|".join(cell.text for cell in cells) for _, cells in rows]
