"""Where some of a table's rows stand on its pages."""

from collections import defaultdict
from collections.abc import Sequence

from chunkwright.chunking.grid import Grid
from chunkwright.model.blocks import Block, Box, Cell


class TableBoxes:
    """A table's block has a box for each caption, and for each stretch of it in one column of one page."""

    def __init__(self, block: Block, cells: Sequence[Cell], grid: Grid):
        self._block, self._grid = block, grid
        self._on_page: dict[int, list[Box]] = defaultdict(list)
        for box in block.boxes:
            self._on_page[box.page].append(box)
        stretches = {self._stretch(box) for cell in cells for box in _boxes(cell)}
        self.captions = tuple(box for box in block.boxes if stretches and box not in stretches)

    def of_rows(self, rows: Sequence[int], pages: set[int], with_caption: bool) -> tuple[Box, ...]:
        """The header and the caption are cited only with the rows that they stand beside."""
        body = self._grid.body
        start = 0 if rows[0] == body[0] else rows[0]
        by_stretch: dict[Box, list[Box]] = defaultdict(list)
        for cell in self._grid.cells(range(start, rows[-1] + 1)):
            # The words of a cell that reaches other rows too may stand beside any of them.
            is_own = cell.row >= start and cell.row + cell.row_span <= rows[-1] + 1
            for box in _boxes(cell):
                if is_own and box.page in pages:
                    by_stretch[self._stretch(box)].append(box)
        if not by_stretch:
            return tuple(box for box in self._block.boxes if box.page in pages)
        beside_caption = rows[-1] == body[-1] if self._block.caption_below else start == 0
        captions = self.captions if with_caption and beside_caption else ()
        return (*map(_hull, by_stretch.values()), *(box for box in captions if box.page in pages))

    def _stretch(self, cell: Box) -> Box:
        x, y = (cell.x0 + cell.x1) / 2, (cell.top + cell.bottom) / 2
        return min(
            self._on_page[cell.page],
            key=lambda box: max(box.x0 - x, x - box.x1, box.top - y, y - box.bottom, 0),
            default=cell,
        )


def _boxes(cell: Cell) -> tuple[Box, ...]:
    return (cell.box, *cell.continued) if cell.box else ()


def _hull(boxes: Sequence[Box]) -> Box:
    pages, lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(pages[0], min(lefts), min(tops), max(rights), max(bottoms))
