"""Finding a page's tables, and reading them as cells."""

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.lines import Line
from chunkwright.layout.parts import Part
from chunkwright.layout.tables.ruled import find_ruled_tables


def find_tables(lines: list[Line], page: PageContent) -> tuple[list[Part], list[Line], list[Word]]:
    """The tables, and the upright lines and sideways words that are in none of them."""
    return *find_ruled_tables(lines, page), [word for word in page.words if word.turns > 0]
