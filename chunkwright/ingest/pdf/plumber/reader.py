"""A PDF's pages and annotations, through pdfplumber's parser."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pdfplumber
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.utils import decode_text

from chunkwright.ingest.pdf.annotations import (
    NOT_SHOWN,
    OPAQUE,
    PASSWORD_FIELD,
    Annotations,
    hide_added,
)
from chunkwright.ingest.pdf.graphics.colors import channels, from_components
from chunkwright.ingest.pdf.graphics.geometry import Matrix, around, as_array, display_matrix, within
from chunkwright.ingest.pdf.page_content import PdfPage, page_content
from chunkwright.ingest.pdf.plumber import raise_if_out_of_memory
from chunkwright.ingest.pdf.plumber.interpreter import DrawnCharacter, Interpreter, Recorder, bands, name_of
from chunkwright.ingest.pdf.text.check_boxes import TICKED
from chunkwright.ingest.pdf.text.glyphs import NARROWEST_SPACE, Glyphs, TextState
from chunkwright.ingest.pdf.visibility.covers import DARK, ON_TOP, Cover, with_covered
from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.geometry import Rect, height, width

# What it would log about a damaged file is reported as that file's cause instead.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class PlumberReader:
    def __init__(self, path: Path, password: str | None) -> None:
        try:
            self._open(path, password)
        except Exception as error:
            raise_if_out_of_memory(error)
            if not password:
                raise
            self._open(path, None)

    def _open(self, path: Path, password: str | None) -> None:
        self._document = pdfplumber.open(path, password=password)
        try:
            self.page_count = len(self._document.pages)
        except Exception:
            self._document.stream.close()
            raise

    def title(self) -> str:
        return str(self._document.metadata.get("Title", ""))

    def author(self) -> str:
        return str(self._document.metadata.get("Author", ""))

    def outline(self) -> list[OutlineEntry]:
        return []

    def user_unit(self, number: int) -> float:
        unit = resolve1(self._document.pages[number - 1].page_obj.attrs.get("UserUnit"))
        return float(unit) if isinstance(unit, int | float) and unit > 0 else 1.0

    def read(self, number: int) -> PdfPage:
        page = self._document.pages[number - 1].page_obj
        bounds = within(_rect(page.cropbox), _rect(page.mediabox))
        display = display_matrix(*bounds, page.rotate // 90 * 90, self.user_unit(number))
        visible = Rect(0, 0, *display.bounds(*bounds)[2:])
        recorder = Recorder(self._document.rsrcmgr, visible, self._layers_off())
        Interpreter(self._document.rsrcmgr, recorder).render_contents(page.resources, page.contents, display)
        glyphs, annotations = _glyphs(recorder.chars), _annotations(page.annots, display)
        # This reader cannot draw the page, so the geometry has the last word.
        for entries in _entries(page.annots):
            areas = _covered(entries, display) or self._painted(entries, display)
            recorder.covers += [Cover(*box, ON_TOP, 0, solid=True) for box in areas]
        glyphs = with_covered(glyphs, recorder.covers, visible, None)
        content = page_content(
            number, visible, glyphs, recorder.drawing, annotations, lambda _, suspects: suspects
        )
        hide_added(content, annotations)
        return content

    def _painted(self, entries: dict[str, Any], display: Matrix) -> list[Rect]:
        """The opaque parts of a stamp's appearance."""
        form = resolve1((resolve1(entries.get("AP")) or {}).get("N"))
        if (
            name_of(entries.get("Subtype")) != "Stamp"
            or not isinstance(form, PDFStream)
            or _is_sheer(entries)
        ):
            return []
        own, place = Matrix(*resolve1(form.get("Matrix", (1, 0, 0, 1, 0, 0)))), _rect(entries["Rect"])
        box = own.bounds(*_rect(form.get("BBox", place)))
        across, up = width(place) / (width(box) or 1), height(place) / (height(box) or 1)
        fitted = Matrix(across, 0, 0, up, place.x0 - across * box.x0, place.top - up * box.top)
        recorder = Recorder(self._document.rsrcmgr, display.bounds(*place), set())
        Interpreter(self._document.rsrcmgr, recorder).render_contents(
            resolve1(form.get("Resources")) or {}, [form], own.then(fitted).then(display)
        )
        return [Rect(*cover[:4]) for cover in recorder.covers if cover.solid]

    def _layers_off(self) -> set[int]:
        layers = resolve1(self._document.doc.catalog.get("OCProperties")) or {}
        view = resolve1(layers.get("D")) or {}

        def numbers(references: Any) -> set[int]:
            return {item.objid for item in resolve1(references) or () if hasattr(item, "objid")}

        if name_of(view.get("BaseState")) == "OFF":
            return numbers(layers.get("OCGs")) - numbers(view.get("ON"))
        return numbers(view.get("OFF"))

    def close(self) -> None:
        self._document.close()


def _rect(corners: Any) -> Rect:
    x0, y0, x1, y1 = (float(resolve1(corner)) for corner in resolve1(corners))
    return around([(x0, y0), (x1, y1)])


def _text(value: Any) -> str:
    value = resolve1(value)
    return decode_text(value) if isinstance(value, bytes) else ""


def _entries(annotations: Any) -> list[dict[str, Any]]:
    return [
        one for one in map(resolve1, resolve1(annotations) or ()) if isinstance(one, dict) and "Rect" in one
    ]


def _is_sheer(entries: dict[str, Any]) -> bool:
    opaque = name_of(entries.get("Subtype")) == "Redact" or resolve1(entries.get("CA", 1)) >= OPAQUE
    return bool(resolve1(entries.get("F", 0)) & NOT_SHOWN) or not opaque


def _points(numbers: Any, display: Matrix) -> list[tuple[float, float]]:
    flat = [float(resolve1(number)) for number in resolve1(numbers) or ()]
    return [display.bounds(x, y, x, y)[:2] for x, y in zip(flat[::2], flat[1::2], strict=False)]


def _areas(entries: dict[str, Any], display: Matrix) -> list[Rect]:
    """The lines of text that an annotation marks."""
    corners = _points(entries.get("QuadPoints"), display)
    areas = [around(corners[n : n + 4]) for n in range(0, len(corners), 4)]
    return areas or [display.bounds(*_rect(entries["Rect"]))]


def _covered(entries: dict[str, Any], display: Matrix) -> list[Rect]:
    """The areas that an annotation hides, by what its entries say of it."""
    kind, box = name_of(entries.get("Subtype")), display.bounds(*_rect(entries["Rect"]))
    color = resolve1(entries.get("C"))
    if _is_sheer(entries):
        return []
    dark = bool(color) and max(channels(from_components(color))) < DARK
    if kind == "Redact" or (kind == "Highlight" and dark):
        return _areas(entries, display)
    if kind in ("Line", "PolyLine", "Ink"):
        border = resolve1(entries.get("Border")) or [0, 0, 1]
        pen = float(resolve1((resolve1(entries.get("BS")) or {}).get("W", border[2])))
        paths = resolve1(entries.get("InkList")) or [entries.get("L") or entries.get("Vertices")]
        return [band for path in paths for band in bands(_points(path, display), pen)]
    filled = kind in ("Square", "Circle", "Polygon") and resolve1(entries.get("IC"))
    return [box] if filled or (kind == "FreeText" and color) else []


def _annotations(references: Any, display: Matrix) -> Annotations:
    found = Annotations()
    for entries in _entries(references):
        kind, box = name_of(entries.get("Subtype")), display.bounds(*_rect(entries["Rect"]))
        shown = not resolve1(entries.get("F", 0)) & NOT_SHOWN
        for area in _covered(entries, display):
            found.cover(area)
        if kind == "StrikeOut" and shown:
            found.struck += _areas(entries, display)
        if kind == "Widget":
            field = {**(resolve1(entries.get("Parent")) or {}), **entries}
            if shown and not resolve1(field.get("Ff", 0)) & PASSWORD_FIELD:
                ticked = name_of(field.get("AS")) not in ("", "Off")
                found.add_typed(box, TICKED if ticked else _text(field.get("V")))
        elif kind == "FreeText" and shown:
            found.add_typed(box, _text(entries.get("Contents")))
        elif kind not in ("Link", "Popup"):
            found.add_comment(box, _text(entries.get("Contents")))
    return found


def _glyphs(chars: list[DrawnCharacter]) -> Glyphs:
    drawn: list[DrawnCharacter] = []
    codes, spaces = [], []
    spaced = True
    for char in chars:
        if char.text.isspace():
            spaced = True
        elif not drawn or char[:3] != drawn[-1][:3]:  # an exact copy would pass for part of a ligature
            for character in char.text:
                drawn.append(char)
                codes.append(ord(character))
                spaces.append(spaced)
                spaced = False
    states: dict[TextState, int] = {}
    unset = np.zeros(len(drawn), bool)
    state = np.array([states.setdefault(char.state, len(states)) for char in drawn], np.intp)
    glyphs = Glyphs(
        list(states),
        np.array(codes, np.uint32),
        as_array([char.box for char in drawn]),
        np.array(spaces, bool),
        state,
        np.array([char.baseline for char in drawn]),
        np.array([char.depth for char in drawn], np.intp),
        np.arange(len(drawn)),
        unset,
        unset,
    )
    if drawn:
        glyphs.spaced[(glyphs.gaps > NARROWEST_SPACE) & np.isfinite(glyphs.gaps) & (glyphs.turns >= 0)] = True
    return glyphs
