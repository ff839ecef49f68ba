"""Which way up a page is: the way that its longest lines read best."""

import numpy as np

from chunkwright.layout.geometry import height, width
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, OcrError, Pixels, confidence_of
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.segmented_page import SegmentedPage

# Confidences.
UPRIGHT, SURELY_UPRIGHT = 0.65, 0.8
SAMPLE = 4  # lines
SAMPLE_LENGTH = 16  # times its height; the start of a line is enough
IN_COLUMNS = 0.55  # a confidence
PITCHES = 0.9, 1.5  # of characters down a column, in its widths


def read_upright(grey: Pixels, sideways: bool, reader: LineReader) -> tuple[SegmentedPage, list[LineReading]]:
    """Nearly all pages whose lines run across are upright, so those are read at once."""
    first = SegmentedPage(grey, 0)
    readings = None
    if not sideways:
        readings = reader.read([found.line for found in first.segments])
        long = [
            reading for found, reading in zip(first.segments, readings, strict=True) if first.is_line(found)
        ]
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
        columns = _sample_columns(best if best.turns == 3 else SegmentedPage(grey, 3), reader)
        if columns > max(IN_COLUMNS, best_confidence if is_in_doubt else SURELY_UPRIGHT):
            raise OcrError("its Chinese is set in vertical columns, which OCR does not read")
    if best_confidence < UPRIGHT:
        best = first
    if best is first and readings is not None:
        return first, readings
    return best, reader.read([found.line for found in best.segments])


def _sample(segmented: SegmentedPage, reader: LineReader) -> float:
    return confidence_of(reader.read(_longest(segmented)))


def _sample_columns(segmented: SegmentedPage, reader: LineReader) -> float:
    """How well the lines of a page, turned to its left, read as Han with each character turned back."""
    readings = reader.read([_set_across(line) for line in _longest(segmented)])
    text = "".join(token.text for reading in readings for token in reading.tokens)
    return confidence_of(readings) if len(CJK_CHARACTER.findall(text)) > max(SAMPLE, len(text) / 2) else 0.0


def _longest(segmented: SegmentedPage) -> list[Pixels]:
    lines = sorted(filter(segmented.is_line, segmented.segments), key=lambda found: -width(found.box))[
        :SAMPLE
    ]
    return [found.line[:, : int(SAMPLE_LENGTH * height(found.box))] for found in lines]


def _set_across(column: Pixels) -> Pixels:
    size, paper = len(column), column.min(axis=0) > 128
    shortest, longest = (int(pitch * size) for pitch in PITCHES)
    start, characters = 0, []
    while start + shortest < len(paper):
        end = start + shortest + int(paper[start + shortest : start + longest].argmax())
        characters.append(np.rot90(column[:, start:end], -1))
        start = end + int(paper[end:].argmin())
    tallest = max(map(len, characters), default=0)
    padded = [np.pad(each, ((0, tallest - len(each)), (1, 1)), constant_values=255) for each in characters]
    return np.hstack(padded) if padded else column
