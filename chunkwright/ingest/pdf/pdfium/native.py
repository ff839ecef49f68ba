"""The PDFium calls that are made for every glyph or object, with the least overhead that ctypes allows.

Handles and buffers go in and out as plain addresses, and the interpreter lock is kept, which halves the
cost of a call against pypdfium2's own bindings. Converting arguments is most of the rest, so the calls
that answer in arrays declare none. They are given ready-made pointers into one buffer, which is safe
because a process reads one file at a time.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Sequence
from ctypes import c_int, c_void_p
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from chunkwright.ingest.pdf.graphics.geometry import Floats, Indexes

Call = Callable[..., Any]


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _bind(name: str, result: Any, *arguments: Any) -> Call:
    return ctypes.PYFUNCTYPE(result, *arguments)(address(getattr(raw, name)))


_P = c_void_p
text_font = _bind("FPDFTextObj_GetFont", _P, _P)
text_render_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, _P)
form_object = _bind("FPDFFormObj_GetObject", _P, _P, ctypes.c_ulong)
form_object_count = _bind("FPDFFormObj_CountObjects", c_int, _P)
object_type = _bind("FPDFPageObj_GetType", c_int, _P)
object_matrix = _bind("FPDFPageObj_GetMatrix", c_int, _P, _P)
object_clip = _bind("FPDFPageObj_GetClipPath", _P, _P)
stroke_width = _bind("FPDFPageObj_GetStrokeWidth", c_int, _P, _P)
segment_count = _bind("FPDFPath_CountSegments", c_int, _P)
path_segment = _bind("FPDFPath_GetPathSegment", _P, _P, c_int)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, _P, _P, _P)
segment_type = _bind("FPDFPathSegment_GetType", c_int, _P)
clip_path_count = _bind("FPDFClipPath_CountPaths", c_int, _P)
clip_segment_count = _bind("FPDFClipPath_CountPathSegments", c_int, _P, c_int)
clip_segment = _bind("FPDFClipPath_GetPathSegment", _P, _P, c_int, c_int)
mark_count = _bind("FPDFPageObj_CountMarks", c_int, _P)
object_mark = _bind("FPDFPageObj_GetMark", _P, _P, ctypes.c_ulong)
mark_name = _bind("FPDFPageObjMark_GetName", c_int, _P, _P, ctypes.c_ulong, _P)
mark_parameter = _bind(
    "FPDFPageObjMark_GetParamStringValue", c_int, _P, ctypes.c_char_p, _P, ctypes.c_ulong, _P
)
mark_parameter_kind = _bind("FPDFPageObjMark_GetParamValueType", c_int, _P, ctypes.c_char_p)
mark_number = _bind("FPDFPageObjMark_GetParamIntValue", c_int, _P, ctypes.c_char_p, _P)
tree_child = _bind("FPDF_StructTree_GetChildAtIndex", _P, _P, c_int)
element_type = _bind("FPDF_StructElement_GetType", ctypes.c_ulong, _P, _P, ctypes.c_ulong)
element_own_type = _bind("FPDF_StructElement_GetRawType", ctypes.c_ulong, _P, _P, ctypes.c_ulong)
element_child_count = _bind("FPDF_StructElement_CountChildren", c_int, _P)
element_child = _bind("FPDF_StructElement_GetChildAtIndex", _P, _P, c_int)
element_content = _bind("FPDF_StructElement_GetChildMarkedContentID", c_int, _P, c_int)
is_transparent = _bind("FPDFPageObj_HasTransparency", c_int, _P)
set_active = _bind("FPDFPageObj_SetIsActive", c_int, _P, c_int)
font_name = _bind("FPDFFont_GetBaseFontName", ctypes.c_size_t, _P, _P, ctypes.c_size_t)
font_flags = _bind("FPDFFont_GetFlags", c_int, _P)
font_is_embedded = _bind("FPDFFont_GetIsEmbedded", c_int, _P)
glyph_path = _bind("FPDFFont_GetGlyphPath", _P, _P, ctypes.c_uint32, ctypes.c_float)
new_text = _bind("FPDFPageObj_CreateTextObj", _P, _P, _P, ctypes.c_float)
set_text = _bind("FPDFText_SetText", c_int, _P, ctypes.c_char_p)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, _P, _P, _P, _P, _P)
set_matrix = _bind("FPDFPageObj_SetMatrix", c_int, _P, _P)
_text_bitmap = _bind("FPDFTextObj_GetRenderedBitmap", raw.FPDF_BITMAP, _P, _P, _P, ctypes.c_float)
set_codes = _bind("FPDFText_SetCharcodes", c_int, _P, ctypes.POINTER(ctypes.c_uint32), ctypes.c_size_t)
set_positions = _bind("FPDFText_SetPositions", c_int, _P, _P, ctypes.c_size_t)
font_program = _bind("FPDFFont_GetFontData", c_int, _P, _P, ctypes.c_size_t, _P)
destroy_object = _bind("FPDFPageObj_Destroy", None, _P)
char_bounds = _bind("FPDFText_GetCharBox", c_int, _P, c_int, _P, _P, _P, _P)
char_matrix = _bind("FPDFText_GetMatrix", c_int, _P, c_int, _P)
char_size = _bind("FPDFText_GetFontSize", ctypes.c_double, _P, c_int)
is_unmapped = _bind("FPDFText_HasUnicodeMapError", c_int, _P, c_int)
page_annotation = _bind("FPDFPage_GetAnnot", _P, _P, c_int)
annotation_kind = _bind("FPDFAnnot_GetSubtype", c_int, _P)
close_annotation = _bind("FPDFPage_CloseAnnot", None, _P)


def wide_text(ask: Callable[..., int], *arguments: Any) -> str:
    """From a call that fills a buffer with UTF-16 and returns the bytes it needs."""
    length = ask(*arguments, None, 0)
    if length <= 2:
        return ""
    buffer = (ctypes.c_ushort * (length // 2))()
    ask(*arguments, buffer, length)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


class Slots:
    """Room for the numbers that a call writes, and the address of each."""

    def __init__(self, kind: Any, count: int) -> None:
        self.values = (kind * count)()
        start = ctypes.addressof(self.values)
        self.at = tuple(start + index * ctypes.sizeof(kind) for index in range(count))


_ROWS, _ROW_BYTES = 1024, 32
_BUFFER = (ctypes.c_double * (_ROWS * _ROW_BYTES // 8))()
_pointer = ctypes.c_void_p.from_param
_BLACK = (0, 0, 0, 255)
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
        rows[: len(some), :width] = unset
        deque(map(_call(name), *inputs, *outputs), 0)
        found[start : start + _ROWS] = rows[: len(some), :width]
    return found if np.isfinite(found).all() else np.nan_to_num(found, posinf=0, neginf=0)


def char_boxes(text_page: int, places: Sequence[int]) -> Floats:
    return _gather("FPDFText_GetLooseCharBox", np.float32, 4, 1, text_page, places)


def char_ink(text_page: int, places: Sequence[int]) -> Floats:
    """Left, right, bottom and top."""
    return _gather("FPDFText_GetCharBox", np.float64, 4, 4, text_page, places)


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


def text_ink(document: int, item: int, scale: float) -> NDArray[np.uint8]:
    """The opacity of a text object, drawn by itself. Empty where it cannot be drawn."""
    if not (bitmap := _text_bitmap(document, None, item, scale)):
        return np.zeros((0, 0), np.uint8)
    columns, rows = raw.FPDFBitmap_GetWidth(bitmap), raw.FPDFBitmap_GetHeight(bitmap)
    pixels = ctypes.string_at(raw.FPDFBitmap_GetBuffer(bitmap), 4 * rows * columns)
    raw.FPDFBitmap_Destroy(bitmap)
    return np.frombuffer(pixels, np.uint8).reshape(rows, columns, 4)[:, :, 3]


def draw_modes(paths: Sequence[int]) -> Floats:
    """Whether each is filled, and whether it is stroked."""
    return _gather("FPDFPath_GetDrawMode", np.int32, 2, 2, None, paths)


def colors(objects: Sequence[int], stroke: bool = False) -> Indexes:
    """As 0xAARRGGBB; solid black for an object that has no colour of its own."""
    name = "FPDFPageObj_GetStrokeColor" if stroke else "FPDFPageObj_GetFillColor"
    return np.asarray(_gather(name, np.uint32, 4, 4, None, objects, _BLACK) @ _ARGB, np.intp)
