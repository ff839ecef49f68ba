"""One worksheet's XML, read a row at a time.

openpyxl's own streaming reader hides merges and hidden rows, and gives a formula or its result but not both.
"""

import re
from collections.abc import Generator, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries

from chunkwright.ingest.office.embedded import embedded_objects
from chunkwright.ingest.office.package import Element, is_on, local_name
from chunkwright.ingest.sheets.cell_pictures import PICTURE_SIGNS, CellPictures
from chunkwright.ingest.sheets.rows import SheetRow, row_anchor
from chunkwright.ingest.sheets.values import InvisibleText, Values
from chunkwright.model.blocks import Block, SetAside, UnreadPage
from chunkwright.model.errors import ReadError

LAST_COLUMN = 16_384
_LAST_ROW = 1_048_576
_MOST_ROWS = 2**31  # LibreOffice can go past Excel's last row
_SETTINGS = ("sheetPr", "autoFilter", "conditionalFormatting", "picture")
# Fonts, colours, sizes and fields, such as &P for the page number.
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> "Area | None":
        """From `B2:D9`, `$B:$D` or `Data!B2`. None for anything else, such as a name or `#REF!`."""
        try:
            left, top, right, bottom = range_boundaries(reference.rpartition("!")[2] or "?")
        except ValueError:
            return None
        return cls(left or 1, top or 1, right or LAST_COLUMN, bottom or _LAST_ROW)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


WHOLE_SHEET = Area(1, 1, LAST_COLUMN, _LAST_ROW)


@dataclass(slots=True)
class Worksheet:
    place: str
    rows: list[SheetRow] = field(default_factory=list)
    merges: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    set_aside: list[SetAside] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    invisible_text: dict[tuple[int, int], InvisibleText] = field(default_factory=dict)
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    pictures: dict[tuple[int, int], Block] = field(default_factory=dict)
    unread: list[UnreadPage] = field(default_factory=list)
    objects: list[Element] = field(default_factory=list)  # embedded ones
    row_levels: dict[int, int] = field(default_factory=dict)  # of those in a group
    column_levels: dict[int, int] = field(default_factory=dict)
    settings: list[Element] = field(default_factory=list)  # what bears on filters and colours
    window: Area = WHOLE_SHEET  # that the page shows, if the workbook is an inset

    def hides(self, row: int, column: int) -> bool:
        is_outside = self.window is not WHOLE_SHEET and not self.window.holds(row, column)
        return row in self.hidden_rows or column in self.hidden_columns or is_outside


def streamed(archive: ZipFile, name: str, *tags: str) -> Generator[Element, None, None]:
    """Each is dropped once it has been used, so memory does not grow with the part."""
    with archive.open(name) as content:
        events = etree.iterparse(
            content,
            tag=["{*}" + tag for tag in tags],
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        for count, (_, element) in enumerate(events):
            if not count and element.getroottree().docinfo.internalDTD is not None:
                raise ReadError(f"corrupt: {name} declares XML entities, which Excel never does")
            if "rawing" in element.tag:  # controls and objects are anchored by a `row` and a `col` too
                continue
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def read_worksheet(
    archive: ZipFile, name: str, values: Values, pictures: CellPictures, place: str
) -> Worksheet:
    """The stated size of the sheet is never used: it is often false."""
    sheet, number = Worksheet(place), 0
    for element in streamed(
        archive, name, "row", "col", "mergeCell", "headerFooter", "oleObjects", *_SETTINGS
    ):
        match local_name(element):
            case "row":
                number = int(element.get("r") or number + 1)
                if not 0 <= number < _MOST_ROWS:
                    raise ValueError(f"no sheet has a row {number}")
                if _is_hidden(element, "ht"):
                    sheet.hidden_rows.add(number)
                if level := int(element.get("outlineLevel") or 0):
                    sheet.row_levels[number] = level
                _read_row(element, number, values, pictures, sheet)
            case "col":
                last = min(int(element.get("max", 0)), LAST_COLUMN)
                columns = range(max(int(element.get("min", 1)), 1), last + 1)
                if _is_hidden(element, "width"):
                    sheet.hidden_columns.update(columns)
                if level := int(element.get("outlineLevel") or 0):
                    sheet.column_levels |= dict.fromkeys(columns, level)
            case "oleObjects":
                sheet.objects += map(deepcopy, embedded_objects(element))
            # A custom view has a filter too, which is not in force.
            case setting if setting in _SETTINGS and not list(element.iterancestors("{*}customSheetView")):
                sheet.settings.append(deepcopy(element))
            case "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", ""))
                if left and top and right and bottom:
                    sheet.merges[top, left] = bottom, right
            case "headerFooter":
                for line in element:
                    if text := " ".join(_PRINT_CODE.sub(" ", line.text or "").split()):
                        is_header = line.tag.endswith("Header")
                        sheet.set_aside.append(
                            SetAside("header" if is_header else "footer", text, None, place)
                        )
    sheet.rows.sort()
    return sheet


def cell_name(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    column = 0
    for cell in row:
        letters = cell.get("r", "").rstrip("0123456789")
        column = column_index_from_string(letters) if letters else column + 1
        yield column, cell


def _read_row(
    element: Element, number: int, values: Values, pictures: CellPictures, sheet: Worksheet
) -> None:
    cells, bold, looks = {}, True, set()
    for column, cell in numbered_cells(element):
        if not len(cell) or not (value := values.of(cell)).text:
            continue
        if value.text.startswith(PICTURE_SIGNS) and (picture := pictures.of(cell, value.text)):
            sheet.pictures[number, column] = picture
            continue
        if value.concealed:
            sheet.set_aside.append(SetAside("hidden", value.text, anchor=row_anchor(sheet.place, number)))
            continue
        cells[column], bold = value.text, bold and value.bold
        looks.add(value.look)
        if value.invisible_text:
            sheet.invisible_text[number, column] = value.invisible_text
        if value.indent:
            sheet.indents[number, column] = value.indent
        if value.uncalculated:
            sheet.uncalculated.append((number, column))
    if cells:
        sheet.rows.append(SheetRow.of(number, cells, bold, look=looks.pop() if len(looks) == 1 else 0))


def _is_hidden(line: Element, size: str) -> bool:
    return is_on(line.get("hidden")) or float(line.get(size) or 1) == 0
