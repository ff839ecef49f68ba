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
    lead_in: str = ""  # of the list that it begins within, repeated as its first line
    is_note: bool = False  # of the table before it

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
    leads: Sequence[bool],
) -> Iterator[Pack[Unit]]:
    """A unit that `leads` into the next ends a pack only where the two cannot share one."""
    start = 0
    while start < len(units):
        count, total = 1, costs[start]
        while start + count < len(units):
            # A scrap at either end would be a useless chunk of its own.
            is_last = start + count + 1 == len(units)
            has_scrap = min(total, costs[-1] if is_last else total) < _SCRAP * budget.room
            only_leads = all(leads[start : start + count])
            if total + costs[start + count] > (budget.room if has_scrap or only_leads else budget.aim):
                break
            total += costs[start + count]
            count += 1
        count = _before_lead(count, costs[start : start + count + 1], leads[start : start + count], budget)
        while True:
            text = render(units[start : start + count])
            tokens = budget.tokens(text)
            if tokens <= budget.max_tokens or count == 1:
                break
            # Shrinking in proportion takes a count or two, where dropping one unit a time would take many.
            count = max(1, count * budget.max_tokens // tokens)
        yield Pack(units[start : start + count], text, tokens)
        start += count


def _before_lead(count: int, costs: Sequence[int], leads: Sequence[bool], budget: Budget) -> int:
    """How many to take, so that units which lead stay with the one that follows: the last of `costs`."""
    kept = count
    while kept and leads[kept - 1]:
        kept -= 1
    if kept == count or sum(costs[kept:]) > budget.room:
        return count
    is_scrap = sum(costs[:kept]) < _SCRAP * budget.room
    return count + 1 if is_scrap and sum(costs) <= budget.room else kept or count
