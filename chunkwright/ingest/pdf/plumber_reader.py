"""The second reader: pdfplumber's parser, for a file or a page that PDFium cannot read."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pdfplumber
from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text

from chunkwright.ingest.pdf.annotations import NOT_SHOWN, PASSWORD_FIELD, TICKED, Annotations
from chunkwright.ingest.pdf.boxes import as_array, within
from chunkwright.ingest.pdf.glyphs import NARROWEST_SPACE, Glyphs, Look
from chunkwright.ingest.pdf.matrix import Matrix, display_matrix
from chunkwright.ingest.pdf.memory import raise_if_out_of_memory
from chunkwright.ingest.pdf.page_content import PdfPage, page_content
from chunkwright.ingest.pdf.plumber_page import Char, Interpreter, Recorder, name_of
from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.geometry import Rect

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
        return page_content(
            number, visible, glyphs, recorder.drawing, annotations, lambda _, suspects: suspects
        )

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
    return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _text(value: Any) -> str:
    value = resolve1(value)
    return decode_text(value) if isinstance(value, bytes) else ""


def _annotations(references: Any, display: Matrix) -> Annotations:
    found = Annotations()
    for entries in map(resolve1, resolve1(references) or ()):
        if not isinstance(entries, dict) or "Rect" not in entries:
            continue
        kind, box = name_of(entries.get("Subtype")), display.bounds(*_rect(entries["Rect"]))
        shown = not resolve1(entries.get("F", 0)) & NOT_SHOWN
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


def _glyphs(chars: list[Char]) -> Glyphs:
    drawn: list[Char] = []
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
    looks: dict[Look, int] = {}
    unset = np.zeros(len(drawn), bool)
    look = np.array([looks.setdefault(char.look, len(looks)) for char in drawn], np.intp)
    glyphs = Glyphs(
        list(looks),
        np.array(codes, np.uint32),
        as_array([char.box for char in drawn]),
        np.array(spaces, bool),
        look,
        np.array([char.baseline for char in drawn]),
        np.array([char.depth for char in drawn], np.intp),
        np.arange(len(drawn)),
        unset,
        unset,
    )
    if drawn:
        glyphs.spaced[(glyphs.gaps > NARROWEST_SPACE) & np.isfinite(glyphs.gaps) & (glyphs.turns >= 0)] = True
    return glyphs
