"""A sheet's rows as paragraphs and captioned tables, each naming its rows."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

from chunkwright.ingest.sheets.regions import Region, find_regions
from chunkwright.ingest.sheets.rows import Merges, SheetRow, filled_columns, row_anchor
from chunkwright.ingest.sheets.worksheet import Area
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import Block, Cell, Table
from chunkwright.model.packed import PackedCells
from chunkwright.model.table_indents import with_depths

# Later stages spread out one table at a time, so its size bounds their memory.
MOST_CELLS = 50_000
_CAPTION_ROWS = 3
_CAPTION_LENGTH = 200

Indents = Mapping[tuple[int, int], int]  # by row and column


def sheet_blocks(
    rows: Sequence[SheetRow],
    merges: Merges,
    place: str,
    declared: Sequence[Area] = (),
    indents: Indents | None = None,
    *,
    side_by_side: bool = True,
) -> tuple[list[Block], int]:
    """Also the characters read: those of the rows, and of what a long table repeats."""
    blocks: list[Block] = []
    read = sum(count_characters(*row.texts) for row in rows)
    for region in find_regions(rows, merges, declared, side_by_side=side_by_side):
        prose, caption = list(region.above), list[str]()
        while (
            region.rows and prose and len(caption) < _CAPTION_ROWS and len(prose[-1].joined) < _CAPTION_LENGTH
        ):
            caption.insert(0, " ".join(prose.pop().texts))
        blocks += _paragraphs(prose, place)
        for block, repeated in _tables(region, "\n".join(caption), merges, indents, place):
            blocks.append(block)
            read += repeated
        blocks += _paragraphs(region.below, place)
    return blocks, read


def _paragraphs(rows: Sequence[SheetRow], place: str) -> Iterator[Block]:
    return (Block("paragraph", " ".join(row.texts), anchor=row_anchor(place, row.number)) for row in rows)


def _tables(
    region: Region, caption: str, merges: Merges, indents: Indents | None, place: str
) -> Iterator[tuple[Block, int]]:
    """One, or for a long table several under the same caption and header, with the characters repeated."""
    if not region.rows:
        return
    header, body = region.rows[: region.header_rows], region.rows[region.header_rows :]
    columns = filled_columns(region.rows)
    step = max(1, MOST_CELLS // len(columns))
    reaching: list[tuple[int, int, str]] = []  # merged cells that began in an earlier part
    for start in range(0, len(body) or 1, step):
        own = body[start : start + step]
        # A tuple would keep an object of each row alive, and with it the memory around that object.
        numbers = array("L", (row.number for row in (*header, *own)))
        reaching = [cell for cell in reaching if merges[cell[:2]][0] >= own[0].number]
        fresh = _filled(own)
        filled = _filled(header) + reaching + fresh
        cells = sorted([_cell(row, column, text, numbers, columns, merges) for row, column, text in filled])
        if indents:
            measured = [c._replace(indent=indents.get((numbers[c.row], columns[c.column]), 0)) for c in cells]
            cells = list(with_depths(Table(measured, len(header))).cells)
        reaching += (cell for cell in fresh if cell[:2] in merges)
        table = Table(PackedCells(cells) if len(body) > step else tuple(cells), len(header))
        anchor = row_anchor(place, own[0].number if start else numbers[0], numbers[-1])
        block = Block("table", caption, anchor=anchor, table=table, row_numbers=numbers)
        repeated = block_characters(block) - count_characters(*(text for *_, text in fresh)) if start else 0
        yield block, repeated


def _filled(rows: Sequence[SheetRow]) -> list[tuple[int, int, str]]:
    return [cell for row in rows for cell in zip(repeat(row.number), row.columns, row.texts)]


def _cell(
    row: int, column: int, text: str, rows: Sequence[int], columns: Sequence[int], merges: Merges
) -> Cell:
    """Empty rows and columns are left out of the table, and so out of each span."""
    top, left = bisect_left(rows, row), bisect_left(columns, column)
    if not merges or (row, column) not in merges:
        return Cell(top, left, text)
    last_row, last_column = merges[row, column]
    return Cell(
        top, left, text, bisect_right(rows, last_row) - top, bisect_right(columns, last_column) - left
    )
