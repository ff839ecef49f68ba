"""Ask a store every question, in each mode."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from time import perf_counter
from typing import get_args

from chunkwright.evaluation.beir import file_name
from chunkwright.evaluation.question import Question, Retrieved, names_of
from chunkwright.evaluation.ranking import CUTOFF, judgements, ndcg, ranked_items, reciprocal_rank
from chunkwright.evaluation.reading import given_questions
from chunkwright.evaluation.recall import HITS, recall
from chunkwright.evaluation.results import Answer, Evaluation, ModeResult
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreStatus
from chunkwright.model.search_options import Mode
from chunkwright.search.hit import cite
from chunkwright.search.library import Searchable

Progress = Callable[[Sequence[Question], str], Iterable[Question]]

_DEEPER_HITS = 200  # where a few long documents fill the first hits
_FILES_NAMED = 10


def evaluate(
    library: Searchable,
    questions: PathLike | Sequence[Question],
    *,
    modes: Mode | Sequence[Mode] = (),
    rerank: bool = False,
    seed: int = 0,
    name: str = "store",
    progress: Progress = lambda questions, mode: questions,
) -> Evaluation:
    """By default in all the store's modes. `rerank` adds the first named, or hybrid, reranked."""
    asked = checked_questions(questions, seed)
    status = library.status()
    chosen = _chosen_modes((modes,) if isinstance(modes, str) else modes, status, name)
    main: Mode = chosen[0] if modes else "hybrid"
    plan: dict[str, tuple[Mode, bool]] = {mode: (mode, False) for mode in chosen}
    if rerank:
        plan[f"{main}+rerank"] = (main, True)
    runs, seen = {}, _tuned_on(asked, status, name) if any(m == "hybrid" for m, _ in plan.values()) else set()
    asked = [question for question in asked if question not in seen]
    for label, (mode, reranked) in plan.items():
        # Loading a model or the vectors is no part of a query's latency.
        library.search("warm up", mode=mode, k=1, rerank=reranked)
        answers = tuple(_answer(library, question, mode, reranked) for question in progress(asked, label))
        runs[label] = ModeResult(label, answers, seed)
    missing = _missing_files(asked, status)
    warnings = (*_vector_warnings(status, chosen), *_file_warnings(missing), *_scope_warnings(asked))
    if seen:
        warnings += (f"{len(seen):,} of the questions are left out, since the store was tuned on them.",)
    warnings += tuple(_label_warnings(asked))
    main_run = runs[f"{main}+rerank" if rerank else main]
    return Evaluation(name, status.settings, runs, main_run, missing, warnings)


def checked_questions(questions: PathLike | Sequence[Question], seed: int) -> Sequence[Question]:
    asked = given_questions(questions)
    if not asked:
        raise UsageError("There are no questions.")
    if seed < 0:
        raise UsageError(f"The seed cannot be negative, as {seed} is.")
    return asked


def _tuned_on(questions: Sequence[Question], status: StoreStatus, name: str) -> set[Question]:
    seen = {question for question in questions if question.key in status.tuned_on}
    if seen.issuperset(questions):
        raise UsageError(
            f"{name} was tuned on these questions, so their score would say nothing of new ones. "
            "Ask others, or run tune again for their cross-validated gain."
        )
    return seen


def _chosen_modes(modes: Sequence[Mode], status: StoreStatus, name: str) -> list[Mode]:
    if unknown := [mode for mode in modes if mode not in get_args(Mode)]:
        raise UsageError(f"The search mode must be one of {', '.join(get_args(Mode))}, not {unknown[0]!r}.")
    if status.totals()["vectors"]:
        return list(dict.fromkeys(modes)) or ["keyword", "vector", "hybrid"]
    if "vector" in modes:
        raise UsageError(f"{name} has no vectors. Ingest with vectors, or choose another mode.")
    return list(dict.fromkeys(modes)) or ["keyword", "hybrid"]


def _answer(library: Searchable, question: Question, mode: Mode, rerank: bool) -> Answer:
    def search(k: int, rerank: bool) -> list[Retrieved]:
        hits = library.search(question.query, mode=mode, k=k, files=question.within, rerank=rerank)
        return [retrieved(hit.chunk, hit.copies) for hit in hits]

    started = perf_counter()
    found = search(HITS, rerank)
    milliseconds = 1000 * (perf_counter() - started)
    hits = _without_itself(question, found)
    ranking = ranked_items(question, hits)
    if question.ranks_documents and len(found) == HITS and len(ranking) < CUTOFF:
        # Reranking all of these would cost ten times the search that is being measured.
        deeper = _without_itself(question, search(_DEEPER_HITS, rerank=False))
        ranking = ranked_items(question, hits + deeper)
    grades = judgements(question)
    scores = {
        "recall": recall(question, hits),
        "ndcg": ndcg(ranking, grades),
        "mrr": reciprocal_rank(ranking, grades),
    }
    return Answer(question, tuple(hits), tuple(ranking), scores, milliseconds)


def retrieved(chunk: Chunk, copies: Sequence[Chunk] = ()) -> Retrieved:
    return Retrieved(
        chunk.id, chunk.file, chunk.pages, chunk.text, cite(chunk), tuple(map(retrieved, copies))
    )


def _without_itself(question: Question, hits: list[Retrieved]) -> list[Retrieved]:
    """Some BEIR corpora hold each query as a document with its id, which is no answer to it."""
    own = file_name(str(question.id)) if question.from_beir else None
    if own is None or any(evidence.file == own for evidence in question.relevant):
        return hits
    places = ([place for place in (hit, *hit.copies) if place.file != own] for hit in hits)
    return [replace(others[0], copies=tuple(others[1:])) for others in places if others]


def _missing_files(questions: Sequence[Question], status: StoreStatus) -> dict[str, list[str | int | float]]:
    held = {name for record in status.documents if record.chunk_count for name in names_of(record.file)}
    missing = defaultdict(list)
    for question in questions:
        named = [*(evidence.file for evidence in question.relevant), *(question.within or ())]
        for file in dict.fromkeys(named):
            if file not in held:
                missing[file].append(question.id)
    return dict(missing)


def _file_warnings(missing: dict[str, list[str | int | float]]) -> Iterable[str]:
    for file, ids in list(missing.items())[:_FILES_NAMED]:
        yield f"{file} is not in the store, so its evidence counts as missed {_naming(ids)}."
    if len(missing) > _FILES_NAMED:
        yield f"In all, {len(missing):,} files that the questions name are not in the store."


def _scope_warnings(questions: Sequence[Question]) -> Iterable[str]:
    if ids := [question.id for question in questions if question.within == ()]:
        yield f'An empty "within" searches no file, so its evidence counts as missed {_naming(ids)}.'


def _label_warnings(questions: Sequence[Question]) -> Iterable[str]:
    if count := sum(question.model_labelled for question in questions):
        yield (
            f"The questions are model-labelled ({count:,} of {len(questions):,}). "
            "They suit comparing settings, and may be easier than your users' own."
        )


def _naming(ids: Sequence[str | int | float]) -> str:
    others = f" and {len(ids) - 1:,} more" if ids[1:] else ""
    return f"(question {ids[0]}{others})"


def _vector_warnings(status: StoreStatus, modes: Sequence[Mode]) -> Iterable[str]:
    chunks, vectors = (status.totals()[total] for total in ("chunks", "vectors"))
    if vectors < chunks and list(modes) != ["keyword"]:
        if vectors:
            yield f"Only {vectors:,} of {chunks:,} chunks have vectors. Ingest again to finish them."
        else:
            yield "The store has no vectors, so hybrid search is by keyword alone."
