"""The `eval` command."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlsplit

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.options import configured_ranking
from chunkwright.app.cli.progress import summary, watching
from chunkwright.app.terminal import one_line, print_json, say
from chunkwright.model.declaration import declared
from chunkwright.model.options import INGEST, ChunkOptions
from chunkwright.model.search_options import SEARCH

EXIT_FELL_SHORT = 1
_MODES = click.Choice(SEARCH["mode"].choices)
_INGEST_OPTIONS = {name: INGEST[name] for name in (*declared(ChunkOptions), "vectors", "jobs")}


def _parse_floors(_: click.Context, __: click.Parameter, floors: Sequence[str]) -> dict[str, float]:
    parsed = {}
    for floor in floors:
        metric, _equals, value = floor.lower().rpartition("=")
        try:
            if metric not in ("", "recall", "ndcg", "mrr") or not 0 <= float(value) <= 1:
                raise ValueError(floor)
        except ValueError:
            raise click.BadParameter(f"{floor!r} is not like 0.6, recall=0.6, ndcg=0.6 or mrr=0.6.") from None
        parsed[metric or "recall"] = float(value)
    return parsed


@click.command("eval")
@click.argument("path", metavar="QUESTIONS.jsonl|BEIR_FOLDER")
@options.flag("--mode", "modes", type=_MODES, multiple=True, help="Only this mode. Repeat it for several.")
@options.flag("--rerank/--no-rerank", default=False, help="Also score reranked search, which is slow.")
@options.flag(
    "--baseline", type=options.StoreLocation(), multiple=True, metavar="FILE|URL", help="A store to beat."
)
@options.flag("--baseline-model", metavar="URL#MODEL", help="The baseline's embedding server, if it has one.")
@options.flag("--baseline-mode", type=_MODES, help="Compare every mode with this one.")
@options.flag(
    "--fail-under",
    type=options.CommaSeparated(),
    multiple=True,
    metavar="[METRIC=]SCORE",
    callback=_parse_floors,
    help="Exit 1 if recall, or ndcg or mrr, is lower.",
)
@options.flag("--run", metavar="FILE", help="Write each question's top 20 hits as JSON Lines.")
@options.flag("--trec", metavar="DIR", help="Write a TREC run for each mode, and the qrels.")
@options.report
@options.keyword_weight
@options.seed
@options.as_json
@options.flag("--split", default="test", metavar="NAME", help="A BEIR folder's qrels (default: test).")
@options.flag("--ingest", is_flag=True, help="First put a BEIR folder's corpus into the store.")
@options.flag("--model", metavar="NAME", help="With --ingest: the embedding model. Or the store's server.")
@options.flags(_INGEST_OPTIONS)
@options.store
@options.config
def evaluate(path: str, **flags: Any) -> None:
    """Score how well search finds the evidence for labelled questions, or compare two stores."""
    _check_usage(path, flags)
    questions = chunkwright.read_questions(path, split=flags["split"])
    result = _measure(path, questions, flags)
    evaluation = result.evaluation if isinstance(result, chunkwright.Comparison) else result
    if flags["as_json"]:
        print_json(result.to_json())
    else:
        from chunkwright.app.cli.display import show_scores

        show_scores(result)
    if flags["run"]:
        evaluation.write_run(flags["run"])
    if flags["trec"]:
        evaluation.write_trec(flags["trec"])
    if flags["report"]:
        chunkwright.write_report(result, flags["report"])
    scores = evaluation.main.scores
    short = {
        name: floor for name, floor in flags["fail_under"].items() if round(scores[name].mean, 9) < floor
    }
    for name, floor in short.items():
        say(f"Failed: {name} in {evaluation.main.mode} search is {scores[name].mean:.4f}, under {floor}.")
    if short:
        sys.exit(EXIT_FELL_SHORT)


def _is_typed(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def _has_server(flags: dict[str, Any]) -> bool:
    return "://" in (flags["model"] or "")


def _check_usage(path: str, flags: dict[str, Any]) -> None:
    typed = [option.flag for name, option in _INGEST_OPTIONS.items() if _is_typed(name)]
    if _is_typed("model") and not _has_server(flags):
        typed.append("--model")
    if typed and not flags["ingest"]:
        raise click.UsageError(
            f"{typed[0]} is for --ingest. To try a setting, reindex or ingest "
            "into a second store, and compare the two with --baseline."
        )
    for name in ("run", "report"):
        options.require_own_file(name, flags[name], path, *flags["store"], *flags["baseline"])


def _measure(
    path: str, questions: "Sequence[chunkwright.Question]", flags: dict[str, Any]
) -> "chunkwright.Evaluation | chunkwright.Comparison":
    def score(
        library: chunkwright.Library, name: str, questions: Any, modes: Any, rerank: bool
    ) -> chunkwright.Evaluation:
        evaluation = chunkwright.evaluate(
            library, questions, modes=modes, rerank=rerank, seed=flags["seed"], name=name, progress=tracked
        )
        for warning in evaluation.warnings:
            say(one_line(f"Warning: {name}: {warning}"))
        return evaluation

    stores, baselines, against = (
        flags["store"] or ["chunkwright.db"],
        flags["baseline"],
        flags["baseline_mode"],
    )
    auth = chunkwright.ServerAuth(*map(flags.get, ("api_key", "username", "store_password", "ca_file")))
    # One server's credentials are not for another.
    shares_auth = not _servers(stores) or _servers(baselines) <= _servers(stores)
    baseline_auth = auth if shares_auth else chunkwright.ServerAuth(ca_file=flags["ca_file"])
    model = flags["model"] if flags["ingest"] or _has_server(flags) else None
    ranking = configured_ranking()
    with (
        chunkwright.Library(stores, model=model, auth=auth, ranking=ranking) as library,
        chunkwright.Library(
            baselines or None, model=flags["baseline_model"], auth=baseline_auth, ranking=ranking
        ) as other,
    ):
        if baselines:
            other.status()  # a mistyped baseline should stop the run before the slow part
        if flags["ingest"]:
            _ingest(library, path, flags)
        modes = flags["modes"]
        if against and not baselines and (modes or against == "vector"):
            modes = (*(modes or ("hybrid", "keyword")), against)
        evaluation = baseline = score(library, _name(stores), questions, modes, flags["rerank"])
        if baselines:
            # Neither store is scored on questions that one of them was tuned on.
            rerank = flags["rerank"] and not against
            baseline = score(other, _name(baselines), evaluation.questions, against or modes, rerank)
            if baseline.questions != evaluation.questions:
                evaluation = score(library, _name(stores), baseline.questions, modes, flags["rerank"])
    return (
        chunkwright.compare(evaluation, baseline, baseline_mode=against)
        if baselines or against
        else evaluation
    )


def _ingest(library: "chunkwright.Library", folder: str, flags: dict[str, Any]) -> None:
    settings = {name: flags[name] for name in _INGEST_OPTIONS}
    with watching("Ingesting") as observer:
        report = chunkwright.ingest_beir(library, folder, observer=observer, **settings)
    say(summary(report))


def _servers(locations: Sequence[str]) -> set[str]:
    urls = [urlsplit(location) for location in locations if "://" in location]
    return {f"{url.scheme}://{url.netloc.rpartition('@')[2]}" for url in urls}


def _name(locations: Sequence[str]) -> str:
    """Reports are passed around, so of a URL they get only the index, and never a password."""
    first = locations[0]
    return f"index {urlsplit(first).path.rstrip('/').rpartition('/')[2]}" if "://" in first else first


def tracked(questions: "Sequence[chunkwright.Question]", mode: str) -> "Iterable[chunkwright.Question]":
    if not sys.stderr.isatty():
        return questions
    from rich.console import Console
    from rich.progress import track

    return track(questions, f"Asking, {mode}", console=Console(stderr=True), transient=True)
