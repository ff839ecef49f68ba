"""A document's outline for a person to browse: the headings and articles that its chunks are filed under."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chunkwright.chunking.chunker import own_title
from chunkwright.chunking.sections import split_sections
from chunkwright.model.blocks import Box
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document


class PlacedHeading(NamedTuple):
    section: tuple[str, ...]  # ends with its own name
    box: Box | None
    anchor: str | None


def headings_of(document: Document) -> list[PlacedHeading]:
    """In reading order, with those that head no text."""
    paths: dict[int, tuple[str, ...]] = {}  # by the block that opens each
    for section in split_sections(document.blocks, own_title(document)):
        paths |= {step.position: section.path[:depth] for depth, step in enumerate(section.steps, 1)}
        paths |= {at: (*section.path, block.text) for at, block in section.blocks if block.kind == "heading"}
    opened = ((paths[at], document.blocks[at]) for at in sorted(paths))
    return [PlacedHeading(path, next(iter(block.boxes), None), block.anchor) for path, block in opened]


def headings_over(chunks: Sequence[Chunk]) -> Iterator[PlacedHeading]:
    """For a store that has no parsed document. Each is placed where its first chunk is."""
    before: tuple[str, ...] = ()
    for chunk in chunks:
        for depth in range(1, len(chunk.section) + 1):
            if before[:depth] != chunk.section[:depth]:
                yield PlacedHeading(chunk.section[:depth], next(iter(chunk.boxes), None), chunk.anchor)
        before = chunk.section
