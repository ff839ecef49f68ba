"""Where a DrawingML shape lies, in points, and the part of that which it paints over opaquely."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO

from chunkwright.ingest.office.covers import OpaqueShape, is_bar
from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, is_on, numeric
from chunkwright.ingest.office.strokes import THINNEST_COVER, Stroke, blots, freeform_lines, ink_strokes
from chunkwright.ingest.office.theme import is_opaque, shape_fill, stated_fill
from chunkwright.ingest.office.vectors import filled_share
from chunkwright.layout.geometry import Rect, grown, height, hull, width
from chunkwright.model.errors import ReadError

EMU = 12_700  # to a point
WHOLE = Rect(0, 0, 1, 1)
_BOXY = re.compile("rect|process|plaque|bevel|foldedCorner|terminator", re.IGNORECASE)
_STRAIGHT = ("line", "straightConnector1")
_OPEN = re.compile(
    "arrow|donut|frame|brac|line|arc|connector|corner|smoking|chevron|math|stripe", re.IGNORECASE
)
_ROUND_MARGIN = 0.1  # of each side of an oval, a cloud and the like, where text still shows
_DENSE = 0.4  # of a blot: more ink than handwriting has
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


def flipped(frame: Rect, transform: Element | None, about: Rect) -> Rect:
    x0, top, x1, bottom = frame
    if transform is not None and is_on(transform.get("flipH")):
        x0, x1 = about.x0 + about.x1 - x1, about.x0 + about.x1 - x0
    if transform is not None and is_on(transform.get("flipV")):
        top, bottom = about.top + about.bottom - bottom, about.top + about.bottom - top
    return Rect(x0, top, x1, bottom)


def frame_of(transform: Element | None, groups: Sequence[Element] = ()) -> Rect | None:
    """`groups` are those around the shape, the innermost first."""
    if (frame := corners(transform)) is None:
        return None
    frame = rotated(frame, degrees(transform))
    for around in map(transform_of, groups):
        outside, inside = corners(around), corners(around, "chOff", "chExt")
        if around is not None and outside and inside:
            frame = rotated(
                flipped(mapped(frame, inside, outside), around, outside), degrees(around), outside
            )
    return frame


def covers_of(
    shape: Element, frame: Rect, part: ArchivePart, inherited: Sequence[Element] = ()
) -> list[OpaqueShape]:
    outlines = (own for each in (shape, *inherited) for own in each.iterfind("{*}spPr/*"))
    outline = next((own for own in outlines if own.tag.endswith("Geom")), shape)
    name = outline.get("prst", "rect")
    if shape.tag.endswith("}contentPart"):
        return _ink_covers(shape, frame, part)
    if outline.tag.endswith("}custGeom"):
        strokes = _freeform_strokes(outline, _pen(shape), _is_filled(shape, part, inherited))
        return drawn_covers(shape, strokes, WHOLE, frame)
    if name in _STRAIGHT:
        return boxed(shape, stroke_area(frame, _pen(shape)))
    if abs((degrees(transform_of(shape)) + 45) % 90 - 45) > 10:  # slanted
        frame = grown(frame, -width(frame) / 4, -height(frame) / 4)
    if not _BOXY.search(name):
        if _OPEN.search(name):
            return []
        frame = rounded(frame)
    return boxed(shape, frame) if _is_filled(shape, part, inherited) else []


def boxed(shape: Element, area: Rect | None) -> list[OpaqueShape]:
    is_thick = area and min(width(area), height(area)) >= THINNEST_COVER
    return [OpaqueShape(area, 1, is_bar(shape, area))] if area and is_thick else []


def drawn_covers(shape: Element, strokes: Iterable[Stroke], inside: Rect, frame: Rect) -> list[OpaqueShape]:
    """`inside` is the frame in the units of the strokes."""
    transform = transform_of(shape)
    upright, angle = corners(transform) or frame, degrees(transform)
    turned = rotated(upright, angle)

    def placed(point: complex) -> complex:
        own = flipped(mapped(_spot(point), inside, upright), transform, upright)
        return complex(*mapped(rotated(own, angle, upright), turned, frame)[:2])

    strokes = [
        own._replace(points=list(map(placed, own.points))) for own in strokes if own.pen or own.is_filled
    ]
    found = list(blots(strokes, frame))
    is_figure = len(found) > 1 and any(own.is_filled for own in strokes)  # whose parts only look like bars
    return [OpaqueShape(own, 1, is_bar(shape, own) and ink >= _DENSE and not is_figure) for own, ink in found]


def _spot(point: complex) -> Rect:
    return Rect(point.real, point.imag, point.real, point.imag)


def _ink_covers(shape: Element, frame: Rect, part: ArchivePart) -> list[OpaqueShape]:
    with suppress(ReadError):
        ink = part.root_by_id(shape.get(RELATION + "id", ""))
        strokes = [] if ink is None else list(ink_strokes(ink))
        if spots := [_spot(point) for own in strokes for point in own.points]:
            return drawn_covers(shape, strokes, hull(spots), frame)
    return boxed(shape, frame)  # it cannot be told where the ink lies


def _freeform_strokes(outline: Element, pen: float, is_filled: bool) -> Iterator[Stroke]:
    for path in outline.iterfind("{*}pathLst/{*}path"):
        lines = freeform_lines(path)
        reach = hull([WHOLE, *(_spot(point) for line in lines for point in line)])
        across, down = numeric(path.get("w")) or reach.x1, numeric(path.get("h")) or reach.bottom
        for line in lines:
            points = [complex(own.real / across, own.imag / down) for own in line]
            if is_filled and reach == WHOLE:  # its points are formulas
                points = [0j, 1 + 0j, 1 + 1j, 1j] if line is lines[0] else []
            yield Stroke(
                points, pen * is_on(path.get("stroke", "1")), is_filled and path.get("fill") != "none"
            )


def _pen(shape: Element) -> float:
    """The width of its outline, or 0 where that is see-through or an arrow."""
    pens = shape.findall("{*}spPr/{*}ln")
    ends = (end.get("type", "none") for own in pens for end in own.iter("{*}headEnd", "{*}tailEnd"))
    fill = stated_fill(pens)
    is_drawn = shape.find("{*}style/{*}lnRef") is not None if fill is None else is_opaque(fill)
    stated = next((numeric(own.get("w")) / EMU for own in pens), 0)
    return (stated or 1) if (is_drawn or (stated and fill is None)) and set(ends) <= {"none"} else 0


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
    relation = next(filter(None, (own.get(RELATION + "embed") for own in picture.iter("{*}*"))), "")
    return not is_faded and not is_keyed and is_solid_picture(part, relation)


def is_solid_picture(part: ArchivePart, relation_id: str) -> bool:
    from PIL import Image

    content = None
    with suppress(OSError, ValueError, SyntaxError, ReadError, Image.DecompressionBombError):
        content = part.content_by_id(relation_id)
        with Image.open(
            BytesIO(content or b""), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
        ) as image:
            pixels = image.width * image.height
            if not image.has_transparency_data or pixels > _MOST_PIXELS:
                return True
            return image.convert("RGBA").getchannel("A").histogram()[-1] >= _SOLID * pixels
    return content is not None and filled_share(content) >= _SOLID
