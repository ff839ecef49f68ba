"""A user's filters, checked and put in the form that stores compare."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import get_args
from urllib.parse import urlsplit

from chunkwright.model.chunk import ChunkKind, MetaValue
from chunkwright.model.errors import UsageError
from chunkwright.search.request import check_choice
from chunkwright.store.keywords import MAX_PHRASES
from chunkwright.store.protocol import Filters
from chunkwright.store.terms import term_string

Names = str | Iterable[str]
Moment = str | date

_TYPE_OF_EXTENSION = {"txt": "text", "md": "markdown", "htm": "html", "jpg": "jpeg", "tif": "tiff"}


def make_filters(
    *,
    files: Names | None,
    meta: dict[str, MetaValue],
    types: Names | None,
    kinds: Names | None,
    sites: Names | None,
    authors: Names | None,
    titles: Names | None,
    since: Moment | None,
    until: Moment | None,
    require: Names | None,
) -> Filters:
    phrases = tuple(dict.fromkeys(map(_phrase, () if require is None else several(require))))
    if len(phrases) > MAX_PHRASES:
        raise UsageError(f"A search can require at most {MAX_PHRASES} phrases.")
    return Filters(
        files=_allowed(files),
        meta=meta,
        types=_allowed(types, file_type),
        kinds=_allowed(kinds, _kind),
        sites=_allowed(sites, _host),
        authors=_allowed(authors),
        titles=_allowed(titles),
        since=None if since is None else _timestamp(since, time.min),
        until=None if until is None else _timestamp(until, time.max),
        phrases=phrases,
    )


def _allowed(names: Names | None, spelling: Callable[[str], str] = str) -> tuple[str, ...] | None:
    """A blank names nothing. It would match what has no title, and every URL that ends in a slash."""
    return None if names is None else tuple(filter(str.strip, map(spelling, several(names))))


def _kind(kind: str) -> str:
    check_choice("kind", kind, get_args(ChunkKind))
    return kind


def _phrase(words: str) -> str:
    if phrase := term_string(words):
        return phrase
    raise UsageError(f"{words!r} cannot be required, since it has no word or number.")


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
    listed = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
    for name in listed:
        if not isinstance(name, str):
            raise UsageError(f"Give text, or a list of texts, not {name!r}.")
    return listed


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
