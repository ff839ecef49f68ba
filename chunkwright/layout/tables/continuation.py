"""Tables that carry on over a page or column break."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from chunkwright.layout.geometry import x_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.tables.joining import (
    Match,
    append_rows,
    has_own_header,
    in_columns,
    matching_columns,
    repeated_rows,
)
from chunkwright.layout.text import LINE_END_HYPHEN
from chunkwright.model.blocks import Cell, SetAside, Table
from chunkwright.model.captions import CAPTION, UNIT_LINE

LOWEST_START = 0.3  # of the page's height; a table that starts lower was not pushed over by the break
HIGHEST_END = 0.6
LONGEST_NOTICE = 40  # characters
_CONTINUED = re.compile(
    r"\bcont(?:inued|['’]?d|\.)(?: (?:on|from) (?:the )?(?:next|previous|following) page)?\W*$"
    r"|\(continued\)|^\W*续|[（(]续[上前]?[表页]?[）)]|接[上下]页",
    re.IGNORECASE,
)


class _Open(NamedTuple):
    """A table that nothing has come after yet, with the place where it broke off."""

    whole: PagePart
    page: PageLayout
    last: PagePart


def join_continued_tables(pages: Sequence[PageLayout]) -> None:
    """Moves the rows of each continuation into the table that it continues."""
    growing: dict[PagePart, list[Cell]] = {}
    gone: set[PagePart] = set()
    unfinished: _Open | None = None
    between: list[tuple[PageLayout, PagePart]] = []
    for page in pages:
        for part in page.parts:
            if not part.table:
                if _is_notice(part) or (unfinished and page is not unfinished.page and _is_unit_line(part)):
                    between.append((page, part))
                elif part.kind not in ("footnote", "image"):
                    unfinished = None
                continue
            part.boxes = tuple(map(page.box, (part, *part.captions)))
            notices = [*between, *((page, caption) for caption in part.captions)]
            goes_on = unfinished and _continues(unfinished, page, part, [notice for _, notice in notices])
            if (
                unfinished
                and goes_on
                and (columns := matching_columns(unfinished.whole, part, goes_on == "said"))
            ):
                whole = unfinished.whole
                assert whole.table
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


def _is_notice(part: PagePart) -> bool:
    short = len(part.text) < LONGEST_NOTICE or part.kind == "caption"
    return short and _CONTINUED.search(part.text) is not None


def _is_unit_line(part: PagePart) -> bool:
    return len(part.text) < LONGEST_NOTICE and UNIT_LINE.match(part.text) is not None


def _is_new_caption(caption: PagePart, whole: PagePart) -> bool:
    """One that stands under the last part names the whole, unless that has a name already."""
    label = CAPTION.match(caption.text)
    if label is None or _CONTINUED.search(caption.text):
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
        broken = page.number == earlier.page.number + 1 and page.turns == earlier.page.turns
    named_below = any(caption.top > last.top and CAPTION.match(caption.text) for caption in last.captions)
    new = [notice for notice in notices if _is_new_caption(notice, whole)]
    if new and (any(CAPTION.match(c.text) for c in whole.captions) or new[0].top < part.top):
        return None
    announced = any(_CONTINUED.search(notice.text) for notice in notices)
    if not broken or (named_below and not announced):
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
        if _CONTINUED.search(notice.text) or any(notice.text == c.text for c in whole.captions):
            where.set_aside.append(SetAside("repeated", _plain(notice.text), where.box(notice)))
        else:
            whole.captions += (notice,)
            whole.boxes += (where.box(notice),)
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
