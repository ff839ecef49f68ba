"""What a table's first rows are, going by their words: lines about the table, its header, or data."""

import re
from collections.abc import Sequence
from itertools import takewhile

from chunkwright.model.blocks import Cell, Table
from chunkwright.model.captions import is_context_line, is_period_line, is_table_caption, is_unit_line

MOST_CONTEXT_ROWS = 4
MOST_HEADER_ROWS = 4  # of a header that is told by its merged cells
# A round number may head a column, as a size or a limit. One that is exact to the unit was counted.
_AMOUNT = re.compile(r"[$€£¥￥(\-− ]*\d{1,3}(?:,\d{3})+(?:\.\d+|(?<!00))\)?(?: ?[元股户人]|$)")
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)[$€£¥￥(\-− ]*\d[\d,.]*[%)]*")
_ROW_NUMBER = re.compile(r"((?:\d{1,3}\.)*)(\d{1,3})")
_ANSWERS = frozenset(("是", "否", "无", "不适用"))
# What stands in a column of figures where there is none.
_NO_FIGURE = re.compile(
    r"nil|none|n[./]?[ams]\.?|not? .+|unknown|closed|pending|free|tb[acd]|yes|no"
    r"|暂?无|不适用|不详|待定|免费|未(?:披露|提供|统计|发生|知)|[是否]",
    re.IGNORECASE,
)
# The nouns that headings end in. They say what kind of thing a column holds, and are seldom such a thing.
_KIND = re.compile(
    r"(?:\b(?:name|title|type|kind|class|category|group|grade|level|status|description|detail|note|remark"
    r"|comment|date|time|year|month|period|number|code|id|amount|value|price|cost|rate|quantity|unit|size|owner"
    r"|role|position|department|location|address|region|country|city|source|method|purpose|reason|result"
    r"|action|requirement|item|product|model|version|material)s?"
    r"|名称|姓名|类型|类别|种类|等级|级别|状态|说明|描述|备注|内容|情况|日期|时间|期限|序号|编号|代码|金额|余额|数量"
    r"|价格|单价|比例|单位|规格|型号|[责系办]人|职务|部门|地点|地址|地区|来源|方式|方法|用途|原因|结果|措施|要求"
    r"|标准|项目|指标|性质|关系|范围)(?: ?[(（][^()（）]*[)）])?$",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".{20,}。|.{80,}[a-z]\.", re.DOTALL)


def split_off_context(table: Table) -> tuple[list[Cell], Table]:
    """The cells of first rows that only give a caption, unit or preparer, and the table under them."""
    rows = _first_rows(table, MOST_CONTEXT_ROWS + 2)
    count = len(list(takewhile(_is_context_row, rows[:-2])))
    lifted = [cell for row in rows[:count] for cell in row]
    if all(is_period_line(cell.text) for cell in lifted if cell.text):  # dates alone head columns
        return [], table
    cells = tuple(cell._replace(row=cell.row - count) for cell in table.cells if cell.row >= count)
    depth = max(table.header_rows - count, _merged_depth(Table(cells)))
    return [cell for cell in lifted if cell.text], Table(cells, depth)


def with_true_header(table: Table) -> Table:
    """Data is taken out of the header, and a row of units right under it is taken in."""
    count = table.header_rows
    rows = _first_rows(table, count + 2)
    if not count or not rows:
        return table
    data = [at for at, row in enumerate(rows[:count]) if any(is_amount(cell.text) for cell in row)]
    if _is_pairs(rows) or (count == 1 and begins_numbering([[cell.text for cell in row] for row in rows])):
        count = 0
    elif data:
        count = data[0]
    elif len(rows) > count + 1 and _is_unit_row(rows[count]):
        count += 1
    return Table(table.cells, count)


def is_amount(text: str) -> bool:
    return _AMOUNT.match(text) is not None


def stands_for_figure(text: str) -> bool:
    return _NO_FIGURE.fullmatch(text) is not None


def names_kind(text: str) -> bool:
    """Such as "Due date" and 供应商名称."""
    return _KIND.search(text) is not None


def _first_rows(table: Table, count: int) -> list[list[Cell]]:
    cells = list(takewhile(lambda cell: cell.row < count, table.cells))
    return [[c for c in cells if c.row == row] for row in range(cells[-1].row + 1 if cells else 0)]


def _is_context_row(row: list[Cell]) -> bool:
    texts = [cell.text for cell in row if cell.text]
    if not texts or any(cell.row_span > 1 for cell in row):
        return False
    if len(texts) == 1:
        return is_context_line(texts[0]) or is_table_caption(texts[0])
    # "(in millions)" beside dates is the corner of a header.
    dates = sum(map(is_period_line, texts))
    return all(map(is_context_line, texts)) and (not dates or (dates == 1 and "编制" in "".join(texts)))


def _is_unit_row(row: list[Cell]) -> bool:
    texts = [cell.text for cell in row if cell.text]
    return bool(texts) and all(map(is_unit_line, texts))


def _merged_depth(table: Table) -> int:
    """A heading over several columns has theirs under it."""
    rows, depth = _first_rows(table, MOST_HEADER_ROWS + 1), 1
    while depth < len(rows) - 1 and not any(_NUMBER.fullmatch(cell.text) for cell in rows[depth]):
        reaches = any(cell.row + cell.row_span > depth for row in rows[:depth] for cell in row)
        parted = len(rows[depth]) > len(rows[depth - 1]) and any(c.column_span > 1 for c in rows[depth - 1])
        if not (reaches or parted):
            break
        depth += 1
    return depth


def begins_numbering(rows: Sequence[Sequence[str]]) -> bool:
    """The first row is an item, as 1.01 is above 1.02 and 1.03. A row of figures alone may number columns."""
    found = [number for row in rows if row and (number := _ROW_NUMBER.fullmatch(row[0]))]
    is_series = (
        len(found) == 3 and len({(number[1], int(number[2]) - at) for at, number in enumerate(found)}) == 1
    )
    return is_series and any(text and not _NUMBER.fullmatch(text) for text in rows[0][1:])


def _is_pairs(rows: list[list[Cell]]) -> bool:
    """A form, in which each name has its value beside it."""
    if not (texts := [cell.text for cell in rows[0]]):
        return False
    names, values = texts[::2], texts[1::2]
    if len(names) != len(values) or rows[0][0].column or not all(texts) or any(map(_NUMBER.fullmatch, names)):
        return False
    if all(name.endswith((":", "：")) for name in names):
        below = [row[0].text for row in rows[1:] if row]
        return all(name.endswith((":", "：")) for name in below) and not values[0].endswith((":", "："))
    if len(names) == 1:
        return values[0] in _ANSWERS or _SENTENCE.fullmatch(values[0]) is not None
    return any(map(_NUMBER.fullmatch, values))
