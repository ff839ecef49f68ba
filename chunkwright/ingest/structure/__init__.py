"""The headings, contents lists and captions among the lines of a Word file, a web page or plain text."""

from collections.abc import Sequence
from dataclasses import replace

from chunkwright.ingest.structure.contents import lift_contents
from chunkwright.ingest.structure.headings import find_headings, stated_headings
from chunkwright.ingest.structure.lines import StyledLine
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import Block, SetAside
from chunkwright.model.captions import introduces_table, is_unit_line
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError
from chunkwright.model.table_headers import split_off_context, with_true_header

_LONGEST_UNSTYLED_CAPTION = 120


def structured(
    file_type: str, title: str, lines: Sequence[StyledLine], set_aside: Sequence[SetAside] = ()
) -> Document:
    if not lines:
        raise EmptyError("empty: the document shows no text")
    read = sum(block_characters(line.block) for line in lines)
    read += count_characters(*(aside.text for aside in set_aside))
    lines, contents = lift_contents(lines)
    # An author who marked headings is taken at their word.
    if sum(line.block.kind == "heading" and line.block.text != title for line in lines) > 1:
        blocks = stated_headings(lines)
    else:
        blocks = find_headings(
            [
                line._replace(style="title") if line.block.level or line.block.text == title else line
                for line in lines
            ]
        )
    return Document(
        file_type, title, tuple(caption_tables(blocks)), (*set_aside, *contents), characters_read=read
    )


def caption_tables(blocks: Sequence[Block]) -> list[Block]:
    """Ties captions and lines of unit, period and preparer to their table."""
    joined: list[Block] = []
    for block in map(_with_context_lifted, blocks):
        while block.table and joined and _ends_in_caption(joined):
            block = replace(block, text=f"{joined.pop().text}\n{block.text}".strip())
        joined.append(block)
    return _with_captions_below(joined)


def _with_context_lifted(block: Block) -> Block:
    if not block.table:
        return block
    cells, table = split_off_context(block.table)
    text = "\n".join(filter(None, (block.text, *(cell.text for cell in cells))))
    return replace(block, text=text, table=with_true_header(table))


def _with_captions_below(blocks: Sequence[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        if block.kind == "caption" and joined and joined[-1].table and not joined[-1].text:
            joined[-1] = replace(joined[-1], text=block.text, caption_below=True)
        elif block.kind == "paragraph" and joined and _lacks_unit(joined[-1]) and is_unit_line(block.text):
            table = joined[-1]
            below = table.caption_below or not table.text
            joined[-1] = replace(table, text=f"{table.text}\n{block.text}".strip(), caption_below=below)
        else:
            joined.append(block)
    return joined


def _lacks_unit(block: Block) -> bool:
    return block.table is not None and not any(map(is_unit_line, block.text.split("\n")))


def _ends_in_caption(before: Sequence[Block]) -> bool:
    block = before[-1]
    labelled = introduces_table(block.text)
    if block.kind == "caption":
        return labelled or len(before) == 1 or before[-2].kind not in ("image", "figure")
    return block.kind == "paragraph" and labelled and len(block.text) <= _LONGEST_UNSTYLED_CAPTION
