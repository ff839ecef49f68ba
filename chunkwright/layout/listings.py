"""Code: runs of lines in a monospaced font, which keep their breaks and their indents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise
from operator import attrgetter
from statistics import median
from textwrap import indent

from chunkwright.layout.content import PageContent
from chunkwright.layout.geometry import Rect, grown, height, holds_centre, hull, width
from chunkwright.layout.lines import TextLine, joined, rows_of
from chunkwright.layout.parts import EDGE, PagePart, Typography
from chunkwright.model.han import FIRST_CJK

CODE_FONT = re.compile(
    r"(?i)mono(?!type)|monl|courier|consol|menlo|monaco|code(?!c)|typewriter|^(?:cm|cmi|cmsl|sf|ec|t1?x)tt"
)
# In ems. The Latin letters of Chinese fonts are half an em wide, and are no sign of code.
NARROWEST_ADVANCE, WIDEST_ADVANCE = 0.51, 0.62
SAME_ADVANCE = 0.012
WIDEST_BREAK = 4.5  # between baselines, over two empty lines
WIDEST_PITCH = 2.0
TEXT_PITCH = 1.35
NUMBER_REACH = 4.0
MARGIN = 0.07  # of the page's height
SAMPLE = 5  # words, to tell a font without a telling name by
CODED = 0.4  # the share of lines with signs of code
RUNNING_WORDS = 7
MOST_COLUMNS = 24  # by which the rest of a listing may be indented on the next page
OFF_GRID = 0.15  # of a character

_SIGN_OF_CODE = re.compile(
    r"[{}]|[)\]];$|\w[(\[](?!s\))|\S ?(?:[-+:=!<>]?=|->) ?[^\s=]|^(?:#|//|/\*|\$ |>>>|</?\w)|[a-z]_[a-z]"
    r"|^(?:- )?\"?[a-z][\w.-]*\"?:(?: \S+)?$| --?[a-z]|^(?:import|def|return|SELECT|FROM|WHERE) "
)
_RUNNING = re.compile(rf"(?:[A-Za-z][a-z'’-]*[,.;:]? ){{{RUNNING_WORDS}}}|[{FIRST_CJK}-\uffff]{{15}}")
_ADDRESS = re.compile(r"https?://|www\.|\S+@\S+\.[a-z]+(?:,? +\S+@|$)")
_LETTERS = re.compile("[A-Za-z]{3,}")

Rows = list[TextLine]


def find_listings(
    lines: list[TextLine], free: list[TextLine], tables: list[PagePart], page: PageContent
) -> tuple[list[PagePart], list[PagePart], list[TextLine], list[TextLine]]:
    """The listings, the tables and the free lines that are left, and the listings' line numbers."""
    fonts = _monospaced_fonts(lines)
    if not fonts:
        return [], tables, free, []
    typed = {line for line in lines if _is_typed(line, fonts)}
    # Where no running text is set otherwise, the font may be only a typewriter's.
    has_body = any(
        line not in typed and EDGE < line.top / page.height < 1 - EDGE and _RUNNING.search(line.text)
        for line in lines
    )
    runs = _runs(lines, typed, page)
    coded = {line for run in runs if _has_signs(_rows(run)) for line in run}
    output: set[TextLine] = set()
    for table in [table for table in tables if not _has_columns_ruled(table, page.rules)]:
        held = [line for line in lines if holds_centre(table, line)]
        if has_body and typed.issuperset(held) and _is_output(table, held, runs, page.rules):
            output.update(held)
            coded.update(held)
        if coded.intersection(held) and all(line in coded or line.text.isdigit() for line in held):
            tables, free = [other for other in tables if other is not table], [*{*free, *held}]

    listings, taken, numbers = [], set[TextLine](), []
    for run in _runs(lines, typed.intersection(free), page):
        own = _line_numbers(run, free)
        rows = _rows([line for line in run if line not in own])
        if len(rows) < 2 or _ADDRESS.match(rows[0].text):
            continue
        if output.intersection(run) or sum([_has_signs(rows), has_body, not _is_prose(rows)]) > 1:
            listings.append(_listing(rows))
            taken.update(run, own)
            numbers += own
    rest = sorted((line for line in free if line not in taken), key=attrgetter("baseline", "x0"))
    return listings, tables, rest, numbers


def _monospaced_fonts(lines: list[TextLine]) -> set[str]:
    by_font: dict[str, list[TextLine]] = defaultdict(list)
    for line in lines:
        by_font[line.style.font].append(line)
    return {font for font, own in by_font.items() if is_named_for_code(font) or _advances_evenly(font, own)}


@lru_cache(maxsize=1024)
def is_named_for_code(font: str) -> bool:
    return CODE_FONT.search(font) is not None


def _advances_evenly(font: str, lines: list[TextLine]) -> bool:
    words = (
        w
        for line in lines[: 2 * SAMPLE]
        for w in line.words
        if w.style.font == font and _LETTERS.match(w.text)
    )
    advances: dict[str, float] = {}
    for word in islice(words, 3 * SAMPLE):
        advances[word.text] = advance = width(word) / len(word.text) / word.size
        if not NARROWEST_ADVANCE < advance < WIDEST_ADVANCE:
            return False
    return len(advances) >= SAMPLE and max(advances.values()) - min(advances.values()) < SAME_ADVANCE


def _is_typed(line: TextLine, fonts: set[str]) -> bool:
    """Chinese in a comment or a string is set in a font of its own."""
    latin = [word for word in line.words if word.text < FIRST_CJK or word.style.font in fonts]
    return (
        line.words[0] in latin[:1]
        and all(word.style.font in fonts or is_named_for_code(word.style.font) for word in latin)
        and not any(word.struck for word in line.words)
    )


def _runs(lines: list[TextLine], typed: set[TextLine], page: PageContent) -> list[list[TextLine]]:
    """Drawn one after another, which keeps them within their column."""
    runs: list[list[TextLine]] = [[]]
    for line in sorted(lines, key=attrgetter("order")):
        if line in typed:
            if runs[-1] and not _follows(runs[-1][-1], line, page.height):
                runs.append([])
            runs[-1].append(line)
        elif not line.text.isdigit():
            runs.append([])
    return [run for run in runs if run]


def _follows(last: TextLine, line: TextLine, page_height: float) -> bool:
    """A printout's header and footer are in its own font, and only a gap parts them from it."""
    at_edge = last.top < MARGIN * page_height or line.bottom > (1 - MARGIN) * page_height
    reach = (WIDEST_PITCH if at_edge else WIDEST_BREAK) * line.size
    same_size = line.size == last.size or line.text.isdigit() or last.text.isdigit()
    return same_size and -line.size / 2 < line.baseline - last.baseline < reach


def _rows(run: list[TextLine]) -> Rows:
    return list(map(joined, rows_of(run)))


def _has_signs(rows: Rows) -> bool:
    return sum(bool(_SIGN_OF_CODE.search(row.text)) for row in rows) > CODED * len(rows)


def _is_prose(rows: Rows) -> bool:
    """Such as a quoted letter, or the figures of a table that was not found."""
    worded = [row for row in rows if any(map(str.isalpha, row.text))]
    return 2 * sum(bool(_RUNNING.search(row.text)) for row in worded) >= len(worded)


def _has_columns_ruled(table: PagePart, rules: list[Rect]) -> bool:
    inner = grown(table, -width(table) / 8, 0)  # inside a frame, and the rule after line numbers
    return any(height(rule) > width(rule) and holds_centre(inner, rule) for rule in rules)


def _is_output(part: PagePart, lines: list[TextLine], runs: list[list[TextLine]], rules: list[Rect]) -> bool:
    """A program's: its columns stand one space apart, or it has no header and a command stands with it."""
    inner = grown(part, 0, -lines[0].size)  # inside a frame
    if not part.table or any(width(rule) > height(rule) and holds_centre(inner, rule) for rule in rules):
        return False
    around = (line for run in runs if lines[0] in run for line in run if line not in lines)
    if not part.table.header_rows and any(_SIGN_OF_CODE.search(line.text) for line in around):
        return True
    tiers = rows_of(lines)[max(0, part.table.header_rows - 1) :]  # higher headings do span columns
    return any(line.x0 < x < line.x1 for row in tiers for line in row for x in part.column_edges[1:-1])


def _line_numbers(run: list[TextLine], free: list[TextLine]) -> list[TextLine]:
    """They count up beside it, and stand apart from it."""
    code = [line for line in run if not line.text.isdecimal()]
    if not code:
        return []
    box, size = hull(code), code[0].size
    margin = Rect(box.x0 - NUMBER_REACH * size, box.top, box.x0, box.bottom)
    found = sorted((n for n in free if holds_centre(margin, n) and n.text.isdecimal()), key=attrgetter("top"))
    counts = len(found) > 1 and all(int(b.text) == int(a.text) + 1 for a, b in pairwise(found))
    return found if counts else []


def _listing(rows: Rows) -> PagePart:
    box, first = hull(rows), rows[0]
    latin = [word for row in rows for word in row.words if word.text < FIRST_CJK] or first.words
    advance = median(width(word) / len(word.text) for word in latin)
    steps = [lower.baseline - upper.baseline for upper, lower in pairwise(rows)]
    pitch = min(steps) if min(steps) < WIDEST_PITCH * first.size else TEXT_PITCH * first.size
    text = "".join(
        "\n" * max(bool(step), round(step / pitch)) + _spelled(row, box.x0, advance)
        for step, row in zip([0.0, *steps], rows, strict=True)
    )
    typography = Typography(first.size, first.style, lines=len(rows), advance=advance)
    return PagePart(*box, "code", text, typography, first.order)


def _spelled(row: TextLine, left: float, advance: float) -> str:
    ends = [left, *(word.x1 for word in row.words)]
    return "".join(
        " " * round((word.x0 - end) / advance) + word.text for word, end in zip(row.words, ends, strict=False)
    )


def carries_on(listing: PagePart, part: PagePart) -> bool:
    """Over a break, where either side may have only one line, and so be no listing by itself."""
    return (
        "code" in (listing.kind, part.kind)
        and all(
            p.typography.advance or (p.typography.lines == 1 and p.kind != "heading") for p in (listing, part)
        )
        and listing.typography.size == part.typography.size
        and (listing.kind == part.kind or listing.typography.style.font == part.typography.style.font)
    )


def aligned(parts: Sequence[PagePart]) -> list[str]:
    """Each part's lines, indented as they stand to those of the others."""
    advance = next(part.typography.advance for part in parts if part.kind == "code")
    shifts = [(part.x0 - parts[0].x0) / advance for part in parts]
    # Another column or margin is seldom a whole number of characters away.
    columns = [round(s) if abs(s - round(s)) < OFF_GRID and abs(s) < MOST_COLUMNS else 0 for s in shifts]
    return [
        indent(part.text, " " * (column - min(columns))) for part, column in zip(parts, columns, strict=True)
    ]
