"""Tables with no empty row or column between them. In doubt they stay one: a false header is worse."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from chunkwright.ingest.sheets.rows import Merges, SheetRow, filled_columns
from chunkwright.ingest.sheets.wording import DATE, NOTE, is_labels, is_name, is_value
from chunkwright.ingest.sheets.worksheet import Area

_NEAR = 3  # rows that may stand over a header, or that make a table
_SAMPLED = 12  # rows that say what a column holds
_RARE = 100  # rows between two without a number, for the second to be taken for a header
# A whole cell of a joined row, other than a year. One search passes over most rows of a long sheet.
_HAS_NUMBER = re.compile(r"\0(?!(?:19|20)\d\d(?![^\0]))[^\w\0]{0,4}\d[^a-zA-Z\0\u4e00-\u9fff]*(?![^\0])")
# The whole of a cell that heads a column of numbers. "At cost" and 日期待定 are values in one.
_MEASURE = re.compile(
    r"(?:(?:(?:total|unit|net|gross|due|start|end) )?(?:amount|balance|budget|costs?|count|date|hours|prices?"
    r"|qty|quantity|rate|revenue|salary|sales|score|stock|total|units|value)"
    r"|[^按无未待见同]{0,2}(?:金额|余额|[数销产]量|[单总]价|人数|日期|收入|成本|工资|比例|预算))"
    r"(?: ?[(（].{1,12}[)）])?",
    re.IGNORECASE,
)
_SUM = re.compile(r"total|[小合总總] ?[计計]", re.IGNORECASE)
_IN_DATA = re.compile(r"<del>|\d\.\d")
_NEXT_PAGE = re.compile(r"\bpage \d|\bcont(?:inued|['’]?d)\b|第 ?\d+ ?页|续表|[(（]续", re.IGNORECASE)


def cut_at_headers(
    rows: list[SheetRow], merges: Merges, declared: Sequence[Area]
) -> Iterator[list[SheetRow]]:
    """Each table takes the titles and the upper tiers that stand over its header."""
    numeric = [bool(_HAS_NUMBER.search("\0" + row.joined)) for row in rows]
    tops, start, header, tried = {area.top for area in declared}, 0, None, -_RARE
    for at, row in enumerate(rows[:-1]):
        if header is None or len(row.columns) < 2:
            header = at if header is None and len(row.columns) > 1 else header
            continue
        if row.number not in tops:
            if numeric[at]:
                continue
            # Where rows without a number are usual, one more says nothing.
            is_odd = numeric[at + 1] and (at - tried > _RARE or row.columns != rows[tried].columns)
            tried = at if numeric[at + 1] else tried
            if not (is_odd or _is_set_like(row, rows[header], rows[at + 1 : at + 3])):
                continue
        top = at
        while (
            top > max(header + 1, at - _NEAR) and not numeric[top - 1] and _leads(rows[top - 1], row, merges)
        ):
            top -= 1
        above = [own for own in rows[max(header + 1, top - _SAMPLED) : top] if len(own.columns) > 1]
        below = rows[at + 1 : at + 1 + _SAMPLED]
        # A table that begins with a band has more of them, which are no titles.
        titled = (
            top < at
            and header > start
            and len(rows[header + 1].columns) > 1
            and row.bold == rows[header].bold
        )
        # A header that is printed again goes on with its table, unless a new title stands over it.
        is_repeated = row.joined.lower() in [
            own.joined.lower() for own in rows[header : min(top, header + _NEAR)]
        ]
        if above and (
            _is_declared(row, declared)
            or (top < at if is_repeated else _is_header(row, rows[header], above, below, titled))
        ):
            yield rows[start:top]
            start, header, tried = top, at, -_RARE
    yield rows[start:] if start else rows


def _is_set_like(row: SheetRow, header: SheetRow, data: Sequence[SheetRow]) -> bool:
    if row.bold and header.bold:
        return not any(own.bold for own in data)
    return row.look == header.look and all(own.look != row.look for own in data)


def _leads(row: SheetRow, header: SheetRow, merges: Merges) -> bool:
    if len(row.columns) == 1:
        return not (NOTE.match(row.joined) or _NEXT_PAGE.search(row.joined))
    is_merged = any(merges.get((row.number, column), (0, 0))[1] > column for column in row.columns)
    return is_merged and (row.bold, row.look) == (header.bold, header.look)


def _is_declared(row: SheetRow, declared: Sequence[Area]) -> bool:
    """Not where the rows of another table run on beside it."""
    own = [area for area in declared if area.top == row.number]
    beside = (text for column, text in row.cells.items() if not any(a.holds(row.number, column) for a in own))
    passed = any(area.top < row.number <= area.bottom for area in declared)
    return bool(own) and not passed and not any(map(is_value, beside))


def _is_header(
    row: SheetRow, header: SheetRow, above: Sequence[SheetRow], below: Sequence[SheetRow], titled: bool
) -> bool:
    """Words among numbers are not enough, nor is bold. `titled` is whether both tables would have a title."""
    cells, texts = row.cells, row.texts
    years = [int(text) for text in texts if text.isdecimal()]
    if (
        not all(map(is_name, texts))
        or any(
            own.cells.get(column) == text for own in (above[-1], below[0]) for column, text in cells.items()
        )
        or len(years) == 1
        or any(abs(first - second) != 1 for first, second in pairwise(years))
        or texts[1:] == header.texts[1:]
        or _SUM.search(texts[0])
        or _IN_DATA.search(row.joined)
        or len(below[0].columns) < 2
    ):
        return False
    below = [below[0], *takewhile(lambda own: not is_labels(own) or is_labels(below[0]), below[1:])]
    if set(filled_columns(below[:_NEAR])[1:]) - cells.keys():
        return False
    before, after, last = _kinds(above), _kinds(below), filled_columns([header, *above])[-1]
    named = [text for column, text in cells.items() if after.get(column, "words") != "words"]
    is_styled = _is_set_like(row, header, [*above[-2:], *below[:2]])
    is_narrower = all(own.columns[-1] > row.columns[-1] for own in above)
    is_wider = all(own.columns[-1] > last for own in below[:2])
    is_changed = any(after.get(column, kind) != kind for column, kind in before.items())
    is_reshaped = len(below) > 1 and (is_wider or is_changed)
    if not named or len(set(named)) < len(named):
        return is_styled and (is_reshaped or is_narrower or titled)
    is_full = is_wider and len(above) > 1 and all(own.columns == header.columns for own in above)
    if not (is_styled or is_full or any(before.get(column, "words") != "words" for column in cells)):
        return False  # it is like the rows above, which may be the tiers of one deep header
    return (
        is_reshaped
        or any(map(_MEASURE.fullmatch, named))
        or ((is_styled or titled) and (len({*named} - {texts[0]}) > 1 or is_narrower))
    )


def _kinds(rows: Sequence[SheetRow]) -> dict[int, str]:
    """Of the columns that hold only one."""
    found: dict[int, set[str]] = {}
    for column, text in (cell for row in rows for cell in row.cells.items()):
        if is_value(text) or text.isdecimal():
            found.setdefault(column, set()).add("dates" if DATE.match(text) else "numbers")
        elif is_name(text):
            found.setdefault(column, set()).add("words")
    return {column: kinds.pop() for column, kinds in found.items() if len(kinds) == 1}


def touching_edges(rows: Sequence[SheetRow], declared: Sequence[Area]) -> Iterator[int]:
    """The columns in which a table begins right beside another."""
    if len(rows) < 2:
        return
    own = [area for area in declared if area.top <= rows[-1].number and area.bottom >= rows[0].number]
    if any(area.right < other.left for area in own for other in own):
        first, *_, last = filled_columns(rows)
        yield from (end for area in own for end in (area.left, area.right + 1) if first < end <= last)
    names, columns = rows[0].texts, rows[0].columns
    width = len(set(names))
    if 1 < width < len(names) and names == names[:width] * (len(names) // width) and is_labels(rows[0]):
        # In one table, such as of matches, the same names come up on both sides.
        keys = [{row.cells.get(column, "-") for row in rows[1:_SAMPLED]} for column in columns[::width]]
        if columns[0] <= rows[1].columns[0] and not any(map(is_name, keys[0] & keys[1])):
            yield from columns[width::width]
    elif (edge := rows[-1].columns[0]) in columns[2:-1] and is_labels(rows[0]) and _runs_on(rows, edge):
        yield edge


def _runs_on(rows: Sequence[SheetRow], edge: int) -> bool:
    """Whether the right goes on alone. So do a table's totals and its last group, but for fewer rows."""
    alone = [row for row in rows if row.columns[0] >= edge]
    beside, kinds = rows[1 : -len(alone)], _kinds(rows[1:_SAMPLED])
    return (
        min(len(alone), len(beside)) >= _NEAR
        and alone[0].number > beside[-1].number
        and kinds.get(edge) == "words" != kinds.get(edge - 1, "words")
        and not any(_SUM.search(row.joined) for row in alone)
    )
