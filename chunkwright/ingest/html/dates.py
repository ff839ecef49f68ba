"""Dates as pages write them. One such as 03/05/2024 could be either of two days, and is not read."""

import re
from datetime import UTC, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]{{,6}})\.?"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:(?P<iso>T)|,? at |,? ?)(?P<hour>\d\d?)[:：](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    # Elsewhere than in ISO 8601, "-11:00" is when an event ends.
    r"(?: ?(?P<zone>Z\b|(?(iso)[-+]|\+)\d\d:?\d\d|-\d{4}))?)?"
)
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}(?: ?日)?",
        rf"{_WEEKDAY}{_MONTH} {_DAY},? {_YEAR}",
        rf"{_WEEKDAY}{_DAY} {_MONTH},? {_YEAR}",
    )
]


def leading_date(text: str) -> tuple[str, str]:
    """The date that `text` opens with, in UTC, or else nothing; and the rest of the text.

    A time without a zone is taken to be in UTC, as `--since` takes it, and so stays on its day.
    """
    match = next(filter(None, (form.match(text) for form in _FORMS)), None)
    if not match:
        return "", text
    month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"][:3].lower()) + 1
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    try:
        zone = datetime.strptime(match["zone"].upper(), "%z").tzinfo if match["zone"] else UTC
        moment = datetime(int(match["year"]), month, int(match["day"]), hour, minute, second, tzinfo=zone)
    except ValueError:
        return "", text
    return moment.astimezone(UTC).isoformat(), text[match.end() :]
