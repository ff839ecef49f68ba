"""A photograph with a few words in it, read only where an engine finds writing. The rest is its grain."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from chunkwright.layout.geometry import Rect, area, grown, shared_area, touches
from chunkwright.ocr.columns import set_across
from chunkwright.ocr.engine import FoundLine, LineReading, Pixels
from chunkwright.ocr.languages import CERTAIN, LineReader
from chunkwright.ocr.legibility import ReadLine
from chunkwright.ocr.segmented_page import LEGIBLE_IN_PICTURE
from chunkwright.ocr.segments import Segment, black_on_white
from chunkwright.ocr.signs import LOOKALIKES

EVEN_LEVELS, PAPER = 5, 0.4  # so many grey levels cover so much of a scan or a slide
PROSE, ROW_GAP = 12, 2  # heights of a line
MOST_STACKED = 3  # lines
DOUBT = 4  # a power
BEYOND_DOUBT = 0.97  # a confidence
CLOSE, FAR = 1120, 448  # pixels to the longer side; large type is found only from afar
GRAIN, STROKE = 0.15, 0.45  # of the ink's contrast
OBLONG = 1.3
# What shows that something illegible is writing.
SURELY, TWO_TONED, FEWEST_BLOTS = 0.92, 0.7, 3


def has_no_paper(picture: Image.Image) -> bool:
    counts = picture.reduce(4).convert("L").histogram()
    return bool(np.convolve(counts, np.ones(EVEN_LEVELS)).max() < PAPER * sum(counts))


def read_scenery(grey: Pixels, reader: LineReader) -> tuple[list[ReadLine], list[ReadLine]] | None:
    """The legible lines and the rest. None where there are enough for a page, or no engine to find them."""
    if not reader.finder:
        return None
    found = reader.finder.find(grey, CLOSE)
    if _are_a_page(found):
        return None
    tried = [
        (read, line.chance)
        for line in found + reader.finder.find(grey, FAR)
        if (read := _judged(line, reader))
    ]
    kept: list[ReadLine] = []
    for line, _ in sorted(tried, key=lambda each: _worth(*each), reverse=True):
        box = line.segment.box
        if not any(shared_area(box, other.box) > min(area(box), area(other.box)) / 2 for other, _ in kept):
            kept.append(line)
    kept.sort(key=lambda line: line.segment.box.top)
    return [line for line in kept if not line.reading.is_loss], [
        line for line in kept if line.reading.is_loss
    ]


def _are_a_page(found: list[FoundLine]) -> bool:
    """Prose is long, and cells stand one under another."""
    lengths = [max(line.picture.shape) / min(line.picture.shape) for line in found]
    rooms = [grown(line.box, 0, ROW_GAP * len(line.picture)) for line in found]
    stacked = sum(sum(touches(room, line.box) for line in found) > 1 for room in rooms)
    return stacked > MOST_STACKED or sum(length for length in lengths if length > PROSE) > 2 * PROSE


def _worth(line: ReadLine, chance: float) -> tuple[bool, float]:
    """A part of a word may read as surely as the whole."""
    reading = line.reading
    return not reading.is_loss, (chance * reading.confidence) ** DOUBT * sum(map(str.isalnum, reading.text))


def _judged(line: FoundLine, reader: LineReader) -> ReadLine | None:
    """None for grain, which may pass for a character or two but is seldom surely writing as well."""
    segment, reading = _best_reading(line, reader)
    letters, is_writing = sum(map(str.isalnum, reading.text)), line.chance > SURELY
    is_sure = is_writing or (reading.confidence > BEYOND_DOUBT and not set(reading.text) <= LOOKALIKES)
    if reading.confidence > LEGIBLE_IN_PICTURE and letters > (0 if is_sure else 1):
        return ReadLine(segment, reading)
    if is_writing and segment.blots >= FEWEST_BLOTS and _two_toned(segment.line) > TWO_TONED:
        return ReadLine(segment, reading._replace(is_loss=True))
    return None


def _best_reading(line: FoundLine, reader: LineReader) -> ReadLine:
    tried = []
    for segment, picture, start, share in _ways_to_read(line):
        [reading] = reader.read_apart([picture])
        tokens = (
            t._replace(start=max(0, t.start - start) / share, end=(t.end - start) / share)
            for t in reading.tokens
        )
        tried.append(ReadLine(segment, LineReading(tuple(tokens))))
        if reading.confidence > CERTAIN:
            break
    return max(tried, key=lambda each: each.reading.confidence)


def _ways_to_read(line: FoundLine) -> Iterator[tuple[Segment, Pixels, float, float]]:
    """Each with what the engine is shown, and the start and length of the ink in that, as shares."""
    segment, columns = _cut_to_ink(line)
    high, wide = line.picture.shape
    if high > OBLONG * wide:
        for picture in (
            *set_across([np.rot90(segment.line)]),
            np.rot90(segment.line),
            np.rot90(segment.line, -1),
        ):
            yield segment._replace(line=picture, sideways=True), picture, 0, 1
    # As it is, since the ink of a pale stroke is not sure, and a frame's may pass for the word's.
    yield segment, line.picture, columns.start / wide, (columns.stop - columns.start) / wide
    yield segment, segment.line, 0, 1
    if wide > OBLONG * high:
        yield segment._replace(line=(turned := np.rot90(segment.line, 2))), turned, 0, 1


def _cut_to_ink(found: FoundLine) -> tuple[Segment, slice]:
    """With the columns of the picture that it takes."""
    contrast, (high, wide) = _contrast(found.picture), found.picture.shape
    blots, _ = ndimage.label(contrast > STROKE * 255, np.ones((3, 3)))
    # What runs out of the picture is the sign's frame, or the scenery.
    ink = ~np.isin(blots, np.concatenate([[0], blots[0], blots[-1], blots[:, 0], blots[:, -1]]))
    [(rows, columns)] = ndimage.find_objects(ink.astype(np.int8)) or [(slice(0, high), slice(0, wide))]
    x0, top, x1, bottom = found.box
    box = Rect(x0 + columns.start, top + rows.start, x1 - wide + columns.stop, bottom - high + rows.stop)
    box = box if box.x0 < box.x1 and box.top < box.bottom else found.box
    return Segment(box, black_on_white(contrast[rows, columns]), len(np.unique(blots[ink]))), columns


def _contrast(picture: Pixels) -> Pixels:
    """The ground prevails, and the ink is what strays furthest from it, away from the edges."""
    margin, ground = max(1, min(picture.shape) // 5), np.median(picture)
    dark, light = np.percentile(picture[margin:-margin, margin:-margin], (2, 98))
    depth = (dark if ground - dark > light - ground else light) - ground
    shares = ((picture - ground) / (depth or 1) - GRAIN) / (1 - GRAIN)
    return np.asarray(255 * shares.clip(0, 1), np.uint8)


def _two_toned(line: Pixels) -> float:
    """The share of its variance that lies between ink and ground."""
    ink = line < 128
    return float(np.corrcoef(ink.ravel(), line.ravel())[0, 1] ** 2) if 0 < ink.mean() < 1 else 0.0
