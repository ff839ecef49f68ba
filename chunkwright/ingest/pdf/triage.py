"""The decision for a page of an open PDF."""

import numpy as np

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.page_content import PdfPage
from chunkwright.layout.geometry import Rect
from chunkwright.ocr.triage.decision import Decision, decide
from chunkwright.ocr.triage.rows import LONGEST_SIDE, rows_of_ink


def triage(file: PdfFile, page: PdfPage) -> Decision:
    def look() -> list[Rect]:
        scale = LONGEST_SIDE / max(page.width, page.height, 1)
        drawn = file.draw(page.number, scale)
        rows = rows_of_ink(np.asarray(drawn.image.convert("L"))) if drawn else []
        return [Rect(*(edge / scale for edge in row)) for row in rows]

    return decide(page, page.layer, look)
