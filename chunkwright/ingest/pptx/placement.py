"""A slide's shapes in the order they are read, which is seldom the order they were drawn."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pptx.shapes.base import BaseShape
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from chunkwright.ingest.office.package import ALTERNATIVES, Element
from chunkwright.ingest.office.shapes import is_hidden

# Of a shape's size. Text boxes are drawn larger than their words, and often overlap a little.
_SLACK = 0.1
_ACROSS, _DOWN = 0, 1
_BODY_ROLES = ("body", "obj")


class SlideShape(NamedTuple):
    element: Element
    role: str  # the type of its placeholder, if it is one
    hidden: bool
    list_styles: tuple[Element, ...]


class _Item(NamedTuple):
    """A shape, or a group that is read whole."""

    extents: tuple[tuple[float, float], ...]  # across, then down
    shapes: list[SlideShape]


def choose_alternatives(slide: Slide) -> None:
    """python-pptx passes over shapes that come with a fallback, such as those that hold equations."""
    for alternatives in list(slide.element.iter(ALTERNATIVES)):
        # Of an embedded object, only the fallback has the picture.
        for shape in alternatives.findall("{*}Fallback/{*}oleObj") or alternatives.findall("{*}Choice[1]/*"):
            alternatives.addprevious(shape)
        alternatives.getparent().remove(alternatives)


def slide_shapes(slide: Slide) -> list[SlideShape]:
    for ink in slide.element.findall(".//{*}contentPart"):  # python-pptx fails on it
        ink.getparent().remove(ink)
    return _ordered(slide.shapes, slide, hidden=False)


def _ordered(shapes: Iterable[BaseShape], slide: Slide, hidden: bool) -> list[SlideShape]:
    items = []
    for shape in shapes:
        element: Element = shape.element
        out_of_view = hidden or is_hidden(element)
        # An arrow or a backdrop would bridge the gaps between the shapes that say something.
        if not any(found.text or found.attrib for found in element.iter("{*}t", "{*}blip", "{*}graphicData")):
            continue
        if isinstance(shape, GroupShape):
            members = _ordered(shape.shapes, slide, out_of_view)
        else:
            role = next((found.get("type", "obj") for found in element.iterfind("*/{*}nvPr/{*}ph")), "")
            members = [SlideShape(element, role, out_of_view, _list_styles(shape, role, slide))]
        sides = (shape.left or 0, shape.width or 0), (shape.top or 0, shape.height or 0)
        items.append(
            _Item(tuple((at + size * _SLACK, at + size * (1 - _SLACK)) for at, size in sides), members)
        )
    return [shape for item in _reading_order(items) for shape in item.shapes]


def _list_styles(shape: BaseShape, role: str, slide: Slide) -> tuple[Element, ...]:
    if role not in _BODY_ROLES:
        return ()
    layout = slide.slide_layout
    behind = layout.placeholders.get(shape.placeholder_format.idx)
    styles = () if behind is None else behind.element.iter("{*}lstStyle")
    return (*styles, *layout.slide_master.element.iter("{*}bodyStyle"))


def _reading_order(items: Sequence[_Item]) -> list[_Item]:
    """Bands from the top. Bands that share their columns, as cards under their labels do, go by column."""
    groups: list[list[_Item]] = []
    for band in _cut(items, _DOWN):
        if groups and _share_columns(groups[-1], band):
            groups[-1] += band
        else:
            groups.append(band)
    if len(groups) == 1:
        groups = _cut(items, _ACROSS)
    if len(groups) > 1:
        return [item for group in groups for item in _reading_order(group)]
    return sorted(items, key=lambda item: (item.extents[_DOWN][0], item.extents[_ACROSS][0]))


def _share_columns(above: list[_Item], band: list[_Item]) -> bool:
    columns = _cut(above + band, _ACROSS)
    if len(columns) < 2 or len(_cut(above, _ACROSS)) != len(columns):
        return False
    # A narrow label beside its long description is a row, not one of two columns.
    widths = [max(item.extents[_ACROSS][1] - item.extents[_ACROSS][0] for item in own) for own in columns]
    return all(max(pair) < 2 * min(pair) for pair in pairwise(widths))


def _cut(items: Sequence[_Item], axis: int) -> list[list[_Item]]:
    groups: list[list[_Item]] = []
    reach = 0.0
    for item in sorted(items, key=lambda item: item.extents[axis]):
        start, end = item.extents[axis]
        if not groups or start > reach:
            groups.append([])
            reach = end
        groups[-1].append(item)
        reach = max(reach, end)
    return groups
