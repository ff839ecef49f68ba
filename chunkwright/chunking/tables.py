"""A table in chunks of its own: cut between rows, then between columns, and last inside a cell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.grid import Grid
from chunkwright.chunking.packing import pack
from chunkwright.chunking.passage import Passage, Placed
from chunkwright.chunking.prose import prose_passages
from chunkwright.chunking.splitter import MarkedText, cut, cut_smaller
from chunkwright.chunking.table_boxes import TableBoxes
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


def table_passages(placed: Placed, budget: Budget) -> Iterator[Passage]:
    table, caption = placed.block.table or Table(()), placed.block.text.strip()
    table = replace(table, cells=tuple(table.cells))
    if not any(cell.text.strip() for cell in table.cells):
        yield from prose_passages([placed], budget, 0)
        return
    text = _text(caption, table)
    if len(text) < budget.room * _CHARACTERS_A_TOKEN and (tokens := budget.tokens(text)) <= budget.max_tokens:
        boxes = placed.block.boxes
        pages = {box.page for box in boxes} | _pages(table.cells)
        plain = replace(table, cells=tuple(cell._replace(box=None, continued=()) for cell in table.cells))
        characters = block_characters(placed.block)
        yield Passage("table", text, tokens, (placed,), tuple(sorted(pages)), boxes, plain, characters)
        return
    repeats = budget.cost(caption) <= budget.room * _REPEATED_CAPTION
    cutter = _TableCutter(placed, table, caption if repeats else "", budget)
    if not repeats:
        alone = replace(placed.block, boxes=cutter.boxes.captions or placed.block.boxes[:1])
        yield from prose_passages([Placed(placed.position, alone)], budget, 0)
    yield from cutter.by_rows()


class _TableCutter:
    def __init__(self, placed: Placed, table: Table, caption: str, budget: Budget):
        self._placed, self._caption, self._budget = placed, caption, budget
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
        self._grid = Grid(Table(cells), table.header_rows if repeats else 0)
        self.boxes = TableBoxes(placed.block, cells, self._grid)
        self._between_cells = "</td><td>" if has_spans(table) else " | "
        self._given: set[Cell] = set()
        self._places: dict[tuple[int, int], tuple[tuple[int, ...], tuple[Box, ...]]] = {}

    def by_rows(self) -> Iterator[Passage]:
        grid = self._grid
        costs = [self._cost([cell for cell in grid.cells([row]) if cell.row == row]) for row in grid.body]
        frame = self._budget.cost(self._render([], grid.columns))
        for rows, text, tokens in pack(
            grid.body, costs, lambda rows: self._render(rows, grid.columns), self._budget, reserved=frame
        ):
            if tokens <= self._budget.max_tokens:
                passages = self._passage(grid.part(rows, grid.columns), text, tokens, rows)
                yield from self._counted(passages, rows, grid.columns)
            else:
                yield from self._by_columns(rows[0])

    def _by_columns(self, row: int) -> Iterator[Passage]:
        grid, budget = self._grid, self._budget
        first = grid.part([row], [0])
        has_label = len(grid.columns) > 1 and self._cost(first.cells) <= budget.room * _REPEATED_ROW_LABEL
        label = [0] if has_label else []
        # The columns under one merged cell stay together, or its text would be given once for each.
        inside = {
            c for cell in grid.cells([row]) for c in range(cell.column + 1, cell.column + cell.column_span)
        }
        groups: list[list[int]] = []
        for column in grid.columns[len(label) :]:
            if column not in inside or not groups:
                groups.append([])
            groups[-1].append(column)

        def columns(groups: Sequence[list[int]]) -> list[int]:
            return label + [column for group in groups for column in group]

        costs = [self._cost(grid.part([row], group).cells) for group in groups]
        for members, text, tokens in pack(
            groups, costs, lambda some: self._render([row], columns(some)), budget
        ):
            part = grid.part([row], columns(members))
            if tokens <= budget.max_tokens:
                passages = self._passage(part, text, tokens, [row])
            else:
                passages = self._within_cell(part, row)
            yield from self._counted(passages, [row], columns(members))

    def _within_cell(self, part: Table, row: int) -> Iterator[Passage]:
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
                yield from self._passage(piece, text, tokens, [row])
            else:
                smaller = cut_smaller(long_cell.text[start:end], budget.cost)
                waiting += ((start + first, start + last) for first, last in reversed(smaller))

    def _as_prose(self, part: Table, row: int) -> Iterator[Passage]:
        """For a budget that a table's markup alone would fill."""
        text = "\n".join(filter(None, (self._caption, *(cell.text for cell in part.cells))))
        _, boxes = self._place([row])
        block = replace(self._citing([row]).block, text=text, boxes=boxes, box_starts=())
        return prose_passages([Placed(self._placed.position, block)], self._budget, 0)

    def _passage(self, part: Table, text: str, tokens: int, rows: Sequence[int]) -> Iterator[Passage]:
        if any(cell.text.strip() for cell in part.cells):
            pages, boxes = self._place(rows)
            if (whole := self._placed.block.table) and isinstance(whole.cells, PackedCells):
                part = replace(part, cells=PackedCells(part.cells))
            yield Passage("table", text, tokens, (self._citing(rows),), pages, boxes, part)

    def _citing(self, rows: Sequence[int]) -> Placed:
        """A part of a sheet's table names its own rows."""
        position, block = self._placed
        if not (block.row_numbers and block.anchor):
            return self._placed
        first, last = block.row_numbers[rows[0]], block.row_numbers[rows[-1]]
        own = str(first) if first == last else f"{first}–{last}"
        return Placed(position, replace(block, anchor=f"{block.anchor.rpartition(' ')[0]} {own}"))

    def _counted(
        self, passages: Iterator[Passage], rows: Sequence[int], columns: Sequence[int]
    ) -> Iterator[Passage]:
        """The caption and each cell count for the first passage that gives them."""
        starts = set(columns)
        shown = {cell for cell in self._grid.cells_with_header(rows, columns) if cell.column in starts}
        for passage in passages:
            caption = "" if self._given else self._caption
            characters = count_characters(caption, *(cell.text for cell in shown - self._given))
            self._given |= shown
            yield replace(passage, characters=characters)

    def _place(self, rows: Sequence[int]) -> tuple[tuple[int, ...], tuple[Box, ...]]:
        """Pages and boxes, which all the parts of a wide row share."""
        if (key := (rows[0], rows[-1])) not in self._places:
            pages = self._pages(rows)
            self._places[key] = tuple(sorted(pages)), self.boxes.of_rows(rows, pages, bool(self._caption))
        return self._places[key]

    def _pages(self, rows: Sequence[int]) -> set[int]:
        """Of these rows, and not of the header or merged cells that are repeated from an earlier page."""
        reaching = self._grid.cells(rows)
        own = _pages([cell for cell in reaching if cell.row >= rows[0]])
        return own or _pages(reaching) or {box.page for box in self._placed.block.boxes}

    def _render(self, rows: Sequence[int], columns: Sequence[int]) -> str:
        return _text(self._caption, self._grid.part(rows, columns))

    def _cost(self, cells: Sequence[Cell]) -> int:
        return self._budget.cost("".join(cell.text + self._between_cells for cell in cells)) + 1


def _text(caption: str, table: Table) -> str:
    return "\n\n".join(filter(None, (caption, table_markdown(table))))


def _pages(cells: Sequence[Cell]) -> set[int]:
    later = {box.page for cell in cells for box in cell.continued}
    return {cell.page for cell in cells if cell.page is not None} | later
