"""Server URLs and credentials. No message here quotes a URL as given, since it may hold a password."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from chunkwright.model.errors import UsageError

DEFAULT_PORTS = {"http": 80, "https": 443}
# Narrower than the servers' rule, which lets `*` and `,` name several indices at once.
INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")
URL_FORM = "A server's URL has the form https://HOST:PORT/INDEX"


@dataclass(frozen=True, slots=True)
class ServerAuth:
    api_key: str | None = field(default=None, repr=False)
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    ca_file: str | Path | None = None


@dataclass(frozen=True, slots=True)
class ServerLocation:
    nodes: tuple[str, ...]  # without credentials or the index
    index: str
    headers: dict[str, str] = field(repr=False)
    ca_file: str | None

    def __str__(self) -> str:
        return f"{self.nodes[0]}/{self.index}"


def is_url(location: str) -> bool:
    return "://" in location


def parse_server(urls: Sequence[str], auth: ServerAuth) -> ServerLocation:
    parts = [_split(url) for url in urls]
    indices = {part.path.rstrip("/").rpartition("/")[2] for part in parts}
    if len(indices) > 1:
        raise UsageError("The URLs of one store must all end in the same index name.")
    if len({part.scheme for part in parts}) > 1:
        raise UsageError("The URLs of one store must be all https or all http.")
    if not INDEX_NAME.fullmatch(index := indices.pop()):
        raise UsageError(f"{URL_FORM}, where INDEX has lower-case letters, digits, '.', '_' and '-'.")
    for part in parts:
        if part.username and not (auth.api_key or auth.username):
            password = unquote(part.password) if part.password else auth.password
            auth = replace(auth, username=unquote(part.username), password=password)
    ca_file = _ca_file(auth, parts[0].scheme)
    return ServerLocation(tuple(map(_node, parts)), index, _headers(auth), ca_file)


def _split(url: str) -> SplitResult:
    try:
        part = urlsplit(url)
        sound = part.scheme in DEFAULT_PORTS and part.hostname and part.port != 0
    except ValueError:
        sound = False
    if not sound or part.query or part.fragment or "@" in part.path:
        raise UsageError(f"{URL_FORM}. A user name or password in it must be percent-encoded.")
    return part


def _node(part: SplitResult) -> str:
    host = f"[{part.hostname}]" if ":" in str(part.hostname) else part.hostname
    prefix = part.path.rstrip("/").rpartition("/")[0]
    return f"{part.scheme}://{host}:{part.port or DEFAULT_PORTS[part.scheme]}{prefix}"


def _ca_file(auth: ServerAuth, scheme: str) -> str | None:
    if not auth.ca_file:
        return None
    if scheme != "https":
        raise UsageError("A CA file was given, but the server's URL is not https.")
    if not (path := Path(auth.ca_file).expanduser()).is_file():
        raise UsageError(f"The CA file {path} does not exist.")
    return str(path)


def _headers(auth: ServerAuth) -> dict[str, str]:
    if auth.api_key and auth.username:
        raise UsageError("Give an API key or a user name, not both.")
    if auth.api_key:
        # The HTTP library would refuse such a key too, but would quote it.
        if not re.fullmatch(r"[!-~]+", key := auth.api_key.strip()):
            raise UsageError("The API key has characters that no key has. Give its encoded form.")
        return {"authorization": f"ApiKey {key}"}
    if bool(auth.username) != bool(auth.password):
        raise UsageError("A server's user name and password must be given together.")
    if auth.username:
        pair = f"{auth.username}:{auth.password}".encode(errors="surrogateescape")
        return {"authorization": f"Basic {b64encode(pair).decode()}"}
    return {}
