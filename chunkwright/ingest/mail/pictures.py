"""The pictures that a message's HTML shows from its other parts."""

from collections.abc import Hashable
from pathlib import Path
from urllib.parse import unquote

from chunkwright.ingest.formats import detect_format
from chunkwright.ingest.mail.bodies import MailBody
from chunkwright.ingest.mail.mime import parsed
from chunkwright.ingest.mail.outlook import outlook_message
from chunkwright.ingest.pictures import PictureFile
from chunkwright.model.blocks import Block
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

# The message chooses the type, and must not have us write a script or a program.
_KINDS = ("png", "jpeg", "gif", "bmp", "tiff", "webp")


class MailPictures:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        message = (
            outlook_message(path, options) if detect_format(path) == "msg" else parsed(path.read_bytes())
        )
        files = MailBody(message, options).files
        self._parts = {unquote(address): part for part in files for address in part.addresses}

    def identity(self, block: Block) -> Hashable:
        return self.file(block).content

    def file(self, block: Block) -> PictureFile:
        link = block.image_part or ""  # Word's are relative
        found = (part for address, part in self._parts.items() if link and f"/{address}".endswith(f"/{link}"))
        if (part := next(found, None)) is None:
            raise ReadError("the picture is not in the file")
        kind = part.get_content_subtype()
        return PictureFile(part.content, f".{kind}" if kind in _KINDS else ".bin")

    def close(self) -> None:
        pass
