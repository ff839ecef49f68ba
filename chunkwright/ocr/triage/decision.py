"""What a page's text layer is worth, from the cheapest question to the dearest."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import ByHeight, Rect, area, grown, touches
from chunkwright.model import blocks
from chunkwright.model.han import latin_length
from chunkwright.ocr.triage.garbled import garbled_fonts, is_poor
from chunkwright.ocr.triage.layer import not_shown
from chunkwright.ocr.triage.writing import outlined_letters, rows_of_ink

SCAN_COVER = 0.45  # of the page, which leaves room for margins around a pasted scan
WHOLE_PAGE, SMALLEST_CLIPPING = 0.8, 0.1
MARGIN = 0.12  # of the page, where typed headers and footers go
LONGEST_STAMP = 200  # characters typed inside the margins
LONGEST_SPECK = 2  # letters, that an engine makes of dirt on the paper
# Pieces of lines, ten to a line of prose. A background may hold a logo, and a figure has its labels.
ROWS_IN_BARE_SCAN, FEWEST_ROWS, ROWS_IN_FIGURE = 2, 12, 60
ROWS_LEFT_OUT = 5  # by a hidden layer
FEWEST_SHAPES = 30  # on a page with no text; fewer are an ornament
FEWEST_OUTLINES, OUTLINED_SHARE = 100, 0.25  # of the typed characters; less are the labels of a figure
TALLEST_WORD = 20.0  # points


class Reason(Enum):
    SOUND = "sound text"
    BLANK = "blank"
    NO_TEXT = "no text layer"
    SCAN_UNDER_TEXT = "a scan under a typed header, stamp or watermark"
    OUTLINES = "text drawn as outlines"
    GARBLED = "a garbled text layer"
    PARTLY_GARBLED = "garbled text in some fonts"
    SOUND_LAYER = "a scan with a sound hidden text layer"
    UNCHECKED_LAYER = blocks.UNCHECKED_LAYER
    POOR_LAYER = "a scan with a poor hidden text layer"
    DARK_LAYER = "a scan with hidden text over dark marks"
    UNFIT_LAYER = "a scan with a hidden text layer that does not fit all of it"


_LAYERS = (
    Reason.SOUND_LAYER,
    Reason.UNCHECKED_LAYER,
    Reason.POOR_LAYER,
    Reason.DARK_LAYER,
    Reason.UNFIT_LAYER,
)


class Decision(NamedTuple):
    reason: Reason
    sound: Sequence[Word] = ()
    garbled: Sequence[Word] = ()
    hidden: Sequence[Word] = ()  # of the layer, and not in the picture
    on_dark: Sequence[Word] = ()  # of the layer; only OCR tells white print from a bar with a label

    @property
    def needs_ocr(self) -> bool:
        return self.reason not in (Reason.SOUND, Reason.BLANK, Reason.SOUND_LAYER, Reason.UNCHECKED_LAYER)

    @property
    def is_scan(self) -> bool:
        return self.reason in (Reason.NO_TEXT, Reason.SCAN_UNDER_TEXT, *_LAYERS)


def decide(
    page: PageContent, layer: Sequence[Word], mismapped: frozenset[str], draw: Callable[[], Image | None]
) -> Decision:
    """`layer` is those of the page's words that are not painted. `draw` gives it with no typed text."""
    if not page.words:
        return Decision(_without_words(page))
    if layer:
        return _with_layer(page, layer, mismapped, draw())
    sound, garbled = _sorted_by_font(page.words, mismapped)
    if _is_scan_under_text(page, draw):
        return Decision(Reason.SCAN_UNDER_TEXT, sound, garbled)
    if _has_outlines(page):
        return Decision(Reason.OUTLINES, sound, garbled)
    if garbled:
        return Decision(Reason.PARTLY_GARBLED if sound else Reason.GARBLED, sound, garbled)
    return Decision(Reason.SOUND, sound)


def _is_pictured(page: PageContent, share: float = SCAN_COVER) -> bool:
    return sum(map(area, page.images)) > share * page.width * page.height


def _without_words(page: PageContent) -> Reason:
    if page.images:
        return Reason.SCAN_UNDER_TEXT if page.watermark and _is_pictured(page) else Reason.NO_TEXT
    return Reason.OUTLINES if len(page.curves) >= FEWEST_SHAPES else Reason.BLANK


def _with_layer(
    page: PageContent, layer: Sequence[Word], mismapped: frozenset[str], picture: Image | None
) -> Decision:
    typed, garbled = _sorted_by_font(without(page.words, layer), mismapped)
    blank, dark = not_shown(layer, page.hidden, picture, picture.width / page.width) if picture else ([], [])
    layer = without(layer, blank)
    if is_poor(layer):
        return Decision(Reason.POOR_LAYER, typed, [*garbled, *layer], blank, dark)
    # A word over a blank was erased from the picture, or else is shown in some other place.
    is_misplaced = any(latin_length(word.text) > LONGEST_SPECK for word in blank)
    if is_misplaced or len(_unspelled(_rows(page, picture), page.words)) >= ROWS_LEFT_OUT:
        return Decision(Reason.UNFIT_LAYER, [*typed, *layer], garbled, blank, dark)
    if garbled:
        return Decision(Reason.PARTLY_GARBLED, [*typed, *layer], garbled, blank, dark)
    return Decision(Reason.SOUND_LAYER, without(page.words, blank), (), blank, dark)


def without(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    unwanted = set(others)
    return [word for word in words if word not in unwanted]


def _rows(page: PageContent, picture: Image | None) -> list[Rect]:
    if picture is None:
        return []
    scale = picture.width / page.width
    return [Rect(*(edge / scale for edge in row)) for row in rows_of_ink(np.asarray(picture.convert("L")))]


def _sorted_by_font(words: list[Word], mismapped: frozenset[str]) -> tuple[list[Word], list[Word]]:
    """The sound, and the garbled."""
    fonts = garbled_fonts(words, mismapped)
    if not fonts:
        return words, []
    return [w for w in words if w.style.font not in fonts], [w for w in words if w.style.font in fonts]


def _is_scan_under_text(page: PageContent, draw: Callable[[], Image | None]) -> bool:
    if not _is_pictured(page, SMALLEST_CLIPPING):
        return False
    body = grown(Rect(0, 0, page.width, page.height), -MARGIN * page.width, -MARGIN * page.height)
    typed = sum(len(word.text) for word in page.words if touches(word, body))
    if typed > LONGEST_STAMP:
        return False
    in_whole_page = FEWEST_ROWS if typed else ROWS_IN_BARE_SCAN
    fewest = in_whole_page if _is_pictured(page, WHOLE_PAGE) else ROWS_IN_FIGURE
    return len(_unspelled(_rows(page, draw()), page.words)) >= fewest


def _unspelled(rows: list[Rect], words: Sequence[Word]) -> list[Rect]:
    index = ByHeight(words)
    return [
        row
        for row in rows
        if not any(touches(row, w) for w in index.between(row.top - TALLEST_WORD, row.bottom + TALLEST_WORD))
    ]


def _has_outlines(page: PageContent) -> bool:
    if len(page.curves) < FEWEST_OUTLINES:
        return False
    least = max(FEWEST_OUTLINES, OUTLINED_SHARE * sum([len(word.text) for word in page.words]))
    return len(page.curves) >= least and outlined_letters(page.curves) >= least
