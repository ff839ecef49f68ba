"""One spelling for each URL, and the URLs that a crawl may request.

A URL is rebuilt from its parts, so that no two parsers can read it differently.
"""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from chunkwright.model.errors import UsageError
from chunkwright.sources.globs import Globs, Patterns, make_globs

LONGEST_URL = 2000
_DOMAIN = re.compile(r"(?:\*?\.)?([^\s/\\:@?#*]+)(?::(\d{1,5}))?")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")
_LEFT_AS_IT_IS = "%/?:@!$&'()*+,;=[]"
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9_.~-]")
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;]*", re.IGNORECASE)
# A `sid` may name a section, and a small `sessionid` a part of a conference.
_SESSION_OR_TRACKING = re.compile(
    r"(?:utm_\w+|gclid|fbclid|msclkid|yclid|mc_[ce]id|_ga|spm|jsessionid|phpsessid|aspsessionid\w*"
    r"|cfid|cftoken)=.*|session_?id=(?!\d{,6}$).*|sid=[0-9a-f]{32}",
    re.IGNORECASE,
)


def address_of(link: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """What to request for a link, without credentials, fragment, session or tracking. None unless http(s).

    As in a browser, the path is sent in UTF-8 and the query in the `encoding` of the link's page.
    """
    place, mark, query = link.strip().partition("#")[0].partition("?")
    try:
        parts = urlsplit(urljoin(base, place.replace("\\", "/") + mark + query))
        name, port = (parts.hostname or "").encode("idna").decode().rstrip("."), parts.port
        path = _escaped(_SESSION_IN_PATH.sub("", parts.path), "utf-8")
        query = _escaped(parts.query, encoding)
    except ValueError:
        return None
    host = f"[{name}]" if ":" in name else name
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host = f"{host}:{port}"
    query = "&".join(pair for pair in query.split("&") if pair and not _SESSION_OR_TRACKING.fullmatch(pair))
    address = f"{parts.scheme}://{host}{_without_dots(path)}{query and '?'}{query}"
    return address if len(address) <= LONGEST_URL else None


def url_of(address: str) -> str:
    """The name of its document. The request keeps the link's own order, which robots.txt may rely on."""
    if "&" not in address:
        return address
    place, mark, query = address.partition("?")
    return place + mark + "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))


def root_of(address: str) -> str:
    """The scheme, host and port, which name its site."""
    return address[: address.index("/", len("https://"))]


def path_of(address: str) -> str:
    return address[len(root_of(address)) :].partition("?")[0]


@lru_cache(maxsize=1024)
def host_and_port(root: str) -> tuple[str, int]:
    parts = urlsplit(root)
    return parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]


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


def _escaped(text: str, encoding: str) -> str:
    def plainest(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(plainest, quote(text, _LEFT_AS_IT_IS, encoding, "xmlcharrefreplace"))


def _without_dots(path: str) -> str:
    if "/." not in path:
        return path or "/"
    kept: list[str] = []
    for segment in (segments := path.split("/")[1:]):
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(kept + [""] * (segments[-1] in (".", "..")))
