"""The parts of a picture that do not show: those cropped away, and those under a cover."""

import re
from collections.abc import Iterable

from lxml import etree

from chunkwright.ingest.office.outlines import WHOLE, corners, degrees, flipped, mapped, rotated, transform_of
from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, numeric
from chunkwright.layout.geometry import Rect, shared_area
from chunkwright.model.blocks import Block

_COVERED = "covered"  # our own attribute of a picture
_PREVIEW = "*/*/{*}oleObj/{*}pic/{*}blipFill/{*}blip"
_PICTURES = ("{*}blipFill/{*}blip", "{*}spPr/{*}blipFill/{*}blip", "{*}imagedata", _PREVIEW)
# VML is often not well-formed.
_VML_PICTURE = re.compile(
    r"<v:shape\s[^<>]*_x0000_s(\d+)(?:(?!</?v:shape).)*?<v:imagedata([^<>]*)", re.DOTALL
)
_VML_SETTING = re.compile(r"""(relid|crop[a-z]+)=["']([\w.%-]*)""")


def picture_of(shape: Element) -> Element | None:
    return next((own for path in _PICTURES for own in shape.iterfind(path)), None)


def cover_picture(shape: Element, frame: Rect, areas: Iterable[Rect]) -> None:
    """Notes them on its picture, if it has one, in shares of what that shows."""
    if (picture := picture_of(shape)) is None:
        return
    transform = transform_of(shape)
    upright, angle = corners(transform) or frame, degrees(transform)
    for area in (own for own in areas if shared_area(own, frame)):
        own = rotated(mapped(area, frame, rotated(upright, angle)), -angle, upright)
        shares = mapped(flipped(own, transform, upright), upright, WHOLE)
        picture.set(_COVERED, picture.get(_COVERED, "") + "".join(f" {share:.4f}" for share in shares))


def picture_block(picture: Element, description: str, part: ArchivePart) -> Block:
    """Of DrawingML's `blip`, or VML's `imagedata`."""
    crop = next(picture.itersiblings("{*}srcRect"), picture)
    left, top, right, bottom = (
        _share(crop.get(side[0]), 100_000) or _share(crop.get("crop" + side), 1)
        for side in ("left", "top", "right", "bottom")
    )
    shown, shares = Rect(left, top, 1 - right, 1 - bottom), map(numeric, picture.get(_COVERED, "").split())
    covers = dict.fromkeys(Rect(*own) for own in zip(*[shares] * 4, strict=False))
    return Block(
        "image",
        " ".join(description.split()),
        image_part=part.name_by_id(picture.get(RELATION + "embed") or picture.get(RELATION + "id", "")),
        image_crop=tuple(shown) if max(left, top, right, bottom) > 0 else (),
        image_covers=tuple(tuple(mapped(own, WHOLE, shown)) for own in covers),
    )


def object_preview(found: Element, part: ArchivePart) -> Block | None:
    """The picture that stands for an embedded object: within it, beside it, or in its part's VML."""
    beside = (own for shape in found.itersiblings(preceding=True) for own in shape.iterfind("{*}imagedata"))
    for picture in (*found.iter("{*}blip"), *beside):
        return picture_block(picture, "", part)
    wanted = (found.get("spid") or found.get("shapeId", "")).removeprefix("_x0000_s")
    for drawing in part.related("vmlDrawing"):
        if stated := dict(_VML_PICTURE.findall((drawing.content() or b"").decode("latin-1"))).get(wanted):
            settings = dict(_VML_SETTING.findall(stated))
            settings[RELATION + "id"] = settings.get("relid", "")
            return picture_block(etree.Element("imagedata", settings), "", drawing)
    return None


def _share(text: str | None, whole: int) -> float:
    return numeric(text) / {"%": 100, "f": 65_536}.get((text or "")[-1:], whole)
