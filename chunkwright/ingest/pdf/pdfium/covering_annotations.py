"""The annotations that may cover what a page says, through PDFium. They are changed only in memory."""

import ctypes
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.annotations import NOT_SHOWN, OPAQUE
from chunkwright.ingest.pdf.graphics.geometry import around
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.visibility.covers import DARK
from chunkwright.layout.geometry import Rect

_NORMAL = raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL
_OWN, _INTERIOR = raw.FPDFANNOT_COLORTYPE_Color, raw.FPDFANNOT_COLORTYPE_InteriorColor
_LINES = (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_POLYLINE)
_FILLED = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON)
_COVERING = {
    *_LINES,
    *_FILLED,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_WATERMARK,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_REDACT,
}


def annotations_of(page: Any) -> Iterator[tuple[int, int, Any]]:
    """The number, kind and handle of each, but for links and pop-up windows."""
    handle = native.address(page.raw)
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = native.page_annotation(handle, number)
        try:
            kind = native.annotation_kind(annotation)
            if annotation and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
                yield number, kind, ctypes.cast(annotation, raw.FPDF_ANNOTATION)
        finally:
            native.close_annotation(annotation)


def bounds_of(annotation: Any) -> Rect:
    """In PDF's own space."""
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    return around([(rect.left, rect.bottom), (rect.right, rect.top)])


def show_covers(page: Any) -> None:
    """Gives an appearance to those that PDFium would not draw. What is marked for redaction is black."""
    for _, kind, annotation in annotations_of(page):
        if kind == raw.FPDF_ANNOT_REDACT:
            _set_appearance(annotation, f"0 g {_areas(annotation)}")
        elif _has_appearance(annotation) or not _is_opaque(annotation):
            continue
        elif kind in _LINES:
            _set_appearance(annotation, _outline(annotation, kind))
        elif kind == raw.FPDF_ANNOT_FREETEXT and (ground := _color(annotation, b"C", _OWN)):
            _set_appearance(annotation, f"{_spelled(ground)} rg {_areas(annotation)}")


@contextmanager
def only_covers(page: Any, spared: Container[int] = ()) -> Iterator[dict[int, Rect]]:
    """Meanwhile no other annotation is drawn, but those spared. Gives their bounds by their numbers."""
    if not any(annotations_of(page)):  # most pages have links at most
        yield {}
        return
    bare = {
        number
        for number, kind, annotation in annotations_of(page)
        if kind == raw.FPDF_ANNOT_FREETEXT and not _has_appearance(annotation)
    }
    show_covers(page)
    covers, flags = {}, {}
    for number, kind, annotation in annotations_of(page):
        flags[number] = raw.FPDFAnnot_GetFlags(annotation)
        if kind in _COVERING and not flags[number] & NOT_SHOWN and _may_cover(annotation, kind):
            covers[number] = bounds_of(annotation)
        elif number not in spared:
            raw.FPDFAnnot_SetFlags(annotation, flags[number] | raw.FPDF_ANNOT_FLAG_HIDDEN)
    try:
        yield covers
    finally:
        for number, _, annotation in annotations_of(page):
            raw.FPDFAnnot_SetFlags(annotation, flags[number])
            if number in bare:  # or its text would be looked for in that appearance
                raw.FPDFAnnot_SetAP(annotation, _NORMAL, None)


def make_appearances(page: Any) -> None:
    """PDFium makes those of squares, circles and ink when it first draws them."""
    with closing(pdfium.PdfBitmap.new_native(1, 1, raw.FPDFBitmap_BGR)) as bitmap:
        raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, 1, 1, 0, raw.FPDF_ANNOT)


def is_solid(annotation: Any, kind: int) -> bool:
    """By its entries alone, which is all there is to go by for text that has no appearance."""
    if raw.FPDFAnnot_GetFlags(annotation) & NOT_SHOWN:
        return False
    if kind == raw.FPDF_ANNOT_HIGHLIGHT:
        return _may_cover(annotation, kind)
    filled = kind in _FILLED and raw.FPDFAnnot_HasKey(annotation, b"IC") and _is_opaque(annotation)
    return bool(filled) or kind == raw.FPDF_ANNOT_REDACT


def _may_cover(annotation: Any, kind: int) -> bool:
    if kind == raw.FPDF_ANNOT_HIGHLIGHT and raw.FPDFAnnot_HasKey(annotation, b"C"):
        # Viewers see through a highlight whatever its appearance, which also keeps PDFium from its colour.
        raw.FPDFAnnot_SetAP(annotation, _NORMAL, None)
        color = _color(annotation, b"C", _OWN)
        if not color or max(color) >= DARK or not _is_opaque(annotation):
            return False
        _set_appearance(annotation, f"0 g {_areas(annotation)}")
    return True


def _has_appearance(annotation: Any) -> bool:
    return bool(raw.FPDFAnnot_GetAP(annotation, _NORMAL, None, 0) > 2)


def _is_opaque(annotation: Any) -> bool:
    opacity = ctypes.c_float()
    return not raw.FPDFAnnot_GetNumberValue(annotation, b"CA", opacity) or opacity.value >= OPAQUE


def _color(annotation: Any, key: bytes, kind: int) -> list[int]:
    parts = [ctypes.c_uint() for _ in range(4)]
    found = raw.FPDFAnnot_HasKey(annotation, key) and raw.FPDFAnnot_GetColor(annotation, kind, *parts)
    return [part.value for part in parts[:3]] if found else []


def _spelled(color: list[int]) -> str:
    return " ".join(f"{part / 255:f}" for part in color)


def areas_of(annotation: Any) -> list[Rect]:
    """The lines of text that it marks, in PDF's own space."""
    boxes, quad = [], raw.FS_QUADPOINTSF()
    for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, number, quad)
        boxes.append(around([(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)]))
    return boxes or [bounds_of(annotation)]


def _areas(annotation: Any) -> str:
    boxes = areas_of(annotation)
    return " ".join(f"{x0:f} {y0:f} {x1 - x0:f} {y1 - y0:f} re f" for x0, y0, x1, y1 in boxes)


def _outline(annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_LINE:
        points = (raw.FS_POINTF * 2)()
        raw.FPDFAnnot_GetLine(annotation, points[0], points[1])
    else:
        points = (raw.FS_POINTF * raw.FPDFAnnot_GetVertices(annotation, None, 0))()
        raw.FPDFAnnot_GetVertices(annotation, points, len(points))
    path = " ".join(f"{point.x:f} {point.y:f} {'l' if n else 'm'}" for n, point in enumerate(points))
    stroke = f"{_spelled(_color(annotation, b'C', _OWN) or [0, 0, 0])} RG {_pen(annotation, points):f} w"
    if kind != raw.FPDF_ANNOT_POLYGON:
        return f"{stroke} {path} S"
    fill = _color(annotation, b"IC", _INTERIOR)
    return f"{stroke} {_spelled(fill)} rg {path} b" if fill else f"{stroke} {path} s"


def _pen(annotation: Any, points: Any) -> float:
    """PDFium does not give a border style's width, but the bounds leave room for it."""
    radius, width = ctypes.c_float(), ctypes.c_float(1)
    if not raw.FPDFAnnot_HasKey(annotation, b"BS") or not len(points):
        raw.FPDFAnnot_GetBorder(annotation, radius, radius, width)
        return width.value
    if raw.FPDFAnnot_HasKey(annotation, b"LE"):  # the room is for an arrow's head
        return 1.0
    x0, y0, x1, y1 = bounds_of(annotation)
    xs, ys = [point.x for point in points], [point.y for point in points]
    return float(max(1, x1 - x0 - max(xs) + min(xs), y1 - y0 - max(ys) + min(ys)))


def _set_appearance(annotation: Any, commands: str) -> None:
    wide = ctypes.create_string_buffer(f"{commands}\0".encode("utf-16-le"))
    raw.FPDFAnnot_SetAP(annotation, _NORMAL, ctypes.cast(wide, raw.FPDF_WIDESTRING))
