"""What an edit of a chunk's text changed: its words, and its table's cells."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from chunkwright.model.blocks import Table
from chunkwright.model.chunk import Chunk, digest
from chunkwright.model.han import CJK_RANGE
from chunkwright.model.markdown import INDENT, table_markdown

_WORD = re.compile(rf"[^\W{CJK_RANGE}]+|\S")
_PIPE, _TAG = re.compile(r"(?<!\\)\|"), re.compile(r"</?(?:table|tr|th|td)\b[^<>]*>")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


class Removal(NamedTuple):
    start: int
    end: int
    replacement: str


def removals(before: str, after: str) -> list[Removal]:
    """Whole words, by their offsets in `before`."""
    if before in after:
        return []
    old, new = list(_WORD.finditer(before)), list(_WORD.finditer(after))
    steps = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
    return [
        Removal(old[a].start(), old[b - 1].end(), after[new[c].start() : new[d - 1].end()] if d > c else "")
        for step, a, b, c, d in steps.get_opcodes()
        if step in ("replace", "delete")
    ]


def trial(chunk: Chunk, text: str) -> Chunk:
    """To learn what a transform makes of a text that is no chunk's."""
    return replace(chunk, id=digest(chunk.id, text), text=text)


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def edited_whole(whole: Table, parts: Iterable[tuple[Table | None, Table | None]]) -> Table | None:
    """With the edits of its parts, each given before and after. None unless they tell of every cell."""
    texts = {"": ""}
    for before, after in parts:
        if not (before and after) or [cell[:2] for cell in before.cells] != [
            cell[:2] for cell in after.cells
        ]:
            return None
        for old, new in zip(before.cells, after.cells, strict=True):
            if texts.setdefault(old.text, new.text) != new.text:
                return None
    if any(cell.text not in texts for cell in whole.cells):
        return None
    return replace(whole, cells=tuple(cell._replace(text=texts[cell.text]) for cell in whole.cells))


def edited_table(table: Table, before: str, after: str) -> Table | None:
    """The cells as `after` shows them, or None where its grid is no longer the table's."""
    grid = table_markdown(table)
    if grid in after:
        return table
    rule = _TAG if grid.startswith("<table>") else _PIPE
    old, new = rule.split(before), rule.split(after)
    if grid not in before or rule.findall(before) != rule.findall(after):
        return None
    cells = list(table.cells)
    numbered = replace(table, cells=[cell._replace(text=str(at), indent=0) for at, cell in enumerate(cells)])
    first = len(rule.findall(before.partition(grid)[0]))
    for at, piece in enumerate(rule.split(table_markdown(numbered)), first):
        if piece.strip().isdigit() and old[at] != new[at]:
            shown = new[at].strip().removeprefix(INDENT * cells[int(piece)].indent).replace("<br>", "\n")
            text = html.unescape(shown) if rule is _TAG else _ESCAPED.sub(r"\1", shown)
            cells[int(piece)] = cells[int(piece)]._replace(text=text)
    return replace(table, cells=tuple(cells))
