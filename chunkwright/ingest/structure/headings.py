"""Headings and their levels: as the styles state them, else as the whole document's evidence implies them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mode

from chunkwright.ingest.structure.heading_lines import closed_up, whole_headings, with_names_joined
from chunkwright.ingest.structure.heading_signs import (
    Labels,
    closing_parts,
    is_prose_in_heading_style,
    labelled_headings,
    line_labels,
    may_head,
    prominent_lines,
)
from chunkwright.ingest.structure.lines import StyledLine, is_sentence
from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.numbering import Rank
from chunkwright.outline import Candidate, Look, infer_outline
from chunkwright.outline.wording import is_in_capitals

_MOST_UNSTYLED = 2  # prominent lines to each styled heading; with more, styles are used only now and then
_FEWEST_PROVISIONS = 0.05  # of a law's lines; a report only quotes a few


def find_headings(lines: Sequence[StyledLine]) -> list[Block]:
    lines = with_names_joined([_unstyled_if_prose(line) for line in lines])
    labels = line_labels(lines)
    labelled = labelled_headings(lines, labels)
    lines = _with_even_divisions(lines, labels, labelled)
    return whole_headings(lines, _outlined(lines, _candidates(lines, labels, labelled)))


def stated_headings(lines: Sequence[StyledLine]) -> list[Block]:
    """Only those that the author marked. One in a box still ends with the box."""
    if not any(line.panel and line.block.level for line in lines):
        return [line.block for line in lines]
    candidates = [_candidate(line, bool(line.block.level), bool(line.block.level)) for line in lines]
    return list(_outlined(lines, candidates))


def _with_even_divisions(lines: list[StyledLine], labels: Labels, labelled: set[int]) -> list[StyledLine]:
    """Typists style only some chapters, or sections like chapters. Each rank takes its usual level."""
    ranks = {
        place: rank for place in labelled if (label := labels[place]) and (rank := label.rank) < Rank.ARTICLE
    }
    if not any(lines[place].block.level for place in ranks):
        return lines
    lines, level = list(lines), 0
    for rank in sorted(set(ranks.values())):
        places = [place for place in ranks if ranks[place] == rank]
        level = max(
            level + 1, mode([lines[place].block.level for place in places if lines[place].block.level] or [0])
        )
        for place in places:
            lines[place] = lines[place]._replace(
                block=replace(lines[place].block, kind="heading", level=level)
            )
    return lines


def _candidates(lines: Sequence[StyledLine], labels: Labels, labelled: set[int]) -> list[Candidate]:
    styled = {place for place, line in enumerate(lines) if line.block.level and may_head(line)}
    headings = styled | labelled
    articles = {place: label for place, label in enumerate(labels) if label and label.rank == Rank.ARTICLE}
    provisions = {place for place, label in articles.items() if is_sentence(label.rest)}
    # In a law, what is prominent but has no label is a notice or a signature.
    is_law = len(provisions) > max(1, len(articles) / 2, _FEWEST_PROVISIONS * len(lines))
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
        if is_law:  # its labels say all, and its type is often uneven
            candidate.look, candidate.lead = Look(), 0
    top = min((lines[place].block.level for place in styled), default=1)
    for place in closing_parts(lines, labels, headings):
        candidates[place].stated = top
    return candidates


def _candidate(line: StyledLine, is_heading: bool, is_prose: bool) -> Candidate:
    if not is_prose:
        return Candidate(line.block.text, is_prose=False, panel=line.panel)
    text = INLINE_MARK.sub("", line.block.text)
    text = closed_up(text) if is_heading else text
    look = line.look._replace(capitals=True) if is_in_capitals(text) else line.look
    lead = line.lead if line.lead and text.startswith(line.block.text[: line.lead]) else 0
    return Candidate(text, look, True, is_heading, lead, 0, line.block.level, line.listed or 0, line.panel)


def _outlined(lines: Sequence[StyledLine], candidates: list[Candidate]) -> Iterator[Block]:
    """Styled headings keep their levels, and the others fit in around them."""
    # A box that holds no text of its own is a banner over the text that follows.
    filled = {c.panel for c in candidates if c.panel and not c.is_heading}
    for candidate in candidates:
        if candidate.panel in filled:
            candidate.stated = 0
        else:
            candidate.panel = 0
    infer_outline(candidates)
    path: list[tuple[int, int]] = []  # of each open heading: its inferred level, and the one that it is given
    for line, candidate in zip(lines, candidates, strict=True):
        block = line.block
        if candidate.ends_level and (ended := _close(path, candidate.ends_level)):
            block = replace(block, ends_level=ended)
        if block.level and not candidate.panel:
            if candidate.level:
                path = [*(above for above in path if above[1] < block.level), (candidate.level, block.level)]
        elif candidate.level:
            sibling = _close(path, candidate.level)
            level = sibling or (path[-1][1] + 1 if path else 1)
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
