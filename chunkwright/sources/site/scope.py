"""Where a crawl starts, and where it may go."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from chunkwright.model.errors import UsageError
from chunkwright.sources.globs import Globs, Patterns, make_globs
from chunkwright.sources.site.urls import address_of, host_and_port, path_of, root_of

_DOMAIN = re.compile(r"(?:\*?\.)?([^\s/\\:@?#*]+)(?::(\d{1,5}))?")


@dataclass(frozen=True)
class Scope:
    starts: tuple[str, ...]
    domains: tuple[tuple[str, int | None], ...]  # each with its port, or with any
    include: Patterns
    exclude: Patterns
    logins: dict[str, str] = field(repr=False)  # by site, the Authorization that its start URL gave

    def covers(self, address: str) -> bool:
        if (root := root_of(address)) in self._roots:
            return True
        host, port = host_and_port(root)
        return any(f".{host}".endswith(f".{name}") and only in (None, port) for name, only in self.domains)

    def excludes(self, address: str) -> bool:
        return bool(self._globs.excluded and self._globs.excluded(_glob_path(address)))

    def wants(self, address: str) -> bool:
        """Whether to store it. A page that is merely not included is still read for its links."""
        return not (self.include or self.exclude) or self._globs.admits(_glob_path(address))

    def __reduce__(self) -> tuple[object, ...]:
        """Compiled patterns cannot be sent to another process."""
        return Scope, (self.starts, self.domains, self.include, self.exclude, self.logins)

    @cached_property
    def _globs(self) -> Globs:
        return make_globs(self.include, self.exclude)

    @cached_property
    def _roots(self) -> set[str]:
        sites = set(map(root_of, self.starts))
        return sites | {root.replace("http:", "https:", 1) for root in sites if host_and_port(root)[1] == 80}


def make_scope(urls: Sequence[str], domains: Sequence[str], include: Patterns, exclude: Patterns) -> Scope:
    if not urls:
        raise UsageError("Name a URL to start from.")
    make_globs(include, exclude)  # refuses a bad pattern
    starts, logins = [], {}
    for place, url in enumerate(urls, 1):
        if not (address := address_of(url)):
            shown = f"URL {place}" if "@" in url else repr(url)  # it may hold a password
            raise UsageError(f"Cannot crawl {shown}. Give a whole URL, such as https://example.edu/.")
        starts.append(address)
        if (parts := urlsplit(url.strip())).username:
            login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
            logins[root_of(address)] = f"Basic {b64encode(login).decode()}"
    return Scope(tuple(dict.fromkeys(starts)), tuple(map(_domain, domains)), include, exclude, logins)


def _domain(given: str) -> tuple[str, int | None]:
    if not (match := _DOMAIN.fullmatch(given)) or not (address := address_of(f"http://{match[1]}/")):
        raise UsageError("--domain takes a name such as example.edu, with or without a port.")
    return host_and_port(root_of(address))[0], int(match[2]) if match[2] else None


def _glob_path(address: str) -> str:
    return unquote(path_of(address)).lstrip("/")
