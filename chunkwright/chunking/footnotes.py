"""A footnote goes with the passage that has its mark, though another section may have begun on its page."""

import re
from collections import defaultdict
from collections.abc import Sequence

from chunkwright.chunking.lead_ins import introduces
from chunkwright.model.blocks import Block
from chunkwright.model.han import HAN_RANGE

_MARK = re.compile(r"(?:<sup>\s*)?(\d{1,3}|[*†‡§]+|[①-⑳]|(?<=>)[a-z])")
# Its first group is empty where it may be an exponent.
_RAISED = re.compile(rf"([^\W\d_]{{3}}|[.,;:%)”’\"，。；：）》{HAN_RANGE}])? ?<sup>([^<]{{1,12}})</sup>")


def with_footnotes_placed(blocks: Sequence[Block]) -> Sequence[Block]:
    """One whose mark is not found stays. None parts a line from what it introduces."""
    body = [at for at, block in enumerate(blocks) if block.kind != "footnote"]
    if len(body) in (0, len(blocks)):
        return blocks
    ends: dict[int, int] = {}  # from each block to the last of those that it leads into
    for at, after in zip(reversed(body), [None, *reversed(body)], strict=False):
        ends[at] = ends[after] if after and _leads_into(blocks[at], blocks[after]) else at
    holders = _holders(blocks, body)
    places, latest, place = [], -1, -1
    for at, block in enumerate(blocks):
        if block.kind != "footnote":
            latest = place = at
        elif mark := _MARK.match(block.text):  # one without is the rest of the note before it
            place = holders.get((block.pages[:1], mark[1]), latest)
        places.append((ends.get(place, place), 1) if block.kind == "footnote" else (at, 0))
    return [blocks[at] for at in sorted(range(len(blocks)), key=places.__getitem__)]


def _leads_into(block: Block, after: Block) -> bool:
    if after.kind == "heading" or after.lead or after.ends_level:
        return False
    is_caption = block.kind == "caption" and after.kind in ("table", "image")
    return is_caption or block.kind == "heading" or (not block.table and introduces(block, after))


def _holders(blocks: Sequence[Block], body: Sequence[int]) -> dict[tuple[tuple[int, ...], str], int]:
    """By page and mark. An exponent counts only where nothing else on its page is raised alike."""
    found = defaultdict(list)
    noted = {block.pages[:1] for block in blocks if block.kind == "footnote"}
    for at in body:
        block = blocks[at]
        if pages := [(page,) for page in block.pages if (page,) in noted]:
            texts = [block.text, *(cell.text for cell in block.table.cells)] if block.table else [block.text]
            for before, marks in (
                each for text in texts if "<sup>" in text for each in _RAISED.findall(text)
            ):
                for key in ((page, mark.strip()) for page in pages for mark in marks.split(",")):
                    found[key].append((not before, at))
    return {key: min(own)[1] for key, own in found.items() if len(own) == 1 or not min(own)[0]}
