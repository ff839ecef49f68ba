"""What lies over a sheet's cells: comments, text boxes, pictures and charts."""

from collections.abc import Iterator

from chunkwright.ingest.docx.package import Part
from chunkwright.ingest.docx.xml import ALTERNATIVES, Element, shown
from chunkwright.ingest.drawingml.content import Content
from chunkwright.ingest.drawingml.shapes import is_hidden, shape_blocks
from chunkwright.ingest.sheets.rows import row_anchor
from chunkwright.model.document import SetAside


def comments(sheet: Part, place: str) -> Iterator[SetAside]:
    """A thread is also stored as a plain note for older programs, and counts once."""
    threads = [entry for root in _roots(sheet, "threadedComment") for entry in root]
    threaded = {entry.get("ref") for entry in threads}
    notes = (note for root in _roots(sheet, "comments") for note in root.iter("{*}comment"))
    for entry in (*threads, *(note for note in notes if note.get("ref") not in threaded)):
        runs = (run for body in entry.iterfind("{*}text") for run in body.iter("{*}text", "{*}t"))
        if text := "".join(run.text or "" for run in runs).strip():
            yield SetAside("comment", text, anchor=f"{place}, cell {entry.get('ref')}")


def read_drawings(sheet: Part, place: str, content: Content, hidden: bool) -> None:
    for drawing in sheet.related("drawing"):
        for holder in sorted(() if drawing.root is None else drawing.root, key=_corner):
            anchor = row_anchor(place, _corner(holder)[0] + 1)
            for shape, out_of_view in _shapes(holder, hidden):
                content.add(shape_blocks(shape, drawing), anchor, "hidden" if out_of_view else None)


def _shapes(holder: Element, hidden: bool) -> Iterator[tuple[Element, bool]]:
    for child in shown(holder):
        name = child.tag.rpartition("}")[2]
        if name in ("sp", "pic", "graphicFrame"):
            yield child, hidden or is_hidden(child)
        elif child.tag == ALTERNATIVES or name.endswith(("Choice", "Anchor", "grpSp")):
            yield from _shapes(child, hidden or (name == "grpSp" and is_hidden(child)))


def _corner(holder: Element) -> tuple[int, int]:
    return int(holder.findtext(".//{*}from/{*}row") or 0), int(holder.findtext(".//{*}from/{*}col") or 0)


def _roots(sheet: Part, kind: str) -> Iterator[Element]:
    return (part.root for part in sheet.related(kind) if part.root is not None)
