"""What a file's tags say of its headings, as far as the page bears them out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.layout.headings.bookmarks import is_short
from chunkwright.layout.headings.detection import could_head
from chunkwright.layout.parts import PagePart
from chunkwright.outline import Candidate, Look
from chunkwright.outline.wording import is_title_like

SOUND_SHARE = 0.8  # of the paragraphs with one tag
CLEARLY_LARGER = 1.1
_LEVELS = {f"H{level}": level for level in range(1, 7)}


def tagged_headings(parts: Sequence[PagePart]) -> set[PagePart]:
    """Authors also use a heading's style for its look, which shows as sentences tagged as headings."""
    by_role = defaultdict(list)
    for part in parts:
        if part.role in _LEVELS or part.role == "Title":
            by_role[part.role].append(part)
    headings: set[PagePart] = set()
    for tagged in by_role.values():
        short = [part for part in tagged if is_short(part) and not part.typography.entry]
        if len(short) >= SOUND_SHARE * len(tagged):
            headings.update(part for part in short if could_head(part.text) and _is_worded_so(part))
    return headings


def _is_worded_so(part: PagePart) -> bool:
    return is_title_like(part.text) or (part.typography.style.bold and part.text[-1] not in ".,;")


def state_tagged_levels(candidates: dict[PagePart, Candidate]) -> None:
    """Only if they tell as much as the type does. An untagged heading goes with those that it looks like."""
    headings = {part: each for part, each in candidates.items() if each.is_heading and not each.panel}
    levels: dict[Look, set[int]] = defaultdict(set)
    for part, heading in headings.items():
        if part.role in _LEVELS:
            levels[heading.look].add(_LEVELS[part.role])
    if levels and _agree_with_type(levels, Counter(heading.look for heading in headings.values())):
        for part, heading in headings.items():
            alike = levels.get(heading.look, ())
            heading.stated = _LEVELS.get(part.role, min(alike) if len(alike) == 1 else 0)


def _agree_with_type(levels: dict[Look, set[int]], counts: Counter[Look]) -> bool:
    """Not if a level holds several types, or a larger type lies deeper or has no tag."""
    recurring = [look for look, count in counts.items() if count > 1]
    types = sorted({(level, *look[:3]) for look in recurring for level in levels.get(look, ())})
    untagged = max((look.size for look in recurring if look not in levels), default=0.0)
    return all(untagged < CLEARLY_LARGER * look.size for look in levels if counts[look] > 1) and all(
        outer[0] < inner[0] and inner[1] < CLEARLY_LARGER * outer[1] for outer, inner in pairwise(types)
    )
