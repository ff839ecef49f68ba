"""Levels among unnumbered headings in one type, which only the way that they are placed tells apart."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from chunkwright.outline.families import Family, Heading
from chunkwright.outline.looks import LATIN

FEWEST = 2  # headings in a tier; one alone may be an accident
SHORTEST_SENTENCE = 40  # characters; a shorter title may have a stop by chance
# In ems.
DEEPER_INDENT = 1.2
WIDER_SPACE, SAME_SPACE = 0.7, 0.35

Tiers = Sequence[int | None]  # from 0 at the top, and None where the sign does not show


def mark_tiers(alike: Sequence[Heading]) -> None:
    """By the first sign that parts them. No subheading comes before its parent, so the first is on top."""
    for sign in (_decoration, _indent, _typeface, _sentences, _space, _pairs) if len(alike) > FEWEST else ():
        tiers = sign(alike)
        known = [tier for tier in tiers if tier is not None]
        comes_back = any(after < before for before, after in pairwise(known))
        if comes_back and not tiers[0] and min(known.count(0), known.count(1)) >= FEWEST:
            for heading, tier in zip(alike[1:], tiers[1:], strict=True):
                heading.tier = tier
            return


def outermost(family: Family, top: set[Heading]) -> Iterator[Heading]:
    """Less those of a lower tier. One whose tier does not show encloses none."""
    members = [member for member in family.members if member in top]
    outer = min((member.tier for member in members if member.tier is not None), default=None)
    is_open = False
    for member in members:
        if member.numbering or member.candidate.stated or member.candidate.listed:
            yield member
        elif member.tier in (outer, None) or not is_open:
            is_open = member.tier == outer
            yield member


def _decoration(alike: Sequence[Heading]) -> Tiers:
    strengths = [heading.candidate.placement.decoration for heading in alike]
    return list(map(sorted(set(strengths), reverse=True).index, strengths))


def _indent(alike: Sequence[Heading]) -> Tiers:
    indents = [heading.candidate.placement.indent for heading in alike]
    known = sorted(indent for indent in indents if indent is not None)
    steps = [deeper for indent, deeper in pairwise(known) if deeper - indent > DEEPER_INDENT]
    return [None if indent is None else bisect_right(steps, indent) for indent in indents]


def _typeface(alike: Sequence[Heading]) -> Tiers:
    """Another script takes another font, and means nothing by it. Mixed text may show either."""
    texts = [(heading.candidate.placement.typeface, heading.candidate.text) for heading in alike]
    faces = [
        (face if text.isascii() or not LATIN.search(text) else "", text.isascii()) for face, text in texts
    ]
    return [int(face != faces[0][0]) if face and script == faces[0][1] else None for face, script in faces]


def _sentences(alike: Sequence[Heading]) -> Tiers:
    """Such as the risks in an annual report, under the names of their kinds."""
    texts = [heading.candidate.text for heading in alike]
    return [0 if not text.endswith(".") else 1 if len(text) > SHORTEST_SENTENCE else None for text in texts]


def _space(alike: Sequence[Heading]) -> Tiers:
    """Only where all keep to two distances, as styles do and a typist's blank lines do not."""
    spaces = [heading.candidate.placement.space for heading in alike]
    known = sorted(space for space in spaces if space is not None)
    low, high = max(pairwise(known), key=lambda pair: pair[1] - pair[0], default=(0, 0))
    if high - low < WIDER_SPACE or max(low - known[0], known[-1] - high) > SAME_SPACE:
        return []
    return [None if space is None else int(space < high) for space in spaces]


def _pairs(alike: Sequence[Heading]) -> Tiers:
    """A heading directly over another is its parent, but nothing shows how much more it encloses."""
    pairs = [b.place == a.place + 1 and b.candidate.placement.under_like for a, b in pairwise(alike)]
    return [1 if second else 0 if first else None for second, first in pairwise([False, *pairs, False])]
