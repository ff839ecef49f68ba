"""Terms for the dictionary, from the runs of Chinese characters that queries share."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from chunkwright.search.library import Searchable
from chunkwright.store.keywords import read_keywords
from chunkwright.store.terms import simplified

SHORTEST, LONGEST = 2, 8
MOST_CHECKED = 500  # each takes a search
_PARTICLES = "的了吗呢吧啊"


def proposed_terms(
    library: Searchable, queries: Mapping[str, int], fewest: int, count: int
) -> list[tuple[str, int]]:
    settings = library.settings()
    known = set(map(simplified, settings.dictionary if settings else ()))
    candidates = (each for each in _whole_parts(queries, fewest) if each[0] not in known)
    present = (each for each in islice(candidates, MOST_CHECKED + count) if _occurs(library, each[0]))
    return list(islice(present, count))


def _whole_parts(queries: Mapping[str, int], fewest: int) -> Iterator[tuple[str, int]]:
    """A part that nearly always has the same neighbour, as 奖学 has 金, is only a piece of a term."""
    counts: Counter[str] = Counter()
    for query, searches in queries.items():
        runs = [run for whole in read_keywords(query).runs for run in whole.split("的")]
        parts = {
            run[at : at + n]
            for run in runs
            for n in range(SHORTEST, LONGEST + 2)
            for at in range(len(run) - n + 1)
        }
        counts.update(dict.fromkeys(parts, searches))
    pieces = {
        piece
        for part, searches in counts.items()
        for piece in (part[1:], part[:-1])
        if counts[piece] - searches < fewest
    }
    for part, searches in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if (
            searches >= fewest
            and len(part) <= LONGEST
            and part not in pieces
            and part == part.strip(_PARTICLES)
        ):
            yield part, searches


def _occurs(library: Searchable, term: str) -> bool:
    return bool(library.search(f'"{term}"', mode="keyword", k=1))
