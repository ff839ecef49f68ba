"""Pictures of a PDF's pages, with what was read from them drawn on."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import ImageDraw, ImageFont

from chunkwright.ingest.pdf.rendering import PagePicture, page_pictures
from chunkwright.model.blocks import Block, Box
from chunkwright.model.document import Document

LONGEST_SIDE = 1600  # pixels
LABEL_SIZE = 14
TINT = 28  # of 255

Color = tuple[int, int, int]
KIND_COLORS: dict[str, Color] = {
    "heading": (213, 30, 30),
    "paragraph": (0, 102, 204),
    "list_item": (0, 140, 150),
    "caption": (215, 115, 0),
    "footnote": (130, 85, 40),
    "table": (0, 140, 50),
    "image": (140, 60, 200),
    "figure": (205, 40, 150),
}
SET_ASIDE_COLOR: Color = (105, 105, 105)
UNREAD_COLOR = KIND_COLORS["heading"]


class Mark(NamedTuple):
    box: Box
    color: Color
    label: str = ""
    tinted: bool = True


def write_overlays(path: Path, password: str | None, document: Document, folder: Path) -> None:
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in _marks(document):
        marks[mark.box.page].append(mark)
    folder.mkdir(exist_ok=True)
    for earlier in folder.glob("page-*.png"):
        earlier.unlink()
    digits = len(str(document.page_count))
    for picture in page_pictures(path, password, LONGEST_SIDE):
        _draw(picture, marks[picture.number])
        picture.image.save(folder / f"page-{picture.number:0{digits}}.png", compress_level=3)


def _marks(document: Document) -> Iterator[Mark]:
    for aside in document.set_aside:
        if aside.box:
            yield Mark(aside.box, SET_ASIDE_COLOR, f"set aside: {aside.reason}")
    for number, block in enumerate(document.blocks, 1):
        yield from _block_marks(number, block)
    for page, cause, _ in document.unread:
        yield Mark(Box(page, 0, 0, 0, 0), UNREAD_COLOR, f"unread: {cause}")


def _block_marks(number: int, block: Block) -> Iterator[Mark]:
    color = KIND_COLORS[block.kind]
    name = f"h{block.level}" if block.kind == "heading" else block.kind.replace("_", " ")
    if table := block.table:
        name += f" {table.row_count}x{table.column_count}"
        yield from (Mark(c.box, color, tinted=c.row < table.header_rows) for c in table.cells if c.box)
    for part, box in enumerate(block.boxes):
        yield Mark(box, color, f"{number}+" if part else f"{number} {name}")


def _draw(picture: PagePicture, marks: list[Mark]) -> None:
    canvas = ImageDraw.Draw(picture.image, "RGBA")
    font = ImageFont.load_default(LABEL_SIZE)
    for box, color, label, tinted in marks:
        x0, x1 = sorted((box.x0 * picture.scale, box.x1 * picture.scale))
        top, bottom = sorted((box.top * picture.scale, box.bottom * picture.scale))
        canvas.rectangle((x0, top, x1, bottom), (*color, TINT * tinted), color, 2 if label else 1)
    # Labels go last, so that no later box covers one.
    for box, color, label, _ in marks:
        if label:
            width = font.getlength(label) + 4
            x = max(0, min(box.x0 * picture.scale, picture.image.width - width))
            y = max(0, min(box.top * picture.scale, picture.image.height) - LABEL_SIZE - 1)
            canvas.rectangle((x, y, x + width, y + LABEL_SIZE + 1), (*color, 200))
            canvas.text((x + 2, y - 1), label, "white", font)
