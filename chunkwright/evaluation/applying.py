"""The command that gives a store the settings of a sweep's row."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from chunkwright.embedding.names import is_endpoint, is_object
from chunkwright.evaluation.grid import Setup
from chunkwright.model.record import StoreSettings
from chunkwright.store.location import ServerAuth, is_url, parse_server


def store_flags(locations: Sequence[str], auth: ServerAuth | None) -> list[str]:
    """They name the store from any folder, and hold no credentials."""
    if not is_url(locations[0]):
        return ["--store", str(Path(locations[0]).expanduser().absolute())]
    server = parse_server(locations, auth or ServerAuth())
    trust = ["--ca-file", str(Path(server.ca_file).absolute())] if server.ca_file else []
    return [word for node in server.nodes for word in ("--store", f"{node}/{server.index}")] + trust


def applying_command(setup: Setup, weight: float | None, stored: StoreSettings, store: Sequence[str]) -> str:
    """One line for a POSIX shell. `weight` is None where it stays as it is."""
    if is_object(stored.model):
        return _python_line(setup, weight, stored)
    model = setup.model if setup.needs_reindex(stored) else None
    server = setup.model if setup.model and is_endpoint(setup.model) else None
    steps = []
    if setup.needs_recut(stored):
        cutting = ["--max-tokens", str(setup.max_tokens), "--strategy", setup.strategy]
        vectors = ["--no-vectors"] if model or not setup.model else ["--model", server] if server else []
        steps.append(["chunkwright", "recut", *cutting, *vectors, *store])
    if model:
        steps.append(["chunkwright", "reindex", "--model", model, "--swap", *store])
        if server or is_endpoint(stored.model):  # a server must be named, and the old one no longer may be
            steps.append(["export", f"CHUNKWRIGHT_MODEL={model}"])
    if weight is not None:
        steps.append(["export", f"CHUNKWRIGHT_KEYWORD_WEIGHT={weight}"])
    return " && ".join(map(shlex.join, steps))


def _python_line(setup: Setup, weight: float | None, stored: StoreSettings) -> str:
    """Only the caller's program has the store's embedder."""
    steps = []
    if setup.needs_recut(stored):
        vectors = "" if setup.model == stored.model else ", vectors=False"
        steps.append(f"library.recut(max_tokens={setup.max_tokens}, strategy={setup.strategy!r}{vectors})")
    if setup.needs_reindex(stored):
        steps.append(f"library.reindex(model={setup.model!r}, swap=True)")
    if weight is not None:
        replaced = f"dataclasses.replace(library.ranking, keyword_weight={weight})"
        steps.append(f"import dataclasses; library.ranking = {replaced}")
    return "; ".join(steps)
