"""A PDF's pages and bookmarks, through PDFium."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.annotations import Annotations, hide_added
from chunkwright.ingest.pdf.graphics.geometry import display_matrix
from chunkwright.ingest.pdf.page_content import PdfPage, page_content
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.annotations import read_annotations, with_appearances
from chunkwright.ingest.pdf.pdfium.byte_search import find_rare_features
from chunkwright.ingest.pdf.pdfium.character_maps import CharacterMaps
from chunkwright.ingest.pdf.pdfium.covered_text import find_concealed
from chunkwright.ingest.pdf.pdfium.covering_annotations import make_appearances, only_covers
from chunkwright.ingest.pdf.pdfium.display_list import DisplayList
from chunkwright.ingest.pdf.pdfium.fonts import widen_undrawn
from chunkwright.ingest.pdf.pdfium.invisible_text import find_invisible
from chunkwright.ingest.pdf.pdfium.ocr_picture import OcrPicture, draw
from chunkwright.ingest.pdf.pdfium.text import read_glyphs, read_ink
from chunkwright.ingest.pdf.text.characters import ordinary
from chunkwright.ingest.pdf.visibility.covers import ON_TOP, Cover, with_covered
from chunkwright.layout.content import OutlineEntry, Word
from chunkwright.layout.geometry import Rect
from chunkwright.model.errors import ReadError

MOST_ENTRIES = 10_000
DEEPEST_LEVEL = 12
LONGEST_TITLE = 500


class PdfiumReader:
    def __init__(self, file: Path | bytes, password: str | None, user_unit: Callable[[int], float]) -> None:
        """PDFium knows nothing of a page's own unit, so `user_unit` is asked where the file has any."""
        try:
            self._document = open_document(file, password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                advice = "the password is wrong" if password else "give its password with --password"
                raise ReadError(f"encrypted: {advice}") from None
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise ReadError("encrypted with a certificate or a rights-management scheme") from None
            raise
        if self._document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            self._document.init_forms()
        self._features, self._user_unit = find_rare_features(file), user_unit
        self.page_count = len(self._document)
        self._maps = CharacterMaps(self._document.raw)

    def author(self) -> str:
        return native.wide_text(raw.FPDF_GetMetaText, self._document, b"Author")

    def title(self) -> str:
        return str(self._document.get_metadata_value("Title"))

    def outline(self) -> list[OutlineEntry]:
        return read_outline(self._document.raw, self.page_count)

    def has_attachments(self) -> bool:
        return bool(raw.FPDFDoc_GetAttachmentCount(self._document))

    def user_unit(self, number: int) -> float:
        return self._user_unit(number) if self._features.user_units else 1.0

    def read(self, number: int) -> PdfPage:
        with (
            self._opened(number) as (page, display_list, annotations),
            closing(page.get_textpage()) as text_page,
            closing(CharacterMaps(page.pdf.raw)) as of_copy,
        ):
            glyphs, visible = read_glyphs(text_page, display_list), display_list.containers[0].clip
            maps = self._maps if page.pdf is self._document else of_copy
            glyphs, mismapped = maps.mended(text_page.raw, glyphs, display_list.containers[0].to_page)
            glyphs = with_covered(
                glyphs, display_list.covers, visible, partial(find_concealed, page, text_page, display_list)
            )
            confirm = partial(find_invisible, page, text_page, visible)
            ink_of = partial(read_ink, text_page.raw, display_list)
            content = page_content(
                number, visible, glyphs, display_list.drawing, annotations, confirm, ink_of
            )
        hide_added(content, annotations)
        return replace(content, mismapped=mismapped) if mismapped else content

    def draw(self, number: int, scale: float, words: Sequence[Word], watermark: Sequence[Word]) -> OcrPicture:
        with self._opened(number) as (page, display_list, _):
            return draw(page, display_list, scale * self.user_unit(number), words, watermark)

    @contextmanager
    def _opened(self, number: int) -> Iterator[tuple[Any, DisplayList, Annotations]]:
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
            display_list = DisplayList(page.raw, display, visible, self._features.layers_off)
            display_list.covers += [Cover(*display.bounds(*box), ON_TOP, 0) for box in covers.values()]
            widen_undrawn(display_list.texts, display_list.containers)
            yield page, display_list, annotations

    def close(self) -> None:
        self._maps.close()
        self._document.close()


def open_document(file: Path | bytes, password: str | None) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file, password)
    except pdfium.PdfiumError:
        if not password:
            raise
        # One password is given for a whole folder, in which other files may need none.
        return pdfium.PdfDocument(file)


def read_outline(document: Any, page_count: int) -> list[OutlineEntry]:
    entries = []
    seen: set[int] = set()  # a damaged outline may lead back to itself
    waiting = [(raw.FPDFBookmark_GetFirstChild(document, None), 1)]
    while waiting and len(seen) < MOST_ENTRIES:
        bookmark, level = waiting.pop()
        if not bookmark or native.address(bookmark) in seen:
            continue
        seen.add(native.address(bookmark))
        title = native.wide_text(raw.FPDFBookmark_GetTitle, bookmark)[:LONGEST_TITLE]
        if title := ordinary(" ".join(title.replace("\0", "").split())):
            entries.append(OutlineEntry(level, title, _page(document, bookmark, page_count)))
        waiting.append((raw.FPDFBookmark_GetNextSibling(document, bookmark), level))
        if level < DEEPEST_LEVEL:
            waiting.append((raw.FPDFBookmark_GetFirstChild(document, bookmark), level + 1))
    return entries


def _page(document: Any, bookmark: Any, page_count: int) -> int | None:
    action = raw.FPDFBookmark_GetAction(bookmark)
    if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_REMOTEGOTO:
        return None
    destination = raw.FPDFBookmark_GetDest(document, bookmark)
    index: int = raw.FPDFDest_GetDestPageIndex(document, destination) if destination else -1
    return index + 1 if 0 <= index < page_count else None
