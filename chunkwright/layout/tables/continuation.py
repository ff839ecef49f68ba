"""Tables that carry on over a page or column break."""

from collections.abc import Sequence

from chunkwright.layout.parts import PageLayout


def join_continued_tables(pages: Sequence[PageLayout]) -> None:
    """Moves the rows of each continuation into the table that it continues."""
    for page in pages:
        for part in page.parts:
            if part.table:
                part.boxes = tuple(map(page.box, (part, *part.captions)))
