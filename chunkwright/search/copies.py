"""Which chunks are the same passage, so that a search shows it once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from chunkwright.model.chunk import Chunk
from chunkwright.store.protocol import ScoredChunk

# Shorter text, such as "None.", says only what its document makes of it, and many share a form's title.
SELF_CONTAINED_BYTES = 200  # in UTF-8, which weighs a Chinese character as three letters

Passage = list[ScoredChunk]  # the best-ranked copy first


class Copies:
    """The passages met so far, each with all of its places."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, str] = {}
        self._places: defaultdict[str, dict[str, Chunk]] = defaultdict(dict)

    def meet(self, chunk: Chunk) -> str | None:
        """The id of the passage's first copy, or None for a new passage."""
        keys = list(_keys(chunk))
        first = next((self._by_key[key] for key in keys if key in self._by_key), None)
        for key in keys:
            self._by_key.setdefault(key, first or chunk.id)
        if first and first != chunk.id:
            self._places[first][chunk.id] = chunk
        return first

    def unseen(self, candidates: Iterable[ScoredChunk]) -> list[ScoredChunk]:
        return [candidate for candidate in candidates if not self.meet(candidate.chunk)]

    def ids_of(self, first: Chunk) -> Iterable[str]:
        return self._places.get(first.id, ())

    def of(self, first: Chunk) -> list[Chunk]:
        return sorted(
            self._places[first.id].values(), key=lambda copy: (copy.source, copy.file, copy.ordinal)
        )


def collapsed(candidates: Iterable[ScoredChunk]) -> list[Passage]:
    copies = Copies()
    passages: defaultdict[str, Passage] = defaultdict(list)
    for candidate in candidates:
        passages[copies.meet(candidate.chunk) or candidate.chunk.id].append(candidate)
    return list(passages.values())


def has_passages(candidates: Iterable[ScoredChunk], count: int) -> bool:
    copies = Copies()
    different = (each for each in candidates if not copies.meet(each.chunk))
    return len(list(islice(different, count))) == count


def plain_text(chunk: Chunk) -> str:
    return " ".join(chunk.text.split())


def _keys(chunk: Chunk) -> Iterator[Hashable]:
    """Chunks that share one are copies. The same words may mean something else under another heading."""
    text = plain_text(chunk)
    is_short = len(text.encode()) < SELF_CONTAINED_BYTES
    yield text, chunk.section, chunk.title, chunk.file_size if is_short else None
    if chunk.title == _stem(chunk.file):  # a renamed copy has another title, but this size
        yield text, chunk.section, chunk.file_size


@lru_cache(maxsize=4096)
def _stem(file: str) -> str:
    return PurePosixPath(file).stem
