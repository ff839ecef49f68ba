"""Rows and columns in a filter or a collapsed group. The file marks them as hidden, but they are read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from chunkwright.ingest.office.package import UNPACKING_ERRORS, ArchivePart, Element, is_on
from chunkwright.ingest.sheets.worksheet import WHOLE_SHEET, Area, Worksheet, streamed
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.errors import ReadError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ADDRESS = re.compile(r"\$?(?:'((?:[^']|'')*)'|([^.]*))\.([$\w]+):.*\.([$\w]+)")


def advanced_filter(workbook: Element, sheet_number: int) -> Area | None:
    """The range that was last filtered, which stays on record when the filter is cleared."""
    for name in workbook.iterfind(f"{{*}}definedNames/*[@localSheetId='{sheet_number - 1}']"):
        if name.get("name", "").endswith("_FilterDatabase"):
            return Area.of(name.text or "")
    return None


def show_filtered(
    sheet: Worksheet, part: ArchivePart, last_filtered: Area | None, known: Sequence[Area]
) -> None:
    """Leaves as hidden only what was hidden by hand. `known` are ranges that are filtered for certain."""
    sheet.hidden_columns -= set(_collapsed(sheet.hidden_columns, sheet.column_levels))
    if not sheet.hidden_rows:
        return
    shown = set(_collapsed(sheet.hidden_rows, sheet.row_levels))
    own = [setting for setting in sheet.settings if setting.tag.endswith("}autoFilter")]
    in_tables = [found for table in part.related_roots("table") for found in table.iterfind("{*}autoFilter")]
    active = [found for found in own + in_tables if found.find("{*}filterColumn/*") is not None]
    for found in active:
        if area := Area.of(found.get("ref", "")):
            shown.update(_filtered(sheet, area, found.findall("{*}filterColumn")))
    is_filtering = any(is_on(setting.get("filterMode")) for setting in sheet.settings)
    if is_filtering and not (own or active or known):
        # LibreOffice saves that a filter is on, but not where.
        known = [last_filtered or WHOLE_SHEET]
    for area in known:
        shown.update(_filtered(sheet, area, []))
    sheet.hidden_rows -= shown


def declared_tables(sheet: Worksheet, part: ArchivePart) -> list[Area]:
    """The ranges that begin with a header for certain: Excel's table objects, and the sheet's filter."""
    tables = (own for own in part.related_roots("table") if own.get("headerRowCount") != "0")
    filters = (own for own in sheet.settings if own.tag.endswith("}autoFilter"))
    return [area for own in (*tables, *filters) if (area := Area.of(own.get("ref", "")))]


def _collapsed(hidden: set[int], levels: Mapping[int, int]) -> Iterator[int]:
    """Those in a group that is hidden whole. Not every program marks a group as collapsed."""
    for level in {levels[line] for line in hidden & levels.keys()}:
        lines = sorted(line for line, own in levels.items() if own >= level)
        for _, stretch in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
            if hidden.issuperset(group := [line for _, line in stretch]):
                yield from group


def _filtered(sheet: Worksheet, area: Area, columns: list[Element]) -> set[int]:
    """A hidden row that the filter would show was hidden by hand. Only lists of values are tried."""
    bottom = area.bottom
    if bottom == area.top:  # a filter on the header alone takes in the rows beneath
        for row in sheet.rows:
            bottom += row.number == bottom + 1
    rows = {number for number in sheet.hidden_rows if area.top < number <= bottom}
    ticked = {area.left + int(own.get("colId", 0)): _ticked(own) for own in columns if len(own)}
    for row in sheet.rows if ticked and all(ticked.values()) else ():
        if row.number in rows:
            cells = row.cells
            if all(INLINE_MARK.sub("", cells.get(at, "")).lower() in own for at, own in ticked.items()):
                rows.remove(row.number)
    return rows


def _ticked(column: Element) -> set[str]:
    return {own.get("val", "").lower() for own in column.iterfind("{*}filters/{*}filter")} - {""}


def buttonless_filters(path: Path) -> list[tuple[str, Area]]:
    """Of an OpenDocument workbook, by sheet name. LibreOffice carries over only those with buttons."""
    filters = []
    try:
        with ZipFile(path) as archive:
            # Rows are asked for so that they are dropped from memory.
            for found in streamed(archive, "content.xml", "table-row", "database-range"):
                address = _ADDRESS.fullmatch(found.get(_TABLE + "target-range-address", ""))
                has_buttons = found.get(_TABLE + "display-filter-buttons") == "true"
                if not address or has_buttons or found.find(_TABLE + "filter") is None:
                    continue
                if area := Area.of(f"{address[3]}:{address[4]}"):
                    filters.append((address[2] or (address[1] or "").replace("''", "'"), area))
    except (etree.XMLSyntaxError, KeyError, *UNPACKING_ERRORS) as error:
        raise ReadError("corrupt: the workbook's content is damaged") from error
    return filters
