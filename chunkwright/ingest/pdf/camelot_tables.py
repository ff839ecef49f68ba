"""The tables that layout found, read again by camelot. Ours stays wherever camelot's would lose text."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from camelot.io import read_pdf

from chunkwright.ingest.pdf.plumber import raise_if_out_of_memory
from chunkwright.ingest.pdf.rendering import save_upright_page
from chunkwright.ingest.pdf.text.characters import ordinary
from chunkwright.layout.content import PageContent
from chunkwright.layout.geometry import Rect, holds_centre
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.text import LINE_END_HYPHEN, join_lines
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import Cell, Table
from chunkwright.workers.folders import temporary_folder

MARGIN = 1  # points around a region; with more, camelot takes the strip outside its rules for cells
SAME_RULE = 3  # points
# By default camelot passes over rules shorter than a fifteenth of the page, as those of a low table are.
SETTINGS: dict[str, dict[str, Any]] = {"lattice": {"line_scale": 40}, "stream": {}}
FEWEST_RULES = 3  # each way, for a grid with an inside

for _name in ("camelot", "playa"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def reread_tables(page: PageLayout, content: PageContent, path: Path, password: str | None) -> None:
    tables = [part for part in page.parts if part.table and not part.typography.sideways]
    if not tables:
        return
    rules = content.turn(page.turns).rules
    with temporary_folder() as folder:
        # Alone, upright, cropped and decrypted, the page has the same coordinates for camelot as for us.
        single = Path(folder, "page.pdf")
        if save_upright_page(path, password, page.number, page.turns, single):
            for part in tables:
                region = Rect(part.x0 - MARGIN, part.top - MARGIN, part.x1 + MARGIN, part.bottom + MARGIN)
                flavor = "lattice" if _is_grid([r for r in rules if holds_centre(region, r)]) else "stream"
                for found in _camelot_tables(single, region, page.height, flavor):
                    _adopt(part, found, page)


def _is_grid(rules: list[Rect]) -> bool:
    upright = {round(rule.x0 / SAME_RULE) for rule in rules if rule.bottom - rule.top > rule.x1 - rule.x0}
    level = {round(rule.top / SAME_RULE) for rule in rules if rule.bottom - rule.top < rule.x1 - rule.x0}
    return min(len(upright), len(level)) >= FEWEST_RULES


def _camelot_tables(single: Path, region: Rect, height: float, flavor: str) -> list[Any]:
    corners = (region.x0, height - region.top, region.x1, height - region.bottom)
    area = ",".join(str(max(value, 0)) for value in corners)
    try:
        # Its warnings quote the page's text.
        return list(
            read_pdf(single, flavor=flavor, table_areas=[area], suppress_stdout=True, **SETTINGS[flavor])
        )
    except Exception as error:  # it raises anything at all on a region that it cannot read
        raise_if_out_of_memory(error)
        return []


def _adopt(part: PagePart, found: Any, page: PageLayout) -> None:
    assert part.table
    table = Table(tuple(_cells(found.cells, page)), min(part.table.header_rows, len(found.cells) - 1))
    # Our marks count as text here: without its <sup>, an exponent would become a digit.
    ours, theirs = _characters(part.table), _characters(table)
    has_columns = any(cell.column and cell.text for cell in table.cells)
    if has_columns and ours <= theirs and not count_characters(*(theirs - ours)):
        part.table = table
        part.column_edges = (found.cols[0][0], *(right for _, right in found.cols))


def _cells(grid: list[list[Any]], page: PageLayout) -> Iterator[Cell]:
    """Camelot's slots, merged where no rule parts them."""
    height, width = len(grid), len(grid[0])
    free = set(product(range(height), range(width)))
    for row, column in sorted(free):
        if (row, column) not in free:
            continue
        bottom, right = row, column
        while not grid[row][right].right and (row, right + 1) in free:
            right += 1
        while not grid[bottom][column].bottom and (bottom + 1, column) in free:
            bottom += 1
        slots = list(product(range(row, bottom + 1), range(column, right + 1)))
        free.difference_update(slots)
        lines = (line.split() for r, c in slots for line in grid[r][c].text.splitlines())
        text = join_lines(" ".join(map(ordinary, words)).strip() for words in lines)
        first, last = grid[row][column], grid[bottom][right]
        box = page.box(Rect(first.x1, page.height - first.y2, last.x2, page.height - last.y1))
        yield Cell(row, column, text, bottom - row + 1, right - column + 1, page.number, box)


def _characters(table: Table) -> Counter[str]:
    return Counter("".join("".join(cell.text for cell in table.cells).replace(LINE_END_HYPHEN, "-").split()))
