"""The user's cache of graphs: a folder for each model, with one file for its present state."""

import hashlib
import logging
import os
import platform
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from chunkwright.embedding.graph import building
from chunkwright.embedding.graph.architectures import encoder_for
from chunkwright.embedding.graph.checkpoint import Checkpoint
from chunkwright.embedding.graph.inputs import Inputs
from chunkwright.embedding.graph.running import GraphRuntime, onnx_runtime
from chunkwright.embedding.names import first_line, folder_state, model_folder
from chunkwright.embedding.protocol import Kind
from chunkwright.model.atomic import replacing

CACHE_VARIABLE = "CHUNKWRIGHT_CACHE"
GRAPH_FORMAT = 1
DIGEST_LENGTH = 20

logger = logging.getLogger(__name__)


def load_graph(name: str, kind: Kind) -> GraphRuntime:
    """The model's graph, built now if there is none. Only then is the hub asked for anything."""
    onnx_runtime()  # without it, a graph would be of no use
    with suppress(Exception):  # whatever is missing or damaged is fetched or built again
        checkpoint = Checkpoint(name, kind, download=False)
        return GraphRuntime(_place(checkpoint).read_bytes(), Inputs(encoder_for(checkpoint)))

    from filelock import FileLock

    encoder = encoder_for(Checkpoint(name, kind, download=True))
    inputs, place = Inputs(encoder), _place(encoder.checkpoint)
    with ExitStack() as stack:
        with suppress(OSError):  # the lock only spares work
            place.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(place.parent.with_suffix(".lock")))
        with suppress(Exception):  # another process may have built it meanwhile
            return GraphRuntime(place.read_bytes(), inputs)
        graph = building.build(encoder, inputs)
        try:
            _keep(graph, place)
        except OSError as error:
            logger.warning("%s starts slowly, since its graph cannot be kept: %s", name, first_line(error))
    return GraphRuntime(graph, inputs)


def _keep(graph: bytes, place: Path) -> None:
    _remove(place.parent.iterdir())  # graphs of earlier states, and what a killed process left
    exports = _cache_root() / "exports"  # earlier releases kept some 400 MB here for each model
    digest = "[0-9a-f]" * DIGEST_LENGTH
    _remove([*exports.glob(digest), *exports.glob(f"{digest}.*")])
    with suppress(OSError):
        exports.rmdir()
    with replacing(place) as file:
        file.write(graph)


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _place(checkpoint: Checkpoint) -> Path:
    name = checkpoint.name
    model = _digest(name, checkpoint.kind, platform.machine())
    state = _digest(
        GRAPH_FORMAT, str(model_folder(name)), folder_state(name), checkpoint.traits, checkpoint.pooling
    )
    return _cache_root() / "graphs" / model / f"{state}.onnx"


def _cache_root() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("chunkwright")).expanduser()


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:DIGEST_LENGTH]
