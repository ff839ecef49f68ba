"""What a sweep found, and whether any row won."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from chunkwright.evaluation.comparison import Contrast
from chunkwright.evaluation.grid import Setup
from chunkwright.evaluation.results import METRICS, ModeResult

MOST_LUCK = 0.025  # one tail of a 95% interval


class Cost(NamedTuple):
    chunks: int
    megabytes: float  # as a compact file
    embed_seconds: float | None  # for all the chunks. None where too little was embedded to tell.
    query_ms: float  # the median search, with the median time to embed a query


@dataclass(frozen=True, slots=True)
class SweepRow:
    setup: Setup
    keyword_weight: float | None  # None without vectors
    run: ModeResult  # without its hits
    contrast: Contrast | None  # None for the baseline
    luck: float | None  # the chance that one of all the rows would gain as clearly by luck
    cost: Cost
    command: str  # that applies it

    def to_json(self) -> dict[str, Any]:
        return self.setup._asdict() | {
            "keyword_weight": self.keyword_weight,
            "scores": {name: score._asdict() for name, score in self.run.scores.items()},
            "differences": self.contrast
            and {name: change._asdict() for name, change in self.contrast.differences.items()},
            "luck": self.luck,
            "cost": self.cost._asdict(),
            "command": self.command,
        }


@dataclass(frozen=True, slots=True)
class Sweep:
    metric: str
    baseline: SweepRow
    rows: tuple[SweepRow, ...]  # the highest score first
    warnings: tuple[str, ...]

    def verdict(self, row: SweepRow) -> str:
        """As a comparison's, but a gain that so many tries would give by luck is unclear."""
        if row.contrast is None or row.luck is None:
            return "baseline"
        alone = row.contrast.verdict(self.metric)
        return "unclear" if alone == "better" and row.luck > MOST_LUCK else alone

    @property
    def winner(self) -> SweepRow | None:
        return next((row for row in self.rows if self.verdict(row) == "better"), None)

    @property
    def conclusion(self) -> str:
        tried = f"the {len(self.rows)} rows tried" if self.rows[1:] else "chance"
        if (row := self.winner) is None:
            return f"No row is clearly better than the store as it is, allowing for {tried}. Change nothing."
        gain = row.run.scores[self.metric].mean - self.baseline.run.scores[self.metric].mean
        named = [f"{row.setup.strategy} at {row.setup.max_tokens} tokens"]
        if row.setup.model != self.baseline.setup.model:
            named.append(f"model {row.setup.model}")
        if row.keyword_weight is not None:
            named.append(f"keyword weight {row.keyword_weight}")
        caution = " The best of several flatters, so expect less on new questions." if self.rows[1:] else ""
        return (
            f"The winner is {', '.join(named)}. {METRICS[self.metric]} rises by {gain:.3f}, "
            f"and the rise stands after allowing for {tried}.{caution}"
        )

    def cells(self, row: SweepRow) -> dict[str, str]:
        """A row as the terminal and the report show it, by heading."""
        setup, cost = row.setup, row.cost
        score = row.run.scores[self.metric]
        change = row.contrast and row.contrast.differences[self.metric]
        models_differ = any(each.setup.model != self.baseline.setup.model for each in self.rows)
        return {
            "Strategy": setup.strategy,
            "Tokens": str(setup.max_tokens),
            **({"Model": setup.model or "none"} if models_differ else {}),
            "Weight": "-" if row.keyword_weight is None else str(row.keyword_weight),
            METRICS[self.metric]: f"{score.mean:.3f}",
            "Change": "{:+.3f} ({:+.3f} to {:+.3f})".format(*change) if change else "-",
            "Verdict": self.verdict(row),
            "Chunks": f"{cost.chunks:,}",
            "MB": f"{cost.megabytes:,.1f}",
            "Embed s": "-" if cost.embed_seconds is None else f"{cost.embed_seconds:,.1f}",
            "Query ms": f"{cost.query_ms:.1f}",
        }

    def to_json(self) -> dict[str, Any]:
        def described(row: SweepRow) -> dict[str, Any]:
            return row.to_json() | {"verdict": self.verdict(row)}

        return {
            "metric": self.metric,
            "questions": len(self.baseline.run.answers),
            "baseline": described(self.baseline),
            "rows": list(map(described, self.rows)),
            "winner": self.winner and described(self.winner),
            "conclusion": self.conclusion,
            "warnings": list(self.warnings),
        }
