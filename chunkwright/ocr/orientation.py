"""Which way up a page is: the way that its longest lines read best."""

from chunkwright.layout.geometry import height, width
from chunkwright.ocr.engine import Pixels, Reading
from chunkwright.ocr.languages import Reader, confidence_of
from chunkwright.ocr.sight import Sight

# Confidences.
UPRIGHT, SURELY_UPRIGHT = 0.65, 0.8
SAMPLE = 4  # lines
SAMPLE_LENGTH = 16  # times its height; the start of a line is enough


def read_upright(grey: Pixels, sideways: bool, reader: Reader) -> tuple[Sight, list[Reading]]:
    """Nearly all pages whose lines run across are upright, so those are read at once."""
    first = Sight(grey, 0)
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
        sight = Sight(grey, turns) if turns else first
        if (confidence := _sample(sight, reader)) > best_confidence:
            best, best_confidence = sight, confidence
        if confidence > SURELY_UPRIGHT:
            break
    if best_confidence < UPRIGHT:
        best = first
    if best is first and readings is not None:
        return first, readings
    return best, reader.read([found.line for found in best.segments])


def _sample(sight: Sight, reader: Reader) -> float:
    lines = sorted(filter(sight.is_line, sight.segments), key=lambda found: -width(found.box))[:SAMPLE]
    return confidence_of(
        reader.read([found.line[:, : int(SAMPLE_LENGTH * height(found.box))] for found in lines])
    )
