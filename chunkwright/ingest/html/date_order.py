"""Dates such as 03/05/2024, where the page shows whether the day or the month comes first."""

import re
from collections.abc import Callable
from functools import cache

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.html.dom import attribute

_DATE = re.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d)(?!\d)")
_MONTHS = 12
# Canada, the Philippines, South Africa and East Asia write either, and a bare "en" may be anywhere.
_MONTH_FIRST = re.compile(r"en-us")
_DAY_FIRST = re.compile(
    r"\w+-(?:gb|ie|au|nz|in|sg|hk|my)|(?:de|fr|es|it|pt|nl|pl|ru|tr|vi|id)(?!\w|-ca|-us).*"
)


def date_settler(page: LexborHTMLParser, shown: Callable[[], str]) -> Callable[[str], str]:
    """It writes a text's dates with the year first. One that could still be either of two days stays."""

    @cache
    def is_day_first(separator: str) -> bool | None:
        others = (
            (int(first), int(second))
            for first, mark, second, _ in _DATE.findall(shown())
            if mark == separator
        )
        if orders := {first > _MONTHS for first, second in others if (first > _MONTHS) != (second > _MONTHS)}:
            return orders.pop() if len(orders) == 1 else None
        language = attribute(page.root, "lang").lower().replace("_", "-") if page.root else ""
        is_american = _MONTH_FIRST.fullmatch(language) and separator != "."  # full stops are European
        return True if _DAY_FIRST.fullmatch(language) else False if is_american else None

    def in_order(date: re.Match[str]) -> str:
        first, second = int(date[1]), int(date[3])
        order = first >= second if first == second or max(first, second) > _MONTHS else is_day_first(date[2])
        month, day = (second, first) if order else (first, second)
        return date[0] if order is None else f"{date[4]}-{month}-{day}"

    return lambda text: _DATE.sub(in_order, text)
