"""Comments that were set aside, each under the section of the text that it is attached to."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import dist

from chunkwright.chunking.sections import PositionedBlock, Section, Step
from chunkwright.model.account import without_private_text
from chunkwright.model.blocks import Block, Box, SetAside
from chunkwright.model.document import Document
from chunkwright.model.errors import UsageError


def with_comments(document: Document, *, wanted: bool) -> Document:
    """Chunks are made of whichever comments a document still has the text of."""
    if not wanted:
        return replace(document, set_aside=tuple(map(without_private_text, document.set_aside)))
    if any(aside.reason == "comment" and aside.withheld for aside in document.set_aside):
        raise UsageError("The document's comments were not kept. Read it with comments=True.")
    return document


def comment_sections(
    comments: Sequence[SetAside], blocks: Sequence[Block], sections: Sequence[Section]
) -> list[Section]:
    """One for each comment, so that no two share a chunk."""
    by_place = {_place(block.anchor): at for at, block in reversed(list(enumerate(blocks))) if block.anchor}
    on_page: dict[int, list[tuple[Box, int]]] = defaultdict(list)
    for at, block in enumerate(blocks):
        for box in block.boxes:
            on_page[box.page].append((box, at))
    ends = [section.blocks[-1].position for section in sections]

    def steps(comment: SetAside) -> tuple[Step, ...]:
        if comment.box:
            position = _nearest(comment.box, on_page[comment.box.page])
        else:
            position = by_place.get(_place(comment.anchor or ""))
        if position is None or not sections:
            return ()
        return sections[min(bisect_left(ends, position), len(sections) - 1)].steps

    return [Section(steps(comment), [PositionedBlock(len(blocks), _block(comment))]) for comment in comments]


def _place(anchor: str) -> str:
    """The paragraph, slide or sheet, without the rows or cell that may follow."""
    return anchor.rpartition(", ")[0] or anchor


def _block(comment: SetAside) -> Block:
    return Block(
        "paragraph", comment.text, boxes=(comment.box,) if comment.box else (), anchor=comment.anchor
    )


def _nearest(comment: Box, boxes: Sequence[tuple[Box, int]]) -> int | None:
    x, y = comment.x0, comment.top
    distances = [
        (dist((x, y), (min(max(x, box.x0), box.x1), min(max(y, box.top), box.bottom))), position)
        for box, position in boxes
    ]
    return min(distances)[1] if distances else None
