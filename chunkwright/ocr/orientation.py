"""Which way up a page is: the way that its longest lines read best."""

from chunkwright.layout.geometry import height, width
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.columns import are_set_apart, set_across, stand_in_columns, whole_columns
from chunkwright.ocr.engine import LineReading, Pixels, confidence_of
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.segmented_page import SegmentedPage

# Confidences.
UPRIGHT, SURELY_UPRIGHT = 0.65, 0.8
SAMPLE = 4  # lines
SAMPLE_LENGTH = 16  # times its height; the start of a line is enough
IN_COLUMNS = 0.55  # a confidence


def read_upright(grey: Pixels, sideways: bool, reader: LineReader) -> tuple[SegmentedPage, list[LineReading]]:
    """Nearly all pages whose lines run across are upright, so those are read at once."""
    first = SegmentedPage(grey, 0)
    readings = None
    if not sideways:
        readings = reader.read([found.line for found in first.segments])
        long = [
            reading for found, reading in zip(first.segments, readings, strict=True) if first.is_line(found)
        ]
        if stand_in_columns(first, readings) and (columns := _read_columns(whole_columns(grey), reader, 0.0)):
            return columns
        if not readings or confidence_of(long or readings) > UPRIGHT:
            return first, readings
    best, best_confidence = first, 0.0
    for turns in (1, 3, 0, 2) if sideways else (2, 1, 3, 0):
        segmented = SegmentedPage(grey, turns) if turns else first
        if (confidence := _sample(segmented, reader)) > best_confidence:
            best, best_confidence = segmented, confidence
        if confidence > SURELY_UPRIGHT:
            break
    is_in_doubt = best_confidence < SURELY_UPRIGHT or (sideways and best is first)
    # RapidOCR reads most characters on their sides too, and the rest as others.
    if is_in_doubt or best.turns == 3:
        turned, rival = whole_columns(grey), best_confidence if is_in_doubt else SURELY_UPRIGHT
        if columns := _read_columns(
            turned, reader, 0.0 if best is first and are_set_apart(turned) else rival
        ):
            return columns
    if best_confidence < UPRIGHT:
        best = first
    if best is first and readings is not None:
        return first, readings
    return best, reader.read([found.line for found in best.segments])


def _read_columns(
    page: SegmentedPage, reader: LineReader, rival: float
) -> tuple[SegmentedPage, list[LineReading]] | None:
    """None unless they read better than the rival confidence."""
    if _sample_columns(page, reader) <= max(IN_COLUMNS, rival):
        return None
    return page, reader.read(set_across([found.line for found in page.segments]))


def _sample(segmented: SegmentedPage, reader: LineReader) -> float:
    return confidence_of(reader.read(_longest(segmented)))


def _sample_columns(segmented: SegmentedPage, reader: LineReader) -> float:
    """How well the lines of a page, turned to its left, read as Han with each character turned back."""
    readings = reader.read(set_across(_longest(segmented)))
    text = "".join(token.text for reading in readings for token in reading.tokens)
    return confidence_of(readings) if len(CJK_CHARACTER.findall(text)) > max(SAMPLE, len(text) / 2) else 0.0


def _longest(segmented: SegmentedPage) -> list[Pixels]:
    lines = sorted(filter(segmented.is_line, segmented.segments), key=lambda found: -width(found.box))[
        :SAMPLE
    ]
    return [found.line[:, : int(SAMPLE_LENGTH * height(found.box))] for found in lines]
