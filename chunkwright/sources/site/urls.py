"""One spelling for each URL. It is rebuilt from its parts, so that no two parsers can read it differently."""

import re
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit

LONGEST_URL = 2000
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
