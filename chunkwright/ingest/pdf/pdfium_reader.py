"""The first reader: PDFium."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chunkwright.ingest.pdf import native
from chunkwright.ingest.pdf.annotations import Annotations, hide_added
from chunkwright.ingest.pdf.covers import ON_TOP, Cover, with_covered
from chunkwright.ingest.pdf.features import find_features
from chunkwright.ingest.pdf.matrix import display_matrix
from chunkwright.ingest.pdf.page_content import PdfPage, page_content
from chunkwright.ingest.pdf.pdfium_annotations import read_annotations, with_appearances
from chunkwright.ingest.pdf.pdfium_covers import make_appearances, only_covers
from chunkwright.ingest.pdf.pdfium_fonts import widen_undrawn
from chunkwright.ingest.pdf.pdfium_objects import Scene
from chunkwright.ingest.pdf.pdfium_outline import read_outline
from chunkwright.ingest.pdf.pdfium_picture import Drawn, draw
from chunkwright.ingest.pdf.pdfium_probe import leave_no_trace
from chunkwright.ingest.pdf.pdfium_sight import look_at
from chunkwright.ingest.pdf.pdfium_text import read_glyphs
from chunkwright.layout.content import OutlineEntry, Word
from chunkwright.layout.geometry import Rect
from chunkwright.model.errors import ReadError


class PdfiumReader:
    def __init__(self, path: Path, password: str | None, user_unit: Callable[[int], float]) -> None:
        """PDFium knows nothing of a page's own unit, so `user_unit` is asked where the file has any."""
        try:
            self._document = open_document(path, password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                advice = "the password is wrong" if password else "give its password with --password"
                raise ReadError(f"encrypted: {advice}") from None
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise ReadError("encrypted with a certificate or a rights-management scheme") from None
            raise
        if self._document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            self._document.init_forms()
        self._features, self._user_unit = find_features(path), user_unit
        self.page_count = len(self._document)

    def author(self) -> str:
        return native.wide_text(raw.FPDF_GetMetaText, self._document, b"Author")

    def title(self) -> str:
        return str(self._document.get_metadata_value("Title"))

    def outline(self) -> list[OutlineEntry]:
        return read_outline(self._document.raw, self.page_count)

    def user_unit(self, number: int) -> float:
        return self._user_unit(number) if self._features.user_units else 1.0

    def read(self, number: int) -> PdfPage:
        with self._opened(number) as (page, scene, annotations), closing(page.get_textpage()) as text_page:
            glyphs, visible = read_glyphs(text_page.raw, scene), scene.frames[0].clip
            glyphs = with_covered(glyphs, scene.covers, visible, partial(look_at, page, text_page, scene))
            confirm = partial(leave_no_trace, page, text_page, visible)
            content = page_content(number, visible, glyphs, scene.drawing, annotations, confirm)
        hide_added(content, annotations)
        return content

    def draw(self, number: int, scale: float, words: Sequence[Word], watermark: Sequence[Word]) -> Drawn:
        with self._opened(number) as (page, scene, _):
            return draw(page, scene, scale * self.user_unit(number), words, watermark)

    @contextmanager
    def _opened(self, number: int) -> Iterator[tuple[Any, Scene, Annotations]]:
        with ExitStack() as stack:
            page = stack.enter_context(closing(self._document[number - 1]))
            bounds: tuple[float, float, float, float] = page.get_bbox()
            display = display_matrix(*bounds, page.get_rotation(), self.user_unit(number))
            visible = Rect(0, 0, *display.bounds(*bounds)[2:])
            annotations, drawn = read_annotations(page, display)
            covers = stack.enter_context(only_covers(page, drawn))
            if drawn:
                # Painted in their order, since a correction is often typed over a white square.
                if covers.keys() - drawn:
                    make_appearances(page)
                drawn, covers = drawn | covers.keys(), {}
                page = stack.enter_context(with_appearances(self._document, number - 1, drawn))
            scene = Scene(page.raw, display, visible, self._features.layers_off)
            scene.covers += [Cover(*display.bounds(*box), ON_TOP, 0) for box in covers.values()]
            widen_undrawn(scene.texts, scene.frames)
            yield page, scene, annotations

    def close(self) -> None:
        self._document.close()


def open_document(path: Path, password: str | None) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path, password)
    except pdfium.PdfiumError:
        if not password:
            raise
        # One password is given for a whole folder, in which other files may need none.
        return pdfium.PdfDocument(path)
