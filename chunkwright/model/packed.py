"""Table cells kept compressed. A long sheet has millions, which as objects would take gigabytes."""

import marshal
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from chunkwright.model.blocks import PLAIN_FIELDS, Cell

_FASTEST = 1


class PackedCells(Sequence[Cell]):
    """Equal to the tuple of its cells. Every use unpacks them all, so iterate rather than index."""

    __slots__ = ("_count", "_packed")

    def __init__(self, cells: Iterable[Cell]):
        columns = dict(zip(Cell._fields, zip(*cells, strict=True), strict=False))
        self._count = len(columns.get("row", ()))
        self._packed = zlib.compress(
            marshal.dumps([columns.get(name, ()) for name in PLAIN_FIELDS]), _FASTEST
        )

    def __iter__(self) -> Iterator[Cell]:
        """The loop runs in C, which Cell's own constructor would prevent."""
        no_boxes = repeat(None, self._count), repeat((), self._count)
        *first, indents = marshal.loads(zlib.decompress(self._packed))
        fields = zip(*first, *no_boxes, indents, strict=True)
        return map(tuple.__new__, repeat(Cell), fields)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | PackedCells) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))
