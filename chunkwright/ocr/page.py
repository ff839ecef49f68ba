"""The passes from a page's picture to its content."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from PIL import Image

from chunkwright.layout.content import Fill, PageContent
from chunkwright.layout.geometry import Bounded, ByHeight, Rect, grown, turned, width
from chunkwright.layout.page import lay_out_page
from chunkwright.layout.parts import PageLayout
from chunkwright.model.blocks import SetAside
from chunkwright.ocr.amounts import with_sound_amounts
from chunkwright.ocr.engine import Engine, Illegible, LineReading, Pixels, confidence_of
from chunkwright.ocr.ink import without_seals
from chunkwright.ocr.labels import with_labels
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.orientation import read_upright
from chunkwright.ocr.short_lines import rejoin_short_lines
from chunkwright.ocr.skew import direction_of
from chunkwright.ocr.superscripts import with_raised_marks
from chunkwright.ocr.words import words_of

DPI = 200  # every size in pixels assumes it
POINTS = 72 / DPI
SECONDS = 120.0
LEAST_LEGIBLE = 0.5  # of the length of a page's lines


class RecognisedLine(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float
    reading: LineReading


@dataclass(frozen=True, slots=True)
class Scan:
    """In points, on the page as displayed but for its skew."""

    content: PageContent
    lines: list[RecognisedLine]
    illegible: list[RecognisedLine]


def recognise(
    picture: Image.Image, number: int, engine: Engine, *, straighten: bool = True, seconds: float = SECONDS
) -> Scan:
    """The picture is in mode L or RGB, at `DPI`. Raises OcrError where its text cannot be read."""
    grey = without_seals(picture)
    direction = direction_of(grey)
    skew = direction.skew if straighten else 0.0
    reader = LineReader(engine, seconds)
    segmented, readings = read_upright(_levelled(grey, skew), direction.sideways, reader)
    if not segmented.in_columns:
        readings = rejoin_short_lines(segmented, readings, reader)
        readings = with_labels(segmented, readings, reader)
        readings = with_raised_marks([found.line for found in segmented.segments], readings, reader)
    readings = with_sound_amounts([found.box for found in segmented.segments], segmented.cells(), readings)
    pairs = list(zip(segmented.segments, readings, strict=True))
    flags = segmented.legible(readings)
    legible = list(compress(pairs, flags))
    illegible = [pair for pair, ok in zip(pairs, flags, strict=True) if not ok]
    lost_lines = [pair for pair in illegible if segmented.is_line(pair[0])]
    read, unread = (sum(width(found.box) for found, _ in each) for each in (legible, lost_lines))
    if len(lost_lines) > 2 and read < LEAST_LEGIBLE * (read + unread):
        raise Illegible(f"most of its text is illegible to OCR in {'+'.join(engine.languages)}")
    upright = PageContent(
        number,
        POINTS * segmented.width,
        POINTS * segmented.height,
        words_of(legible, POINTS),
        rules=list(map(_in_points, segmented.rules)),
        fills=[Fill(*_in_points(panel), panel.color) for panel in segmented.panels],
        curves=list(map(_in_points, segmented.shapes)),
        images=list(map(_in_points, segmented.pictures)),
        skew=skew,
    )
    lines, lost = (
        [
            RecognisedLine(
                *turned(_in_points(found.box), -segmented.turns, upright.width, upright.height), reading
            )
            for found, reading in each
            if reading.tokens
        ]
        for each in (legible, illegible)
    )
    return Scan(upright.turn(-segmented.turns % 4), lines, lost)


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
