"""The notes under a table, which mean little apart from it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from chunkwright.chunking.sections import PositionedBlock
from chunkwright.model.blocks import Block
from chunkwright.model.captions import is_table_note

_MARK = re.compile(r"[*†‡]|<sup>[^<]{1,4}</sup>|\(\w\)")


def notes_under(above: Block | None, run: Sequence[PositionedBlock]) -> list[PositionedBlock]:
    """Those that `run` opens with, if the block above it is a table."""
    return list(takewhile(lambda each: _is_note_of(above, each.block), run)) if above and above.table else []


def _is_note_of(table: Block, block: Block) -> bool:
    """It says that it is a note or a source, or it opens with a mark that the table has."""
    if is_table_note(block.text):
        return True
    if not (table.table and (mark := _MARK.match(block.text))):
        return False
    raised = f"<sup>{mark[0]}</sup>" if mark[0].startswith("(") else mark[0]
    return raised in table.text or any(raised in cell.text for cell in table.table.cells)
