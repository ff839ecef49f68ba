"""Progress bars for a terminal: one for files, and one for the chunks of the file being embedded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from chunkwright import Outcome
from chunkwright.app.progress import ProblemLog
from chunkwright.app.terminal import one_line

NAME_WIDTH = 30


class Bars(ProblemLog):
    def __init__(self, progress: Progress, verb: str) -> None:
        self._progress = progress
        self._files = progress.add_task(verb, total=None)
        self._chunks = progress.add_task("", visible=False)

    def started(self, file_count: int) -> None:
        self._progress.update(self._files, total=file_count)

    def embedding(self, path: str, chunk_count: int) -> None:
        name = one_line(PurePath(path).name)[:NAME_WIDTH]
        self._progress.reset(self._chunks, total=chunk_count, description=f"Embedding {name}", visible=True)

    def embedded(self, chunk_count: int) -> None:
        self._progress.advance(self._chunks, chunk_count)

    def finished(self, outcome: Outcome) -> None:
        super().finished(outcome)
        self._progress.update(self._chunks, visible=False)
        if outcome.action != "removed":
            self._progress.advance(self._files)


@contextmanager
def progress_bars(verb: str) -> Iterator[Bars]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield Bars(progress, verb)
