"""The photographs on a page that is itself an image file."""

from collections.abc import Hashable
from io import BytesIO
from pathlib import Path

from chunkwright.ingest.image.pixels import displayed, opened
from chunkwright.ingest.pictures import PictureFile
from chunkwright.model.blocks import Block
from chunkwright.model.options import ReadOptions


class FramePictures:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path = path

    def identity(self, block: Block) -> Hashable:
        return block.image

    def file(self, block: Block) -> PictureFile:
        box, content = block.boxes[0], BytesIO()
        with opened(self._path) as image:
            image.seek(box.page - 1)
            page, dpi = displayed(image)
            x0, top, x1, bottom = (edge * dpi / 72 for edge in box[1:])
            page.crop((x0, top, x1, bottom)).save(content, "PNG")
        return PictureFile(content.getvalue(), ".png")

    def close(self) -> None:
        pass
