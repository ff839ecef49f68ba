"""Outlook's .msg, made into the MIME message that it would send, so that both are read alike."""

import codecs
import struct
from base64 import encodebytes
from contextlib import suppress
from datetime import datetime
from email.utils import format_datetime
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

import olefile
from oxmsg.domain import constants as ids
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from chunkwright.ingest.mail import mail_document
from chunkwright.ingest.mail.mime import MimePart, parsed, short_text
from chunkwright.ingest.mail.rtf import rtf_markup, unpacked_rtf
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

# The bytes before the properties: of the file's message, of an attached one, and of anything else.
_OUTERMOST, _ATTACHED, _OTHER = 32, 24, 8
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_RECIPIENT_KIND = 0xF  # the other bits are flags
_DISPLAYED = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}
_RECIPIENT_TYPE, _RTF, _DELIVERED, _CONTENT_ID, _SHORT_NAME = 0x0C15, 0x1009, 0x0E06, 0x3712, 0x3704
_AUTHORS = (
    (0x0042, 0x5D02, 0x0065),
    (0x0C1A, 0x5D01, 0x0C1F),
)  # on whose behalf, and by whom: name, addresses
_HIDDEN = 0x7FFE  # from the list of attachments, as a signature's picture is
_ATTACHED_OBJECT = "__substg1.0_3701000D"
_DAMAGE = (OSError, ValueError, TypeError, LookupError, OverflowError, struct.error)


class _NumberProperties(Properties):
    body_encoding = _str_prop_encoding = ""  # or a rare code page fails them all

    def charset(self, number: int) -> str:
        code_page = self.int_prop_value(number)
        with suppress(LookupError):
            return codecs.lookup(f"cp{code_page}").name
        with suppress(UnrecognizedCodePageError, UnsupportedEncodingError):
            return encoding_from_codepage(code_page or 0)
        return ""


class _MapiObject:
    """Strings are decoded here, since oxmsg takes GBK for GB2312 or Latin-9."""

    def __init__(self, storage: Storage, offset: int, options: ReadOptions, charset: str = "") -> None:
        self.storage, self.properties, self._options = storage, _NumberProperties(storage, offset), options
        self._streams = {stream.name: stream.bytes_ for stream in storage.streams}
        self.body_charset = self.properties.charset(ids.PID_INTERNET_CODEPAGE)
        self.charset = self.properties.charset(ids.PID_MESSAGE_CODEPAGE) or charset or self.body_charset

    def binary(self, number: int, kind: str = "0102") -> bytes:
        return self._streams.get(f"__substg1.0_{number:04X}{kind}", b"")

    def text(self, number: int) -> str:
        wide = self.binary(number, "001F").decode("utf-16-le", "replace")
        narrow = self.binary(number, "001E").rstrip(b"\0")
        return (wide or short_text(narrow, self.charset, self._options)).rstrip("\0")

    def person(self, name: int, *addresses: int) -> str:
        """Within Exchange an address is a path such as /O=ORG/CN=NAME, which nobody is shown."""
        address = next((text for text in map(self.text, addresses) if "@" in text), "")
        shown = self.text(name).strip("'")
        return shown if address in shown else f"{shown} <{address}>".lstrip()

    def within(self, storage: Storage, offset: int = _OTHER) -> "_MapiObject":
        return _MapiObject(storage, offset, self._options, self.charset)


def read_msg(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    return mail_document("msg", outlook_message(path, options), options)


def outlook_message(path: Path, options: ReadOptions) -> MimePart:
    try:
        with path.open("rb") as file, olefile.OleFileIO(file) as container:
            storage = Storage.from_ole(container)
            if any("stream" in issue or "sector" in issue for _, issue in container.parsing_issues):
                raise ValueError("a stream is incomplete")
        return parsed(_message(_MapiObject(storage, _OUTERMOST, options), options))
    except _DAMAGE as error:
        raise ReadError("corrupt: the file is cut short or damaged") from error


def _message(item: _MapiObject, options: ReadOptions) -> bytes:
    headers = {"Subject": item.text(ids.PID_SUBJECT), "From": "", **_recipients(item)}
    headers["From"] = next(filter(None, (item.person(*numbers) for numbers in _AUTHORS)), "")
    times = map(item.properties.date_prop_value, (ids.PID_CLIENT_SUBMIT_TIME, _DELIVERED))
    headers["Date"] = next((format_datetime(time) for time in times if isinstance(time, datetime)), "")
    with suppress(ReadError):  # converters leave some of them only there
        routed = parsed(item.text(ids.PID_TRANSPORT_MESSAGE_HEADERS).encode())
        headers |= {name: routed.get(name, "") for name in ("From", "Date") if not headers[name]}
    attached = [item.within(storage) for storage in item.storage.iter_attachment_storages()]
    signed = [each for each in attached if each.text(ids.PID_ATTACH_MIME_TAG).startswith("multipart/signed")]
    if signed:  # it holds the whole of the message
        parts = [signed[0].binary(ids.PID_ATTACH_DATA_BINARY)]
    else:
        is_wrapped = any(each.text(ids.PID_ATTACH_LONG_FILENAME) == "smime.p7m" for each in attached)
        parts = ([] if is_wrapped else [_body(item)]) + [_attachment(each, options) for each in attached]
    return _header_lines(headers) + _multipart("related", parts)


def _recipients(item: _MapiObject) -> dict[str, str]:
    listed: dict[str, list[str]] = {name: [] for name in _DISPLAYED}
    for each in map(item.within, item.storage.iter_recipient_storages()):
        if kind := _RECIPIENTS.get((each.properties.int_prop_value(_RECIPIENT_TYPE) or 0) & _RECIPIENT_KIND):
            listed[kind].append(
                each.person(ids.PID_DISPLAY_NAME, ids.PID_SMTP_ADDRESS, ids.PID_EMAIL_ADDRESS)
            )
    return {name: ", ".join(listed[name]) or item.text(number) for name, number in _DISPLAYED.items()}


def _body(item: _MapiObject) -> bytes:
    twins = [_part("text/plain; charset=utf-8", item.text(ids.PID_BODY).encode())]
    if html := item.binary(ids.PID_HTML):
        twins.append(_part(f'text/html; charset="{item.body_charset or item.charset}"', html))
    elif markup := item.text(ids.PID_HTML) or _from_rtf(item):
        twins.append(_part("text/html; charset=utf-8", markup.encode("utf-8-sig")))
    return _multipart("alternative", twins)


def _from_rtf(item: _MapiObject) -> str:
    if not (packed := item.binary(_RTF)):
        return ""
    has_plain = bool(item.text(ids.PID_BODY).strip())
    with suppress(*[ValueError] if has_plain else []):
        rtf = unpacked_rtf(packed)
        return "" if has_plain and rb"\fromtext" in rtf[:200] else rtf_markup(rtf)
    return ""


def _attachment(item: _MapiObject, options: ReadOptions) -> bytes:
    content, is_inline = (
        item.binary(ids.PID_ATTACH_DATA_BINARY),
        bool(item.properties.int_prop_value(_HIDDEN)),
    )
    kind = item.text(ids.PID_ATTACH_MIME_TAG)
    for storage in (each for each in item.storage.storages if each.name == _ATTACHED_OBJECT):
        streams = {stream.name: stream.bytes_ for stream in storage.streams}
        if "__properties_version1.0" in streams:
            return _part("message/rfc822", _message(item.within(storage, _ATTACHED), options))
        content = streams.get("Package") or streams.get("CONTENTS", b"")
        if content.startswith(b"BM"):  # pasted into an RTF body
            kind, is_inline = "image/bmp", True
    names = map(item.text, (ids.PID_ATTACH_LONG_FILENAME, ids.PID_DISPLAY_NAME, _SHORT_NAME))
    name = quote(next(filter(None, names), ""), safe="")
    headers = {
        "Content-Disposition": f"{'inline' if is_inline else 'attachment'}; filename*=utf-8''{name}",
        "Content-ID": item.text(_CONTENT_ID),
    }
    kind = kind if kind.startswith(("image/", "application/", "text/")) else "application/octet-stream"
    return _header_lines(headers) + _part(kind, content)


def _header_lines(headers: dict[str, str]) -> bytes:
    lines = (f"{name}: {' '.join(value.split())}\n" for name, value in headers.items() if value)
    return "".join(lines).encode(errors="replace")


def _part(kind: str, content: bytes) -> bytes:
    headers = {"Content-Type": kind, "Content-Transfer-Encoding": "base64"}
    return _header_lines(headers) + b"\n" + encodebytes(content)


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    boundary = sha256(b"".join(parts)).hexdigest()  # in no part, and the same each time
    head = _header_lines({"Content-Type": f"multipart/{kind}; boundary={boundary}"})
    return f"\n--{boundary}\n".encode().join([head, *parts]) + f"\n--{boundary}--\n".encode()
