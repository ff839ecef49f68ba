"""The passes that need one page only, and so can run in any process."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median_low

from chunkwright.layout.captions import join_caption_labels
from chunkwright.layout.content import SLANTED, PageContent, Tagged, Word, main_direction
from chunkwright.layout.figures import gather_figures
from chunkwright.layout.geometry import ByHeight, area, hull, shared_area, turned, x_overlap
from chunkwright.layout.headings.decoration import mark_decoration
from chunkwright.layout.line_joining import close_gaps, join_drop_caps
from chunkwright.layout.line_numbers import split_line_numbers
from chunkwright.layout.lines import find_lines
from chunkwright.layout.listings import find_listings
from chunkwright.layout.panels import mark_panels
from chunkwright.layout.paragraphs import find_paragraphs
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.right_to_left import has_right_to_left, in_logical_order
from chunkwright.layout.signatures import find_signatures
from chunkwright.layout.tables import find_tables
from chunkwright.model.blocks import AsideReason, Box, SetAside, Table

TAGGED_SHARE = 0.6  # of a paragraph's area; a number before a heading may have a tag of its own


def lay_out_page(content: PageContent) -> PageLayout:
    """Words -> lines -> tables and listings. Other lines -> paragraphs, of which some label a figure."""
    turns = main_direction(content.words)
    content = content.turn(turns)
    if has_right_to_left(content.words):
        content = in_logical_order(content)
    page = PageLayout(content.number, content.width, content.height, turns, [], [])
    page.skew, page.mesh, page.mirrored = content.skew, content.mesh, content.mirrored
    _set_aside(page, "hidden", content.hidden)
    page.set_aside += [SetAside("comment", note.text, page.box(note)) for note in content.comments]
    _set_aside(page, "watermark", content.watermark + [w for w in content.words if w.turns == SLANTED])

    lines = find_lines([word for word in content.words if word.turns == 0])
    numbers, lines = split_line_numbers(lines, content)
    _set_aside(page, "margin", [number.words[0]._replace(spaced=True) for number in numbers])
    page.usual_size = median_low([line.size for line in lines] or [0.0])
    signatures, lines = find_signatures(lines)
    tables, free, sideways = find_tables(lines, content)
    listings, tables, lines, numbers = find_listings(lines, free, tables, content)
    listings += signatures
    _set_aside(page, "margin", [number.words[0]._replace(spaced=True) for number in numbers])
    images = [
        PagePart(*image, "image", image=f"p{page.number}/{number}")
        for number, image in enumerate(content.images, 1)
    ]
    lines = join_drop_caps(lines)
    lines = close_gaps(lines)
    paragraphs = find_paragraphs(lines, content.rules, [*tables, *images, *listings])
    paragraphs = join_caption_labels(paragraphs)
    _assign_tagged_roles(paragraphs, content.tags)
    parts = gather_figures([*paragraphs, *tables, *images, *_sideways_parts(content, sideways)], content)
    parts += listings
    mark_panels(parts, content)
    mark_decoration(parts, content)
    page.parts = [_with_displayed_cells(part, page) for part in parts]
    return page


def _assign_tagged_roles(paragraphs: list[PagePart], tags: list[Tagged]) -> None:
    if tags:
        index = ByHeight(tags)
        for part in paragraphs:
            own = [tag for tag in index.between(part.top, part.bottom) if x_overlap(tag, part) > 0]
            if own and shared_area(hull(own), part) > TAGGED_SHARE * area(part):
                part.role = own[0].role


def _with_displayed_cells(part: PagePart, page: PageLayout) -> PagePart:
    if part.table:
        part.table = _moved(part.table, page.box)
    return part


def _moved(table: Table, move: Callable[[Box], Box]) -> Table:
    return replace(table, cells=tuple(c._replace(box=c.box and move(c.box)) for c in table.cells))


def _sideways_parts(content: PageContent, words: list[Word]) -> list[PagePart]:
    parts = []
    for turns in sorted({word.turns for word in words}):
        layer = replace(content, words=[word for word in words if word.turns == turns]).turn(turns)
        tables, lines, _ = find_tables(find_lines(layer.words), layer)
        for part in (*tables, *find_paragraphs(close_gaps(lines), layer.rules)):
            part.x0, part.top, part.x1, part.bottom = turned(part, -turns, layer.width, layer.height)
            part.typography = part.typography._replace(sideways=True)
            part.table = part.table and _moved(part.table, partial(_turned_back, layer, turns))
            parts.append(part)
    return parts


def _turned_back(layer: PageContent, turns: int, box: Box) -> Box:
    return Box(box.page, *turned(box, -turns, layer.width, layer.height))


def _set_aside(page: PageLayout, reason: AsideReason, words: list[Word]) -> None:
    if words:
        text = "".join(" " * word.spaced + word.text for word in words).strip()
        page.set_aside.append(SetAside(reason, text, page.box(hull(words))))
