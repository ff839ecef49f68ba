"""Code, which Word holds as a paragraph for each line, in a style or a font of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from textwrap import dedent

from chunkwright.ingest.structure.lines import CODE, StyledLine
from chunkwright.model.blocks import Block

_CODE_STYLE = re.compile(r"^(?:source |html )?code(?: ?block| listing|\d*$)|preformatted|预设格式|代码块?$")
_TYPED = 0.8  # of the text. A file with more in a typewriter's font is not code for that, if it is prose.
_PROSE = re.compile(r"[^\W\d_]{2}[.。]$")
_SENTENCES = 0.3  # of its lines


@lru_cache(maxsize=64)
def is_code_style(name: str) -> bool:
    return _CODE_STYLE.search(name) is not None


def plain_text(block: Block) -> str:
    return block.text.replace("\t", " ").strip() if block.is_code else block.text


def with_listings(lines: Sequence[StyledLine]) -> Iterator[StyledLine]:
    """Each stretch of lines of code becomes one block."""
    is_typed = _is_typescript(lines)
    for (is_code, _), stretch in groupby(lines, lambda line: (line.block.is_code, line.panel)):
        own = list(stretch)
        if not is_code:
            yield from own
        elif is_typed and not is_code_style(own[0].style):
            yield from (
                line._replace(block=replace(line.block, text=plain_text(line.block), is_code=False))
                for line in own
            )
        else:
            text = dedent("\n".join(line.block.text for line in own)).strip("\n")
            first, last = (line.block.anchor or "" for line in (own[0], own[-1]))
            is_range = first != last and first.startswith("paragraph") and last.startswith("paragraph")
            anchor = f"{first}–{last.rpartition(' ')[2]}" if is_range else first
            yield StyledLine(replace(own[0].block, text=text, anchor=anchor), CODE, panel=own[0].panel)


def _is_typescript(lines: Sequence[StyledLine]) -> bool:
    typed = [line.block.text for line in lines if line.block.is_code]
    if not typed or sum(map(len, typed)) < _TYPED * sum(len(line.block.text) for line in lines):
        return False
    return sum(bool(_PROSE.search(text)) for text in typed) >= _SENTENCES * len(typed)
