"""The command `sample`."""

from typing import Any

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.running import open_library
from chunkwright.app.terminal import counted, say


@click.command()
@options.flag("--count", "-n", type=int, default=5, metavar="N", show_default=True, help="How many chunks.")
@options.flag("--seed", type=int, metavar="N", help="The same seed gives the same sample.")
@options.flag("--suspicious", is_flag=True, help="The most doubtful chunks, in place of random ones.")
@options.flag("--html", metavar="FILE", help="Write them to one file, each beside a crop of its page.")
@options.password
@options.store
@options.config
def sample(count: int, seed: int | None, suspicious: bool, html: str | None, **flags: Any) -> None:
    """Show random or doubtful chunks, to check how the files were read."""
    from chunkwright.app.display import show_chunks

    with open_library(flags) as library:
        picks = chunkwright.pick_chunks(library, count, suspicious=suspicious, seed=seed)
        if not picks:
            say("The store holds no chunks.")
        elif html is None:
            show_chunks(picks)
        else:
            for warning in chunkwright.write_sample(library, picks, html, password=flags["password"]):
                say(f"Warning: {warning}")
            say(f"Wrote {counted(len(picks), 'chunk')} to {html}.")
