"""The work on one page of a PDF, which any process can do."""

from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from PIL.Image import Image

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.page_content import PdfPage
from chunkwright.layout.content import Comment, PageContent, Word
from chunkwright.layout.geometry import hull
from chunkwright.layout.page import lay_out_page
from chunkwright.layout.parts import PageLayout
from chunkwright.layout.right_to_left import has_right_to_left
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import PageDecision, SetAside, UnreadPage
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.ocr.engine import Engine, OcrError
from chunkwright.ocr.triage.decision import Decision, Reason, decide, without
from chunkwright.ocr.triage.garbled import unspoilt
from chunkwright.ocr.triage.writing import LONGEST_SIDE

# PDFium keeps every object that it has parsed until the file is closed, pictures included.
BYTES_AN_OPENING = 32 << 20
PAGES_AN_OPENING = range(8, 400)


class ReadPage(NamedTuple):
    layout: PageLayout | UnreadPage
    characters: int = 0
    decision: PageDecision | None = None  # None for plain sound text
    rest: UnreadPage | None = None  # where the layout holds only a part of the page
    has_files: bool = False


class PdfPages:
    """Called with a page's number. A copy in another process opens the file for itself."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options = path, options
        self._version = _version(path)
        self._file: PdfFile | None = None
        self._pages_left = 0

    @property
    def file(self) -> PdfFile:
        if self._file is None:
            if _version(self._path) != self._version:
                raise ReadError("the file changed while it was being read")
            self._file = PdfFile(self._path, self._options.password)
            pages = BYTES_AN_OPENING * self._file.page_count // self._version[0]
            self._pages_left = min(max(pages, PAGES_AN_OPENING.start), PAGES_AN_OPENING.stop)
        return self._file

    def __call__(self, number: int) -> ReadPage:
        if not self._pages_left:
            self.close()
        content = self.file.read(number)
        self._pages_left -= 1
        if content is None:
            return ReadPage(UnreadPage(number, "the page is damaged"))
        return self._read(number, content)._replace(has_files=content.has_files)

    def _read(self, number: int, content: PdfPage) -> ReadPage:
        decision = triage(self.file, content)
        if hidden := decision.hidden:
            words, layer = without(content.words, hidden), without(content.layer, hidden)
            content = replace(content, words=words, layer=layer, hidden=[*content.hidden, *hidden])
        forced = self._options.ocr == "force"
        if content.layer and not forced and decision.reason in (Reason.SOUND_LAYER, Reason.PARTLY_GARBLED):
            content, decision = self._checked(content, decision)
        noted = PageDecision(number, decision.reason.value, recognised=False)
        if not (decision.needs_ocr or forced):
            return self._typed(content)._replace(decision=None if decision.reason is Reason.SOUND else noted)
        try:
            return self._recognised(content, decision, forced)
        except OcrError as error:
            cause = f"{noted.reason if decision.needs_ocr else 'by OCR'}: {error}"
            unread = UnreadPage(number, cause, error.transient)
            return self._sound_part(content, decision, unread)._replace(decision=noted)

    def _typed(self, content: PageContent) -> ReadPage:
        layout = lay_out_page(content)
        # Camelot reads the file for itself, and knows no bidirectional rules.
        if self._options.tables == "camelot" and not has_right_to_left(content.words):
            from chunkwright.ingest.pdf.camelot_tables import reread_tables

            reread_tables(layout, content, self._path, self._options.password)
        return ReadPage(layout, _characters(content))

    def _engine(self) -> Engine:
        if self._options.ocr == "off":
            raise OcrError("OCR is off, so run again with --ocr auto")
        # Imported only now, so that a file of sound pages never loads SciPy or an engine.
        from chunkwright.ocr.engines import choose_engine

        return choose_engine(self._options.ocr_engine, self._options.ocr_languages)

    def _checked(self, content: PdfPage, decision: Decision) -> tuple[PdfPage, Decision]:
        try:
            engine = self._engine()
            from chunkwright.ingest.pdf.scans import with_layer_checked

            return with_layer_checked(self.file, content, decision, engine)
        except OcrError:
            reason = Reason.DARK_LAYER if decision.on_dark else Reason.UNCHECKED_LAYER
            return content, decision if decision.needs_ocr else decision._replace(reason=reason)

    def _recognised(self, content: PdfPage, decision: Decision, forced: bool) -> ReadPage:
        engine = self._engine()
        from chunkwright.ingest.pdf.scans import recognise_page
        from chunkwright.ocr.page import lay_out_scan

        scan = recognise_page(self.file, content, decision, engine, force=forced)
        illegible = count_characters(*[line.reading.text for line in scan.illegible])
        noted = PageDecision(content.number, decision.reason.value, recognised=True)
        rest = scan.rest if decision.needs_ocr else None  # sound text stands in for what OCR cannot read
        return ReadPage(lay_out_scan(scan), _characters(scan.content) + illegible, noted, rest)

    def _sound_part(self, content: PdfPage, decision: Decision, unread: UnreadPage) -> ReadPage:
        if right := unspoilt(without(decision.garbled, content.layer), content.mismapped):
            words = sorted([*decision.sound, *right], key=attrgetter("order"))
            decision = decision._replace(sound=words, garbled=without(decision.garbled, right))
        if not decision.sound:
            return ReadPage(unread)
        dark = decision.on_dark
        sound = replace(content, words=without(decision.sound, dark), hidden=[*content.hidden, *dark])
        # Camelot reads the file for itself, and would bring the garbled words back.
        layout = lay_out_page(sound)
        if garbled := without(decision.garbled, dark):
            text = "".join(" " * word.spaced + word.text for word in garbled).strip()
            box = layout.place(hull(garbled))
            layout.set_aside.append(SetAside("garbled", text, layout.box(box)))
        return ReadPage(layout, _characters(content), rest=unread)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_file": None}


def _characters(content: PageContent) -> int:
    read: tuple[Word | Comment, ...] = (
        *content.words,
        *content.hidden,
        *content.watermark,
        *content.comments,
    )
    return count_characters(*[item.text for item in read])


def _version(path: Path) -> tuple[int, int]:
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns


def triage(file: PdfFile, page: PdfPage) -> Decision:
    def draw() -> Image | None:
        drawn = file.draw(page.number, LONGEST_SIDE / max(page.width, page.height, 1))
        return drawn.image if drawn else None

    return decide(page, page.layer, page.mismapped, draw)
