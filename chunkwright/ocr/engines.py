"""Which engine reads, given what was asked for and what is installed."""

import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from chunkwright.ocr.engine import (
    ENGLISH,
    SIMPLIFIED,
    TRADITIONAL,
    Engine,
    LineReading,
    OcrError,
    Pixels,
    confidence_of,
)
from chunkwright.ocr.han_script import script_of
from chunkwright.ocr.languages import SURE
from chunkwright.ocr.paired import Paired

if TYPE_CHECKING:
    from chunkwright.ocr.rapid import RapidOcr

DEFAULT_LANGUAGES = (ENGLISH, SIMPLIFIED, TRADITIONAL)
LONGEST_SCRAP = 6  # times its height; a logo on an English page can look like a few Han characters
_EXTRA = "pip install 'chunkwright[rapidocr]'"


def choose_engine(name: str | None = None, languages: Sequence[str] = ()) -> Engine:
    """Raises OcrError, whose message says what to install."""
    engine = _choose(name, tuple(languages))
    if isinstance(engine, Incomplete):  # a worker lasts, and the missing data may be installed meanwhile
        _choose.cache_clear()
    return engine


def installation(name: str | None, languages: Sequence[str]) -> str:
    """Names the engine and the data that would read. Empty where nothing could."""
    try:
        engine = choose_engine(name, languages)
    except OcrError:
        return ""
    engine = engine.installed if isinstance(engine, Incomplete) else engine
    return f"{type(engine).__name__} {'+'.join(engine.languages)}"


class Incomplete:
    """Lacks some default language, and refuses a page that needs it: another model would read nonsense."""

    languages = DEFAULT_LANGUAGES

    def __init__(self, installed: Engine) -> None:
        self.installed = installed

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[LineReading]:
        present = self.installed.languages
        if language in present:
            return self.installed.read(lines, language, seconds)
        readings = self.installed.read(lines, present[-1], seconds)
        # The model of one Chinese script converts the other, however surely.
        if script_of(lines) != language:
            if confidence_of(readings) > SURE:
                return readings
            if sum(line.shape[1] / line.shape[0] for line in lines) < LONGEST_SCRAP:
                return [LineReading()] * len(lines)
        raise OcrError(lacks_data([name for name in self.languages if name not in present]))


@cache
def _choose(name: str | None, languages: tuple[str, ...]) -> Engine:
    if name == "rapidocr":
        return _rapid(languages)
    wanted, installed = languages or DEFAULT_LANGUAGES, _tesseract_languages()
    missing = [language for language in wanted if language not in (installed or ())]
    if missing and name is None and _has_rapid() and set(wanted) <= set(DEFAULT_LANGUAGES):
        return _rapid(languages)
    if installed is None:
        raise OcrError(
            f"OCR needs Tesseract: install it (on Debian, apt install {_packages(wanted)}), or {_EXTRA}"
        )
    if missing and (languages or len(missing) == len(wanted)):
        raise OcrError(lacks_data(missing))

    from chunkwright.ocr.tesseract import Tesseract

    engine = Tesseract([language for language in wanted if language not in missing])
    if name is None and not languages and _has_rapid():
        return Paired(engine, _rapid(languages))
    return Incomplete(engine) if missing else engine


def _tesseract_languages() -> list[str] | None:
    """pytesseract's own list leaves out names with digits or capitals."""
    try:
        listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=False)
    except OSError:
        return None
    return listing.stdout.splitlines()[1:]


def _has_rapid() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def _rapid(languages: Sequence[str]) -> "RapidOcr":
    if not _has_rapid():
        raise OcrError(f"--ocr-engine rapidocr needs an extra: {_EXTRA}")
    if others := [language for language in languages if language not in DEFAULT_LANGUAGES]:
        raise OcrError(f"RapidOCR reads only Chinese and English: use Tesseract for {', '.join(others)}")

    from chunkwright.ocr.rapid import RapidOcr

    return RapidOcr()


def lacks_data(missing: Sequence[str]) -> str:
    return (
        f"OCR needs Tesseract's language data {', '.join(missing)}: "
        f"install it (on Debian, apt install {_packages(missing)})"
    )


def _packages(languages: Sequence[str]) -> str:
    return " ".join(["tesseract-ocr", *(f"tesseract-ocr-{name.replace('_', '-')}" for name in languages)])
