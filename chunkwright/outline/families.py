"""Headings, and the families of those that are set and numbered alike."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

from chunkwright.outline.candidates import Candidate, Look
from chunkwright.outline.series import NumberedSeries, Numbering
from chunkwright.outline.wording import CHILDLESS, REFERENCES


@dataclass(slots=True, eq=False)
class Heading:
    candidate: Candidate
    place: int
    look: Look  # that of its series, where it has one
    series: NumberedSeries | None = None
    numbering: Numbering | None = None
    is_stray: bool = False
    opens_page: bool = False
    tier: int | None = 0  # among the headings of its look


class Family:
    """The headings of one look and one way of numbering, within one stretch of text."""

    def __init__(self, members: list[Heading]) -> None:
        self.members, self.first = members, members[0]
        self.places = {member.place for member in members}

    @cached_property
    def stated(self) -> int:
        return _usual([member.candidate.stated for member in self.members])

    @cached_property
    def listed(self) -> int:
        return _usual([member.candidate.listed for member in self.members])

    @cached_property
    def small_size(self) -> float:
        """The lower quartile."""
        return sorted(member.candidate.look.size for member in self.members)[len(self.members) // 4]

    @cached_property
    def is_childless(self) -> bool:
        return all(CHILDLESS.fullmatch(member.candidate.text) for member in self.members)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """From the first to the last member of each series."""
        places = defaultdict(list)
        for member in self.members:
            if member.series:
                places[member.series].append(member.place)
        return sorted((own[0], own[-1]) for own in places.values())

    def spans_over(self, heading: Heading) -> bool:
        at = bisect_left(self.spans, (heading.place, 0))
        return bool(at) and self.spans[at - 1][1] > heading.place

    def share_within(self, other: "Family") -> float:
        return sum(map(other.spans_over, self.members)) / len(self.members) if other.spans else 0.0

    def share_leading(self, other: "Family") -> float:
        return sum(place + 1 in other.places for place in self.places) / len(self.members)


def _usual(depths: list[int]) -> int:
    """Zero, unless at least half have one."""
    known = list(filter(None, depths))
    return median_low(known) if 2 * len(known) >= len(depths) else 0


def find_families(stretch: list[Heading]) -> list[Family]:
    groups: dict[tuple[object, ...], list[Heading]] = defaultdict(list)
    for heading in stretch:
        candidate = heading.candidate
        kind = (
            heading.numbering.scheme
            if heading.numbering
            else (candidate.stated, candidate.listed, candidate.is_heading)
        )
        closes = heading is stretch[-1] and bool(REFERENCES.fullmatch(candidate.text))
        groups[heading.look, kind, closes].append(heading)
    return [Family(members) for group in groups.values() for members in _outer_and_inner(group) if members]


def _outer_and_inner(group: list[Heading]) -> tuple[list[Heading], list[Heading]]:
    """A series may stand between two members of another that is numbered and set in the same way."""
    last = {heading.series: heading for heading in group if heading.series}
    outer: list[Heading] = []
    inner: list[Heading] = []
    current = None
    for heading in group:
        if current is None or heading.series is current:
            outer.append(heading)
            current = heading.series if heading.series and last[heading.series] is not heading else None
        else:
            inner.append(heading)
    return outer, inner
