"""Table cells kept compressed. A long sheet has millions, which as objects would take gigabytes."""

import marshal
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from chunkwright.model.blocks import Cell

_FASTEST = 1


class PackedCells(Sequence[Cell]):
    """Equal to the tuple of its cells. Every use unpacks them all, so iterate rather than index."""

    __slots__ = ("_count", "_packed")

    def __init__(self, cells: Iterable[Cell]):
        fields = [cell[: Cell._fields.index("box")] for cell in cells]
        self._count = len(fields)
        self._packed = zlib.compress(marshal.dumps(list(zip(*fields, strict=True))), _FASTEST)

    def __iter__(self) -> Iterator[Cell]:
        return (Cell(*fields) for fields in zip(*marshal.loads(zlib.decompress(self._packed)), strict=True))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | PackedCells) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))
