"""Tables that carry on over a page or column break."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from chunkwright.layout.geometry import width, x_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.tables.joining import (
    SAME_EDGE,
    Match,
    append_rows,
    has_own_header,
    in_columns,
    matching_columns,
    repeated_rows,
)
from chunkwright.layout.tables.page_breaks import (
    CONTINUED,
    HIGHEST_END,
    LOWEST_START,
    flow,
    follows,
    is_notice,
    running_lines,
    tie_captions_over_breaks,
)
from chunkwright.layout.tables.pieces import is_value
from chunkwright.layout.text import LINE_END_HYPHEN, join_lines
from chunkwright.model.blocks import Box, Cell, SetAside, Table
from chunkwright.model.captions import CAPTION, is_context_line, is_period_line, is_unit_line
from chunkwright.model.table_headers import MOST_HEADER_ROWS
from chunkwright.model.table_indents import with_depths

LONGEST_HEADING = 30  # characters, in a cell of a header that stands alone
_SCALE = re.compile(r"[百千万亿]*[元股吨]|thousand|million|billion")


class _Open(NamedTuple):
    """A table that nothing has come after yet, with the place where it broke off."""

    whole: PagePart
    page: PageLayout
    last: PagePart


def join_continued_tables(pages: Sequence[PageLayout]) -> None:
    """Moves the rows of each continuation into the table that it continues, and ranks the indents of each."""
    growing: dict[PagePart, list[Cell]] = {}
    gone: set[PagePart] = set()
    unfinished: _Open | None = None
    between: list[tuple[PageLayout, PagePart]] = []
    running = running_lines(pages)
    tie_captions_over_breaks(pages, running)
    for page in pages:
        for part in flow(page, running):
            if not part.table:
                if is_notice(part) or (unfinished and is_context_line(part.text)):
                    between.append((page, part))
                else:
                    unfinished = None
                continue
            part.boxes = tuple(_box(page, each) for each in (part, *part.captions))
            notices = [*between, *((page, caption) for caption in part.captions)]
            goes_on = unfinished and _continues(unfinished, page, part, [notice for _, notice in notices])
            if unfinished and goes_on and (columns := _columns(unfinished.whole, part, goes_on == "said")):
                whole = unfinished.whole
                assert whole.table and part.table
                if whole is unfinished.last and not repeated_rows(whole.table, part.table):
                    whole.table = _as_lone_header(whole.table) or whole.table
                cells = growing.setdefault(whole, list(whole.table.cells))
                _take_over(whole, cells, page, part, columns, notices)
                gone.update([part, *(notice for _, notice in between)])
                unfinished = _Open(whole, page, part)
            else:
                unfinished = _Open(part, page, part)
            between = []
    for whole, cells in growing.items():
        assert whole.table
        whole.table = Table(tuple(cells), whole.table.header_rows)
    for page in pages:
        page.parts = [part for part in page.parts if part not in gone]
        for part in page.parts:
            part.table = part.table and with_depths(part.table)


def _box(page: PageLayout, part: PagePart) -> Box:
    """A caption from another page, or out of a cell, brings its box along."""
    return part.boxes[0] if part.boxes else page.box(part)


def _is_new_context(line: PagePart, whole: PagePart, announced: bool) -> bool:
    """Another unit or period than the table has stated."""
    stated = "".join("".join(caption.text.split()) for caption in whole.captions)
    if not is_context_line(line.text) or "".join(line.text.split()) in stated:
        return False
    if not is_unit_line(line.text):
        return is_period_line(line.text) or not announced
    scales = [set(_SCALE.findall(text.lower())) for text in (line.text, stated)]
    return all(scales) and scales[0].isdisjoint(scales[1])


def _as_lone_header(table: Table) -> Table | None:
    """One row of headings, with the rows that it heads still to come."""
    cells = table.cells
    if table.row_count > MOST_HEADER_ROWS or any(
        len(cell.text) > LONGEST_HEADING or is_value(cell.text) for cell in cells
    ):
        return None
    if any(cell.row_span == table.row_count for cell in cells):
        return Table(cells, table.row_count)
    # Wrapped headings that are centred on their row may have been read as two rows, which then overlap.
    upper = [cell.box.bottom for cell in cells if cell.box and cell.row == 0]
    lower = [cell.box.top for cell in cells if cell.box and cell.row == table.row_count - 1]
    if not (upper and lower) or max(upper) <= min(lower) or any(cell.column_span > 1 for cell in cells):
        return None
    by_column: dict[int, Cell] = {}
    for cell in cells:
        above = by_column.get(cell.column)
        text = join_lines([above.text, cell.text]) if above else cell.text
        box = cell.box._replace(top=above.box.top) if above and above.box and cell.box else cell.box
        by_column[cell.column] = cell._replace(row=0, row_span=1, text=text, box=box)
    return Table(tuple(sorted(by_column.values())), 1)


def _columns(whole: PagePart, part: PagePart, said_to_continue: bool) -> Match | None:
    """The last rows of a ruled form may merge so many cells that few of its edges are left."""
    if match := matching_columns(whole, part, said_to_continue):
        return match
    old, slack = whole.column_edges, SAME_EDGE * width(whole)
    later = [min(range(len(old)), key=lambda at: abs(old[at] - x)) for x in part.column_edges]
    same = all(abs(old[at] - x) < slack for at, x in zip(later, part.column_edges, strict=True))
    if same and len(set(later)) == len(later) > 2 and (later[0], later[-1]) == (0, len(old) - 1):
        return Match(old, list(range(len(old))), later)
    return None


def _is_new_caption(caption: PagePart, whole: PagePart) -> bool:
    """One that stands under the last part names the whole, unless that has a name already."""
    label = CAPTION.match(caption.text)
    if label is None or CONTINUED.search(caption.text):
        return False
    return all(caption.text != other.text for other in whole.captions)


def _continues(
    earlier: _Open, page: PageLayout, part: PagePart, notices: list[PagePart]
) -> Literal["said", "likely"] | None:
    whole, last = earlier.whole, earlier.last
    assert whole.table and part.table
    if page is earlier.page:
        broken = part.x0 > last.x0 and x_overlap(part, last) < 0 and part.top < last.bottom
    else:
        broken = follows(earlier.page, page)
    named_below = any(caption.top > last.top and CAPTION.match(caption.text) for caption in last.captions)
    new = [notice for notice in notices if _is_new_caption(notice, whole)]
    if new and (any(CAPTION.match(c.text) for c in whole.captions) or new[0].top < part.top):
        return None
    announced = any(CONTINUED.search(notice.text) for notice in notices)
    if not broken or (named_below and not announced):
        return None
    if any(_is_new_context(notice, whole, announced) for notice in notices):
        return None
    at_break = last.bottom > HIGHEST_END * earlier.page.height and part.top < LOWEST_START * page.height
    if not (announced or at_break or part.typography.sideways):
        return None
    repeated = repeated_rows(whole.table, part.table) > 0
    if not repeated and has_own_header(whole.table, part.table):
        return None
    return "said" if announced or repeated else "likely"


def _take_over(
    whole: PagePart,
    cells: list[Cell],
    page: PageLayout,
    part: PagePart,
    columns: Match,
    notices: list[tuple[PageLayout, PagePart]],
) -> None:
    assert whole.table and part.table
    for where, notice in notices:
        if CONTINUED.search(notice.text) or any(notice.text == c.text for c in whole.captions):
            where.set_aside.append(SetAside("repeated", _plain(notice.text), _box(where, notice)))
        else:
            whole.captions += (notice,)
            whole.boxes += (_box(where, notice),)
    repeated = repeated_rows(whole.table, part.table)
    if repeated:
        header = " ".join(cell.text for cell in part.table.cells if cell.row < repeated)
        page.set_aside.append(SetAside("repeated", _plain(header), page.box(part)))
    if len(columns.edges) > len(whole.column_edges):
        cells[:] = in_columns(cells, columns.earlier)
        whole.column_edges = columns.edges
    append_rows(cells, in_columns([cell for cell in part.table.cells if cell.row >= repeated], columns.later))
    whole.boxes += (page.box(part),)


def _plain(text: str) -> str:
    return text.replace(LINE_END_HYPHEN, "")
