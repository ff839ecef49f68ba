"""Files of one record a line. What cannot be used is named by its file and line."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chunkwright.ingest.decoding import decoded
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.paths import PathLike, os_cause


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        text = decoded(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {os_cause(error)}.") from error
    except ReadError as error:
        raise UsageError(f"Cannot read {path}: its encoding cannot be told; save it as UTF-8.") from error
    # `splitlines` would also break at U+2028, which JSON allows within a string.
    return numbered(re.split(r"\r*\n|\r", text))


def numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Files that were joined with `cat` have a byte order mark in the middle."""
    stripped = (line.strip().lstrip("\ufeff") for line in lines)
    return ((number, line) for number, line in enumerate(stripped, 1) if line)


@contextmanager
def at_line(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(f"{path}, line {number}: {error}.") from error


def json_object(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"this is not JSON ({error.msg}: column {error.colno}); write one whole object on each line"
        ) from error
    if not isinstance(record, dict):
        raise ValueError("this is not a JSON object; write one whole object on each line")
    return record


def text_field(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f'"{key}" must be text that is not empty')
    return value


def id_field(record: dict[str, Any], key: str) -> str | int | float:
    value = record.get(key)
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise ValueError(f'"{key}" must be text or a number')
    return value


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    target = Path(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
    except OSError as error:
        raise UsageError(f"Cannot write {target}: {os_cause(error)}.") from error
