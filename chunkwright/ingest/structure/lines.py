"""Blocks with the style and prominence from which an unmarked title or heading is recognised."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from chunkwright.model.blocks import INLINE_MARK, Block

LONGEST_HEADING = 80
_SENTENCE = re.compile(r"[。；：;:，,]$|。|\w\.$|\.\s.*\.$")
_NOT_LETTERS = re.compile(r"[\W_]+")


class Prominence(NamedTuple):
    """The more prominent is the greater."""

    size: int = 0  # in half points, of the smallest run
    centred: bool = False
    bold: bool = False


class StyledLine(NamedTuple):
    block: Block
    style: str = ""
    prominence: Prominence = Prominence()


def body_prominence(lines: Iterable[StyledLine]) -> Prominence:
    characters: Counter[Prominence] = Counter()
    for line in lines:
        if line.prominence.size:
            characters[line.prominence] += len(line.block.text)
    return max(characters, key=characters.__getitem__, default=Prominence())


def is_short_line(block: Block) -> bool:
    return block.kind in ("heading", "paragraph", "list_item") and len(block.text) <= LONGEST_HEADING


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(INLINE_MARK.sub("", text)))


def lower_letters(text: str) -> str:
    return letters(text).lower()


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
