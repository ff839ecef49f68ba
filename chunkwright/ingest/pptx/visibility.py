"""What a slide paints behind and over each text: its shapes, its layout's and its master's."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pptx.oxml import parse_xml
from pptx.slide import Slide

from chunkwright.ingest.colors import WHITE, Rgb
from chunkwright.ingest.office.covers import OpaqueShape, is_bar
from chunkwright.ingest.office.outlines import covers_of, degrees, frame_of, transform_of
from chunkwright.ingest.office.package import ArchivePart, Element, is_on
from chunkwright.ingest.office.pictures import cover_picture
from chunkwright.ingest.office.shapes import is_hidden
from chunkwright.ingest.office.text import body_text
from chunkwright.ingest.office.text_frames import TextFrame, take_covered
from chunkwright.ingest.office.theme import Palette, shape_fill, stated_fill
from chunkwright.ingest.office.visibility import take_invisible
from chunkwright.layout.geometry import Rect, area, grown, touches
from chunkwright.model.blocks import SetAside

_INSET = 3.6  # points between a shape's edge and its text, at the least
_OVERFLOW = 216  # points that text may run out of its box
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum")


class _Placed(NamedTuple):
    element: Element
    placeholders: list[Element]  # that it inherits from, the nearest first
    frame: Rect | None  # None where its place is not stated
    fill: Element | None
    moves: bool  # an animation may bring it in or take it away

    @property
    def paints(self) -> bool:
        return self.fill is not None or not self.element.tag.endswith(("}sp", "}cxnSp"))

    def lies_across(self, other: "_Placed") -> bool:
        if (
            self.moves
            or other.moves
            or degrees(transform_of(self.element)) % 90
            or not _holds(self.frame, other.frame)
        ):
            return False
        outlines = (own for each in (self.element, *self.placeholders) for own in each.iterfind("{*}spPr/*"))
        outline = next((own.get("prst") for own in outlines if own.tag.endswith("Geom")), "rect")
        return outline in ("rect", "roundRect")


def take_unseen(slide: Slide, part: ArchivePart) -> tuple[list[SetAside], bool]:
    """Marks the shapes that are covered as hidden, and takes out the text that does not show.

    Also says whether text that shows may have gone with it.
    """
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
    fronts = [at for at in range(first, len(stack)) if stack[at].paints or _is_line(stack[at].element)]

    @cache
    def cover(at: int) -> list[OpaqueShape]:
        element, placeholders, frame, _, moves = stack[at]
        return covers_of(element, frame, part, placeholders) if frame and not moves else []

    taken, in_doubt = list[SetAside](), False
    for at, shape in enumerate(stack):
        if next(shape.element.iter("{*}t", "{*}blip", "{*}graphicData"), None) is None:
            continue
        above = (
            own for own in fronts if own > at >= first and not shape.moves and _may_meet(stack[own], shape)
        )
        covers = [
            found._replace(is_bar=found.is_bar and touches(found.area, shape.frame))
            for own in above
            for found in cover(own)
            if shape.frame
        ]
        if any(_holds(own.area, shape.frame) for own in covers):
            for properties in shape.element.iterfind("*/{*}cNvPr"):
                properties.set("hidden", "1")
            continue
        styles = _list_styles(shape, master)
        if covers and shape.frame:
            cover_picture(shape.element, shape.frame, (own.area for own in covers))
            lines, may_show = take_covered(
                TextFrame(shape.element, shape.frame, shape.placeholders, styles), covers
            )
            taken, in_doubt = taken + lines, in_doubt or may_show
        if shape.fill is not None:
            behind = None if shape.moves else palette.of_fill(shape.fill)
        else:
            behind = _color_behind(shape, [own for below, own in painted if below < at], background, palette)
        taken += take_invisible(shape.element, palette, behind, styles, _table_styles(slide, shape.element))
    return taken, in_doubt


def _table_styles(slide: Slide, shape: Element) -> list[Element]:
    if shape.find("{*}graphic/{*}graphicData/{*}tbl") is None:
        return []
    relations = slide.part.package.presentation_part.rels.values()
    parts = (own.target_part for own in relations if own.reltype.endswith("/tableStyles"))
    return [style for own in parts for style in parse_xml(own.blob)]


def _is_line(shape: Element) -> bool:
    return any(shape.find("{*}spPr/{*}" + name) is not None for name in ("ln[@w]", "custGeom"))


def _may_meet(cover: _Placed, text: _Placed) -> bool:
    """Text may run out of its box, and a table grows with its rows, so a bar beside them counts too."""
    if not (cover.frame and text.frame):
        return False
    is_near = touches(cover.frame, grown(text.frame, _OVERFLOW, _OVERFLOW))
    return is_near and (touches(cover.frame, text.frame) or is_bar(cover.element, cover.frame))


def _holds(outer: Rect | None, inner: Rect | None) -> bool:
    if not (outer and inner and area(inner)):
        return False
    return (
        max(outer.x0 - inner.x0, outer.top - inner.top, inner.x1 - outer.x1, inner.bottom - outer.bottom)
        <= _INSET
    )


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
        if (
            not shape.frame
            or not other.frame
            or shape.moves
            or other.moves
            or touches(other.frame, shape.frame)
        ):
            return (
                palette.of_fill(other.fill) if other.fill is not None and other.lies_across(shape) else None
            )
    return background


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
        elif shape.tag.endswith(
            ("}sp", "}cxnSp", "}pic", "}graphicFrame", "}contentPart", "}AlternateContent")
        ) and not is_hidden(shape):
            placeholders = _placeholders(shape, templates)
            ids = (own.get("id") for each in (shape, *outer) for own in each.iterfind("*/{*}cNvPr"))
            frame, fill = frame_of(transform_of(shape, *placeholders), outer), shape_fill(shape, placeholders)
            yield _Placed(shape, placeholders, frame, fill, not animated.isdisjoint(ids))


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
