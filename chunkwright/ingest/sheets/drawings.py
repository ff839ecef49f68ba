"""What lies over a sheet's cells: comments, text boxes, pictures and charts."""

import re
from collections.abc import Container, Iterator, Mapping
from itertools import product

from chunkwright.ingest.office.builder import DocumentBuilder
from chunkwright.ingest.office.charts import HiddenPoints
from chunkwright.ingest.office.embedded import HIDDEN_SHAPE
from chunkwright.ingest.office.package import ALTERNATIVES, ArchivePart, Element, local_name, shown
from chunkwright.ingest.office.pictures import object_preview
from chunkwright.ingest.office.shapes import is_hidden, shape_blocks
from chunkwright.ingest.office.theme import Palette, shape_fill
from chunkwright.ingest.office.visibility import take_invisible
from chunkwright.ingest.sheets.rows import row_anchor
from chunkwright.ingest.sheets.worksheet import WHOLE_SHEET, Area, Worksheet
from chunkwright.model.blocks import AsideReason, SetAside


def comments(sheet: ArchivePart, cells: Worksheet, hidden: bool) -> Iterator[SetAside]:
    """A thread is also stored as a plain note, and counts once. One on a hidden cell is hidden with it."""
    threads = [entry for root in sheet.related_roots("threadedComment") for entry in root]
    threaded = {entry.get("ref") for entry in threads}
    notes = (note for root in sheet.related_roots("comments") for note in root.iter("{*}comment"))
    for entry in (*threads, *(note for note in notes if note.get("ref") not in threaded)):
        runs = (run for body in entry.iterfind("{*}text") for run in body.iter("{*}text", "{*}t"))
        if text := "".join(run.text or "" for run in runs).strip():
            at = Area.of(entry.get("ref", ""))
            out_of_view = hidden or (at and cells.hides(at.top, at.left))
            anchor = f"{cells.place}, cell {entry.get('ref')}"
            yield SetAside("hidden" if out_of_view else "comment", text, anchor=anchor)


def read_drawings(
    sheet: ArchivePart,
    cells: Worksheet,
    content: DocumentBuilder,
    hidden: bool,
    palette: Palette,
    points: HiddenPoints,
) -> None:
    for (row, column), picture in cells.pictures.items():
        reason: AsideReason | None = "hidden" if hidden or cells.hides(row, column) else None
        content.add([picture], row_anchor(cells.place, row), reason)
    for found in () if hidden else _shown_objects(sheet, cells):
        content.embedded.add(found, sheet)
        content.add(filter(None, [object_preview(found, sheet)]), cells.place)
    for drawing in sheet.related("drawing"):
        for holder in sorted(() if drawing.root is None else drawing.root, key=_corner):
            anchor = row_anchor(cells.place, _corner(holder)[0] + 1)
            for shape, out_of_view in shapes_in(holder, hidden or _is_on_hidden_cells(holder, cells)):
                fill = shape_fill(shape)
                background = None if fill is None else palette.of_fill(fill)
                content.add(take_invisible(shape, palette, background), anchor)
                blocks = shape_blocks(shape, drawing, hidden_points=points)
                content.add(blocks, anchor, "hidden" if out_of_view else None)


def hidden_points(sheets: Mapping[str, Worksheet], reference: str, saved: int) -> Container[int]:
    name = reference.rpartition("!")[0].removeprefix("'").removesuffix("'").replace("''", "'")
    if (sheet := sheets.get(name)) is None or (area := Area.of(reference)) is None:
        return ()
    rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
    if len(rows) * len(columns) != saved:  # Excel saves only the points that it draws
        return ()
    if not sheet.hidden_rows and not sheet.hidden_columns:
        return ()
    cells = enumerate(product(rows, columns))
    return {at for at, (row, column) in cells if row in sheet.hidden_rows or column in sheet.hidden_columns}


def _shown_objects(sheet: ArchivePart, cells: Worksheet) -> Iterator[Element]:
    """Whether one is hidden is said by its shape in VML, which is often not well-formed."""
    drawings = (part.content() or b"" for part in sheet.related("vmlDrawing") if cells.objects)
    shapes = (
        tag.decode(errors="ignore") for vml in drawings for tag in re.findall(rb"<v:shape\s[^<>]*", vml)
    )
    hidden = {own for tag in shapes if HIDDEN_SHAPE.search(tag) for own in re.findall(r"_x0000_s(\d+)", tag)}
    for found in cells.objects:
        anchors = found.iterfind("*/{*}anchor")
        if found.get("shapeId") not in hidden and not any(_is_on_hidden_cells(at, cells) for at in anchors):
            yield found


def _is_on_hidden_cells(holder: Element, cells: Worksheet) -> bool:
    """A drawing that is sized with its cells shrinks to nothing with them."""
    if (
        cells.window is not WHOLE_SHEET
        and holder.find("{*}from") is not None
        and not cells.window.holds(*_middle(holder))
    ):
        return True
    if holder.get("editAs", "twoCell") != "twoCell" or holder.find("{*}to") is None:
        return False
    for name, hidden in (("row", cells.hidden_rows), ("col", cells.hidden_columns)):
        first, last = (int(holder.findtext(f"{{*}}{end}/{{*}}{name}") or 0) + 1 for end in ("from", "to"))
        last -= last > first and holder.findtext(f"{{*}}to/{{*}}{name}Off") == "0"
        if first in hidden and all(line in hidden for line in range(first, last + 1)):
            return True
    return False


def shapes_in(holder: Element, hidden: bool) -> Iterator[tuple[Element, bool]]:
    for child in shown(holder):
        name = local_name(child)
        if name in ("sp", "cxnSp", "pic", "graphicFrame", "contentPart"):
            yield child, hidden or is_hidden(child)
        elif child.tag == ALTERNATIVES or name.endswith(("Choice", "Anchor", "grpSp")):
            yield from shapes_in(child, hidden or (name == "grpSp" and is_hidden(child)))


def _middle(holder: Element) -> Iterator[int]:
    for name in ("row", "col"):
        ends = [int(own.text or 0) for own in holder.iterfind("*/{*}" + name)]
        yield sum(ends) // max(1, len(ends)) + 1


def _corner(holder: Element) -> tuple[int, int]:
    return int(holder.findtext(".//{*}from/{*}row") or 0), int(holder.findtext(".//{*}from/{*}col") or 0)
