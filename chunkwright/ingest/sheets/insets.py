"""What a page shows of a workbook that is embedded in it: one range of one sheet."""

import re
import struct
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from chunkwright.ingest.office.package import ArchivePart, Element, numeric
from chunkwright.ingest.sheets.worksheet import Area, Worksheet
from chunkwright.model.blocks import SetAside

_XLS_RANGE, _XLS_END = 0x00DE, 0x000A
_XLSB_RANGE = re.compile(rb"\xa5\x04\x10(.{16})", re.DOTALL)


def shown_window(workbook: Element) -> tuple[int, Area | None]:
    """The number of the sheet, and the range on it, if that is stated."""
    view, size = workbook.find("{*}bookViews/*"), workbook.find("{*}oleSize")
    active = 0 if view is None else int(numeric(view.get("activeTab")))
    return active + 1, None if size is None else Area.of(size.get("ref", ""))


def binary_window(path: Path) -> Area | None:
    """The range of an .xls or .xlsb file, which LibreOffice does not carry over."""
    import olefile

    sides = None
    if olefile.isOleFile(str(path)):
        with path.open("rb") as file, olefile.OleFileIO(file) as container:
            stream = container.openstream("Workbook" if container.exists("Workbook") else "Book")
            while len(head := stream.read(4)) == 4 and (record := struct.unpack("<2H", head))[0] != _XLS_END:
                if len(content := stream.read(record[1])) == 8 and record[0] == _XLS_RANGE:
                    sides = struct.unpack("<2x2H2B", content)
    elif is_zipfile(path):
        with ZipFile(path) as archive:
            found = _XLSB_RANGE.search(ArchivePart(archive, "xl/workbook.bin").content() or b"")
            sides = found and struct.unpack("<4L", found[1])
    return Area(sides[2] + 1, sides[0] + 1, sides[3] + 1, sides[1] + 1) if sides else None


def hide_outside(sheet: Worksheet, window: Area) -> None:
    sheet.window, rows, outside = window, [], list[str]()
    for row in sheet.rows:
        shown = {column: text for column, text in row.cells.items() if window.holds(row.number, column)}
        outside += (text for column, text in row.cells.items() if column not in shown)
        rows += [row.with_cells(shown)] if shown else []
    sheet.rows = rows
    sheet.set_aside.append(SetAside("hidden", "\t".join(outside), anchor=sheet.place))
