"""What stands at a page break beside a table: notices, running lines, and a caption that was left behind."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from chunkwright.layout.captions import MOST_LINES_ABOVE, lines_above, names_table
from chunkwright.layout.parts import EDGE, PageLayout, PagePart
from chunkwright.model.captions import is_context_line, is_unit_line

LOWEST_START = 0.3  # of the page's height; a table that starts lower was not pushed over by the break
HIGHEST_END = 0.6
LONGEST_NOTICE = 40  # characters
CONTINUED = re.compile(
    r"\bcont(?:inued|['’]?d|\.)(?: (?:on|from) (?:the )?(?:next|previous|following) page)?\W*$"
    r"|\(continued\)|^\W*续|[（(]续[上前]?[表页]?[）)]|接[上下]页",
    re.IGNORECASE,
)


def is_notice(part: PagePart) -> bool:
    short = len(part.text) < LONGEST_NOTICE or part.kind == "caption"
    return short and CONTINUED.search(part.text) is not None


def follows(earlier: PageLayout, page: PageLayout) -> bool:
    return page.number == earlier.number + 1 and page.turns == earlier.turns


def running_lines(pages: Sequence[PageLayout]) -> set[PagePart]:
    """Lines at the edge, such as a standard's number, that recur too seldom to have been set aside."""
    lines = [
        part
        for page in pages
        for part in page.parts
        if part.typography.lines == 1
        and part.kind == "paragraph"
        and not EDGE * page.height < part.top < (1 - EDGE) * page.height
        and not (is_context_line(part.text) or is_notice(part))
    ]
    furniture = {a.text for page in pages for a in page.set_aside if a.reason in ("header", "footer")}
    # A title may recur too, but seldom holds a number.
    numbered = Counter(line.text for line in lines if any(map(str.isdigit, line.text)))
    return {line for line in lines if line.text in furniture or numbered[line.text] > 1}


def flow(page: PageLayout, running: set[PagePart]) -> list[PagePart]:
    """The parts that end a table, or keep it from its caption, by standing between."""
    return [part for part in page.parts if part.kind not in ("footnote", "image") and part not in running]


def tie_captions_over_breaks(pages: Sequence[PageLayout], running: set[PagePart]) -> None:
    """Gives a table that opens a page the caption and context that end the one before."""
    for earlier, page in pairwise(pages):
        table = next(iter(flow(page, running)), None)
        if not (table and table.table and table.top < LOWEST_START * page.height and follows(earlier, page)):
            continue
        foot = flow(earlier, running)[-MOST_LINES_ABOVE:]
        if not foot or any(map(names_table, table.captions)) or not _is_waiting(foot[-1], earlier):
            continue
        left = lines_above(replace(table, top=foot[-1].bottom, x0=0, x1=earlier.width), foot)
        earlier.parts = [part for part in earlier.parts if part not in left]
        for part in left:
            part.boxes = (earlier.box(part),)
            part.top -= earlier.height  # so that it counts as standing above the table
        table.captions = left + table.captions


def _is_waiting(last: PagePart, page: PageLayout) -> bool:
    """A caption with a picture under it has found its table."""
    pictured = any(p.kind == "image" and last.top < p.top < (1 - EDGE) * page.height for p in page.parts)
    low = last.bottom > HIGHEST_END * page.height
    return (low or is_unit_line(last.text)) and not pictured and not is_notice(last)
