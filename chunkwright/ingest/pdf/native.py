"""The PDFium calls that are made for every glyph or shape, with the least overhead that ctypes allows.

Handles and buffers go in and out as plain addresses, and the interpreter lock is kept, which halves the
cost of a call against pypdfium2's own bindings.
"""

import ctypes
from collections.abc import Callable
from ctypes import c_int, c_uint, c_void_p
from typing import Any

import pypdfium2.raw as raw


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _bind(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result, *arguments)(address(getattr(raw, name)))


_P = c_void_p
char_unicode = _bind("FPDFText_GetUnicode", c_uint, _P, c_int)
char_box = _bind("FPDFText_GetLooseCharBox", c_int, _P, c_int, _P)
char_object = _bind("FPDFText_GetTextObject", ctypes.c_size_t, _P, c_int)
char_matrix = _bind("FPDFText_GetMatrix", c_int, _P, c_int, _P)
char_origin = _bind("FPDFText_GetCharOrigin", c_int, _P, c_int, _P, _P)
char_font_size = _bind("FPDFText_GetFontSize", ctypes.c_double, _P, c_int)
text_font = _bind("FPDFTextObj_GetFont", _P, _P)
text_render_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, _P)
page_object = _bind("FPDFPage_GetObject", _P, _P, c_int)
form_object = _bind("FPDFFormObj_GetObject", _P, _P, ctypes.c_ulong)
form_object_count = _bind("FPDFFormObj_CountObjects", c_int, _P)
object_type = _bind("FPDFPageObj_GetType", c_int, _P)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, _P, _P, _P, _P, _P)
object_matrix = _bind("FPDFPageObj_GetMatrix", c_int, _P, _P)
object_clip = _bind("FPDFPageObj_GetClipPath", _P, _P)
fill_color = _bind("FPDFPageObj_GetFillColor", c_int, _P, _P, _P, _P, _P)
stroke_color = _bind("FPDFPageObj_GetStrokeColor", c_int, _P, _P, _P, _P, _P)
draw_mode = _bind("FPDFPath_GetDrawMode", c_int, _P, _P, _P)
segment_count = _bind("FPDFPath_CountSegments", c_int, _P)
path_segment = _bind("FPDFPath_GetPathSegment", _P, _P, c_int)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, _P, _P, _P)
segment_type = _bind("FPDFPathSegment_GetType", c_int, _P)
clip_path_count = _bind("FPDFClipPath_CountPaths", c_int, _P)
clip_segment_count = _bind("FPDFClipPath_CountPathSegments", c_int, _P, c_int)
clip_segment = _bind("FPDFClipPath_GetPathSegment", _P, _P, c_int, c_int)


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
