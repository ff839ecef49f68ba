"""What a worksheet shows once its hidden rows and columns, and what its merges cover, are taken out."""

from collections import defaultdict
from collections.abc import Container
from itertools import groupby
from typing import NamedTuple

from chunkwright.ingest.sheets.rows import Merges, Row, row_anchor
from chunkwright.ingest.sheets.worksheet import Worksheet
from chunkwright.model.document import SetAside

_ROWS_AN_ENTRY = 1000


class Visible(NamedTuple):
    rows: list[Row]
    merges: Merges
    hidden: list[SetAside]


def visible(sheet: Worksheet) -> Visible:
    merges, moved = _shown_merges(sheet)
    waiting = sorted(sheet.merges.items(), reverse=True)
    reaching: list[tuple[tuple[int, int], tuple[int, int]]] = []
    arriving: dict[int, dict[int, str]] = defaultdict(dict)
    rows, hidden, covered_to = [], [], 0
    filled = {row.number for row in sheet.rows} if moved else set()
    landings = [Row.of(number, {}) for number in {row for row, _ in moved.values()} - filled]
    for row in sorted(sheet.rows + landings):
        number, out = row.number, []
        while waiting and waiting[-1][0][0] <= number:
            reaching.append(waiting.pop())
        reaching = [merge for merge in reaching if merge[1][0] >= number]
        if reaching or sheet.hidden_columns or number in sheet.hidden_rows:
            for column, text in row.cells.items() if row.columns else ():
                shown_at = moved.get((number, column))
                covered = any(a[1] <= column <= b[1] and a != (number, column) for a, b in reaching)
                if shown_at:
                    arriving[shown_at[0]][shown_at[1]] = text
                elif covered or number in sheet.hidden_rows or column in sheet.hidden_columns:
                    out.append(text)
                else:
                    arriving[number][column] = text
            row = Row.of(number, arriving.pop(number, {}), row.bold)
        if out:
            hidden.append((number, "\t".join(out)))
        if row.columns:
            gap = _first_shown(covered_to + 1, number - 1, sheet.hidden_rows) is not None
            rows.append(row._replace(after_gap=True) if gap else row)
            covered_to = max(covered_to, number, *(last[0] for _, last in reaching))
    return Visible(rows, merges, hidden_entries(hidden, sheet.place))


def hidden_entries(lines: list[tuple[int, str]], place: str) -> list[SetAside]:
    """Many rows to an entry, since a hidden column has a cell in every one."""
    groups = (list(group) for _, group in groupby(lines, lambda line: line[0] // _ROWS_AN_ENTRY))
    return [
        SetAside(
            "hidden", "\n".join(text for _, text in own), anchor=row_anchor(place, own[0][0], own[-1][0])
        )
        for own in groups
    ]


def _shown_merges(sheet: Worksheet) -> tuple[Merges, Merges]:
    """A merged cell shows its text while any of it is in view. Also where each such text has moved."""
    merges, moved = {}, {}
    for first, last in sheet.merges.items():
        row = _first_shown(first[0], last[0], sheet.hidden_rows)
        column = _first_shown(first[1], last[1], sheet.hidden_columns)
        if row and column:
            merges[row, column] = last
            if (row, column) != first:
                moved[first] = row, column
    return merges, moved


def _first_shown(first: int, last: int, hidden: Container[int]) -> int | None:
    return next((line for line in range(first, last + 1) if line not in hidden), None)
