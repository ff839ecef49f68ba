"""A table in chunks of its own: each part with its caption, header and bands, and citing its own rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.packing import DraftChunk
from chunkwright.chunking.prose import prose_drafts
from chunkwright.chunking.sections import PositionedBlock
from chunkwright.chunking.splitter import MarkedText, cut, cut_smaller
from chunkwright.chunking.table_captions import full_caption, shortened
from chunkwright.chunking.table_parts import Part, PartPlanner
from chunkwright.chunking.table_rows import row_groups
from chunkwright.chunking.table_slices import TableBoxes, TableSlicer, has_text, plain
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import Box, Cell, Table
from chunkwright.model.markdown import captioned_table
from chunkwright.model.packed import PackedCells
from chunkwright.model.trim import without_grid

# Shares of the room for text. What is longer than this is given once, since repeats would crowd out rows.
_REPEATED_CAPTION = 1 / 3
_REPEATED_CELL = 1 / 3  # of a header or a band
# Repeats must not grow with the square of a table. So a taller header is given once, and so is a taller
# merged cell that alone exceeds the room.
_MOST_REPEATED_ROWS = 20
# With less room than this left beside its header, a long cell would be cut to crumbs.
_LEAST_FOR_CELL = 1 / 6
_LEAST_TOKENS_FOR_CELL = 32
# A table with more characters than this for each token of room, markup and all, is not counted whole.
_CHARACTERS_A_TOKEN = 24
_NESTED = re.compile(r"^(?P<header>(?=.* \| ).*\n)(?:(?=.* \| ).*\n?)+", re.MULTILINE)


def table_drafts(positioned: PositionedBlock, budget: Budget) -> Iterator[DraftChunk]:
    position, block = positioned
    table, caption = block.table or Table(()), full_caption(block)
    table = replace(table, cells=tuple(table.cells))
    caption_alone = replace(block, kind="caption", table=None)
    if not has_text(table):
        yield from prose_drafts([PositionedBlock(position, caption_alone)], budget, 0)
        return
    text = captioned_table(caption, table)
    is_small = len(text) < budget.room * _CHARACTERS_A_TOKEN
    if is_small and (tokens := budget.tokens(without_grid(text))) <= budget.max_tokens:
        pages = tuple(sorted({*block.pages, *_pages(table.cells)}))
        characters = block_characters(block)
        yield DraftChunk("table", text, tokens, (positioned,), pages, block.boxes, plain(table), characters)
        return
    repeated = shortened(caption, int(budget.room * _REPEATED_CAPTION), budget)
    cutter = _TableCutter(positioned, table, repeated, budget)
    if not cutter.gives_caption:
        caption_alone = replace(caption_alone, boxes=cutter.boxes.captions or block.boxes[:1])
        yield from prose_drafts([PositionedBlock(position, caption_alone)], budget, 0)
    yield from cutter.drafts()


class _TableCutter:
    def __init__(self, positioned: PositionedBlock, table: Table, caption: str, budget: Budget):
        self._positioned, self._caption, self._budget = positioned, caption, budget
        self.gives_caption = positioned.block.text.strip() in caption
        header = (cell for cell in table.cells if cell.row < table.header_rows)
        has_body = any(cell.text.strip() for cell in table.cells if cell.row >= table.header_rows)
        repeats = (
            has_body
            and table.header_rows <= _MOST_REPEATED_ROWS
            and all(self._is_short(cell.text) for cell in header)
        )
        cells = [
            cell._replace(row_span=1)
            if cell.row_span > _MOST_REPEATED_ROWS and budget.cost(cell.text) > budget.room
            else cell
            for cell in table.cells
        ]
        self._slicer = TableSlicer(Table(cells))
        self._groups = row_groups(self._slicer, table.header_rows if repeats else 0, self._is_short)
        self.boxes = TableBoxes(positioned.block, cells, self._slicer)
        self._given: set[Cell] = set()
        self._places: dict[range, tuple[tuple[int, ...], tuple[Box, ...]]] = {}

    def drafts(self) -> Iterator[DraftChunk]:
        for group in self._groups:
            for part in PartPlanner(self._slicer, group, self._caption, self._budget).parts():
                table = self._slicer.slice(part.selection)
                if part.tokens <= self._budget.max_tokens:
                    yield from self._counted(self._draft(table, part.text, part.tokens, part), part)
                else:
                    yield from self._counted(self._within_cell(table, part), part)

    def _is_short(self, text: str) -> bool:
        return self._budget.cost(text) <= self._budget.room * _REPEATED_CELL

    def _within_cell(self, table: Table, part: Part) -> Iterator[DraftChunk]:
        budget, last_row = self._budget, table.row_count
        long_cell = max(table.cells, key=lambda cell: (cell.row + cell.row_span == last_row, len(cell.text)))

        def holding(words: str) -> tuple[Table, str, int]:
            cells = tuple(c._replace(text=words) if c is long_cell else c for c in table.cells)
            text = captioned_table(self._caption, piece := replace(table, cells=cells))
            return piece, text, budget.tokens(without_grid(text))

        headers = (
            self._nested_header(long_cell.text, rows.end() - 1) for rows in _NESTED.finditer(long_cell.text)
        )
        room = budget.max_tokens - holding(max(headers, key=len, default=""))[2] - 1
        if room < max(budget.room * _LEAST_FOR_CELL, _LEAST_TOKENS_FOR_CELL) or not long_cell.text.strip():
            yield from self._as_prose(table, part)
            return
        marked, waiting = MarkedText(long_cell.text), cut(long_cell.text, room, budget.cost)[::-1]
        while waiting:
            start, end = waiting.pop()
            piece, text, tokens = holding(
                self._nested_header(long_cell.text, start) + marked.excerpt(start, end)
            )
            if tokens <= budget.max_tokens:
                yield from self._draft(piece, text, tokens, part)
            else:
                smaller = cut_smaller(long_cell.text[start:end], budget.cost)
                waiting += ((start + first, start + last) for first, last in reversed(smaller))

    def _nested_header(self, text: str, start: int) -> str:
        """The first line of the table within a cell, if its text is cut at a later one."""
        for rows in _NESTED.finditer(text):
            if rows.end("header") <= start < rows.end() and self._is_short(rows["header"]):
                return rows["header"]
        return ""

    def _as_prose(self, table: Table, part: Part) -> Iterator[DraftChunk]:
        """For a budget that a table's caption and header alone would fill."""
        text = "\n".join(filter(None, (self._caption, *(cell.text for cell in table.cells))))
        _, boxes = self._place(part)
        block = replace(self._citing(part.own).block, text=text, boxes=boxes, box_starts=())
        return prose_drafts([PositionedBlock(self._positioned.position, block)], self._budget, 0)

    def _draft(self, table: Table, text: str, tokens: int, part: Part) -> Iterator[DraftChunk]:
        if has_text(table):
            pages, boxes = self._place(part)
            if (whole := self._positioned.block.table) and isinstance(whole.cells, PackedCells):
                table = replace(table, cells=PackedCells(table.cells))
            yield DraftChunk("table", text, tokens, (self._citing(part.own),), pages, boxes, table)

    def _citing(self, rows: range) -> PositionedBlock:
        """A part of a sheet's table names its own rows."""
        position, block = self._positioned
        if not (block.row_numbers and block.anchor):
            return self._positioned
        first, last = block.row_numbers[rows[0]], block.row_numbers[rows[-1]]
        own = str(first) if first == last else f"{first}–{last}"
        return PositionedBlock(position, replace(block, anchor=f"{block.anchor.rpartition(' ')[0]} {own}"))

    def _counted(self, drafts: Iterator[DraftChunk], part: Part) -> Iterator[DraftChunk]:
        """The caption and each cell count for the first draft that gives them."""
        shown = set(self._slicer.selected(part.selection))
        for draft in drafts:
            caption = self._positioned.block.text if self.gives_caption and not self._given else ""
            characters = count_characters(caption, *(cell.text for cell in shown - self._given))
            self._given |= shown
            yield replace(draft, characters=characters)

    def _place(self, part: Part) -> tuple[tuple[int, ...], tuple[Box, ...]]:
        """Pages and boxes, which all the parts of a wide row share.

        The header and the caption are cited only with the rows that they stand beside.
        """
        if part.own not in self._places:
            is_last = part.own[-1] == self._groups[-1].rows[-1].number
            beside_caption = is_last if self._positioned.block.caption_below else part.start == 0
            captions = self.boxes.captions if self.gives_caption and beside_caption else ()
            pages = self._pages(part.own)
            boxes = self.boxes.of_rows(range(part.start, part.own.stop), pages)
            pages |= {box.page for box in captions}
            self._places[part.own] = tuple(sorted(pages)), boxes + captions
        return self._places[part.own]

    def _pages(self, rows: range) -> set[int]:
        """Of these rows, and not of the header or merged cells that are repeated from an earlier page."""
        reaching = self._slicer.cells(rows)
        own = _pages([cell for cell in reaching if cell.row >= rows[0]])
        return own or _pages(reaching) or set(self._positioned.block.pages)


def _pages(cells: Sequence[Cell]) -> set[int]:
    later = {box.page for cell in cells for box in cell.continued}
    return {cell.page for cell in cells if cell.page is not None} | later
