"""The pictures behind a document's placeholders, whatever its format: to save, and to read."""

from collections.abc import Hashable
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from chunkwright.ingest.decryption import decrypted
from chunkwright.ingest.formats import FORMATS
from chunkwright.model.blocks import Block, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions


class PictureFile(NamedTuple):
    content: bytes
    suffix: str


class Pictures(Protocol):
    """Made from a path and the options. Both methods raise ReadError for a picture that is not there."""

    def identity(self, block: Block) -> Hashable:
        """The same for each use of one picture, and cheap."""

    def file(self, block: Block) -> PictureFile: ...

    def close(self) -> None: ...


class LinkedPictures:
    """Those of a format that only names its pictures. Nothing is fetched."""

    def identity(self, block: Block) -> Hashable:
        return self.file(block)

    def file(self, block: Block) -> PictureFile:
        raise ReadError("the picture is not in the file")

    def close(self) -> None:
        pass


def open_pictures(file_type: str, path: Path, options: ReadOptions) -> Pictures:
    if file_type not in FORMATS or not (source := FORMATS[file_type].pictures):
        return LinkedPictures()
    with decrypted(path, options.password) as plain:  # those of Office files open theirs at once
        pictures: Pictures = resolve_name(f"chunkwright.ingest.{source}")(plain, options)
    return pictures


def save_pictures(document: Document, path: Path, options: ReadOptions, folder: Path) -> list[UnreadPage]:
    """One that is only linked, or is damaged, has no file. Reports those that cannot be cut to size."""
    unsaved = []
    with closing(open_pictures(document.file_type, path, options)) as pictures:
        for block in document.blocks:
            if block.image:
                target = folder / block.image
                target.parent.mkdir(parents=True, exist_ok=True)
                try:
                    content, suffix = pictures.file(block)
                    target.with_suffix(suffix).write_bytes(content)
                except ReadError as error:
                    if block.image_part and (block.image_crop or block.image_covers):
                        unsaved.append(UnreadPage(0, f"{block.image} is not saved: {error}"))
    return unsaved
