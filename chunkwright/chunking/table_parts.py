"""Where a table is cut: between rows, and between columns too where hardly two rows fit whole."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.table_rows import GovernedRow, RowGroup
from chunkwright.chunking.table_slices import Selection, TableSlicer, columns_of
from chunkwright.model.blocks import Cell
from chunkwright.model.markdown import captioned_table
from chunkwright.model.trim import without_grid

_FEW_ROWS = 3  # a part takes the whole room rather than hold fewer
_MOST_WIDE_ROWS = 8  # in a part that has only some of the columns
# Shares of the room for text.
_REPEATED_ROW_LABEL = 1 / 6
_LABELS_AND_ONE_COLUMN = 1 / 3  # beyond this, the rows are prose, and read best one by one
_MOST_LABEL_COLUMNS = 3
_LONGEST_SERIAL_NUMBER = 3


class Part(NamedTuple):
    selection: Selection
    text: str
    tokens: int  # over the budget only for one cell under its header, which the caller must then cut
    own: range  # its rows, without those that it repeats
    start: int  # of its own rows, or of the header where it is the first part under that
    row_count: int  # not counting bands


class PartPlanner:
    """For the rows under one header."""

    def __init__(self, slicer: TableSlicer, group: RowGroup, caption: str, budget: Budget):
        self._slicer, self._group, self._caption, self._budget = slicer, group, caption, budget
        self._frame = budget.cost(caption) + self._cost(slicer.filled(group.header))
        self._costs = [self._row_cost(row) for row in group.rows]
        headed = {column for cell in slicer.filled(group.header) for column in columns_of(cell)}
        self._unused_columns = headed - self._filled_columns(group.rows)

    def parts(self) -> Iterator[Part]:
        rows, at = self._group.rows, 0
        while at < len(rows):
            ahead = rows[at : at + _MOST_WIDE_ROWS]
            whole = self._whole_rows(at)
            if not whole or whole.row_count < min(_FEW_ROWS, len(ahead)):
                whole = self._without_empty_columns(ahead, whole)
            if not whole or whole.row_count < min(2, len(ahead)):
                wide = self._short_celled(ahead)
                if not whole or len(wide) >= min(_FEW_ROWS, len(ahead)):
                    yield from self._by_columns(wide, self._needed_columns(wide))
                    at += len(wide)
                    continue
            yield whole
            at += whole.row_count

    def _whole_rows(self, at: int) -> Part | None:
        budget, left = self._budget, len(self._costs) - at
        aim = max(budget.aim, self._frame + budget.aim / 2)
        count, total = 1, self._frame + self._costs[at]
        while count < left:
            would_be_scrap = count < _FEW_ROWS or left - count < _FEW_ROWS
            total += self._costs[at + count]
            if total > (budget.room if would_be_scrap else aim):
                break
            count += 1
        if left - count == 1 and count >= _FEW_ROWS:
            count -= 1  # so that the last row is not alone
        rows = self._group.rows
        part = self._longest(count, lambda count: self._part(rows[at : at + count], self._slicer.columns))
        return part if part.tokens <= budget.max_tokens else None

    def _without_empty_columns(self, rows: Sequence[GovernedRow], best: Part | None) -> Part | None:
        """Only where more rows then fit, since an empty column says something too."""
        for count in range(best.row_count + 1 if best else 1, len(rows) + 1):
            part = self._part(rows[:count], self._needed_columns(rows[:count]))
            if part.tokens > self._budget.max_tokens:
                break
            best = part
        return best

    def _short_celled(self, rows: Sequence[GovernedRow]) -> Sequence[GovernedRow]:
        """The first row, and as many more as leave room for several columns."""
        total = 0
        for count, row in enumerate(rows):
            label, *values = (self._cost([cell]) for cell in self._slicer.filled([row.number]))
            total += label + max(values, default=0)
            if total > self._budget.room * _LABELS_AND_ONE_COLUMN:
                return rows[: max(1, count)]
        return rows

    def _by_columns(self, rows: Sequence[GovernedRow], columns: Sequence[int]) -> Iterator[Part]:
        slicer, numbers = self._slicer, [row.number for row in rows]
        # The columns under one merged cell stay together, or its text would be given once for each.
        inside = {column for cell in slicer.filled(numbers) for column in columns_of(cell)[1:]}
        runs: list[list[int]] = []
        for column in columns:
            if column not in inside or not runs:
                runs.append([])
            runs[-1].append(column)
        label_count = self._label_count(numbers, runs)
        label, runs = [column for run in runs[:label_count] for column in run], runs[label_count:]

        def cost(run: Sequence[int]) -> int:
            return self._cost(slicer.selected(Selection(self._group.header, numbers, run)))

        room = self._budget.room - self._budget.cost(self._caption) - cost(label)
        costs, at = list(map(cost, runs)), 0

        def first(count: int) -> Part:
            return self._part(rows, label + [column for run in runs[at : at + count] for column in run])

        # Even shares, so that the last part is not left with one column.
        share = sum(costs) / (sum(costs) // max(room, 1) + 1)
        while at < len(runs):
            count, total = 1, costs[at]
            while at + count < len(runs) and total < share and total + costs[at + count] <= room:
                total += costs[at + count]
                count += 1
            part = self._longest(count, first)
            if part.tokens > self._budget.max_tokens and len(rows) > 1:
                for row in rows:
                    yield from self._by_columns([row], part.selection.columns)
            else:
                yield part
            last = part.selection.columns[-1]
            while at < len(runs) and runs[at][-1] <= last:
                at += 1

    def _label_count(self, rows: Sequence[int], runs: Sequence[list[int]]) -> int:
        """The first column names a row. So does the next, after a serial number or a group's name."""
        total = 0
        for count, run in enumerate(runs[: min(_MOST_LABEL_COLUMNS, len(runs) - 1)]):
            cells = self._slicer.selected(Selection(self._group.header, rows, run))
            labels = [cell for cell in cells if cell.row + cell.row_span > rows[0]]
            total += max((self._cost([cell]) for cell in labels), default=0)
            if total > self._budget.room * _REPEATED_ROW_LABEL:
                return count
            if not all(map(_is_vague, labels)):
                return count + 1
        return min(1, len(runs) - 1)

    def _longest(self, count: int, first: Callable[[int], Part]) -> Part:
        """Shrinking in proportion takes a count or two, where dropping one at a time would take many."""
        while (part := first(count)).tokens > self._budget.max_tokens and count > 1:
            count = max(1, count * self._budget.max_tokens // part.tokens)
        return part

    def _part(self, rows: Sequence[GovernedRow], columns: Sequence[int]) -> Part:
        own = [number for row in rows for number in (*row.opening, row.number)]
        selection = Selection(self._group.header, sorted({*rows[0].governing, *own}), columns)
        text = captioned_table(self._caption, self._slicer.slice(selection))
        start = self._group.start if rows[0] is self._group.rows[0] else own[0]
        tokens = self._budget.tokens(without_grid(text))
        return Part(selection, text, tokens, range(own[0], own[-1] + 1), start, len(rows))

    def _needed_columns(self, rows: Sequence[GovernedRow]) -> list[int]:
        """The first rows also show the headers that have no value under them anywhere."""
        unused = self._unused_columns if rows[0] is self._group.rows[0] else set()
        return sorted({0} | self._filled_columns(rows) | unused)

    def _filled_columns(self, rows: Sequence[GovernedRow]) -> set[int]:
        filled = self._slicer.filled
        bands = {cell.column for row in rows for cell in filled((*row.opening, *row.governing))}
        return bands | {column for row in rows for c in filled([row.number]) for column in columns_of(c)}

    def _row_cost(self, row: GovernedRow) -> int:
        numbers = (*row.opening, row.number)
        return self._cost([cell for cell in self._slicer.filled(numbers) if cell.row >= numbers[0]]) + 1

    def _cost(self, cells: Sequence[Cell]) -> int:
        return self._budget.cost("".join(f" {cell.text}" for cell in cells))


def _is_vague(label: Cell) -> bool:
    text = label.text.strip(" .、")
    return label.row_span > 1 or not text or (text.isdigit() and len(text) <= _LONGEST_SERIAL_NUMBER)
