"""Furniture that one page's own content has caught: under a picture's edge, or as a row of a table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.layout.furniture.edge_rows import EDGE
from chunkwright.layout.furniture.repetition import NEARBY, SAME_PLACE, counts_pages, wording
from chunkwright.layout.geometry import x_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.blocks import AsideReason, Box, SetAside

FEWEST_PAGES = 2  # on which it stands free


def free_entangled(pages: Sequence[PageLayout]) -> None:
    """It is known by what nearby pages have set aside at the same place."""
    known = _Known(pages)
    for page in pages:
        top, foot = EDGE * page.height, (1 - EDGE) * page.height
        for part in [part for part in page.parts if part.top < top or part.bottom > foot]:
            if part.table:
                _free_rows(part, page, known)
            elif part.typography.lines and (reason := known.reason(part.text, box := page.box(part))):
                page.parts.remove(part)
                page.set_aside.append(SetAside(reason, part.text, box))
            elif (part.typography.lines > 1 or part.kind == "figure") and not (
                page.turns or page.skew or page.mesh
            ):
                _free_line(part, page, known)


class _Known:
    def __init__(self, pages: Sequence[PageLayout]) -> None:
        self._by_page: dict[tuple[str, int], list[SetAside]] = defaultdict(list)
        self.on_page: dict[int, list[SetAside]] = defaultdict(list)
        for page in pages:
            for aside in page.set_aside:
                if aside.reason in ("header", "footer", "page-number"):
                    self._by_page[wording(aside.text), page.number].append(aside)
                    self.on_page[page.number].append(aside)
        self._wordings = {words for words, _ in self._by_page}

    def reason(self, text: str, box: Box | None) -> AsideReason | None:
        if box is None or (words := wording(text)) not in self._wordings:
            return None
        alike = [
            aside
            for page in range(box.page - NEARBY, box.page + NEARBY + 1)
            for aside in self._by_page.get((words, page), ())
            if aside.box
            and abs(aside.box.top - box.top) + abs(aside.box.bottom - box.bottom) < SAME_PLACE
            and x_overlap(aside.box, box) > 0
            and counts_pages(text, aside.text, page - box.page)
        ]
        return alike[0].reason if len(alike) >= FEWEST_PAGES else None


def _free_line(part: PagePart, page: PageLayout, known: _Known) -> None:
    """The first or the last of a paragraph's or a figure's lines."""
    for other in (*known.on_page[page.number - 2], *known.on_page[page.number + 2]):
        if other.box is None or len(other.text) >= len(part.text) or x_overlap(other.box, part) <= 0:
            continue
        box, length = other.box._replace(page=page.number), len(other.text)
        if abs(box.top - part.top) < SAME_PLACE and (why := known.reason(part.text[:length], box)):
            line, part.text, part.top = part.text[:length], part.text[length:].lstrip(), box.bottom
        elif abs(box.bottom - part.bottom) < SAME_PLACE and (why := known.reason(part.text[-length:], box)):
            line, part.text, part.bottom = part.text[-length:], part.text[:-length].rstrip(), box.top
        else:
            continue
        page.set_aside.append(SetAside(why, line, box))


def _free_rows(part: PagePart, page: PageLayout, known: _Known) -> None:
    for at_top in (True, False):
        table = part.table
        if not table or not table.cells or table.cells[-1].row == 0:
            return
        edge = 0 if at_top else table.cells[-1].row
        row = [cell for cell in table.cells if cell.row == edge and cell.text]
        asides = [SetAside(why, c.text, c.box) for c in row if (why := known.reason(c.text, c.box))]
        if row and len(asides) == len(row):
            page.set_aside += asides
            cells = tuple(cell._replace(row=cell.row - at_top) for cell in table.cells if cell.row != edge)
            part.table = replace(table, cells=cells, header_rows=max(1, table.header_rows - at_top))
