"""Files that hold a user's own work: changed by one writer at a time, and replaced whole or not at all."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from chunkwright.evaluation.lines import at_line, json_object, read_lines
from chunkwright.model.atomic import replacing
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import os_cause

LOCK_SECONDS = 30

Record = dict[str, Any]


class RecordLine(NamedTuple):
    number: int
    text: str  # as it was written, which a line that is not changed keeps
    record: Record


def read_records(path: Path) -> list[RecordLine]:
    lines = []
    for number, text in read_lines(path) if os.path.lexists(path) else ():
        with at_line(path, number):
            lines.append(RecordLine(number, text, json_object(text)))
    return lines


def as_line(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False)


@contextmanager
def left_alone() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{error} The file was left as it is: mend it, or move it away.") from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    from filelock import FileLock

    with _writing(path):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{target.name}.lock"), timeout=LOCK_SECONDS):
            yield


def replace_lines(path: Path, lines: Iterable[str]) -> None:
    target = Path(os.path.realpath(path))  # a link into the user's own repository stays a link
    with _writing(path), replacing(target) as file:
        file.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {os_cause(error).rstrip('.')}.") from error
