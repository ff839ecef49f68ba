"""The `doctor` command."""

import sys
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.progress import EXIT_PROBLEMS
from chunkwright.app.terminal import one_line, print_json, say
from chunkwright.model.options import DOCTOR


@click.command()
@options.model
@options.flag("--download", is_flag=True, help="Download the model if it is not here, to try it.")
@options.flags(DOCTOR)
@options.as_json
@options.store
@options.config
def doctor(as_json: bool, **flags: Any) -> None:
    """Try the installation, and with --store a server, in scratch indices. Exits 1 if a check fails."""

    def show(check: "chunkwright.Check") -> None:
        status = "FAILED" if check.status == "failed" else check.status
        line = one_line(f"{status:8}{check.name:12}{check.detail} {check.remedy}".rstrip())
        if not as_json:
            print(line, flush=True)
        elif (check.name, check.status) == ("cleanup", "failed"):  # after Ctrl-C no JSON would tell
            say(line)

    auth = options.server_auth(flags)
    checkup = chunkwright.doctor(auth=auth, on_check=show, **flags)
    if as_json:
        print_json(checkup.to_json())
    sys.exit(0 if checkup.ok else EXIT_PROBLEMS)
