"""The work on one page of a PDF, which any process can do."""

from pathlib import Path
from typing import Any, NamedTuple

from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.usable import why_unusable
from chunkwright.layout.content import Comment, Word
from chunkwright.layout.page import lay_out_page
from chunkwright.layout.parts import PageLayout
from chunkwright.model.account import count_characters
from chunkwright.model.document import UnreadPage
from chunkwright.model.errors import ReadError

# PDFium keeps every object that it has parsed until the file is closed, pictures included.
BYTES_AN_OPENING = 32 << 20
PAGES_AN_OPENING = range(8, 400)


class ReadPage(NamedTuple):
    layout: PageLayout | UnreadPage
    characters: int = 0


class Pages:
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
        if cause := why_unusable(content):
            return ReadPage(UnreadPage(number, cause))
        layout = lay_out_page(content)
        if self._options.tables == "camelot":
            from chunkwright.ingest.pdf.camelot_tables import reread_tables

            reread_tables(layout, content, self._path, self._options.password)
        read: tuple[Word | Comment, ...] = (
            *content.words,
            *content.hidden,
            *content.watermark,
            *content.comments,
        )
        return ReadPage(layout, count_characters(*[item.text for item in read]))

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_file": None}


def _version(path: Path) -> tuple[int, int]:
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns
