"""The cells and text boxes that an opaque shape or picture lies over. A chart is no cover: it shows data."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import accumulate, zip_longest
from typing import NamedTuple
from zipfile import ZipFile

from chunkwright.ingest.office import outlines
from chunkwright.ingest.office.covers import LayoutEstimate, OpaqueShape, covered_words, named
from chunkwright.ingest.office.outlines import EMU
from chunkwright.ingest.office.package import ArchivePart, Element, is_on, local_name, numeric
from chunkwright.ingest.office.pictures import cover_picture
from chunkwright.ingest.office.text_frames import TextFrame, take_covered
from chunkwright.ingest.office.typesetting import (
    ALIGNMENTS,
    FITS,
    Fit,
    SetLine,
    Setting,
    TextWord,
    set_lines,
    words_of,
)
from chunkwright.ingest.sheets.drawings import shapes_in
from chunkwright.ingest.sheets.values import InvisibleText
from chunkwright.ingest.sheets.worksheet import LAST_COLUMN, Worksheet, cell_name, numbered_cells, streamed
from chunkwright.layout.geometry import Rect, grown, height, touches
from chunkwright.model.blocks import SetAside, UnreadPage

_DIGIT = 5.25  # points: the unit of a column's width
_USUAL_WIDTH, _USUAL_HEIGHT, _LOWEST_ROW, _FONT_SIZE, _PADDING = 9.14, 15, 3, 11, 2
_ORIGIN = Rect(0, 0, 0, 0)

_Place = tuple[int, int]


class _Axis:
    """Where rows or columns begin. They count from 1."""

    def __init__(self, sizes: Mapping[int, float], usual: float):
        self._lines, self._usual = sorted(sizes), usual
        self._added = list(accumulate((sizes[line] - usual for line in self._lines), initial=0))

    def start(self, line: int) -> float:
        return (line - 1) * self._usual + self._added[bisect_left(self._lines, line)]


class _Grid(NamedTuple):
    columns: _Axis
    rows: _Axis
    formats: dict[_Place, tuple[int, bool]]  # each cell's style, and whether it is a number

    def frame(self, shape: Element, holder: Element) -> Rect:
        ends = [
            axis.start(_line(end, name)) + numeric(end.findtext(f"{{*}}{name}Off")) / EMU
            for end in holder.iterchildren("{*}from", "{*}to")
            for axis, name in ((self.columns, "col"), (self.rows, "row"))
        ]
        whole = outlines.corners(holder, "pos") or _ORIGIN
        if ends:
            whole = Rect(*[*ends, ends[0] + whole.x1, ends[1] + whole.bottom][:4])
        groups = list(shape.iterancestors("{*}grpSp"))
        outside = outlines.corners(outlines.transform_of(*groups[-1:]))
        inner = outlines.frame_of(outlines.transform_of(shape), groups)
        return outlines.mapped(inner, outside, whole) if inner and outside else whole


class _SetCell(NamedTuple):
    place: _Place
    text: str
    words: list[TextWord]
    frame: Rect
    setting: Setting
    anchor: float
    room: tuple[float, float]  # its text runs on over empty neighbours


def hide_covered(
    sheet: Worksheet, archive: ZipFile, member: str, part: ArchivePart, styles: Element | None
) -> None:
    """A cell goes whole, and the file is partial, since a stray logo looks the same as a redaction."""
    shapes = [
        (shape, holder, drawing)
        for drawing in part.related("drawing")
        for holder in (() if drawing.root is None else drawing.root)
        for shape, is_hidden in shapes_in(holder, hidden=False)
        if not is_hidden and local_name(shape) != "graphicFrame"
    ]
    if not shapes:
        return
    grid = _grid(sheet, archive, member, [_rows_reached(holder) for _, holder, _ in shapes])
    covers, places = list[OpaqueShape](), list[str]()
    for shape, holder, drawing in reversed(shapes):
        frame = grid.frame(shape, holder)
        above = [own for own in covers if touches(own.area, frame)]
        cover_picture(shape, frame, (own.area for own in above))
        if above and shape.find(".//{*}t") is not None:
            taken, _ = take_covered(TextFrame(shape, frame, size=_FONT_SIZE), above)
            sheet.set_aside += (SetAside("hidden", own.text, anchor=sheet.place) for own in taken)
            places += ["a text box"] if taken else []
        covers += outlines.covers_of(shape, frame, drawing)
    cells = list(_cells(sheet, grid, styles, shapes[0][0])) if covers else []
    estimates = [
        LayoutEstimate((line for cell in cells for line in _lines(cell, fit)), covers) for fit in FITS
    ]
    sources = {word.source for word in covered_words(estimates).words}
    for cell in cells:
        if cell.words[0].source in sources:
            sheet.invisible_text[cell.place] = InvisibleText("", cell.text, is_filled=True)
            places.append(cell_name(*cell.place))
    if places:
        cause = f"{sheet.place} has text under a shape or picture, which is left out ({named(places)})"
        sheet.unread.append(UnreadPage(0, f"{cause}: move the shape if it is not meant to hide that"))


def _line(end: Element, name: str) -> int:
    return int(numeric(end.findtext("{*}" + name))) + 1


def _rows_reached(holder: Element) -> range:
    """With one more on each side, for a thick line."""
    ends = [_line(end, "row") for end in holder.iterchildren("{*}from", "{*}to")] or [1]
    beyond = (outlines.corners(holder, "pos") or _ORIGIN).bottom / _LOWEST_ROW
    return range(ends[0] - 1, ends[-1] + int(beyond) + 2)


def _grid(sheet: Worksheet, archive: ZipFile, member: str, reached: Sequence[range]) -> _Grid:
    """The sheet is read again as far as its drawings go, so that one without any keeps no sizes."""
    first, last = min(own.start for own in reached), max(own.stop for own in reached)
    merged = {start[0] for start, end in sheet.merges.items() if start[0] < first <= end[0]}
    widths, heights, formats, usual, number = dict[int, float](), {}, {}, dict[str, str](), 0
    with closing(streamed(archive, member, "sheetFormatPr", "col", "row")) as elements:
        for element in elements:
            if (name := local_name(element)) == "sheetFormatPr":
                usual = {str(key): str(text) for key, text in element.items()}
            elif name == "col":
                columns = range(int(element.get("min", 1)), min(int(element.get("max", 0)), LAST_COLUMN) + 1)
                widths |= dict.fromkeys(columns, _DIGIT * numeric(element.get("width"), _USUAL_WIDTH))
            elif (number := int(element.get("r") or number + 1)) > last:
                break
            else:
                if stated := element.get("ht"):
                    heights[number] = numeric(stated)
                for column, cell in numbered_cells(element) if number >= first or number in merged else ():
                    formats[number, column] = int(cell.get("s") or 0), cell.get("t", "n") == "n"
    widths |= dict.fromkeys(sheet.hidden_columns, 0)
    heights |= dict.fromkeys(sheet.hidden_rows, 0)
    columns_axis = _Axis(widths, _DIGIT * numeric(usual.get("defaultColWidth"), _USUAL_WIDTH))
    return _Grid(columns_axis, _Axis(heights, numeric(usual.get("defaultRowHeight"), _USUAL_HEIGHT)), formats)


def _cells(sheet: Worksheet, grid: _Grid, styles: Element | None, maker: Element) -> Iterator[_SetCell]:
    formats = dict(enumerate(() if styles is None else styles.iterfind("{*}cellXfs/*")))
    fonts = () if styles is None else styles.iterfind("{*}fonts/*")
    sizes = {
        str(at): numeric(own.get("val")) for at, font in enumerate(fonts) for own in font.iterfind("{*}sz")
    }
    numbers = {row for row, _ in grid.formats}
    for row in (own for own in sheet.rows if own.number in numbers):
        neighbours = zip_longest((0, *row.columns[:-1]), row.columns[1:], fillvalue=LAST_COLUMN)
        for (column, text), (before, after) in zip(row.cells.items(), neighbours, strict=True):
            place = row.number, column
            index, is_number = grid.formats.get(place, (0, False))
            own = formats.get(index, maker)
            alignment, size = (
                next(own.iterfind("{*}alignment"), own),
                sizes.get(own.get("fontId", ""), _FONT_SIZE),
            )
            last_row, last_column = sheet.merges.get(place, place)
            left, right = grid.columns.start(column), grid.columns.start(last_column + 1)
            frame = Rect(left, grid.rows.start(row.number), right, grid.rows.start(last_row + 1))
            inner, align = (
                grown(frame, -_PADDING, 0),
                ALIGNMENTS.get(alignment.get("horizontal", ""), is_number),
            )
            setting = Setting(inner.x0, inner.x1, size, align=align, wraps=is_on(alignment.get("wrapText")))
            room = grid.columns.start(before + 1), grid.columns.start(after)
            words = list(words_of(maker.makeelement("cell"), text, size))
            if words and not sheet.hides(*place):
                anchor = ALIGNMENTS.get(alignment.get("vertical", ""), 1)
                yield _SetCell(
                    place, text, words, frame, setting, anchor, (left, right) if is_number else room
                )


def _lines(cell: _SetCell, fit: Fit) -> Iterator[SetLine]:
    """A row grows to hold its text, so lines that seem too tall for it are squeezed in."""
    lines, (start, end) = set_lines(cell.words, cell.setting, 0, fit), cell.room
    scale = min(1, height(cell.frame) / (lines[-1].bottom or 1))
    top = cell.frame.top + (height(cell.frame) - lines[-1].bottom * scale) * cell.anchor
    for line in lines:
        words = [
            (word, max(left, start), min(right, end))
            for word, left, right in line.words
            if left < end and right > start
        ]
        yield line._replace(middle=top + line.middle * scale, words=words)
