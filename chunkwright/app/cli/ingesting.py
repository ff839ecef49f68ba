"""The commands that take documents in: ingest, recut, remove, crawl and worker, and convert and chunk."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NoReturn

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.options import open_library, server_auth
from chunkwright.app.cli.progress import ProblemLog, finish, summary, watching
from chunkwright.app.terminal import counted, one_line, say
from chunkwright.model.options import ADD, CHUNK, CONVERT, CRAWL, INGEST, RECUT, WORK

_VERBS = {"added": "add", "updated": "update", "embedded": "embed", "removed": "remove"}
BROKEN_SHOWN = 20


@click.command()
@options.paths
@options.flag("--watch", is_flag=True, help="Keep going, and sync whenever the files change.")
@options.flag("--interval", type=float, default=2, metavar="SECONDS", help="Between looks (default: 2).")
@options.flag("--broker", metavar="URL", help="Have workers read the files, through this RabbitMQ.")
# No variable or config file sets these two, since they are one document's.
@click.option("--name", metavar="NAME", help="The name of the file on standard input, such as report.pdf.")
@click.option("--id", metavar="ID", help="Add one file under this id, in place of any that has it.")
@options.data
@options.model
@options.flags(INGEST)
@options.store
@options.config
def ingest(paths: tuple[str, ...], watch: bool, interval: float, **flags: Any) -> None:
    """Put files, folders and s3://BUCKET/PREFIX into a store. A second run syncs. - is standard input."""
    labels = {key: flags.pop(key) for key in ("name", "id")}
    with open_library(flags) as library:
        if "-" in paths or any(label is not None for label in labels.values()):
            _add(library, paths, flags | labels | {"watch": watch or None})
        if watch:
            _follow("Ingesting", partial(library.watch, *paths, interval=interval, **flags))
        with watching("Ingesting", bars=not flags["dry_run"]) as observer:
            report = library.ingest(*paths, observer=observer, **flags)
    (_finish_plan if flags["dry_run"] else finish)(report)


def _add(library: "chunkwright.Library", paths: tuple[str, ...], flags: dict[str, Any]) -> NoReturn:
    if len(paths) > 1 or flags["watch"] or flags["dry_run"]:
        raise chunkwright.UsageError("-, --name and --id add one file, with no --watch or --dry-run.")
    if paths == ("-",) and not flags["name"]:
        raise chunkwright.UsageError("Standard input needs a name, as in --name report.pdf.")
    taken = {key: flags[key] for key in ("name", "id", *ADD) if key in flags}
    try:
        record = library.add(sys.stdin.buffer if paths == ("-",) else paths[0], **taken)
    except chunkwright.ReadError as error:
        outcome = chunkwright.Outcome.failure(flags["name"] or paths[0], str(error))
    else:
        print(record.doc_id)
        outcome = chunkwright.Outcome(record.file, "added", record.status, record.cause, record.chunk_count)
    ProblemLog().finished(outcome)
    finish(chunkwright.Report([outcome]))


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
# No variable or config file sets these: there they name what to ingest or search, and must not doom it.
@click.option("--source", metavar="NAME", help="Look only in this source. Without FILE, remove all of it.")
@click.option("--where", metavar="JSON", help="Look only at what passes. Without FILE, remove all of that.")
@options.flags({"dry_run": INGEST["dry_run"]})
@options.store
@options.config
def remove(files: tuple[str, ...], **flags: Any) -> None:
    """Drop files, folders or URLs from a store. The files themselves stay."""
    with open_library(flags) as library:
        report = library.remove(
            *files, source=flags["source"], where=flags["where"], dry_run=bool(flags["dry_run"])
        )
    (_finish_plan if flags["dry_run"] else finish)(report)


def _finish_plan(report: chunkwright.Report) -> NoReturn:
    for outcome in report.outcomes:
        if verb := _VERBS.get(outcome.action):
            origin = f" (with the chunks of {outcome.copy_of})" if outcome.copy_of else ""
            print(one_line(f"{verb:6} {outcome.path}{origin}"))
    say("Dry run: nothing was changed. A real run would report:")
    finish(report)


def _follow(verb: str, watch: Callable[..., Iterator[chunkwright.Report]]) -> None:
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


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@options.flag("--watch", is_flag=True, help="Keep going, and crawl again and again.")
@options.flag(
    "--interval", type=float, default=3600, metavar="SECONDS", help="Between crawls (default: 3600)."
)
# No variable or config file sets this one: there it is meant for `ingest`.
@click.option("--broker", hidden=True)
@options.model
@options.flags(CRAWL)
@options.store
@options.config
def crawl(urls: tuple[str, ...], watch: bool, interval: float, broker: str | None, **flags: Any) -> None:
    """Put a site's pages and attachments into a store. A second run syncs, or resumes."""
    if broker:
        raise chunkwright.UsageError(
            "--broker does not apply to crawl: what is fetched is only on this machine, so it is read here."
        )
    with open_library(flags) as library:
        if watch:
            _follow("Crawling", partial(library.watch_sites, *urls, interval=interval, **flags))
        with watching("Crawling", bars=not flags["dry_run"]) as observer:
            report = library.crawl(*urls, observer=observer, **flags)
    _say_links(report)
    (_finish_plan if flags["dry_run"] else finish)(report)


def _say_links(report: "chunkwright.CrawlReport") -> None:
    for link in report.broken[:BROKEN_SHOWN]:
        say(one_line(f"broken link: {link.path}: {link.cause}"))
    if report.broken or report.duplicates:
        broken, duplicates = (
            counted(len(report.broken), "broken link"),
            counted(len(report.duplicates), "duplicate"),
        )
        say(f"Not stored: {broken}, {duplicates}.")


class WorkLog(ProblemLog):
    def finished(self, outcome: chunkwright.Outcome) -> None:
        if outcome.status == "ok":
            say(one_line(f"{outcome.action}: {outcome.path}: {counted(outcome.chunk_count, 'chunk')}"))
        super().finished(outcome)


def _parse_mounts(context: click.Context, _: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    return {theirs: ours or theirs for theirs, _, ours in (pair.partition("=") for pair in pairs)}


@click.command()
@options.flag("--broker", required=True, metavar="URL", help="RabbitMQ, as amqp://USER:PASSWORD@HOST.")
@options.flag(
    "--queues", default="light,pdf,ocr", show_default=True, metavar="NAMES", help="The queues to serve."
)
@options.flag(
    "--mount",
    "mounts",
    type=options.CommaSeparated(),
    multiple=True,
    metavar="DIR[=OURS]",
    callback=_parse_mounts,
    help="A folder of the submitter's that may be read, and where this machine has it. Give at least one.",
)
@options.flags(WORK)
@options.model
@options.flag("--metrics-host", default="127.0.0.1", show_default=True, metavar="HOST", help="To listen on.")
@options.flag("--metrics-port", type=int, metavar="N", help="Default: the first that is free from 9464.")
@options.store
@options.config
def worker(broker: str, queues: str, store: tuple[str, ...], **flags: Any) -> None:
    """Parse, store and embed the files that `ingest --broker` queues."""
    auth = server_auth(flags)
    chunkwright.work(
        broker, store, auth=auth, queues=queues.replace(",", " ").split(), observer=WorkLog(), **flags
    )
    say("Stopped.")


@click.command()
@options.paths
@options.flag("--out", required=True, metavar="DIR", help="The folder to write into.")
@options.flag("--overlay", is_flag=True, help="Also draw each PDF page with its blocks, order and cells.")
@options.flags(CONVERT)
@options.config
def convert(paths: tuple[str, ...], **flags: Any) -> None:
    """Write each file as Markdown. Needs no store and no model."""
    with watching("Converting") as observer:
        report = chunkwright.convert(*paths, observer=observer, **flags)
    finish(report)


@click.command()
@options.paths
# No variable or config file sets these: there, `out` is convert's folder.
@click.option("--out", metavar="FILE", help="Write there, and not to standard output.")
@click.option(
    "--format", type=click.Choice(["jsonl", "parquet"]), help="By default, as the name of --out ends."
)
@click.option("--vectors", is_flag=True, help="Give each chunk the vector that a store would hold.")
@options.model
@options.flags(CHUNK)
@options.config
def chunk(paths: tuple[str, ...], out: str | None, **flags: Any) -> None:
    """Print chunks as JSON Lines, or write them as Parquet. Needs no store."""
    # Bars would be drawn over the chunks where both go to one terminal.
    with watching("Chunking", bars=bool(out) or not sys.stdout.isatty()) as observer:
        _, report = chunkwright.chunk(
            *paths, observer=observer, out=sys.stdout if out is None else out, **flags
        )
    finish(report)
