"""What a file's tags say of its headings, as far as the page bears them out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from chunkwright.layout.headings.bookmarks import is_short
from chunkwright.layout.headings.detection import could_head
from chunkwright.layout.parts import PagePart
from chunkwright.outline import Candidate, Look
from chunkwright.outline.wording import is_title_like

SOUND_SHARE = 0.8  # of the paragraphs with one tag
SLIPS = 0.15  # of the headings that are set alike; where more have another tag, they are another level
CLEARLY_LARGER = 1.1
INDENT_STEP = 1.5  # ems
UNTAGGED = 7  # lies under every level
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
    """Only if they tell as much as the page does. Headings that are set alike take their usual tag."""
    alike: dict[tuple[object, ...], list[Candidate]] = defaultdict(list)
    levels = {each: _LEVELS.get(part.role, 0) for part, each in candidates.items() if each.is_heading}
    if not any(levels.values()):
        return
    for heading in (heading for heading in levels if not heading.panel):
        indent = round((heading.placement.indent or 0) / INDENT_STEP)
        alike[heading.look, heading.placement.decoration, indent].append(heading)
    mixed = 0  # groups that keep several tags; more than one shows carelessness
    for group in alike.values():
        counts = Counter(filter(None, map(levels.get, group))).most_common()
        if len(counts) == 1 or (counts and counts[1][1] < max(2, SLIPS * len(group))):
            levels.update(dict.fromkeys(group, counts[0][0]))
        elif counts:
            mixed += 1
    lone = {group[0] for group in alike.values() if len(group) == 1}
    recurring = [heading for heading in levels if not (heading.panel or heading in lone)]
    if mixed < 2 and _agree_with_type([(levels[heading], heading.look) for heading in recurring]):
        top = min(recurring, key=lambda heading: levels[heading] or UNTAGGED)
        for heading in (heading for group in alike.values() for heading in group):
            is_larger = heading.look.size >= CLEARLY_LARGER * top.look.size
            heading.stated = min(levels[heading] or UNTAGGED, levels[top]) if is_larger else levels[heading]


def _agree_with_type(headings: list[tuple[int, Look]]) -> bool:
    """There are several levels, from the top one. Each has one type, and a stronger type lies no deeper."""
    tagged = [level for level, _ in headings if level]
    if len(set(tagged)) < 2 or headings[0][0] != min(tagged):
        return False
    types = {(level or UNTAGGED, (look.size, look.bold, not look.italic)) for level, look in headings}
    return all(
        (outer < inner and upper >= lower) if inner < UNTAGGED else (outer == inner or upper > lower)
        for (outer, upper), (inner, lower) in combinations(sorted(types), 2)
    )
