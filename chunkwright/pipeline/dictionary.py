"""The user's terms, which a keyword search keeps whole."""

import os
from collections.abc import Sequence
from pathlib import Path

from chunkwright.model.errors import UsageError
from chunkwright.pipeline.walk import PathLike


def read_dictionary(given: PathLike | Sequence[str]) -> tuple[str, ...]:
    """From a UTF-8 file with a term on each line, or from the terms themselves."""
    if isinstance(given, str | os.PathLike):
        try:
            lines = Path(given).expanduser().read_text(encoding="utf-8-sig").splitlines()
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot read the dictionary {given} as UTF-8 text: {error}") from error
        given = [line for line in lines if not line.startswith("#")]
    return tuple(sorted({term.strip() for term in given} - {""}))
