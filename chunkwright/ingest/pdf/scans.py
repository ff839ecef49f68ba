"""A page's recognised text, together with all that the file itself says soundly."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import median, mode
from typing import TypeVar

import numpy as np
from PIL.Image import Image

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.page_content import PdfPage
from chunkwright.layout.content import Fill, PageContent, Word
from chunkwright.layout.geometry import Bounded, Rect, grown, holds_centre, hull, meshed, tilted, touches
from chunkwright.model.han import latin_length
from chunkwright.ocr.engine import Engine, OcrError
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.page import POINTS, SECONDS, RecognisedLine, Scan, recognise
from chunkwright.ocr.triage.decision import Decision, Reason, without
from chunkwright.ocr.triage.layer import proofread

# A scan past the size of A3 is nearly always an ordinary sheet, stated at one point to a pixel.
MOST_SCAN_PIXELS, MOST_DRAWN_PIXELS = 9e6, 30e6
MOST_PIXELS_FOR_SMALL_PRINT = 70e6  # A0 at 200 dpi
LONGEST_SIDE = 16_000  # pixels
BEST_SIZE, MOST_ZOOM = 10.5, 1.75  # points; the size of type that engines read best
FEWEST_CHARACTERS = 3  # less is a speck in a photograph
NEAR = 2.0  # points
MESH_STEPS = 8

Boxed = TypeVar("Boxed", Word, Rect, Fill, RecognisedLine)


def recognise_page(file: PdfFile, page: PdfPage, decision: Decision, engine: Engine, *, force: bool) -> Scan:
    """Raises OcrError. `force` has sound text recognised too."""
    typed = without(decision.sound, page.layer) if decision.is_scan else list(decision.sound)
    garbled = without(decision.garbled, page.layer)
    wanted = [*garbled, *(typed if force else ())]
    scale = _scale(page, decision, wanted)
    # The file says which way its own text runs, which is surer than any guess from the pixels.
    turns = 0 if decision.is_scan or not wanted else mode(word.turns for word in wanted)

    def picture(scale: float) -> Image:
        if (drawn := file.draw(page.number, scale, wanted, page.watermark)) is None:
            raise OcrError("the page cannot be drawn")
        missing_fonts.update(drawn.missing_fonts)
        if lost := sorted({word.style.font for word in garbled} & missing_fonts):
            raise OcrError(f"install the font {lost[0]}, which the file does not hold")
        return drawn.image.rotate(-90 * turns, expand=True)

    missing_fonts: set[str] = set()
    closer = min(MOST_ZOOM / POINTS, _fitting(page, MOST_PIXELS_FOR_SMALL_PRINT))
    original = partial(picture, closer) if scale < 1 / POINTS else None
    scan = recognise(picture(scale), page.number, engine, straighten=decision.is_scan, original=original)
    scan = scan.turned(-turns % 4).moved(1 / (scale * POINTS))
    scan = replace(scan, content=replace(scan.content, width=page.width, height=page.height))
    if not wanted and sum(latin_length(word.text) for word in scan.content.words) < FEWEST_CHARACTERS:
        scan = Scan(replace(scan.content, words=[]), [], scan.illegible)
    if not force and decision.reason in (Reason.GARBLED, Reason.PARTLY_GARBLED):
        scan = _only_at(garbled, scan)
    if (decision.garbled or (page.layer and decision.needs_ocr)) and not scan.content.words:
        raise OcrError("OCR found no text in its place")
    if force:
        typed = [
            word
            for word in typed
            if word.style.font in missing_fonts or not _is_among(word, scan.lines, scan.content)
        ]
    if decision.is_scan and scan.lines:
        return replace(scan, content=_over_scan(page, typed, scan.content))
    return replace(scan, content=_among_drawing(page, typed, scan))


def with_layer_checked(
    file: PdfFile, page: PdfPage, decision: Decision, engine: Engine
) -> tuple[PdfPage, Decision]:
    """With its slips mended, unless it is poor. Raises OcrError."""
    scale, turns = _scale(page, decision, []), mode(word.turns for word in page.layer)
    if (drawn := file.draw(page.number, scale)) is None:
        raise OcrError("the page cannot be drawn")
    grey = np.asarray(drawn.image.convert("L").rotate(-90 * turns, expand=True))
    upright = [word for word in replace(page, words=page.layer).turn(turns).words if not word.turns]
    if (texts := proofread(upright, grey, scale, LineReader(engine, SECONDS).read)) is None:
        sound, garbled = without(decision.sound, page.layer), [*decision.garbled, *page.layer]
        return page, decision._replace(reason=Reason.POOR_LAYER, sound=sound, garbled=garbled)
    true = {word: word._replace(text=texts[word.order]) for word in page.layer if word.order in texts}

    def mended(words: Sequence[Word]) -> list[Word]:
        return [true.get(word, word) for word in words]

    page = replace(page, words=mended(page.words), layer=mended(page.layer))
    return page, decision._replace(sound=mended(decision.sound), on_dark=mended(decision.on_dark))


def _scale(page: PdfPage, decision: Decision, wanted: list[Word]) -> float:
    most = MOST_SCAN_PIXELS if decision.is_scan else MOST_DRAWN_PIXELS
    return min(_zoom(decision, wanted) / POINTS, _fitting(page, most))


def _fitting(page: PdfPage, pixels: float) -> float:
    sides = max(page.width, 1), max(page.height, 1)
    return min(math.sqrt(pixels / math.prod(sides)), LONGEST_SIDE / max(sides))


def _zoom(decision: Decision, wanted: list[Word]) -> float:
    """Small print in a font, unlike that in a scan, gains from being drawn larger."""
    if decision.is_scan or not wanted:
        return 1.0
    return min(max(BEST_SIZE / median(word.size for word in wanted), 1.0), MOST_ZOOM)


def _is_among(word: Word, lines: Sequence[Bounded], scan: PageContent) -> bool:
    box = _levelled(word, scan)
    return any(touches(box, line) for line in lines)


def _levelled(box: Bounded, scan: PageContent) -> Bounded:
    """From the page as displayed to the page as it was read. A mesh is undone by closing in."""
    place = tilted(box, -scan.skew, scan.width, scan.height) if scan.skew else box
    for _ in range(MESH_STEPS if scan.mesh else 0):
        shown = meshed(place, scan.mesh, scan.width, scan.height)
        across = (box.x0 + box.x1 - shown.x0 - shown.x1) / 2
        down = (box.top + box.bottom - shown.top - shown.bottom) / 2
        place = Rect(place.x0 + across, place.top + down, place.x1 + across, place.bottom + down)
    return place


def _only_at(garbled: list[Word], scan: Scan) -> Scan:
    """What was read anywhere else is a scrap of a figure."""
    places = [grown(word, word.size, 0) for word in garbled]

    def there(items: list[Boxed]) -> list[Boxed]:
        return [item for item in items if any(touches(item, place) for place in places)]

    lines = there(scan.lines)
    words = [word for word in scan.content.words if any(touches(word, line) for line in lines)]
    return Scan(replace(scan.content, words=words), lines, there(scan.illegible))


def _among_drawing(page: PdfPage, typed: list[Word], scan: Scan) -> PageContent:
    """The file's own shapes are exact, but those that were read as letters are shapes no longer."""
    lines = [grown(line, NEAR, NEAR / 2) for line in scan.lines]

    def beside_text(shapes: list[Boxed]) -> list[Boxed]:
        return [
            shape
            for shape in shapes
            if not any(holds_centre(line, shape) and hull([line, shape]) == line for line in lines)
        ]

    return replace(
        page,
        words=_merged(typed, scan.content.words),
        rules=beside_text(page.rules),
        fills=beside_text(page.fills),
        curves=beside_text(page.curves),
    )


def _over_scan(page: PdfPage, typed: list[Word], scan: PageContent) -> PageContent:
    """The scan was turned to level it. A typed line, level already, moves with its middle."""
    rows: defaultdict[int, list[Word]] = defaultdict(list)
    for word in typed:
        rows[-word.turns if word.turns else round(word.bottom)].append(word)
    moved = []
    for row in rows.values():
        box = hull(row)
        target = _levelled(box, scan)
        across = (target.x0 + target.x1 - box.x0 - box.x1) / 2
        down = (target.top + target.bottom - box.top - box.bottom) / 2
        moved += [Word(w.x0 + across, w.top + down, w.x1 + across, w.bottom + down, *w[4:]) for w in row]
    words = _merged(moved, scan.words)
    return replace(scan, words=words, hidden=page.hidden, watermark=page.watermark, comments=page.comments)


def _merged(typed: list[Word], recognised: list[Word]) -> list[Word]:
    if not recognised:
        return typed
    return [word._replace(order=order) for order, word in enumerate([*typed, *recognised])]
