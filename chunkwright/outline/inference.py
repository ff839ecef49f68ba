"""The steps from evidence to levels, and the headings that stand outside the tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from chunkwright.model.han import latin_length
from chunkwright.outline.candidates import Candidate, Look
from chunkwright.outline.families import Heading
from chunkwright.outline.looks import round_sizes, settle_capitals, settle_weights
from chunkwright.outline.nesting import nest
from chunkwright.outline.promotion import (
    fill_gaps,
    number_chapters,
    promote_leads,
    promote_lower_case,
    promote_numbered,
    promote_openers,
    promote_sentences,
    promote_underlined,
)
from chunkwright.outline.series import NumberedSeries, find_series
from chunkwright.outline.tiers import mark_tiers
from chunkwright.outline.wording import CALLOUT, CONTINUED, EXHIBIT, is_contents_title, is_title_like, letters

SAME_SIZE = 0.04
FEWEST_PAGES_WITH_COVER = 4
MOST_ON_COVER = 600  # characters of sentences
FRONT_SHARE = 0.25  # of the blocks; contents that come later are a chapter's own
MOST_LISTED = 0.6  # of one look's headings; the rest were missed, and lie as deep
_WORD_OR_INITIAL = re.compile(r"[AI] |[A-Z]\. [a-z]")  # as in "A Short Guide" and "E. coli"


def infer_outline(candidates: Sequence[Candidate], same_size: float = SAME_SIZE) -> None:
    """Gives each heading its level. Sizes within `same_size` of each other count as one."""
    if not candidates:
        return
    round_sizes(candidates, same_size)
    continuations = _take_continuations(candidates)
    found = find_series(candidates)
    minor = promote_numbered(candidates, found)
    fill_gaps(candidates, found)
    promote_leads(candidates)
    promote_lower_case(candidates)
    promote_openers(candidates)
    promote_sentences(candidates)
    minor += promote_underlined(candidates)
    _box_callouts(candidates)
    settle_capitals(candidates)
    settle_weights(candidates)
    number_chapters(candidates, found)
    headings = _headings(candidates, found)
    for group in _by_look(headings):
        _fill_in_depths([h.candidate for h in group if not (h.numbering or _stands_apart(h))])
        _mark_strays(group, candidates, headings)
        if group[0].candidate.is_heading:
            mark_tiers([h for h in group if not (h.numbering or h.look.centred or _stands_apart(h))])
    contents = _front_contents(candidates, headings)
    exhibits = {at for at, h in headings.items() if h.opens_page and EXHIBIT.fullmatch(h.candidate.text)}
    starts = sorted(
        {
            0,
            _after_cover(candidates, headings),
            *_after_title_pages(candidates[:contents]),
            contents,
            *exhibits,
        }
    )
    for start, end in pairwise([*starts, len(candidates)]):
        own = [
            heading for at, heading in headings.items() if start <= at < end and not _stands_apart(heading)
        ]
        if start in exhibits:
            candidates[start].level = 1
            nest([heading for heading in own if heading.place != start], 2)
        else:
            nest(own)
        candidates[start].ends_level = int(start > 0)
    if any(map(_stands_apart, headings.values())):
        _nest_asides(candidates, headings)
    _resume(candidates, continuations)
    for candidate in minor:
        candidate.is_heading, candidate.lead = False, len(candidate.text)


def _box_callouts(candidates: Sequence[Candidate]) -> None:
    """A label such as "Warning" heads the one block after it, framed or not."""
    for number, (label, text) in enumerate(pairwise(candidates), len(candidates)):
        if label.is_heading and not (label.panel or text.is_heading) and CALLOUT.fullmatch(label.text):
            label.panel = text.panel = text.panel or number


def _headings(candidates: Sequence[Candidate], found: list[NumberedSeries]) -> dict[int, Heading]:
    headings = {
        at: Heading(c, at, c.look if c.is_heading else Look())
        for at, c in enumerate(candidates)
        if c.is_heading or c.level
    }
    for each in headings.values():
        each.opens_page = candidates[each.place - 1].page < each.candidate.page
    for series in found:
        if len(series.members) == 1 and _WORD_OR_INITIAL.match(candidates[series.members[0]].text):
            continue
        looks = Counter(headings[at].look for at in series.members if at in headings).most_common(1)
        for at, numbering in zip(series.members, series.numberings, strict=True):
            if heading := headings.get(at):
                heading.series, heading.numbering, heading.look = series, numbering, looks[0][0]
    return headings


def _by_look(headings: dict[int, Heading]) -> list[list[Heading]]:
    groups: dict[tuple[Look, bool], list[Heading]] = defaultdict(list)
    for heading in headings.values():
        groups[heading.look._replace(centred=False), heading.candidate.is_heading].append(heading)
    return list(groups.values())


def _fill_in_depths(alike: list[Candidate]) -> None:
    for evidence in ("stated", "listed"):
        depths = Counter(filter(None, (getattr(candidate, evidence) for candidate in alike)))
        if len(depths) == 1 and depths.total() >= MOST_LISTED * len(alike):
            for candidate in alike:
                setattr(candidate, evidence, *depths)


def _mark_strays(alike: list[Heading], candidates: Sequence[Candidate], headings: dict[int, Heading]) -> None:
    """In a short document one page may hold a whole level, and the first heading all the rest."""
    if candidates[-1].page >= FEWEST_PAGES_WITH_COVER:
        is_stray = alike[0].candidate.page == alike[-1].candidate.page
    else:
        is_stray = len(alike) == 1 and alike[0].place != next(iter(headings))
    for heading in alike:
        heading.is_stray = is_stray and not heading.numbering


def _after_cover(candidates: Sequence[Candidate], headings: dict[int, Heading]) -> int:
    """On a first page that has running text too, the cover is the lines in types of their own."""
    if candidates[-1].page < FEWEST_PAGES_WITH_COVER or candidates[0].page != 1:
        return 0
    end = next(at for at, candidate in enumerate(candidates) if candidate.page != 1)
    is_full = _has_running_text(candidates[:end])
    for at, heading in headings.items():
        is_repeated = end in headings and headings[end].look == heading.look and at < end - 1
        if at < end and not heading.is_stray and (is_full or is_repeated or heading.numbering):
            return at
    return end


def _after_title_pages(front: Sequence[Candidate]) -> Iterator[int]:
    """Before the contents, a page with no running text is one more cover."""
    end = 0
    for number, group in groupby(front, key=lambda candidate: candidate.page):
        end += len(page := list(group))
        if number > 1 and not _has_running_text(page):
            yield end


def _has_running_text(page: Sequence[Candidate]) -> bool:
    texts = [candidate.text for candidate in page if candidate.is_prose and not candidate.is_heading]
    return sum(latin_length(text) for text in texts if not is_title_like(text)) > MOST_ON_COVER


def _front_contents(candidates: Sequence[Candidate], headings: dict[int, Heading]) -> int:
    at = next((at for at, heading in headings.items() if is_contents_title(heading.candidate.text)), 0)
    runs_past = any(h.series and h.series.members[-1] > at for h in headings.values() if h.place < at)
    return at if at <= FRONT_SHARE * len(candidates) and not runs_past else 0


def _is_in_series(heading: Heading) -> bool:
    return bool(heading.series and len(heading.series.members) > 1)


def _stands_apart(heading: Heading) -> bool:
    candidate = heading.candidate
    is_boxed = candidate.panel and not (_is_in_series(heading) or candidate.stated or candidate.listed)
    return bool(is_boxed or is_contents_title(candidate.text))


def _nest_asides(candidates: Sequence[Candidate], headings: dict[int, Heading]) -> None:
    """A box's headings end with the box, and that of the contents with its entries."""
    depth = 0
    for box, places in groupby(range(len(candidates)), key=lambda at: _box(candidates[at])):
        aside: list[Heading] = []
        for at in places:
            candidate, heading = candidates[at], headings.get(at)
            is_in_tree = heading and not _stands_apart(heading)
            if is_in_tree or 0 < candidate.ends_level <= depth:
                nest(aside, depth + 1)
                aside, depth = [], candidate.level if is_in_tree else candidate.ends_level - 1
            if heading and not is_in_tree and box:
                aside.append(heading)
            elif heading and not is_in_tree:
                candidate.level = depth + 1
                _end_before(candidates, _after_contents(candidates, at), depth + 1)
        if aside:
            nest(aside, depth + 1)
            _end_before(candidates, at + 1, depth + 1)


def _box(candidate: Candidate) -> tuple[int, int] | None:
    return (candidate.page, candidate.panel) if candidate.panel else None


def _after_contents(candidates: Sequence[Candidate], title: int) -> int:
    for at in range(title + 1, len(candidates)):
        candidate = candidates[at]
        if candidate.is_prose and (
            candidate.is_heading or candidate.level or not is_title_like(candidate.text)
        ):
            return at
    return len(candidates)


def _end_before(candidates: Sequence[Candidate], at: int, level: int) -> None:
    if at < len(candidates):
        candidates[at].ends_level = min(candidates[at].ends_level or level, level)


def _take_continuations(candidates: Sequence[Candidate]) -> dict[Candidate, Candidate]:
    """Each heading that says "(continued)", with the one that it continues."""
    seen: dict[str, Candidate] = {}
    continuations = {}
    for candidate in candidates:
        if candidate.is_prose and (candidate.is_heading or is_title_like(candidate.text)):
            stem, is_continued = CONTINUED.subn("", candidate.text)
            if is_continued and letters(stem) in seen:
                continuations[candidate] = seen[letters(stem)]
                candidate.is_prose = candidate.is_heading = False
            else:
                seen[letters(stem)] = candidate
    return continuations


def _resume(candidates: Sequence[Candidate], continuations: dict[Candidate, Candidate]) -> None:
    """Such a heading is one only where another section has come between."""
    path: list[Candidate] = []
    for candidate in candidates if continuations else ():
        if candidate.ends_level:
            del path[candidate.ends_level - 1 :]
        if (begun := continuations.get(candidate)) and begun.level and begun not in path:
            candidate.is_heading, candidate.level = True, begun.level
        if candidate.level:
            path[candidate.level - 1 :] = [begun or candidate]
            candidate.level = len(path)
