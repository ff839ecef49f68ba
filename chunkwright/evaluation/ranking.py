"""Hits as a ranking of labelled items, which is what TREC files and the standard metrics need.

An item is a passage, a page or a file, never a chunk, so one set of judgements serves every chunking.
"""

import re
from collections.abc import Sequence
from math import log2
from urllib.parse import quote

from chunkwright.evaluation.beir import document_id
from chunkwright.evaluation.question import Evidence, Question, Retrieved
from chunkwright.evaluation.recall import covers, letter_runs, passage_runs

CUTOFF = 10


def judgements(question: Question) -> dict[str, int]:
    """The grade of each relevant item."""
    return {item: evidence.grade for item, evidence in _items(question).items()}


def ranked_items(question: Question, hits: Sequence[Retrieved]) -> list[str]:
    """Each hit gives way to the items that it is the first to complete. One that adds none is a miss."""
    ranks = {item: _completed_at(evidence, hits) for item, evidence in _items(question).items()}
    ranking, files = [], set()
    for rank, hit in enumerate(hits):
        completed = [item for item, found_at in ranks.items() if found_at == rank]
        if completed or not question.ranks_documents:
            ranking += completed or [trec_word(hit.id)]
        elif hit.file not in files:
            ranking.append(_document(question, hit.file))
        files.add(hit.file)
    return list(dict.fromkeys(ranking))


def ndcg(ranking: Sequence[str], grades: dict[str, int]) -> float:
    ideal = _discounted_gain(sorted(grades.values(), reverse=True))
    return _discounted_gain([grades.get(item, 0) for item in ranking]) / ideal if ideal else 0.0


def reciprocal_rank(ranking: Sequence[str], grades: dict[str, int]) -> float:
    return next((1 / rank for rank, item in enumerate(ranking[:CUTOFF], 1) if item in grades), 0.0)


def trec_word(name: object) -> str:
    """White space parts the columns of a TREC file."""
    return re.sub(r"\s", lambda match: quote(match[0]), str(name))


def _discounted_gain(gains: Sequence[int]) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains[:CUTOFF], 1))


def _items(question: Question) -> dict[str, Evidence]:
    items = {}
    for number, evidence in enumerate(question.relevant, 1):
        document = _document(question, evidence.file)
        for page in evidence.pages:
            items[f"{document}#page={page}"] = Evidence(evidence.file, "", (page,), evidence.grade)
        if not evidence.pages:
            items[f"{document}#passage={number}" if evidence.text else document] = evidence
    return items


def _document(question: Question, file: str) -> str:
    return trec_word(document_id(file) if question.from_beir else file)


def _completed_at(item: Evidence, hits: Sequence[Retrieved]) -> int | None:
    wanted, seen = passage_runs(item.text), set[str]()
    for rank, hit in enumerate(hits):
        if any(set(item.pages) <= set(place.pages) for place in item.places_of(hit)):
            seen |= letter_runs(hit.text) if wanted else set()
            if covers(seen, wanted):
                return rank
    return None
