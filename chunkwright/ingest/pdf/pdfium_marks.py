"""What a page's marked content says of the objects inside it, through PDFium."""

import ctypes

from chunkwright.ingest.pdf import native
from chunkwright.ingest.pdf.marked import PAGINATION, UNMARKED, Marked, structure

_LONGEST_NAME = 256  # bytes


class Marks:
    def __init__(self, layers_off: bool) -> None:
        self.layers_off = layers_off
        self._known: dict[int, Marked] = {}
        self._layers: dict[str, int] = {}
        self._buffer = ctypes.create_string_buffer(_LONGEST_NAME)
        self._length = ctypes.c_ulong()
        self._room = (ctypes.addressof(self._buffer), len(self._buffer), ctypes.addressof(self._length))

    def of(self, item: int, count: int, outer: Marked) -> Marked:
        for index in range(count):
            mark = native.object_mark(item, index)
            if (own := self._known.get(mark)) is None:
                own = self._known[mark] = self._read(mark)
            if own is not UNMARKED:
                outer = Marked(own.role or outer.role, own.layer or outer.layer)
        return outer

    def _read(self, mark: int) -> Marked:
        name = self._text(native.mark_name(mark, *self._room))
        if name == "Artifact":
            # PDFium cannot give a name's value, but only headers, footers and watermarks have a subtype.
            return Marked(PAGINATION) if native.mark_parameter_kind(mark, b"Subtype") else UNMARKED
        if name == "OC" and self.layers_off:
            return Marked(layer=self._layers.setdefault(self._parameter(mark, b"Name"), mark))
        return structure(name)

    def _parameter(self, mark: int, key: bytes) -> str:
        return self._text(native.mark_parameter(mark, key, *self._room))

    def _text(self, found: int) -> str:
        length = self._length.value
        return (
            self._buffer.raw[: length - 2].decode("utf-16-le", "replace")
            if found and length <= _LONGEST_NAME
            else ""
        )
