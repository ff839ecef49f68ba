"""What a slide paints behind and over each text: its shapes, its layout's and its master's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from PIL import Image
from pptx.oxml import parse_xml
from pptx.slide import Slide

from chunkwright.ingest.colors import WHITE, Rgb
from chunkwright.ingest.office.package import RELATION, Element, is_on
from chunkwright.ingest.office.shapes import is_hidden
from chunkwright.ingest.office.text import body_text
from chunkwright.ingest.office.theme import Palette, is_opaque, shape_fill, stated_fill
from chunkwright.ingest.office.visibility import take_invisible
from chunkwright.model.blocks import SetAside

_INSET = 45_720  # between a shape's edge and its text, at the least: 0.05 inch
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum")


class _Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "_Frame") -> bool:
        starts = max(self.left - other.left, self.top - other.top)
        return max(starts, other.right - self.right, other.bottom - self.bottom) <= _INSET

    def meets(self, other: "_Frame") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        return min(across, min(self.bottom, other.bottom) - max(self.top, other.top)) >= 0


class _Placed(NamedTuple):
    element: Element
    placeholders: list[Element]  # that it inherits from, the nearest first
    frame: _Frame | None  # None where it is turned, or its place is not stated
    fill: Element | None
    moves: bool  # an animation may bring it in or take it away

    @property
    def paints(self) -> bool:
        return self.fill is not None or not self.element.tag.endswith("}sp")

    def lies_across(self, other: "_Placed") -> bool:
        if self.moves or other.moves or not (self.frame and other.frame and self.frame.holds(other.frame)):
            return False
        outlines = (own for each in (self.element, *self.placeholders) for own in each.iterfind("{*}spPr/*"))
        outline = next((own.get("prst") for own in outlines if own.tag.endswith("Geom")), "rect")
        return outline in ("rect", "roundRect")


def take_unseen(slide: Slide) -> Iterator[SetAside]:
    """Marks the shapes that are covered as hidden, and takes out the runs that do not show."""
    layout, master = slide.slide_layout.element, slide.slide_layout.slide_master.element
    palette = _palette(slide)
    animated = {target.get("spid") for target in slide.element.iter("{*}spTgt")}
    stack = [
        shape
        for template in _templates(slide)
        for shape in _placed(template, (), set())
        if not _role(shape.element)
    ]
    first = len(stack)
    stack += _placed(slide.element, (layout, master), animated)
    background = _background((slide.element, layout, master), palette)
    painted = [(at, shape) for at, shape in enumerate(stack) if shape.paints]
    for at, shape in enumerate(stack):
        if next(shape.element.iter("{*}t", "{*}blip", "{*}graphicData"), None) is None:
            continue
        if any(
            above > at >= first and own.lies_across(shape) and _is_opaque(own, slide)
            for above, own in painted
        ):
            for properties in shape.element.iterfind("*/{*}cNvPr"):
                properties.set("hidden", "1")
            continue
        if shape.fill is not None:
            behind = None if shape.moves else palette.of_fill(shape.fill)
        else:
            behind = _color_behind(shape, [own for below, own in painted if below < at], background, palette)
        yield from take_invisible(shape.element, palette, behind, _list_styles(shape, master))


def template_texts(slide: Slide) -> Iterator[str]:
    """What the layout and the master write on the slide. Their placeholders only prompt the author."""
    for template in _templates(slide):
        for shape in _placed(template, (), set()):
            if not _role(shape.element):
                yield from filter(None, map(body_text, shape.element.iter("{*}txBody")))


def _templates(slide: Slide) -> list[Element]:
    if not is_on(slide.element.get("showMasterSp", "1")):
        return []
    layout = slide.slide_layout
    shows_master = is_on(layout.element.get("showMasterSp", "1"))
    return [layout.slide_master.element, layout.element] if shows_master else [layout.element]


def _palette(slide: Slide) -> Palette:
    layout = slide.slide_layout
    master = layout.slide_master
    maps = [
        own for each in (slide, layout) for own in each.element.iterfind("{*}clrMapOvr/{*}overrideClrMapping")
    ]
    maps += master.element.iterfind("{*}clrMap")
    themes = (own.target_part for own in master.part.rels.values() if own.reltype.endswith("/theme"))
    return Palette(
        next((parse_xml(theme.blob) for theme in themes), None), dict(maps[0].attrib) if maps else None
    )


def _background(layers: Sequence[Element], palette: Palette) -> Rgb | None:
    for stated in (own for layer in layers for own in layer.iterfind("{*}cSld/{*}bg/*")):
        fill = stated if stated.tag.endswith("Ref") else stated_fill([stated])
        return None if fill is None else palette.of_fill(fill)
    return WHITE


def _color_behind(
    shape: _Placed, beneath: list[_Placed], background: Rgb | None, palette: Palette
) -> Rgb | None:
    for other in reversed(beneath):
        if not shape.frame or not other.frame or shape.moves or other.moves or other.frame.meets(shape.frame):
            return (
                palette.of_fill(other.fill) if other.fill is not None and other.lies_across(shape) else None
            )
    return background


def _is_opaque(shape: _Placed, slide: Slide) -> bool:
    picture = shape.element.find("{*}blipFill/{*}blip")
    if picture is None:
        return shape.fill is not None and is_opaque(shape.fill)
    is_altered = any(not effect.tag.endswith("}extLst") for effect in picture)
    with suppress(OSError, KeyError, ValueError, Image.DecompressionBombError):
        content = slide.part.related_part(picture.get(RELATION + "embed", "")).blob
        with Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF")) as image:
            return not is_altered and not image.has_transparency_data
    return False


def _placed(
    holder: Element,
    templates: Sequence[Element],
    animated: set[str | None],
    outer: Sequence[Element] = (),
) -> Iterator[_Placed]:
    """From back to front. `outer` are the groups around them, the innermost first."""
    for shape in holder if outer else holder.iterfind("{*}cSld/{*}spTree/*"):
        if shape.tag.endswith("}grpSp") and not is_hidden(shape):
            yield from _placed(shape, templates, animated, (shape, *outer))
        elif shape.tag.endswith(("}sp", "}pic", "}graphicFrame", "}AlternateContent")) and not is_hidden(
            shape
        ):
            placeholders = _placeholders(shape, templates)
            ids = (own.get("id") for each in (shape, *outer) for own in each.iterfind("*/{*}cNvPr"))
            frame, fill = _frame((shape, *placeholders), outer), shape_fill(shape, placeholders)
            yield _Placed(shape, placeholders, frame, fill, not animated.isdisjoint(ids))


def _frame(holders: Sequence[Element], groups: Sequence[Element]) -> _Frame | None:
    stated = (
        own for each in holders for path in ("{*}spPr/{*}xfrm", "{*}xfrm") for own in each.iterfind(path)
    )
    frame = _corners(next(stated, None), "off", "ext")
    for group in groups:
        transform = group.find("{*}grpSpPr/{*}xfrm")
        outside, inside = _corners(transform, "off", "ext"), _corners(transform, "chOff", "chExt")
        if not (frame and outside and inside) or any(
            transform is not None and is_on(transform.get(flip)) for flip in ("flipH", "flipV")
        ):
            return None
        scales = [(outside[axis + 2] - outside[axis]) / (inside[axis + 2] - inside[axis]) for axis in (0, 1)]
        frame = _Frame(*(outside[at % 2] + (frame[at] - inside[at % 2]) * scales[at % 2] for at in range(4)))
    return frame


def _corners(transform: Element | None, corner: str, size: str) -> _Frame | None:
    if transform is None or transform.get("rot", "0") != "0":
        return None
    stated = {
        name: text
        for own in transform.iterchildren("{*}" + corner, "{*}" + size)
        for name, text in own.items()
    }
    left, top, width, height = (float(stated.get(name, 0)) for name in ("x", "y", "cx", "cy"))
    return _Frame(left, top, left + width, top + height) if width > 0 and height > 0 else None


def _role(shape: Element) -> str:
    """Of a placeholder, as a master names it."""
    kind = next((own.get("type", "body") for own in shape.iterfind("*/{*}nvPr/{*}ph")), "")
    return "title" if kind in _TITLES else kind if kind in ("", *_FURNITURE) else "body"


def _placeholders(shape: Element, templates: Sequence[Element]) -> list[Element]:
    """The layout's of the same index, and the master's of the same role."""
    if not templates or not _role(shape):
        return []
    found: list[Element] = []
    for template, key in zip(templates, (_index, _role), strict=True):
        wanted = key(found[-1] if found else shape)
        found += [own for own in template.iterfind("{*}cSld/{*}spTree/{*}sp") if key(own) == wanted][:1]
    return found


def _index(shape: Element) -> str:
    return next((own.get("idx", "0") for own in shape.iterfind("*/{*}nvPr/{*}ph")), "")


def _list_styles(shape: _Placed, master: Element) -> list[Element]:
    role = _role(shape.element)
    styles = [style for own in shape.placeholders for style in own.iterfind("{*}txBody/{*}lstStyle")]
    return styles + master.findall(
        f"{{*}}txStyles/{{*}}{role if role in ('title', 'body') else 'other'}Style"
    )
