"""What a run tells its caller, while it goes and when it ends."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from chunkwright.model.account import Account
from chunkwright.model.blocks import UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.record import Status, is_problem

Action = Literal[
    "added",
    "updated",
    "embedded",
    "unchanged",
    "removed",
    "converted",
    "chunked",
    "exported",
    "deferred",
    "none",
]
Stage = Literal["parse", "write", "embed"]


# Not frozen, which makes one five times as slow to build, and a sync builds one for every unchanged file.
@dataclass(slots=True, unsafe_hash=True)
class Outcome:
    """What became of one file, or of a folder that could not be read."""

    path: str
    action: Action
    status: Status = "ok"
    cause: str | None = None
    chunk_count: int = 0
    output: str | None = None  # the Markdown file that `convert` wrote
    stale: bool = False  # the store still has its last good chunks
    account: Account | None = None  # of a file that has chunks to account for
    copy_of: str | None = None  # the stored file that lent its chunks, so that this one was not parsed
    fatal: bool = False  # it hung or crashed its worker, and is tried again only on request
    hidden_cells: bool = False  # this run read it, and left out rows, columns or sheets hidden by hand

    @classmethod
    def failure(cls, path: str, cause: str, *, stale: bool = False, fatal: bool = False) -> "Outcome":
        return cls(path, "none", "failed", cause, stale=stale, fatal=fatal)


class Observer:
    """Subclass this to follow a run."""

    def started(self, file_count: int) -> None:
        pass

    def reading(self, path: str, pages_done: int, page_count: int) -> None:
        pass

    def embedding(self, path: str, chunk_count: int) -> None:
        pass

    def embedded(self, chunk_count: int) -> None:
        pass

    def timed(self, path: str, stage: Stage, seconds: float) -> None:
        pass

    def notice(self, message: str) -> None:
        pass

    def finished(self, outcome: Outcome) -> None:
        pass


@dataclass(slots=True)
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    skipped: int = 0  # hidden entries and files of unknown kinds, met in folders

    @property
    def problems(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if is_problem(outcome.status)]

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(slots=True)
class CrawlReport(Report):
    broken: list[Outcome] = field(default_factory=list)  # links that failed, to pages that were never stored
    duplicates: dict[str, str] = field(default_factory=dict)  # each URL, and the one that has its content


def read_outcome(path: str, action: Action, document: Document, **details: Any) -> Outcome:
    status, cause = reading_status(document.unread)
    return Outcome(path, action, status, cause, hidden_cells=document.hidden_cells, **details)


def gather(outcomes: Iterable[Outcome], skipped: int, observer: Observer) -> Report:
    report = Report(skipped=skipped)
    for outcome in outcomes:
        report.outcomes.append(outcome)
        observer.finished(outcome)
    return report


def reading_status(unread: Iterable[UnreadPage]) -> tuple[Status, str | None]:
    pages_by_cause: dict[str, list[int]] = {}
    for page, cause, _ in sorted(unread):
        pages_by_cause.setdefault(cause, []).append(page)
    causes = [f"{_page_ranges(pages)} unread: {cause}" for cause, pages in pages_by_cause.items()]
    return ("partial", "; ".join(causes)) if causes else ("ok", None)


def _page_ranges(pages: list[int]) -> str:
    if pages[0] == 0:  # the format has none
        return "a part"
    present = set(pages)
    starts = [page for page in pages if page - 1 not in present]
    ends = [page for page in pages if page + 1 not in present]
    ranges = (str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
    return f"{'page' if len(pages) == 1 else 'pages'} {', '.join(ranges)}"
