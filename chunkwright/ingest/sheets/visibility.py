"""What a worksheet shows once its hidden rows and columns, and what its merges cover, are taken out."""

from collections import defaultdict
from collections.abc import Container
from itertools import chain, groupby
from typing import NamedTuple

from openpyxl.utils.cell import get_column_letter

from chunkwright.ingest.office.package import ArchivePart, Element, is_on
from chunkwright.ingest.sheets.rows import Merges, SheetRow, row_anchor
from chunkwright.ingest.sheets.worksheet import WHOLE_SHEET, Area, Worksheet
from chunkwright.model.blocks import SetAside

_Lines = list[tuple[int, str]]  # a row's number and its text


class Visible(NamedTuple):
    rows: list[SheetRow]
    merges: Merges
    hidden: list[SetAside]
    by_hand: bool  # some of it is in hidden rows or columns


def visible(sheet: Worksheet) -> Visible:
    merges, moved = _shown_merges(sheet)
    waiting = sorted(sheet.merges.items(), reverse=True)
    reaching: list[tuple[tuple[int, int], tuple[int, int]]] = []
    arriving: dict[int, dict[int, str]] = defaultdict(dict)
    rows, covered_to = [], 0
    in_rows: _Lines = []
    in_cells: _Lines = []
    in_columns: dict[int, list[str]] = defaultdict(list)
    filled = {row.number for row in sheet.rows} if moved else set()
    landings = [SheetRow.of(number, {}) for number in {row for row, _ in moved.values()} - filled]
    for row in sorted(sheet.rows + landings):
        number, out = row.number, list[str]()
        while waiting and waiting[-1][0][0] <= number:
            reaching.append(waiting.pop())
        reaching = [merge for merge in reaching if merge[1][0] >= number]
        if reaching or sheet.hidden_columns or sheet.invisible_text or number in sheet.hidden_rows:
            for column, text in row.cells.items() if row.columns else ():
                shown_at = moved.get((number, column))
                covered = any(a[1] <= column <= b[1] and a != (number, column) for a, b in reaching)
                if not shown_at and number in sheet.hidden_rows:
                    out.append(text)
                elif not shown_at and column in sheet.hidden_columns:
                    in_columns[column].append(text)
                elif not shown_at and covered:
                    out.append(text)
                else:
                    if invisible_text := sheet.invisible_text.get((number, column)):
                        text = invisible_text.seen
                        out.append(invisible_text.unseen)
                    if text:
                        to_row, to_column = shown_at or (number, column)
                        arriving[to_row][to_column] = text
            row = row.with_cells(arriving.pop(number, {}))
        if out:
            (in_rows if number in sheet.hidden_rows else in_cells).append((number, "\t".join(out)))
        if row.columns:
            gap = _first_shown(covered_to + 1, number - 1, sheet.hidden_rows) is not None
            rows.append(row._replace(after_gap=True) if gap else row)
            covered_to = max(covered_to, number, *(last[0] for _, last in reaching))
    hidden = _hidden_entries(in_rows, sheet.place) + _hidden_entries(in_cells, sheet.place)
    hidden += (
        SetAside("hidden", "\n".join(texts), anchor=f"{sheet.place}, column {get_column_letter(column)}")
        for column, texts in sorted(in_columns.items())
    )
    return Visible(rows, merges, hidden, bool(in_rows or in_columns))


def keep_repainted(sheet: Worksheet, part: ArchivePart, styles: Element | None) -> None:
    """A cell's own colours do not say what shows where a rule or a table's style may change them."""
    if not sheet.invisible_text:
        return
    formats = [] if styles is None else styles.findall("{*}dxfs/*")
    coloring = {str(at) for at, own in enumerate(formats) if _sets_color(own)}
    recolored: list[Area | None] = []
    backed: list[Area | None] = []  # these matter only to a cell with no fill
    for setting in sheet.settings:
        if setting.tag.endswith("}picture"):
            backed.append(WHOLE_SHEET)
        elif any(
            rule.get("dxfId") in coloring or _sets_color(rule) for rule in setting.iterfind("{*}cfRule")
        ):
            recolored += map(Area.of, (setting.get("sqref") or setting.findtext("{*}sqref") or "").split())
    for table in part.related_roots("table"):
        style = next(table.iterfind("{*}tableStyleInfo[@name]"), None)
        if style is not None and (area := Area.of(table.get("ref", ""))):
            painted: list[Area | None] = [area]
            if style.get("name", "").startswith(
                ("TableStyleLight", "TableStyleMedium")
            ):  # their body is pale
                painted = [area._replace(bottom=area.top)]
                backed += [area._replace(top=area.bottom)] * is_on(table.get("totalsRowCount"))
                backed += [area._replace(right=area.left)] * is_on(style.get("showFirstColumn"))
                backed += [area._replace(left=area.right)] * is_on(style.get("showLastColumn"))
            recolored, backed = recolored + painted, backed + painted
    for pivot in part.related_roots("pivotTable"):
        painted = [Area.of(own.get("ref", "")) for own in pivot.iterfind("{*}location")]
        recolored, backed = recolored + painted, backed + painted
    sheet.invisible_text = {
        cell: invisible_text
        for cell, invisible_text in sheet.invisible_text.items()
        if not any(
            area and area.holds(*cell)
            for area in chain(
                () if invisible_text.by_rule else recolored, () if invisible_text.is_filled else backed
            )
        )
    }


def _sets_color(rule: Element) -> bool:
    return next(rule.iter("{*}color", "{*}bgColor", "{*}fgColor"), None) is not None


def _hidden_entries(lines: _Lines, place: str) -> list[SetAside]:
    """An entry for each stretch of rows."""
    stretches = groupby(enumerate(lines), lambda line: line[1][0] - line[0])
    groups = ([line for _, line in stretch] for _, stretch in stretches)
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
