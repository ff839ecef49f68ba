"""A serial number as the date or time that its format code shows."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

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


def is_date(tokens: Sequence[str]) -> bool:
    return any(token[0] in "ymdhsa[" for token in tokens)


def date_text(serial: float, tokens: tuple[str, ...], date1904: bool, chinese: bool, numerals: bool) -> str:
    """Empty for a number that is no date."""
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
            shown.append(_HALF_DAYS["上午/下午" if chinese else token][moment.hour >= 12])
        elif token[0] == "[":
            shown.append(f"{seconds // _SECONDS[token[1]]:0{len(token) - 2}}")
        elif token == "0":
            shown.append(next(digits, "0"))
        else:
            text = _field(
                moment, "n" * len(token) if _is_minutes(tokens, at) else token, twelve_hours, chinese
            )
            shown.append(in_chinese(text, places=token[0] not in "ye") if numerals else text)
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


def _field(moment: datetime, token: str, twelve_hours: bool, chinese: bool) -> str:
    letter, length = token[0], len(token)
    if letter in "ye":
        return f"{moment.year % 100:02}" if token in ("y", "yy") else str(moment.year)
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
