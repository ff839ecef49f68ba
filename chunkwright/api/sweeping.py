"""Budgets, strategies, models and weights, tried on private copies of a library's store."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from chunkwright.api.keywords import local_workers
from chunkwright.api.library import Library
from chunkwright.api.library_reader import LibraryReader
from chunkwright.api.store_handle import StoreHandle
from chunkwright.embedding.names import Model
from chunkwright.evaluation.applying import store_flags
from chunkwright.evaluation.grid import Grid
from chunkwright.evaluation.question import Question
from chunkwright.evaluation.results import METRICS
from chunkwright.evaluation.running import checked_questions
from chunkwright.evaluation.sweep_results import Sweep
from chunkwright.evaluation.sweeping import Sweeper
from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import RECUT, Strategy
from chunkwright.model.paths import PathLike
from chunkwright.model.ranking import Ranking
from chunkwright.model.report import Observer


def sweep(
    library: Library,
    questions: PathLike | Sequence[Question],
    *,
    budgets: Iterable[int] = (),
    strategies: Iterable[Strategy] = (),
    models: Iterable[str] = (),
    weights: Iterable[float] = (),
    metric: str = "recall",
    seed: int = 0,
    jobs: int | None = None,
    observer: Observer | None = None,
) -> Sweep:
    """Every combination of these against the store as it is, which is only read.

    What is not given stays as the store has it. With none given, a small grid around its settings is tried.
    """
    grid, handle = Grid.checked(budgets, strategies, models, weights), library._store
    if metric not in METRICS:
        raise UsageError(f"The metric must be one of {', '.join(METRICS)}, not {metric!r}.")
    asked = checked_questions(questions, seed)
    with local_workers(Request(RECUT, {"jobs": jobs})) as workers, handle.untouched() as store:
        return Sweeper(
            store,
            store_flags(handle.locations, handle.auth),
            handle.model,
            library.ranking,
            asked,
            metric,
            seed,
            _scratch_library,
            workers,
            observer or Observer(),
        ).run(grid)


def _scratch_library(path: Path, model: Model | None, ranking: Ranking) -> LibraryReader:
    return LibraryReader(StoreHandle([str(path)], None, model), ranking, None)
