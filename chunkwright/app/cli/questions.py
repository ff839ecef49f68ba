"""The `questions` command."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.terminal import counted, one_line, print_json, say
from chunkwright.model.search_options import FILTERS


@click.command()
@options.flag("--out", required=True, metavar="FILE", help="The question file to write, or to go on with.")
@options.flag(
    "--chat",
    required=True,
    metavar="URL#MODEL",
    help="An OpenAI-compatible chat server, which is sent passages. Its key is CHUNKWRIGHT_CHAT_KEY.",
)
@options.flag(
    "--count",
    type=click.IntRange(1),
    default=100,
    metavar="N",
    help="How many it should hold (default: 100).",
)
@options.flag("--seed", type=int, default=0, metavar="N", help="For the choice of passages.")
@options.search_flags({"where": FILTERS["where"]})
@options.as_json
@options.store
@options.config
def questions(
    out: str, chat: str, count: int, seed: int, where: str | None, as_json: bool, **flags: Any
) -> None:
    """Have a chat model write labelled questions about the store, for eval. Run it again to resume."""
    with options.open_library(flags) as library, _progress(count) as progress:
        written = chunkwright.write_questions(
            library, out, chat=chat, count=count, where=where, seed=seed, progress=progress
        )
    if as_json:
        print_json(asdict(written))
    say(one_line(f"{written} {out} holds {counted(written.total, 'model-labelled question')}."))
    if written.total < count:
        say("No passage is left to ask about.")


@contextmanager
def _progress(count: int) -> Iterator[Callable[["chunkwright.WrittenQuestions"], None]]:
    from rich.console import Console
    from rich.progress import Progress

    latest = None

    def show(so_far: "chunkwright.WrittenQuestions") -> None:
        nonlocal latest
        latest, dropped = so_far, sum(so_far.dropped.values())
        bars.update(task, completed=so_far.total, description=f"{so_far.total:,} kept, {dropped:,} dropped")

    try:
        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bars:
            task = bars.add_task("Asking", total=count)
            yield show
    except KeyboardInterrupt:
        say(f"{latest or 'No question was added.'} Run the command again to resume.")
        raise
