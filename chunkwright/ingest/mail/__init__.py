"""Mail: who wrote to whom, one body, and the attachments as inner files. Bcc and routing are left out."""

import re
from dataclasses import replace
from pathlib import Path

from chunkwright.ingest.mail.bodies import MailBody
from chunkwright.ingest.mail.mime import MimePart, header_text, parsed, sent_at, with_usual_charset
from chunkwright.ingest.structure import structured
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import Block, SetAside
from chunkwright.model.document import Document, InnerFile
from chunkwright.model.errors import EmptyError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_QUOTED_NAME = re.compile(r"\"'?([^\"]*?)'?\" ?(?=<)")
_NEXT_IN_MAILBOX = re.compile(rb"\n(?=From \S+ .{,40}\d:\d\d.{,40}\n[\w-]+:)")
_ANCHOR = "header"


def read_eml(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    content = path.read_bytes()
    if content.startswith(b"From ") and len(messages := _NEXT_IN_MAILBOX.split(content)) > 1:
        files = (InnerFile(f"{number}.eml", message) for number, message in enumerate(messages, 1))
        return Document("eml", "", (), inner=tuple(files))
    return mail_document("eml", parsed(content), with_usual_charset(content, options))


def mail_document(file_type: str, message: MimePart, options: ReadOptions) -> Document:
    def header(name: str) -> str:
        values = dict.fromkeys(header_text(value, options) for value in message.get_all(name, []))
        return _QUOTED_NAME.sub(r"\1 ", ", ".join(filter(None, values))).strip()

    subject, body = header_text(message.get("subject", ""), options), MailBody(message, options)
    files = body.attachments()
    fields = {name: header(name) for name in _SHOWN_HEADERS}
    fields["Attachments"] = ", ".join(file.name for file in files)
    head = [Block("heading", subject, 1, anchor=_ANCHOR)] if subject else []
    head += (Block("paragraph", f"{name}: {text}", anchor=_ANCHOR) for name, text in fields.items() if text)
    if not (head or body.lines or body.unread):
        raise EmptyError("empty: the message has no text")
    text = structured(file_type, subject, body.lines) if body.lines else Document(file_type, subject, ())
    set_aside = body.set_aside + ([SetAside("hidden", bcc, anchor=_ANCHOR)] if (bcc := header("Bcc")) else [])
    read = sum(map(block_characters, head)) + count_characters(*(aside.text for aside in set_aside))
    return replace(
        text,
        blocks=(*head, *text.blocks),
        set_aside=(*set_aside, *text.set_aside),
        unread=tuple(dict.fromkeys(body.unread)),
        characters_read=read + text.characters_read,
        author=fields["From"] or header("Sender"),
        date=sent_at(fields["Date"]),
        inner=files,
    )
