"""The `chunkwright` command. What a command needs is imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

import chunkwright
from chunkwright.app.cli.checking import doctor
from chunkwright.app.cli.evaluating import evaluate
from chunkwright.app.cli.fields import documents, update_meta
from chunkwright.app.cli.ingesting import chunk, convert, crawl, ingest, recut, remove, worker
from chunkwright.app.cli.moving import export, import_, reindex
from chunkwright.app.cli.questions import questions
from chunkwright.app.cli.searching import locate, queries, sample, search, status
from chunkwright.app.cli.serving import mcp, serve
from chunkwright.app.cli.sweeping import sweep
from chunkwright.app.cli.tuning import tune
from chunkwright.app.terminal import say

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


@click.group(
    cls=Program,
    commands=[
        *(convert, chunk, ingest, crawl, recut, remove, update_meta, worker),
        *(search, locate, documents, status, sample, queries),
        *(serve, mcp, questions, evaluate, tune, sweep, reindex, export, import_, doctor),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(chunkwright.__version__, prog_name="chunkwright")
def program() -> None:
    """Turn PDF, Office, web, text and image files into passages that can be searched and cited."""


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
