"""A serial number as the date or time that its format code shows."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from chunkwright.ingest.office.digits import in_chinese

# Not the calendar module's, which follow the machine's locale.
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_HALF_DAYS = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400
# The 1900 system counts a 29 February 1900 that never was.
_FALSE_LEAP_DAY = 60
_LANGUAGES = {0x04: "zh", 0x11: "ja", 0x12: "ko"}
_WEEKDAY_SIGNS = {"ja": ("月火水木金土日", "曜日"), "ko": ("월화수목금토일", "요일")}
# Calendars, by Excel's numbers. All of these have the Gregorian months and days.
_JAPANESE, _TAIWANESE, _BUDDHIST = 3, 4, 7
_YEARS_AHEAD = {
    **dict.fromkeys((0, 1, 2, _JAPANESE, 9, 10, 11, 12), 0),
    _TAIWANESE: -1911,
    5: 2333,
    _BUDDHIST: 543,
}
_ERAS = (
    (datetime(2019, 5, 1), "R", "令和"), (datetime(1989, 1, 8), "H", "平成"),
    (datetime(1926, 12, 25), "S", "昭和"), (datetime(1912, 7, 30), "T", "大正"),
    (datetime(1868, 1, 1), "M", "明治"),
)  # fmt: skip
_ISO_DAY, _ISO_TIME = ("yyyy", '"-', "mm", '"-', "dd"), ('" ', "hh", '":', "mm", '":', "ss")


class Locale(NamedTuple):
    language: str = ""
    calendar: int = 0
    is_taiwan: bool = False


def locale_of(code: str) -> Locale:
    """From `411`, `1070000` or `th-TH,107`, whose digits say the numerals, the calendar and the language."""
    name, _, extra = code.lower().partition(",")
    number = int(name, 16) if re.fullmatch("[0-9a-f]{3,}", name) else 0
    calendar = int(extra, 16) if re.fullmatch("[0-9a-f]+", extra) else number >> 16
    language = _LANGUAGES.get(number & 0x3FF, "other") if number else name[:2]
    return Locale(language, calendar & 0x7F, number & 0xFFFF == 0x404 or name == "zh-tw")


def is_date(tokens: Sequence[str]) -> bool:
    return any(token[0] in "ymdhsa[b" or token in ("e", "ee") for token in tokens)


def date_text(serial: float, tokens: tuple[str, ...], date1904: bool, locale: Locale, numerals: bool) -> str:
    """Empty for a number that is no date."""
    if locale.calendar not in _YEARS_AHEAD and any(token[0] in "yed" for token in tokens):
        # Such as the Hijri, whose months begin on other days in each country.
        tokens, locale = _ISO_DAY + _ISO_TIME * any(token[0] == "h" for token in tokens), Locale()
    if locale.calendar == _JAPANESE and not any(token[0] == "g" for token in tokens):
        locale = locale._replace(calendar=0)
    decimals = min(tokens.count("0"), 3)
    elapsed = any(token[0] == "[" for token in tokens)
    epoch = datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 30 + (serial < _FALSE_LEAP_DAY))
    try:
        seconds, part = divmod(round(abs(serial) * _DAY * 10**decimals), 10**decimals)
        moment = epoch + timedelta(seconds=seconds)
    except OverflowError:
        return ""
    if serial < 0 and not (elapsed or date1904):
        return ""
    twelve_hours = any(token in _HALF_DAYS for token in tokens)
    digits, shown = iter(f"{part:0{decimals}}"), ["-" if serial < 0 else ""]
    for at, token in enumerate(tokens):
        if token[0] == '"':
            shown.append(token[1:])
        elif token in _HALF_DAYS:
            shown.append(_HALF_DAYS["上午/下午" if locale.language == "zh" else token][moment.hour >= 12])
        elif token[0] == "[":
            shown.append(f"{seconds // _SECONDS[token[1]]:0{len(token) - 2}}")
        elif token == "0":
            shown.append(next(digits, "0"))
        else:
            text = _field(
                moment, "n" * len(token) if _is_minutes(tokens, at) else token, twelve_hours, locale
            )
            shown.append(in_chinese(text, places=token[0] not in "yeb") if numerals else text)
    return "".join(shown)


@lru_cache(maxsize=1024)
def _is_minutes(tokens: tuple[str, ...], at: int) -> bool:
    """An `m` is the month, unless it follows hours or leads to seconds."""
    if tokens[at] not in ("m", "mm"):
        return False
    before, after = (
        "".join(token.lstrip("[")[0] for token in side if is_date([token]))
        for side in (tokens[:at], tokens[at + 1 :])
    )
    return before.endswith("h") or after.startswith("s")


def _year(moment: datetime, token: str, locale: Locale) -> str:
    """Or for `g` the era, where the calendar has any."""
    letter, length, calendar = token[0], len(token), locale.calendar
    if letter != "y":
        own = _JAPANESE if locale.language == "ja" else _TAIWANESE if locale.is_taiwan else calendar
        calendar = _BUDDHIST if letter == "b" else own
    if calendar == _JAPANESE:
        start, initial, name = next(era for era in _ERAS if era[0] <= moment)
        year = f"{moment.year - start.year + 1:0{2 if token == 'ee' else 1}}"
        return (initial, name[0], name)[min(length, 3) - 1] if letter == "g" else year
    if letter == "g":
        return ("中華民國" if length > 2 else "民國") * (calendar == _TAIWANESE)
    year = str(moment.year + _YEARS_AHEAD.get(calendar, 0))
    # Two digits of another calendar's year would pass for a Gregorian one.
    return year[-2:] if token in ("y", "yy") and year == str(moment.year) else year


def _field(moment: datetime, token: str, twelve_hours: bool, locale: Locale) -> str:
    letter, length, chinese = token[0], len(token), locale.language == "zh"
    if letter in "yegb":
        return _year(moment, token, locale)
    if letter == "a" and locale.language in _WEEKDAY_SIGNS:
        signs, ending = _WEEKDAY_SIGNS[locale.language]
        return signs[moment.weekday()] + ending * (length > 3)
    letter = "d" if letter == "a" and locale.language not in ("", "zh") else letter
    if letter == "a" or (letter == "d" and length > 2 and chinese):
        return ("星期" if length > 3 else "周" * (letter == "d")) + "一二三四五六日"[moment.weekday()]
    if letter == "m" and length > 2 and chinese:
        return in_chinese(f"{moment.month}月")
    if letter in "md" and length > 2:
        name = _MONTHS[moment.month - 1] if letter == "m" else _WEEKDAYS[moment.weekday()]
        return name[: {3: 3, 5: 1}.get(length)]
    hour = (moment.hour % 12 or 12) if twelve_hours else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
    return f"{numbers[letter]:0{min(length, 2)}}" if letter in numbers else token
