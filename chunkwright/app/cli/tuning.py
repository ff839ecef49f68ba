"""The command that teaches a store from labelled questions."""

from typing import Any

import click

from chunkwright.app.cli import options
from chunkwright.app.cli.evaluating import tracked
from chunkwright.app.cli.options import open_library
from chunkwright.app.terminal import counted, one_line, print_json, say


@click.command()
@click.argument("path", metavar="QUESTIONS.jsonl", required=False)
@click.option("--reset", is_flag=True, help="Drop what was learnt.")
@options.keyword_weight
@options.model
@options.as_json
@options.store
@options.config
def tune(path: str | None, reset: bool, as_json: bool, **flags: Any) -> None:
    """Learn from labelled questions how to order hybrid hits, and keep that in the store if it helps."""
    if reset == (path is not None):
        raise click.UsageError("Give either a file of questions or --reset.")
    with open_library(flags) as library:
        if path is None:
            say("The tuning was dropped." if library.reset_tuning() else "The store was not tuned.")
            return
        tuned = library.tune(path, progress=tracked)
    if tuned.unmatched:
        count = counted(len(tuned.unmatched), "question")
        say(
            one_line(
                f"Warning: no embedded chunk holds the evidence of {count}, such as {tuned.unmatched[0]}."
            )
        )
    if as_json:
        print_json(tuned.to_json())
        return
    if tuned.untuned is not None:
        click.echo(
            f"Cross-validated recall, with the gain's 95% confidence interval\n{tuned.untuned:.3f}  untuned"
        )
        for parts, (mean, low, high) in tuned.gains.items():
            click.echo(f"{tuned.untuned + mean:.3f}  {mean:+.3f} ({low:+.3f} to {high:+.3f})  {parts}")
    click.echo(tuned.note)
