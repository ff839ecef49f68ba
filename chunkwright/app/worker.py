"""The command `worker`."""

from collections.abc import Sequence
from typing import Any

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.progress import ProblemLog
from chunkwright.app.running import server_auth
from chunkwright.app.terminal import counted, one_line, say
from chunkwright.model.options import WORK


class WorkLog(ProblemLog):
    def finished(self, outcome: chunkwright.Outcome) -> None:
        if outcome.status == "ok":
            say(one_line(f"{outcome.action}: {outcome.path}: {counted(outcome.chunk_count, 'chunk')}"))
        super().finished(outcome)


def _parse_mounts(context: click.Context, _: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in pairs)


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
    metavar="THEIRS=OURS",
    callback=_parse_mounts,
    help="Where this machine has a folder of the submitter's. No file outside these is then read.",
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
