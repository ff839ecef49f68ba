"""Word's .docx, read as it would look with every tracked change accepted."""

from pathlib import Path
from zipfile import ZipFile

from chunkwright.ingest.docx.body import BodyReader
from chunkwright.ingest.docx.drawings import with_chart_captions
from chunkwright.ingest.docx.listings import with_listings
from chunkwright.ingest.docx.title import lift_title
from chunkwright.ingest.office.covers import doubt_notice
from chunkwright.ingest.office.package import ArchivePart, W, office_author
from chunkwright.ingest.structure import caption_tables
from chunkwright.ingest.structure.contents import lift_contents
from chunkwright.ingest.structure.headings import find_headings
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import AsideReason
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError, ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_FURNITURE: tuple[AsideReason, ...] = ("header", "footer")


def read_docx(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    with ZipFile(path) as archive:
        package = ArchivePart(archive)
        main = next(iter(package.related("officeDocument")), ArchivePart(archive, "word/document.xml"))
        if main.root is None or (body := main.root.find(W + "body")) is None:
            raise ReadError("corrupt: the archive holds no document body")
        reader = BodyReader(main, body)
        if options.inset:
            reader.layers.hide_later_pages(_is_one_page(package))
        lines = list(reader.blocks(body, main))
        for reason in _FURNITURE:
            for part in main.related(reason):
                if part.root is not None:
                    lines += reader.blocks(part.root, part, reason, gone=reason)
        reader.read_loose_comments()
        author = office_author(archive)
    unread, inner = tuple(doubt_notice(reader.doubted)), reader.embedded.files
    if not (lines or unread or inner):
        raise EmptyError("empty: the document has no text")
    read = sum(block_characters(line.block) for line in lines)
    read += count_characters(*(aside.text for aside in reader.set_aside))
    lines, contents = lift_contents(with_chart_captions(list(with_listings(lines))))
    title, lines, name_matters = lift_title(lines, path.stem)
    blocks = caption_tables(find_headings(lines))
    set_aside = (*reader.set_aside, *contents)
    return Document(
        "docx",
        title,
        tuple(blocks),
        set_aside,
        unread,
        characters_read=read,
        name_matters=name_matters,
        author=author,
        inner=inner,
    )


def _is_one_page(package: ArchivePart) -> bool:
    """A program that lays nothing out leaves its template's counts, of one page and no words."""
    counts = package.related_root("extended-properties")
    return counts is not None and counts.findtext("{*}Pages") == "1" and counts.findtext("{*}Words") != "0"
