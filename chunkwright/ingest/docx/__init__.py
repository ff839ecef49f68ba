"""Word's .docx, read as it would look with every tracked change accepted."""

from pathlib import Path
from zipfile import ZipFile

from chunkwright.ingest.docx.body import BodyReader
from chunkwright.ingest.docx.captions import caption_tables
from chunkwright.ingest.docx.outline import find_headings, lift_title
from chunkwright.ingest.docx.package import Part
from chunkwright.ingest.docx.xml import W
from chunkwright.ingest.options import ReadOptions
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.document import AsideReason, Document
from chunkwright.model.errors import ReadError
from chunkwright.model.sharing import Share, alone

_PARTS_SET_ASIDE: dict[str, AsideReason] = {"header": "header", "footer": "footer", "comments": "comment"}


def read_docx(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    with ZipFile(path) as archive:
        package = Part(archive)
        main = next(iter(package.related("officeDocument")), Part(archive, "word/document.xml"))
        if main.root is None or (body := main.root.find(W + "body")) is None:
            raise ReadError("corrupt: the archive holds no document body")
        reader = BodyReader(main)
        styled = list(reader.blocks(body, main))
        for kind, reason in _PARTS_SET_ASIDE.items():
            for part in main.related(kind):
                if part.root is not None:
                    styled += reader.blocks(part.root, part, reason, gone=reason)
    if not styled and not reader.unread:
        raise ReadError("empty: the document has no text")
    read = sum(block_characters(line.block) for line in styled)
    read += count_characters(*(aside.text for aside in reader.set_aside))
    title, styled = lift_title(styled, path.stem)
    blocks = caption_tables(find_headings(styled))
    return Document(
        "docx", title, tuple(blocks), tuple(reader.set_aside), tuple(reader.unread), characters_read=read
    )
