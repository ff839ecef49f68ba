"""A walk over everything that a page paints, through PDFium."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf import batches, native
from chunkwright.ingest.pdf.boxes import within
from chunkwright.ingest.pdf.covers import PICTURE, Cover
from chunkwright.ingest.pdf.drawing import Drawing, Ink
from chunkwright.ingest.pdf.glyphs import Floats, Indexes
from chunkwright.ingest.pdf.marked import UNMARKED, Marked
from chunkwright.ingest.pdf.matrix import Matrix
from chunkwright.ingest.pdf.pdfium_marks import Marks
from chunkwright.ingest.pdf.pdfium_paths import PathReader, paints_of
from chunkwright.layout.geometry import Rect


class Frame(NamedTuple):
    """The page, or a form on it."""

    to_page: Matrix
    clip: Rect
    marked: Marked
    opaque: bool


class Texts(NamedTuple):
    """The text objects, in the order of painting."""

    objects: Indexes
    boxes: Floats
    depth: Indexes
    frame: Indexes


class Scene:
    def __init__(self, page: Any, display: Matrix, visible: Rect, layers_off: bool) -> None:
        self.drawing = Drawing()
        self.paths = PathReader(self.drawing)
        self.marks = Marks(layers_off)
        self.frames: list[Frame] = []
        self.covers: list[Cover] = []  # in the order of painting
        self.painted: list[int] = []  # the objects that are neither text nor forms
        self._found: list[Texts] = []
        self._depth = 0
        self._walk(batches.page_objects(page), Frame(display, visible, UNMARKED, True))
        self.texts = Texts(*map(np.concatenate, zip(*self._found, strict=True)))

    def _walk(self, objects: list[int], frame: Frame) -> None:
        number = len(self.frames)
        self.frames.append(frame)
        kinds = np.fromiter(map(native.object_type, objects), np.intp, len(objects))
        boxes = frame.to_page.all_bounds(batches.object_boxes(objects))
        x0, top, x1, bottom = frame.clip
        is_text = kinds == raw.FPDF_PAGEOBJ_TEXT
        in_sight = (boxes[:, 0] <= x1) & (boxes[:, 1] <= bottom) & (boxes[:, 2] >= x0) & (boxes[:, 3] >= top)
        others = np.flatnonzero((in_sight & ~is_text) | (kinds == raw.FPDF_PAGEOBJ_FORM))
        addresses = np.array(objects, np.intp)
        paints = paints_of(addresses[others[kinds[others] == raw.FPDF_PAGEOBJ_PATH]].tolist())
        self.painted += addresses[others[kinds[others] != raw.FPDF_PAGEOBJ_FORM]].tolist()
        steps = np.ones(len(objects), np.intp)
        first = self._depth
        inner = 0  # objects met so far inside this frame's forms
        rects: Iterator[Rect] = map(tuple.__new__, repeat(Rect), boxes[others].tolist())
        for index, kind, box in zip(others.tolist(), kinds[others].tolist(), rects, strict=True):
            item, depth = objects[index], first + inner + index
            clip = self.paths.clip(item, frame.to_page, frame.clip)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                ink = Ink(*next(paints), frame.opaque, clip, depth)
                self.paths.add(item, box, frame.to_page, ink)
                if cover := self.paths.cover(item, box, frame.to_page, ink):
                    self.covers.append(cover)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.drawing.add_image(box, clip)
                self.covers.append(Cover(*within(box, clip), depth, PICTURE))
            elif kind == raw.FPDF_PAGEOBJ_SHADING:
                self.drawing.add_ground(box, clip)
                self.covers.append(Cover(*within(box, clip), depth, PICTURE))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._depth = depth + 1
                self._enter(item, frame, clip)
                steps[index] = self._depth - depth
                inner += self._depth - depth - 1
        self._depth = first + inner + len(objects)
        depths = (first + np.cumsum(steps) - steps)[is_text]
        texts = addresses[is_text]
        self._found.append(Texts(texts, boxes[is_text], depths, np.full(len(texts), number)))

    def _enter(self, form: int, outer: Frame, clip: Rect) -> None:
        marked = self.marks.of(form, native.mark_count(form), outer.marked)
        if self.marks.layers_off:
            # A form can belong to a layer by an entry of its own, which PDFium does not show.
            marked = marked._replace(layer=form)
        opaque = outer.opaque and not native.is_transparent(form)
        children = list(map(native.form_object, repeat(form), range(native.form_object_count(form))))
        self._walk(children, Frame(self.paths.matrix(form).then(outer.to_page), clip, marked, opaque))
