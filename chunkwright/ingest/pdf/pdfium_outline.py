"""A file's bookmarks, through PDFium."""

from typing import Any

import pypdfium2.raw as raw

from chunkwright.ingest.pdf import native
from chunkwright.ingest.pdf.characters import ordinary
from chunkwright.layout.content import OutlineEntry

MOST_ENTRIES = 10_000
DEEPEST_LEVEL = 12
LONGEST_TITLE = 500


def read_outline(document: Any, page_count: int) -> list[OutlineEntry]:
    entries = []
    seen: set[int] = set()  # a damaged outline may lead back to itself
    waiting = [(raw.FPDFBookmark_GetFirstChild(document, None), 1)]
    while waiting and len(seen) < MOST_ENTRIES:
        bookmark, level = waiting.pop()
        if not bookmark or native.address(bookmark) in seen:
            continue
        seen.add(native.address(bookmark))
        title = native.wide_text(raw.FPDFBookmark_GetTitle, bookmark)[:LONGEST_TITLE]
        if title := ordinary(" ".join(title.replace("\0", "").split())):
            entries.append(OutlineEntry(level, title, _page(document, bookmark, page_count)))
        waiting.append((raw.FPDFBookmark_GetNextSibling(document, bookmark), level))
        if level < DEEPEST_LEVEL:
            waiting.append((raw.FPDFBookmark_GetFirstChild(document, bookmark), level + 1))
    return entries


def _page(document: Any, bookmark: Any, page_count: int) -> int | None:
    action = raw.FPDFBookmark_GetAction(bookmark)
    if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_REMOTEGOTO:
        return None
    destination = raw.FPDFBookmark_GetDest(document, bookmark)
    index: int = raw.FPDFDest_GetDestPageIndex(document, destination) if destination else -1
    return index + 1 if 0 <= index < page_count else None
