"""Captions and unit lines, tied to their table."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.model.blocks import Block

_TABLE_LABEL = re.compile(
    r"(?:附?表|Table)\s*(?:\d+(?:[.-]\d+)*|[一二三四五六七八九十]+)(?:[.:：、]|\s+(?![a-z])|$)"
)
_UNIT_LINE = re.compile(r"[（(]?(?:金额)?单位[：:]")
_LONGEST_UNSTYLED_CAPTION = 120


def caption_tables(blocks: Sequence[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        while block.table and joined and _introduces_table(joined):
            block = replace(block, text=f"{joined.pop().text}\n{block.text}".strip())
        joined.append(block)
    return _with_captions_below(joined)


def _with_captions_below(blocks: Sequence[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        if block.kind == "caption" and joined and joined[-1].table and not joined[-1].text:
            joined[-1] = replace(joined[-1], text=block.text, caption_below=True)
        else:
            joined.append(block)
    return joined


def _introduces_table(before: Sequence[Block]) -> bool:
    block = before[-1]
    labelled = bool(_TABLE_LABEL.match(block.text) or _UNIT_LINE.match(block.text))
    if block.kind == "caption":
        return labelled or len(before) == 1 or before[-2].kind not in ("image", "figure")
    return block.kind == "paragraph" and labelled and len(block.text) <= _LONGEST_UNSTYLED_CAPTION
