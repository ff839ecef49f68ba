"""The passes that need every page."""

from collections.abc import Sequence

from chunkwright.layout.blocks import join_into_blocks
from chunkwright.layout.captions import mark_captions
from chunkwright.layout.content import OutlineEntry
from chunkwright.layout.footnotes import mark_footnotes
from chunkwright.layout.furniture import set_furniture_aside
from chunkwright.layout.headings import mark_headings
from chunkwright.layout.headings.contents import set_contents_aside
from chunkwright.layout.order import in_reading_order
from chunkwright.layout.parts import PageLayout, find_body_type
from chunkwright.layout.tables.continuation import join_continued_tables
from chunkwright.layout.title import demote_cover_lines, find_title
from chunkwright.model.blocks import UnreadPage
from chunkwright.model.document import Document


def assemble(
    results: Sequence[PageLayout | UnreadPage],
    stated_title: str = "",
    outline: Sequence[OutlineEntry] = (),
    author: str = "",
) -> Document:
    """The pages' parts get their order and their kinds, and are then joined over breaks into blocks."""
    pages = [page for page in results if isinstance(page, PageLayout)]
    body = find_body_type(pages)
    set_furniture_aside(pages, body.size)
    for page in pages:
        page.parts = in_reading_order(page.parts)
        mark_captions(page, body.size)
        mark_footnotes(page, body.size)
    join_continued_tables(pages)
    contents = mark_headings(pages, body, outline)
    title = find_title(pages, stated_title, author)
    demote_cover_lines(pages, title)
    set_contents_aside(pages, contents.repeating)
    return Document(
        file_type="pdf",
        title=title,
        blocks=tuple(join_into_blocks(pages, body)),
        set_aside=tuple(aside for page in pages for aside in page.set_aside),
        unread=tuple(page for page in results if isinstance(page, UnreadPage)),
        page_count=len(results),
    )
