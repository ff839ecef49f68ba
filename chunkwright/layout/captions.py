"""Captions, and the units and periods that a table's numbers mean nothing without."""

from collections.abc import Sequence
from itertools import takewhile

from chunkwright.layout.geometry import grown, hull, touches, x_overlap, y_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.blocks import Box
from chunkwright.model.captions import BARE_LABEL, CAPTION, is_context_line, is_table_caption, is_unit_line
from chunkwright.model.numbering import heading_label
from chunkwright.model.table_headers import is_amount, split_off_context, with_true_header

REACH = 4.0  # ems between a table and its caption
MOST_LINES_ABOVE = 6  # a caption, its subtitle, the preparer, the period and the unit
MOST_PASSED = 2  # other parts, between a unit line and its table
CLOSE_UNDER = 1.5  # ems between a table and a unit line under it
LONGEST_SUBTITLE = 2  # lines, between "Table 1" and the table
SMALL = 0.95  # of the body's size
NEXT_LINE = 0.9  # ems
LONGEST_LABEL = 16  # characters
MOST_LABELS = 20  # a page with more is a list of figures


def join_caption_labels(parts: list[PagePart]) -> list[PagePart]:
    """A label such as "Figure 4" may stand in a box of its own, beside or above its wording."""
    labels = [p for p in parts if len(p.text) < LONGEST_LABEL and BARE_LABEL.fullmatch(p.text)]
    for label in labels[:MOST_LABELS]:
        reach = grown(label, REACH * label.typography.size, NEXT_LINE * label.typography.size)
        near = [p for p in parts if p not in labels and p.typography.lines <= 4 and touches(p, reach)]
        beside = [p for p in near if p.x0 > label.x1 and y_overlap(p, label) > 0]
        under = [p for p in near if p.top > label.top and x_overlap(p, label) > 0]
        if wording := next(iter(beside + under), None):
            wording.x0, wording.top, wording.x1, wording.bottom = hull([label, wording])
            wording.kind, wording.text = "caption", f"{label.text} {wording.text}"
            parts = [part for part in parts if part is not label]
    return parts


def mark_captions(page: PageLayout, body_size: float) -> None:
    pictures = [part for part in page.parts if part.kind in ("image", "figure")][:MOST_LABELS]
    for part in page.parts:
        if part.kind == "paragraph" and (
            CAPTION.match(part.text) or any(_describes(part, picture, body_size) for picture in pictures)
        ):
            part.kind = "caption"
    _tie_to_tables(page)


def _describes(part: PagePart, picture: PagePart, body_size: float) -> bool:
    """A few lines close under a picture and no wider, in small type or centred."""
    typography, size = part.typography, part.typography.size
    if typography.lines > 3 or size > body_size or (typography.style.bold and size == body_size):
        return False
    under = -size < part.top - picture.bottom < 1.5 * size
    within = picture.x0 - size < part.x0 and part.x1 < picture.x1 + size
    centred = abs(part.x0 + part.x1 - picture.x0 - picture.x1) < 2 * size < part.x0 - picture.x0
    return under and within and (size < SMALL * body_size or centred)


def _tie_to_tables(page: PageLayout) -> None:
    parts = page.parts
    tables = [at for at, part in enumerate(parts) if part.table]
    stand_below = bool(tables) and _stand_below(parts, tables[0], tables[-1])
    tied: set[PagePart] = set()
    for at in tables:
        table, following = parts[at], parts[at + 1 : at + 3]
        under = following and names_table(following[0]) and _is_near(table, following[0])
        heads_next = following and following[-1].table and not stand_below
        below = tuple(following[:1]) if under and not heads_next else ()
        before = list(
            takewhile(lambda part: part not in tied, parts[max(0, at - MOST_LINES_ABOVE) : at][::-1])
        )
        above = lines_above(table, before[::-1], context_only=stand_below and bool(below))
        above += _lift_context(table, page)
        table.captions = above if any(map(names_table, above)) else above + below
        tied.update(table.captions)
    for at in tables:
        table = parts[at]
        if not any(is_unit_line(caption.text) for caption in table.captions):
            free = [part for part in parts if part not in tied]
            table.captions += (
                _unit_over(table, free) or _unit_under(table, free) or _running_unit(table, page)
            )
            tied.update(table.captions)
    page.parts = [part for part in parts if part not in tied]


def _lift_context(part: PagePart, page: PageLayout) -> tuple[PagePart, ...]:
    """A unit line that was read as the table's first row becomes a line above it."""
    assert part.table
    cells, table = split_off_context(part.table)
    part.table = with_true_header(table)
    return tuple(_line_at(part, cell.text, cell.box or page.box(part)) for cell in cells)


def _unit_over(table: PagePart, parts: list[PagePart]) -> tuple[PagePart, ...]:
    """A unit line at the right margin may be read out of turn, or stand clear of a narrow table."""
    over = [part for part in parts if part is not table and part.top < table.top]
    line = max(over, key=lambda part: part.bottom, default=None)
    if line is None or not is_unit_line(line.text):
        return ()
    rivals = [part for part in parts if part.top > line.top and x_overlap(part, line) > 0]
    first = min(rivals, key=lambda part: part.top, default=table)
    close = table.top - line.bottom < REACH * line.typography.size
    return (line,) if close and (first is table or first.top > table.bottom) else ()


def _unit_under(table: PagePart, parts: list[PagePart]) -> tuple[PagePart, ...]:
    line = next(iter(parts[parts.index(table) + 1 :]), None)
    if line is None or not is_unit_line(line.text) or not _is_near(table, line):
        return ()
    return (line,) if line.top - table.bottom < CLOSE_UNDER * line.typography.size else ()


def _running_unit(table: PagePart, page: PageLayout) -> tuple[PagePart, ...]:
    """A unit that heads every page looks like furniture. It goes to the page's first table of amounts."""
    assert table.table
    for aside in page.set_aside:
        if aside.reason == "header" and aside.box and is_unit_line(aside.text):
            if not any(is_amount(cell.text) for cell in table.table.cells):
                break
            page.set_aside.remove(aside)
            return (_line_at(table, aside.text, aside.box),)
    return ()


def _line_at(table: PagePart, text: str, box: Box) -> PagePart:
    return PagePart(table.x0, table.top, table.x1, table.top, "caption", text, boxes=(box,))


def _stand_below(parts: list[PagePart], first: int, last: int) -> bool:
    """A caption between two tables goes the way that the page's first and last show."""
    over = next((part for part in parts[max(0, first - 3) : first][::-1] if names_table(part)), None)
    under = next(filter(names_table, parts[last + 1 : last + 2]), None)
    if over and under:
        return under.top - parts[last].bottom < parts[first].top - over.bottom
    return under is not None


def lines_above(
    table: PagePart, before: Sequence[PagePart], context_only: bool = False
) -> tuple[PagePart, ...]:
    """A caption with all that stands under it, or else the lines of context alone."""
    run: list[PagePart] = []
    passed = 0
    for part in reversed(before):
        if not part.typography.lines or not _is_near(part, run[0] if run else table, table):
            break
        run.insert(0, part)
        if names_table(part) and not context_only:
            return tuple(run)
        if not is_context_line(part.text):
            passed += 1
            if part.typography.lines > LONGEST_SUBTITLE or part.kind == "caption" or passed > MOST_PASSED:
                break
    context: list[PagePart] = []
    adjacent = True
    for part in reversed(run):
        # Further up, a date may be anything's, but a unit is still the table's.
        if is_context_line(part.text) and (adjacent or is_unit_line(part.text)):
            context.insert(0, part)
            adjacent = True
        elif heading_label(part.text) or any(is_unit_line(line.text) for line in context):
            break
        else:
            adjacent = False
    return tuple(context)


def names_table(part: PagePart) -> bool:
    label = CAPTION.match(part.text) if part.kind == "caption" else None
    return bool(label and (is_table_caption(part.text) or label[0].lower().startswith("exhibit")))


def _is_near(upper: PagePart, lower: PagePart, table: PagePart | None = None) -> bool:
    size = max(upper.typography.size, lower.typography.size)
    beside = table is not None and lower is not table and y_overlap(upper, lower) > 0
    close = beside or -size < lower.top - upper.bottom < REACH * size
    return close and x_overlap(upper, table or lower) > 0
