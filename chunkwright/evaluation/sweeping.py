"""Ask the same questions of a store under each setup and weight of a grid."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from chunkwright.embedding.caching import CachingEmbedder
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import Model, is_endpoint
from chunkwright.embedding.protocol import LoadedEmbedder
from chunkwright.evaluation.applying import applying_command
from chunkwright.evaluation.comparison import compare
from chunkwright.evaluation.grid import Grid, Plan, Setup
from chunkwright.evaluation.intervals import chances_of_luck
from chunkwright.evaluation.question import Question
from chunkwright.evaluation.results import Evaluation
from chunkwright.evaluation.running import evaluate
from chunkwright.evaluation.scratch import Built, built, copied, require_parsed_documents
from chunkwright.evaluation.sweep_results import Cost, Sweep, SweepRow
from chunkwright.model.errors import UsageError
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import StoreSettings
from chunkwright.model.report import Observer
from chunkwright.search.fusion import keyword_weight_of
from chunkwright.search.library import Searchable
from chunkwright.search.tuning import stored_tuning
from chunkwright.store import Store
from chunkwright.store.checks import merge_settings
from chunkwright.sync.settings import resolve_settings
from chunkwright.sync.vectors import store_embedder
from chunkwright.workers.runner import Workers

OpenLibrary = Callable[[Path, Model | None, Ranking], AbstractContextManager[Searchable]]

_WITHOUT_IK = "All rows, the baseline too, were searched in a file, which lacks the ik analyzer."
_UNTUNED = "The store is tuned, but all rows, the baseline too, are untuned. After a change, run tune again."


class Trial(NamedTuple):
    setup: Setup
    weight: float | None
    evaluation: Evaluation
    store: Built


@dataclass
class Sweeper:
    store: Store  # the user's, which is only read
    store_flags: Sequence[str]
    model: Model | None  # as the user named it
    ranking: Ranking
    questions: Sequence[Question]
    metric: str
    seed: int
    open_library: OpenLibrary
    workers: Workers
    observer: Observer
    _embedders: dict[str | None, CachingEmbedder] = field(default_factory=dict)

    def run(self, grid: Grid) -> Sweep:
        stored = self.store.settings()
        if stored is None or not any(each.chunk_count for each in self.store.summaries()):
            raise UsageError("The store is empty, so there is nothing to sweep.")
        merge_settings(stored, resolve_settings(stored, self.model))  # refuses another model than its own
        load = cache(partial(self._load, stored, grid))
        weight = keyword_weight_of(self.ranking)
        check = cache(lambda name, max_tokens: load(name).check_budget(max_tokens))
        # A server does not tell its limit, so one request proves it for every budget.
        plan = grid.plan(
            stored, float(weight), lambda name, most: check(name, 0 if is_endpoint(name) else most)
        )
        if any(setup.needs_recut(stored) for setup in plan):
            require_parsed_documents(self.store)
        loaded = {setup.model: load(setup.model) for setup in plan if setup.model}
        with ExitStack() as stack:
            # Every row is made from one copy, so that an ingest meanwhile favours none.
            copy, path = stack.enter_context(copied(self.store, stored))
            for name, embedder in loaded.items():
                known = copy.known_vectors if name == stored.model else lambda _: {}
                self._embedders[name] = stack.enter_context(closing(CachingEmbedder(name, embedder, known)))
            trials = list(self._trials(copy, path.parent, stored, plan))
        return self._judged(trials, stored, float(weight))

    def _load(self, stored: StoreSettings, grid: Grid, name: str) -> LoadedEmbedder:
        if name != stored.model:
            return load_embedder(name, name)
        return store_embedder(self.store, stored, self.model or (name if name in grid.models else None))

    def _trials(self, copy: Store, folder: Path, stored: StoreSettings, plan: Plan) -> Iterator[Trial]:
        for number, (setup, weights) in enumerate(plan.items(), 1):
            named = f"{setup.strategy} at {setup.max_tokens} tokens, {setup.model or 'no vectors'}"
            self.observer.notice(f"Trying {number} of {len(plan)}: {named}")
            embedder = self._embedders.get(setup.model)
            with built(copy, folder, stored, setup, embedder, self.workers, self.observer) as store:
                for weight in weights:
                    yield Trial(setup, weight, self._evaluate(store.path, embedder, weight), store)

    def _evaluate(self, path: Path, embedder: CachingEmbedder | None, weight: float | None) -> Evaluation:
        with self.open_library(path, embedder, replace(self.ranking, keyword_weight=weight)) as library:
            if embedder and not embedder.query_seconds:  # or only a model's first row would wait for it
                for question in self.questions:
                    library.search(question.query, k=1)
            evaluation = evaluate(library, self.questions, modes="hybrid", seed=self.seed)
        # The hits of all the rows could outweigh the store.
        answers = tuple(replace(answer, hits=()) for answer in evaluation.main.answers)
        run = replace(evaluation.main, answers=answers)
        return replace(evaluation, runs={run.mode: run}, main=run)

    def _judged(self, trials: Sequence[Trial], stored: StoreSettings, weight: float) -> Sweep:
        def row(trial: Trial, luck: float | None) -> SweepRow:
            contrast = None if trial is first else compare(trial.evaluation, first.evaluation).main
            new_weight = None if trial.weight == weight else trial.weight
            command = applying_command(trial.setup, new_weight, stored, self.store_flags)
            run, cost = trial.evaluation.main, self._cost(trial)
            return SweepRow(trial.setup, trial.weight, run, contrast, luck, cost, command)

        first, *others = trials
        before, *after = ([a.scores[self.metric] for a in each.evaluation.main.answers] for each in trials)
        gains = [[new - old for old, new in zip(before, scores, strict=True)] for scores in after]
        rows = map(row, others, chances_of_luck(gains, self.seed))
        # Of equals, one that leaves the store as it is stays in front.
        ranked = sorted(rows, key=lambda each: -each.run.scores[self.metric].mean)
        warnings = [text for each in trials for text in (*each.evaluation.warnings, *each.store.causes)]
        if stored.analyzer == "ik":
            warnings.append(_WITHOUT_IK)
        if stored_tuning(self.store, stored):
            warnings.append(_UNTUNED)
        return Sweep(self.metric, row(first, None), tuple(ranked), tuple(dict.fromkeys(warnings)))

    def _cost(self, trial: Trial) -> Cost:
        store, embedder = trial.store, self._embedders.get(trial.setup.model)
        search_ms = trial.evaluation.main.latency_ms["median"]
        if embedder is None:
            return Cost(store.chunks, store.megabytes, 0.0, search_ms)
        query_ms = search_ms + 1000 * median(embedder.query_seconds or [0])
        return Cost(store.chunks, store.megabytes, embedder.seconds_for(store.characters), query_ms)
