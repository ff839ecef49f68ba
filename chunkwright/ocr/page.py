"""The passes from a page's picture to its content."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageOps

from chunkwright.layout.content import Fill, PageContent, Word
from chunkwright.layout.geometry import Bounded, ByHeight, Rect, grown, touches, turned, width
from chunkwright.layout.page import lay_out_page
from chunkwright.layout.parts import PageLayout
from chunkwright.model.blocks import SetAside, UnreadPage
from chunkwright.ocr.amounts import with_sound_amounts
from chunkwright.ocr.engine import Engine, Illegible, LineReading, Pixels, confidence_of
from chunkwright.ocr.flattening import flattened, sampled
from chunkwright.ocr.ink import without_seals
from chunkwright.ocr.labels import with_labels
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.legibility import ReadLine, by_legibility
from chunkwright.ocr.orientation import read_upright
from chunkwright.ocr.scenery import has_no_paper, read_scenery
from chunkwright.ocr.segmented_page import SegmentedPage
from chunkwright.ocr.short_lines import rejoin_short_lines
from chunkwright.ocr.signs import is_photograph, is_phrase, read_signs, with_signs
from chunkwright.ocr.skew import direction_of
from chunkwright.ocr.small_print import Patch, small_print
from chunkwright.ocr.superscripts import with_raised_marks
from chunkwright.ocr.words import words_of

DPI = 200  # every size in pixels assumes it
POINTS = 72 / DPI
SECONDS = 120.0
PARTLY_ILLEGIBLE = "some of its writing is illegible to OCR, and is set aside"
LARGEST_SCENERY, BEST_LINE, TALLEST_LINE = 2400, 32, 42  # pixels
LEAST_ZOOM = 0.45
LEAST_LEGIBLE = 0.5  # of the length of a page's lines


class RecognisedLine(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float
    reading: LineReading


Boxed = TypeVar("Boxed", Word, Rect, Fill, RecognisedLine)


@dataclass(frozen=True, slots=True)
class Scan:
    """In points, on the page as displayed but for its skew or its mesh."""

    content: PageContent
    lines: list[RecognisedLine]
    illegible: list[RecognisedLine]

    @property
    def rest(self) -> UnreadPage | None:
        """What makes its file partial."""
        is_partial = any(line.reading.is_loss for line in self.illegible)
        return UnreadPage(self.content.number, PARTLY_ILLEGIBLE) if is_partial else None

    def moved(self, factor: float, across: float = 0, down: float = 0) -> "Scan":
        """All that is on the page, scaled and then shifted."""

        def each(items: list[Boxed]) -> list[Boxed]:
            return [
                item._replace(
                    x0=factor * item.x0 + across,
                    top=factor * item.top + down,
                    x1=factor * item.x1 + across,
                    bottom=factor * item.bottom + down,
                )
                for item in items
            ]

        old = self.content
        content = replace(
            old,
            width=factor * old.width,
            height=factor * old.height,
            words=[word._replace(size=round(factor * word.size, 1)) for word in each(old.words)],
            rules=each(old.rules),
            fills=each(old.fills),
            curves=each(old.curves),
            images=each(old.images),
        )
        return Scan(content, each(self.lines), each(self.illegible))

    def turned(self, turns: int) -> "Scan":
        size = self.content.width, self.content.height
        lines, illegible = (
            [RecognisedLine(*turned(line, turns, *size), line.reading) for line in each]
            for each in (self.lines, self.illegible)
        )
        return Scan(self.content.turn(turns), lines, illegible)


def recognise(
    picture: Image.Image,
    number: int,
    engine: Engine,
    *,
    straighten: bool = True,
    seconds: float = SECONDS,
    original: Callable[[], Image.Image] | None = None,
) -> Scan:
    """The picture is in mode L or RGB, at `DPI`. Raises OcrError where its text cannot be read.

    A picture that had to be reduced has an `original`, which is asked for only if there is small print.
    """
    grey, reader = without_seals(picture), LineReader(engine, seconds)
    if reader.finder and has_no_paper(picture) and (scan := _read_scenery(picture, original, number, reader)):
        return scan

    def find_words(desk: Pixels) -> list[Rect]:
        return [found.box for found, _ in read_signs(desk, reader)]

    if straighten and (photograph := flattened(grey, find_words)):
        flat, mesh = photograph
        sharp = (lambda: sampled(original().convert("L"), mesh)) if original else None
        if (zoom := _zoom_for(flat)) != 1:
            whole = flat
            flat = np.asarray(ImageOps.scale(Image.fromarray(whole), zoom, Image.Resampling.LANCZOS))
            sharp = sharp or ((lambda: whole) if zoom < 1 else None)
        scan = _read_page(flat, number, direction_of(flat).sideways, reader, sharp)
        if scan.lines or scan.rest:  # or else it is a wall or a fence, and no page
            scan = scan.moved(picture.width / len(flat[0]))
            return replace(scan, content=replace(scan.content, mesh=tuple(map(tuple, mesh.tolist()))))
    direction = direction_of(grey)
    skew = direction.skew if straighten else 0.0
    sharp = (lambda: _levelled(np.asarray(original().convert("L")), skew)) if original else None
    scan = _read_page(_levelled(grey, skew), number, direction.sideways, reader, sharp)
    return replace(scan, content=replace(scan.content, skew=skew))


def _zoom_for(flat: Pixels) -> float:
    """A photograph's type is measured truly only once it is evenly lit."""
    line = 2 * SegmentedPage(np.asarray(Image.fromarray(flat).reduce(2)), 0).usual_height
    return max(BEST_LINE / line, LEAST_ZOOM) if line > TALLEST_LINE else 1


def _read_scenery(
    picture: Image.Image, original: Callable[[], Image.Image] | None, number: int, reader: LineReader
) -> Scan | None:
    grey = (original() if original else picture).convert("L")  # its blots may have passed for large letters
    grey.thumbnail((LARGEST_SCENERY, LARGEST_SCENERY))
    if not (lines := read_scenery(np.asarray(grey), reader)):
        return None
    whole = _in_points(Rect(0, 0, *grey.size))
    content = PageContent(number, whole.x1, whole.bottom, words_of(lines[0], POINTS), images=[whole])
    return Scan(content, *map(_recognised, lines)).moved(picture.width / grey.width)


def _read_page(
    grey: Pixels, number: int, sideways: bool, reader: LineReader, sharp: Callable[[], Pixels] | None
) -> Scan:
    segmented, readings = read_upright(grey, sideways, reader)
    is_scenery = not any(map(is_phrase, readings)) and is_photograph(grey)
    if is_scenery and segmented.turns:
        segmented = SegmentedPage(grey, 0)  # its grain reads as well any way up
        readings = reader.read([found.line for found in segmented.segments])
    closer = {}
    if not is_scenery and (patches := small_print(segmented, is_reduced=sharp is not None)):
        source = Image.fromarray(np.rot90(sharp() if sharp else grey, -segmented.turns))
        closer = {patch: _read_patch(source, segmented, patch, reader) for patch in patches}
    clear = [patch for patch, seen in closer.items() if any(is_phrase(line.reading) for line in seen.lines)]
    kept = [not any(patch.holds(found.box) for patch in clear) for found in segmented.segments]
    segmented.segments = list(compress(segmented.segments, kept))
    scan = _read_lines(segmented, list(compress(readings, kept)), number, reader)
    words = scan.content.words
    known: list[Bounded] = [*scan.content.images, *scan.lines, *scan.illegible]
    for patch, seen in closer.items():
        if patch in clear:
            words += [word._replace(order=at) for at, word in enumerate(seen.content.words, len(words))]
            scan.lines.extend(seen.lines)
        scan.illegible.extend(
            line for line in seen.illegible if patch in clear or not any(touches(line, box) for box in known)
        )
    lost = [line for line in scan.illegible if line.reading.is_loss]
    read, unread = (sum(map(width, each)) for each in (scan.lines, lost))
    if len(lost) > 2 and read < LEAST_LEGIBLE * (read + unread):
        raise Illegible(f"most of its text is illegible to OCR in {reader.languages}")
    return scan.turned(-segmented.turns % 4)


def _read_patch(source: Image.Image, page: SegmentedPage, patch: Patch, reader: LineReader) -> Scan:
    segmented = SegmentedPage(patch.enlarged(source, page), 0)
    readings = reader.read([found.line for found in segmented.segments])
    scan = _read_lines(segmented, readings, 0, reader)
    return scan.moved(1 / patch.zoom, POINTS * patch.box.x0, POINTS * patch.box.top)


def _read_lines(
    segmented: SegmentedPage, readings: list[LineReading], number: int, reader: LineReader
) -> Scan:
    if not segmented.in_columns:
        readings = rejoin_short_lines(segmented, readings, reader)
        readings = with_labels(segmented, readings, reader)
        readings = with_raised_marks([found.line for found in segmented.segments], readings, reader)
        readings = with_signs(segmented, readings, reader)
    readings = with_sound_amounts([found.box for found in segmented.segments], segmented.cells(), readings)
    legible, illegible = by_legibility(segmented, readings, reader)
    content = PageContent(
        number,
        POINTS * segmented.width,
        POINTS * segmented.height,
        words_of(legible, POINTS),
        rules=list(map(_in_points, segmented.rules)),
        fills=[Fill(*_in_points(panel), panel.color) for panel in segmented.panels],
        curves=list(map(_in_points, segmented.shapes)),
        images=list(map(_in_points, segmented.pictures)),
    )
    return Scan(content, _recognised(legible), _recognised(illegible))


def _recognised(lines: list[ReadLine]) -> list[RecognisedLine]:
    return [RecognisedLine(*_in_points(found.box), reading) for found, reading in lines]


def lay_out_scan(scan: Scan) -> PageLayout:
    """Each part gets the confidence of its lines, and what was illegible is set aside."""
    page = lay_out_page(scan.content)
    lines = ByHeight(RecognisedLine(*page.place(line), line.reading) for line in scan.lines)
    for part in page.parts:
        readings = [line.reading for line in lines.inside(grown(part, 1, 2))]
        if readings and part.kind != "image":
            part.ocr = round(confidence_of(readings), 2)
    for line in scan.illegible:
        page.set_aside.append(SetAside("illegible", line.reading.text, page.box(page.place(line))))
    return page


def _levelled(grey: Pixels, skew: float) -> Pixels:
    if not skew:
        return grey
    paper = int(np.median(grey[::8, ::8]))
    return np.asarray(Image.fromarray(grey).rotate(skew, Image.Resampling.BILINEAR, fillcolor=paper))


def _in_points(box: Bounded) -> Rect:
    return Rect(POINTS * box.x0, POINTS * box.top, POINTS * box.x1, POINTS * box.bottom)
