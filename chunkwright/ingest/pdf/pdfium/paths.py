"""A page's paths and clips, through PDFium."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise, repeat

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.graphics.geometry import Matrix, around, within
from chunkwright.ingest.pdf.graphics.shapes import THICKEST_RULE, Drawing, Ink, Point, is_thin, rule_color
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.visibility.covers import THINNEST_FILL, THINNEST_PEN, Cover
from chunkwright.layout.content import WHITE
from chunkwright.layout.geometry import Rect

# In segments.
LONGEST_GRID = 4000  # a longer path is a map or a plot
LONGEST_FRAME = 22  # four sides and four round corners
LONGEST_CLIP = 40
LONGEST_RECTANGLE = 6
SMALLEST_FRAME = 10.0  # points; a smaller shape of many segments is a letter or a marker
_BEZIER, _MOVE = raw.FPDF_SEGMENT_BEZIERTO, raw.FPDF_SEGMENT_MOVETO


def paints_of(paths: list[int]) -> Iterator[tuple[int | None, int | None]]:
    """The colours that each is filled and stroked with."""
    if not paths:
        return iter(())
    used = native.draw_modes(paths) != 0
    inks = []
    for column in (0, 1):
        argb = native.colors(paths, stroke=bool(column)) if used[:, column].any() else np.zeros(1, np.intp)
        inks.append(
            [
                None if rgb < 0 else rgb
                for rgb in np.where(used[:, column] & (argb > WHITE), argb & WHITE, -1).tolist()
            ]
        )
    return zip(inks[0], inks[1], strict=True)


class PathReader:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._floats = native.Slots(ctypes.c_float, 6)
        self._clips: dict[tuple[int, Matrix], Rect | None] = {}

    def matrix(self, item: int) -> Matrix:
        native.object_matrix(item, self._floats.at[0])
        return Matrix(*self._floats.values[:])

    def clip(self, item: int, to_page: Matrix, visible: Rect) -> Rect:
        clip = native.object_clip(item)
        if (count := native.clip_path_count(clip)) <= 0:
            return visible
        for path in range(count):
            # Objects under one clip share its points, so the first point's address names it.
            key = (native.clip_segment(clip, path, 0), to_page)
            if key not in self._clips:
                self._clips[key] = self._clip_bounds(clip, path, to_page)
            if bounds := self._clips[key]:
                visible = within(bounds, visible)
        return visible

    def _clip_bounds(self, clip: int, path: int, to_page: Matrix) -> Rect | None:
        count = native.clip_segment_count(clip, path)
        if not 0 < count <= LONGEST_CLIP:
            return None
        segments = list(map(native.clip_segment, repeat(clip), repeat(path), range(count)))
        return around(self._points(segments, to_page))

    def _points(self, segments: list[int], to_page: Matrix) -> list[Point]:
        a, b, c, d, e, f = to_page
        values, (first, second), ask = self._floats.values, self._floats.at[:2], native.segment_point
        points = []
        for segment in segments:
            ask(segment, first, second)
            x, y = values[0], values[1]
            points.append((a * x + c * y + e, b * x + d * y + f))
        return points

    def cover(self, item: int, box: Rect, to_page: Matrix, ink: Ink) -> Cover | None:
        """None where it is too thin to hide text."""
        fill, stroke, opaque, clip, depth = ink
        across = min(box.x1 - box.x0, box.bottom - box.top)
        if fill is not None and across >= THINNEST_FILL:
            panels = self._drawing.panels
            solid = opaque and bool(panels) and panels[-1].depth == depth
            return Cover(*within(box, clip), depth, fill, solid)
        if stroke is None or across <= THICKEST_RULE:
            return None
        native.stroke_width(item, self._floats.at[0])
        width = self._floats.values[0]
        a, b, c, d, _, _ = self.matrix(item).then(to_page)
        thick = width * max(math.hypot(a, b), math.hypot(c, d)) >= THINNEST_PEN
        return Cover(*within(box, clip), depth, stroke) if thick else None

    def add(self, item: int, box: Rect, to_page: Matrix, ink: Ink) -> None:
        fill, stroke, opaque, clip, depth = ink
        if fill is None and stroke is None:
            return
        count = native.segment_count(item)
        if count <= LONGEST_RECTANGLE and is_thin(box):
            self._drawing.add_rule(box, rule_color(fill, stroke), clip)
            return
        if opaque and fill is not None and native.is_transparent(item):
            ink = Ink(fill, stroke, False, clip, depth)
        small = box.x1 - box.x0 < SMALLEST_FRAME > box.bottom - box.top and not is_thin(box)
        if (
            count > LONGEST_GRID
            or (small and count > LONGEST_RECTANGLE)
            or not self._add_outlines(item, count, to_page, ink)
        ):
            self._drawing.add_curve(box, ink)
        elif count == 2 and min(box.x1 - box.x0, box.bottom - box.top) > 2 * THICKEST_RULE:
            self._drawing.add_ground(box, clip)  # a line so thick that it is a band

    def _add_outlines(self, item: int, count: int, to_page: Matrix, ink: Ink) -> bool:
        """False where the path is some curved shape, whose points do not matter."""
        segments, kinds = [], []
        for index in range(count):
            segments.append(segment := native.path_segment(item, index))
            kinds.append(kind := native.segment_type(segment))
            if kind == _BEZIER and count > LONGEST_FRAME:
                return False
        starts = [0, *(index for index in range(1, count) if kinds[index] == _MOVE), count]
        if len(starts) > 2:
            ink = ink._replace(opaque=False)  # one outline may be a hole in another
        bent = [kind == _BEZIER for kind in kinds] if _BEZIER in kinds else []
        if bent and count - sum(bent) < 4:
            return False
        points = self._points(segments, self.matrix(item).then(to_page))
        for start, end in pairwise(starts):
            self._drawing.add_outline(points[start:end], bent[start:end], ink)
        return True
