"""A page's rules, fills, curves and images, through PDFium."""

import ctypes
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw

from chunkwright.ingest.pdf import native
from chunkwright.ingest.pdf.drawing import Drawing, Point, is_thin
from chunkwright.ingest.pdf.matrix import Matrix
from chunkwright.layout.content import WHITE
from chunkwright.layout.geometry import Rect, touches

LONGEST_GRID = 4000  # segments; a longer path is a map or a plot
_TEXT, _PATH, _IMAGE, _FORM = (
    raw.FPDF_PAGEOBJ_TEXT,
    raw.FPDF_PAGEOBJ_PATH,
    raw.FPDF_PAGEOBJ_IMAGE,
    raw.FPDF_PAGEOBJ_FORM,
)


def read_drawing(page: Any, display: Matrix, visible: Rect) -> Drawing:
    walker = _Walker()
    count = raw.FPDFPage_CountObjects(page)
    walker.walk(map(native.page_object, repeat(native.address(page)), range(count)), display, visible)
    return walker.drawing


def _within(box: Rect, clip: Rect) -> Rect:
    return Rect(
        max(box.x0, clip.x0), max(box.top, clip.top), min(box.x1, clip.x1), min(box.bottom, clip.bottom)
    )


class _Walker:
    def __init__(self) -> None:
        self.drawing = Drawing()
        self._floats = native.Slots(ctypes.c_float, 6)
        self._integers = native.Slots(ctypes.c_uint, 4)

    def walk(self, objects: Iterable[int], to_page: Matrix, visible: Rect) -> None:
        corners, slots = self._floats.values, self._floats.at[:4]
        for item in objects:
            kind = native.object_type(item)
            if kind == _TEXT or not native.object_bounds(item, *slots):
                continue
            box = to_page.bounds(*corners[:4])
            if not touches(box, visible):
                continue
            if kind == _PATH:
                self._add_path(item, box, to_page, visible)
            elif kind == _FORM:
                children = map(native.form_object, repeat(item), range(native.form_object_count(item)))
                self.walk(children, self._matrix(item).then(to_page), self._clip(item, to_page, visible))
            elif kind == _IMAGE:
                box = _within(box, self._clip(item, to_page, visible))
                if box.x0 < box.x1 and box.top < box.bottom:
                    (self.drawing.rules if is_thin(box) else self.drawing.images).append(box)

    def _matrix(self, item: int) -> Matrix:
        native.object_matrix(item, self._floats.at[0])
        return Matrix(*self._floats.values[:])

    def _clip(self, item: int, to_page: Matrix, visible: Rect) -> Rect:
        clip = native.object_clip(item)
        for path in range(native.clip_path_count(clip)):
            count = native.clip_segment_count(clip, path)
            if 0 < count < 20:
                points = [self._point(native.clip_segment(clip, path, index)) for index in range(count)]
                xs, ys = zip(*points, strict=True)
                visible = _within(to_page.bounds(min(xs), min(ys), max(xs), max(ys)), visible)
        return visible

    def _point(self, segment: int) -> Point:
        floats = self._floats
        native.segment_point(segment, floats.at[0], floats.at[1])
        return floats.values[0], floats.values[1]

    def _color(self, ask: Any, item: int) -> int | None:
        if not ask(item, *self._integers.at):
            return 0
        red, green, blue, alpha = self._integers.values[:]
        return red << 16 | green << 8 | blue if alpha else None

    def _add_path(self, item: int, box: Rect, to_page: Matrix, visible: Rect) -> None:
        native.draw_mode(item, *self._integers.at[:2])
        filled, stroked = self._integers.values[:2]
        count = native.segment_count(item)
        fill = self._color(native.fill_color, item) if filled else None
        if fill is None and not stroked:
            return
        if is_thin(box) and count <= 6:
            if stroked or fill != WHITE or self.drawing.fills:  # white shows only on a shaded ground
                self.drawing.rules.append(box)
        elif count > LONGEST_GRID or (polylines := self._polylines(item, count, to_page)) is None:
            self.drawing.curves.append(_within(box, visible))
        else:
            stroked = stroked and (
                self._color(native.stroke_color, item) not in (None, WHITE) or fill != WHITE
            )
            for points in polylines:
                self.drawing.add_polyline(points, fill, bool(stroked))

    def _polylines(self, item: int, count: int, to_page: Matrix) -> list[list[Point]] | None:
        """None where the path bends."""
        polylines: list[list[Point]] = []
        segments = []
        for index in range(count):
            segment = native.path_segment(item, index)
            kind = native.segment_type(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO:
                return None
            segments.append((segment, kind))
        a, b, c, d, e, f = self._matrix(item).then(to_page)
        for segment, kind in segments:
            if kind == raw.FPDF_SEGMENT_MOVETO or not polylines:
                polylines.append([])
            x, y = self._point(segment)
            polylines[-1].append((a * x + c * y + e, b * x + d * y + f))
        return polylines
