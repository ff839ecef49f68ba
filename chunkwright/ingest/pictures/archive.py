"""The pictures of an Office file, as they are stored."""

from collections.abc import Hashable
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import ZipFile

from chunkwright.ingest.office.package import ArchivePart
from chunkwright.ingest.pictures import PictureFile
from chunkwright.model.blocks import Block
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

# The archive chooses the name, and must not have us write a script or a program.
_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".emf", ".wmf"}


class ArchivedPictures:
    def __init__(self, path: Path | BinaryIO, options: ReadOptions) -> None:
        self._archive = ZipFile(path)

    def identity(self, block: Block) -> Hashable:
        return sha256(self.file(block).content).digest()

    def file(self, block: Block) -> PictureFile:
        if (
            not block.image_part
            or (content := ArchivePart(self._archive, block.image_part).content()) is None
        ):
            raise ReadError("the picture is not in the file")
        suffix = PurePosixPath(block.image_part).suffix.lower()
        return PictureFile(content, suffix if suffix in _SUFFIXES else ".bin")

    def close(self) -> None:
        self._archive.close()
