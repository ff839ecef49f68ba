"""The user's terms, which a keyword search keeps whole."""

import os
from collections.abc import Sequence
from pathlib import Path

from chunkwright.model.errors import ReadError, UsageError
from chunkwright.pipeline.walk import PathLike


def read_dictionary(given: PathLike | Sequence[str]) -> tuple[str, ...]:
    """From a file with a term on each line, or from the terms themselves."""
    if isinstance(given, str | os.PathLike):
        from chunkwright.ingest.decoding import decoded  # a search should not wait for chardet

        try:
            lines = decoded(Path(given).expanduser().read_bytes()).splitlines()
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot read the dictionary {given}: {error}") from error
        except ReadError as error:
            raise UsageError(
                f"Cannot tell the encoding of the dictionary {given}; save it as UTF-8."
            ) from error
        given = [line for line in lines if not line.startswith("#")]
    return tuple(sorted({term.strip() for term in given} - {""}))
