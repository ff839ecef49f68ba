"""PDF files, a page at a time."""

from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from chunkwright.ingest.authors import real_author
from chunkwright.ingest.pdf.pages import PdfPages
from chunkwright.ingest.pdf.pdfium.attachments import attachments
from chunkwright.layout.document import assemble
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import SetAside
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.markdown import blocks_markdown
from chunkwright.model.options import ReadOptions
from chunkwright.model.page_ranges import chosen_pages
from chunkwright.model.sharing import Share, alone


def read_pdf(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    if options.inset:
        return _first_page(path, replace(options, inset=False), share)
    with closing(PdfPages(path, options)) as pages:
        title, outline = pages.file.title(), pages.file.outline()
        author = real_author(pages.file.author())
        count = pages.file.page_count
        numbers, is_holder = chosen_pages(options.pages, count), pages.file.has_attachments()
        read = share(pages, numbers, pages=True)
    pinned_to = [number for number, page in zip(numbers, read, strict=True) if page.has_files]
    document = assemble([page.layout for page in read], title, outline, author)
    return replace(
        document,
        author=author,
        page_count=count,
        unread=tuple(sorted([*document.unread, *(page.rest for page in read if page.rest)])),
        characters_read=sum(page.characters for page in read),
        page_decisions=tuple(page.decision for page in read if page.decision),
        inner=attachments(path, options.password, pinned_to) if is_holder or pinned_to else (),
    )


def _first_page(path: Path, options: ReadOptions, share: Share) -> Document:
    """It has no other page then, so that none can be drawn."""
    first, rest = read_pdf(path, replace(options, pages="1"), share), ""
    with suppress(ReadError):
        rest = blocks_markdown(read_pdf(path, replace(options, pages="2-", ocr="off"), share).blocks)
    set_aside = first.set_aside + (SetAside("hidden", rest, anchor="after page 1"),) * bool(rest)
    read = first.characters_read + count_characters(rest)
    return replace(first, set_aside=set_aside, characters_read=read, page_count=1, inner=())
