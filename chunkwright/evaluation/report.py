"""One HTML file that needs nothing else: no scripts, fonts or pictures from outside."""

from statistics import fmean
from typing import NamedTuple

from chunkwright.evaluation.comparison import Comparison
from chunkwright.evaluation.lines import write_lines
from chunkwright.evaluation.recall import PAGE_BUDGET, PASSAGE_BUDGET, recall
from chunkwright.evaluation.results import METRICS, Evaluation, ModeResult
from chunkwright.evaluation.sweep_results import Sweep
from chunkwright.model.paths import PathLike

_BUDGET_SCALES = (0.25, 0.5, 1, 2, 4)
_QUESTIONS_SHOWN = 100
# Okabe and Ito's palette, which color-blind readers can tell apart.
_COLORS = {"keyword": "#e69f00", "vector": "#009e73", "hybrid": "#0072b2"}
_RERANKED_COLOR = "#cc79a7"


class Series(NamedTuple):
    run: ModeResult
    is_baseline: bool
    color: str
    curve: list[float]  # recall at each of the budget's scales


def write_report(result: Evaluation | Comparison | Sweep, path: PathLike) -> None:
    write_lines(path, [_sweep_page(result) if isinstance(result, Sweep) else _evaluation_page(result)])


def _rendered(template: str, **values: object) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    return templates.get_template(template).render(values)


def _sweep_page(sweep: Sweep) -> str:
    changes = [row.contrast.differences[sweep.metric] for row in sweep.rows if row.contrast]
    widest = max(abs(bound) for change in changes for bound in change)
    return _rendered("sweep.html", sweep=sweep, widest_difference=widest or 1)


def _evaluation_page(result: Evaluation | Comparison) -> str:
    comparison = result if isinstance(result, Comparison) else None
    evaluation = result.evaluation if isinstance(result, Comparison) else result
    stores = [evaluation]
    if comparison and comparison.baseline is not evaluation:
        stores.append(comparison.baseline)
    series = [_series(run, store is not evaluation) for store in stores for run in store.runs.values()]
    modes = [each.run.mode for each in series]
    contrasts = comparison.contrasts.values() if comparison else ()
    bounds = [abs(bound) for each in contrasts for ends in each.differences.values() for bound in ends]
    missed = [answer for answer in evaluation.main.answers if answer.scores["recall"] < 1]
    return _rendered(
        "report.html",
        evaluation=evaluation,
        comparison=comparison,
        stores=stores,
        series=sorted(series, key=lambda each: modes.index(each.run.mode)),
        metrics=METRICS,
        floor=min(0.8, int(5 * min(level for each in series for level in each.curve)) / 5),
        scales=_BUDGET_SCALES,
        passage_budget=PASSAGE_BUDGET,
        page_budget=PAGE_BUDGET,
        widest_difference=max(bounds, default=0) or 1,
        missed=sorted(missed, key=lambda answer: tuple(answer.scores.values())),
        shown=_QUESTIONS_SHOWN,
    )


def _series(run: ModeResult, is_baseline: bool) -> Series:
    curve = [fmean(recall(a.question, a.hits, scale) for a in run.answers) for scale in _BUDGET_SCALES]
    return Series(run, is_baseline, _COLORS.get(run.mode, _RERANKED_COLOR), curve)
