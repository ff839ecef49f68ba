"""Runs a model in ONNX Runtime where an export agrees with sentence-transformers, else in that library."""

import logging
import shutil
from pathlib import Path

from chunkwright.embedding.names import first_line
from chunkwright.embedding.protocol import Kind, NotExportable, Runtime
from chunkwright.embedding.runtime.exports import CacheUnusable, load_export
from chunkwright.embedding.runtime.reference import load_reference

GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL

logger = logging.getLogger(__name__)


def load_runtime(name: str, kind: Kind) -> Runtime:
    if not has_gpu():
        try:
            return load_export(name, kind)
        except NotExportable as error:
            logger.info("%s runs in sentence-transformers: %s", name, error)
        except CacheUnusable as error:
            logger.warning("%s runs slowly, since its export cannot be kept: %s", name, first_line(error))
    return load_reference(name, kind)


def has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where a driver is installed."""
    if not (any(Path(device).exists() for device in GPU_DEVICES) or shutil.which("nvidia-smi")):
        return False

    import torch

    return torch.cuda.is_available()
