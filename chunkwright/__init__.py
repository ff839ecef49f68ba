"""Turn real documents into passages that a language model can be trusted to cite."""

from importlib import import_module
from typing import TYPE_CHECKING

from chunkwright.model.errors import (
    ChunkwrightError,
    NotFoundError,
    ReadError,
    SourceError,
    StoreError,
    UsageError,
)
from chunkwright.version import __version__

if TYPE_CHECKING:
    from chunkwright.api.async_library import AsyncLibrary
    from chunkwright.api.beir import ingest_beir
    from chunkwright.api.checkup import doctor
    from chunkwright.api.documents import chunk, convert, read, split
    from chunkwright.api.embedding import embed, embed_query
    from chunkwright.api.library import Library
    from chunkwright.api.sweeping import sweep
    from chunkwright.api.worker import work
    from chunkwright.checkup.findings import Check, Checkup
    from chunkwright.evaluation.comparison import Comparison, compare
    from chunkwright.evaluation.question import Evidence, Question
    from chunkwright.evaluation.reading import read_questions
    from chunkwright.evaluation.report import write_report
    from chunkwright.evaluation.results import Evaluation
    from chunkwright.evaluation.running import evaluate
    from chunkwright.evaluation.sweep_results import Sweep, SweepRow
    from chunkwright.evaluation.tuning import Tuned
    from chunkwright.model.account import Account
    from chunkwright.model.blocks import Block, Box, Cell, Table
    from chunkwright.model.chunk import Chunk
    from chunkwright.model.document import Document, InnerFile, Page
    from chunkwright.model.parts import Embedder, Reranker, Splitter
    from chunkwright.model.ranking import Boost, Ranking
    from chunkwright.model.record import DocumentRecord, StoreStatus, Summary
    from chunkwright.model.report import CrawlReport, Observer, Outcome, Report
    from chunkwright.review.generation.writing import WrittenQuestions, write_questions
    from chunkwright.review.marks import Marks
    from chunkwright.review.picking import Pick, pick_chunks
    from chunkwright.review.questions import SavedQuestions
    from chunkwright.review.sheet import write_sample
    from chunkwright.search import Context, Hit, Hits, cite
    from chunkwright.search.locating import Difference, Place, QuoteCheck
    from chunkwright.search.query_log import QueryLog
    from chunkwright.store import ServerAuth
    from chunkwright.transfer.reindexing import Reindexed

__all__ = [
    "Account",
    "AsyncLibrary",
    "Block",
    "Boost",
    "Box",
    "Cell",
    "Check",
    "Checkup",
    "Chunk",
    "ChunkwrightError",
    "Comparison",
    "Context",
    "CrawlReport",
    "Difference",
    "Document",
    "DocumentRecord",
    "Embedder",
    "Evaluation",
    "Evidence",
    "Hit",
    "Hits",
    "InnerFile",
    "Library",
    "Marks",
    "NotFoundError",
    "Observer",
    "Outcome",
    "Page",
    "Pick",
    "Place",
    "QueryLog",
    "Question",
    "QuoteCheck",
    "Ranking",
    "ReadError",
    "Reindexed",
    "Report",
    "Reranker",
    "SavedQuestions",
    "ServerAuth",
    "SourceError",
    "Splitter",
    "StoreError",
    "StoreStatus",
    "Summary",
    "Sweep",
    "SweepRow",
    "Table",
    "Tuned",
    "UsageError",
    "WrittenQuestions",
    "__version__",
    "chunk",
    "cite",
    "compare",
    "convert",
    "doctor",
    "embed",
    "embed_query",
    "evaluate",
    "ingest_beir",
    "pick_chunks",
    "read",
    "read_questions",
    "split",
    "sweep",
    "work",
    "write_questions",
    "write_report",
    "write_sample",
]

# Each is imported on first use, so that `convert` never pays for a store or a model.
_HOMES = {
    "api.async_library": "AsyncLibrary",
    "api.checkup": "doctor",
    "api.documents": "chunk convert read split",
    "api.embedding": "embed embed_query",
    "api.beir": "ingest_beir",
    "api.library": "Library",
    "api.sweeping": "sweep",
    "api.worker": "work",
    "checkup.findings": "Check Checkup",
    "evaluation.comparison": "Comparison compare",
    "evaluation.question": "Evidence Question",
    "evaluation.reading": "read_questions",
    "evaluation.report": "write_report",
    "evaluation.results": "Evaluation",
    "evaluation.running": "evaluate",
    "evaluation.sweep_results": "Sweep SweepRow",
    "evaluation.tuning": "Tuned",
    "model.account": "Account",
    "model.blocks": "Block Box Cell Table",
    "model.chunk": "Chunk",
    "model.document": "Document InnerFile Page",
    "model.parts": "Embedder Reranker Splitter",
    "model.ranking": "Boost Ranking",
    "model.record": "DocumentRecord StoreStatus Summary",
    "model.report": "CrawlReport Observer Outcome Report",
    "review.generation.writing": "WrittenQuestions write_questions",
    "review.marks": "Marks",
    "review.picking": "Pick pick_chunks",
    "review.questions": "SavedQuestions",
    "review.sheet": "write_sample",
    "search": "Context Hit Hits cite",
    "search.locating": "Difference Place QuoteCheck",
    "search.query_log": "QueryLog",
    "store": "ServerAuth",
    "transfer.reindexing": "Reindexed",
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
