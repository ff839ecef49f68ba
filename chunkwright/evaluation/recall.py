"""The share of the evidence that fits in a model's context, where neither huge nor tiny chunks win."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from chunkwright.evaluation.question import Evidence, Question, Retrieved

HITS = 20
PASSAGE_BUDGET = 2000  # characters
PAGE_BUDGET = 3000
PAGE_COST = 500  # the least that a cited page costs, or a scrap citing many pages would win
PASSAGE_SHARE = 0.8
# Runs of letters match across line breaks and punctuation, and need no word boundaries in Chinese.
_RUN_LENGTH = 6


def recall(question: Question, hits: Sequence[Retrieved], scale: float = 1) -> float:
    """`scale` multiplies both budgets."""
    return fmean(_share_found(evidence, hits[:HITS], scale) for evidence in question.relevant)


def letter_runs(text: str) -> set[str]:
    letters = "".join(re.findall(r"[^\W_]+", text))
    return {letters[end - _RUN_LENGTH : end] for end in range(_RUN_LENGTH, len(letters) + 1)} or {letters}


def passage_runs(passage: str) -> set[str]:
    """Line by line, since a chunk may end between two paragraphs."""
    return {run for line in passage.split("\n") if line.strip() for run in letter_runs(line)}


def covers(seen: set[str], wanted: set[str]) -> bool:
    return len(wanted & seen) >= PASSAGE_SHARE * len(wanted)


def _share_found(evidence: Evidence, hits: Sequence[Retrieved], scale: float) -> float:
    if evidence.text:
        read = _within_budget(hits, round(PASSAGE_BUDGET * scale), page_cost=0)
        seen = {run for hit, room in read if evidence.places_of(hit) for run in letter_runs(hit.text[:room])}
        return covers(seen, passage_runs(evidence.text))
    if evidence.pages:
        budget = round(PAGE_BUDGET * scale)
        read = _within_budget(hits, budget, PAGE_COST)
        citing = [place for hit, _ in read for place in evidence.places_of(hit)]
        cited = {page for hit in citing if hit.text for page in hit.pages[: budget // PAGE_COST]}
        return fmean(page in cited for page in evidence.pages)
    return any(map(evidence.places_of, hits[:1]))


def _within_budget(hits: Sequence[Retrieved], room: int, page_cost: int) -> Iterator[tuple[Retrieved, int]]:
    """Each hit that starts within the budget, with the characters that are left for it."""
    for hit in hits:
        if room <= 0:
            return
        yield hit, room
        room -= max(len(hit.text), page_cost * len(hit.pages))
