"""Tables in plain text, whose columns are set apart by spaces, tabs or bars."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise, takewhile
from typing import NamedTuple

from chunkwright.layout.text import LINE_END_HYPHEN, join_lines, starts_item
from chunkwright.model.blocks import Block, Cell, Table
from chunkwright.model.captions import is_table_caption
from chunkwright.model.han import CJK_CHARACTER, HAN_RANGE
from chunkwright.model.numbering import heading_label

_BAR, _WORD = re.compile("[|│┃║｜]"), re.compile(r"\S+")
_BETWEEN_BARS = re.compile(r"[^|│┃║｜]+|(?<=\|)(?=\|)")
_SEPARATOR = re.compile(rf"\S(?:\s\s|[\t\u3000])|{_BAR.pattern}")
_RULE = re.compile(r"(?=.*[-=_─━═—]{2})[-=_+:|｜—\s\u2500-\u257f]+")
# Neither the two spaces after a sentence, nor those after a currency's sign or within 姓　名, end a cell.
_CELL = re.compile(
    rf"[{HAN_RANGE}]\u3000[{HAN_RANGE}](?!\S)"
    r"|(?:[$€£¥] +)?\S+(?:(?: |(?<=[A-Za-z]{3}[.?!])  (?=[A-Z]))\S+)*"
)
_FIGURE = re.compile(r"(?!(?:19|20)\d\d[AEF]?$|\d+(?:年度?|月|季度)$)[-+−(\[<>~$€£¥￥ ]*\.?\d")
_CODE = re.compile(
    r"[;{}\\]$|\s(?:[-+:]?=|//|/\*)\s|^\s*(?:[#*>] |-- |#[a-z]|//|/\*)|\*/$|\S\s+# \w+ |-->|<--|\+--"
)
_PUNCTUATED = re.compile(r"[:：。;；!！]|[,，]$")
_EXPLAINS = re.compile(r"(?i)description|meaning|definition|value|purpose|role|notes?|说明|含义|内容|备注")
_LONGEST_LINE, _LONGEST_HEADING, _TAB = 2000, 40, 8  # columns
_MOST_HEADER_ROWS, _MOST_LINES_BETWEEN = 3, 4


class _Span(NamedTuple):
    left: int
    right: int
    text: str


Rows = dict[int, list[_Span]]  # by their lines' numbers
Grid = list[list[str]]


def text_width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(CJK_CHARACTER.findall(line))


def text_tables(lines: Sequence[str]) -> Iterator[tuple[range, Block]]:
    """Each with the lines that it takes."""
    end = 0
    for start in (at for at, line in enumerate(lines) if at >= end and _SEPARATOR.search(line)):
        if not (rows := _run(lines, start)):
            continue
        if start > end and _lines_up(lines[start - 1], rows[start]):
            rows = {start - 1: _cells(lines[start - 1])} | rows
        end = max(rows) + 1
        for first in list(rows)[:_MOST_HEADER_ROWS]:  # what opens the run may be a line about the table
            if block := _table(lines, {at: spans for at, spans in rows.items() if at >= first}):
                yield range(first - _is_rule(lines, first - 1), end + _is_rule(lines, end)), block
                break


def _is_rule(lines: Sequence[str], at: int) -> bool:
    return 0 <= at < len(lines) and bool(_RULE.fullmatch(lines[at]))


def _has_figure(spans: list[_Span]) -> bool:
    return any(_FIGURE.match(span.text.strip()) for span in spans)


def _spans(pattern: re.Pattern[str], line: str, indent: int = 0) -> list[_Span]:
    found = ((indent + text_width(line[: each.start()]), each[0]) for each in pattern.finditer(line))
    return [_Span(left, left + text_width(text), text) for left, text in found]


def _cells(line: str) -> list[_Span]:
    if len(line) > _LONGEST_LINE or _RULE.fullmatch(line):
        return []
    if _BAR.search(text := line.strip()):
        return _spans(_BETWEEN_BARS, text, len(line) - len(text))
    spread = reduce(
        lambda left, right: left + "\t" * (_TAB - text_width(left) % _TAB) + right, line.split("\t")
    )
    spans = _spans(_CELL, spread)
    is_item = len(spans) == 2 and not _has_figure(spans[1:])
    if is_item and (starts_item(text) or heading_label(text) or is_table_caption(text)):
        return [_Span(spans[0].left, spans[1].right, text)]
    return spans


def _lines_up(line: str, row: list[_Span]) -> bool:
    """Whether it is a row like that one, in which full cells leave only single spaces."""
    words = _spans(_WORD, line[:_LONGEST_LINE])
    edges = {edge for word in words for edge in word[:2]}
    if not all(edges.intersection(span[:2]) for span in row) or line.endswith((".", ":")):
        return False
    return len(row) > 2 or (len(row) == 2 and words[-1].right == row[-1].right)


def _run(lines: Sequence[str], start: int) -> Rows:
    """Lines of several cells, with the bands and wrapped cells among them."""
    rows, waiting, last, edges = Rows(), Rows(), start, set[int]()
    for at in range(start, len(lines)):
        spans = _cells(lines[at])
        if at - last > _MOST_LINES_BETWEEN or (not rows and len(spans) < 2):
            break
        if len(spans) > 1:
            own, is_after_figures = (
                {x for span in spans[1:] for x in span[:2]},
                len(rows) > 1 and _has_figure(rows[last]),
            )
            is_header = not _has_figure(spans) and (_is_rule(lines, at + 1) or is_after_figures)
            if not all(lines[last:at]) and (is_header or not own & edges):
                break
            rows |= waiting | {at: spans}
            waiting, last, models = {}, at, (rows[start], spans)
            edges |= own
        elif (
            spans
            and at == last + 1
            and (spans[0].left in edges or any(_lines_up(lines[at], row) for row in models))
        ):
            rows[last := at] = spans
        elif spans and spans[0].right >= max(edges) - 1:
            break
        elif spans:
            waiting[at] = spans
    return rows


def _table(lines: Sequence[str], rows: Rows) -> Block | None:
    numbers, own = list(rows), [lines[at] for at in rows]
    if len(rows) < 2 or 3 * sum(bool(_CODE.search(line)) for line in own) > len(rows):
        return None
    rules = [at for at in range(numbers[0], numbers[-1]) if _is_rule(lines, at)]
    depth = sum(at < rules[0] for at in rows) if rules else 0
    is_ruled = 0 < depth <= min(_MOST_HEADER_ROWS, len(rows) - depth + 1)
    is_ruled &= depth == 1 or not any(_has_figure(rows[at]) for at in numbers[:depth])  # or a sum follows
    is_barred, grid = all(map(_BAR.search, own)), _by_tabs(own)
    spans = list(rows.values()) if is_barred or grid else _at_narrow_gutters(list(rows.values()))
    if len(spans[0]) < 2 or (depth > 1 and own[0].endswith(tuple(":：.。"))):
        return None
    columns, is_aligned = [], True
    if not grid:
        columns = _columns(spans, lines[rules[0]] if is_ruled else "")
        grid = [_placed(row, columns) for row in spans]
        body = [span for row in spans[1:] if len(row) > 1 for span in row]
        is_aligned = is_barred or not any(
            before.right >= after.left
            or any(span.left < before.right and span.right > after.left for span in body)
            for before, after in pairwise(columns)
        )
        if not is_aligned and 4 * sum(len(row) == len(columns) for row in spans) < 3 * len(spans):
            return None
    grid = [[" ".join(text.split()) for text in row] for row in grid]
    if not is_ruled:
        depth = 1 + (len(spans[0]) < len(spans[1]) and not _has_figure(spans[1]) and len(grid) > 3)
    if not _is_headed(grid, depth, is_ruled, is_aligned):
        return None
    kept = _join_wrapped(grid, numbers, depth, is_boxed=is_barred and len(rules) > 1)
    cells = [
        Cell(at, column, text) for at, row in enumerate(kept) for column, text in enumerate(grid[row]) if text
    ]
    cells = [_reaching(cell, grid, spans, columns) if cell.row < depth - 1 else cell for cell in cells]
    table, anchors = Table(tuple(cells), depth), array("L", (numbers[row] + 1 for row in kept))
    return Block("table", "", anchor=f"line {anchors[0]}", table=table, row_numbers=anchors)


def _reaching(cell: Cell, grid: Grid, spans: list[list[_Span]], columns: list[_Span]) -> Cell:
    """An upper heading stands over the empty places that it is written across."""
    right = next((span.right for span in spans[cell.row] if span.text.strip() == cell.text), 0)
    later = range(cell.column + 1, len(columns))
    covered = takewhile(lambda at: not grid[cell.row][at] and columns[at].left < right, later)
    return cell._replace(column_span=1 + len(list(covered)))


def _by_tabs(lines: list[str]) -> Grid:
    """As a spreadsheet copies them, one tab to a cell, which lines nothing up."""
    rows = [line.split("\t") for line in lines]
    if len(rows[0]) < 2 or not all(rows[0][1:]) or max(map(len, rows)) > len(rows[0]):
        return []
    start = not any(row[0].strip() for row in rows)
    return (
        [row[start:] + [""] * (len(rows[0]) - len(row)) for row in rows] if len(rows[0]) > start + 1 else []
    )


def _at_narrow_gutters(rows: list[list[_Span]]) -> list[list[_Span]]:
    """A single space parts cells where it runs down the table, and widens somewhere or precedes figures."""
    words = [[word for span in row for word in _spans(_WORD, span.text, span.left)] for row in rows]
    filled = {x for row in words[1:] for word in row for x in range(word.left, word.right)}
    wide = Counter(
        x for row in rows for before, after in pairwise(row) for x in range(before.right, after.left)
    )
    figures = set.intersection(*({word.left - 1 for word in row if _has_figure([word])} for row in words[1:]))
    cuts = set()
    for before, after in pairwise(words[0]):
        free = sorted(set(range(before.right, after.left)) - filled)
        is_one_heading = after.text.islower() or any(
            filled.isdisjoint(range(*word[:2])) for word in (before, after)
        )
        if free and (
            after.left > before.right + 1 or (not is_one_heading and (wide[free[0]] or free[0] in figures))
        ):
            cuts.add(max(free, key=lambda x: (wide[x], x - 1 in free, x in (before.right, after.left - 1))))
    return [[part for span in row for part in _split(span, cuts)] for row in rows]


def _split(span: _Span, cuts: set[int]) -> list[_Span]:
    parts: list[_Span] = []
    for word in _spans(_WORD, span.text, span.left):
        if parts and (cuts.isdisjoint(range(parts[-1].right, word.left)) or parts[-1].text in "$€£¥"):
            gap = " " * (word.left - parts[-1].right)
            parts[-1] = _Span(parts[-1].left, word.right, parts[-1].text + gap + word.text)
        else:
            parts.append(word)
    return parts


def _columns(rows: list[list[_Span]], rule: str) -> list[_Span]:
    """As the rule under the header marks them, or else as the full rows fill them."""
    usual = Counter(len(spans) for spans in rows if len(spans) > 1).most_common(1)[0][0]
    count = max(usual, *map(len, rows[:2]))
    if len(dashes := _spans(_WORD, rule.expandtabs())) >= count and not ("+" in rule or _BAR.search(rule)):
        return dashes
    full = zip(*(spans for spans in rows if len(spans) == count), strict=True)
    return [_Span(min(span.left for span in each), max(span.right for span in each), "") for each in full]


def _placed(spans: list[_Span], columns: list[_Span]) -> list[str]:
    if len(spans) == len(columns):
        return [span.text for span in spans]
    texts = [""] * len(columns)
    for span in spans:
        # A heading over several columns belongs to the first.
        gaps = [max(-1, column.left - span.right, span.left - column.right) for column in columns]
        texts[gaps.index(min(gaps))] += f" {span.text}"
    return texts


def _join_wrapped(grid: Grid, numbers: list[int], depth: int, is_boxed: bool) -> list[int]:
    """Adds to each row the lines that continue its cells, and returns the rows that remain."""
    kept = list(range(depth + 1))
    for row, cells in enumerate(grid[depth + 1 :], depth + 1):
        is_rest = (
            not all(cells) if is_boxed else not cells[0] and sum(map(bool, cells)) <= max(1, len(cells) - 2)
        )
        if is_rest and numbers[row] == numbers[row - 1] + 1 and not any(map(_FIGURE.match, cells)):
            pairs = zip(grid[kept[-1]], cells, strict=True)
            grid[kept[-1]] = [join_lines(pair).replace(LINE_END_HYPHEN, "-") for pair in pairs]
        else:
            kept.append(row)
    return kept


def _is_headed(grid: Grid, depth: int, is_ruled: bool, is_aligned: bool) -> bool:
    """Logs, verse, lists and code line up too, but their first line does not name their columns."""
    header, body = [text for row in grid[:depth] for text in row if text], grid[depth:]
    if not body or len(header) < len(grid[0]) - 1 or not any(map(str.isalnum, "".join(header))):
        return False
    if is_ruled:
        return not any(map(_FIGURE.match, header)) or (
            len(body) > 1 and len(header) > 2 and not _FIGURE.match(header[0])
        )
    if any(
        _FIGURE.match(text) or text_width(text) > _LONGEST_HEADING or _PUNCTUATED.search(text)
        for text in header
    ):
        return False
    if len(body) < 2 or any(
        top == text != "" for row in body for top, text in zip(grid[0], row, strict=True)
    ):
        return False
    if any(
        2 * sum(bool(_FIGURE.match(text)) for text in column) > len(body)
        for column in zip(*body, strict=True)
    ):
        return True
    is_verse = len({len(text) for row in grid for text in row}) == 1 and len(header[0]) > 2
    is_named = all(text[0].isalpha() and not text[0].islower() for text in header)
    is_plain = len(header) > 2 or bool(_EXPLAINS.fullmatch(header[-1])) or "".join(header).isupper()
    return is_aligned and is_named and is_plain and not is_verse
