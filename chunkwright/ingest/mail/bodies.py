"""Sorts a message's parts into the text that its reader sees, and attachments."""

import re
from contextlib import suppress
from dataclasses import replace
from mimetypes import guess_extension
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.html.blocks import BlockReader
from chunkwright.ingest.html.dom import QUOTED, new_counts
from chunkwright.ingest.html.parts import name_pictures
from chunkwright.ingest.html.styles import PageStyles
from chunkwright.ingest.mail.mime import ATTACHED_MESSAGE, MimePart, file_name, header_text, parsed, part_text
from chunkwright.ingest.mail.plain import plain_blocks
from chunkwright.ingest.mail.signed import signed_content
from chunkwright.ingest.structure.lines import StyledLine
from chunkwright.model.blocks import SetAside, UnreadPage
from chunkwright.model.document import InnerFile
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

_BODIES = ("text/html", "text/plain")
# Signatures, keys, a Mac's resource forks, and the transport's own headers and reports.
_MACHINERY = re.compile(
    r"application/(?:(?:x-)?pkcs7-signature|pgp-(?:signature|keys)|applefile)|text/rfc822-headers"
    r"|x-report/(?!partial|external).*"
)
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/x-microsoft-rpmsg-message")
_ENCRYPTED = "encrypted: the message opens only with its recipient's key; save a decrypted copy"
_ABSENT = "unsupported: the message holds only its name, or an object that is no file"
_ARMORED = re.compile(
    r"^-----BEGIN PGP MESSAGE-----.*?(?:-----END PGP MESSAGE-----|\Z)", re.MULTILINE | re.DOTALL
)
_REPLIES = "blockquote[type=cite i], blockquote.gmail_quote, blockquote#isReplyContent"
_LONGEST_SUBJECT = 60  # in a file's name


class MailBody:
    def __init__(self, message: MimePart, options: ReadOptions) -> None:
        self.lines: list[StyledLine] = []
        self.set_aside: list[SetAside] = []
        self.unread: list[UnreadPage] = []
        self.files: list[MimePart] = []  # with the pictures that the text shows
        self._options, self._counts = options, new_counts()
        self._shown: set[str] = set()
        self._related: set[int] = set()
        self._read(message)

    def attachments(self) -> tuple[InnerFile, ...]:
        attached = ((part, part.content) for part in self.files if not self._is_illustration(part))
        return tuple(
            InnerFile(self._name(part), content, cause="" if content else _ABSENT)
            for part, content in attached
            if content or file_name(part, self._options)
        )

    def _read(self, part: MimePart) -> None:
        kind, name = part.get_content_type(), file_name(part, self._options).lower()
        try:
            if kind in _ENCRYPTED_TYPES or name == "message.rpmsg":
                raise ReadError(_ENCRYPTED)
            if name == "smime.p7m" or (kind.endswith("pkcs7-mime") and not name):
                if (content := signed_content(part.content)) is None:
                    raise ReadError(_ENCRYPTED)
                self._read(parsed(content))
            elif kind.startswith("multipart/"):
                self._read_parts(part)
            elif kind in _BODIES and not name and part.get_content_disposition() != "attachment":
                (self._read_html if kind == "text/html" else self._read_plain)(part)
            elif not _MACHINERY.fullmatch(kind) and name != "smime.p7s":
                self.files.append(part)
        except ReadError as error:
            self.unread.append(UnreadPage(0, str(error)))

    def _read_parts(self, whole: MimePart) -> None:
        if not whole.parts and b"content-" not in whole.content.lower():  # only its header says so
            self._read_plain(whole)
            return
        if whole.get_content_subtype() == "alternative":
            self._read_twins(whole.parts)
        else:
            if whole.get_content_subtype() == "related":
                self._related.update(map(id, whole.parts))
            for part in whole.parts:
                self._read(part)
        if not whole.parts or whole.is_cut_short:
            raise ReadError("corrupt: the message is cut short or damaged")

    def _read_twins(self, parts: list[MimePart]) -> None:
        """The richest that says anything. A plain twin may spell out what the HTML hides."""
        twins = [part for part in parts if part.is_multipart() or part.get_content_type() in _BODIES]
        start, asides = len(self.lines), len(self.set_aside)
        for twin in sorted(twins, key=lambda part: part.get_content_type() != "text/plain")[::-1]:
            self._read(twin)
            if len(self.set_aside) > asides or any(not line.block.image for line in self.lines[start:]):
                break
        for part in parts:  # some programs put attachments among the twins
            if part not in twins and (
                not twins or part.get_content_maintype() != "text" or part.get_filename()
            ):
                self._read(part)

    def _read_html(self, part: MimePart) -> None:
        page = LexborHTMLParser(self._unarmored(part))
        name_pictures(page, unquote)
        self._shown.update(unquote(node.attributes.get("src") or "") for node in page.css("[src]"))
        for quote in page.css(_REPLIES):
            quote.attrs[QUOTED] = ""
        styles = PageStyles(page)
        styles.are_all_known = True  # mail programs fetch no sheets either
        reader = BlockReader(page, styles, counts=self._counts)
        self.lines += reader.lines
        self.set_aside += reader.set_aside

    def _read_plain(self, part: MimePart) -> None:
        form, deletes = (str(part.get_param(name, "")).lower() for name in ("format", "delsp"))
        for block in plain_blocks(self._unarmored(part), form == "flowed", deletes == "yes"):
            self.lines.append(
                StyledLine(replace(block, anchor=f"paragraph {next(self._counts['paragraph'])}"))
            )

    def _unarmored(self, part: MimePart) -> str:
        text, count = _ARMORED.subn("", part_text(part, self._options))
        self.unread += [UnreadPage(0, _ENCRYPTED)] if count else []
        return text

    def _is_illustration(self, part: MimePart) -> bool:
        is_inline = id(part) in self._related and part.get_content_disposition() != "attachment"
        is_picture = part.get_content_maintype() == "image"
        return bool(part.addresses & self._shown) or (is_inline and is_picture)

    def _name(self, part: MimePart) -> str:
        name, kind = file_name(part, self._options), part.get_content_type()
        if kind != ATTACHED_MESSAGE:
            suffix = "" if "." in name or kind.endswith("octet-stream") else guess_extension(kind) or ""
            return (name or "attachment") + suffix
        with suppress(ReadError):
            name = (
                name or header_text(parsed(part.content).get("subject", ""), self._options)[:_LONGEST_SUBJECT]
            )
        return re.sub(r"[/\\]", "_", name or "message") + ("" if name.lower().endswith(".eml") else ".eml")
