"""What an evaluation found, and the files that it can be written to."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from chunkwright.evaluation.intervals import Estimate, estimate
from chunkwright.evaluation.lines import write_lines
from chunkwright.evaluation.question import Question, Retrieved
from chunkwright.evaluation.ranking import CUTOFF, judgements, trec_word
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreSettings

METRICS = {"recall": "Recall", "ndcg": f"nDCG@{CUTOFF}", "mrr": f"MRR@{CUTOFF}"}


@dataclass(frozen=True, slots=True)
class Answer:
    question: Question
    hits: tuple[Retrieved, ...]
    ranking: tuple[str, ...]
    scores: dict[str, float]  # by the keys of METRICS
    milliseconds: float


@dataclass(frozen=True)
class ModeResult:
    """One mode's answers to all the questions."""

    mode: str
    answers: tuple[Answer, ...]
    seed: int

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        return {name: estimate([each.scores[name] for each in self.answers], self.seed) for name in METRICS}

    @property
    def latency_ms(self) -> dict[str, float]:
        median, p95 = np.percentile([answer.milliseconds for answer in self.answers], [50, 95])
        return {"median": float(median), "p95": float(p95)}

    def to_json(self) -> dict[str, Any]:
        return {name: score._asdict() for name, score in self.scores.items()} | {
            "latency_ms": self.latency_ms,
            "questions": [{"id": answer.question.id, **answer.scores} for answer in self.answers],
        }


@dataclass(frozen=True, slots=True)
class Evaluation:
    name: str
    settings: StoreSettings | None
    runs: dict[str, ModeResult]
    main: ModeResult  # the reranked run if there is one, else the first mode named, else hybrid
    missing_files: dict[str, list[str | int | float]]  # each with the ids of the questions that name it
    warnings: tuple[str, ...]

    @property
    def questions(self) -> list[Question]:
        """Those that were asked, which leaves out any that the store was tuned on."""
        return [answer.question for answer in self.main.answers]

    def write_run(self, path: PathLike) -> None:
        """The main run's hits, as JSON Lines."""
        write_lines(path, map(_run_line, self.main.answers))

    def write_trec(self, folder: PathLike) -> None:
        """`MODE.run` for each mode, and `qrels.txt`."""
        for mode, run in self.runs.items():
            write_lines(Path(folder, f"{mode}.run"), _trec_lines(run))
        qrels = (
            f"{trec_word(q.id)} 0 {item} {n}" for q in self.questions for item, n in judgements(q).items()
        )
        write_lines(Path(folder, "qrels.txt"), qrels)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "settings": self.settings and asdict(self.settings),
            "main": self.main.mode,
            "runs": {mode: run.to_json() for mode, run in self.runs.items()},
            "missing_files": self.missing_files,
            "warnings": list(self.warnings),
        }


def _run_line(answer: Answer) -> str:
    """A line has one place for each hit, so of its copies it names one in a labelled file."""
    labels = answer.question.relevant
    places = (next((at for each in labels for at in each.places_of(hit)), hit) for hit in answer.hits)
    hits = [{"file": place.file, "pages": place.pages, "text": place.text} for place in places]
    return json.dumps({"id": answer.question.id, "hits": hits}, ensure_ascii=False)


def _trec_lines(run: ModeResult) -> Iterator[str]:
    """trec_eval orders by score and breaks ties by name, so the scores only repeat the order."""
    for answer in run.answers:
        for rank, item in enumerate(answer.ranking, 1):
            score = len(answer.ranking) + 1 - rank
            yield f"{trec_word(answer.question.id)} Q0 {item} {rank} {score} chunkwright-{run.mode}"
