"""A table in chunks of its own: cut between rows, then between columns, and last inside a cell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.packing import DraftChunk, pack
from chunkwright.chunking.prose import prose_drafts
from chunkwright.chunking.sections import PositionedBlock
from chunkwright.chunking.splitter import MarkedText, cut, cut_smaller
from chunkwright.chunking.table_slices import TableBoxes, TableSlicer
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import Box, Cell, Table
from chunkwright.model.markdown import has_spans, table_markdown
from chunkwright.model.packed import PackedCells

# Shares of the room for text. What is longer than this is given once, since repeats would crowd out rows.
_REPEATED_CAPTION = 1 / 3
_REPEATED_HEADER_CELL = 1 / 3
_REPEATED_ROW_LABEL = 1 / 6
# Repeats must not grow with the square of a table. So a taller header is given once, and so is a taller
# merged cell that alone exceeds the room.
_MOST_REPEATED_ROWS = 20
# With less room than this left beside its header, a long cell would be cut to crumbs.
_LEAST_FOR_CELL = 1 / 6
_LEAST_TOKENS_FOR_CELL = 32
# A table with more characters than this for each token of room is not worth counting whole.
_CHARACTERS_A_TOKEN = 12


def table_drafts(positioned: PositionedBlock, budget: Budget) -> Iterator[DraftChunk]:
    table, caption = positioned.block.table or Table(()), positioned.block.text.strip()
    table = replace(table, cells=tuple(table.cells))
    if not any(cell.text.strip() for cell in table.cells):
        yield from prose_drafts([positioned], budget, 0)
        return
    text = _text(caption, table)
    if len(text) < budget.room * _CHARACTERS_A_TOKEN and (tokens := budget.tokens(text)) <= budget.max_tokens:
        boxes = positioned.block.boxes
        pages = {box.page for box in boxes} | _pages(table.cells)
        plain = replace(table, cells=tuple(cell._replace(box=None, continued=()) for cell in table.cells))
        characters = block_characters(positioned.block)
        yield DraftChunk("table", text, tokens, (positioned,), tuple(sorted(pages)), boxes, plain, characters)
        return
    repeats = budget.cost(caption) <= budget.room * _REPEATED_CAPTION
    cutter = _TableCutter(positioned, table, caption if repeats else "", budget)
    if not repeats:
        alone = replace(positioned.block, boxes=cutter.boxes.captions or positioned.block.boxes[:1])
        yield from prose_drafts([PositionedBlock(positioned.position, alone)], budget, 0)
    yield from cutter.by_rows()


class _TableCutter:
    def __init__(self, positioned: PositionedBlock, table: Table, caption: str, budget: Budget):
        self._positioned, self._caption, self._budget = positioned, caption, budget
        header = (cell for cell in table.cells if cell.row < table.header_rows)
        has_body = any(cell.text.strip() for cell in table.cells if cell.row >= table.header_rows)
        repeats = (
            has_body
            and table.header_rows <= _MOST_REPEATED_ROWS
            and all(budget.cost(cell.text) <= budget.room * _REPEATED_HEADER_CELL for cell in header)
        )
        cells = [
            cell._replace(row_span=1)
            if cell.row_span > _MOST_REPEATED_ROWS and budget.cost(cell.text) > budget.room
            else cell
            for cell in table.cells
        ]
        self._slicer = TableSlicer(Table(cells), table.header_rows if repeats else 0)
        self.boxes = TableBoxes(positioned.block, cells, self._slicer)
        self._between_cells = "</td><td>" if has_spans(table) else " | "
        self._given: set[Cell] = set()
        self._places: dict[tuple[int, int], tuple[tuple[int, ...], tuple[Box, ...]]] = {}

    def by_rows(self) -> Iterator[DraftChunk]:
        slicer = self._slicer
        costs = [self._cost([cell for cell in slicer.cells([row]) if cell.row == row]) for row in slicer.body]
        frame = self._budget.cost(self._render([], slicer.columns))
        for rows, text, tokens in pack(
            slicer.body, costs, lambda rows: self._render(rows, slicer.columns), self._budget, reserved=frame
        ):
            if tokens <= self._budget.max_tokens:
                drafts = self._draft(slicer.slice(rows, slicer.columns), text, tokens, rows)
                yield from self._counted(drafts, rows, slicer.columns)
            else:
                yield from self._by_columns(rows[0])

    def _by_columns(self, row: int) -> Iterator[DraftChunk]:
        slicer, budget = self._slicer, self._budget
        first = slicer.slice([row], [0])
        has_label = len(slicer.columns) > 1 and self._cost(first.cells) <= budget.room * _REPEATED_ROW_LABEL
        label = [0] if has_label else []
        # The columns under one merged cell stay together, or its text would be given once for each.
        inside = {
            c for cell in slicer.cells([row]) for c in range(cell.column + 1, cell.column + cell.column_span)
        }
        groups: list[list[int]] = []
        for column in slicer.columns[len(label) :]:
            if column not in inside or not groups:
                groups.append([])
            groups[-1].append(column)

        def columns(groups: Sequence[list[int]]) -> list[int]:
            return label + [column for group in groups for column in group]

        costs = [self._cost(slicer.slice([row], group).cells) for group in groups]
        for members, text, tokens in pack(
            groups, costs, lambda some: self._render([row], columns(some)), budget
        ):
            part = slicer.slice([row], columns(members))
            if tokens <= budget.max_tokens:
                drafts = self._draft(part, text, tokens, [row])
            else:
                drafts = self._within_cell(part, row)
            yield from self._counted(drafts, [row], columns(members))

    def _within_cell(self, part: Table, row: int) -> Iterator[DraftChunk]:
        budget = self._budget
        long_cell = max(
            part.cells, key=lambda cell: (cell.row + cell.row_span > part.header_rows, len(cell.text))
        )

        def holding(text: str) -> Table:
            return replace(
                part, cells=tuple(c._replace(text=text) if c is long_cell else c for c in part.cells)
            )

        room = budget.max_tokens - budget.tokens(_text(self._caption, holding("")))
        if room < max(budget.room * _LEAST_FOR_CELL, _LEAST_TOKENS_FOR_CELL) or not long_cell.text.strip():
            yield from self._as_prose(part, row)
            return
        marked, waiting = MarkedText(long_cell.text), cut(long_cell.text, room, budget.cost)[::-1]
        while waiting:
            start, end = waiting.pop()
            piece = holding(marked.excerpt(start, end))
            text = _text(self._caption, piece)
            if (tokens := budget.tokens(text)) <= budget.max_tokens:
                yield from self._draft(piece, text, tokens, [row])
            else:
                smaller = cut_smaller(long_cell.text[start:end], budget.cost)
                waiting += ((start + first, start + last) for first, last in reversed(smaller))

    def _as_prose(self, part: Table, row: int) -> Iterator[DraftChunk]:
        """For a budget that a table's markup alone would fill."""
        text = "\n".join(filter(None, (self._caption, *(cell.text for cell in part.cells))))
        _, boxes = self._place([row])
        block = replace(self._citing([row]).block, text=text, boxes=boxes, box_starts=())
        return prose_drafts([PositionedBlock(self._positioned.position, block)], self._budget, 0)

    def _draft(self, part: Table, text: str, tokens: int, rows: Sequence[int]) -> Iterator[DraftChunk]:
        if any(cell.text.strip() for cell in part.cells):
            pages, boxes = self._place(rows)
            if (whole := self._positioned.block.table) and isinstance(whole.cells, PackedCells):
                part = replace(part, cells=PackedCells(part.cells))
            yield DraftChunk("table", text, tokens, (self._citing(rows),), pages, boxes, part)

    def _citing(self, rows: Sequence[int]) -> PositionedBlock:
        """A part of a sheet's table names its own rows."""
        position, block = self._positioned
        if not (block.row_numbers and block.anchor):
            return self._positioned
        first, last = block.row_numbers[rows[0]], block.row_numbers[rows[-1]]
        own = str(first) if first == last else f"{first}–{last}"
        return PositionedBlock(position, replace(block, anchor=f"{block.anchor.rpartition(' ')[0]} {own}"))

    def _counted(
        self, drafts: Iterator[DraftChunk], rows: Sequence[int], columns: Sequence[int]
    ) -> Iterator[DraftChunk]:
        """The caption and each cell count for the first draft that gives them."""
        starts = set(columns)
        shown = {cell for cell in self._slicer.cells_with_header(rows, columns) if cell.column in starts}
        for draft in drafts:
            caption = "" if self._given else self._caption
            characters = count_characters(caption, *(cell.text for cell in shown - self._given))
            self._given |= shown
            yield replace(draft, characters=characters)

    def _place(self, rows: Sequence[int]) -> tuple[tuple[int, ...], tuple[Box, ...]]:
        """Pages and boxes, which all the parts of a wide row share."""
        if (key := (rows[0], rows[-1])) not in self._places:
            pages = self._pages(rows)
            self._places[key] = tuple(sorted(pages)), self.boxes.of_rows(rows, pages, bool(self._caption))
        return self._places[key]

    def _pages(self, rows: Sequence[int]) -> set[int]:
        """Of these rows, and not of the header or merged cells that are repeated from an earlier page."""
        reaching = self._slicer.cells(rows)
        own = _pages([cell for cell in reaching if cell.row >= rows[0]])
        return own or _pages(reaching) or {box.page for box in self._positioned.block.boxes}

    def _render(self, rows: Sequence[int], columns: Sequence[int]) -> str:
        return _text(self._caption, self._slicer.slice(rows, columns))

    def _cost(self, cells: Sequence[Cell]) -> int:
        return self._budget.cost("".join(cell.text + self._between_cells for cell in cells)) + 1


def _text(caption: str, table: Table) -> str:
    return "\n\n".join(filter(None, (caption, table_markdown(table))))


def _pages(cells: Sequence[Cell]) -> set[int]:
    later = {box.page for cell in cells for box in cell.continued}
    return {cell.page for cell in cells if cell.page is not None} | later
