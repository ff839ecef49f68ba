"""About where Word puts lines and drawings: one long scroll, with a gap at each known page break."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from chunkwright.ingest.docx.columns import GAP, Column, columns_of, shifts
from chunkwright.ingest.docx.floats import DrawnShape, Position, WordDrawing
from chunkwright.ingest.docx.measures import (
    PAGE_BREAKS,
    PageSetup,
    Paragraph,
    fill_of,
    frame_drawing,
    stated,
    twips,
)
from chunkwright.ingest.docx.xml import children, number
from chunkwright.ingest.office.package import Element, W, numeric
from chunkwright.ingest.office.typesetting import ALIGNMENTS, FITS, Fit, SetLine, Setting, TextWord, set_lines
from chunkwright.layout.geometry import Rect, grown, height, hull

_DRIFT = 0.05  # of a page, for each whose start is only reckoned
_CELL_MARGIN = 5.4
_NARROWEST = 36  # room for text beside a drawing
_PAPER = ("", "FFFFFF")
SHAPES = 10_000  # depths kept for those of one drawing


class PlacedShape(NamedTuple):
    shape: DrawnShape
    depth: int
    spares_body: bool


class Flow:
    def __init__(self, measure: Callable[[Element], Paragraph], fit: Fit, page: PageSetup):
        self.lines: list[SetLine] = []
        self.shapes: list[PlacedShape] = []
        self.shading: list[Rect] = []  # of cells and paragraphs
        self._measure, self._fit, self._page = measure, fit, page
        self._page_start = 0.0  # of the text, after the last known break
        self._is_margin = False
        self._framed: set[Element] = set()
        self._breaks: list[
            tuple[float, bool]
        ] = []  # where each is in the section, and whether it ends a page
        self._in_columns: list[
            tuple[WordDrawing, Rect, tuple[float, float]]
        ] = []  # placed once those are known
        self._obstacles: list[Rect] = []
        self._repeated: Sequence[tuple[WordDrawing, float, float]] = ()
        self.drawings: list[tuple[WordDrawing, float, float]] = []  # each with its left and top

    def set_body(
        self,
        sections: Sequence[tuple[list[Element], PageSetup]],
        repeated: Sequence[tuple[WordDrawing, float, float]],
    ) -> None:
        """`repeated` are the drawings of headers and footers, which lie behind every page."""
        top, self._repeated = 0.0, repeated
        for at, (blocks, page) in enumerate(sections):
            start = self._turn(top) if page.starts_page else top
            self._page, self._breaks = page, []
            used = (start - self._page_start) % height(page.body)
            top = self._blocks(blocks, page.body.x0, page.body.x0 + page.column, start)
            if self._in_columns:
                is_balanced = any(not own.starts_page for _, own in sections[at + 1 : at + 2])
                self._put_in_columns(columns_of(page, start, used, [*self._breaks, (top, True)], is_balanced))
        self._turn(top)

    def _put_in_columns(self, columns: list[Column]) -> None:
        waiting, self._in_columns, body = self._in_columns, [], self._page.body
        for drawing, anchor, character in waiting:
            left, top, page = self._corner(drawing, anchor, character, nested=False)
            if page is not None and not body.top - drawing.height < top < body.bottom:  # in a margin
                drawing = drawing._replace(wrap="square")
            for across, down in shifts(self._page, columns, drawing, left, character[1], page is not None):
                self._put(drawing, left + across, top + down, None, anchor)

    def set_margin(self, root: Element, top: float) -> None:
        """A header or a footer, from the top of the page."""
        self._page_start, self._is_margin = self._page.body.top, True
        self._blocks(
            list(children(root, "p", "tbl")), self._page.body.x0, self._page.body.x1, top, nested=True
        )

    def _turn(self, top: float, ends_page: bool = True) -> float:
        self._breaks.append((top, ends_page))
        body = self._page.body
        for drawing, left, down in self._repeated if top > self._page_start else ():
            for page in range(int((top - self._page_start) // height(body)) + 1):
                self._put(drawing._replace(level=-1), left, down, page, None)
        self._page_start, self._obstacles = top + GAP, []
        return self._page_start

    def _blocks(
        self, blocks: Sequence[Element], left: float, right: float, top: float, nested: bool = False
    ) -> float:
        after, style = 0.0, None
        for frame, group in groupby(blocks, self._frame_of):
            if frame:
                self._frame(list(group), Rect(left, top + after, right, top + after), nested)
                continue
            for element in group:
                if element.tag == W + "tbl":
                    top, after, style = self._table(element, left, right, top + after, nested), 0, None
                    continue
                own = self._measure(element)
                before, after = (0, 0) if own.joins_its_like and own.style == style else (own.before, after)
                top = self._turn(top) if own.starts_page and not nested else top + after
                top = self._paragraph(own, left, right, top, max(0, before - after), nested)
                after, style = own.after, own.style
        return top + after

    def _frame_of(self, block: Element) -> dict[str, str]:
        return {} if block.tag == W + "tbl" or block in self._framed else self._measure(block).frame

    def _frame(self, elements: list[Element], anchor: Rect, nested: bool) -> None:
        own, trial = self._measure(elements[0]), Flow(self._measure, self._fit, self._page)
        self._framed.update(elements)
        trial._framed = self._framed
        down = trial._blocks(elements, 0, twips(own.frame.get("w")) or anchor.x1 - anchor.x0, 0, nested=True)
        across = max((right for line in trial.lines for _, _, right in line.words), default=0)
        drawing = frame_drawing(elements, own, across, down)
        self._obstruct(drawing, anchor, nested)
        self._place(drawing, anchor, anchor[:2], nested)

    def _obstruct(self, drawing: WordDrawing, anchor: Rect, nested: bool) -> None:
        if drawing.wrap not in ("none", "inline") and not nested:
            x, y, page = self._corner(drawing, anchor, anchor[:2], nested)
            y += 0 if page is None else self._page_top(page)
            across = anchor[::2] if drawing.wrap == "topandbottom" else (x, x + drawing.width)
            self._obstacles.append(Rect(across[0], y, across[1], y + drawing.height))

    def _place(
        self, drawing: WordDrawing, anchor: Rect, character: tuple[float, float], nested: bool
    ) -> None:
        if self._page.columns > 1 and not nested and drawing.wrap != "inline":
            self._in_columns.append((drawing, anchor, character))
        else:
            self._put(drawing, *self._corner(drawing, anchor, character, nested), anchor)

    def _paragraph(
        self, own: Paragraph, left: float, right: float, top: float, before: float, nested: bool
    ) -> float:
        tabs = [(left + at, align) for at, align in own.setting.tabs]
        setting = own.setting._replace(
            left=left + own.setting.left, right=right - own.setting.right, tabs=tabs
        )
        # Whether cells and text boxes keep to the grid depends on the program.
        if own.snaps and self._page.grid and (not nested or self._fit.height > 1):
            setting = setting._replace(grid=self._page.grid, above=0.5)
        for kind, words in _pages(own.words) if not nested else [(None, own.words)]:
            top = top if kind is None else self._turn(top, kind == "page")
            for drawing in (found for word in words if (found := own.drawings.get(word.source))):
                self._obstruct(drawing, Rect(left, top, right, top), nested)
            room, start = self._beside(setting, top + before) if not nested else (setting, top + before)
            lines = set_lines(words, room, start, self._fit)
            self.lines += lines
            self.shading += [Rect(left, top, right, lines[-1].bottom)] if own.fill not in _PAPER else []
            for line in lines if own.drawings else ():
                for word, x, _ in line.words:
                    if word.source in own.drawings:
                        whole = Rect(left, top, right, lines[-1].bottom)
                        self._place(own.drawings[word.source], whole, (x, line.top), nested)
            top = lines[-1].bottom if words or len(words) == len(own.words) else top
        return top

    def _beside(self, setting: Setting, top: float) -> tuple[Setting, float]:
        """The room that the drawings which text flows round leave at the top of a paragraph."""
        self._obstacles = [own for own in self._obstacles if own.bottom > top]
        for own in self._obstacles:
            if own.top < top + setting.size and own.x0 < setting.right and own.x1 > setting.left:
                before, beyond = own.x0 - setting.left, setting.right - own.x1
                if max(before, beyond) < _NARROWEST:
                    top = max(top, own.bottom)
                else:
                    setting = (
                        setting._replace(right=own.x0) if before > beyond else setting._replace(left=own.x1)
                    )
        return setting, top

    def _corner(
        self, drawing: WordDrawing, paragraph: Rect, character: tuple[float, float], nested: bool
    ) -> tuple[float, float, int | None]:
        """Also which page since the last known break the top is measured on, if it is on one."""
        paper, body = self._page.paper, self._page.body
        across = {
            "page": paper[::2],
            "margin": body[::2],
            "leftMargin": (0, body.x0),
            "rightMargin": (body.x1, paper.x1),
        }
        down = {
            "page": paper[1::2],
            "margin": body[1::2],
            "topMargin": (0, body.top),
            "bottomMargin": (body.bottom, paper.bottom),
        }
        # A conversion from .doc forgets that a shape is placed within its cell.
        if nested and (drawing.in_cell or self._fit.width > 1) and paragraph[::2] != body[::2]:
            across, down = {}, {}
        near = character[:1] * 2 if drawing.across.origin == "character" else paragraph[::2]
        left = _along(drawing.across, across.get(drawing.across.origin, near), drawing.width)
        if drawing.down.origin in down:
            page = max(0, int((paragraph.top - self._page_start) // height(body)))
            return left, _along(drawing.down, down[drawing.down.origin], drawing.height), page
        origin = character[1] if drawing.down.origin == "line" else paragraph.top
        return left, _along(drawing.down, (origin, origin), drawing.height), None

    def _page_top(self, page: int) -> float:
        return self._page_start + page * height(self._page.body) - self._page.body.top

    def _put(
        self, drawing: WordDrawing, left: float, top: float, page: int | None, anchor: Rect | None
    ) -> None:
        """`anchor` is its paragraph, unless it is only repeated from a header."""
        down, body = top + (0 if page is None else self._page_top(page)), self._page.body
        self.drawings.append((drawing, left, down))
        for index, drawn in enumerate(drawing.shapes):
            depth = drawing.level * SHAPES + 2 * (index + len(self._framed)) % SHAPES + 1
            # In a margin it would otherwise seem to lie on the page before or after.
            in_margin = (
                page is not None and not body.top - drawn.frame.bottom < top < body.bottom - drawn.frame.top
            )
            shape = drawn.shifted(left, down)
            if page and self._fit != FITS[0] and not in_margin:
                shape = _drifted(shape, height(body) * min(1, _DRIFT * page), anchor)
            spares_body = drawing.wrap != "none" or (in_margin and not self._is_margin)
            self.shapes.append(PlacedShape(shape, depth, spares_body))
            if shape.text and anchor:
                inner, first = shape.text_frame, len(self.lines)
                end = self._blocks(shape.text, inner.x0, inner.x1, inner.top, nested=True)
                spare = max(0, inner.bottom - end) * shape.text_anchor
                self.lines[first:] = [line.placed(spare, depth + 1) for line in self.lines[first:]]

    def _table(self, table: Element, left: float, right: float, top: float, nested: bool) -> float:
        rows, own = list(children(table, "tr")), table.findall(W + "tblPr")
        widths = [twips(column.get(W + "w")) for column in table.iterfind(f"{W}tblGrid/{W}gridCol")]
        if not sum(widths):
            count = max((len(list(children(row, "tc"))) for row in rows), default=0) or 1
            widths = [(right - left) / count] * count
        spare = (right - left - sum(widths)) * ALIGNMENTS.get(stated(own, "jc"), 0)
        edges = list(
            accumulate(widths, initial=left + (spare or twips(stated(own, "tblInd", "w")) - _CELL_MARGIN))
        )
        for row in rows:
            if not nested and next(row.iter(W + "lastRenderedPageBreak"), None) is not None:
                top = self._turn(top, ends_page=False)
            top = self._row(row, edges, top)
        return top

    def _row(self, row: Element, edges: list[float], top: float) -> float:
        settings, cells = row.findall(W + "trPr"), []
        column = int(numeric(stated(settings, "gridBefore")))
        for cell in children(row, "tc"):
            own, first = cell.findall(W + "tcPr"), len(self.lines)
            span = number(cell.find(W + "tcPr"), "gridSpan") or 1
            ends, column = (column, column + span), column + span
            left, right = (edges[max(0, min(end, len(edges) - 1))] for end in ends)
            shapes = len(self.shapes)
            end = self._blocks(
                list(children(cell, "p", "tbl")), left + _CELL_MARGIN, right - _CELL_MARGIN, top, nested=True
            )
            cells.append(
                (own, left, right, end, range(first, len(self.lines)), range(shapes, len(self.shapes)))
            )
        bottom = top + twips(stated(settings, "trHeight"))
        if stated(settings, "trHeight", "hRule") != "exact":
            bottom = max([bottom, *(cell[3] for cell in cells if not stated(cell[0], "vMerge"))])
        for own, left, right, end, lines, placed in cells:
            spare = max(0, bottom - end) * ALIGNMENTS.get(stated(own, "vAlign"), 0)
            for at in lines:
                self.lines[at] = self.lines[at].placed(spare, self.lines[at].depth)
            for at in placed:
                self.shapes[at] = self.shapes[at]._replace(shape=self.shapes[at].shape.shifted(0, spare))
            self.shading += [Rect(left, top, right, bottom)] if fill_of(own) not in _PAPER else []
        return bottom + 0.5  # for a border


def _pages(words: Sequence[TextWord]) -> Iterator[tuple[str | None, list[TextWord]]]:
    """Each with the kind of the break before it."""
    kind, page = None, list[TextWord]()
    for word in words:
        if word.source.tag in PAGE_BREAKS and not word.text:
            yield kind, page
            kind, page = word.source.get(W + "type", ""), []
        else:
            page.append(word)
    yield kind, page


def _along(position: Position, span: Sequence[float], size: float) -> float:
    if position.align is None:
        return span[0] + position.offset
    return span[0] + (span[1] - span[0] - size) * position.align


def _drifted(shape: DrawnShape, slack: float, anchor: Rect | None) -> DrawnShape:
    """As far as it may reach on a page whose start is reckoned. It was most likely drawn on its anchor."""
    covers = []
    for own in shape.covers:
        area = grown(own.area, 0, slack)
        covers.append(own._replace(area=hull([area, (anchor or area)._replace(x0=area.x0, x1=area.x1)])))
    return shape._replace(frame=grown(shape.frame, 0, slack), covers=covers)
