"""The pictures of an Office file, without the parts that are cropped away or covered."""

from collections.abc import Hashable
from hashlib import sha256
from io import BytesIO
from math import ceil, floor
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import ZipFile

from chunkwright.ingest.office.package import ArchivePart
from chunkwright.ingest.pictures import PictureFile
from chunkwright.ingest.pictures.metafiles import DRAWINGS, drawn
from chunkwright.model.blocks import Block
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

# The archive chooses the name, and must not have us write a script or a program.
_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", *DRAWINGS}


class ArchivedPictures:
    def __init__(self, path: Path | BinaryIO, options: ReadOptions) -> None:
        self._archive = ZipFile(path)

    def identity(self, block: Block) -> Hashable:
        return sha256(self._content(block)).digest(), block.image_crop, block.image_covers

    def file(self, block: Block) -> PictureFile:
        content, suffix = self._content(block), PurePosixPath(block.image_part or "").suffix.lower()
        if block.image_crop or block.image_covers:
            return _shown(drawn(content) if suffix in DRAWINGS else content, block)
        return PictureFile(content, suffix if suffix in _SUFFIXES else ".bin")

    def _content(self, block: Block) -> bytes:
        if (content := ArchivePart(self._archive, block.image_part or "").content()) is None:
            raise ReadError("the picture is not in the file")
        return content

    def close(self) -> None:
        self._archive.close()


class ConvertedPictures(ArchivedPictures):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        from chunkwright.ingest.legacy import converted

        super().__init__(BytesIO(converted(path).content), options)


def _shown(content: bytes, block: Block) -> PictureFile:
    from PIL import ImageOps

    from chunkwright.ingest.pictures.pixels import MOST_PIXELS, opened

    with opened(BytesIO(content)) as image:
        if image.width * image.height > MOST_PIXELS:
            raise ReadError("too large: the picture has too many pixels")
        is_photo = image.format in ("JPEG", "MPO")
        shown = image.convert("RGBA" if image.has_transparency_data else "RGB")

        def pixels(area: tuple[float, ...]) -> tuple[int, int, int, int]:
            x0, top, x1, bottom = (max(0, min(1, own)) * image.size[at % 2] for at, own in enumerate(area))
            return floor(x0), floor(top), ceil(x1), ceil(bottom)

        for area in block.image_covers:
            shown.paste("black", pixels(area))
        shown = shown.crop(pixels(block.image_crop or (0, 0, 1, 1)))
        ImageOps.exif_transpose(shown, in_place=True)
        shown.save(saved := BytesIO(), "JPEG" if is_photo else "PNG", quality=95)
    return PictureFile(saved.getvalue(), ".jpg" if is_photo else ".png")
