"""The `reindex`, `export` and `import` commands."""

import shlex
import sys
from collections.abc import Sequence
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.options import open_library
from chunkwright.app.cli.progress import EXIT_PROBLEMS, finish, watching
from chunkwright.app.terminal import one_line, say
from chunkwright.model.options import INGEST

_ANALYZERS = click.Choice(INGEST["analyzer"].choices)


@click.command("export")
@click.argument("file")
@options.store
@options.config
def export(file: str, **flags: Any) -> None:
    """Write a whole store, with its vectors, to FILE."""
    with open_library(flags) as library, watching("Exporting") as observer:
        report = library.export_to(file, observer=observer)
    finish(report)


@click.command("import")
@click.argument("file")
@options.flag("--analyzer", type=_ANALYZERS, help="For a new store, in place of the export's.")
@options.flag("--replace", is_flag=True, help="Replace documents that the store has at another revision.")
@options.store
@options.config
def import_(file: str, **flags: Any) -> None:
    """Add the documents of an export to a store of any kind. Loads no model."""
    with open_library(flags) as library, watching("Importing") as observer:
        report = library.import_from(file, observer=observer, **flags)
    finish(report)


@click.command()
@options.model
@options.flag("--analyzer", type=_ANALYZERS, help="ik needs a server with the IK plugin.")
@options.flag(
    "--swap", is_flag=True, help="Bring the new store up to date, and put it in the old one's place."
)
@options.flag("--back", is_flag=True, help="Bring the previous store up to date, and swap it in again.")
@options.flag("--discard", type=click.Choice(["next", "previous"]), help="Delete that store, and do no more.")
@options.store
@options.config
def reindex(model: str | None, discard: Any, **flags: Any) -> None:
    """Build a new store beside the old one, for another model or analyzer, and swap it in."""
    if sum(map(bool, (flags["swap"], flags["back"], discard))) > 1:
        raise click.UsageError("Give only one of --swap, --back and --discard.")
    trust = ["--ca-file", flags["ca_file"]] if flags["ca_file"] else []
    with open_library(flags) as library, watching("Reindexing") as observer:
        if discard:
            library.discard(discard)
            say(f"The {discard} store is deleted.")
            return
        result = library.reindex(model=model, observer=observer, **flags)
    _explain(result, trust)
    sys.exit(0 if result.ok else EXIT_PROBLEMS)


def _explain(result: "chunkwright.Reindexed", trust: list[str]) -> None:
    def offer(purpose: str, *words: str) -> None:
        say(f"{purpose}:")
        print(one_line(shlex.join(["chunkwright", *words, *trust])), flush=True)

    live = _repeated("--store", result.store)
    server = _named("--model", result.model)
    if result.swapped:
        say(f"The store now has the model {result.model} and the {result.analyzer} analyzer.")
        say(f"What it was is kept at {result.beside[0]}.")
        offer("To go back", "reindex", "--back", *live, *_named("--model", result.old_model))
        offer("To delete that", "reindex", "--discard", "previous", *live)
    elif result.ok:
        say(f"The new store is ready at {result.beside[0]}. The old one still serves.")
        stores = [*_repeated("--store", result.beside), *_repeated("--baseline", result.store)]
        offer(
            "To compare them",
            "eval",
            "QUESTIONS.jsonl",
            *stores,
            *server,
            *_named("--baseline-model", result.old_model),
        )
        offer("To swap them", "reindex", "--swap", *live, *server)
    else:
        say("Nothing was swapped. Ingest with a lower --max-tokens, and run this again.")


def _named(flag: str, model: str) -> list[str]:
    """Text goes to an embedding server only where the command names it."""
    return [flag, model] if "://" in model else []


def _repeated(flag: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
