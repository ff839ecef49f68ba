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
_ANNOUNCES = re.compile(
    r"(?i)\b(?:the following|as follows|(?:listed|shown|described|given|set out) below|here (?:is|are))\b"
    r"|如下|以下|下列|下面"
)
_LONGEST_LABEL = 20  # characters, as of "Warning" or "For example"
_LONGEST_TERM = 200  # characters, as of a function with its parameters
_LEAST_INDENT, _MOST_INDENT, _NEXT_LINE = 12, 120, 5  # points
_MOST_STACKED = 4
_STOPS = tuple(".!?。！？；")


def last_sentence(text: str) -> str:
    start = max((end.end() for end in _SENTENCE_END.finditer(text)), default=0)
    return MarkedText(text).excerpt(start, len(text))


def introduces(block: Block, following: Block) -> bool:
    """By a colon, as the words before code or a list, as a term, or as a title that the outline missed."""
    if block.text.endswith((":", "：")) or following.kind == "footnote" or _is_completed_by(block, following):
        return True
    if (
        block.kind == "paragraph"
        and not block.is_code
        and (following.is_code or following.kind == "list_item")
    ):
        return following.is_code or bool(_announcement(block))
    if block.is_code and following.is_code:
        return _is_stacked(block, following)
    marker = _MARKER.match(block.text)
    is_label = len(block.text) <= _LONGEST_LABEL < len(following.text) and block.text[-1:].isalpha()
    is_title = not marker["bullet"] if marker else is_label
    return is_title and following.kind == "paragraph" and is_title_like(block.text)


def _is_completed_by(block: Block, following: Block) -> bool:
    """A term by the definition indented under it, or a command by the rest of its sentence."""
    return _is_term(block, following) or (_is_open(block, following) and following.text[:1].islower())


def _is_stacked(block: Block, following: Block) -> bool:
    """As terms are that share a definition."""
    return (len(block.text) <= _LONGEST_TERM and not block.text.endswith(_STOPS)) and any(
        term.page == under.page and abs(term.x0 - under.x0) < 1 and -1 < under.top - term.bottom < _NEXT_LINE
        for term, under in zip(block.boxes[-1:], following.boxes, strict=False)
    )


def _is_open(block: Block, following: Block) -> bool:
    if following.kind != "paragraph" or following.is_code or len(block.text) > _LONGEST_TERM:
        return False
    return block.kind in ("paragraph", "list_item") and not block.text.endswith(_STOPS)


def _is_term(block: Block, following: Block) -> bool:
    return _is_open(block, following) and any(
        term.page == under.page
        and term.x0 + _LEAST_INDENT < under.x0 < term.x0 + _MOST_INDENT
        and term.top < under.top
        for term, under in zip(block.boxes[-1:], following.boxes, strict=False)
    )


def terms_over(blocks: Sequence[Block]) -> Iterator[tuple[str, ...]]:
    """For each block, the terms within whose indented definitions it stands, the outermost first."""
    terms: list[tuple[float, str]] = []  # each with the left edge of its definition
    before, stacked, last, edges = Block("paragraph"), [""], None, set[int]()
    for block in blocks:
        if block.kind == "footnote" or not block.boxes:
            yield ()
            continue
        if _is_term(before, block):
            terms += ((block.boxes[0].x0, term) for term in stacked)
        stacked = [*stacked[1 - _MOST_STACKED :], block.text] if _is_stacked(before, block) else [block.text]
        for at, box in enumerate(block.boxes):
            # The next page or column may have another margin, and then its indents tell nothing.
            is_moved = last and (box.page != last.page or box.bottom < last.top)
            if is_moved and not edges.intersection(range(round(box.x0) - 1, round(box.x0) + 2)):
                terms.clear()
            while terms and box.x0 < terms[-1][0] - _LEAST_INDENT / 2:
                terms.pop()
            if not at:
                yield tuple(term for _, term in terms)
            last, edges = box, {*edges, round(box.x0)} if terms else {round(box.x0)}
        edges.update(round(line.box.x0) for line in block.lines[-1:])  # where a hanging paragraph runs on
        before = block


def _announcement(block: Block) -> str:
    """Its last sentence, if that points to what follows."""
    sentence = last_sentence(block.text)
    is_pointer = block.kind == "paragraph" and _ANNOUNCES.search(sentence)
    return sentence if is_pointer or sentence.endswith((":", "：")) else ""


def list_lead_ins(blocks: Sequence[Block]) -> Iterator[str]:
    """For each block, the sentence that introduces it as code or as an item of a list, or an empty one."""
    lists: dict[str, str] = {}  # those still open, outermost first, by the style of their markers
    before = Block("paragraph")
    for block in blocks:
        if block.kind == "footnote":
            yield ""
            continue
        if block.is_code:  # an item's example ends no list
            yield "" if before.is_code else _announcement(before)
        elif block.kind != "list_item":
            lists.clear()
            yield ""
        else:
            if (style := _style(block)) not in lists:
                lists[style] = _announcement(before)
            while next(reversed(lists)) != style:
                lists.popitem()
            yield lists[style]
        before = block


def _style(item: Block) -> str:
    marker = _MARKER.match(INLINE_MARK.sub("", item.text))
    if not marker:
        return str(item.level)
    numeral = next(name for name, found in marker.groupdict().items() if found)
    return f"{item.level} {marker['bullet'] or numeral} {marker['close'] in (')', '）')}"
