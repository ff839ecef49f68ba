"""Headings and their levels, from size, weight, spacing, numbering, and the file's outline and tags."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice, pairwise

from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.geometry import height, hull, width, x_overlap
from chunkwright.layout.headings.bookmarks import bookmarked_levels
from chunkwright.layout.headings.contents import Contents, read_contents
from chunkwright.layout.headings.detection import (
    is_bare_label,
    is_heading,
    labels_title,
    numbers_term,
    stands_beside,
)
from chunkwright.layout.headings.openings import mark_exhibits, with_title_joined
from chunkwright.layout.headings.placement import find_placements
from chunkwright.layout.headings.tags import state_tagged_levels, tagged_headings
from chunkwright.layout.panels import mark_chart_titles
from chunkwright.layout.parts import BodyType, PageLayout, PagePart
from chunkwright.layout.text import join_lines, starts_item
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.numbering import heading_label
from chunkwright.outline import Candidate, Look, infer_outline
from chunkwright.outline.candidates import Placement
from chunkwright.outline.inference import SAME_SIZE
from chunkwright.outline.series import numberings
from chunkwright.outline.wording import REFERENCES, is_in_capitals

NEXT_LINE = 0.6  # ems between the lines of one heading
TAGGED_LINE = 0.8  # the same, where a tag alone says that they are one
MOST_LINES = 4
NARROWEST_COLUMN = 12.0  # ems
LARGEST_SUBHEADING = 15.0  # points; the lines of a chapter's title are broken anywhere
SHORTEST_LIST = 3
FEWEST_ALIKE = 2
COVERS = 2  # pages
SHORT_PAGE = 0.8  # of its height; text that ends above this was ended by a page break
SAME_SIZE_ON_SCANS = 0.1
_ABSTRACT = re.compile(r"abstract\b|[【［\[]?摘\s*要", re.IGNORECASE)


def mark_headings(pages: Sequence[PageLayout], body: BodyType, outline: Sequence[OutlineEntry]) -> Contents:
    for page in pages:
        page.parts = _with_numbers_joined(page.parts)
    for page in pages[:COVERS]:
        page.parts = with_title_joined(page.parts, body.size)
    bookmarked = bookmarked_levels(pages, outline)
    flow = [part for page in pages for part in page.parts if part.kind not in ("image", "footnote")]
    places = {part: at for at, part in enumerate(flow)}
    named = tagged_headings(flow) | bookmarked.keys()
    cramped = []
    for page in pages:
        before = None
        for part in page.parts:
            if part.kind in ("paragraph", "caption") and REFERENCES.fullmatch(part.text):
                part.kind = "heading"  # in whatever type
            elif part.kind in ("paragraph", "list_item"):
                after = flow[places[part] + 1 : places[part] + 3]
                if part in named or is_heading(part, before, after, body):
                    part.kind = "heading"
                elif (
                    part.typography.lines == 1
                    and part.typography.style != body.style
                    and is_heading(part, None, after, body)
                ):
                    cramped.append(part)
            before = part
    _promote_alike(cramped, flow)
    for page in pages:
        page.parts = _whole_headings(page.parts, bookmarked)
        _demote_lists(page.parts)
    if pages:
        _demote_byline(pages[0].parts)
    mark_exhibits(pages)
    _set_levels(pages, bookmarked, contents := read_contents(pages), body.size)
    return contents


def _promote_alike(cramped: list[PagePart], flow: list[PagePart]) -> None:
    """Lines that lack only the space above them, in a type that is mostly that of headings."""
    headings = Counter(part.typography[:2] for part in flow if part.kind == "heading")
    others = Counter(part.typography[:2] for part in cramped)
    for part in cramped:
        look = part.typography[:2]
        if headings[look] >= max(FEWEST_ALIKE, others[look]):
            part.kind = "heading"


def _set_levels(
    pages: Sequence[PageLayout], bookmarked: dict[PagePart, int], contents: Contents, body_size: float
) -> None:
    mark_chart_titles(pages, body_size)
    candidates, placements = {}, find_placements(pages)
    labels = {b: a for page in pages for a, b in pairwise(page.parts) if labels_title(a, b)}
    for page in pages:
        for part in page.parts:
            if part.kind not in ("image", "footnote"):
                candidates[part] = candidate = _candidate(part, page, placements.get(part, Placement()))
                candidate.stated, candidate.listed = bookmarked.get(part, 0), contents.depths.get(part, 0)
                candidate.is_prose &= part not in contents.listing
                candidate.is_heading = candidate.is_prose and (
                    candidate.is_heading or part in contents.depths
                )
                if candidate.is_heading and part in labels and (label := candidates.pop(labels[part], None)):
                    candidate.text = f"{label.text.rstrip('.:')}. {candidate.text}"
    for before, page in pairwise(pages):
        is_short = (
            max((part.bottom for part in before.parts if part.kind != "footnote"), default=0)
            < SHORT_PAGE * before.height
        )
        if is_short and (first := next(filter(None, map(candidates.get, page.parts)), None)):
            first.after_break = True
    if not bookmarked:
        state_tagged_levels(candidates)
    is_scan = any(part.ocr is not None for part in candidates)
    infer_outline(list(candidates.values()), SAME_SIZE_ON_SCANS if is_scan else SAME_SIZE)
    for part, candidate in candidates.items():
        part.level, part.ends_level = candidate.level, candidate.ends_level
        if candidate.is_heading:
            part.kind = "heading"
        elif part.kind == "heading":
            part.kind = "paragraph"
        if candidate.level and not candidate.is_heading:
            part.lead = len(part.text) if candidate.lead == len(candidate.text) else candidate.lead
        if (over := labels.get(part)) and over not in candidates:
            over.kind, over.level = part.kind, part.level
            over.ends_level, part.ends_level = part.ends_level, 0


def _candidate(part: PagePart, page: PageLayout, placement: Placement) -> Candidate:
    typography, size = part.typography, part.typography.size
    is_prose = part.kind in ("heading", "paragraph", "list_item") and not (
        typography.entry or typography.sideways
    )
    if not is_prose:
        return Candidate(part.text, is_prose=False, page=page.number, panel=part.panel)
    text = INLINE_MARK.sub("", part.text)
    look = Look(
        size,
        typography.style.bold,
        typography.style.italic,
        capitals=typography.small_capitals or is_in_capitals(text),
        centred=placement.centred,
        color=typography.style.color,
    )
    return Candidate(
        text,
        look,
        True,
        part.kind == "heading",
        _lead_length(part),
        page.number,
        panel=part.panel,
        placement=placement,
    )


def _lead_length(part: PagePart) -> int:
    """The lead is known without its spaces."""
    lead = part.typography.lead
    if not (lead and part.text.replace(" ", "").startswith(lead)):
        return 0
    return next(
        islice((end for end, letter in enumerate(part.text, 1) if letter != " "), len(lead) - 1, None)
    )


def _demote_byline(parts: list[PagePart]) -> None:
    """The names between a paper's title and its abstract are set large, but head nothing."""
    abstract = next((at for at, part in enumerate(parts) if _ABSTRACT.match(part.text)), 0)
    if title := title_among(parts[:abstract]):
        for part in parts[:abstract]:
            if part.kind == "heading" and part.typography.size != title.typography.size:
                part.kind = "paragraph"


def title_among(parts: list[PagePart]) -> PagePart | None:
    """The largest heading, but that a single word is more often a journal's or a company's logo."""
    headings = [part for part in parts if part.kind == "heading"]
    phrases = [part for part in headings if " " in part.text or not part.text.isascii()]
    return max(phrases or headings, key=lambda part: part.typography.size, default=None)


def _demote_lists(parts: list[PagePart]) -> None:
    """Headings of one kind with nothing under them are a list."""
    for (are_headings, *_), members in groupby(parts, key=_heading_style):
        if are_headings and len(run := list(members)) >= SHORTEST_LIST:
            for part in run:
                part.kind = "list_item" if starts_item(part.text) else "paragraph"


def _heading_style(part: PagePart) -> tuple[object, ...]:
    if part.kind != "heading":
        return (False,)
    label = heading_label(part.text)
    return True, part.typography.size, part.typography.style, label and label.rank


def _with_numbers_joined(parts: list[PagePart]) -> list[PagePart]:
    """Standards set a term's number on a line of its own, above the term, and an annex's likewise."""
    whole: list[PagePart] = []
    for part in parts:
        if whole and numbers_term(last := whole[-1], part):
            part.text = f"{last.text} {part.text}"
            part.x0, part.top, part.x1, part.bottom = hull([whole.pop(), part])
        whole.append(part)
    return whole


def _whole_headings(parts: list[PagePart], bookmarked: dict[PagePart, int]) -> list[PagePart]:
    """A heading's lines are broken by hand, and its number may stand alone above it."""
    whole: list[PagePart] = []
    for part in parts:
        last = whole[-1] if whole else None
        if last and part.kind == "heading" and stands_beside(last, part):
            part.text = f"{last.text} {part.text}"
            part.x0, part.top, part.x1, part.bottom = hull([whole.pop(), part])
        elif last and part.kind == "heading" and last.typography.lines and x_overlap(last, part) > 0:
            numbers_it = is_bare_label(last, part)
            if numbers_it:
                last.kind = "heading"
            if last.kind == "heading" and part not in bookmarked and _carries_on(last, part, numbers_it):
                last.text = f"{last.text} {part.text}" if numbers_it else join_lines([last.text, part.text])
                last.x0, last.top, last.x1, last.bottom = hull([last, part])
                last.typography = last.typography._replace(
                    lines=last.typography.lines + part.typography.lines
                )
                continue
        whole.append(part)
    return whole


def _carries_on(upper: PagePart, lower: PagePart, numbers_it: bool) -> bool:
    a, b = upper.typography, lower.typography
    # A line's style is that of most of its words, which a name in italics can tip.
    tipped = (a.part_italic or b.part_italic) and (a.style.bold, a.style.color) == (
        b.style.bold,
        b.style.color,
    )
    is_ruled_off = (upper.decoration, lower.decoration) == ("", "rule") and not any(numberings(upper.text))
    alike = a.size == b.size and (a.style == b.style or tipped)
    if upper.role != lower.role and upper.role[:1] == lower.role[:1] == "H":
        return False
    if (
        upper.role
        and upper.role == lower.role
        and 0 < lower.top - upper.top < height(upper) + TAGGED_LINE * b.size
    ):
        return not heading_label(lower.text)
    return (
        (alike or (numbers_it and a.style.bold == b.style.bold and abs(a.size - b.size) < 0.15 * b.size))
        and upper.top
        < lower.top
        < upper.bottom + NEXT_LINE * b.size * (2 if numbers_it or is_ruled_off else 1)
        and a.lines + b.lines <= MOST_LINES
        and not (heading_label(lower.text) or any(n.stop != " " for n in numberings(lower.text)))
        and (numbers_it or not any(n.stop != " " for n in numberings(upper.text)) or _may_wrap(upper, lower))
    )


def _may_wrap(upper: PagePart, lower: PagePart) -> bool:
    """Under a numbered heading, a line in its type is otherwise a heading of its own."""
    size = upper.typography.size
    is_centred = abs(upper.x0 + upper.x1 - lower.x0 - lower.x1) < 2 * size
    is_large = size > LARGEST_SUBHEADING
    return is_centred or is_large or width(upper) > max(0.95 * width(lower), NARROWEST_COLUMN * size)
