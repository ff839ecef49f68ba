"""The `chunkwright` command. What a command needs is imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.crawling import crawl
from chunkwright.app.evaluation import evaluate
from chunkwright.app.mcp import mcp
from chunkwright.app.progress import watching
from chunkwright.app.queries import queries
from chunkwright.app.running import finish, open_library
from chunkwright.app.sampling import sample
from chunkwright.app.search_options import FIRST_PAGE, narrowing, ordering, query_log
from chunkwright.app.serving import serve
from chunkwright.app.syncing import ingest, recut, remove
from chunkwright.app.terminal import print_json, say
from chunkwright.app.transfer import export, import_, reindex
from chunkwright.app.worker import worker
from chunkwright.model.options import CHUNK, CONVERT

EXIT_UNUSABLE = 2
EXIT_INTERRUPTED = 130


class Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except chunkwright.ChunkwrightError as error:
            say(f"Error: {error}")
            sys.exit(EXIT_UNUSABLE)
        except KeyboardInterrupt:
            say("Interrupted. The files that were finished are kept.")
            sys.exit(EXIT_INTERRUPTED)


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(chunkwright.__version__, prog_name="chunkwright")
def program() -> None:
    """Turn PDF, Office, web, text and image files into passages that can be searched and cited."""


@program.command()
@click.argument("query")
@options.flag(
    "--mode", type=click.Choice(["hybrid", "keyword", "vector"]), default="hybrid", show_default=True
)
@options.flag("-k", type=int, default=5, metavar="N", show_default=True, help="How many hits.")
@narrowing
@ordering
@query_log
@options.as_json
@options.model
@options.store
@options.config
def search(query: str, as_json: bool, cursor: str | None, query_log: str | None, **flags: Any) -> None:
    """Find the passages that best answer QUERY, each with its citation."""
    if not query.strip():
        raise click.BadParameter("it is empty.", param_hint="QUERY")
    with open_library(flags) as library:
        hits = library.search(query, cursor=None if cursor == FIRST_PAGE else cursor, **flags)
    if query_log and cursor in (None, FIRST_PAGE):
        chunkwright.QueryLog(query_log).record(query, hits, audience=flags["audience"])
    if not hits:
        say(f"Nothing was found. {hits.note or ''}".rstrip())
    elif as_json:
        for hit in hits:
            print_json(hit.to_json())
    else:
        from chunkwright.app.display import show_hits

        show_hits(hits)
    if cursor and hits.cursor:
        say(f"Next page: --cursor {hits.cursor}")


@program.command()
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


@program.command()
@options.paths
@options.model
@options.flags(CHUNK)
@options.config
def chunk(paths: tuple[str, ...], **flags: Any) -> None:
    """Print chunks as JSON Lines. Needs no store and makes no vectors."""

    def print_chunks(chunks: "list[chunkwright.Chunk]") -> None:
        for each in chunks:
            print_json(each.to_json())

    # Bars would be drawn over the chunks where both go to one terminal.
    with watching("Chunking", bars=not sys.stdout.isatty()) as observer:
        _, report = chunkwright.chunk(*paths, observer=observer, sink=print_chunks, **flags)
    finish(report)


@program.command()
@options.as_json
@options.store
@options.config
def status(as_json: bool, **flags: Any) -> None:
    """Show what a store holds, and what failed or is partial, and why."""
    from chunkwright.app.display import show_status

    with open_library(flags) as library:
        held = library.status()
    if as_json:
        print_json(held.to_json())
    else:
        show_status(held)


program.add_command(ingest)
program.add_command(crawl)
program.add_command(recut)
program.add_command(remove)
program.add_command(sample)
program.add_command(serve)
program.add_command(queries)
program.add_command(mcp)
program.add_command(worker)
program.add_command(evaluate)
program.add_command(reindex)
program.add_command(export)
program.add_command(import_)


def main() -> None:
    # JSON is UTF-8 whatever the locale, and Chinese must not stop a run on a Latin one.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # By default the collector sweeps the heap again and again as modules load and pages pile up, and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] in (["convert"], ["chunk"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start idle threads that spin
    program(prog_name="chunkwright")
