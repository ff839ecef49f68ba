"""Every option of a search, declared once.

Keywords, flags, variables, the config file, HTTP, MCP and the retrievers' fields derive from these.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from chunkwright.model.chunk import ChunkKind, Meta
from chunkwright.model.declaration import declared, option
from chunkwright.model.errors import UsageError
from chunkwright.model.where import Where
from chunkwright.model.where_syntax import checked_equalities, read_where

Mode = Literal["hybrid", "keyword", "vector"]
Order = Literal["relevance", "newest", "oldest"]
Names = str | Iterable[str]
Texts = tuple[str, ...]

DATE = "DATE"  # the metavar of an option that takes a date or a datetime, as well as text
_TYPE_OF_EXTENSION = {"txt": "text", "md": "markdown", "htm": "html", "jpg": "jpeg", "tif": "tiff"}


def several(names: Names) -> Texts:
    listed = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
    for name in listed:
        if not isinstance(name, str):
            raise UsageError(f"Give text, or a list of texts, not {name!r}.")
    return listed


def file_type(name: str) -> str:
    extension = name.lower().lstrip(".")
    return _TYPE_OF_EXTENSION.get(extension, extension)


def _choice(name: str, choices: object, value: str) -> str:
    if value not in get_args(choices):
        raise UsageError(f"The {name} must be one of {', '.join(get_args(choices))}, not {value!r}.")
    return value


def _host(site: str) -> str:
    """As crawled URLs spell it. The URL of a site's front page will do."""
    given = site.strip()
    with suppress(ValueError):
        url = urlsplit(given if "://" in given else f"//{given}")
        host = (url.hostname or "").strip(".").encode("idna").decode()
        if re.fullmatch(r"[\w.:-]+", host) and url.port is None and url.path in ("", "/"):
            return host
    raise UsageError(f"{site!r} is not a site. Give a host with no port or path, such as lib.example.edu.")


def _timestamp(time_of_day: time, given: str | date) -> str:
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


def _any_of(help: str, flag: str, metavar: str, spelling: Callable[[str], str] = str) -> Any:
    """None is no filter, and an empty list passes nothing."""

    def allowed(names: Names) -> Texts:
        # A blank names nothing. It would match what has no title, and every URL that ends in a slash.
        return tuple(filter(str.strip, map(spelling, several(names))))

    return option(None, help, metavar, flag=flag, clean=allowed, repeated=True)


@dataclass(frozen=True, kw_only=True)
class FilterOptions:
    """Once checked, each is in the form that stores compare."""

    files: Texts | None = _any_of("Only these files, by name or by path within the source.", "--file", "NAME")
    meta: Meta = option(
        {},
        "Only chunks with this field, as KEY=VALUE. KEY:=VALUE matches a number, true or false.",
        "KEY=VALUE",
        clean=checked_equalities,
        repeated=True,
    )
    where: Where | None = option(
        None,
        'Only documents that pass this filter, such as {"year": {"gte": 2024}}.',
        "JSON",
        clean=read_where,
    )
    types: Texts | None = _any_of("Only these formats, such as pdf or docx.", "--type", "TYPE", file_type)
    kinds: tuple[ChunkKind, ...] | None = _any_of(
        "Only text, table, image or comment chunks.", "--kind", "KIND", partial(_choice, "kind", ChunkKind)
    )
    sites: Texts | None = _any_of("Only pages of these hosts or their subdomains.", "--site", "HOST", _host)
    authors: Texts | None = _any_of("Only documents by these authors.", "--author", "NAME")
    titles: Texts | None = _any_of("Only documents with these whole titles.", "--title", "TITLE")
    require: Texts = option(
        (), "Only chunks that hold all of these phrases.", "PHRASE", clean=several, repeated=True
    )
    since: str | None = option(
        None,
        "Only files modified on or after this date or time, such as 2024-05-06.",
        DATE,
        clean=partial(_timestamp, time.min),
    )
    until: str | None = option(
        None, "Only files modified on or before this date or time.", DATE, clean=partial(_timestamp, time.max)
    )


@dataclass(frozen=True, kw_only=True)
class RankOptions:
    mode: Mode = option(
        "hybrid",
        "keyword suits exact names and numbers, vector meaning alone; hybrid does both.",
        clean=partial(_choice, "search mode", Mode),
    )
    k: int = option(5, "How many hits.", "N", flag="-k")
    rerank: bool = option(False, "Reorder the best hits with a cross-encoder. Slower.")
    sort: Order = option(
        "relevance", "By time, every keyword match is listed.", clean=partial(_choice, "order", Order)
    )
    recent: float | None = option(None, "Boost newer files. The boost halves in this many days.", "DAYS")
    group: int | None = option(None, "Give the best k documents, with up to this many hits each.", "N")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(FilterOptions, RankOptions):
    audience: Texts = option(
        (),
        "Rank for this audience of the config file. It hides nothing.",
        "NAME",
        clean=several,
        repeated=True,
    )
    cursor: str | None = option(None, "Page through the hits. Each page names the next.", "CURSOR")


FILTERS = declared(FilterOptions)
RANK = declared(RankOptions)
SEARCH = declared(SearchOptions)
