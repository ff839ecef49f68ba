"""What a page's text layer is worth, from the cheapest question to the dearest."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import ByHeight, Rect, area, grown, touches
from chunkwright.ocr.triage.garbled import garbled_fonts, is_poor
from chunkwright.ocr.triage.writing import outlined_letters

SCAN_COVER = 0.45  # of the page, which leaves room for margins around a pasted scan
WHOLE_PAGE, SMALLEST_CLIPPING = 0.8, 0.1
MARGIN = 0.12  # of the page, where typed headers and footers go
LONGEST_STAMP = 200  # characters typed inside the margins
FULL_LAYER = 0.15  # of the page; hidden words that cover this much leave out nothing worth drawing
# Pieces of lines, ten to a line of prose. A background may hold a logo, and a figure has its labels.
ROWS_IN_BARE_SCAN, FEWEST_ROWS, ROWS_IN_FIGURE = 2, 12, 60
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
    POOR_LAYER = "a scan with a poor hidden text layer"


class Decision(NamedTuple):
    reason: Reason
    sound: Sequence[Word] = ()
    garbled: Sequence[Word] = ()

    @property
    def needs_ocr(self) -> bool:
        return self.reason not in (Reason.SOUND, Reason.BLANK, Reason.SOUND_LAYER)

    @property
    def is_scan(self) -> bool:
        return self.reason in (Reason.NO_TEXT, Reason.SCAN_UNDER_TEXT, Reason.SOUND_LAYER, Reason.POOR_LAYER)


def decide(
    page: PageContent, layer: Sequence[Word], mismapped: frozenset[str], find_rows: Callable[[], list[Rect]]
) -> Decision:
    """`layer` is those of the page's words that are not painted. `find_rows` looks in its pictures."""
    if not page.words:
        return Decision(_without_words(page))
    if layer:
        return _with_layer(page, layer, find_rows)
    sound, garbled = _sorted_by_font(page.words, mismapped)
    if _is_scan_under_text(page, find_rows):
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


def _with_layer(page: PageContent, layer: Sequence[Word], find_rows: Callable[[], list[Rect]]) -> Decision:
    unpainted = set(layer)
    typed, garbled = _sorted_by_font([word for word in page.words if word not in unpainted])
    if is_poor(layer):
        return Decision(Reason.POOR_LAYER, typed, [*garbled, *layer])
    if sum(map(area, layer)) < FULL_LAYER * page.width * page.height:
        rows = find_rows()
        if len(_unspelled(rows, page.words)) >= max(FEWEST_ROWS, len(rows) / 2):
            return Decision(Reason.POOR_LAYER, typed, [*garbled, *layer])
    if garbled:
        return Decision(Reason.PARTLY_GARBLED, [*typed, *layer], garbled)
    return Decision(Reason.SOUND_LAYER, page.words)


def _sorted_by_font(
    words: list[Word], mismapped: frozenset[str] = frozenset()
) -> tuple[list[Word], list[Word]]:
    """The sound, and the garbled."""
    fonts = garbled_fonts(words, mismapped)
    if not fonts:
        return words, []
    return [w for w in words if w.style.font not in fonts], [w for w in words if w.style.font in fonts]


def _is_scan_under_text(page: PageContent, find_rows: Callable[[], list[Rect]]) -> bool:
    if not _is_pictured(page, SMALLEST_CLIPPING):
        return False
    body = grown(Rect(0, 0, page.width, page.height), -MARGIN * page.width, -MARGIN * page.height)
    typed = sum(len(word.text) for word in page.words if touches(word, body))
    if typed > LONGEST_STAMP:
        return False
    in_whole_page = FEWEST_ROWS if typed else ROWS_IN_BARE_SCAN
    fewest = in_whole_page if _is_pictured(page, WHOLE_PAGE) else ROWS_IN_FIGURE
    return len(_unspelled(find_rows(), page.words)) >= fewest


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
