"""Captions, and the unit lines that a table's numbers mean nothing without."""

from chunkwright.layout.geometry import grown, hull, touches, x_overlap, y_overlap
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.model.captions import BARE_LABEL, CAPTION, UNIT_LINE, is_table_caption

REACH = 4.0  # ems between a table and its caption
LONGEST_UNIT_LINE = 120  # characters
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
        under = following and _names_table(following[0]) and _is_near(table, following[0])
        heads_next = following and following[-1].table and not stand_below
        below = tuple(following[:1]) if under and not heads_next else ()
        above = _above(table, parts[max(0, at - 3) : at], tied, units_only=stand_below and bool(below))
        table.captions = above if any(map(_names_table, above)) else above + below
        tied.update(table.captions)
    page.parts = [part for part in parts if part not in tied]


def _stand_below(parts: list[PagePart], first: int, last: int) -> bool:
    """A caption between two tables goes the way that the page's first and last show."""
    over = next((part for part in parts[max(0, first - 3) : first][::-1] if _names_table(part)), None)
    under = next(filter(_names_table, parts[last + 1 : last + 2]), None)
    if over and under:
        return under.top - parts[last].bottom < parts[first].top - over.bottom
    return under is not None


def _above(
    table: PagePart, before: list[PagePart], tied: set[PagePart], units_only: bool
) -> tuple[PagePart, ...]:
    run: list[PagePart] = []
    for part in reversed(before):
        if part in tied or not part.typography.lines or not _is_near(part, run[0] if run else table, table):
            break
        run.insert(0, part)
        if _names_table(part) and not units_only:
            return tuple(run)
        if part.typography.lines > LONGEST_SUBTITLE or part.kind == "caption":
            break
    return tuple(
        part for part in run[-1:] if len(part.text) < LONGEST_UNIT_LINE and UNIT_LINE.match(part.text)
    )


def _names_table(part: PagePart) -> bool:
    label = CAPTION.match(part.text) if part.kind == "caption" else None
    return bool(label and (is_table_caption(part.text) or label[0].lower().startswith("exhibit")))


def _is_near(upper: PagePart, lower: PagePart, table: PagePart | None = None) -> bool:
    size = max(upper.typography.size, lower.typography.size)
    return -size < lower.top - upper.bottom < REACH * size and x_overlap(upper, table or lower) > 0
