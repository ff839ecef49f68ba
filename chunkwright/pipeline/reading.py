"""What every run that reads files shares: its options, its order, and the checks a file passes first."""

import os
import re
import stat
from collections.abc import Callable, Generator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, TypeVar, get_args

from chunkwright.ingest import load_reader, reading_effort
from chunkwright.ingest.options import OcrMode, ReadOptions
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.record import OcrEngine, TableEngine
from chunkwright.model.sharing import Share
from chunkwright.pipeline.report import Observer
from chunkwright.pipeline.walk import PathLike, os_cause, path_text
from chunkwright.pipeline.workers import Failure, Result, Workers


class OnFile(Protocol):
    @property
    def path(self) -> Path: ...


FileJob = TypeVar("FileJob", bound=OnFile)


def read_files(
    function: Callable[[FileJob, Share], Result],
    jobs: Sequence[FileJob],
    workers: Workers,
    observer: Observer,
    *,
    ordered: bool = True,
    meanwhile: Callable[[], bool] = lambda: False,
) -> Generator[tuple[int, Result | Failure], None, None]:
    def on_pages(job: FileJob, done: int, total: int) -> None:
        observer.reading(path_text(job.path), done, total)

    return workers.run(
        function, jobs, ordered=ordered, prepare=_load_reader, on_pages=on_pages, meanwhile=meanwhile
    )


def _load_reader(job: OnFile) -> None:
    load_reader(job.path.suffix.lower())


def likely_cost(path: str | Path, size: int | None = None) -> float:
    """Roughly in seconds. Costly files go first, so that none is left to keep one worker busy at the end."""
    if size is None:
        try:
            size = Path(path).stat().st_size
        except OSError:
            size = 0
    effort = reading_effort(os.path.splitext(path)[1])  # noqa: PTH122 (no Path is made for every file)
    return effort.each + effort.a_megabyte * size / 1e6


def read_options(
    password: str | None,
    ocr: OcrMode | None,
    tables: TableEngine | None,
    ocr_engine: OcrEngine | None,
    ocr_lang: str | None,
    encoding: str | None,
) -> ReadOptions:
    ocr, tables = ocr or "auto", tables or "builtin"
    if ocr_engine not in (None, *get_args(OcrEngine)):
        raise UsageError(f"--ocr-engine must be one of {', '.join(get_args(OcrEngine))}.")
    languages = tuple(dict.fromkeys(re.findall(r"[^\s,+]+", ocr_lang or "")))
    if ocr not in get_args(OcrMode):
        raise UsageError(f"--ocr must be one of {', '.join(get_args(OcrMode))}.")
    if tables not in get_args(TableEngine):
        raise UsageError(f"--tables must be one of {', '.join(get_args(TableEngine))}.")
    if tables == "camelot" and find_spec("camelot") is None:
        raise UsageError(
            "--tables camelot needs an extra: pip install 'chunkwright[camelot]'. Or give --tables builtin."
        )
    try:
        "".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise UsageError(
            f"--encoding {encoding!r} is not known. Give a name such as gbk or cp1251."
        ) from None
    return ReadOptions(password, ocr, tables, ocr_engine, languages, encoding=encoding)


def made_folder(name: PathLike) -> Path:
    folder = Path(name).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {path_text(name)}: {os_cause(error)}") from error
    return folder


def own_folders(*names: PathLike | None) -> set[Path]:
    """Those that a run writes into. Walked, their pictures would be taken for documents."""
    return {Path(name).resolve() for name in names if name}


def require_regular_file(path: Path) -> None:
    """Opening a pipe or a device could wait for ever."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        raise ReadError(os_cause(error)) from error
    if not stat.S_ISREG(mode):
        raise ReadError("not a regular file")
