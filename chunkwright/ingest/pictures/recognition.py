"""The words in a document's pictures, given to their placeholders."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import ImageOps

from chunkwright.ingest.pictures import open_pictures
from chunkwright.ingest.pictures.pixels import displayed, fitted, opened
from chunkwright.layout.geometry import height, holds_centre, width
from chunkwright.layout.order import in_reading_order
from chunkwright.layout.parts import PagePart
from chunkwright.layout.text import LINE_END_HYPHEN
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import Block, Box, SetAside, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share
from chunkwright.ocr.engine import Illegible, OcrError, confidence_of
from chunkwright.ocr.engines import choose_engine
from chunkwright.ocr.page import lay_out_scan, recognise

# In pixels. No word fits in an icon or a rule, and OCR takes ink at the very edge for a page's shadow.
LONGEST_ICON, THINNEST = 64, 12
BORDER = 24
LEAST_COVERED = 0.15  # of a picture; with more text over it, it is a background or the scan of that text


class PictureText(NamedTuple):
    text: str = ""
    confidence: float | None = None
    illegible: tuple[str, ...] = ()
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
    for place, found in zip(firsts.values(), results, strict=True):
        block = blocks[place]
        box = next(iter(block.boxes), None)
        if found.failure:
            unread.append(UnreadPage(box.page if box else 0, f"a picture: {found.failure}", found.transient))
        if found.text:
            text = f"{block.text}\n{found.text}".strip()
            blocks[place] = replace(block, text=text, box_starts=(), ocr=found.confidence)
        set_aside += (SetAside("illegible", text, box, block.anchor) for text in found.illegible)
        read += count_characters(found.text, *found.illegible)
    return replace(
        document,
        blocks=tuple(blocks),
        set_aside=tuple(set_aside),
        unread=tuple(dict.fromkeys(unread)),
        characters_read=read,
    )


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
        if suffix in (".emf", ".wmf", ".bin"):  # drawings, which have no pixels
            return PictureText()
        with opened(BytesIO(content)) as image:
            if max(image.size) <= LONGEST_ICON or min(image.size) < THINNEST:
                return PictureText()
            picture = displayed(image).image
        engine = choose_engine(options.ocr_engine, options.ocr_languages)
        picture = ImageOps.expand(fitted(picture), BORDER, picture.getpixel((0, 0)))  # type: ignore[arg-type]
        scan = recognise(picture, 1, engine)
    except Illegible:  # most pictures hold no text, and the grain of a photograph is no loss
        return PictureText()
    except (ReadError, OcrError) as error:
        return PictureText(failure=str(error), transient=isinstance(error, OcrError) and error.transient)
    page = lay_out_scan(scan)
    text = "\n".join(filter(None, map(_text_of, in_reading_order(page.parts))))
    confidence = confidence_of([line.reading for line in scan.lines])
    return PictureText(text, round(confidence, 2), tuple(aside.text for aside in page.set_aside))


def _text_of(part: PagePart) -> str:
    rows: dict[int, list[str]] = defaultdict(list)
    for cell in part.table.cells if part.table else ():
        rows[cell.row].append(cell.text)
    return "\n".join([part.text, *map(" ".join, rows.values())]).replace(LINE_END_HYPHEN, "-").strip()
