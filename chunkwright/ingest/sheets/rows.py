"""A sheet's filled cells, held so that hundreds of thousands of rows take little memory."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

_BETWEEN = "\0"

# From a merged cell's first row and column to its last.
Merges = Mapping[tuple[int, int], tuple[int, int]]


class SheetRow(NamedTuple):
    """Rows and columns count from 1, as the sheet shows them."""

    number: int
    columns: tuple[int, ...]
    joined: str  # one string takes a fraction of the memory of one for each cell
    bold: bool = False
    after_gap: bool = False
    look: int = 0  # stands for the fill and the rules that all of its cells share

    @classmethod
    def of(
        cls, number: int, cells: Mapping[int, str], bold: bool = False, after_gap: bool = False, look: int = 0
    ) -> "SheetRow":
        columns = _shared(tuple(sorted(cells)))
        joined = _BETWEEN.join(cells[column].replace(_BETWEEN, "") for column in columns)
        return cls(number, columns, joined, bold, after_gap, look)

    def with_cells(self, cells: Mapping[int, str]) -> "SheetRow":
        return self.of(self.number, cells, self.bold, self.after_gap, self.look)

    @property
    def texts(self) -> list[str]:
        return self.joined.split(_BETWEEN)

    @property
    def cells(self) -> dict[int, str]:
        return dict(zip(self.columns, self.texts, strict=True))


def filled_columns(rows: Sequence[SheetRow]) -> list[int]:
    return sorted({column for columns in {row.columns for row in rows} for column in columns})


def row_anchor(place: str, first: int, last: int | None = None) -> str:
    rows = f"row {first}" if last in (None, first) else f"row {first}–{last}"
    return f"{place}, {rows}" if place else rows


@lru_cache(maxsize=1024)
def _shared(columns: tuple[int, ...]) -> tuple[int, ...]:
    """Most rows fill the same columns."""
    return columns
