"""Weights on the best candidates' scores: an organisation's boosts, recency, named places and brevity."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from urllib.parse import unquote, urlsplit

from chunkwright.model.chunk import Chunk
from chunkwright.model.ranking import Boost
from chunkwright.model.search_options import file_type
from chunkwright.model.where import equal_to
from chunkwright.search.highlights import holds_words
from chunkwright.store.labels import chunk_labels, required_facets
from chunkwright.store.protocol import Filters, ScoredChunk
from chunkwright.store.terms import searchable_fields, simplified

NEWEST_BOOST = 0.25  # it settles near ties, and never outweighs a much better match
FREE_TOKENS = 100
LENGTH_EXPONENT = 0.25  # a passage of 400 tokens keeps 71% of its score
SAME_PLACE = 0.75  # for each better passage from the same section of the same page
SAME_PAGE = 0.9  # and for each from that page at all. Any less, and a page of short articles loses answers.
NAMED_BOOST = 0.3  # such a name is two common terms to BM25, and means nothing to a vector

_NUMBER = r"\d+(?:[.-]\d+)*"
_LABEL = re.compile(
    rf"(\b(?:table|figure|fig|exhibit|appendix|article|section|chapter|item|note)|[表图])\.?\s*({_NUMBER})",
    re.I,
)
_PAGE = re.compile(r"\bpages?[\s(]*(\d{1,6})\b|第\s*(\d{1,6})\s*页", re.I)


def boosted(candidates: list[ScoredChunk], boosts: Sequence[Boost], query: str) -> list[ScoredChunk]:
    wanted = [_wanted_labels(boost) for boost in boosts]
    weighed = []
    for candidate in candidates:
        labels = set(chunk_labels(candidate.chunk)) if any(wanted) else set()
        weight = math.prod(
            boost.weight
            for boost, needed in zip(boosts, wanted, strict=True)
            if needed <= labels and _meets(candidate.chunk, boost, query)
        )
        # A cosine can be negative.
        weighed.append(
            candidate._replace(score=candidate.score * weight ** math.copysign(1, candidate.score))
        )
    return sorted(weighed, key=lambda candidate: -candidate.score)


def _wanted_labels(boost: Boost) -> set[str]:
    """So that a site and an author mean to a boost what they mean to a filter."""
    filters = Filters(
        sites=(boost.site.lower(),) if boost.site else None,
        authors=(boost.author,) if boost.author else None,
    )
    return {label for [label] in required_facets(filters)}


def _meets(chunk: Chunk, boost: Boost, query: str) -> bool:
    """The conditions that have no label."""
    return (
        (not boost.folder or _is_under(chunk, boost.folder))
        and (not (fields := equal_to(boost.meta)) or fields.passes(chunk))
        and boost.source in (None, chunk.source)
        and (not boost.type or file_type(boost.type) == chunk.file_type)
        and (not boost.found_in or holds_words(query, searchable_fields(chunk)[boost.found_in]))
    )


def _is_under(chunk: Chunk, folder: str) -> bool:
    start = f"{unquote(folder) if chunk.site else folder}".strip("/") + "/"
    if not chunk.site:
        return chunk.file.startswith(start) or f"{chunk.source}/{chunk.file}".lstrip("/").startswith(start)
    place = chunk.file if "://" in folder else urlsplit(chunk.file).path
    return f"{unquote(place)}/".lstrip("/").startswith(start)


def favor_recent(candidates: list[ScoredChunk], half_life_days: float) -> list[ScoredChunk]:
    """Age counts back from the newest candidate, so an old archive is boosted too and results repeat."""
    times = [datetime.fromisoformat(candidate.chunk.modified) for candidate in candidates]
    newest = max(times, default=datetime.min)
    boosted = []
    for candidate, modified in zip(candidates, times, strict=True):
        boost = NEWEST_BOOST * 0.5 ** ((newest - modified) / timedelta(days=1) / half_life_days)
        # A cosine or a reranker's score can be negative.
        boosted.append(candidate._replace(score=candidate.score + boost * abs(candidate.score)))
    return sorted(boosted, key=lambda candidate: -candidate.score)


def favor_named(candidates: list[ScoredChunk], query: str) -> list[ScoredChunk]:
    """Those that the query points to, as "Table 2" or "page 9" does. Scores stay from 0 to 1."""
    query = simplified(query)
    labels = set(map(_label, _LABEL.finditer(query)))
    pages = {int(english or chinese) for english, chinese in _PAGE.findall(query)}
    if not labels and not pages:
        return candidates
    weighed = []
    for candidate in candidates:
        chunk = candidate.chunk
        # A caption or a heading opens with its label. Elsewhere it is only a mention.
        lines = [*chunk.section, *chunk.text.splitlines()]
        opened = map(_label, filter(None, map(_LABEL.match, map(simplified, lines))))
        is_named = not (pages.isdisjoint(chunk.pages) and labels.isdisjoint(opened))
        weighed.append(
            candidate._replace(score=(candidate.score + NAMED_BOOST * is_named) / (1 + NAMED_BOOST))
        )
    return sorted(weighed, key=lambda candidate: -candidate.score)


def _label(found: re.Match[str]) -> tuple[str, str]:
    return found[1].lower()[:3], found[2]  # so that "Fig. 2" is "Figure 2"


def favor_brief(candidates: list[ScoredChunk]) -> list[ScoredChunk]:
    """A model's context is small, so of two passages that match alike, the one that wastes less of it wins.

    They come best first, with scores from 0 to 1.
    """
    seen: Counter[tuple[object, ...]] = Counter()
    weighed = []
    for candidate in candidates:
        chunk = candidate.chunk
        place = (chunk.doc_id, chunk.section, chunk.pages)
        # A table is long for its markup and its other rows, and is no worse an answer for that.
        tokens = FREE_TOKENS if chunk.kind == "table" else max(FREE_TOKENS, chunk.tokens)
        weight = (FREE_TOKENS / tokens) ** LENGTH_EXPONENT * SAME_PLACE ** seen[place]
        on_pages = [(chunk.doc_id, page) for page in set(chunk.pages)]
        weight *= SAME_PAGE ** min((seen[page] for page in on_pages), default=0)
        seen.update([place, *on_pages] if on_pages else [])
        weighed.append(candidate._replace(score=candidate.score * weight))
    return sorted(weighed, key=lambda candidate: -candidate.score)
