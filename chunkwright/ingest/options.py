from dataclasses import dataclass, field

from chunkwright.model.record import OcrEngine, OcrMode, TableEngine

__all__ = ["OcrMode", "ReadOptions"]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    password: str | None = field(default=None, repr=False)
    ocr: OcrMode = "auto"
    tables: TableEngine = "builtin"
    ocr_engine: OcrEngine | None = None  # None takes whichever is installed
    ocr_languages: tuple[str, ...] = ()  # by Tesseract's names; none means Chinese and English
    charset: str = ""  # that a server's Content-Type header names
    encoding: str | None = None  # that the user names, for text files that state none
