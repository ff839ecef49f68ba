"""Where a quote first departs from the text that is most like it."""

from bisect import bisect_left
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise, product
from typing import NamedTuple

from chunkwright.search.locating.matching import Extent, Quote, QuotePart, may_omit, places, true_places
from chunkwright.search.locating.place import Difference
from chunkwright.search.locating.wording import Wording, first_misreading

# In firm characters.
PIECE = 4
COMPARED = 300  # the work of comparing grows with the square of this
SURE_START = 40  # the same for this long, a passage is the one that was meant
DRIFT = 30  # by which the source may be longer or shorter
SHOWN = 60  # of what differs


class Departure(NamedTuple):
    likeness: int  # firm characters of the quote that the source has in their place
    extent: Extent  # of the source's like passage
    difference: Difference


def pieces(firm: str) -> list[tuple[int, str]]:
    """A short text has shorter ones, so that a change or a chunk's boundary leaves some of them whole."""
    size = max(1, min(PIECE, len(firm) // 3))
    return [(at, firm[at : at + size]) for at in range(0, len(firm) - size + 1, size)]


def departure(quote: Quote, source: Wording) -> Departure | None:
    found = [list(true_places(part.wording, source)) for part in quote.parts]
    true = [(part, own[0]) for part, own in zip(quote.parts, found, strict=True) if own]
    likeness = sum(len(part.wording.firm) for part, _ in true)
    for part, own in zip(quote.parts, found, strict=True):
        if own:
            continue
        changed = _changed(part, source)
        if changed and (not true or 2 * changed.likeness > len(part.wording.firm)):
            return changed._replace(likeness=changed.likeness + likeness)
        return Departure(likeness, true[0][1], _missing(part, source)) if true else None
    for (part, lefts), (following, rights) in pairwise(zip(quote.parts, found, strict=True)):
        if not any(may_omit(source, left[1], right[0]) for left in lefts for right in rights):
            left, right = min(product(lefts, rights), key=lambda pair: abs(pair[1][0] - pair[0][1]))
            if right[0] < left[1]:
                return Departure(likeness, left, _missing(following, source))
            after = quote.text[part.start + len(part.wording.text) : following.start]
            omitted = _shown(source, (max(left[1], right[0] - SHOWN), right[0]))
            difference = Difference(after, omitted, following.start - len(after))
            return Departure(likeness, (left[0], right[1]), difference)
    return None


def _missing(part: QuotePart, source: Wording) -> Difference:
    return _difference(part, (0, len(part.wording.firm)), source, (0, 0))


def _changed(part: QuotePart, source: Wording) -> Departure | None:
    firm = part.wording.firm
    if extent := next(places(part.wording, source), None):
        start, end = extent
        at = first_misreading(part.wording, source, start)
        if at is None:
            at = 0 if source.whole(start, end)[0] < start else len(firm)
        own = (max(0, at - 1), min(len(firm), at + 1))
        difference = _difference(part, own, source, (start + own[0], start + own[1]))
        return Departure(len(firm), source.whole(start, end), difference)
    if (alignment := _alignment(firm, source.firm)) is None:
        return None
    offset, skipped = alignment
    own_text = firm[skipped : skipped + COMPARED]
    low = max(0, offset + skipped - DRIFT)
    near = source.firm[low : max(0, offset + skipped + len(own_text) + DRIFT)]
    if not (blocks := _shared_blocks(own_text, near)):
        return None
    changes = [
        ((a + size, next_a), (b + size, next_b)) for (a, b, size), (next_a, next_b, _) in pairwise(blocks)
    ]
    (head, head_there, _), (a, b, size) = blocks[0], blocks[-1]
    start, end = max(0, head_there - head), min(len(near), b + len(own_text) - a)
    if head and own_text[:head].lower() != near[start:head_there].lower():
        changes.insert(0, ((0, head), (start, head_there)))
    quoted, stored = [*changes, ((a + size, len(own_text)), (b + size, end))][0]
    # What is added or left out is shown between its neighbours.
    margin = int(quoted[0] == quoted[1] or stored[0] == stored[1])
    quoted = (max(0, skipped + quoted[0] - margin), min(len(firm), skipped + quoted[1] + margin))
    stored = (max(0, low + stored[0] - margin), min(len(source.firm), low + stored[1] + margin))
    matched = skipped + sum(size for *_, size in blocks)
    return Departure(matched, source.whole(low + start, low + end), _difference(part, quoted, source, stored))


def _alignment(quoted: str, stored: str) -> tuple[int, int] | None:
    """Where the quote would begin in the stored text, and how much of it need not be compared."""
    right = bisect_left(range(len(quoted)), True, key=lambda end: quoted[1 : end + 1] not in stored)
    if right >= SURE_START:
        return stored.find(quoted[1:right]) - 1, max(0, right - COMPARED // 2)
    found = (there - at for at, piece in pieces(quoted[:COMPARED]) for there in _occurrences(piece, stored))
    return next(((offset, 0) for offset, _ in Counter(found).most_common(1)), None)


def _occurrences(piece: str, text: str) -> list[int]:
    found = [text.find(piece)]
    while found[-1] >= 0:
        found.append(text.find(piece, found[-1] + 1))
    return found[:-1]


def _shared_blocks(quoted: str, stored: str) -> list[tuple[int, int, int]]:
    """Where each stands in the two, and its size. A letter or two are the same by chance."""
    blocks = SequenceMatcher(None, quoted, stored, autojunk=False).get_matching_blocks()
    return [(a, b, size) for a, b, size in blocks if size > 2 or not quoted[a : a + size].isascii()]


def _difference(part: QuotePart, quoted: Extent, source: Wording, stored: Extent) -> Difference:
    own = part.wording
    quoted = own.whole(*quoted)
    if stored[0] < stored[1]:
        stored = source.whole(*stored)
    start = own.starts[min(quoted[0], len(own.firm) - 1)]
    return Difference(_shown(own, quoted), _shown(source, stored), part.start + start)


def _shown(wording: Wording, extent: Extent) -> str:
    start, end = extent[0], min(extent[1], extent[0] + SHOWN)
    return wording.excerpt(start, end) if start < end else ""
