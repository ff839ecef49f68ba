"""The reading options of a run, and the checks that every file passes first."""

import stat
from pathlib import Path
from typing import get_args

from chunkwright.ingest.options import OcrMode, ReadOptions
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.pipeline.walk import os_cause


def read_options(password: str | None, ocr: OcrMode) -> ReadOptions:
    if ocr not in get_args(OcrMode):
        raise UsageError(f"--ocr must be one of {', '.join(get_args(OcrMode))}.")
    return ReadOptions(password=password, ocr=ocr)


def require_regular_file(path: Path) -> None:
    """Opening a pipe or a device could wait for ever."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        raise ReadError(os_cause(error)) from error
    if not stat.S_ISREG(mode):
        raise ReadError("not a regular file")
