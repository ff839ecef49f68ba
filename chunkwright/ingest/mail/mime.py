"""A MIME message as mail programs really write it: its parts, and its headers and bodies as text."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from chunkwright.ingest.decoding import decoded, encoding_of_names
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

ATTACHED_MESSAGE = "application/x-attached-message"
_MESSAGE_TYPES = ("message/rfc822", "message/global", "message/news")
# A byte order mark, blank lines, and the count of bytes that Apple Mail puts first.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\d+ *\r?\n)?")
_BLANK_LINE = re.compile(rb"\n\r?\n|\Z")
_HEADERS = re.compile(
    rb".*^(?:from|to|b?cc|subject|date|received|mime-version|(?:content|message|x)-[\w-]+):",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_STRAY_LINE = re.compile(rb"\n(?![\w.-]+(?::|\Z)|[ \t])")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
_NO_CHARSET = ("", "us-ascii", "ascii", "unknown-8bit", "x-unknown", "default")
_STATED_CHARSET = re.compile(rb"(?:charset=\"?|=\?)(?!us-ascii)([\w-]{3,20})", re.IGNORECASE)
_STATED_WITHIN = 1 << 16


class _Verbatim(Compat32):
    """The modern policy decodes by a header's label alone, and labels are often wrong."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class MimePart(Message):
    def get_content_type(self) -> str:
        """The parser leaves an attached message's bytes as they are, since it does not see one."""
        stated = super().get_content_type()
        return ATTACHED_MESSAGE if stated in _MESSAGE_TYPES else stated.replace("message/", "x-report/")

    @property
    def parts(self) -> "list[MimePart]":
        payload = self.get_payload() if self.is_multipart() else []
        return [part for part in payload if isinstance(part, MimePart)]

    @property
    def is_cut_short(self) -> bool:
        return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in self.defects)

    @property
    def content(self) -> bytes:
        if encoding := self["content-transfer-encoding"]:  # the library takes "base64 " for another
            self.replace_header("content-transfer-encoding", encoding.strip(' \t\r\n";'))
        payload = self.get_payload(decode=True)
        return payload if isinstance(payload, bytes) else b""

    @property
    def addresses(self) -> set[str]:
        """Those by which a page can refer to it."""
        identity, location = ("".join(self.get(f"content-{name}", "").split()) for name in ("id", "location"))
        return {identity and f"cid:{identity.strip('<>')}", location} - {""}


def parsed(content: bytes) -> MimePart:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # as PowerShell saves it
        content = decoded(content).encode()
    if b"\n" not in content.rstrip():
        content = content.replace(b"\r", b"\n")
    content = _PREAMBLE.sub(b"", content, count=1).replace(b"\r\r\n", b"\r\n")
    end = next(_BLANK_LINE.finditer(content)).start()
    if not (headers := _HEADERS.match(content, 0, end)):
        raise ReadError("corrupt: the content is not a mail message")
    # After a line that lost its indent, the parser would take the other headers, Bcc too, for the body.
    content = _STRAY_LINE.sub(b"\n ", headers[0]) + content[headers.end() :]
    message = BytesParser(MimePart, policy=_Verbatim()).parsebytes(content)
    assert isinstance(message, MimePart)
    return message


def with_usual_charset(content: bytes, options: ReadOptions) -> ReadOptions:
    """A part or a header that states none is likely in the one that another does."""
    found = _STATED_CHARSET.search(content, 0, _STATED_WITHIN)
    return replace(options, charset=found[1].decode() if found else "")


def part_text(part: MimePart, options: ReadOptions) -> str:
    labelled = _labelled(part.get_content_charset(""), options)
    return decoded(part.content, labelled, is_page=part.get_content_subtype() == "html")


def header_text(value: str, options: ReadOptions) -> str:
    def words(run: re.Match[str]) -> str:
        with suppress(HeaderParseError):  # neighbours are joined first, since programs cut characters in two
            pieces = decode_header(run[0])
            return "".join(short_text(raw, (label or "").partition("*")[0], options) for raw, label in pieces)
        return run[0]

    raw = "".join(value.splitlines()).encode(errors="surrogateescape")
    return " ".join(_ENCODED_WORDS.sub(words, short_text(raw, "", options)).replace("\0", "").split())


def short_text(raw: bytes, charset: str, options: ReadOptions) -> str:
    """A name is no reason to refuse a message."""
    if raw.isascii() and raw.decode().isprintable() and not charset.lower().startswith(("utf-7", "hz")):
        return raw.decode()
    with suppress(ReadError):
        return decoded(raw, _labelled(charset, options))
    return raw.decode(encoding_of_names(raw), "replace")


def file_name(part: MimePart, options: ReadOptions) -> str:
    name = part.get_param("filename", "", "content-disposition") or part.get_param("name", "")
    if isinstance(name, tuple):
        raw = name[2].encode("latin-1", "surrogateescape")
        name = short_text(raw, name[0] or "", options)
    return header_text(name, options)


def sent_at(stated: str) -> str:
    """Written as a chunk's `modified` is. Empty for a date that cannot be read."""
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(stated)
        return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
    return ""


def _labelled(charset: str, options: ReadOptions) -> ReadOptions:
    return options if charset.lower() in _NO_CHARSET else replace(options, charset=charset.removeprefix("x-"))
