"""A walk over everything that a page paints, through PDFium."""

import ctypes
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.graphics.geometry import Floats, Indexes, Matrix, within
from chunkwright.ingest.pdf.graphics.shapes import Drawing, Ink
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.paths import PathReader, paints_of
from chunkwright.ingest.pdf.pdfium.structure_tree import read_heading_roles
from chunkwright.ingest.pdf.text.styles import PAGINATION, UNMARKED, MarkedContent, marked_as
from chunkwright.ingest.pdf.visibility.covers import PICTURE, Cover
from chunkwright.layout.geometry import Rect

_LONGEST_NAME = 256  # bytes


class MarkedContentReader:
    """What a page's marked content says of the objects inside it."""

    def __init__(self, layers_off: bool, roles: dict[int, str] | None) -> None:
        self.layers_off, self._roles = layers_off, roles
        self._number = ctypes.c_int()
        self._known: dict[int, MarkedContent] = {}
        self._layers: dict[str, int] = {}
        self._buffer = ctypes.create_string_buffer(_LONGEST_NAME)
        self._length = ctypes.c_ulong()
        self._room = (ctypes.addressof(self._buffer), len(self._buffer), ctypes.addressof(self._length))

    def of(self, item: int, count: int, outer: MarkedContent) -> MarkedContent:
        for index in range(count):
            mark = native.object_mark(item, index)
            if (own := self._known.get(mark)) is None:
                own = self._known[mark] = self._read(mark)
            if own is not UNMARKED:
                outer = MarkedContent(own.role or outer.role, own.layer or outer.layer)
        return outer

    def _read(self, mark: int) -> MarkedContent:
        name = self._text(native.mark_name(mark, *self._room))
        if name == "Artifact":
            # PDFium cannot give a name's value, but only headers, footers and watermarks have a subtype.
            return MarkedContent(PAGINATION) if native.mark_parameter_kind(mark, b"Subtype") else UNMARKED
        if name == "OC" and self.layers_off:
            return MarkedContent(layer=self._layers.setdefault(self._parameter(mark, b"Name"), mark))
        if self._roles is None:  # pages that were cut out or merged lose their tree, and keep their marks
            return marked_as(name)
        is_numbered = self._roles and native.mark_number(mark, b"MCID", ctypes.addressof(self._number))
        return marked_as(self._roles.get(self._number.value, "")) if is_numbered else UNMARKED

    def _parameter(self, mark: int, key: bytes) -> str:
        return self._text(native.mark_parameter(mark, key, *self._room))

    def _text(self, found: int) -> str:
        length = self._length.value
        return (
            self._buffer.raw[: length - 2].decode("utf-16-le", "replace")
            if found and length <= _LONGEST_NAME
            else ""
        )


class Container(NamedTuple):
    """The page, or a form on it."""

    to_page: Matrix
    clip: Rect
    marked: MarkedContent
    opaque: bool


class TextObjects(NamedTuple):
    """The text objects, in the order of painting."""

    objects: Indexes
    boxes: Floats
    depth: Indexes
    container: Indexes


class DisplayList:
    """What a page paints, in order."""

    def __init__(self, page: Any, display: Matrix, visible: Rect, layers_off: bool) -> None:
        self.drawing = Drawing()
        self.paths = PathReader(self.drawing)
        self.marks = MarkedContentReader(layers_off, read_heading_roles(page))
        self.containers: list[Container] = []
        self.covers: list[Cover] = []  # in the order of painting
        self.painted: list[int] = []  # the objects that are neither text nor forms
        self._found: list[TextObjects] = []
        self._depth = 0
        self._walk(native.page_objects(page), Container(display, visible, UNMARKED, True))
        self.texts = TextObjects(*map(np.concatenate, zip(*self._found, strict=True)))

    def _walk(self, objects: list[int], container: Container) -> None:
        number = len(self.containers)
        self.containers.append(container)
        kinds = np.fromiter(map(native.object_type, objects), np.intp, len(objects))
        boxes = container.to_page.all_bounds(native.object_boxes(objects))
        x0, top, x1, bottom = container.clip
        is_text = kinds == raw.FPDF_PAGEOBJ_TEXT
        in_sight = (boxes[:, 0] <= x1) & (boxes[:, 1] <= bottom) & (boxes[:, 2] >= x0) & (boxes[:, 3] >= top)
        others = np.flatnonzero((in_sight & ~is_text) | (kinds == raw.FPDF_PAGEOBJ_FORM))
        addresses = np.array(objects, np.intp)
        paints = paints_of(addresses[others[kinds[others] == raw.FPDF_PAGEOBJ_PATH]].tolist())
        self.painted += addresses[others[kinds[others] != raw.FPDF_PAGEOBJ_FORM]].tolist()
        steps = np.ones(len(objects), np.intp)
        first = self._depth
        inner = 0  # objects met so far inside this container's forms
        rects: Iterator[Rect] = map(tuple.__new__, repeat(Rect), boxes[others].tolist())
        for index, kind, box in zip(others.tolist(), kinds[others].tolist(), rects, strict=True):
            item, depth = objects[index], first + inner + index
            clip = self.paths.clip(item, container.to_page, container.clip)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                ink = Ink(*next(paints), container.opaque, clip, depth)
                self.paths.add(item, box, container.to_page, ink)
                if cover := self.paths.cover(item, box, container.to_page, ink):
                    self.covers.append(cover)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.drawing.add_image(box, clip)
                self.covers.append(Cover(*within(box, clip), depth, PICTURE))
            elif kind == raw.FPDF_PAGEOBJ_SHADING:
                self.drawing.add_ground(box, clip)
                self.covers.append(Cover(*within(box, clip), depth, PICTURE))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._depth = depth + 1
                self._enter(item, container, clip)
                steps[index] = self._depth - depth
                inner += self._depth - depth - 1
        self._depth = first + inner + len(objects)
        depths = (first + np.cumsum(steps) - steps)[is_text]
        texts = addresses[is_text]
        self._found.append(TextObjects(texts, boxes[is_text], depths, np.full(len(texts), number)))

    def _enter(self, form: int, outer: Container, clip: Rect) -> None:
        marked = self.marks.of(form, native.mark_count(form), outer.marked)
        if self.marks.layers_off:
            # A form can belong to a layer by an entry of its own, which PDFium does not show.
            marked = marked._replace(layer=form)
        opaque = outer.opaque and not native.is_transparent(form)
        children = list(map(native.form_object, repeat(form), range(native.form_object_count(form))))
        self._walk(children, Container(self.paths.matrix(form).then(outer.to_page), clip, marked, opaque))
