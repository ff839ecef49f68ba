"""A cell's value as its format code shows it."""

import math
import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from chunkwright.ingest.office.dates import Locale, date_text, is_date, locale_of
from chunkwright.ingest.office.digits import digits_text, general, in_chinese

_LONGEST_CODE = 255  # as in Excel
_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*!].|general|g/通用格式|am/pm|a/p|上午/下午|e[+-]|y+|m+|d+|h+|s+|a{3,}|g+|e+|b[12]|b+|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+\.?\d*)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_COLOR = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color ?\d+|.色)\]", re.IGNORECASE)
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_CODE = re.compile(r"[0#?.,%/@]|general|am/pm|a/p|上午/下午|e[+-]|y+|m+|d+|h+|s+|a{3,}|g+|e+|b+")
_LOCALE = re.compile(r"\[\$(.*?)(?:-([\w,-]+))?\]")
# These stand for the reader's own long date and time, whatever code follows.
_SYSTEM_FORMATS = re.compile(r"\[\$-(?:F800|x-sysdate)\]dddd.*", re.IGNORECASE)


class _Section(NamedTuple):
    """A token is a code in lower case, or a literal behind a quotation mark."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    numerals: int  # the N of [DBNumN], which asks for Chinese numerals
    locale: Locale
    is_date: bool
    colored: bool


def shown_number(value: float, code: str, date1904: bool = False) -> str:
    if not math.isfinite(value):
        return "#NUM!"
    sections = [section for section in _sections(code)[:3] if "@" not in section.tokens]
    if not sections:
        return general(value)
    section, keeps_sign = _choose(sections, value)
    if section.is_date:
        text = date_text(value, section.tokens, date1904, section.locale, bool(section.numerals))
        return text.strip() if text else general(value)
    # Spreadsheets keep 15 digits, and round those: 1.005 shows as 1.01.
    text = digits_text(Decimal(f"{abs(value):.15g}"), section.tokens).strip()
    sign = "-" if keeps_sign and value < 0 and re.search("[1-9]", text) else ""
    if section.numerals in (1, 2):
        text = in_chinese(text, capitals=section.numerals == 2, places="general" in section.tokens)
    return sign + text


def has_own_color(value: float, code: str) -> bool:
    """Such as `[Red]`, which takes the place of the font's."""
    return _choose(list(_sections(code)[:3]), value)[0].colored


def shown_text(value: str, code: str) -> str:
    sections = _sections(code)
    tokens = sections[-1].tokens
    if "general" in tokens or ("@" not in tokens and len(sections) < 4):
        return value
    return "".join(value if token == "@" else token.removeprefix('"') for token in tokens).strip()


def _choose(sections: list[_Section], value: float) -> tuple[_Section, bool]:
    """Also whether a minus is ours to write: a section for negative numbers spells its own."""
    if any(section.condition for section in sections):
        for section in sections:
            if not section.condition:
                return section, True
            comparison, bound = section.condition
            if _COMPARISONS[comparison](value, bound):
                return section, not (comparison in ("<", "<=") and bound <= 0)
        return _sections("General")[0], True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    if len(code) > _LONGEST_CODE:
        return _sections("General")
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(_SYSTEM_FORMATS.sub("yyyy-mm-dd", code) or "General"):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return tuple(map(_section, groups))


def _section(written: list[str]) -> _Section:
    tokens, condition, numerals, locale = [], None, 0, Locale()
    has_digits = any(token in ("0", "#", "?") for token in written) and "ss" not in written
    for token in written:
        code = token.lower().replace("g/通用格式", "general")
        if has_digits and not code.strip("beg"):  # a unit, and no year or era
            tokens.append('"' + token)
        elif _CODE.fullmatch(code) or _ELAPSED.fullmatch(code):
            tokens.append(code)
        elif found := _CONDITION.fullmatch(token):
            condition = found[1], float(found[2])
        elif found := _LOCALE.fullmatch(token):
            tokens.append('"' + found[1])
            locale = locale_of(found[2] or "")
        elif code in ("b1", "b2"):
            locale = locale_of(",06" if code == "b2" else "")
        elif found := re.fullmatch(r"\[dbnum(\d)\]", code):
            numerals = int(found[1])
        elif len(token) == 1:
            tokens.append('"' + token)
        elif token[0] in '"\\!':
            tokens.append('"' + (token[1:-1] if token[0] == '"' else token[1:]))
    colored = any(map(_COLOR.fullmatch, written))
    return _Section(tuple(tokens), condition, numerals, locale, is_date(tokens), colored)
