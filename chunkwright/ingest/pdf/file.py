"""An open PDF: each page from the first reader that can read it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

from pypdfium2 import PdfiumError

from chunkwright.ingest.pdf.page_content import PdfPage
from chunkwright.ingest.pdf.pdfium.ocr_picture import OcrPicture
from chunkwright.ingest.pdf.pdfium.reader import PdfiumReader
from chunkwright.ingest.pdf.plumber import raise_if_out_of_memory
from chunkwright.layout.content import OutlineEntry, Word
from chunkwright.model.errors import ReadError

if TYPE_CHECKING:
    from chunkwright.ingest.pdf.plumber.reader import PlumberReader

T = TypeVar("T")


class PageReader(Protocol):
    page_count: int

    def title(self) -> str: ...
    def author(self) -> str: ...
    def outline(self) -> list[OutlineEntry]: ...
    def has_attachments(self) -> bool: ...
    def user_unit(self, number: int) -> float: ...
    def read(self, number: int) -> PdfPage: ...
    def draw(
        self, number: int, scale: float, words: Sequence[Word], watermark: Sequence[Word]
    ) -> OcrPicture: ...
    def close(self) -> None: ...


class PdfFile:
    def __init__(self, path: Path, password: str | None) -> None:
        self._path, self._password = path, password
        self._second: PlumberReader | None = None
        self._first: PageReader
        try:
            self._first = PdfiumReader(path, password, self._user_unit)
        except PdfiumError:
            try:
                self._first = self._second_reader()
            except Exception as error:  # pdfminer raises anything at all on damaged input
                raise_if_out_of_memory(error)
                raise ReadError("corrupt: the PDF is damaged or cut short") from error
        self.page_count = self._first.page_count
        if not self.page_count:
            self.close()
            raise ReadError("corrupt: the PDF has no pages")

    def _second_reader(self) -> "PlumberReader":
        from chunkwright.ingest.pdf.plumber.reader import PlumberReader

        self._second = self._second or PlumberReader(self._path, self._password)
        return self._second

    def user_unit(self, number: int) -> float:
        """Points to a unit of that page. Boxes are in points, and PDFium's own sizes are in units."""
        return self._first.user_unit(number)

    def _user_unit(self, number: int) -> float:
        try:
            return self._second_reader().user_unit(number)
        except Exception as error:
            raise_if_out_of_memory(error)
            return 1.0

    def title(self) -> str:
        return self._first.title()

    def author(self) -> str:
        return self._first.author()

    def outline(self) -> list[OutlineEntry]:
        """The bookmarks, in order. Empty where only the second reader can open the file."""
        return self._first.outline()

    def has_attachments(self) -> bool:
        return self._first.has_attachments()

    def read(self, number: int) -> PdfPage | None:
        """None where neither reader can."""
        return self._by_either(lambda reader: reader.read(number))

    def draw(
        self, number: int, scale: float, words: Sequence[Word] = (), watermark: Sequence[Word] = ()
    ) -> OcrPicture | None:
        """At so many pixels to a point, with no typed text but those words. None where neither reader can."""
        return self._by_either(lambda reader: reader.draw(number, scale, words, watermark))

    def _by_either(self, work: Callable[[PageReader], T]) -> T | None:
        if self._first is not self._second:
            with suppress(PdfiumError):
                return work(self._first)
        try:
            return work(self._second_reader())
        except Exception as error:
            raise_if_out_of_memory(error)
            return None

    def close(self) -> None:
        for reader in {self._first, self._second or self._first}:
            reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
