"""What the steps of chunking hand to each other."""

from dataclasses import dataclass
from typing import NamedTuple

from chunkwright.model.blocks import Block, Box, Table
from chunkwright.model.chunk import ChunkKind


class Placed(NamedTuple):
    position: int  # in reading order
    block: Block


class Section(NamedTuple):
    path: tuple[str, ...]
    blocks: list[Placed]
    new_headings: tuple[str, ...] = ()  # those of the path that no earlier section has shown


@dataclass(frozen=True, slots=True)
class Passage:
    """A chunk's text, and the blocks that it comes from."""

    kind: ChunkKind
    text: str
    tokens: int
    blocks: tuple[Placed, ...]
    pages: tuple[int, ...]
    boxes: tuple[Box, ...]
    table: Table | None = None
    characters: int = 0  # that it is the first to give: no overlap, repeated header or markup
