"""The commands `ingest` and `remove`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.progress import ProblemLog, summary, watching
from chunkwright.app.running import finish, open_library
from chunkwright.app.search_options import indexing
from chunkwright.app.terminal import one_line, say

_VERBS = {"added": "add", "updated": "update", "embedded": "embed", "removed": "remove"}

dry_run: options.Decorator[Any] = options.flag(
    "--dry-run", is_flag=True, help="Print the plan, and change nothing."
)
syncing: options.Decorator[Any] = options.group(
    options.flag(
        "--no-vectors", is_flag=True, help="Skip embedding. A later run without this fills them in."
    ),
    options.flag("--retry-failed", is_flag=True, help="Also try the files that hung or crashed a worker."),
    indexing,
)


def globs(name: str, help: str) -> options.Decorator[Any]:
    return options.flag(name, type=options.CommaSeparated(), multiple=True, metavar="GLOB", help=help)


@click.command()
@options.paths
@globs("--include", "From folders, only files that match, as in .gitignore.")
@globs("--exclude", "From folders, no files or folders that match.")
@dry_run
@options.flag("--watch", is_flag=True, help="Keep going, and sync whenever the files change.")
@options.flag("--interval", type=float, default=2, metavar="SECONDS", help="Between looks (default: 2).")
@options.flag("--broker", metavar="URL", help="Have workers read the files, through this RabbitMQ.")
@syncing
@options.chunking
@options.reading
@options.store
@options.config
def ingest(paths: tuple[str, ...], no_vectors: bool, watch: bool, interval: float, **flags: Any) -> None:
    """Put files and folders into a store. A second run syncs."""
    flags["vectors"] = not no_vectors
    with open_library(flags) as library:
        if watch:
            follow("Ingesting", partial(library.watch, *paths, interval=interval, **flags))
        with watching("Ingesting", bars=not flags["dry_run"]) as observer:
            report = library.ingest(*paths, observer=observer, **flags)
    (finish_plan if flags["dry_run"] else finish)(report)


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
# No variable or config file sets this one: there it names the source to ingest, and must not doom it.
@click.option("--source", metavar="NAME", help="Look only in this source. Without FILE, remove all of it.")
@dry_run
@options.store
@options.config
def remove(files: tuple[str, ...], **flags: Any) -> None:
    """Drop files, folders or URLs from a store. The files themselves stay."""
    with open_library(flags) as library:
        report = library.remove(*files, **flags)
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
