"""A draft too small to be cited alone joins a neighbour, under the headings that the two share.

The headings that they do not share go into the text, each above its own lines.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.packing import DraftChunk
from chunkwright.chunking.sections import PositionedBlock, Step
from chunkwright.chunking.table_captions import copied_lead_in
from chunkwright.model.blocks import Box
from chunkwright.model.han import CJK_LETTER_RANGE
from chunkwright.model.trim import without_grid

FEWEST_WORDS = 12  # a Han character counts as one
TOP_HEADINGS = 2  # these say most about a passage, so they are the last to leave its section

_WORD = re.compile(rf"[{CJK_LETTER_RANGE}]|[^\W{CJK_LETTER_RANGE}][^\s{CJK_LETTER_RANGE}]*")

Budgets = Callable[[tuple[str, ...]], Budget]


class PlacedDraft(NamedTuple):
    steps: tuple[Step, ...]
    draft: DraftChunk
    images: tuple[str, ...] = ()

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps)


class _Member(NamedTuple):
    passage: PlacedDraft
    shared: int  # steps that the passage before it has too


class _Group(NamedTuple):
    members: tuple[_Member, ...]
    whole: PlacedDraft


def without_crumbs(passages: Sequence[PlacedDraft], budgets: Budgets) -> list[PlacedDraft]:
    shared = [0, *(_shared(before.steps, after.steps) for before, after in pairwise(passages))]
    groups = [_Group((_Member(each, depth),), each) for each, depth in zip(passages, shared, strict=False)]
    return [group.whole for group in _join_neighbours(_join_small_siblings(groups, budgets), budgets)]


def _join_small_siblings(groups: Sequence[_Group], budgets: Budgets) -> list[_Group]:
    """Crumbs in a row go together first, so that the passages beside them can stay as they are."""
    done: list[_Group] = []
    for run in _small_siblings(groups, budgets):
        joined = _joined(run, budgets) if len(run) > 1 else None
        done += [joined] if joined else run
    return done


def _small_siblings(groups: Sequence[_Group], budgets: Budgets) -> Iterator[list[_Group]]:
    """Every other group comes alone."""
    start = 0
    while start < len(groups):
        run = [groups[start]]
        depth = deepest = len(run[0].whole.steps)
        spent = 0
        while start + len(run) < len(groups) and _is_crumb(run[-1].whole.draft):
            group = groups[start + len(run)]
            depth, deepest = min(depth, group.members[0].shared), max(deepest, len(group.whole.steps))
            are_siblings = depth >= max(deepest - 1, min(deepest, TOP_HEADINGS))
            if not (are_siblings and _is_crumb(group.whole.draft) and _may_join(run[-1], group)):
                break
            budget = budgets(group.whole.path[:depth])
            for each in (group,) if spent else (run[0], group):
                spent += budget.cost("\n".join((*each.whole.path[depth:], each.whole.draft.text))) + 1
            if spent > budget.aim:
                break
            run.append(group)
        yield run
        start += len(run)


def _join_neighbours(groups: Sequence[_Group], budgets: Budgets) -> list[_Group]:
    done, waiting = list[_Group](), list(reversed(groups))
    while waiting:
        group = waiting.pop()
        for side in _sides(group, done, waiting):
            pair = (side[-1], group) if side is done else (group, side[-1])
            if _may_join(*pair) and (joined := _joined(pair, budgets)):
                side.pop()
                waiting.append(joined)
                break
        else:
            done.append(group)
    return done


def _sides(group: _Group, before: list[_Group], after: list[_Group]) -> list[list[_Group]]:
    """Those whose nearest group this one should join, the better first."""
    draft = group.whole.draft
    if draft.is_note and before and before[-1].whole.draft.table:
        return [before, after] if after and _is_crumb(draft) else [before]
    if not _is_crumb(draft):
        return [after] if after and _ends_on_heading(draft) else []
    is_label = draft.blocks[-1].block.kind == "paragraph" and not draft.text.endswith((".", "。"))
    names_next_table = is_label and bool(after and after[-1].whole.draft.table)
    leads_in = names_next_table or _ends_on_heading(draft) or draft.text.endswith((":", "："))

    def harm(side: list[_Group]) -> tuple[int, ...]:
        other = side[-1].whole
        depth = _depth(side[-1], group) if side is before else _depth(group, side[-1])
        return (
            _ends_on_heading(draft) and side is before,
            -min(depth, TOP_HEADINGS),
            bool(other.draft.table) and depth < len(other.steps),
            -depth,
            len(other.steps) - depth,
            # A line under a table is its note, unless it introduces what follows.
            not (leads_in if side is after else other.draft.table and not leads_in),
            other.draft.tokens,
        )

    return sorted(filter(None, (before, after)), key=harm)


def _joined(groups: Sequence[_Group], budgets: Budgets) -> _Group | None:
    """None where they exceed the budget."""
    members = tuple(member for group in groups for member in group.members)
    depth = min(member.shared for member in members[1:])
    lines: list[str] = []
    blocks: list[PositionedBlock] = []
    boxes: list[Box] = []
    for member in members:
        for name, heading in _headings(member, member.shared if lines else depth):
            lines.append(name)
            if heading:
                blocks.append(heading)
                boxes += heading.block.boxes
        draft = member.passage.draft
        text, lead_in = draft.text, copied_lead_in(draft.blocks[0].block)
        if draft.lead_in and member is not members[0]:
            text = text.removeprefix(f"{draft.lead_in}\n")  # the list's earlier items are right above
        elif lead_in and lines and lines[-1].endswith(lead_in):
            text = text.removeprefix(f"{lead_in}\n").lstrip("\n")
        # In Markdown, a line that touches a table is one of its rows.
        lines += [""] * bool(draft.table and lines and text.startswith(("|", "<table")))
        lines.append(text + "\n" * bool(draft.table and member is not members[-1]))
        blocks += draft.blocks
        boxes += draft.boxes
    drafts = [member.passage.draft for member in members]
    main = max(drafts, key=lambda draft: (bool(draft.table), len(draft.text)))
    images = tuple(image for group in groups for image in group.whole.images)
    whole = PlacedDraft(groups[0].whole.steps[:depth], main, images)
    budget, text = budgets(whole.path), "\n".join(lines)
    if (tokens := budget.tokens(without_grid(text) if main.table else text)) > budget.max_tokens:
        return None
    draft = replace(
        main,
        text=text,
        tokens=tokens,
        blocks=tuple(blocks),
        pages=tuple(sorted({box.page for box in boxes}.union(*(draft.pages for draft in drafts)))),
        boxes=tuple(dict.fromkeys(boxes)),
        characters=sum(draft.characters for draft in drafts),
        is_note=all(draft.is_note for draft in drafts),
    )
    return _Group(members, whole._replace(draft=draft))


def _may_join(first: _Group, second: _Group) -> bool:
    depth, last, (following, shared) = _depth(first, second), first.members[-1].passage, second.members[0]
    if all(group.whole.draft.table_position is not None for group in (first, second)):
        return False
    if any(step.is_article for group in (first, second) for step in group.whole.steps[depth:]):
        return False
    if any(_is_recognised_picture(group.whole.draft) for group in (first, second)):
        return False
    # Two parts of one block were cut for want of room, and may overlap.
    if last.draft.blocks[-1].position == following.draft.blocks[0].position:
        return False
    # A parent's text that resumes would seem to stand under the heading before it.
    opening = following.draft.blocks[0].block
    if len(last.steps) > shared == len(following.steps) and opening.kind != "heading" and not opening.lead:
        return False
    # Only an empty heading is worth a chunk with no section at all.
    keeps_section = depth or not (first.whole.steps or second.whole.steps)
    heads_text = _ends_on_heading(last.draft) and not _ends_on_heading(second.whole.draft)
    return bool(keeps_section) or (heads_text and _is_crumb(first.whole.draft))


def _headings(member: _Member, depth: int) -> Iterator[tuple[str, PositionedBlock | None]]:
    """Those below `depth`. One that an earlier chunk has shown is only named again, and cites no place."""
    for at, step in enumerate(member.passage.steps[depth:], depth):
        if at < member.shared:
            yield step.name, None
        elif step.heading:
            yield step.name, step.heading


def _depth(first: _Group, second: _Group) -> int:
    return min(len(first.whole.steps), second.members[0].shared, len(second.whole.steps))


def _shared(first: Sequence[Step], second: Sequence[Step]) -> int:
    return sum(one.position == other.position for one, other in zip(first, second, strict=False))


def _is_crumb(draft: DraftChunk) -> bool:
    return not draft.table and len(list(islice(_WORD.finditer(draft.text), FEWEST_WORDS))) < FEWEST_WORDS


def _is_recognised_picture(draft: DraftChunk) -> bool:
    """Its words are less sure than the text's, and must not pass for them."""
    return draft.kind == "image" and any(block.ocr is not None for _, block in draft.blocks)


def _ends_on_heading(draft: DraftChunk) -> bool:
    return draft.blocks[-1].block.kind == "heading"
