"""A web page saved as one file (.mht), in which its sheets and pictures are MIME parts."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urljoin

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.html import page_document
from chunkwright.ingest.html.parts import name_pictures
from chunkwright.ingest.mail import mail_document
from chunkwright.ingest.mail.mime import parsed, part_text
from chunkwright.model.blocks import UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone


def read_mht(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    message = parsed(path.read_bytes())
    parts = message.parts or [message]
    pages = [part for part in parts if part.get_content_type() == "text/html"]
    if not pages or "to" in message:  # Outlook saves mail so too
        return mail_document("mht", message, options)
    markup = part_text(pages[0], options)
    if "<frameset" in markup.lower() and pages[1:]:  # Excel has a frame for each sheet
        markup = "".join(part_text(page, options) for page in pages[1:])
    sheets = {
        address: part.content
        for part in parts
        if part.get_content_type() == "text/css"
        for address in part.addresses
    }

    def sheet_at(referrer: str, link: str) -> tuple[str, bytes] | None:
        bases, wanted = (referrer,) if referrer else sorted(pages[0].addresses), []
        with suppress(ValueError):
            wanted = [urljoin(base, link) for base in bases]
        found = [at for at in wanted if at in sheets] or [at for at in sheets if link and at.endswith(link)]
        return (found[0], sheets[found[0]]) if found else None

    page = LexborHTMLParser(markup, scripting=True)
    name_pictures(page, unquote)
    unread = (UnreadPage(0, "corrupt: the file is cut short"),) if message.is_cut_short else ()
    return replace(page_document(page, sheet_at), file_type="mht", unread=unread)
