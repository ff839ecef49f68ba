"""Tesseract, given many lines at once as one tall picture."""

import os
from collections.abc import Sequence

import numpy as np
import pytesseract
from PIL import Image, ImageFilter

from chunkwright.ocr.engine import OcrError, Pixels, Reading, Token

# In pixels. Lines of one height are told apart best, and this is near what the models were trained on.
LINE_HEIGHT = 36
PITCH = 62
MARGIN = 24
LONGEST = 30_000  # Tesseract's coordinates have 16 bits
# One column of lines, none of them light on dark, and no small one taken for noise.
_OPTIONS = "--psm 6 --dpi 250 -c tessedit_do_invert=0 -c textord_noise_rejrows=0 -c textord_noise_rejwords=0"


class Tesseract:
    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages
        # Pages already run in parallel, and its own threads cost more than they save.
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[Reading]:
        most = LONGEST // PITCH
        batches = [lines[start : start + most] for start in range(0, len(lines), most)]
        return [reading for batch in batches for reading in _read(batch, language, seconds / len(batches))]


def _read(lines: Sequence[Pixels], language: str, seconds: float) -> list[Reading]:
    strips = [_scaled(line) for line in lines]
    sheet = Image.new("L", (max(s.width for s in strips) + 2 * MARGIN, len(strips) * PITCH + MARGIN), 255)
    for row, strip in enumerate(strips):
        sheet.paste(strip, (MARGIN, MARGIN + row * PITCH))
    sheet.format = "PPM"  # pytesseract would otherwise spend time compressing it
    try:
        table = pytesseract.image_to_data(sheet, language, _OPTIONS, timeout=max(seconds, 0.001))
    except pytesseract.TesseractError as error:
        raise OcrError(f"Tesseract failed: {error.message}") from error
    except RuntimeError as error:
        raise OcrError("OCR ran out of time") from error
    tokens: list[list[Token]] = [[] for _ in strips]
    row = 0
    for record in table.split("\n")[1:]:
        if len(fields := record.split("\t")) < 12:
            continue
        left, top, width, height = map(int, fields[6:10])
        if fields[0] == "4":  # a line; its words' boxes are less sure
            row = min(len(strips) - 1, max(0, int(top + height / 2 - MARGIN / 2) // PITCH))
        elif text := fields[11].strip():
            start, end = ((x - MARGIN) / strips[row].width for x in (left, left + width))
            tokens[row].append(Token(text, start, end, float(fields[10]) / 100))
    return [Reading(tuple(found)) for found in tokens]


def _scaled(line: Pixels) -> Image.Image:
    height, width = line.shape
    size = min(LONGEST, max(1, round(width * LINE_HEIGHT / height))), LINE_HEIGHT
    sharp = Image.fromarray(np.pad(line, 3, constant_values=255)).filter(ImageFilter.UnsharpMask(1.5, 100, 0))
    return sharp.resize(size, Image.Resampling.BICUBIC, (3, 3, width + 3, height + 3))
