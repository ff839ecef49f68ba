"""Turn real documents into passages that a language model can be trusted to cite."""

from importlib import import_module
from typing import TYPE_CHECKING

from chunkwright.model.errors import ChunkwrightError, StoreError, UsageError
from chunkwright.version import __version__

if TYPE_CHECKING:
    from chunkwright.model.account import Account
    from chunkwright.model.chunk import Chunk
    from chunkwright.pipeline.chunking import chunk
    from chunkwright.pipeline.converting import convert
    from chunkwright.pipeline.library import Library
    from chunkwright.pipeline.report import Observer, Outcome, Report
    from chunkwright.pipeline.status import StoreStatus
    from chunkwright.search import Hit, cite
    from chunkwright.store import ServerAuth

__all__ = [
    "Account",
    "Chunk",
    "ChunkwrightError",
    "Hit",
    "Library",
    "Observer",
    "Outcome",
    "Report",
    "ServerAuth",
    "StoreError",
    "StoreStatus",
    "UsageError",
    "__version__",
    "chunk",
    "cite",
    "convert",
]

# Each is imported on first use, so that `convert` never pays for a store or a model.
_HOMES = {
    "Account": "model.account",
    "Chunk": "model.chunk",
    "Hit": "search",
    "Library": "pipeline.library",
    "Observer": "pipeline.report",
    "Outcome": "pipeline.report",
    "Report": "pipeline.report",
    "ServerAuth": "store",
    "StoreStatus": "pipeline.status",
    "chunk": "pipeline.chunking",
    "cite": "search",
    "convert": "pipeline.converting",
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
