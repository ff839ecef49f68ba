"""Two evaluations of the same questions, question by question."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from chunkwright.evaluation.intervals import Estimate, estimate
from chunkwright.evaluation.results import METRICS, Answer, Evaluation, ModeResult
from chunkwright.model.errors import UsageError

_DIGITS = 9  # beyond which a difference is only rounding


class AnswerPair(NamedTuple):
    before: Answer
    after: Answer

    @property
    def differences(self) -> tuple[float, ...]:
        """In the order of METRICS, so that recall decides first when tuples are compared."""
        return tuple(round(self.after.scores[name] - self.before.scores[name], _DIGITS) for name in METRICS)


@dataclass(frozen=True, slots=True)
class Contrast:
    """One run against the baseline's."""

    mode: str
    baseline_mode: str
    differences: dict[str, Estimate]  # above zero where this run is better
    worse: list[AnswerPair]  # the worst first
    better: list[AnswerPair]

    def verdict(self, metric: str) -> str:
        _, low, high = self.differences[metric]
        return "better" if low > 0 else "worse" if high < 0 else "same" if low == high else "unclear"

    def to_json(self) -> dict[str, Any]:
        differences = {name: self.differences[name]._asdict() for name in METRICS}
        return {name: each | {"verdict": self.verdict(name)} for name, each in differences.items()} | {
            "baseline_mode": self.baseline_mode,
            "worse": [change.after.question.id for change in self.worse],
            "better": [change.after.question.id for change in self.better],
        }


@dataclass(frozen=True, slots=True)
class Comparison:
    evaluation: Evaluation
    baseline: Evaluation
    contrasts: dict[str, Contrast]

    @property
    def main(self) -> Contrast:
        return self.contrasts.get(self.evaluation.main.mode) or list(self.contrasts.values())[-1]

    def to_json(self) -> dict[str, Any]:
        contrasts = {mode: contrast.to_json() for mode, contrast in self.contrasts.items()}
        return self.evaluation.to_json() | {"baseline": self.baseline.to_json(), "contrasts": contrasts}


def compare(evaluation: Evaluation, baseline: Evaluation, *, baseline_mode: str | None = None) -> Comparison:
    """Each mode against the same mode of the baseline, or all against its `baseline_mode`."""
    pairs = [(run, baseline.runs.get(baseline_mode or mode)) for mode, run in evaluation.runs.items()]
    contrasts = {run.mode: _contrast(run, other) for run, other in pairs if other and other is not run}
    if not contrasts:
        raise UsageError("There is nothing to compare. Choose another mode or another baseline.")
    return Comparison(evaluation, baseline, contrasts)


def _contrast(run: ModeResult, baseline: ModeResult) -> Contrast:
    earlier = {answer.question: answer for answer in baseline.answers}
    if earlier.keys() != {answer.question for answer in run.answers}:
        raise UsageError(
            "Only evaluations of the same questions can be compared. Leave out any that were tuned on."
        )
    changes = [AnswerPair(earlier[answer.question], answer) for answer in run.answers]
    # Resampling each question's own difference cancels how hard the question is.
    columns = zip(*(change.differences for change in changes), strict=True)
    differences = {name: estimate(column, run.seed) for name, column in zip(METRICS, columns, strict=True)}
    ordered, unchanged = sorted(changes, key=lambda change: change.differences), (0.0,) * len(METRICS)
    worse = [change for change in ordered if change.differences < unchanged]
    better = [change for change in reversed(ordered) if change.differences > unchanged]
    return Contrast(run.mode, baseline.mode, differences, worse, better)
