"""Neighbours packed into chunks, with each counted once and each chunk then checked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.sections import PositionedBlock
from chunkwright.model.blocks import Box, Table
from chunkwright.model.chunk import ChunkKind

Unit = TypeVar("Unit")
_SCRAP = 1 / 7  # of the room


@dataclass(frozen=True, slots=True)
class DraftChunk:
    """A chunk's text, and the blocks that it comes from."""

    kind: ChunkKind
    text: str
    tokens: int
    blocks: tuple[PositionedBlock, ...]
    pages: tuple[int, ...]
    boxes: tuple[Box, ...]
    table: Table | None = None
    characters: int = 0  # that it is the first to give: no overlap, repeated header or markup

    @property
    def table_position(self) -> int | None:
        return next((position for position, block in self.blocks if block.table), None)


class Pack(NamedTuple, Generic[Unit]):
    units: Sequence[Unit]
    text: str
    tokens: int  # over the budget only for a single unit, which the caller must then cut


def pack(
    units: Sequence[Unit],
    costs: Sequence[int],
    render: Callable[[Sequence[Unit]], str],
    budget: Budget,
) -> Iterator[Pack[Unit]]:
    start = 0
    while start < len(units):
        count, total = 1, costs[start]
        while start + count < len(units):
            # A scrap at either end would be a useless chunk of its own.
            is_last = start + count + 1 == len(units)
            has_scrap = min(total, costs[-1] if is_last else total) < _SCRAP * budget.room
            if total + costs[start + count] > (budget.room if has_scrap else budget.aim):
                break
            total += costs[start + count]
            count += 1
        while True:
            text = render(units[start : start + count])
            tokens = budget.tokens(text)
            if tokens <= budget.max_tokens or count == 1:
                break
            # Shrinking in proportion takes a count or two, where dropping one unit a time would take many.
            count = max(1, count * budget.max_tokens // tokens)
        yield Pack(units[start : start + count], text, tokens)
        start += count
