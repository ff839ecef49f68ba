"""Where a drawing is put and the shapes in it, in points, from DrawingML or from the older VML."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chunkwright.ingest.colors import BLACK, WHITE, Rgb, from_hex
from chunkwright.ingest.docx.xml import children
from chunkwright.ingest.office import outlines
from chunkwright.ingest.office.covers import OpaqueShape
from chunkwright.ingest.office.outlines import EMU
from chunkwright.ingest.office.package import (
    RELATION,
    ArchivePart,
    Element,
    W,
    is_on,
    local_name,
    numeric,
    shown,
)
from chunkwright.ingest.office.shapes import is_hidden
from chunkwright.ingest.office.strokes import UNITS, Stroke, vml_lines
from chunkwright.ingest.office.text_frames import anchor_share, inner_frame
from chunkwright.ingest.office.theme import Palette, shape_fill
from chunkwright.ingest.office.typesetting import ALIGNMENTS
from chunkwright.layout.geometry import Rect, height, hull, width

VML = "{urn:schemas-microsoft-com:vml}"
VML_SHAPES = tuple(VML + name for name in ("shape", "rect", "roundrect", "oval", "line", "group", "image"))
_VML_ORIGINS = {"char": "character"} | {
    f"{side}-margin-area": f"{side}Margin" for side in ("left", "right", "top", "bottom")
}
_VML_BOXES = ("1", "2", "61", "62", "109", "176", "202")  # the numbers of boxes and callouts among its types
_OFF = {"f", "false"}
_BEHIND = -(1 << 33)


class Position(NamedTuple):
    """Along one axis."""

    origin: str
    offset: float = 0
    align: float | None = None


class DrawnShape(NamedTuple):
    """From the top left of its drawing."""

    element: Element
    frame: Rect
    covers: Sequence[OpaqueShape]
    color: Rgb | None  # white where it is clear, and None where it cannot be told
    text: Sequence[Element]
    text_frame: Rect
    text_anchor: float = 0

    def moved(self, inside: Rect, outside: Rect) -> "DrawnShape":
        frame, text_frame = (outlines.mapped(own, inside, outside) for own in (self.frame, self.text_frame))
        covers = [own._replace(area=outlines.mapped(own.area, inside, outside)) for own in self.covers]
        return self._replace(frame=frame, covers=covers, text_frame=text_frame)

    def shifted(self, across: float, down: float) -> "DrawnShape":
        return self.moved(outlines.WHOLE, Rect(across, down, across + 1, down + 1))


class WordDrawing(NamedTuple):
    width: float
    height: float
    shapes: list[DrawnShape]  # from back to front
    across: Position = Position("character")
    down: Position = Position("line")
    level: int = 0  # 0 in the line of text, and negative behind it
    wrap: str = "inline"  # or "none", "topandbottom", "square" and the like
    in_cell: bool = True


def read_drawing(holder: Element, part: ArchivePart, palette: Palette) -> WordDrawing:
    for own in holder:
        if own.tag in VML_SHAPES:
            return _vml_drawing(own, part)
        if local_name(own) in ("anchor", "inline"):
            return _drawing(own, part, palette)
    return WordDrawing(0, 0, [])


def _drawing(own: Element, part: ArchivePart, palette: Palette) -> WordDrawing:
    whole = outlines.corners(own, size="extent") or Rect(0, 0, 0, 0)
    is_shown = not any(is_on(found.get("hidden")) for found in own.iterfind("{*}docPr"))
    contents = own.iterfind("{*}graphic/{*}graphicData") if is_shown else ()
    drawing = WordDrawing(
        whole.x1, whole.bottom, [s for data in contents for s in _shapes(data, whole, (), part, palette)]
    )
    if local_name(own) == "inline":
        return drawing
    wrap = next((name[4:].lower() for name in map(local_name, own) if name.startswith("wrap")), "none")
    return drawing._replace(
        across=_position(own, "H", "column"),
        down=_position(own, "V", "paragraph"),
        level=int(abs(numeric(own.get("relativeHeight")))) + 1 + _BEHIND * is_on(own.get("behindDoc")),
        wrap=wrap,
        in_cell=is_on(own.get("layoutInCell", "1")),
    )


def _position(anchor: Element, axis: str, usual: str) -> Position:
    paths = (f"{{*}}position{axis}", f"{{*}}AlternateContent/{{*}}Fallback/{{*}}position{axis}")
    for own in (found for path in paths for found in anchor.iterfind(path)):
        offset, align = numeric(own.findtext("{*}posOffset")) / EMU, own.findtext("{*}align") or ""
        return Position(own.get("relativeFrom", usual), offset, ALIGNMENTS.get(align))
    return Position(usual)


def _shapes(
    holder: Element, whole: Rect, groups: tuple[Element, ...], part: ArchivePart, palette: Palette
) -> Iterator[DrawnShape]:
    for shape in shown(holder):
        name, transform = local_name(shape), outlines.transform_of(shape)
        if is_hidden(shape) or any(is_on(own.get("hidden")) for own in shape.iterfind("{*}cNvPr")):
            continue
        if name in ("wgp", "grpSp", "wpc"):
            members = list(_shapes(shape, whole, (shape, *groups), part, palette))
            # The outermost group's own offset means nothing: the anchor places it.
            outside = (not groups and outlines.corners(transform)) or None
            yield from (own.moved(outside, whole) if outside else own for own in members)
        elif name in ("AlternateContent", "Choice"):
            yield from _shapes(shape, whole, groups, part, palette)
        elif name in ("wsp", "pic", "contentPart", "chart", "relIds", "graphicFrame"):
            frame = (groups and outlines.frame_of(transform, groups)) or outlines.rotated(
                whole, outlines.degrees(transform)
            )
            fill, settings = shape_fill(shape), shape.findall("{*}bodyPr")
            color = None if name != "wsp" else WHITE if fill is None else palette.of_fill(fill)
            covers, text = outlines.covers_of(shape, frame, part), _text(shape, "{*}txbx")
            yield DrawnShape(
                shape, frame, covers, color, text, inner_frame(frame, settings), anchor_share(settings)
            )


def _text(shape: Element, box: str) -> list[Element]:
    return [block for own in shape.iterfind(f"{box}/{W}txbxContent") for block in children(own, "p", "tbl")]


def _vml_drawing(shape: Element, part: ArchivePart) -> WordDrawing:
    style, frame = _style(shape), _vml_frame(shape)
    whole = Rect(0, 0, width(frame), height(frame))
    drawing = WordDrawing(whole.x1, whole.bottom, list(_vml_shapes(shape, whole, part)))
    if style.get("position") != "absolute":
        return drawing
    positions = []
    for axis, usual, offset in (("horizontal", "column", frame.x0), ("vertical", "paragraph", frame.top)):
        origin = style.get(f"mso-position-{axis}-relative", "text")
        origin = usual if origin == "text" else _VML_ORIGINS.get(origin, origin)
        positions.append(Position(origin, offset, ALIGNMENTS.get(style.get(f"mso-position-{axis}", ""))))
    level = int(numeric(style.get("z-index")))
    return drawing._replace(
        across=positions[0],
        down=positions[1],
        level=level + 1 if level >= 0 else level,
        wrap=next((own.get("type", "none").lower() for own in shape.iterfind("{*}wrap")), "none"),
        in_cell=shape.get("{urn:schemas-microsoft-com:office:office}allowincell") != "f",
    )


def _vml_shapes(shape: Element, frame: Rect, part: ArchivePart) -> Iterator[DrawnShape]:
    style, name = _style(shape), local_name(shape)
    if style.get("visibility") == "hidden":
        return
    (left, top), (across, down) = _pair(shape.get("coordorigin")), _pair(shape.get("coordsize", "1000,1000"))
    inside = Rect(left, top, left + across, top + down)
    if name == "group":
        for own in shape.iterchildren(*VML_SHAPES):
            yield from _vml_shapes(own, outlines.mapped(_vml_frame(own), inside, frame), part)
        return
    frame = outlines.rotated(
        frame, numeric(style.get("rotation")) / (65_536 if "fd" in style.get("rotation", "") else 1)
    )
    kind, fill = shape.get("type", "").rpartition("_t")[2], next(shape.iterfind(VML + "fill"), shape)
    picture = shape.find(f"{VML}imagedata[@{RELATION}id]")
    opaque: Rect | None = None
    is_filled = False
    color: Rgb | None = WHITE
    if name == "line" or kind in ("20", "32"):
        opaque = outlines.stroke_area(frame, _length(shape.get("strokeweight")))
    elif picture is not None:
        color = WHITE if picture.get("gain") else None  # a watermark is too pale to show white text
        is_solid = not picture.get("chromakey") and outlines.is_solid_picture(
            part, picture.get(RELATION + "id", "")
        )
        opaque = frame if is_solid else None
    elif not {shape.get("filled"), fill.get("on")} & _OFF and shape.find(VML + "textpath") is None:
        stated = shape.get("fillcolor", "white").partition(" ")[0].removeprefix("#")
        color = {"white": WHITE, "black": BLACK}.get(stated) or from_hex(
            stated * 2 if stated in ("000", "fff") else stated
        )
        color = color if fill is shape or fill.get("type", "solid") == "solid" else None
        if is_filled := _is_opaque(fill):
            is_box = name.endswith("rect") or kind in _VML_BOXES or not (kind or shape.get("path"))
            opaque = outlines.rounded(frame) if name == "oval" or kind == "3" else frame if is_box else None
    covers = outlines.boxed(shape, opaque)
    if not covers and "@" not in (path := shape.get("path", "@")):  # with no formulas
        is_stroked = shape.get("stroked") not in _OFF and all(map(_is_opaque, shape.iterfind(VML + "stroke")))
        pen = _length(shape.get("strokeweight", "1")) * is_stroked
        covers = outlines.drawn_covers(
            shape, [Stroke(own, pen, is_filled) for own in vml_lines(path)], inside, frame
        )
    anchor = ALIGNMENTS.get(style.get("v-text-anchor", ""), 0)
    yield DrawnShape(
        shape, frame, covers, color, _text(shape, VML + "textbox"), inner_frame(frame, ()), anchor
    )


def _is_opaque(paint: Element) -> bool:
    opacity = paint.get("opacity", "1")
    return numeric(opacity) >= (65_536 if opacity.endswith("f") else 1)


def _vml_frame(shape: Element) -> Rect:
    if shape.tag == VML + "line":
        return hull([Rect(*_pair(shape.get(end)), *_pair(shape.get(end))) for end in ("from", "to")])
    style = _style(shape)
    left, top = (_length(style.get(side)) + _length(style.get(f"margin-{side}")) for side in ("left", "top"))
    return Rect(left, top, left + _length(style.get("width")), top + _length(style.get("height")))


def _style(shape: Element) -> dict[str, str]:
    return dict(own.partition(":")[::2] for own in "".join(shape.get("style", "").split()).split(";"))


def _pair(text: str | None) -> tuple[float, float]:
    first, _, second = (text or "").replace(" ", "").partition(",")
    return _length(first), _length(second)


def _length(text: str | None) -> float:
    return numeric(text) * UNITS.get((text or "")[-2:], 1)
