"""Excel's .xlsx and .xlsm: each sheet under its name, with its values as shown."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree

from chunkwright.ingest.office.builder import DocumentBuilder
from chunkwright.ingest.office.covers import named
from chunkwright.ingest.office.package import RELATION, UNPACKING_ERRORS, ArchivePart, Element, office_author
from chunkwright.ingest.office.theme import Palette
from chunkwright.ingest.sheets.blocks import sheet_blocks
from chunkwright.ingest.sheets.cell_pictures import CellPictures
from chunkwright.ingest.sheets.colors import CellColors
from chunkwright.ingest.sheets.conditions import hide_by_condition
from chunkwright.ingest.sheets.covers import hide_covered
from chunkwright.ingest.sheets.drawings import comments, hidden_points, read_drawings
from chunkwright.ingest.sheets.filters import advanced_filter, declared_tables, show_filtered
from chunkwright.ingest.sheets.insets import hide_outside, shown_window
from chunkwright.ingest.sheets.previews import previewed_window
from chunkwright.ingest.sheets.values import Values
from chunkwright.ingest.sheets.visibility import keep_repainted, visible
from chunkwright.ingest.sheets.worksheet import (
    WHOLE_SHEET,
    Area,
    Worksheet,
    cell_name,
    read_worksheet,
    streamed,
)
from chunkwright.model.blocks import Block, SetAside, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_DAMAGE = (etree.XMLSyntaxError, LookupError, *UNPACKING_ERRORS)
_LABEL_PIECES = 3  # under an icon


class _Sheet(NamedTuple):
    name: str
    hidden: bool
    part: ArchivePart
    cells: Worksheet
    blocks: list[Block]


def read_xlsx(
    path: Path,
    options: ReadOptions,
    share: Share = alone,
    filters: Sequence[tuple[str, Area]] = (),
    window: Area | None = None,
) -> Document:
    """`filters`, by sheet, and an inset's `window` are of the file from which this one was converted."""
    content = DocumentBuilder()
    with ZipFile(path) as archive:
        content.author = office_author(archive)
        main = next(
            iter(ArchivePart(archive).related("officeDocument")), ArchivePart(archive, "xl/workbook.xml")
        )
        if main.root is None:
            raise ReadError("corrupt: the archive holds no workbook")
        try:
            styles, palette = main.related_root("styles"), Palette(main.related_root("theme"))
            colors = CellColors(styles, palette, adapts_ink=_is_libreoffices(archive))
            values = Values(main.root, styles, _shared_strings(archive), colors)
        except _DAMAGE as error:
            raise ReadError("corrupt: the workbook's text or styles are damaged") from error
        sheets, pictures = [], CellPictures(main)
        active, stated = shown_window(main.root)
        entries, window = main.root.findall("{*}sheets/{*}sheet"), window or stated
        members = [main.name_by_id(entry.get(RELATION + "id", "")) or "" for entry in entries]
        if options.inset and not window:
            reader = partial(read_worksheet, archive, values=values, pictures=pictures, place="")
            active, window = _previewed(archive, members, reader, active, options.preview)
        for number, (entry, member) in enumerate(zip(entries, members, strict=True), 1):
            name, hidden = entry.get("name", ""), entry.get("state", "visible") != "visible"
            hidden |= options.inset and number != active
            place = f"sheet {number if hidden else name}"  # a hidden sheet's name is hidden too
            if member or not hidden:  # a macro module is listed as a hidden sheet with no part
                with _reporting_damage(content, place):
                    cells, part = (
                        read_worksheet(archive, member, values, pictures, place),
                        ArchivePart(archive, member),
                    )
                    if not options.inset:  # where nobody can open a filter or a group
                        known = [area for own, area in filters if own == name]
                        show_filtered(cells, part, advanced_filter(main.root, number), known)
                    hide_by_condition(cells, archive, member, styles, values, colors)
                    keep_repainted(cells, part, styles)
                    if options.inset and cells.rows:  # a chart's own sheet has none, and shows whole
                        hide_outside(cells, window or WHOLE_SHEET)
                    if not hidden:
                        hide_covered(cells, archive, member, part, styles)
                    sheets.append(
                        _Sheet(name, hidden, part, cells, _read_cells(content, cells, part, hidden))
                    )
        # A chart may draw on the cells of a later sheet.
        points = partial(hidden_points, {sheet.name: sheet.cells for sheet in sheets})
        for name, hidden, part, cells, blocks in sheets:
            start = len(content.blocks)
            content.blocks += blocks
            with _reporting_damage(content, cells.place):
                read_drawings(part, cells, content, hidden, palette, points)
            if any(block.text or block.table for block in content.blocks[start:]):
                content.add([Block("heading", name, 1)], cells.place, at=start)
    return content.document("xlsx", "", "workbook")


def _previewed(
    archive: ZipFile,
    members: Sequence[str],
    read: Callable[[str], Worksheet],
    active: int,
    pieces: Sequence[str],
) -> tuple[int, Area]:
    """The sheet that shows, which LibreOffice does not make the active one, and its range."""
    found = [(0, True, active, WHOLE_SHEET)]
    for number, member in enumerate(members, 1):
        with suppress(*_DAMAGE):
            sheet = read(member)
            if number == active and not sheet.rows and ArchivePart(archive, member).related("drawing"):
                return active, WHOLE_SHEET  # a chart, whose labels are in another sheet's cells
            likeness, area = previewed_window(sheet, pieces)
            found.append((likeness, number == active, number, area))
    # Excel states the range that it has drawn. One that a program embeds only opens, at its active sheet.
    if not max(found)[0] and (len(pieces) > _LABEL_PIECES or _is_libreoffices(archive)):
        raise ReadError("unsupported: which of the workbook's cells its page shows is not known")
    return max(found)[2:]


@contextmanager
def _reporting_damage(content: DocumentBuilder, place: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        content.unread.append(UnreadPage(0, f"{place} is missing or damaged"))


def _is_libreoffices(archive: ZipFile) -> bool:
    with suppress(ReadError):
        if (properties := ArchivePart(archive).related_root("extended-properties")) is not None:
            return "LibreOffice" in (properties.findtext("{*}Application") or "")
    return False


def _shared_strings(archive: ZipFile) -> Iterator[Element]:
    for name in archive.namelist():
        if name.lower().endswith("/sharedstrings.xml"):
            yield from streamed(archive, name, "si")


def _read_cells(content: DocumentBuilder, sheet: Worksheet, part: ArchivePart, hidden: bool) -> list[Block]:
    blocks: list[Block] = []
    own = (replace(aside, reason="hidden") if hidden else aside for aside in sheet.set_aside)
    content.put_aside(*own, *comments(part, sheet, hidden))
    if hidden:
        text = "\n".join("\t".join(row.texts) for row in sheet.rows)
        content.put_aside(SetAside("hidden", text, anchor=sheet.place))
        content.hidden_cells |= bool(text)
    else:
        rows, merges, out_of_view, by_hand = visible(sheet)
        content.put_aside(*out_of_view)
        content.hidden_cells |= by_hand
        blocks, read = sheet_blocks(rows, merges, sheet.place, declared_tables(sheet, part), sheet.indents)
        content.read += read
        content.unread += (*_uncalculated(sheet), *sheet.unread)
    sheet.rows.clear()  # one sheet's are held at a time
    return blocks


def _uncalculated(sheet: Worksheet) -> Iterator[UnreadPage]:
    cells = [
        cell for cell in sheet.uncalculated if not sheet.hides(*cell) and cell not in sheet.invisible_text
    ]
    if cells:
        names = named([cell_name(*cell) for cell in cells])
        advice = "recalculate and save the file in a spreadsheet program"
        yield UnreadPage(0, f"{sheet.place} has formulas with no saved result ({names}): {advice}")
