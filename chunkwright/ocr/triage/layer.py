"""Whether a scan's hidden text says what its picture shows."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL.Image import Image

from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Bounded, ByHeight, grown, height, hull, touches
from chunkwright.layout.lines import find_lines
from chunkwright.model.han import HAN_RANGE
from chunkwright.ocr.engine import LineReading, Pixels, confidence_of
from chunkwright.ocr.triage.slips import Reader, mended_texts

# In ems.
CORE_MARGIN, SHORTEST_BLANK = 0.3, 1.8
LONGEST_PIECE = 24  # of a line; a longer one may be too skewed to cut out
FAINTEST, LEAST_CONTRAST = 0.2, 12  # of the page's usual print, and in grey levels
LETTERS = 0.6  # of a word's characters; leaders and blanks to fill in leave the middle of a line bare
DARK_WORDS = 3  # that are read
SPECKS, RULE = 0.01, 0.85  # shares of a row of pixels that are ink
DARK_GROUND = 0.35  # of the paper's brightness
SURE_LINE, SURE_WORD = 0.7, 0.85  # confidences
WRONG_WORDS, WRONG_NUMBERS = 0.08, 0.2  # shares of those read

_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")  # our engine may be sure of another letter
_UNIT = re.compile(f"[{HAN_RANGE}]|[0-9]+|[a-z]{{2,}}")


def not_shown(
    layer: Sequence[Word], covered: Sequence[Word], picture: Image, scale: float
) -> tuple[list[Word], list[Word]]:
    """The words over blanks, and on dark bars in a line. Then those on dark that may be white print."""
    blank = set(_over_blanks(layer, picture, scale))
    dark = set(_on_dark(layer, np.asarray(picture.convert("L")), scale))
    others = ByHeight([*covered, *blank, *(word for word in layer if word not in dark)])

    def is_barred(word: Word) -> bool:
        reach = grown(word, word.size / 2, -CORE_MARGIN * word.size)
        return any(touches(reach, other) for other in others.between(word.top, word.bottom))

    erased = [word for word in layer if word in blank or (word in dark and is_barred(word))]
    return erased, sorted(dark.difference(erased), key=attrgetter("order"))


def _on_dark(layer: Sequence[Word], grey: Pixels, scale: float) -> list[Word]:
    """The darkest first."""
    ground = {word: float(np.median(_cut(grey, word, scale))) for word in layer}
    dark = DARK_GROUND * median(ground.values() or [0])
    return sorted((word for word in ground if ground[word] < dark), key=ground.__getitem__)


def _over_blanks(layer: Sequence[Word], picture: Image, scale: float) -> list[Word]:
    """Where the picture is of one colour, for a word's whole length or for a few of its characters."""
    pixels, contrasts = np.asarray(picture), {}
    for word in layer:
        margin, sideways = -CORE_MARGIN * word.size, word.turns % 2
        core = _cut(pixels, grown(word, margin, 0) if sideways else grown(word, 0, margin), scale)
        if sum(map(str.isalnum, word.text)) > LETTERS * len(word.text):
            ends = core.min(axis=sideways), core.max(axis=sideways)
            length = min(len(ends[0]), round(SHORTEST_BLANK * word.size * scale) + 1)
            low, high = (sliding_window_view(end, length, axis=0) for end in ends)
            contrasts[word] = int((high.max(axis=-1) - low.min(axis=-1)).max(axis=-1).min())
    least = max(LEAST_CONTRAST, FAINTEST * median(contrasts.values() or [0]))
    return [word for word, contrast in contrasts.items() if contrast < least]


def proofread(layer: Sequence[Word], grey: Pixels, scale: float, read: Reader) -> dict[int, str] | None:
    """The true text of each word that has a slip, by its order. None where there are too many to mend.

    What the engine cannot read, as in another language, proves nothing.
    """
    pieces = [(piece, line.text) for line in find_lines(layer) for piece in _pieces(line.words)]
    # A lone black bar with a label in white looks like any white print, until it is read.
    on_dark = _on_dark(layer, grey, scale)[:DARK_WORDS]
    boxes = [hull(piece) for piece, _ in pieces] + [hull([word]) for word in on_dark]
    picture_of = partial(_line, grey, scale=scale)
    readings = read(list(map(picture_of, boxes)))
    lines, labels = readings[: len(pieces)], readings[len(pieces) :]
    unseen = [
        _plain(word.text) not in _plain(label.text) for word, label in zip(on_dark, labels, strict=True)
    ]
    if (any(unseen) and confidence_of(lines) > SURE_LINE) or _is_contradicted(
        [text for _, text in pieces], lines
    ):
        return None
    return mended_texts([piece for piece, _ in pieces], lines, picture_of, read)


def _is_contradicted(texts: list[str], readings: list[LineReading]) -> bool:
    found = [
        (unit, unit not in plain)
        for text, plain, reading in zip(texts, map(_plain, texts), readings, strict=True)
        for token in reading.tokens
        if reading.confidence > SURE_LINE and token.confidence > SURE_WORD
        for unit in _UNIT.findall(_plain(token.text))
        if not (unit.islower() and _ACCENTED.search(text))
    ]
    numbers = [is_wrong for unit, is_wrong in found if unit.isdigit() and len(unit) > 1]
    return _too_many([is_wrong for _, is_wrong in found], WRONG_WORDS) or _too_many(numbers, WRONG_NUMBERS)


def _too_many(wrong: list[bool], share: float) -> bool:
    """One among however few can be mended."""
    return sum(wrong) > max(1, share * len(wrong))


def _plain(text: str) -> str:
    """Letters and digits without their accents, on which good engines agree."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def _pieces(words: Sequence[Word]) -> list[list[Word]]:
    pieces: list[list[Word]] = []
    for word in words:
        if not pieces or word.x1 - pieces[-1][0].x0 > LONGEST_PIECE * word.size:
            pieces.append([])
        pieces[-1].append(word)
    return pieces


def _cut(pixels: Pixels, box: Bounded, scale: float) -> Pixels:
    """At least one pixel."""
    top, bottom = (min(max(0, round(scale * y)), pixels.shape[0] - 1) for y in (box.top, box.bottom))
    x0, x1 = (min(max(0, round(scale * x)), pixels.shape[1] - 1) for x in (box.x0, box.x1))
    return pixels[top : max(top, bottom) + 1, x0 : max(x0, x1) + 1]


def _line(grey: Pixels, box: Bounded, scale: float) -> Pixels:
    """The band of ink nearest to the box's middle, dark on white. A layer is only roughly in its place."""
    cut = _cut(grey, grown(box, height(box) / 8, height(box) / 2), scale).astype(np.int16)
    ink = np.abs(cut - np.median(_cut(grey, box, scale)))
    ink = (ink * (255 / max(1, ink.max()))).astype(np.uint8)
    share = (ink > 127).mean(axis=1)
    inked = np.concatenate([[False], (share > SPECKS) & (share < RULE), [False]])
    bands = np.flatnonzero(np.diff(inked)).reshape(-1, 2).tolist() or [[0, len(ink)]]
    top, bottom = max(bands, key=lambda band: min(band[1], 0.75 * len(ink)) - max(band[0], len(ink) / 4))
    tips = 1 + (bottom - top) // 8
    return 255 - ink[max(0, top - tips) : bottom + tips]
