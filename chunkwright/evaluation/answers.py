"""The stored chunks that hold a question's evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from chunkwright.evaluation.question import Evidence, Question, names_of
from chunkwright.evaluation.recall import covers, letter_runs, passage_runs
from chunkwright.model.chunk import Chunk
from chunkwright.store.protocol import Store, Vectors


class _File:
    def __init__(self, store: Store, doc_id: str) -> None:
        self.vectors = {ordinal: vector for ordinal, (_, vector) in store.vectors(doc_id).items()}
        self.chunks = [chunk for chunk in store.chunks(doc_id) if chunk.ordinal in self.vectors]

    @cached_property
    def holders(self) -> dict[str, list[Chunk]]:
        found = defaultdict(list)
        for chunk in self.chunks:
            for run in letter_runs(chunk.text):
                found[run].append(chunk)
        return found


Answer = tuple[Chunk, Vectors]


def find_answers(
    store: Store, questions: Sequence[Question], vectors: Vectors, ranked: Sequence[Sequence[str]]
) -> list[list[Answer]]:
    """`ranked` has the ids of each question's hits. One file at a time is in memory."""
    wanted = defaultdict(list)
    for number, question in enumerate(questions):
        for evidence in question.relevant:
            wanted[evidence.file].append((number, evidence))
    found: list[dict[str, Answer]] = [{} for _ in questions]
    met: set[tuple[int, Evidence]] = set()
    for summary in sorted(store.summaries()):
        named = (each for name in names_of(summary.file) for each in wanted.get(name, ()))
        if not (asked := [each for each in dict.fromkeys(named) if each not in met]):
            continue
        file = _File(store, summary.doc_id)
        for number, evidence in asked:
            if evidence.text:
                chunks = _holding(file, evidence.text)
            else:
                chunks = list(_likeliest(file, evidence.pages, vectors[number], ranked[number]))
            found[number] |= {chunk.id: (chunk, file.vectors[chunk.ordinal]) for chunk in chunks}
            met.update([(number, evidence)] if chunks else [])
    return [list(answers.values()) for answers in found]


def _holding(file: _File, passage: str) -> list[Chunk]:
    """The fewest that hold it between them."""
    wanted, seen, chosen = passage_runs(passage), set[str](), []
    while not covers(seen, wanted):
        gains: dict[str, tuple[Chunk, set[str]]] = {}
        for run in wanted - seen:
            for chunk in file.holders.get(run, ()):
                gains.setdefault(chunk.id, (chunk, set()))[1].add(run)
        if not gains:
            return []
        best, runs = max(gains.values(), key=lambda gain: (len(gain[1]), -gain[0].ordinal))
        seen |= runs
        chosen.append(best)
    return chosen


def _likeliest(file: _File, pages: Sequence[int], query: Vectors, ranked: Sequence[str]) -> Iterator[Chunk]:
    """One for each page, or for the file, since the label does not say which of its chunks answers."""
    ranks = {chunk_id: rank for rank, chunk_id in enumerate(ranked)}
    for page in pages or [0]:
        if there := [chunk for chunk in file.chunks if not page or page in chunk.pages]:
            yield min(
                there, key=lambda c: (ranks.get(c.id, len(ranks)), -float(file.vectors[c.ordinal] @ query))
            )
