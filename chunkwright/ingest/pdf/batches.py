"""PDFium calls that are made for many glyphs or objects at once, with their answers in arrays.

Converting arguments is most of what a ctypes call costs. These functions declare none, and are given
ready-made pointers into one buffer, which is safe because a process reads one file at a time.
"""

import ctypes
from collections import deque
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.glyphs import Floats, Indexes
from chunkwright.ingest.pdf.native import Call, address

_ROWS, _ROW_BYTES = 1024, 24
_BUFFER = (ctypes.c_double * (_ROWS * _ROW_BYTES // 8))()
_pointer = ctypes.c_void_p.from_param
_BLACK = (0, 0, 0, 255, 0, 0)
_ARGB = np.array([1 << 16, 1 << 8, 1, 1 << 24])


@cache
def _call(name: str, result: Any = ctypes.c_int) -> Call:
    call = ctypes.PYFUNCTYPE(result)(address(getattr(raw, name)))
    call.argtypes = None  # type: ignore[assignment]
    return call


@cache
def _slots(offset: int) -> list[Any]:
    return [ctypes.byref(_BUFFER, row * _ROW_BYTES + offset) for row in range(_ROWS)]


def _gather(
    name: str, kind: Any, width: int, slots: int, handle: int | None, items: Sequence[int], unset: Any = 0
) -> Floats:
    """A row for each glyph of a text page, or with no handle for each object."""
    rows = np.frombuffer(memoryview(_BUFFER), kind).reshape(_ROWS, -1)
    outputs = [_slots(slot * rows.itemsize) for slot in range(slots)]
    found = np.empty((len(items), width))
    for start in range(0, len(items), _ROWS):
        some = items[start : start + _ROWS]
        inputs: list[Any] = [map(_pointer, some)] if handle is None else [repeat(_pointer(handle)), some]
        rows[: len(some)] = unset
        deque(map(_call(name), *inputs, *outputs), 0)
        found[start : start + _ROWS] = rows[: len(some), :width]
    return found if np.isfinite(found).all() else np.nan_to_num(found, posinf=0, neginf=0)


def char_boxes(text_page: int, places: Sequence[int]) -> Floats:
    return _gather("FPDFText_GetLooseCharBox", np.float32, 4, 1, text_page, places)


def char_matrices(text_page: int, places: Sequence[int]) -> Floats:
    return _gather("FPDFText_GetMatrix", np.float32, 4, 1, text_page, places)


def char_origins(text_page: int, places: Sequence[int]) -> Floats:
    return _gather("FPDFText_GetCharOrigin", np.float64, 2, 2, text_page, places)


def char_sizes(text_page: int, places: Sequence[int]) -> list[float]:
    return list(map(_call("FPDFText_GetFontSize", ctypes.c_double), repeat(_pointer(text_page)), places))


def char_codes(text_page: int, places: Sequence[int]) -> list[int]:
    return list(map(_call("FPDFText_GetUnicode", ctypes.c_uint), repeat(_pointer(text_page)), places))


def char_objects(text_page: int, places: Sequence[int]) -> list[int]:
    return list(map(_call("FPDFText_GetTextObject", ctypes.c_ssize_t), repeat(_pointer(text_page)), places))


def page_objects(page: Any) -> list[int]:
    places = range(raw.FPDFPage_CountObjects(page))
    return list(map(_call("FPDFPage_GetObject", ctypes.c_ssize_t), repeat(page), places))


def object_boxes(objects: Sequence[int]) -> Floats:
    return _gather("FPDFPageObj_GetBounds", np.float32, 4, 4, None, objects)


def draw_modes(paths: Sequence[int]) -> Floats:
    """Whether each is filled, and whether it is stroked."""
    return _gather("FPDFPath_GetDrawMode", np.int32, 2, 2, None, paths)


def colors(objects: Sequence[int], stroke: bool = False) -> Indexes:
    """As 0xAARRGGBB; solid black for an object that has no colour of its own."""
    name = "FPDFPageObj_GetStrokeColor" if stroke else "FPDFPageObj_GetFillColor"
    return np.asarray(_gather(name, np.uint32, 4, 4, None, objects, _BLACK) @ _ARGB, np.intp)
