"""Both engines: RapidOCR reads Chinese and table cells far better, and Tesseract reads English faster."""

from collections.abc import Sequence
from time import monotonic
from typing import TYPE_CHECKING

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import ENGLISH, SIMPLIFIED, Engine, FoundLine, LineReading, Pixels
from chunkwright.ocr.languages import SURE, has_stumble, latin_lines

if TYPE_CHECKING:
    from chunkwright.ocr.rapid import RapidOcr

CHINESE_PIECES = 0.1  # of the short lines; more show a Chinese table, whose long lines may be mostly digits


class Paired:
    languages = (f"{ENGLISH}+{SIMPLIFIED}",)  # it chooses for each line itself

    def __init__(self, tesseract: Engine, rapid: "RapidOcr") -> None:
        self.tesseract, self.rapid = tesseract, rapid

    def find(self, grey: Pixels, side: int) -> list[FoundLine]:
        return self.rapid.find(grey, side)

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[LineReading]:
        deadline = monotonic() + seconds

        def run(engine: Engine, chosen: set[int]) -> dict[int, LineReading]:
            order = sorted(chosen)
            read = engine.read([lines[at] for at in order], ENGLISH, deadline - monotonic()) if order else []
            return dict(zip(order, read, strict=True))

        prose = latin_lines(lines)
        readings = run(self.rapid, set(range(len(lines))) - prose)
        chinese = sum(r.confidence > SURE and bool(CJK_CHARACTER.search(r.text)) for r in readings.values())
        if chinese <= CHINESE_PIECES * len(readings):
            first = run(self.tesseract, prose)
            readings |= {at: r for at, r in first.items() if r.confidence > SURE and not has_stumble(r)}
        readings |= run(self.rapid, prose - readings.keys())
        return [readings[at] for at in range(len(lines))]
