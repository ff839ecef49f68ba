"""A prefix in a bucket: its URL, its listing, and its objects' content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.parse import unquote

from chunkwright.model.chunk import digest
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.paths import path_text
from chunkwright.sources.folder.files import SIDECAR_SUFFIX, modified_time
from chunkwright.sources.given import Readable

SCHEME = "s3://"
BLOCK_BYTES = 16 << 20  # of one request
# A secret can hold slashes, and a key any sign, but a bucket's name holds neither a colon nor an @.
_URL = re.compile(r"s3://(?:([^:/@]+):([^@]+)@)?([\w.-]+(?:/(?!.*\?[\w-]+=).*)?)", re.IGNORECASE | re.DOTALL)
_CREDENTIALS = re.compile(r"(?<=://)[^\s@]+@")


class Address(NamedTuple):
    url: str  # without credentials, or a slash at its end
    key: str | None
    secret: str | None

    def __repr__(self) -> str:
        return self.url


class StoredObject(NamedTuple):
    url: str
    version: str  # changes with the content
    size: int
    modified: str


def is_object_url(given: object) -> bool:
    return isinstance(given, str) and given.lower().startswith(SCHEME)


def parse_address(given: str) -> Address:
    if not (match := _URL.fullmatch(path_text(given))):  # it is not quoted, since it may hold a secret
        raise UsageError("Give object storage as s3://BUCKET/PREFIX, with no query.")
    key, secret, place = match.groups()
    return Address(SCHEME + place.rstrip("/"), key and unquote(key), secret and unquote(secret))


class Prefix:
    """Its methods raise ReadError. The driver finds the endpoint, and any credentials that the URL lacks."""

    def __init__(self, address: Address) -> None:
        if find_spec("s3fs") is None:
            raise UsageError("Object storage needs an extra: pip install 'chunkwright[s3]'")
        import fsspec

        self.url = address.url
        own = {"key": address.key, "secret": address.secret} if address.key else {}
        self._driver = fsspec.filesystem("s3", skip_instance_cache=True, use_listings_cache=False, **own)

    def objects(self) -> dict[str, StoredObject]:
        """By URL: all that are under it, or else the one that it names, with its sidecar."""
        with _driver_errors():
            listed = filter(_is_object, self._driver.find(self.url, detail=True).values())
        found = {each.url: each for each in map(_described, listed)}
        if self.url in found and (sidecar := self.look_up(self.url + SIDECAR_SUFFIX)):
            found[sidecar.url] = sidecar
        return found

    def look_up(self, url: str) -> StoredObject | None:
        with _driver_errors():
            try:
                facts = self._driver.info(url)
            except FileNotFoundError:
                return None
        return _described(facts) if _is_object(facts) else None

    @contextmanager
    def opened(self, listed: StoredObject) -> Iterator[Readable]:
        with _driver_errors(), self._driver.open(listed.url, block_size=BLOCK_BYTES) as file:
            # Also where a server has taken a key with "../" for another.
            if _described(file.details).version != listed.version:
                raise ReadError("changing: it is not the object that was listed; the next run tries again")
            yield file


def _is_object(facts: dict[str, Any]) -> bool:
    """Neither a folder, nor the marker that stands for one."""
    return facts["type"] == "file" and not facts["name"].endswith("/")


def _described(facts: dict[str, Any]) -> StoredObject:
    time = facts.get("LastModified")
    modified = modified_time(time.timestamp() if time else 0)
    version = digest(facts.get("ETag", "").strip('"') or modified, facts["size"])
    return StoredObject(SCHEME + facts["name"], version, facts["size"], modified)


@contextmanager
def _driver_errors() -> Iterator[None]:
    try:
        yield
    except ReadError:
        raise
    except Exception as error:  # those of s3fs, botocore and aiohttp have no other base in common
        raise ReadError(f"unreachable: {_CREDENTIALS.sub('', str(error)) or type(error).__name__}") from None
