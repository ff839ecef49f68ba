"""Applies an organisation's boosts to the best candidates, alike on every store."""

import math
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from chunkwright.model.chunk import Chunk
from chunkwright.model.ranking import Boost
from chunkwright.search.filters import file_type
from chunkwright.search.highlights import holds_words
from chunkwright.store.protocol import Candidate
from chunkwright.store.terms import searchable_fields


def boosted(candidates: list[Candidate], boosts: Sequence[Boost], query: str) -> list[Candidate]:
    weighed = []
    for candidate in candidates:
        weight = math.prod(boost.weight for boost in boosts if _meets(candidate.chunk, boost, query))
        # A cosine can be negative.
        weighed.append(
            candidate._replace(score=candidate.score * weight ** math.copysign(1, candidate.score))
        )
    return sorted(weighed, key=lambda candidate: -candidate.score)


def _meets(chunk: Chunk, boost: Boost, query: str) -> bool:
    return (
        (not boost.site or f".{chunk.site}".endswith(f".{boost.site.lower()}"))
        and (not boost.folder or _is_under(chunk, boost.folder))
        and boost.source in (None, chunk.source)
        and (not boost.type or file_type(boost.type) == chunk.file_type)
        and (not boost.author or boost.author.casefold() == chunk.author.casefold())
        and all(_is_same(chunk.meta.get(key), value) for key, value in boost.meta.items())
        and (not boost.found_in or holds_words(query, searchable_fields(chunk)[boost.found_in]))
    )


def _is_under(chunk: Chunk, folder: str) -> bool:
    start = f"{unquote(folder) if chunk.site else folder}".strip("/") + "/"
    if not chunk.site:
        return chunk.file.startswith(start) or f"{chunk.source}/{chunk.file}".lstrip("/").startswith(start)
    place = chunk.file if "://" in folder else urlsplit(chunk.file).path
    return f"{unquote(place)}/".lstrip("/").startswith(start)


def _is_same(value: object, wanted: object) -> bool:
    return value == wanted and isinstance(value, bool) == isinstance(wanted, bool)
