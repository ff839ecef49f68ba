"""Headings that were typed as several paragraphs, or with their letters spaced out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chunkwright.ingest.structure.heading_signs import ANNEX, may_head
from chunkwright.ingest.structure.lines import StyledLine, is_sentence, is_short_line
from chunkwright.model.blocks import Block
from chunkwright.model.han import HAN_RANGE
from chunkwright.model.numbering import Rank
from chunkwright.outline.series import numberings

_MOST_LINES_ABOVE = 2
# Short Chinese headings are spaced out to look wider: 总　　则.
_SPACED_OUT = re.compile(rf"(?<!\S)[{HAN_RANGE}](?:\s+[{HAN_RANGE}])+(?!\S)")


def with_names_joined(lines: Sequence[StyledLine]) -> list[StyledLine]:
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


def whole_headings(lines: Sequence[StyledLine], blocks: Iterable[Block]) -> list[Block]:
    """An inferred heading takes in the like lines centred over it, as a period does its statement's name."""
    whole: list[Block] = []
    for place, (line, block) in enumerate(zip(lines, blocks, strict=True)):
        if block.kind == "heading" and may_head(line):
            is_stacked = line.look.centred and not (
                line.block.level or line.style == "annex" or any(numberings(block.text))
            )
            for above in reversed(lines[max(0, place - _MOST_LINES_ABOVE) : place]) if is_stacked else ():
                if above.look != line.look or whole[-1] is not above.block or not _is_name(above):
                    break
                block = replace(block, text=f"{whole.pop().text} {block.text}", anchor=above.block.anchor)
            block = replace(block, text=closed_up(block.text))
        whole.append(block)
    return whole


def closed_up(text: str) -> str:
    return " ".join(_SPACED_OUT.sub(lambda spaced: "".join(spaced[0].split()), text).split())
