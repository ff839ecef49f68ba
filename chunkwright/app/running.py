"""How a command begins and ends."""

import gc
import sys
from typing import Any, NoReturn

import click

import chunkwright
from chunkwright.app.progress import summary
from chunkwright.app.terminal import say

EXIT_PROBLEMS = 1


def open_library(flags: dict[str, Any]) -> "chunkwright.Library":
    """Takes the flags that name the store out of `flags`."""
    auth = server_auth(flags)
    library = chunkwright.Library(
        flags.pop("store") or None, model=flags.pop("model", None), auth=auth, ranking=configured_ranking()
    )
    gc.freeze()  # the modules just loaded are no garbage, and sweeping them costs as much as 5,000 stats
    return library


def configured_ranking() -> "chunkwright.Ranking | None":
    return click.get_current_context().meta.get("ranking")


def server_auth(flags: dict[str, Any]) -> "chunkwright.ServerAuth":
    return chunkwright.ServerAuth(*map(flags.pop, ("api_key", "username", "store_password", "ca_file")))


def finish(report: chunkwright.Report) -> NoReturn:
    say(summary(report))
    sys.exit(0 if report.ok else EXIT_PROBLEMS)
