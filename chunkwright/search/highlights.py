"""Where a query's words stand in a text, and escaped fragments that show them."""

import html
from collections import Counter
from collections.abc import Sequence
from math import fsum
from typing import NamedTuple

from chunkwright.model.blocks import Table
from chunkwright.store.keywords import read_keywords
from chunkwright.store.terms import Term, find_terms, term_string

CONTEXT_CHARACTERS = 40
FRAGMENT_CHARACTERS = 200
MAX_FRAGMENTS = 3
FURTHER_MATCH = 0.5  # of the best text's weight, which the query's other words need to add a text


class Span(NamedTuple):
    start: int
    end: int


def matches(query: str, text: str) -> list[Span]:
    """Single characters of longer CJK words count only where nothing else does."""
    keywords = read_keywords(query)
    wanted = set(keywords.terms)
    telling = set(keywords.telling)
    found = [term for term in find_terms(text) if term.text in wanted]
    return _joined([term for term in found if term.text in telling] or found)


def holds_words(query: str, text: str) -> bool:
    """One character of a longer CJK word is no such match."""
    return not set(read_keywords(query).telling).isdisjoint(term_string(text).split())


def best_matches(query: str, texts: Sequence[str]) -> list[int]:
    """The places of the texts that match best, then of those that hold what else the query asks for.

    A word weighs less the more texts hold it.
    """
    wanted = set(read_keywords(query).telling)
    held = [wanted.intersection(term_string(text).split()) for text in texts]
    spread = Counter(term for terms in held for term in terms)
    found: list[int] = []
    least = 0.0
    while True:
        weights = [fsum(1 / spread[term] for term in terms & wanted) for terms in held]
        if (best := max(weights, default=0)) == 0 or best < least:
            return found
        found += (at for at, weight in enumerate(weights) if weight == best)
        wanted.difference_update(*(held[at] for at in found))
        least = least or FURTHER_MATCH * best


def matching_rows(query: str, table: Table) -> tuple[int, ...]:
    """In order, and below the header. A merged cell counts in each of its rows."""
    rows: list[list[str]] = [[] for _ in range(table.row_count)]
    for cell in table.cells:
        for row in range(max(cell.row, table.header_rows), cell.row + cell.row_span):
            rows[row].append(cell.text)
    return tuple(sorted(best_matches(query, list(map("\n".join, rows)))))


def highlight(text: str, spans: list[Span]) -> tuple[str, ...]:
    """The fragments with the most varied matches, in reading order. With no match, the text's opening."""
    if not spans:
        return (_fragment(text, Span(0, min(len(text), FRAGMENT_CHARACTERS)), []),)
    groups: list[list[Span]] = []
    for span in spans:
        if groups and span.end - groups[-1][0].start <= FRAGMENT_CHARACTERS - 2 * CONTEXT_CHARACTERS:
            groups[-1].append(span)
        else:
            groups.append([span])
    groups.sort(key=lambda group: -len({text[start:end].lower() for start, end in group}))
    return tuple(_fragment(text, _window(text, group), spans) for group in sorted(groups[:MAX_FRAGMENTS]))


def _joined(terms: list[Term]) -> list[Span]:
    spans: list[Span] = []
    for term in terms:
        if spans and term.start <= spans[-1].end:
            spans[-1] = Span(spans[-1].start, max(spans[-1].end, term.end))
        else:
            spans.append(Span(term.start, term.end))
    return spans


def _window(text: str, group: list[Span]) -> Span:
    first, last = group[0].start, group[-1].end
    start, end = max(0, first - CONTEXT_CHARACTERS), min(len(text), last + CONTEXT_CHARACTERS)
    # Give up context rather than show part of a word or of a number.
    while start < first and _splits_word(text, start):
        start += 1
    while end > last and _splits_word(text, end):
        end -= 1
    return Span(start, end)


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and all("!" <= character <= "~" for character in text[at - 1 : at + 1])


def _fragment(text: str, window: Span, spans: list[Span]) -> str:
    parts, at = [], window.start
    for start, end in spans:
        if window.start <= start and end <= window.end:
            parts += [html.escape(text[at:start]), f"<mark>{html.escape(text[start:end])}</mark>"]
            at = end
    body = " ".join("".join([*parts, html.escape(text[at : window.end])]).split())
    return ("…" if window.start else "") + body + ("…" if window.end < len(text) else "")
