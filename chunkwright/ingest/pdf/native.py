"""The PDFium calls that are made for every text object or shape, with the least overhead that ctypes allows.

Handles and buffers go in and out as plain addresses, and the interpreter lock is kept, which halves the
cost of a call against pypdfium2's own bindings.
"""

import ctypes
from collections.abc import Callable
from ctypes import c_int, c_void_p
from typing import Any

import pypdfium2.raw as raw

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
is_transparent = _bind("FPDFPageObj_HasTransparency", c_int, _P)
set_active = _bind("FPDFPageObj_SetIsActive", c_int, _P, c_int)
font_name = _bind("FPDFFont_GetBaseFontName", ctypes.c_size_t, _P, _P, ctypes.c_size_t)
font_flags = _bind("FPDFFont_GetFlags", c_int, _P)
font_is_embedded = _bind("FPDFFont_GetIsEmbedded", c_int, _P)
glyph_path = _bind("FPDFFont_GetGlyphPath", _P, _P, ctypes.c_uint32, ctypes.c_float)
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
