"""A table's parts as one chunk again."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.chunking.budget import TokenCounter
from chunkwright.chunking.table_slices import has_text, plain
from chunkwright.model.blocks import Block, Table
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document
from chunkwright.model.markdown import captioned_table, table_markdown
from chunkwright.model.trim import without_grid

_GRID = re.compile(r"<table>.*</table>|\|.*\|", re.DOTALL)


def whole_table(
    table_id: str, chunks: Sequence[Chunk], document: Document, count_tokens: TokenCounter
) -> Chunk:
    """`chunks` are all those of `document`. The result has its first part's id."""
    block, table = tables_by_id(chunks, document)[table_id]
    parts = [chunk for chunk in chunks if chunk.table_id == table_id]
    first, table = parts[0], plain(table)
    # The parts have the lead-in and any note that joined them, but their caption may have been shortened.
    above, below = around_table(first)[0], around_table(parts[-1])[1]
    caption = above if block.text.strip() in above else block.text.strip()
    text = f"{captioned_table(caption, table)}\n\n{below}".strip()
    return replace(
        first,
        kind="table",
        text=text,
        table=table,
        pages=tuple(sorted({page for part in parts for page in part.pages})),
        anchor=block.anchor,
        boxes=tuple(dict.fromkeys(box for part in parts for box in part.boxes)),
        images=tuple(image for part in parts for image in part.images),
        tokens=first.tokens + count_tokens(without_grid(text)) - count_tokens(without_grid(first.text)),
    )


def tables_by_id(chunks: Sequence[Chunk], document: Document) -> dict[str, tuple[Block, Table]]:
    """Empty where the chunks were cut by a strategy that knows no tables."""
    ids = dict.fromkeys(chunk.table_id for chunk in chunks if chunk.table_id)
    return dict(zip(ids, chunked_tables(document), strict=bool(ids)))


def chunked_tables(document: Document) -> list[tuple[Block, Table]]:
    """A table without text gives no chunk."""
    return [(block, block.table) for block in document.blocks if block.table and has_text(block.table)]


def around_table(part: Chunk) -> tuple[str, str]:
    if not part.table:
        return "", ""
    grid = table_markdown(part.table)
    if grid not in part.text and (edited := _GRID.search(part.text)):  # a transform escapes nothing
        grid = edited[0]
    above, _, below = part.text.partition(grid)
    return above.strip(), below.strip()
