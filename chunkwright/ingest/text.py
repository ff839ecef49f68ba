"""Plain text: its tables, and a paragraph a line or hard-wrapped lines joined again."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.structure import structured
from chunkwright.ingest.structure.lines import StyledLine
from chunkwright.ingest.text_tables import text_tables, text_width
from chunkwright.layout.text import BULLET, LINE_END_HYPHEN, ends_sentence, join_lines, starts_item
from chunkwright.model.blocks import Block
from chunkwright.model.document import Document
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.model.numbering import Rank, heading_label
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_NARROWEST_WRAP, _WIDEST_WRAP = 30, 132  # in columns, of which a Han character takes two
_RAGGED = 0.9  # of the margin: a line that, with the next word, gets this far had no room for it
_LONGEST_TITLE = 80
_RULE = re.compile(r"\s*([-=_*~])\1{2,}\s*")
_TERMINAL_COLOR = re.compile(r"\x1b\[[\d;]*m")
_CONTROLS = dict.fromkeys(map(ord, "\0\x1a\u00ad\u200b\ufeff")) | {0xA0: " "}


def read_text(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    blocks = list(text_paragraphs(text_lines(decoded(path.read_bytes(), options))))
    title = blocks[0].text if len(blocks) > 1 and _is_title(blocks[0]) else ""
    if title:
        blocks[0] = Block("heading", title, 1, anchor=blocks[0].anchor)
    return structured("text", title, [StyledLine(block) for block in blocks])


def text_lines(text: str) -> list[str]:
    return re.split(r"\r*\n|[\r\u2028\u2029]", _TERMINAL_COLOR.sub("", text).translate(_CONTROLS))


def text_paragraphs(lines: Sequence[str]) -> Iterator[Block]:
    lines = [line.rstrip() for line in lines]
    tables = {}
    for taken, table in list(text_tables(lines)):
        tables[taken.start], lines[taken.start : taken.stop] = table, [""] * len(taken)
    margin, start = _margin(lines), 0
    for number, (line, below) in enumerate(pairwise([*lines, ""])):
        if number in tables:
            yield tables[number]
        if line and margin and _runs_on(line, below, margin, number == start):
            continue
        text = _joined([part.strip() for part in lines[start : number + 1]])
        if text and not _RULE.fullmatch(text):
            yield Block("list_item" if BULLET.match(text) else "paragraph", text, anchor=f"line {start + 1}")
        start = number + 1


def _joined(lines: list[str]) -> str:
    """An editor breaks English only at a space or at a hyphen that was typed, so both stay."""
    if 2 * len(CJK_CHARACTER.findall(whole := "".join(lines))) > whole.count(" ") + len(whole) // 4:
        return join_lines(lines).replace(LINE_END_HYPHEN, "-")
    return re.sub(r"(?<=\S-)\n", "", "\n".join(lines)).replace("\n", " ")


def _margin(lines: Sequence[str]) -> int | None:
    """The column at which the file is wrapped, if its longest lines tend to stop within sentences."""
    widths = sorted(text_width(line) for line in lines if line and not _RULE.fullmatch(line))
    # A few lines stick out, with an address or a later insertion.
    candidates = {
        width for width in widths[(len(widths) - 1) * 3 // 4 :] if _NARROWEST_WRAP <= width <= _WIDEST_WRAP
    }
    if not candidates:
        return None
    margin = max(candidates, key=lambda at: (bisect(widths, at) - bisect(widths, _RAGGED * at), -at))
    full = [(line, below) for line, below in pairwise(lines) if _is_full(line, below, margin)]
    broken = sum(_breaks_sentence(line, below.lstrip()) for line, below in full)
    return margin if 2 * broken >= len(full) > 0 else None


def _breaks_sentence(line: str, below: str) -> bool:
    if CJK_CHARACTER.match(below):
        return not ends_sentence(line) and bool(re.search("[，。；、]", line + below))
    return not ends_sentence(line) and (below[0].islower() or ends_sentence(below))


def _is_full(line: str, below: str, margin: int) -> bool:
    if not line or not below:
        return False
    word = CJK_CHARACTER.split(below.split()[0])[0] or "字"
    is_whole_paragraph = _RAGGED * text_width(line) > margin and ends_sentence(line)
    return _RAGGED * margin < text_width(line) + 1 + text_width(word) and not is_whole_paragraph


def _runs_on(line: str, below: str, margin: int, is_first: bool) -> bool:
    if not _is_full(line, below, margin) or "\t" in line.lstrip() or any(map(_RULE.fullmatch, (line, below))):
        return False
    hangs = is_first and (starts_item(line.lstrip()) or heading_label(line))
    if _indent(below) > _indent(line) and not hangs:
        return False
    label, opening = heading_label(below), below.lstrip()
    if ends_sentence(line):
        is_indented_chinese = _indent(below) and CJK_CHARACTER.match(opening) and not hangs
        return not (label or starts_item(opening) or is_indented_chinese)
    # Within a sentence, 第五条 is a reference that happened to fall at the start of a line.
    is_division = label and label.rank < Rank.ARTICLE and not re.search("[，。；,;.]", label.rest)
    return not (is_division or starts_item(opening))


def _is_title(block: Block) -> bool:
    text = block.text
    if block.kind != "paragraph" or text_width(text) > _LONGEST_TITLE or "\t" in text:
        return False
    return not (heading_label(text) or starts_item(text) or ends_sentence(text) or text.endswith((",", "，")))


def _indent(line: str) -> int:
    return text_width(line[: len(line) - len(line.lstrip())])
