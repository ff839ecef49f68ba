"""A table's rows of text as a data frame, or as CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from chunkwright.model.errors import needing_extra

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = Sequence[Sequence[str]]

# A spreadsheet may skip blanks and unseen marks before it looks for a formula.
_OPENS_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\u200b-\u200f\u2060\ufeff]*[=+\-@]")
# A negative amount, a rise, or the dashes that stand for nil.
_HARMLESS = re.compile(r"-[$€£¥]?\.?\d[\d,.]*(?:%|[eE][-+]?\d+)?|\+\d[\d,.]*%|-+")


def data_frame(header: Rows, body: Rows) -> "DataFrame":
    with needing_extra("pandas"):
        import pandas

    names = _distinct(zip(*header, strict=True))
    if len(header) > 1:
        return pandas.DataFrame(body, columns=pandas.MultiIndex.from_tuples(names), dtype=str)
    return pandas.DataFrame(body, columns=[name for (name,) in names] or None, dtype=str)


def csv_text(header: Rows, body: Rows) -> str:
    joined = ((" / ".join(filter(None, levels)),) for levels in zip(*header, strict=True))
    names = [name for (name,) in _distinct(joined)]
    text = io.StringIO()
    # Where a semicolon or a tab parts cells, an unquoted one could begin a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(map(_defused, row) for row in ([names, *body] if names else body))
    return text.getvalue()


def _distinct(names: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A repeated name gets a number, on the lowest of its levels that has words."""
    given = list(names)
    own, distinct = set(given), dict[tuple[str, ...], None]()
    for name in given:
        at = max((level for level, words in enumerate(name) if words), default=0)
        free, number = name, 1
        while free in distinct or (number > 1 and free in own):
            number += 1
            free = (*name[:at], f"{name[at]} ({number})".lstrip(), *name[at + 1 :])
        distinct[free] = None
    return list(distinct)


def _defused(text: str) -> str:
    narrow = unicodedata.normalize("NFKC", text)
    return f"'{text}" if _OPENS_FORMULA.match(narrow) and not _HARMLESS.fullmatch(narrow) else text
