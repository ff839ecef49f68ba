"""Lines that do not look like headings, and are shown to be so by the lines that they go with."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.model.han import latin_length
from chunkwright.model.numbering import Rank
from chunkwright.outline.candidates import Candidate, Decoration
from chunkwright.outline.series import MINOR_RANK, NumberedSeries, Numbering
from chunkwright.outline.wording import is_title_like, letters

SOME, MOST = 1 / 3, 2 / 3  # of a series' members
LEAST_TEXT = 50  # characters under a heading that only its number marks
LONGEST_LEAD = 80
FEWEST_ALIKE, APART = 3, 0.9  # headings in one type, and ems above another
LONGEST_SENTENCE, FEWEST_SENTENCES = 500, 3
MOST_REPEATS = 2  # more, and it is a label such as "Note:" or "Answer:"
_FIRST_CLAUSE = re.compile(r"[^，。；：,;:]+?(?:[：:。]|\.(?= |$))")
_ADMONITION = re.compile(
    r"(?:notes?|warning|caution|important|tip|sources?|key ?words?|注意?|说明|提示|关键词)$"
)


def promote_numbered(candidates: Sequence[Candidate], found: Sequence[NumberedSeries]) -> list[Candidate]:
    """Returns the minor ones, such as a plain `(1)`, which name a section and yet remain items of a list."""
    minor: list[Candidate] = []
    numbers: set[tuple[int, ...]] = set()  # of the headings so far, for 3.2.1 to know 3.2 by
    for series in found:
        first = series.numberings[0]
        members = [candidates[at] for at in series.members]
        headings = [member for member in members if member.is_heading]
        titles = [member for member in members if member.is_heading or is_title_like(member.text)]
        is_chinese_article = first.scheme == f"rank {Rank.ARTICLE}" and not members[0].text.isascii()
        if is_chinese_article and len(titles) < MOST * len(members):
            continue  # in a law the label is followed by the article's text, and in a contract by a title
        if len(headings) >= SOME * len(members) and len(members) > 1:
            looks = {heading.look[:2] for heading in headings}
            titles = [title for title in titles if len(headings) > 1 or title.look[:2] in looks]
        elif not _head_their_text(candidates, series, titles, first.prefix in numbers):
            titles = headings
        elif first.rank >= MINOR_RANK or first.scheme == "1":
            minor += [title for title in titles if not title.is_heading]
        for title in titles:
            title.is_heading = True
        marked = sum(member.is_heading or _has_lead(member, first.length) for member in members)
        if len(members) > 1 and not is_chinese_article and marked >= MOST * len(members):
            for member, numbering in zip(members, series.numberings, strict=True):
                if not member.is_heading:
                    member.lead, member.level = _lead(member, numbering), 1
        numbers.update(
            (*n.prefix, int(n.value)) for m, n in zip(members, series.numberings, strict=True) if m.is_heading
        )
    return minor


def fill_gaps(candidates: Sequence[Candidate], found: Sequence[NumberedSeries]) -> None:
    """OCR drops a number that stands apart from its title. A lone like heading in the gap is that member."""
    numbered = {at for series in found for at in series.members}
    for series in found:
        for index in reversed(range(1, len(series.members))):
            (start, end), (before, after) = (
                series.members[index - 1 : index + 1],
                series.numberings[index - 1 : index + 1],
            )
            if after.value - before.value != 2 or not (
                candidates[start].is_heading and candidates[end].is_heading
            ):
                continue
            looks = {candidates[start].look, candidates[end].look}
            alike = [
                at
                for at in range(start + 1, end)
                if at not in numbered and candidates[at].is_heading and candidates[at].look in looks
            ]
            if len(alike) == 1:
                series.members.insert(index, *alike)
                series.numberings.insert(index, before._replace(value=before.value + 1, length=0))
                numbered.update(alike)


def number_chapters(candidates: Sequence[Candidate], found: list[NumberedSeries]) -> None:
    """The larger headings over 3.1 and over 4.1 are 3 and 4, whether or not they say so."""
    numbered = {at for series in found for at in series.members}
    chapters, start = NumberedSeries(), 0
    for series in found:
        first, section = series.numberings[0], candidates[series.members[0]]
        if len(first.prefix) == first.value == 1 and section.is_heading:
            above = reversed(range(start, start := series.members[0]))
            size = section.look.size
            larger = (i for i in above if candidates[i].is_heading and candidates[i].look.size > size)
            if (at := next(larger, None)) is not None and at not in numbered:
                chapters.members.append(at)
                chapters.numberings.append(Numbering("1", Rank.DECIMAL, first.prefix[0], 0))
    if len(chapters.members) > 1 and len({candidates[at].look.size for at in chapters.members}) == 1:
        found.append(chapters)


def _head_their_text(
    candidates: Sequence[Candidate], series: NumberedSeries, titles: list[Candidate], has_parent: bool
) -> bool:
    """The items of a list follow one another, and headings have text between them."""
    if len(titles) < MOST * len(series.members):
        return False
    if len(series.members) == 1:
        return has_parent
    # Steps are numbered in digits, and seldom in Han numerals.
    least = 1 if series.numberings[0].scheme.startswith("rank") or has_parent else LEAST_TEXT
    filled = sum(_has_text(candidates[a + 1 : b], least) for a, b in pairwise(series.members))
    return filled >= (SOME if has_parent else MOST) * (len(series.members) - 1)


def _has_text(between: Sequence[Candidate], least: int) -> bool:
    return len(between) > 3 or sum(latin_length(c.text) if c.is_prose else least for c in between) >= least


def _has_lead(candidate: Candidate, label_length: int = 0) -> bool:
    lead = candidate.text[: candidate.lead]
    return (
        len(lead) > label_length + 2
        and latin_length(lead) <= LONGEST_LEAD
        and is_title_like(lead.rstrip(".。"))
    )


def _lead(member: Candidate, numbering: Numbering) -> int:
    """With no title, its number names the section, so that its text is not filed under the one before."""
    if _has_lead(member, numbering.length):
        return member.lead
    clause = _FIRST_CLAUSE.match(member.text, numbering.length)
    return clause.end() if clause and latin_length(clause[0]) <= LONGEST_LEAD else numbering.length


def promote_leads(candidates: Sequence[Candidate]) -> None:
    """Run-in headings: a few bold words that open a paragraph, where others near it open so too."""
    runs: list[list[Candidate]] = [[]]
    for candidate in candidates:
        if candidate.is_heading:
            runs.append([])
        elif candidate.is_prose and not candidate.level and _has_lead(candidate) and _is_run_in(candidate):
            runs[-1].append(candidate)
    repeats = Counter(letters(candidate.wording) for run in runs for candidate in run)
    for run in runs:
        distinct = [candidate for candidate in run if repeats[letters(candidate.wording)] <= MOST_REPEATS]
        for candidate in distinct if len(distinct) > 1 else ():
            candidate.level = 1


def _is_run_in(candidate: Candidate) -> bool:
    """A bold term that is its sentence's subject is none, nor is a form's label before its value."""
    lead, rest = candidate.wording, candidate.text[candidate.lead :].lstrip()
    is_closed = lead[-1] in ".:：。?" or rest[:1] in ".:：。—–" or rest[:1].isupper()
    is_worded = lead[0].isalpha() and not lead[0].islower() and not _ADMONITION.match(letters(lead))
    return is_closed and is_worded and latin_length(rest) > 2 * LEAST_TEXT


def promote_openers(candidates: Sequence[Candidate]) -> None:
    """A line that is set like the heading directly under it is one too, after a page break or a sentence."""
    for before, (candidate, following) in zip(
        [Candidate(""), *candidates], pairwise(candidates), strict=False
    ):
        if candidate.is_prose and following.is_heading and not candidate.is_heading:
            is_alike = candidate.look.bold and candidate.look[:2] == following.look[:2]
            is_apart = before.is_heading or candidate.placement.decoration or not is_title_like(before.text)
            is_pair = following.placement.under_like and is_apart
            candidate.is_heading = bool(
                is_alike and (candidate.after_break or is_pair) and is_title_like(candidate.text)
            )


def promote_lower_case(candidates: Sequence[Candidate]) -> None:
    """A heading may open with the name of a command, and is then known by the type of the others."""
    looks = Counter(c.look for c in candidates if c.is_heading and c.look.bold)
    for line, text in pairwise(candidates):
        if looks[line.look] >= FEWEST_ALIKE and line.text[:1].islower() and not text.look.bold:
            is_apart = (line.placement.space or 0) > APART
            line.is_heading |= is_apart and not line.lead and is_title_like(line.text)


def promote_underlined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Such lines in the text's own type are minor headings. A link has a colour of its own."""
    lines = [
        line
        for line, text in pairwise(candidates)
        if line.placement.decoration == Decoration.UNDERLINE
        and not (line.is_heading or line.level or line.text[0].islower())
        and line.look.color == text.look.color
        and is_title_like(line.text)
        and not is_title_like(text.text)
    ]
    for line in lines if len(lines) > 1 else ():
        line.is_heading = True
    return [line for line in lines if line.is_heading]


def promote_sentences(candidates: Sequence[Candidate]) -> None:
    """Where bold sentences head sections, as the risks in an annual report do, so do the longest of them."""
    sentences = Counter(c.look for c in candidates if c.is_heading and c.look.bold and c.text.endswith("."))
    for candidate, following in pairwise(candidates if sentences else ()):
        if sentences[candidate.look] >= FEWEST_SENTENCES and candidate.is_prose and not candidate.lead:
            is_sentence = candidate.text.endswith(".") and len(candidate.text) <= LONGEST_SENTENCE
            candidate.is_heading |= is_sentence and candidate.text[0].isupper() and not following.look.bold
