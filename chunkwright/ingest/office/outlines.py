"""Where a DrawingML shape lies, in points, and the part of that which it paints over opaquely."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, is_on, numeric
from chunkwright.ingest.office.theme import is_opaque, shape_fill, stated_fill
from chunkwright.layout.geometry import Rect, grown, height, width
from chunkwright.model.errors import ReadError

EMU = 12_700  # to a point
THINNEST_COVER = 4  # a thinner one only rules or strikes through
_BOXY = re.compile("rect|process|plaque|bevel|foldedCorner|terminator", re.IGNORECASE)
_STRAIGHT = ("line", "straightConnector1")
_OPEN = re.compile(
    "arrow|donut|frame|brac|line|arc|connector|corner|smoking|chevron|math|stripe", re.IGNORECASE
)
_ROUND_MARGIN = 0.1  # of each side of an oval, a cloud and the like, where text still shows
_MOST_CORNERS = 5  # of a freeform that is only a box
_SOLID = 0.9  # of a picture's pixels. A screenshot has clear corners, and a seal is mostly clear.
_MOST_PIXELS = 25_000_000
_SEE_THROUGH = ("{*}clrChange", "{*}alphaBiLevel", "{*}alphaMod", "{*}alphaRepl")


def transform_of(*holders: Element) -> Element | None:
    paths = ("{*}spPr/{*}xfrm", "{*}grpSpPr/{*}xfrm", "{*}xfrm")
    return next((own for each in holders for path in paths for own in each.iterfind(path)), None)


def corners(transform: Element | None, corner: str = "off", size: str = "ext") -> Rect | None:
    children = () if transform is None else transform.iterchildren("{*}" + corner, "{*}" + size)
    if not (stated := {name: numeric(str(text)) / EMU for own in children for name, text in own.items()}):
        return None
    left, top, across, down = (stated.get(name, 0) for name in ("x", "y", "cx", "cy"))
    return Rect(left, top, left + across, top + down)


def degrees(transform: Element | None) -> float:
    return 0 if transform is None else numeric(transform.get("rot")) / 60_000


def rotated(frame: Rect, angle: float, about: Rect | None = None) -> Rect:
    """What holds it once it is turned clockwise about its own centre, or another's."""
    if not angle:
        return frame
    about = about or frame
    centre = complex(about.x0 + about.x1, about.top + about.bottom) / 2
    turn = complex(math.cos(math.radians(angle)), math.sin(math.radians(angle)))
    points = [(complex(x, y) - centre) * turn + centre for x in frame[::2] for y in frame[1::2]]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return Rect(min(xs), min(ys), max(xs), max(ys))


def mapped(frame: Rect, inside: Rect, outside: Rect) -> Rect:
    """From a group's own coordinates to those around it."""
    scales = [size(outside) / size(inside) if size(inside) else 1 for size in (width, height)]
    return Rect(*(outside[at % 2] + (frame[at] - inside[at % 2]) * scales[at % 2] for at in range(4)))


def frame_of(transform: Element | None, groups: Sequence[Element] = ()) -> Rect | None:
    """`groups` are those around the shape, the innermost first."""
    if (frame := corners(transform)) is None:
        return None
    frame = rotated(frame, degrees(transform))
    for around in map(transform_of, groups):
        outside, inside = corners(around), corners(around, "chOff", "chExt")
        if around is not None and outside and inside:
            x0, top, x1, bottom = mapped(frame, inside, outside)
            if is_on(around.get("flipH")):
                x0, x1 = outside.x0 + outside.x1 - x1, outside.x0 + outside.x1 - x0
            if is_on(around.get("flipV")):
                top, bottom = outside.top + outside.bottom - bottom, outside.top + outside.bottom - top
            frame = rotated(Rect(x0, top, x1, bottom), degrees(around), outside)
    return frame


def opaque_area(
    shape: Element, frame: Rect, part: ArchivePart, inherited: Sequence[Element] = ()
) -> Rect | None:
    outlines = (own for each in (shape, *inherited) for own in each.iterfind("{*}spPr/*"))
    outline = next((own for own in outlines if own.tag.endswith("Geom")), shape)
    name = outline.get("prst", "rect")
    if name in _STRAIGHT:
        pen = shape.find("{*}spPr/{*}ln")
        if pen is None or any(
            end.get("type", "none") != "none" for end in pen.iter("{*}headEnd", "{*}tailEnd")
        ):
            return None
        fill = stated_fill([pen])
        return stroke_area(frame, numeric(pen.get("w")) / EMU) if fill is None or is_opaque(fill) else None
    is_slanted = abs((degrees(transform_of(shape)) + 45) % 90 - 45) > 10
    if outline.tag.endswith("}custGeom") and len(outline.findall("{*}pathLst//{*}pt")) > _MOST_CORNERS:
        return None
    if is_slanted:
        frame = grown(frame, -width(frame) / 4, -height(frame) / 4)
    if not _BOXY.search(name):
        if _OPEN.search(name):
            return None
        frame = rounded(frame)
    return (
        frame
        if min(width(frame), height(frame)) >= THINNEST_COVER and _is_filled(shape, part, inherited)
        else None
    )


def rounded(frame: Rect) -> Rect:
    return grown(frame, -_ROUND_MARGIN * width(frame), -_ROUND_MARGIN * height(frame))


def stroke_area(frame: Rect, pen: float) -> Rect | None:
    """Of a thick line that runs along the text, as a marker's does."""
    return grown(frame, 0, pen / 2) if pen >= max(THINNEST_COVER, height(frame)) else None


def _is_filled(shape: Element, part: ArchivePart, inherited: Sequence[Element]) -> bool:
    fill = shape.find("{*}blipFill")
    fill = shape_fill(shape, inherited) if fill is None else fill
    if fill is not None and fill.tag.endswith("}grpFill"):
        fill = stated_fill(own for group in shape.iterancestors() for own in group.iterfind("{*}grpSpPr"))
    if fill is None or (picture := fill.find("{*}blip")) is None:
        return fill is not None and is_opaque(fill)
    is_faded = any(numeric(own.get("amt"), 100_000) < 100_000 for own in picture.iter("{*}alphaModFix"))
    is_keyed = next(picture.iter(*_SEE_THROUGH), None) is not None
    return not is_faded and not is_keyed and is_solid_picture(part, picture.get(RELATION + "embed", ""))


def is_solid_picture(part: ArchivePart, relation_id: str) -> bool:
    from PIL import Image

    with suppress(OSError, ValueError, SyntaxError, ReadError, Image.DecompressionBombError):
        content = BytesIO(part.content_by_id(relation_id) or b"")
        with Image.open(content, formats=("PNG", "JPEG", "GIF", "BMP", "TIFF")) as image:
            pixels = image.width * image.height
            if not image.has_transparency_data:
                return True
            if pixels <= _MOST_PIXELS:
                return image.convert("RGBA").getchannel("A").histogram()[-1] >= _SOLID * pixels
    return False
