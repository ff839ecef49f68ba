"""Excel's .xlsx and .xlsm: each sheet under its name, with its values as shown."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from chunkwright.ingest.docx.package import UNPACKING_ERRORS, Part, office_author
from chunkwright.ingest.docx.xml import RELATION, Element
from chunkwright.ingest.drawingml.content import Content
from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.sheets.attachments import comments, read_drawings
from chunkwright.ingest.sheets.blocks import sheet_blocks
from chunkwright.ingest.sheets.values import Values
from chunkwright.ingest.sheets.visibility import hidden_entries, visible
from chunkwright.ingest.sheets.worksheet import Worksheet, cell_name, read_worksheet, streamed
from chunkwright.model.document import Block, Document, UnreadPage
from chunkwright.model.errors import ReadError
from chunkwright.model.sharing import Share, alone

_DAMAGE = (etree.XMLSyntaxError, LookupError, *UNPACKING_ERRORS)
_CELLS_NAMED = 3


def read_xlsx(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    content = Content()
    with ZipFile(path) as archive:
        content.author = office_author(archive)
        main = next(iter(Part(archive).related("officeDocument")), Part(archive, "xl/workbook.xml"))
        if "xl/workbook.bin" in archive.namelist():
            raise ReadError("unsupported: the content is xlsb; save it as .xlsx")
        if main.root is None:
            raise ReadError("corrupt: the archive holds no workbook")
        try:
            values = Values(main.root, main.related_root("styles"), _shared_strings(archive))
        except _DAMAGE as error:
            raise ReadError("corrupt: the workbook's text or styles are damaged") from error
        for entry in main.root.iterfind("{*}sheets/{*}sheet"):
            name = entry.get("name", "")
            member = main.name_by_id(entry.get(RELATION + "id", "")) or ""
            hidden = entry.get("state", "visible") != "visible"
            try:
                if member or not hidden:  # a macro module is listed as a hidden sheet with no part
                    sheet = read_worksheet(archive, member, values, f"sheet {name}")
                    _add_sheet(content, name, sheet, Part(archive, member), hidden)
            except _DAMAGE:
                content.unread.append(UnreadPage(0, f"sheet {name} is missing or damaged"))
    return content.document("xlsx", "", "workbook")


def _shared_strings(archive: ZipFile) -> Iterator[Element]:
    for name in archive.namelist():
        if name.lower().endswith("/sharedstrings.xml"):
            yield from streamed(archive, name, "si")


def _add_sheet(content: Content, name: str, sheet: Worksheet, part: Part, hidden: bool) -> None:
    content.put_aside(*sheet.set_aside, *comments(part, sheet.place))
    start = len(content.blocks)
    if hidden:
        lines = [(row.number, "\t".join(row.texts)) for row in sheet.rows]
        content.put_aside(*hidden_entries(lines, sheet.place))
    else:
        rows, merges, out_of_view = visible(sheet)
        content.put_aside(*out_of_view)
        blocks, read = sheet_blocks(rows, merges, sheet.place)
        content.blocks += blocks
        content.read += read
        content.unread += _uncalculated(sheet)
    read_drawings(part, sheet.place, content, hidden)
    if any(block.text or block.table for block in content.blocks[start:]):
        content.add([Block("heading", name, 1)], sheet.place, at=start)


def _uncalculated(sheet: Worksheet) -> Iterator[UnreadPage]:
    cells = [
        (row, column)
        for row, column in sheet.uncalculated
        if row not in sheet.hidden_rows and column not in sheet.hidden_columns
    ]
    if cells:
        names = ", ".join(cell_name(*cell) for cell in cells[:_CELLS_NAMED])
        more = f" and {len(cells) - _CELLS_NAMED} more" if len(cells) > _CELLS_NAMED else ""
        advice = "recalculate and save the file in a spreadsheet program"
        yield UnreadPage(0, f"{sheet.place} has formulas with no saved result ({names}{more}): {advice}")
