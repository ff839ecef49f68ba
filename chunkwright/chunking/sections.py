"""Blocks grouped under their path of headings and article labels."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.numbering import Label, Rank, heading_label, is_within
from chunkwright.outline.series import is_labelled_by
from chunkwright.outline.wording import CONTINUED, without_note_mark


class PositionedBlock(NamedTuple):
    position: int  # in reading order
    block: Block


class Step(NamedTuple):
    """A heading, article or clause in a section's path."""

    name: str
    position: int  # of the block that opens it
    heading: PositionedBlock | None  # None where the name only begins a paragraph
    is_article: bool


class Section(NamedTuple):
    steps: tuple[Step, ...]
    blocks: list[PositionedBlock]
    new_headings: tuple[str, ...] = ()  # the text of those that no earlier section has shown

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps)


@dataclass(slots=True)
class _Open:
    """A heading, article or clause whose section has not ended."""

    step: Step
    level: int  # an article that is only a paragraph takes that of the heading above
    is_heading: bool = False
    is_clause: bool = False
    unused_heading: PositionedBlock | None = None  # until text stands under it


class _Outline:
    def __init__(self) -> None:
        self.sections: list[Section] = []
        self._open: list[_Open] = []
        self._images: list[PositionedBlock] = []  # wait for text, so that they share its section
        self._continues = False

    def add_heading(self, positioned: PositionedBlock, *, over_article: bool) -> None:
        level, label = positioned.block.level, heading_label(positioned.block.text)
        self._close_first(lambda above: above.is_clause)
        if over_article or (label and label.rank <= Rank.ARTICLE):
            self._close_first(lambda above: above.step.is_article)
        elif not label:
            self._close_first(lambda above: not above.is_heading)
        self._close_first(lambda above: above.level >= level)
        is_article = bool(label and label.rank == Rank.ARTICLE)
        step = Step(_name(positioned.block.text), positioned.position, positioned, is_article)
        self._begin(_Open(step, level, is_heading=True, unused_heading=positioned))

    def end_level(self, level: int) -> None:
        self._close_first(lambda above: above.is_heading and above.level >= level)

    def add_run_in(self, block: Block, position: int) -> None:
        self.end_level(block.level)
        self._close_first(lambda above: above.is_clause)
        name = _name(block.text[: block.lead].rstrip(" .:：。"))
        self._begin(_Open(Step(name, position, None, is_article=False), block.level, is_heading=True))

    def add_article(self, label: str, position: int) -> None:
        self._close_first(lambda above: above.step.is_article or above.is_clause)
        self._begin(
            _Open(Step(label, position, None, is_article=True), self._open[-1].level if self._open else -1)
        )

    def add_clause(self, label: Label, position: int) -> None:
        """Only under the division whose number it extends: elsewhere 3.2 may be a quantity or a quotation."""
        labels = [None if above.is_clause else heading_label(above.step.name) for above in self._open]
        depth = next((at for at, outer in enumerate(labels) if outer and is_within(label, outer)), None)
        if depth is not None:
            # An unnumbered heading may group several clauses, so it stays open.
            ended = [above for above in self._open[depth + 1 :] if heading_label(above.step.name)]
            self._close_first(lambda above: above.is_clause or above in ended)
            step = Step(label.text, position, None, is_article=False)
            self._begin(_Open(step, self._open[-1].level, is_clause=True))

    def add_text(self, positioned: PositionedBlock) -> None:
        if not self._continues:
            new = tuple(above.unused_heading.block.text for above in self._open if above.unused_heading)
            self.sections.append(Section(tuple(above.step for above in self._open), [], new))
            self._continues = True
            for above in self._open:
                above.unused_heading = None
        self.sections[-1].blocks.extend((*self._images, positioned))
        self._images.clear()

    def add_image(self, positioned: PositionedBlock) -> None:
        (self.sections[-1].blocks if self._continues else self._images).append(positioned)

    def _close_first(self, ends: Callable[[_Open], bool]) -> None:
        """The outermost open section that `ends`, and all within it."""
        depth = next((depth for depth, above in enumerate(self._open) if ends(above)), len(self._open))
        while len(self._open) > depth:
            if heading := self._open.pop().unused_heading:
                # Several empty headings in a row, as in a contents list, stay one passage.
                steps = tuple(above.step for above in self._open)
                self._continues = bool(self.sections) and self.sections[-1].steps == steps
                self.add_text(heading)
            else:
                self._continues = False

    def finish(self) -> list[Section]:
        self._close_first(lambda _: True)
        if self.sections:
            self.sections[-1].blocks.extend(self._images)
        return self.sections

    def _begin(self, opened: _Open) -> None:
        self._open.append(opened)
        self._continues = False


def split_sections(blocks: Sequence[Block], title: str) -> list[Section]:
    outline = _Outline()
    of_title = _title_headings(blocks, title)
    blocks = _with_labels_joined(blocks, of_title)
    for position, block in enumerate(blocks):
        if block.ends_level:
            outline.end_level(block.ends_level)
        if is_bare_image(block):
            outline.add_image(PositionedBlock(position, block))
            continue
        if not block.text.strip() and not (block.table and any(c.text.strip() for c in block.table.cells)):
            continue
        if position in of_title:
            # Every chunk carries the title already, so it is no step of the path.
            block = replace(block, kind="paragraph")
        if block.kind == "heading" or 0 < block.lead == len(block.text):
            outline.add_heading(
                PositionedBlock(position, block), over_article=_heads_article(blocks, position)
            )
            continue
        if (label := _opening_label(block)) and label.rank == Rank.ARTICLE:
            outline.add_article(label.text, position)
        elif block.lead:
            outline.add_run_in(block, position)
        elif label and label.rank > Rank.DECIMAL:
            outline.add_clause(label, position)
        outline.add_text(PositionedBlock(position, block))
    return outline.finish()


def _with_labels_joined(blocks: Sequence[Block], of_title: Collection[int]) -> list[Block]:
    """ "Chapter 2" and the title under it name one section. Every block keeps its position."""
    joined = list(blocks)
    for at, (label, title) in enumerate(pairwise(blocks)):
        are_peers = label.kind == title.kind == "heading" and label.level == title.level
        if are_peers and at + 1 not in of_title and is_labelled_by(title.text, label.text):
            text, boxes = f"{label.text} {title.text}", label.boxes + title.boxes
            joined[at : at + 2] = replace(label, text=text, boxes=boxes, box_starts=()), Block("paragraph")
    return joined


def is_bare_image(block: Block) -> bool:
    return block.kind == "image" and not block.text.strip()


def _title_headings(blocks: Sequence[Block], title: str) -> Collection[int]:
    """The positions of the heading that is the title, or of those on the first page that make it up."""
    wanted = _letters(title)
    headings = {at: _letters(block.text) for at, block in enumerate(blocks) if block.kind == "heading"}
    if whole := [at for at, own in headings.items() if own == wanted]:
        return whole[:1]
    lines = {own: at for at, own in reversed(headings.items()) if own in wanted and blocks[at].pages == (1,)}
    return set(lines.values()) if sum(map(len, lines)) * 2 > len(wanted) else ()


def _name(heading: str) -> str:
    name = without_note_mark(" ".join(heading.split()))
    return CONTINUED.sub("", name) or name


def _opening_label(block: Block) -> Label | None:
    """Of a struck article too, which must not pass for part of the one before."""
    is_prose = block.kind in ("paragraph", "list_item")
    return heading_label(INLINE_MARK.sub("", block.text)) if is_prose else None


def _heads_article(blocks: Sequence[Block], position: int) -> bool:
    """Directly, or through one subheading."""
    text = next((block for block in blocks[position + 1 : position + 3] if block.kind != "heading"), None)
    return bool(text and (label := _opening_label(text)) and label.rank == Rank.ARTICLE)


def _letters(text: str) -> str:
    return "".join(INLINE_MARK.sub("", text).split())
