"""Both engines: RapidOCR reads Chinese, cells and handwriting better, and Tesseract reads prose faster."""

from collections.abc import Sequence
from time import monotonic
from typing import TYPE_CHECKING

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import ENGLISH, SIMPLIFIED, Engine, FoundLine, LineReading, Pixels
from chunkwright.ocr.handwriting import Print
from chunkwright.ocr.languages import CERTAIN, SURE, has_stumble, latin_lines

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

        def is_settled(line: Pixels, reading: LineReading) -> bool:
            by_hand = any(word.confidence < CERTAIN and usual.lacks(line, word) for word in reading.tokens)
            return reading.confidence > SURE and not has_stumble(reading) and not by_hand

        prose, usual = set() if language == SIMPLIFIED else latin_lines(lines), Print(lines)
        readings = run(self.rapid, set(range(len(lines))) - prose)
        chinese = sum(r.confidence > SURE and bool(CJK_CHARACTER.search(r.text)) for r in readings.values())
        if chinese <= CHINESE_PIECES * len(readings):
            first = run(self.tesseract, prose)
            readings |= {at: r for at, r in first.items() if is_settled(lines[at], r)}
        readings |= run(self.rapid, prose - readings.keys())
        return [readings[at] for at in range(len(lines))]
