"""Blocks with the style and look from which an unmarked title or heading is recognised."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.outline import Look

CODE = "code"  # the style of preformatted text, in which a label is no heading
LINK = "link"  # that of a line which is all a link, and is bold so as to be clicked
LONGEST_HEADING = 80
HANGING_LABEL = re.compile(
    r"第.{1,8}[条條章]|(?i:article|item|note|part|section)\s(?:\d[\d.]*[A-C]?|[IVX]+)[.:]?"
    r"|[（(]\w{1,4}[）)]|\d+(?:\.\d+)+|\w{1,3}[.)、]|[•◦●·▪]"
)
_SENTENCE = re.compile(r"[。；：;:，,]$|。|\w\.$|\.\s.*\.$")
_NOT_LETTERS = re.compile(r"[\W_]+")


class StyledLine(NamedTuple):
    block: Block
    style: str = ""
    look: Look = Look()  # its size is in half points
    lead: int = 0  # the characters in bold at its start, if the rest is not
    panel: int = 0  # numbers the text box or aside that it stands in
    listed: int | None = None  # its depth in the contents, or 0 if they list it without one
    on_cover: bool = False


def body_look(lines: Iterable[StyledLine]) -> Look:
    characters: Counter[Look] = Counter()
    for line in lines:
        if line.look.size:
            characters[line.look] += len(line.block.text)
    return max(characters, key=characters.__getitem__, default=Look())


def lead_length(text: str, opening: str) -> int:
    """Where `opening` ends in `text`, which may have a list's label before it."""
    opening = " ".join(opening.split())
    start = text.find(opening) if opening else -1
    return start + len(opening) if start >= 0 else 0


def is_short_line(block: Block) -> bool:
    return block.kind in ("heading", "paragraph", "list_item") and len(block.text) <= LONGEST_HEADING


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(INLINE_MARK.sub("", text)))


def lower_letters(text: str) -> str:
    return letters(text).lower()


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
