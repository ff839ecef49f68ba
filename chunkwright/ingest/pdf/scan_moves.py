"""From the picture that was recognised back to the page as it is displayed."""

from dataclasses import replace
from typing import TypeVar

from chunkwright.layout.content import Fill, PageContent, Word
from chunkwright.layout.geometry import Rect, turned
from chunkwright.ocr.page import Recognised, Scan

Boxed = TypeVar("Boxed", Word, Rect, Fill, Recognised)


def turned_scan(scan: Scan, turns: int) -> Scan:
    size = scan.content.width, scan.content.height
    lines, illegible = (
        [Recognised(*turned(line, turns, *size), line.reading) for line in each]
        for each in (scan.lines, scan.illegible)
    )
    return Scan(scan.content.turn(turns), lines, illegible)


def resized(scan: Scan, factor: float, page: PageContent) -> Scan:
    """Back to the page's own size, where it was not drawn at the usual resolution."""

    def each(items: list[Boxed]) -> list[Boxed]:
        return [
            item._replace(
                x0=factor * item.x0, top=factor * item.top, x1=factor * item.x1, bottom=factor * item.bottom
            )
            for item in items
        ]

    small = scan.content
    content = replace(
        small,
        width=page.width,
        height=page.height,
        words=[word._replace(size=round(factor * word.size, 1)) for word in each(small.words)],
        rules=each(small.rules),
        fills=each(small.fills),
        curves=each(small.curves),
        images=each(small.images),
    )
    return Scan(content, each(scan.lines), each(scan.illegible))
