"""Captions, and the unit lines that a table's figures mean nothing without."""

import re

from chunkwright.layout.geometry import grown, hull, touches, x_overlap, y_overlap
from chunkwright.layout.parts import PageLayout, Part
from chunkwright.layout.text import CAPTION

REACH = 4.0  # ems between a table and its caption
LONGEST_UNIT_LINE = 120  # characters
LONGEST_SUBTITLE = 2  # lines, between "Table 1" and the table
NEXT_LINE = 0.9  # ems
LONGEST_LABEL = 16  # characters
MOST_LABELS = 20  # a page with more is a list of figures
_BARE_LABEL = re.compile(
    r"(?i:table|fig(?:ure|\.)|chart|diagram|exhibit|[图表]) ?[A-Z]?[\dIVX][\d.\-–IVX]*[a-z]?:?"
)
UNIT_LINE = re.compile(
    r"[(（]?(?:金额|数量)?[单單]位 ?[:：]|.{0,40}[单單]位[:：] ?(?:人民币)?[百千万亿]*[元股吨人%]"
    r"|[(\[]?(?:(?:amounts?|dollars|figures|expressed|\$) )?in (?:[\w$€£]+ )?(?:thousand|million|billion)s?\b"
    r"|[(\[](?:unit|per ?cent|thousands|millions|%|unaudited)|units? ?:",
    re.IGNORECASE,
)


def join_caption_labels(parts: list[Part]) -> list[Part]:
    """A label such as "Figure 4" may stand in a box of its own, beside or above its wording."""
    labels = [p for p in parts if len(p.text) < LONGEST_LABEL and _BARE_LABEL.fullmatch(p.text)]
    for label in labels[:MOST_LABELS]:
        reach = grown(label, REACH * label.setting.size, NEXT_LINE * label.setting.size)
        near = [p for p in parts if p not in labels and p.setting.lines <= 4 and touches(p, reach)]
        beside = [p for p in near if p.x0 > label.x1 and y_overlap(p, label) > 0]
        under = [p for p in near if p.top > label.top and x_overlap(p, label) > 0]
        if wording := next(iter(beside + under), None):
            wording.x0, wording.top, wording.x1, wording.bottom = hull([label, wording])
            wording.kind, wording.text = "caption", f"{label.text} {wording.text}"
            parts = [part for part in parts if part is not label]
    return parts


def mark_captions(page: PageLayout) -> None:
    for part in page.parts:
        if part.kind == "paragraph" and CAPTION.match(part.text):
            part.kind = "caption"
    tables = [at for at, part in enumerate(page.parts) if part.table]
    tied: set[Part] = set()
    for at in tables:
        table = page.parts[at]
        table.captions = _above(table, page.parts[max(0, at - 3) : at], tied, _are_below(page.parts, tables))
        below = page.parts[at + 1] if at + 1 < len(page.parts) else None
        if below and not any(map(_names_table, table.captions)) and _names_table(below):
            following = page.parts[at + 2] if at + 2 < len(page.parts) else None
            its_own = following and following.table and not _are_below(page.parts, tables)
            if _is_near(table, below) and not its_own:
                table.captions += (below,)
        tied.update(table.captions)
    page.parts = [part for part in page.parts if part not in tied]


def _are_below(parts: list[Part], tables: list[int]) -> bool:
    """A caption between two tables goes the way that the page's first and last show."""
    first, last = tables[0], tables[-1]
    opens = any(map(_names_table, parts[max(0, first - 3) : first]))
    return not opens and any(map(_names_table, parts[last + 1 : last + 2]))


def _above(table: Part, before: list[Part], tied: set[Part], units_only: bool) -> tuple[Part, ...]:
    run: list[Part] = []
    for part in reversed(before):
        if part in tied or not part.setting.lines or not _is_near(part, run[0] if run else table, table):
            break
        run.insert(0, part)
        if _names_table(part) and not units_only:
            return tuple(run)
        if part.setting.lines > LONGEST_SUBTITLE or part.kind == "caption":
            break
    return tuple(
        part for part in run[-1:] if len(part.text) < LONGEST_UNIT_LINE and UNIT_LINE.match(part.text)
    )


def _names_table(part: Part) -> bool:
    label = CAPTION.match(part.text) if part.kind == "caption" else None
    return bool(label and (label["table"] or label["han_table"] or label[0].lower().startswith("exhibit")))


def _is_near(upper: Part, lower: Part, table: Part | None = None) -> bool:
    size = max(upper.setting.size, lower.setting.size)
    return -size < lower.top - upper.bottom < REACH * size and x_overlap(upper, table or lower) > 0
