"""The words in a document's pictures, given to their placeholders."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from chunkwright.ingest.pictures import open_pictures
from chunkwright.ingest.pictures.metafiles import DRAWINGS, drawn
from chunkwright.ingest.pictures.pixels import displayed, fitted, opened, original_of
from chunkwright.layout.blocks import join_into_blocks
from chunkwright.layout.captions import mark_captions
from chunkwright.layout.geometry import height, holds_centre, width
from chunkwright.layout.order import in_reading_order
from chunkwright.layout.parts import find_body_type
from chunkwright.layout.text import LINE_END_HYPHEN
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import Block, Box, SetAside, UnreadPage
from chunkwright.model.captions import is_table_caption
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share
from chunkwright.ocr.engine import OcrError, confidence_of
from chunkwright.ocr.engines import choose_engine
from chunkwright.ocr.page import POINTS, lay_out_scan, recognise

# In pixels. No word fits in an icon or a rule, and OCR takes ink at the very edge for a page's shadow.
LONGEST_ICON, THINNEST = 64, 12
BORDER = 24
LEAST_COVERED = 0.15  # of a picture; with more text over it, it is a background or the scan of that text


class PictureText(NamedTuple):
    text: str = ""
    confidence: float | None = None
    illegible: tuple[str, ...] = ()
    tables: tuple[Block, ...] = ()  # and what follows the first of them
    failure: str | None = None
    transient: bool = False


def read_pictures(document: Document, path: Path, options: ReadOptions, share: Share) -> Document:
    """The text of a repeated picture goes to its first placeholder alone."""
    firsts: dict[Hashable, int] = {}
    with closing(open_pictures(document.file_type, path, options)) as pictures:
        for place in _candidates(document):
            with suppress(ReadError):
                firsts.setdefault(pictures.identity(document.blocks[place]), place)
    blocks, set_aside, unread = list(document.blocks), list(document.set_aside), list(document.unread)
    read = document.characters_read
    results = share(partial(_read, document.file_type, path, options), [blocks[at] for at in firsts.values()])
    # From the last, since a picture's tables move the blocks after it.
    for place, found in reversed(list(zip(firsts.values(), results, strict=True))):
        block = blocks[place]
        box = next(iter(block.boxes), None)
        if found.failure:
            unread.append(UnreadPage(box.page if box else 0, f"a picture: {found.failure}", found.transient))
        if found.text or found.tables:
            text = f"{block.text}\n{found.text}".strip()
            blocks[place : place + 1] = (
                replace(block, text=text, box_starts=(), ocr=found.confidence),
                *found.tables,
            )
        if found.tables and not found.text:
            _take_caption(blocks, place, len(found.tables))
        set_aside += (SetAside("illegible", text, box, block.anchor) for text in found.illegible)
        read += count_characters(found.text, *found.illegible) + sum(map(block_characters, found.tables))
    return replace(
        document,
        blocks=tuple(blocks),
        set_aside=tuple(set_aside),
        unread=tuple(dict.fromkeys(unread)),
        characters_read=read,
    )


def _take_caption(blocks: list[Block], place: int, count: int) -> None:
    """The document's own line that names a table, just above or below its picture, goes with the table."""
    table = blocks[place + 1]
    for at in (place - 1, place + 2) if count == 1 else ():
        other = blocks[at] if 0 <= at < len(blocks) else table
        if other.kind in ("caption", "paragraph") and is_table_caption(other.text):
            text, boxes = f"{other.text}\n{table.text}".strip(), table.boxes + other.boxes
            blocks[place + 1] = replace(table, text=text, boxes=boxes, caption_below=at > place)
            del blocks[at]
            return


def _candidates(document: Document) -> Iterator[int]:
    recognised = {decision.page for decision in document.page_decisions if decision.recognised}
    texts: dict[int, list[Box]] = defaultdict(list)
    for box in (box for block in document.blocks if not block.image for box in block.boxes):
        texts[box.page].append(box)
    for place, block in enumerate(document.blocks):
        if block.image and not any(
            b.page in recognised or _is_covered(b, texts[b.page]) for b in block.boxes
        ):
            yield place


def _is_covered(picture: Box, texts: list[Box]) -> bool:
    covered = sum(width(text) * height(text) for text in texts if holds_centre(picture, text))
    return covered > LEAST_COVERED * width(picture) * height(picture)


def _read(file_type: str, path: Path, options: ReadOptions, block: Block) -> PictureText:
    try:
        with closing(open_pictures(file_type, path, options)) as pictures:
            content, suffix = pictures.file(block)
        if suffix == ".bin":  # no picture that we know
            return PictureText()
        with opened(BytesIO(drawn(content) if suffix in DRAWINGS else content)) as image:
            if max(image.size) <= LONGEST_ICON or min(image.size) < THINNEST:
                return PictureText()
            picture = displayed(image).image
        engine = choose_engine(options.ocr_engine, options.ocr_languages)
        small = fitted(picture)
        framed = _framed(small, BORDER)
        original = original_of(small, picture) and (
            lambda: _framed(picture, round(BORDER * picture.width / small.width))
        )
        scan = recognise(framed, 1, engine, original=original)
    except (ReadError, OcrError) as error:
        return PictureText(failure=str(error), transient=isinstance(error, OcrError) and error.transient)
    page = lay_out_scan(scan)
    body = find_body_type([page])
    page.parts = [part for part in in_reading_order(page.parts) if part.kind != "image"]
    mark_captions(page, body.size)
    before = list(takewhile(lambda part: not part.table, page.parts))
    page.parts = page.parts[len(before) :]
    return PictureText(
        "\n".join(part.text for part in before if part.text).replace(LINE_END_HYPHEN, "-"),
        round(confidence_of([line.reading for line in scan.lines]), 2),
        tuple(aside.text for aside in page.set_aside),
        tuple(_in_place(found, block, small.size) for found in join_into_blocks([page], body)),
        scan.rest.cause if scan.rest else None,
    )


def _framed(picture: Image.Image, border: int) -> Image.Image:
    return ImageOps.expand(picture, border, picture.getpixel((0, 0)))  # type: ignore[arg-type]


def _in_place(found: Block, picture: Block, size: tuple[int, int]) -> Block:
    """From a picture of that size to its place in the document."""

    def moved(box: Box | None) -> Box | None:
        if not (box and picture.boxes):
            return None
        frame = picture.boxes[0]
        shares = [
            min(max((edge / POINTS - BORDER) / side, 0), 1)
            for edge, side in zip(box[1:], size * 2, strict=True)
        ]
        spans = zip(frame[1:3] * 2, shares, (width(frame), height(frame)) * 2, strict=True)
        return Box(frame.page, *(round(start + share * side, 1) for start, share, side in spans))

    if table := found.table:
        page = picture.pages[0] if picture.pages else None
        table = replace(
            table, cells=tuple(cell._replace(page=page, box=moved(cell.box)) for cell in table.cells)
        )
    return replace(
        found,
        table=table,
        boxes=picture.boxes,
        box_starts=(),
        lines=(),
        anchor=picture.anchor,
        layout=picture.layout,
    )
