"""Which headings enclose which. In each stretch of text, the family with the best evidence goes on top."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations, pairwise

from chunkwright.model.numbering import Rank
from chunkwright.outline.families import Family, Heading, find_families
from chunkwright.outline.series import MINOR_RANK, Numbering
from chunkwright.outline.tiers import outermost
from chunkwright.outline.wording import BACK_MATTER, CHILDLESS, REFERENCES

# What each kind of evidence is worth, where two families contend.
RUN_IN = 6.0  # stands under any heading that has a line to itself
PREFIX = 5.0  # 3 over 3.1
STATED = 4.0
STRAY = 4.0  # against a look that one page alone has, such as a chart's title or a signature
LISTED = 3.0
INTERRUPTS = 3.0  # a series goes on after its subsections, and seldom after its own parent's end
LEADS = 3.0  # a heading directly over another is its parent
SIZE = 2.0
CONVENTION, LATIN_CONVENTION, DIVISION = 2.0, 1.0, 1.2
CAPITALS, BOLD, CENTRED, UPRIGHT, FIRST = 0.8, 0.7, 0.7, 0.7, 0.4
ALTERNATES = 0.7  # of two looks that take turns and are equally strong, the first encloses the other
PEERS = 0.65  # families within this of each other share a level
ENCLOSED = 7.0  # a family that loses to a third by this much is no peer of the top one
SAME_DEPTH = 2.5  # toward that, where the bookmarks or the contents put them side by side
NEARLY_AS_LARGE = 1.1
MOST_AFTER_REFERENCES = 2  # headings; where more follow, the references may be a chapter's own
DEEPEST = 9
MOST_CONTENDERS = 60


def nest(headings: Sequence[Heading], level: int = 1) -> None:
    stretches = [(list(headings), level)]
    while stretches:
        stretch, level = stretches.pop()
        top = set(_top_headings(stretch) if stretch and level < DEEPEST else stretch)
        starts = [at for at, heading in enumerate(stretch) if heading in top]
        if starts:
            stretches.append((stretch[: starts[0]], level))  # what stands before the first is under none
        for start, end in pairwise([*starts, len(stretch)]):
            stretch[start].candidate.level = level
            own_end = end
            # What follows such a heading on a new page is not its own.
            if CHILDLESS.fullmatch(stretch[start].candidate.text):
                own_end = next((at for at in range(start + 1, end) if stretch[at].candidate.after_break), end)
            stretches += (stretch[start + 1 : own_end], level + 1), (stretch[own_end:end], level)


def _top_headings(stretch: list[Heading]) -> list[Heading]:
    families = find_families(stretch)
    contenders = sorted(families, key=lambda family: -len(family.members))[:MOST_CONTENDERS]
    margins: dict[Family, dict[Family, float]] = {family: {} for family in contenders}
    for a, b in combinations(contenders, 2):
        margins[a][b] = _margin(a, b)
        margins[b][a] = -margins[a][b]
    best = max(contenders, key=lambda family: min(margins[family].values(), default=0.0))
    places = {heading.place for heading in stretch}
    others = [
        family
        for family, against in margins.items()
        if family is not best and all(against[rival] > -ENCLOSED for rival in against if rival is not best)
    ]
    peers = [(family, peer) for family in others for peer in _peers(family, best, places)]
    peers += [(family, peer) for family in others for peer in _begun_afresh(family, best, places)]
    top = set(best.members).union(
        peer
        for family, peer in peers
        if peer.candidate.stated or not any(f is not family and f.spans_over(peer) for f in contenders)
    )
    _add_siblings(top, stretch, margins)
    return _as_stated(stretch, [heading for family in families for heading in outermost(family, top)])


def _as_stated(stretch: list[Heading], top: list[Heading]) -> list[Heading]:
    """Bookmarks or styles decide where their top level has a size of its own, and one way of numbering."""
    level = min((h.candidate.stated for h in stretch if h.candidate.stated), default=0)
    outer = [h for h in stretch if h.candidate.stated == level]
    inner = {h for h in stretch if h.candidate.stated > level}
    sizes = {h.candidate.look.size for h in outer}
    numberings = (h.numbering for h in outer if not BACK_MATTER.match(h.candidate.text))
    ranks = {numbering.rank for numbering in numberings if numbering and numbering.length}
    if (
        not inner
        or len(sizes) > 1
        or len(ranks) > 1
        or min(sizes) <= max(h.candidate.look.size for h in inner)
    ):
        return top
    return outer + [h for h in top if h not in inner]


def _add_siblings(
    top: set[Heading], stretch: list[Heading], margins: dict[Family, dict[Family, float]]
) -> None:
    """An unnumbered heading encloses the next that is set like it only by way of a stronger one."""
    family_of = {member: family for family in margins for member in family.members}
    current = None
    for heading in stretch:
        family = family_of.get(heading)
        if heading in top:
            current = None if heading.numbering else family
        elif current and family is current:
            top.add(heading)
        elif current and family and (heading.numbering or margins[current][family] < -PEERS):
            current = None


def _peers(family: Family, best: Family, places: set[int]) -> list[Heading]:
    """Such as a preface, references or appendices beside numbered chapters."""
    outside = [member for member in family.members if not best.spans_over(member)]
    margin = _margin(best, family) - _order(best, family) - STRAY * (_is_stray(family) - _is_stray(best))
    is_numbered = family.first.numbering and best.first.numbering
    if not (is_numbered and _convention(best, family) > 0) and _depth_margin(best, family) == 0:
        if best.stated and margin < SAME_DEPTH + INTERRUPTS and not best.share_leading(family):
            return outside if is_numbered else family.members  # a series is not interrupted by its peer
        margin -= SAME_DEPTH * bool(best.listed)
    are_references = REFERENCES.fullmatch(family.first.candidate.text)
    if are_references and sum(place > family.first.place for place in places) <= MOST_AFTER_REFERENCES:
        return [] if family.stated > best.stated > 0 else outside
    if not best.spans:
        return outside if margin < PEERS and (family.is_childless or not _is_stray(family)) else []
    if not family.first.numbering:
        margin -= _convention(best, family)
    later = [member for member in outside if member.place > best.first.place]
    # A heading directly under another is its child, or that would be left empty.
    if margin < PEERS and len(outside) == len(family.members) and later and later[0].place - 1 not in places:
        return later
    is_smaller = best.first.look.size > NEARLY_AS_LARGE * family.first.look.size
    if family.first.numbering or family.stated > best.stated > 0:
        return []
    is_back_matter = CHILDLESS.fullmatch if is_smaller else BACK_MATTER.match
    return [m for m in later if m.candidate.is_heading and is_back_matter(m.candidate.text)]


def _begun_afresh(family: Family, best: Family, places: set[int]) -> list[Heading]:
    """Pieces bound together, such as an auditor's report and the statements, each take a new page."""
    if best.spans or best.stated or best.listed or not family.first.candidate.is_heading:
        return []
    scale = family.first.look.size / (best.first.look.size or 1)
    are_pieces = scale >= 1 and 2 * sum(m.candidate.after_break for m in best.members) >= len(best.members)
    is_as_large = scale > 1 or (family.first.is_stray and scale * NEARLY_AS_LARGE >= 1)
    first = [
        member
        for member in family.members
        if member.place - 1 not in places
        and ((are_pieces and member.candidate.after_break) or (is_as_large and member.opens_page))
    ]
    series = {member.series for member in first if member.series and member.series.members[0] == member.place}
    return [
        member for member in family.members if (member.series in series if member.series else member in first)
    ]


def _margin(a: Family, b: Family) -> float:
    """The evidence that `a` encloses `b`, less that for the reverse."""
    return (
        _depth_margin(a, b)
        + _look_margin(a, b)
        + _convention(a, b)
        + _order(a, b)
        + INTERRUPTS * (b.share_within(a) - a.share_within(b))
        + LEADS * (a.share_leading(b) - b.share_leading(a))
        + STRAY * (_is_stray(b) - _is_stray(a))
        + RUN_IN * (a.first.candidate.is_heading - b.first.candidate.is_heading)
    )


def _is_stray(family: Family) -> bool:
    return family.is_childless or (family.first.is_stray and not (family.stated or family.listed))


def _order(a: Family, b: Family) -> float:
    return FIRST * _sign(b.first.place - a.first.place)


def _depth_margin(a: Family, b: Family) -> float:
    """Bookmarks and contents that stop short of some depth name the headings above it."""
    return STATED * _sign((b.stated or DEEPEST) - (a.stated or DEEPEST)) + LISTED * _sign(
        (b.listed or DEEPEST) - (a.listed or DEEPEST)
    )


def _look_margin(a: Family, b: Family) -> float:
    ours, theirs = a.first.look, b.first.look
    margin = (
        SIZE * (_is_larger(a, b) - _is_larger(b, a))
        + BOLD * (ours.bold - theirs.bold)
        + CAPITALS * (ours.capitals - theirs.capitals)
        + CENTRED * (ours.centred - theirs.centred)
        - UPRIGHT * (ours.italic - theirs.italic)
    )
    differ = (ours.bold, ours.italic, ours.color) != (theirs.bold, theirs.italic, theirs.color)
    if abs(margin) < PEERS and differ and _alternate(a, b):
        return ALTERNATES * _sign(b.first.place - a.first.place)
    return margin


def _alternate(a: Family, b: Family) -> bool:
    if a.first.numbering or b.first.numbering or min(len(a.members), len(b.members)) < 2:
        return False
    return a.first.place < b.members[-1].place and b.first.place < a.members[-1].place


def _is_larger(a: Family, b: Family) -> bool:
    """Sizes on a scan are guesses, which count only where a family's members agree."""
    return a.first.look.size > b.first.look.size and a.small_size > b.first.look.size


def _convention(a: Family, b: Family) -> float:
    ours, theirs = a.first.numbering, b.first.numbering
    if not (ours and theirs):
        return DIVISION * (_is_division(ours) - _is_division(theirs))
    if (ours.prefix or theirs.prefix) and (prefixed := _is_prefix(a, b) - _is_prefix(b, a)):
        return PREFIX * prefixed
    outer, is_han = (
        min(ours.rank, theirs.rank),
        not (a.first.candidate.text + b.first.candidate.text).isascii(),
    )
    is_settled = outer <= Rank.ARTICLE or (is_han and outer < MINOR_RANK)
    return (CONVENTION if is_settled else LATIN_CONVENTION) * _sign(theirs.rank - ours.rank)


def _is_division(numbering: Numbering | None) -> bool:
    return numbering is not None and numbering.rank <= Rank.SECTION


def _is_prefix(a: Family, b: Family) -> bool:
    """Whether most of `b` extend the number of the member of `a` before them."""
    extending = 0
    for member in b.members:
        at = bisect_left(a.members, member.place, key=lambda heading: heading.place)
        if at and member.numbering and (outer := a.members[at - 1].numbering):
            extending += outer.rank < MINOR_RANK and member.numbering.prefix == (*outer.prefix, outer.value)
    return 2 * extending > len(b.members)


def _sign(difference: float) -> int:
    return (difference > 0) - (difference < 0)
