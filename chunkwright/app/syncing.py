"""The commands `ingest`, `recut` and `remove`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.progress import ProblemLog, summary, watching
from chunkwright.app.running import finish, open_library
from chunkwright.app.terminal import one_line, say
from chunkwright.model.options import INGEST, RECUT

_VERBS = {"added": "add", "updated": "update", "embedded": "embed", "removed": "remove"}


@click.command()
@options.paths
@options.flag("--watch", is_flag=True, help="Keep going, and sync whenever the files change.")
@options.flag("--interval", type=float, default=2, metavar="SECONDS", help="Between looks (default: 2).")
@options.flag("--broker", metavar="URL", help="Have workers read the files, through this RabbitMQ.")
@options.model
@options.flags(INGEST)
@options.store
@options.config
def ingest(paths: tuple[str, ...], watch: bool, interval: float, **flags: Any) -> None:
    """Put files and folders into a store. A second run syncs."""
    with open_library(flags) as library:
        if watch:
            follow("Ingesting", partial(library.watch, *paths, interval=interval, **flags))
        with watching("Ingesting", bars=not flags["dry_run"]) as observer:
            report = library.ingest(*paths, observer=observer, **flags)
    (finish_plan if flags["dry_run"] else finish)(report)


@click.command()
@options.model
@options.flags(RECUT)
@options.store
@options.config
def recut(**flags: Any) -> None:
    """Cut a store's documents again, to another budget or strategy. Needs no file and no OCR."""
    with open_library(flags) as library, watching("Cutting") as observer:
        report = library.recut(observer=observer, **flags)
    finish(report)


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
# No variable or config file sets this one: there it names the source to ingest, and must not doom it.
@click.option("--source", metavar="NAME", help="Look only in this source. Without FILE, remove all of it.")
@options.flags({"dry_run": INGEST["dry_run"]})
@options.store
@options.config
def remove(files: tuple[str, ...], **flags: Any) -> None:
    """Drop files, folders or URLs from a store. The files themselves stay."""
    with open_library(flags) as library:
        report = library.remove(*files, source=flags["source"], dry_run=bool(flags["dry_run"]))
    (finish_plan if flags["dry_run"] else finish)(report)


def finish_plan(report: chunkwright.Report) -> NoReturn:
    for outcome in report.outcomes:
        if verb := _VERBS.get(outcome.action):
            lender = f" (with the chunks of {outcome.copy_of})" if outcome.copy_of else ""
            print(one_line(f"{verb:6} {outcome.path}{lender}"))
    say("Dry run: nothing was changed. A real run would report:")
    finish(report)


def follow(verb: str, watch: Callable[..., Iterator[chunkwright.Report]]) -> None:
    """Says each problem once, and nothing of a run that changed nothing."""
    with watching(verb) as observer:
        reports = watch(observer=observer)
        report = next(reports)
    say(f"{summary(report)} Watching for changes; Ctrl-C stops.")
    for later in reports:
        known = {(problem.path, problem.cause) for problem in report.problems}
        news = [problem for problem in later.problems if (problem.path, problem.cause) not in known]
        for problem in news:
            ProblemLog().finished(problem)
        if news or any(outcome.action in _VERBS for outcome in later.outcomes):
            say(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {summary(later)}")
        report = later
