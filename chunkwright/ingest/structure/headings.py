"""Headings and their levels: as the styles state them, else as the whole document's evidence implies them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chunkwright.ingest.structure.heading_signs import (
    ANNEX,
    Labels,
    is_prose_in_heading_style,
    labelled_headings,
    line_labels,
    may_head,
    prominent_lines,
)
from chunkwright.ingest.structure.lines import StyledLine, is_sentence, is_short_line
from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.han import HAN_RANGE
from chunkwright.model.numbering import Rank
from chunkwright.outline import Candidate, Look, infer_outline
from chunkwright.outline.series import numberings
from chunkwright.outline.wording import is_in_capitals

_MOST_UNSTYLED = (
    2  # prominent lines to each styled heading; with more, the author used styles only now and then
)
# Short Chinese headings are spaced out to look wider: 总　　则.
_SPACED_OUT = re.compile(rf"(?<!\S)[{HAN_RANGE}](?:\s+[{HAN_RANGE}])+(?!\S)")
_NO_HEADING = Look()


def find_headings(lines: Sequence[StyledLine]) -> list[Block]:
    lines = _with_names_joined([_unstyled_if_prose(line) for line in lines])
    labels = line_labels(lines)
    # Typists are careless with the styles of chapters and sections, whose labels say more.
    fixed = {
        place
        for place, (line, label) in enumerate(zip(lines, labels, strict=True))
        if line.block.level and not (label and label.rank < Rank.ARTICLE)
    }
    blocks = _outlined(lines, _candidates(lines, labels), fixed)
    return [
        _tidied(block) if block.kind == "heading" and may_head(line) else block
        for line, block in zip(lines, blocks, strict=True)
    ]


def stated_headings(lines: Sequence[StyledLine]) -> list[Block]:
    """Only those that the author marked. One in a box still ends with the box."""
    if not any(line.panel and line.block.level for line in lines):
        return [line.block for line in lines]
    places = {place for place, line in enumerate(lines) if line.block.level}
    candidates = [_candidate(line, place in places, place in places) for place, line in enumerate(lines)]
    return list(_outlined(lines, candidates, places))


def _candidates(lines: Sequence[StyledLine], labels: Labels) -> list[Candidate]:
    styled = {place for place, line in enumerate(lines) if line.block.level and may_head(line)}
    headings = styled | labelled_headings(lines, labels)
    articles = {place: label for place, label in enumerate(labels) if label and label.rank == Rank.ARTICLE}
    provisions = {place for place, label in articles.items() if is_sentence(label.rest)}
    # In a law, what is prominent but has no label is a notice or a signature.
    is_law = 2 * len(provisions) > len(articles)
    prominent = set() if is_law else prominent_lines(lines)
    has_styles = len(styled) > 1 and len(prominent) <= _MOST_UNSTYLED * len(styled)
    if not has_styles:
        headings |= prominent | {place for place, line in enumerate(lines) if line.listed is not None}
    candidates, in_provision = [], False
    for place, line in enumerate(lines):
        is_heading = place in headings and may_head(line)
        if is_heading or place in articles:
            in_provision = is_law and not is_heading
        is_open = not (has_styles or in_provision) and may_head(line)
        candidates.append(
            candidate := _candidate(
                line, is_heading, is_heading or is_open or (place in articles and not is_law)
            )
        )
        if is_law and (labels[place] or not line.block.level):
            candidate.look, candidate.stated, candidate.lead = _NO_HEADING, 0, 0
    return candidates


def _candidate(line: StyledLine, is_heading: bool, is_prose: bool) -> Candidate:
    if not is_prose:
        return Candidate(line.block.text, is_prose=False, panel=line.panel)
    text = INLINE_MARK.sub("", line.block.text)
    text = _closed_up(text) if is_heading else text
    look = line.look._replace(capitals=True) if is_in_capitals(text) else line.look
    lead = line.lead if text.startswith(line.block.text[: line.lead]) else 0
    return Candidate(text, look, True, is_heading, lead, 0, line.block.level, line.listed or 0, line.panel)


def _outlined(lines: Sequence[StyledLine], candidates: list[Candidate], fixed: set[int]) -> Iterator[Block]:
    """The headings at `fixed` keep their levels, and the others fit in around them."""
    # A box that holds no text of its own is a banner over the text that follows.
    filled = {c.panel for c in candidates if c.panel and not c.is_heading}
    for candidate in candidates:
        if candidate.panel in filled:
            candidate.stated = 0
        else:
            candidate.panel = 0
    infer_outline(candidates)
    path: list[tuple[int, int]] = []  # of each open heading: its inferred level, and the one that it is given
    for place, (line, candidate) in enumerate(zip(lines, candidates, strict=True)):
        block = line.block
        if candidate.ends_level and (ended := _close(path, candidate.ends_level)):
            block = replace(block, ends_level=ended)
        if place in fixed and not candidate.panel:
            if candidate.level:
                path = [*(above for above in path if above[1] < block.level), (candidate.level, block.level)]
        elif candidate.level:
            sibling = _close(path, candidate.level)
            level = sibling or max(path[-1][1] + 1 if path else 1, candidate.stated)
            path.append((candidate.level, level))
            if candidate.is_heading:
                block = replace(block, kind="heading", level=level)
            else:
                is_whole = candidate.lead == len(candidate.text)
                block = replace(block, level=level, lead=len(block.text) if is_whole else candidate.lead)
        yield block


def _close(path: list[tuple[int, int]], inferred_level: int) -> int:
    """Returns the level given to the outermost heading that ends, if any does."""
    given = 0
    while path and path[-1][0] >= inferred_level:
        given = path.pop()[1]
    return given


def _unstyled_if_prose(line: StyledLine) -> StyledLine:
    if line.block.level and may_head(line) and is_prose_in_heading_style(line.block):
        return line._replace(block=replace(line.block, kind="paragraph", level=0))
    return line


def _with_names_joined(lines: Sequence[StyledLine]) -> list[StyledLine]:
    """A label alone on its line, such as ARTICLE I or 附件1, takes in the name set under it."""
    joined: list[StyledLine] = []
    for line in lines:
        if joined and _is_name(line) and _is_bare_label(above := joined[-1]):
            block = replace(above.block, text=f"{above.block.text} {line.block.text}")
            joined[-1] = above._replace(
                block=block, style="annex" if ANNEX.fullmatch(above.block.text) else above.style
            )
        else:
            joined.append(line)
    return joined


def _is_name(line: StyledLine) -> bool:
    block = line.block
    if not (line.look.centred or line.look.bold) or block.kind != "paragraph" or not may_head(line):
        return False
    return (
        is_short_line(block)
        and not is_sentence(block.text)
        and not any(n.stop != " " for n in numberings(block.text))
    )


def _is_bare_label(line: StyledLine) -> bool:
    text = line.block.text
    if not is_short_line(line.block) or not may_head(line):
        return False
    is_division = any(n.rank <= Rank.ARTICLE and n.length == len(text) for n in numberings(text))
    return is_division or bool(ANNEX.fullmatch(text))


def _tidied(heading: Block) -> Block:
    return replace(heading, text=_closed_up(heading.text))


def _closed_up(text: str) -> str:
    return " ".join(_SPACED_OUT.sub(lambda spaced: "".join(spaced[0].split()), text).split())
