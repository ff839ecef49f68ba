"""Tesseract, given all of a page's lines in one call, as a list of small pictures."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from pytesseract import pytesseract

from chunkwright.ocr.engine import SIMPLIFIED, TRADITIONAL, LineReading, OcrError, Pixels, Token
from chunkwright.workers.folders import temporary_folder

# In pixels.
LINE_HEIGHT = 36  # near what the models were trained on
MARGIN = 9
LONGEST = 30_000  # Tesseract's coordinates have 16 bits
# Its search for a baseline helps Latin type, but drops short lines of Chinese.
_ONE_LINE, _RAW_LINE = 7, 13
_OPTIONS = ("--dpi", "250", "-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1")


class Tesseract:
    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[LineReading]:
        frames = [_framed(line) for line in lines]
        tokens: list[list[Token]] = [[] for _ in frames]
        for record in _run(frames, language, seconds).split("\n")[1:]:
            fields = record.split("\t")
            if len(fields) == 12 and (text := fields[11].strip()):
                at, left, width = int(fields[1]) - 1, int(fields[6]) - MARGIN, int(fields[8])
                length = frames[at].width - 2 * MARGIN
                tokens[at].append(
                    Token(text, left / length, (left + width) / length, float(fields[10]) / 100)
                )
        return [LineReading(tuple(found)) for found in tokens]


def _run(frames: list[Image.Image], language: str, seconds: float) -> str:
    mode = _RAW_LINE if language in (SIMPLIFIED, TRADITIONAL) else _ONE_LINE
    with temporary_folder() as folder:
        files = [Path(folder, f"{number}.pgm") for number in range(len(frames))]
        for frame, file in zip(frames, files, strict=True):
            frame.save(file)
        path = Path(folder, "lines.txt")
        path.write_bytes(b"".join(os.fsencode(file) + b"\n" for file in files))
        _call([str(path), str(Path(folder, "words")), "-l", language, "--psm", str(mode), *_OPTIONS], seconds)
        return Path(folder, "words.tsv").read_text("utf-8")


def _call(arguments: list[str], seconds: float) -> None:
    """pytesseract's `image_to_data` can pass on only this process's own environment."""
    # Pages already run in parallel, and Tesseract's threads cost more than they save.
    settings = pytesseract.subprocess_args() | {"env": {"OMP_THREAD_LIMIT": "1", **os.environ}}
    try:
        with (
            subprocess.Popen([pytesseract.tesseract_cmd, *arguments], **settings) as process,
            pytesseract.timeout_manager(process, max(seconds, 0.001)) as errors,
        ):
            if process.returncode:
                raise OcrError(f"Tesseract failed: {pytesseract.get_errors(errors)[-200:]}", transient=True)
    except RuntimeError as error:
        raise OcrError("OCR ran out of time", transient=True) from error


def _framed(line: Pixels) -> Image.Image:
    height, width = line.shape
    size = min(LONGEST, max(1, round(width * LINE_HEIGHT / height))), LINE_HEIGHT
    sharp = Image.fromarray(np.pad(line, 3, constant_values=255)).filter(ImageFilter.UnsharpMask(1.5, 100, 0))
    return ImageOps.expand(
        sharp.resize(size, Image.Resampling.BICUBIC, (3, 3, width + 3, height + 3)), MARGIN, 255
    )
