"""An evaluation, laid out for a person. Only `Text` reaches Rich, never markup."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from chunkwright import Comparison, Evaluation
from chunkwright.app.terminal import counted, one_line

_HEADINGS = ("Recall", "nDCG@10", "MRR@10")
_WORSE_SHOWN = 10


def show_scores(result: Evaluation | Comparison) -> None:
    if isinstance(result, Evaluation):
        _show_evaluation(result)
        return
    _show_evaluation(result.evaluation)
    if result.baseline is not result.evaluation:
        _print()
        _show_evaluation(result.baseline, "Baseline ")
    _show_changes(result)


def _show_evaluation(evaluation: Evaluation, role: str = "") -> None:
    count = counted(len(evaluation.main.answers), "question")
    _print(f"{role}{evaluation.name}: {count}, with 95% confidence intervals", "bold cyan")
    rows = [
        [
            mode,
            *(f"{mean:.3f} ({low:.2f}-{high:.2f})" for mean, low, high in run.scores.values()),
            *(f"{time:.1f}" for time in run.latency_ms.values()),
        ]
        for mode, run in evaluation.runs.items()
    ]
    _show_table(["Mode", *_HEADINGS, "Median ms", "p95 ms"], rows)


def _show_changes(comparison: Comparison) -> None:
    _print()
    _print("Change from the baseline", "bold cyan")
    rows = [
        [
            " against ".join(dict.fromkeys([mode, contrast.baseline_mode]))
            if heading == _HEADINGS[0]
            else "",
            heading,
            f"{change.mean:+.3f} ({change.low:+.3f} to {change.high:+.3f})",
            contrast.verdict(name),
        ]
        for mode, contrast in comparison.contrasts.items()
        for heading, (name, change) in zip(_HEADINGS, contrast.differences.items(), strict=True)
    ]
    _show_table(["Mode", "Metric", "Change", "Verdict"], rows)
    main = comparison.main
    _print()
    better = counted(len(main.better), "question")
    _print(f"In {main.mode} search, {better} got better and {len(main.worse):,} got worse", "bold cyan")
    for before, after in main.worse[:_WORSE_SHOWN]:
        _print(f"{after.question.id}: {after.question.query}")
        scores = zip(_HEADINGS, before.scores.values(), after.scores.values(), strict=True)
        _print("   " + ", ".join(f"{name} {old:.2f} to {new:.2f}" for name, old, new in scores), "dim")
    if rest := main.worse[_WORSE_SHOWN:]:
        _print(f"{len(rest):,} more got worse. --json lists them all.")


def _show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Rich's tables would cut the figures short in a narrow terminal or a CI log."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        _print("  ".join(map(str.ljust, row, widths)).rstrip(), "bold" if row is header else "")


def _print(line: str = "", style: str = "") -> None:
    Console(soft_wrap=True).print(Text(one_line(line), style))
