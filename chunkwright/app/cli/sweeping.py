"""The `sweep` command."""

from collections.abc import Callable, Sequence
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.options import open_library
from chunkwright.app.cli.progress import watching
from chunkwright.app.terminal import one_line, print_json, say
from chunkwright.model.options import RECUT

_CREDENTIALS = (
    "The command holds no credentials. It takes them from CHUNKWRIGHT_API_KEY, or from CHUNKWRIGHT_USERNAME "
    "and CHUNKWRIGHT_STORE_PASSWORD."
)


def _axis(name: str, kind: "click.ParamType[Any]", metavar: str, help: str) -> Callable[[Any], Any]:
    def values(context: click.Context, parameter: click.Parameter, lists: Sequence[str]) -> list[object]:
        return [kind.convert(each.strip(), parameter, context) for text in lists for each in text.split(",")]

    listed = options.CommaSeparated()
    return options.flag(name, type=listed, multiple=True, metavar=metavar, callback=values, help=help)


@click.command()
@click.argument("path", metavar="QUESTIONS.jsonl")
@_axis("--budgets", click.INT, "N,...", "Values of --max-tokens to try.")
@_axis("--strategies", click.STRING, "NAME,...", f"Any of {', '.join(RECUT['strategy'].choices)}.")
@_axis("--models", click.STRING, "NAME,...", "Embedding models, each as --model takes it.")
@_axis("--weights", click.FLOAT, "SHARE,...", "Values of --keyword-weight to try.")
@options.flag(
    "--metric",
    type=click.Choice(["recall", "ndcg", "mrr"]),
    default="recall",
    help="What decides (default: recall).",
)
@options.report
@options.seed
@options.as_json
@options.flags({"jobs": RECUT["jobs"]})
@options.keyword_weight
@options.model
@options.store
@options.config
def sweep(path: str, report: str | None, as_json: bool, **flags: Any) -> None:
    """Compare budgets, strategies, models and weights on private copies of a store, and name the winner."""
    options.require_own_file("report", report, path, *flags["store"])
    has_login = flags["api_key"] or flags["username"] or any("@" in each for each in flags["store"])
    needs_login = has_login and any("://" in each for each in flags["store"])
    with open_library(flags) as library, watching("Cutting") as observer:
        result = chunkwright.sweep(library, path, observer=observer, **flags)
    for warning in result.warnings:
        say(one_line(f"Warning: {warning}"))
    if as_json:
        print_json(result.to_json())
    else:
        from chunkwright.app.cli.display import show_sweep

        show_sweep(result)
    if result.winner and needs_login:
        say(_CREDENTIALS)
    if report:
        chunkwright.write_report(result, report)
