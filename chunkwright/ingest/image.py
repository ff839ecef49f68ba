"""PNG, JPEG and TIFF files, each picture a scanned page."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from chunkwright.ingest.pictures import PictureFile
from chunkwright.ingest.pictures.pixels import displayed, fitted, opened, original_of
from chunkwright.layout.document import assemble
from chunkwright.layout.parts import PageLayout
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import Block, Box, PageDecision, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.page_ranges import chosen_pages
from chunkwright.model.sharing import Share, alone
from chunkwright.ocr.engine import OcrError
from chunkwright.ocr.engines import choose_engine
from chunkwright.ocr.page import POINTS, lay_out_scan, recognise


class ReadFrame(NamedTuple):
    layout: PageLayout | UnreadPage
    characters: int = 0
    scale: float = 1.0  # from the points of the page as it was read to those of the file
    rest: UnreadPage | None = None  # where the layout holds only a part of the page


def read_image(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    with opened(path) as image:
        # The further frames of the others are an animation, or a camera's previews.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        file_type = "jpeg" if image.format == "MPO" else str(image.format).lower()
    numbers = chosen_pages(options.pages, count)
    frames = share(partial(_read_frame, path, options, count), numbers, pages=True)
    document = assemble([frame.layout for frame in frames])
    document = _with_its_only_words(document) if count == 1 else document
    scales = {number: frame.scale for number, frame in zip(numbers, frames, strict=True)}
    return replace(
        document,
        file_type=file_type,
        page_count=count,
        blocks=tuple(_scaled_block(block, scales) for block in document.blocks),
        set_aside=tuple(replace(a, box=a.box and _scaled(a.box, scales)) for a in document.set_aside),
        unread=tuple(sorted([*document.unread, *(frame.rest for frame in frames if frame.rest)])),
        characters_read=sum(frame.characters for frame in frames),
        page_decisions=tuple(
            PageDecision(number, "an image file", isinstance(frame.layout, PageLayout))
            for number, frame in zip(numbers, frames, strict=True)
        ),
    )


def _with_its_only_words(document: Document) -> Document:
    """A sign near a photograph's edge is no header, since there is no text for it to head."""
    if not document.blocks or any(block.text or block.table for block in document.blocks):
        return document
    words = [aside for aside in document.set_aside if aside.reason in ("header", "footer", "page-number")]
    blocks = (Block("paragraph", aside.text, boxes=(aside.box,) if aside.box else ()) for aside in words)
    rest = tuple(aside for aside in document.set_aside if aside not in words)
    return replace(document, blocks=(*document.blocks, *blocks), set_aside=rest)


def _read_frame(path: Path, options: ReadOptions, count: int, number: int) -> ReadFrame:
    try:
        with opened(path) as image:
            image.seek(number - 1)
            shown = displayed(image)
    except ReadError as error:
        if count == 1:
            raise
        return ReadFrame(UnreadPage(number, str(error)))
    if options.ocr == "off":
        return ReadFrame(UnreadPage(number, "an image needs OCR, which is off"))
    try:
        engine = choose_engine(options.ocr_engine, options.ocr_languages)
        picture = fitted(shown.image)
        scan = recognise(picture, number, engine, original=original_of(picture, shown.image))
    except OcrError as error:
        return ReadFrame(UnreadPage(number, str(error), error.transient))
    texts = [word.text for word in scan.content.words] + [line.reading.text for line in scan.illegible]
    scale = (shown.image.width * 72 / shown.dpi) / (picture.width * POINTS)
    return ReadFrame(lay_out_scan(scan), count_characters(*texts), scale, scan.rest)


def _scaled_block(block: Block, scales: dict[int, float]) -> Block:
    if table := block.table:
        cells = tuple(
            cell._replace(
                box=cell.box and _scaled(cell.box, scales),
                continued=tuple(_scaled(box, scales) for box in cell.continued),
            )
            for cell in table.cells
        )
        table = replace(table, cells=cells)
    lines = tuple(line._replace(box=_scaled(line.box, scales)) for line in block.lines)
    return replace(block, boxes=tuple(_scaled(box, scales) for box in block.boxes), table=table, lines=lines)


def _scaled(box: Box, scales: dict[int, float]) -> Box:
    return Box(box.page, *(round(edge * scales[box.page], 2) for edge in box[1:]))


class FramePictures:
    """The photographs on a page that is itself an image file."""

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
