"""Files to a lazy stream of chunks, from which no file drops out unnoticed."""

import logging
import os
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import CancelledError
from queue import SimpleQueue
from threading import Thread
from typing import Any, Literal, get_args

import chunkwright
from chunkwright import Chunk, ChunkwrightError, Outcome, Report, UsageError
from chunkwright.app.adapters.checks import check_options
from chunkwright.app.terminal import one_line
from chunkwright.model.options import RunOptions
from chunkwright.model.paths import PathLike

OnProblem = Literal["raise", "warn"]

logger = logging.getLogger("chunkwright")


class IncompleteError(ChunkwrightError):
    """Some files failed or are partial. All that could be read has been yielded."""

    def __init__(self, problems: Sequence[Outcome]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        advice = 'Give on_problem="warn" to go on with what can be read.'
        return "\n".join([*map(_describe, self.problems), advice])


class Loading:
    def __init__(self, on_problem: OnProblem, options: Mapping[str, Any]) -> None:
        if on_problem not in get_args(OnProblem):
            raise UsageError(f'on_problem must be "raise" or "warn", not {on_problem!r}.')
        check_options(options, chunkwright.chunk)
        if for_files := sorted(options.keys() & {"out", "format", "vectors", "embedder"}):
            raise UsageError(f"A loader writes no file, so it has no option {for_files[0]!r}.")
        self._on_problem = on_problem
        self._options = dict(options)
        if options.get("timeout") is None:
            # Any limit moves parsing into workers: a bad file must not hang or crash the host application.
            self._options["timeout"] = RunOptions().timeout

    def chunks(self, paths: PathLike | Sequence[PathLike]) -> Generator[Chunk, None, None]:
        report = yield from _stream([paths] if isinstance(paths, str | os.PathLike) else paths, self._options)
        if report.problems and self._on_problem == "raise":
            raise IncompleteError(report.problems)
        for problem in report.problems:
            logger.warning("%s", _describe(problem))


def _stream(paths: Sequence[PathLike], options: Mapping[str, Any]) -> Generator[Chunk, None, Report]:
    """`chunk` pushes and the frameworks pull, so it runs on a thread that waits after each file."""
    results: SimpleQueue[list[Chunk] | Report | BaseException] = SimpleQueue()
    wants_more: SimpleQueue[bool] = SimpleQueue()

    def hand_over(chunks: list[Chunk]) -> None:
        results.put(chunks)
        if not wants_more.get():
            raise CancelledError

    def read() -> None:
        try:
            results.put(chunkwright.chunk(*paths, sink=hand_over, **options)[1])
        except BaseException as error:
            results.put(error)

    Thread(target=read, name="chunkwright-loading", daemon=True).start()
    try:
        while isinstance(result := results.get(), list):
            yield from result
            wants_more.put(True)
    finally:
        wants_more.put(False)
    if isinstance(result, BaseException):
        raise result
    return result


def _describe(problem: Outcome) -> str:
    return one_line(f"{problem.path}: {problem.status}: {problem.cause}")
