"""What a response holds, by its headers and its content. The URL alone tells little: download.jsp?id=3."""

import mimetypes
import re
from datetime import UTC, datetime
from email.message import Message
from email.utils import collapse_rfc2231_value, parsedate_to_datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from chardet.registry import lookup_encoding

from chunkwright.ingest import FORMATS, detect_format, is_known_extension
from chunkwright.model.errors import ReadError
from chunkwright.sources.site.urls import path_of

_UNWANTED_NAME = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|webp|avif|svg|ico|tiff?|psd|css|m?js|map|wasm|swf|woff2?|[ot]tf|eot|mp[34g]|m4[av]"
    r"|mpeg|avi|mov|mkv|flv|wm[av]|webm|rmvb|wav|ogg|flac|rar|7z|tar|t?gz|bz2|xz|iso|exe|msi|dmg|apk|jar)$",
    re.IGNORECASE,
)
_UNWANTED_TYPE = re.compile(
    r"(?:image|video|audio|font)/|text/(?:css|calendar|event-stream)|.*(?:javascript|json|rss\+xml|atom\+xml)"
)
# Word files are served as these too, so a document's name overrules them.
_ARCHIVE_TYPE = re.compile(r"application/(?:x-)?(?:zip|gzip|tar|bzip2|7z|rar|vnd\.rar)")
_TEXT_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/plain": ".txt",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
}
# Browsers read these as their Windows supersets.
_CHARSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874"}
_NO_DOCUMENT = ("png", "jpeg", "tiff")
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
_LONGEST_NAME = 60  # characters, of up to four bytes


class HttpResponse(NamedTuple):
    status: int
    headers: dict[str, list[str]]  # by their names in lower case, with a character for each byte
    body: bytes = b""

    def header(self, name: str) -> str:
        return self.headers.get(name.lower(), [""])[-1]

    @property
    def location(self) -> str:
        """Servers send raw bytes here, and expect the same back."""
        return quote_from_bytes(self.header("Location").encode("latin-1"), bytes(range(0x21, 0x7F)))

    @property
    def media_type(self) -> str:
        return self.header("Content-Type").partition(";")[0].strip().lower()

    @property
    def charset(self) -> str:
        message = Message()
        message["Content-Type"] = self.header("Content-Type")
        name = lookup_encoding(message.get_content_charset("")) or ""
        return _CHARSETS.get(name, name)


class Spooled(NamedTuple):
    path: Path
    name: str


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    validators = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {name: value for name, value in validators.items() if value}


def header_time(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def has_unwanted_name(address: str) -> bool:
    return bool(_UNWANTED_NAME.search(address.partition("?")[0], address.index("/", len("https://"))))


def is_unwanted(response: HttpResponse) -> bool:
    media, name = response.media_type, _given_name(response)
    if name and (_UNWANTED_NAME.search(name) or is_known_extension(PurePosixPath(name).suffix)):
        return bool(_UNWANTED_NAME.search(name))
    return bool(_UNWANTED_TYPE.match(media) or (name and _ARCHIVE_TYPE.match(media)))


def is_no_page(response: HttpResponse) -> bool:
    return _TEXT_SUFFIXES.get(response.media_type) != ".html"


def spool(response: HttpResponse, url: str, place: Path) -> Spooled | None:
    """Writes a document at or under `place`, with the extension that brings its reader."""
    given = _given_name(response)
    name = PurePosixPath(given or _text(path_of(url).rstrip("/").rpartition("/")[2].encode()))
    claimed = _claimed_suffix(response.media_type, name.suffix.lower(), is_given=bool(given))
    if claimed == ".txt" != name.suffix.lower() and b"\0" in response.body[:1024]:
        claimed = ""  # some servers call whatever they do not know plain text
    file = place.with_suffix(claimed)
    file.write_bytes(response.body)
    if not (suffix := _true_suffix(file)):
        file.unlink()
        return None
    title = name.stem or url
    if suffix == ".html":
        return Spooled(file if claimed == suffix else file.rename(place.with_suffix(suffix)), title)
    # A Word file's name helps to choose its title.
    folder, file = place, file.rename(place.with_suffix(".part"))
    folder.mkdir()
    return Spooled(file.rename(folder / (_UNSAFE_IN_A_NAME.sub("_", title)[:_LONGEST_NAME] + suffix)), title)


def _claimed_suffix(media: str, named: str, *, is_given: bool) -> str:
    known = named if is_known_extension(named) else ""
    typed = _TEXT_SUFFIXES.get(media) or mimetypes.guess_extension(media) or ""
    if typed == ".html" and not (known and is_given):
        return typed
    return known or (typed if is_known_extension(typed) else "")


def _true_suffix(file: Path) -> str:
    """A file that claims to be a document and is none keeps its claim, so that its reader says why."""
    try:
        found = detect_format(file)
    except ReadError:
        return file.suffix
    if found in _NO_DOCUMENT or (found == "zip" and file.suffix != ".zip"):
        return ""
    extensions = FORMATS[found].extensions.split() if found in FORMATS else [file.suffix]
    return file.suffix if file.suffix in extensions and found != "html" else extensions[0]


def _given_name(response: HttpResponse) -> str:
    if not (disposition := response.header("Content-Disposition")):
        return ""
    message = Message()
    # The second byte of a GBK character can be a backslash, so no raw byte may reach the parser.
    message["Content-Disposition"] = re.sub(
        r"[\x81-\xfe][\x40-\xfe]|[\x80-\xff]",
        lambda raw: "%" + raw[0].encode("latin-1").hex("%"),
        disposition,
    )
    names = [value for key, value in message.get_params([], "Content-Disposition") if key == "filename"]
    stated = [collapse_rfc2231_value(name) for name in names if isinstance(name, tuple)]
    name = stated[0] if stated else _text(names[0].encode()) if names else ""
    return re.split(r"[/\\]", name)[-1].strip()


def _text(escaped: bytes) -> str:
    raw = unquote_to_bytes(escaped)
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("gb18030", "replace")
