"""A user's filters, checked and put in the form that stores compare."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import get_args
from urllib.parse import urlsplit

from chunkwright.model.chunk import ChunkKind, MetaValue
from chunkwright.model.errors import UsageError
from chunkwright.search.request import check_choice
from chunkwright.store.protocol import Filters

Names = str | Sequence[str]
Moment = str | date

_TYPE_OF_EXTENSION = {"txt": "text", "md": "markdown", "htm": "html", "jpg": "jpeg", "tif": "tiff"}


def make_filters(
    files: Names,
    meta: dict[str, MetaValue],
    types: Names,
    kinds: Names,
    since: Moment | None,
    until: Moment | None,
    *,
    sites: Names = (),
    authors: Names = (),
    titles: Names = (),
) -> Filters:
    for kind in several(kinds):
        check_choice("kind", kind, get_args(ChunkKind))
    return Filters(
        several(files),
        meta,
        types=tuple(map(file_type, several(types))),
        kinds=several(kinds),
        since=None if since is None else _timestamp(since, time.min),
        until=None if until is None else _timestamp(until, time.max),
        sites=tuple(map(_host, several(sites))),
        authors=several(authors),
        titles=several(titles),
    )


def _host(site: str) -> str:
    """As crawled URLs spell it. The URL of a site's front page will do."""
    given = site.strip()
    with suppress(ValueError):
        url = urlsplit(given if "://" in given else f"//{given}")
        host = (url.hostname or "").strip(".").encode("idna").decode()
        if re.fullmatch(r"[\w.:-]+", host) and url.port is None and url.path in ("", "/"):
            return host
    raise UsageError(f"{site!r} is not a site. Give a host with no port or path, such as lib.example.edu.")


def file_type(name: str) -> str:
    extension = name.lower().lstrip(".")
    return _TYPE_OF_EXTENSION.get(extension, extension)


def several(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _timestamp(given: Moment, time_of_day: time) -> str:
    """A day without a time is taken at `time_of_day`, and a time without a zone is in UTC."""
    try:
        moment = given
        if isinstance(moment, str):
            is_day = len(moment) <= len("2024-05-06")
            moment = date.fromisoformat(moment) if is_day else datetime.fromisoformat(moment)
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time_of_day)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        raise UsageError(f"{given!r} is not a date such as 2024-05-06 or 2024-05-06T09:30+08:00.") from None
