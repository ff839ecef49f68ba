"""The dates in HTTP headers, and the one that a fetched document is given."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def header_time(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def modified_at(last_modified: str) -> str:
    """Now, where the server names no time that has been. Servers write the epoch for "unknown"."""
    now, stated = datetime.now(UTC).replace(microsecond=0), header_time(last_modified)
    return (stated if stated and stated.year > 1970 and stated < now else now).isoformat()
