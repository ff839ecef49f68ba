"""Differences of type that mean nothing, and would otherwise be taken for levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.outline.candidates import Candidate, Look

SHORTEST_WORD = 4  # capitals; fewer are mostly an abbreviation
LONGEST_ACRONYM = 6  # as in UNESCO. A word that sentences spell in small letters is none.
_CAPITALS = re.compile("[A-Z]{2,}")
LATIN = re.compile(r"[A-Za-z\d]")


def round_sizes(candidates: Sequence[Candidate], same_size: float) -> None:
    rounded: dict[float, float] = {}
    for size, _ in Counter(candidate.look.size for candidate in candidates).most_common():
        near = (other for other in rounded.values() if abs(other - size) <= same_size * other)
        rounded[size] = next(near, size)
    for candidate in candidates:
        if (size := rounded[candidate.look.size]) != candidate.look.size:
            candidate.look = candidate.look._replace(size=size)


def settle_capitals(candidates: Sequence[Candidate]) -> None:
    """A short word in capitals may be an abbreviation, so the other headings in its type decide."""
    looks = Counter(c.look for c in candidates if c.is_heading and not _is_short_capitals(c))
    for candidate in candidates:
        if candidate.is_heading and _is_short_capitals(candidate):
            capitals = candidate.look._replace(capitals=True)
            if looks[capitals] > (looks[candidate.look] if len(candidate.text) < SHORTEST_WORD else 0):
                candidate.look = capitals
    alike: dict[Look, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.is_heading:
            alike[candidate.look._replace(capitals=False)].append(candidate)
    for look, headings in alike.items():
        if _are_capitals_by_chance(headings, candidates):
            for heading in headings:
                heading.look = look


def _are_capitals_by_chance(alike: list[Candidate], candidates: Sequence[Candidate]) -> bool:
    """Their words are abbreviations, or they are few and come too late to be the others' parents."""
    capitals = {heading for heading in alike if heading.look.capitals}
    others = set(alike) - capitals
    if not (capitals and others) or any(a in capitals and b.is_heading for a, b in pairwise(candidates)):
        return False
    if others.issuperset(alike[:2]) and len(others) >= 2 * len(capitals):
        return True
    prose = " ".join(c.text for c in candidates if c.is_prose and not (c.is_heading or c.text.isupper()))
    words = {word for heading in capitals for word in _CAPITALS.findall(heading.text)}
    words -= set(_CAPITALS.findall(prose))
    return not any(
        len(word) > LONGEST_ACRONYM or re.search(rf"\b(?:{word.lower()}|{word.title()})\b", prose)
        for word in words
    )


def _is_short_capitals(candidate: Candidate) -> bool:
    return candidate.text.isascii() and candidate.text.isupper() and not candidate.look.capitals


def settle_weights(candidates: Sequence[Candidate]) -> None:
    """Where the Chinese font has no bold, a heading is bold only if enough of it is Latin."""
    chinese = [c for c in candidates if c.is_heading and CJK_CHARACTER.search(c.text)]
    if all(LATIN.search(c.text) for c in chinese if c.look.bold):
        bold = {c.look for c in chinese if c.look.bold}
        for candidate in chinese:
            if (look := candidate.look._replace(bold=True)) in bold:
                candidate.look = look
