"""Word's .docx, read as it would look with every tracked change accepted."""

from pathlib import Path
from zipfile import ZipFile

from chunkwright.ingest.docx.body import BodyReader
from chunkwright.ingest.docx.captions import caption_tables
from chunkwright.ingest.docx.contents import lift_contents
from chunkwright.ingest.docx.outline import find_headings
from chunkwright.ingest.docx.package import Part, office_author
from chunkwright.ingest.docx.title import lift_title
from chunkwright.ingest.docx.xml import W
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import AsideReason
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError, ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_FURNITURE: tuple[AsideReason, ...] = ("header", "footer")


def read_docx(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    with ZipFile(path) as archive:
        package = Part(archive)
        main = next(iter(package.related("officeDocument")), Part(archive, "word/document.xml"))
        if main.root is None or (body := main.root.find(W + "body")) is None:
            raise ReadError("corrupt: the archive holds no document body")
        reader = BodyReader(main, body)
        styled = list(reader.blocks(body, main))
        for reason in _FURNITURE:
            for part in main.related(reason):
                if part.root is not None:
                    styled += reader.blocks(part.root, part, reason, gone=reason)
        reader.read_loose_comments()
        author = office_author(archive)
    if not styled and not reader.unread:
        raise EmptyError("empty: the document has no text")
    read = sum(block_characters(line.block) for line in styled)
    read += count_characters(*(aside.text for aside in reader.set_aside))
    styled, contents = lift_contents(styled)
    title, styled, name_matters = lift_title(styled, path.stem)
    blocks = caption_tables(find_headings(styled))
    set_aside = (*reader.set_aside, *contents)
    unread = tuple(reader.unread)
    return Document(
        "docx",
        title,
        tuple(blocks),
        set_aside,
        unread,
        characters_read=read,
        name_matters=name_matters,
        author=author,
    )
