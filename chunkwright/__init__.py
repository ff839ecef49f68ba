"""Turn real documents into passages that a language model can be trusted to cite."""

from importlib import import_module
from typing import TYPE_CHECKING

from chunkwright.model.errors import ChunkwrightError, NotFoundError, SourceError, StoreError, UsageError
from chunkwright.version import __version__

if TYPE_CHECKING:
    from chunkwright.evaluation.beir import ingest_beir
    from chunkwright.evaluation.comparison import Comparison, compare
    from chunkwright.evaluation.question import Evidence, Question
    from chunkwright.evaluation.reading import read_questions
    from chunkwright.evaluation.report import write_report
    from chunkwright.evaluation.results import Evaluation
    from chunkwright.evaluation.running import evaluate
    from chunkwright.model.account import Account
    from chunkwright.model.chunk import Chunk
    from chunkwright.model.ranking import Boost, Ranking
    from chunkwright.model.record import DocumentRecord, Summary
    from chunkwright.pipeline.chunking import chunk
    from chunkwright.pipeline.cluster.worker import work
    from chunkwright.pipeline.converting import convert
    from chunkwright.pipeline.crawl.verdicts import CrawlReport
    from chunkwright.pipeline.library import Library
    from chunkwright.pipeline.query_log import QueryLog
    from chunkwright.pipeline.report import Observer, Outcome, Report
    from chunkwright.pipeline.status import StoreStatus
    from chunkwright.pipeline.transfer.reindexing import Reindexed
    from chunkwright.review.marks import Marks
    from chunkwright.review.picking import Pick, pick_chunks
    from chunkwright.review.questions import SavedQuestions
    from chunkwright.review.sheet import write_sample
    from chunkwright.search import Context, Hit, Hits, cite
    from chunkwright.store import ServerAuth

__all__ = [
    "Account",
    "Boost",
    "Chunk",
    "ChunkwrightError",
    "Comparison",
    "Context",
    "CrawlReport",
    "DocumentRecord",
    "Evaluation",
    "Evidence",
    "Hit",
    "Hits",
    "Library",
    "Marks",
    "NotFoundError",
    "Observer",
    "Outcome",
    "Pick",
    "QueryLog",
    "Question",
    "Ranking",
    "Reindexed",
    "Report",
    "SavedQuestions",
    "ServerAuth",
    "SourceError",
    "StoreError",
    "StoreStatus",
    "Summary",
    "UsageError",
    "__version__",
    "chunk",
    "cite",
    "compare",
    "convert",
    "evaluate",
    "ingest_beir",
    "pick_chunks",
    "read_questions",
    "work",
    "write_report",
    "write_sample",
]

# Each is imported on first use, so that `convert` never pays for a store or a model.
_HOMES = {
    "Account": "model.account",
    "Boost": "model.ranking",
    "Chunk": "model.chunk",
    "Comparison": "evaluation.comparison",
    "Evaluation": "evaluation.results",
    "Evidence": "evaluation.question",
    "Context": "search",
    "CrawlReport": "pipeline.crawl.verdicts",
    "Hit": "search",
    "Hits": "search",
    "DocumentRecord": "model.record",
    "Summary": "model.record",
    "Library": "pipeline.library",
    "Marks": "review.marks",
    "Observer": "pipeline.report",
    "Outcome": "pipeline.report",
    "Pick": "review.picking",
    "QueryLog": "pipeline.query_log",
    "Question": "evaluation.question",
    "Ranking": "model.ranking",
    "Reindexed": "pipeline.transfer.reindexing",
    "Report": "pipeline.report",
    "SavedQuestions": "review.questions",
    "ServerAuth": "store",
    "StoreStatus": "pipeline.status",
    "chunk": "pipeline.chunking",
    "cite": "search",
    "compare": "evaluation.comparison",
    "convert": "pipeline.converting",
    "evaluate": "evaluation.running",
    "ingest_beir": "evaluation.beir",
    "pick_chunks": "review.picking",
    "read_questions": "evaluation.reading",
    "work": "pipeline.cluster.worker",
    "write_report": "evaluation.report",
    "write_sample": "review.sheet",
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
