"""Which chunks to show a person: random ones, or the most doubtful first."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.review import faults
from chunkwright.review.cuts import cut_strength
from chunkwright.search.library import Searchable
from chunkwright.store.protocol import MAX_HITS

Reason = Literal["cut", "tiny", "ragged", "low-confidence", "duplicate", "garbled"]

EXAMINED = MAX_HITS
FURTHER_REASON = 0.2  # what each counts for beside the strongest
SAME_REASON, SAME_DOCUMENT = 0.3, 0.5  # how much each earlier pick holds a chunk back


class Pick(NamedTuple):
    chunk: Chunk
    reasons: tuple[Reason, ...]  # to doubt it, the strongest first


class _Doubt(NamedTuple):
    pick: Pick
    strength: float


def pick_chunks(
    library: Searchable,
    count: int = 5,
    *,
    suspicious: bool = False,
    seed: int | None = None,
    skip: Collection[str] = (),
) -> list[Pick]:
    """`skip` holds the ids of chunks to leave out."""
    if count < 1:
        raise UsageError("A sample needs at least one chunk.")
    pool = library.sample(max(count + len(skip), EXAMINED if suspicious else 0), seed=seed)
    doubts = [doubt for doubt in _judged(pool) if doubt.pick.chunk.id not in skip]
    return list(islice(_mixed(doubts) if suspicious else (doubt.pick for doubt in doubts), count))


def _judged(pool: Sequence[Chunk]) -> Iterator[_Doubt]:
    places = {(chunk.doc_id, chunk.ordinal): chunk for chunk in pool}
    copies = Counter(map(_content, pool))
    for chunk in pool:
        before, after = (places.get((chunk.doc_id, chunk.ordinal + step)) for step in (-1, 1))
        strengths: dict[Reason, float] = {
            "garbled": faults.garbled(chunk),
            "low-confidence": faults.low_confidence(chunk),
            "cut": cut_strength(chunk, before, after),
            "ragged": faults.ragged(chunk),
            "tiny": faults.tiny(chunk),
            "duplicate": _duplicate(copies[_content(chunk)]),
        }
        reasons = sorted(filter(strengths.__getitem__, strengths), key=lambda reason: -strengths[reason])
        strongest = max(strengths.values())
        strength = strongest + FURTHER_REASON * (sum(strengths.values()) - strongest)
        yield _Doubt(Pick(chunk, tuple(reasons)), strength)


def _content(chunk: Chunk) -> str:
    return "".join(chunk.text.split()).casefold()


def _duplicate(copies: int) -> float:
    return min(0.7, 0.3 + 0.05 * copies) if copies > 1 else 0


def _mixed(doubts: Sequence[_Doubt]) -> Iterator[Pick]:
    """The doubtful ones, then the rest as they were drawn. Further copies of a text come last."""
    reasons, documents = Counter[Reason](), Counter[str]()

    def priority(at: int) -> tuple[float, int]:
        (chunk, why), strength = doubts[at]
        crowding = (1 + SAME_REASON * reasons[why[0]]) * (1 + SAME_DOCUMENT * documents[chunk.doc_id])
        return -strength / crowding, at

    waiting = sorted(priority(at) for at, doubt in enumerate(doubts) if doubt.strength)
    shown, copies = set(), []
    while waiting:
        earlier = heapq.heappop(waiting)
        pick = doubts[earlier[1]].pick
        if (now := priority(earlier[1])) != earlier:  # priorities only fall, so only the top needs a check
            heapq.heappush(waiting, now)
        elif (content := _content(pick.chunk)) in shown:
            copies.append(pick)
        else:
            shown.add(content)
            reasons[pick.reasons[0]] += 1
            documents[pick.chunk.doc_id] += 1
            yield pick
    yield from (doubt.pick for doubt in doubts if not doubt.strength)
    yield from copies
