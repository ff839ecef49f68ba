"""Lines that introduce what follows them, so that neither is read without the other."""

import re
from collections.abc import Iterator, Sequence

from chunkwright.chunking.splitter import MarkedText
from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.han import HAN_NUMERALS
from chunkwright.outline.wording import is_title_like

# Not after an initial or a short abbreviation, as in "U.S. Treasury" and "Buy Co. Inc".
_SENTENCE_END = re.compile(
    r"[。！？][”’）]?\s*(?=\S)|(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bInc)[.!?][”’\")]?\s+(?=[A-Z])"
)
_MARKER = re.compile(
    rf"[(（]?(?:(?P<digits>\d+)|(?P<han>[{HAN_NUMERALS}]+)|(?P<letter>[a-z]|[ivx]+)|(?P<capital>[A-Z]|[IVX]+))"
    r"(?P<close>[)）.．、])|(?P<circled>[①-⑳])|(?P<bullet>[^\w\s<“\"(（])"
)


def last_sentence(text: str) -> str:
    start = max((end.end() for end in _SENTENCE_END.finditer(text)), default=0)
    return MarkedText(text).excerpt(start, len(text))


def introduces(block: Block, following: Block) -> bool:
    """By a colon, or as a numbered title that the outline did not take for a heading."""
    if block.text.endswith((":", "：")):
        return True
    marker = _MARKER.match(block.text)
    is_numbered = marker is not None and not marker["bullet"]
    return is_numbered and following.kind == "paragraph" and is_title_like(block.text)


def list_lead_ins(blocks: Sequence[Block]) -> Iterator[str]:
    """For each block, the sentence that introduces the list it is an item of, or an empty one."""
    lists: dict[str, str] = {}  # those still open, outermost first, by the style of their markers
    for before, block in zip((None, *blocks), blocks, strict=False):
        if block.kind != "list_item":
            lists.clear()
            yield ""
            continue
        if (style := _style(block)) not in lists:
            lists[style] = last_sentence(before.text) if before and before.text.endswith((":", "：")) else ""
        while next(reversed(lists)) != style:
            lists.popitem()
        yield lists[style]


def _style(item: Block) -> str:
    marker = _MARKER.match(INLINE_MARK.sub("", item.text))
    if not marker:
        return str(item.level)
    numeral = next(name for name, found in marker.groupdict().items() if found)
    return f"{item.level} {marker['bullet'] or numeral} {marker['close'] in (')', '）')}"
