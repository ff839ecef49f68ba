"""Blocks grouped under their path of headings and article labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chunkwright.chunking.images import is_bare_image
from chunkwright.chunking.passage import Placed, Section
from chunkwright.model.document import INLINE_MARK, Block
from chunkwright.model.numbering import Rank, article_label, heading_label


@dataclass(slots=True)
class _Open:
    """A heading or article whose section has not ended."""

    name: str
    level: int  # an article that is only a paragraph takes that of the heading above
    is_article: bool
    unused_heading: Placed | None  # until text stands under it


class _Outline:
    def __init__(self) -> None:
        self.sections: list[Section] = []
        self._open: list[_Open] = []
        self._images: list[Placed] = []  # wait for text, so that they share its section
        self._continues = False

    def add_heading(self, placed: Placed) -> None:
        level, label = placed.block.level, heading_label(placed.block.text)
        rank = label.rank if label else 0
        if rank <= Rank.ARTICLE:
            self._close_article(keep_heading=rank != Rank.ARTICLE)
        self.close_from(next((i for i, above in enumerate(self._open) if above.level >= level), None))
        self._begin(_Open(" ".join(placed.block.text.split()), level, rank == Rank.ARTICLE, placed))

    def add_article(self, label: str) -> None:
        self._close_article(keep_heading=False)
        self._begin(_Open(label, self._open[-1].level if self._open else -1, True, None))

    def add_text(self, placed: Placed) -> None:
        if not self._continues:
            self.sections.append(Section(tuple(above.name for above in self._open), []))
            self._continues = True
            for above in self._open:
                above.unused_heading = None
        self.sections[-1].blocks.extend((*self._images, placed))
        self._images.clear()

    def add_image(self, placed: Placed) -> None:
        (self.sections[-1].blocks if self._continues else self._images).append(placed)

    def close_from(self, depth: int | None) -> None:
        while depth is not None and len(self._open) > depth:
            if heading := self._open.pop().unused_heading:
                # Several empty headings in a row, as in a contents list, stay one passage.
                path = tuple(above.name for above in self._open)
                self._continues = bool(self.sections) and self.sections[-1].path == path
                self.add_text(heading)
            else:
                self._continues = False

    def finish(self) -> list[Section]:
        self.close_from(0)
        if self.sections:
            self.sections[-1].blocks.extend(self._images)
        return self.sections

    def _begin(self, opened: _Open) -> None:
        self._open.append(opened)
        self._continues = False

    def _close_article(self, *, keep_heading: bool) -> None:
        """An article with a heading of its own has a true level, which may rightly enclose the next."""
        for depth, above in enumerate(self._open):
            if above.is_article:
                has_own_level = above.level > (self._open[depth - 1].level if depth else -1)
                self.close_from(None if keep_heading and has_own_level else depth)
                return


def split_sections(blocks: Sequence[Block], title: str) -> list[Section]:
    outline = _Outline()
    title_seen = False
    for position, block in enumerate(blocks):
        if is_bare_image(block):
            outline.add_image(Placed(position, block))
            continue
        if not block.text.strip() and not (block.table and any(c.text.strip() for c in block.table.cells)):
            continue
        if block.kind == "heading" and not title_seen and _letters(block.text) == _letters(title):
            # Every chunk carries the title already, so it is no step of the path.
            title_seen, block = True, replace(block, kind="paragraph")
        if block.kind == "heading":
            outline.add_heading(Placed(position, block))
            continue
        if block.kind in ("paragraph", "list_item") and (label := article_label(block.text)):
            outline.add_article(label.text)
        outline.add_text(Placed(position, block))
    return outline.finish()


def _letters(text: str) -> str:
    return "".join(INLINE_MARK.sub("", text).split())
