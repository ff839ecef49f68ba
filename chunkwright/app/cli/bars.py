"""Progress bars for a terminal: one for files, and one for the pages or chunks of the file in hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from chunkwright import Observer, Outcome
from chunkwright.app.terminal import one_line

NAME_WIDTH = 30


class Bars(Observer):
    def __init__(self, progress: Progress, verb: str, log: Observer) -> None:
        self._progress, self._log = progress, log
        self._files = progress.add_task(verb, total=None)
        self._pages = progress.add_task("", visible=False)
        self._chunks = progress.add_task("", visible=False)
        self._reading: str | None = None
        self._finished: set[str] = set()

    def notice(self, message: str) -> None:
        self._log.notice(message)

    def started(self, file_count: int) -> None:
        self._progress.update(self._files, total=file_count)

    def reading(self, path: str, pages_done: int, page_count: int) -> None:
        """Of the files being read at once, the bar follows one to its end."""
        if self._reading is None:
            self._reading = path
            self._progress.update(self._pages, total=page_count, description=f"Pages of {_name(path)}")
        if self._reading == path:
            self._progress.update(self._pages, completed=pages_done, visible=pages_done < page_count)
            self._reading = path if pages_done < page_count else None

    def embedding(self, path: str, chunk_count: int) -> None:
        name = _name(path)
        self._progress.reset(self._chunks, total=chunk_count, description=f"Embedding {name}", visible=True)

    def embedded(self, chunk_count: int) -> None:
        self._progress.advance(self._chunks, chunk_count)

    def finished(self, outcome: Outcome) -> None:
        self._log.finished(outcome)
        self._progress.update(self._chunks, visible=False)
        if outcome.path == self._reading:
            self._reading = None
            self._progress.update(self._pages, visible=False)
        self._finished.add(outcome.path)
        outers = (outcome.path[:at] for at, letter in enumerate(outcome.path) if letter == "/")
        if outcome.action != "removed" and self._finished.isdisjoint(outers):  # the total has no inner files
            self._progress.advance(self._files)


def _name(path: str) -> str:
    return one_line(PurePath(path).name)[:NAME_WIDTH]


@contextmanager
def progress_bars(verb: str, log: Observer) -> Iterator[Bars]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield Bars(progress, verb, log)
