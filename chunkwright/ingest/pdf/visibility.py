"""Which of a page's words a reader of the page would see, and see once."""

from chunkwright.ingest.pdf.drawing import Drawing
from chunkwright.ingest.pdf.glyphs import Paint
from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Rect, area, holds_centre

SCAN_COVER = 0.5  # of the page


def page_content(number: int, page: Rect, painted: dict[Paint, list[Word]], drawing: Drawing) -> PageContent:
    words, hidden = painted["solid"] + painted["faint"], painted["invisible"]
    if hidden and len(hidden) > len(words) and sum(map(area, drawing.images)) > SCAN_COVER * area(page):
        words, hidden = words + hidden, []  # the recognised text of a scan
    shown: list[Word] = []
    for word in words:
        (shown if holds_centre(page, word) else hidden).append(word)
    return PageContent(
        number,
        page.x1,
        page.bottom,
        shown,
        drawing.rules,
        drawing.fills,
        drawing.curves,
        drawing.images,
        hidden,
    )
