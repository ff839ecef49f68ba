"""Runs a model as a graph of our own where that can be built, else in sentence-transformers."""

import logging
import shutil
from importlib.util import find_spec
from pathlib import Path

from chunkwright.embedding.graph.cache import load_graph
from chunkwright.embedding.protocol import Kind, Runtime, Unsupported
from chunkwright.embedding.reference import load_reference

GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL

logger = logging.getLogger(__name__)


def load_runtime(name: str, kind: Kind) -> Runtime:
    if not has_gpu():
        try:
            return load_graph(name, kind)
        except Unsupported as error:
            if not _has_extra():
                raise Unsupported(
                    f"{error}, so it needs an extra: pip install 'chunkwright[sentence-transformers]'"
                ) from error
            logger.info("%s runs in sentence-transformers: %s", name, error)
    return load_reference(name, kind)


def has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where a driver is installed."""
    has_driver = any(Path(device).exists() for device in GPU_DEVICES) or shutil.which("nvidia-smi")
    if not (has_driver and _has_extra()):
        return False

    import torch

    return bool(torch.cuda.is_available())


def _has_extra() -> bool:
    return find_spec("sentence_transformers") is not None
