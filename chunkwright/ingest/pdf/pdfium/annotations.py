"""A page's comments and filled fields, through PDFium."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.annotations import NOT_SHOWN, PASSWORD_FIELD, Annotations
from chunkwright.ingest.pdf.graphics.geometry import Matrix
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.covering_annotations import annotations_of, areas_of, bounds_of, is_solid
from chunkwright.ingest.pdf.text.check_boxes import TICKED
from chunkwright.layout.geometry import Rect

_WRITTEN = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_CHOICES = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def read_annotations(page: Any, display: Matrix) -> tuple[Annotations, set[int]]:
    """With the numbers of those whose own appearance is to be read as part of the page."""
    annotations, drawn = Annotations(), set()
    for number, kind, annotation in annotations_of(page):
        if annotations.typed and is_solid(annotation, kind):
            annotations.cover(display.bounds(*bounds_of(annotation)))
        annotations.has_files |= kind == raw.FPDF_ANNOT_FILEATTACHMENT
        if _add(annotations, annotation, kind, page.formenv, display):
            drawn.add(number)
    return annotations, drawn


def _add(annotations: Annotations, annotation: Any, kind: int, form: Any, display: Matrix) -> bool:
    box = display.bounds(*bounds_of(annotation))
    shown = not raw.FPDFAnnot_GetFlags(annotation) & NOT_SHOWN
    if kind == raw.FPDF_ANNOT_STRIKEOUT and shown:
        annotations.struck += [display.bounds(*area) for area in areas_of(annotation)]
    if kind not in _WRITTEN or (kind == raw.FPDF_ANNOT_FREETEXT and not shown):
        annotations.add_comment(box, _entry(annotation, b"Contents"))
        return False
    if not shown:
        return False
    if kind == raw.FPDF_ANNOT_WIDGET:
        return _add_field(annotations, annotation, form, box)
    return _add_written(annotations, annotation, box, _entry(annotation, b"Contents"))


def _add_field(annotations: Annotations, widget: Any, form: Any, box: Rect) -> bool:
    if state := _entry(widget, b"AS"):
        annotations.add_typed(box, "" if state == "Off" else TICKED)
        return False
    if not form:
        return _add_written(annotations, widget, box, _entry(widget, b"V"))
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if (
        kind == raw.FPDF_FORMFIELD_PUSHBUTTON
        or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD_FIELD
    ):
        return False
    value = native.wide_text(raw.FPDFAnnot_GetFormFieldValue, form, widget) if kind in _CHOICES else ""
    return _add_written(annotations, widget, box, value)


def _add_written(annotations: Annotations, annotation: Any, box: Rect, text: str) -> bool:
    if raw.FPDFAnnot_HasKey(annotation, b"AP") and raw.FPDFAnnot_GetObjectCount(annotation):
        return True
    annotations.add_typed(box, text)
    return False


def _entry(annotation: Any, key: bytes) -> str:
    return native.wide_text(raw.FPDFAnnot_GetStringValue, annotation, key)


@contextmanager
def with_appearances(document: Any, index: int, drawn: set[int]) -> Iterator[Any]:
    """A copy of the page on which those annotations are painted. Flattening would change the original."""
    with closing(pdfium.PdfDocument.new()) as scratch:
        scratch.import_pages(document, [index])
        with closing(scratch[0]) as page:
            for number in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
                if number not in drawn:
                    raw.FPDFPage_RemoveAnnot(page, number)
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(scratch[0]) as page:
            yield page
