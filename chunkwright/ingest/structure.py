"""From the lines of a text format to a document, with headings and captions found as in a Word file."""

from collections.abc import Sequence

from chunkwright.ingest.docx.captions import caption_tables
from chunkwright.ingest.docx.contents import lift_contents
from chunkwright.ingest.docx.outline import find_headings
from chunkwright.ingest.docx.styled import Styled
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import SetAside
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError

CODE = "code"  # the style of preformatted text, in which a label is no heading


def structured(
    file_type: str, title: str, lines: Sequence[Styled], set_aside: Sequence[SetAside] = ()
) -> Document:
    if not lines:
        raise EmptyError("empty: the document shows no text")
    read = sum(block_characters(line.block) for line in lines)
    read += count_characters(*(aside.text for aside in set_aside))
    lines, contents = lift_contents(lines)
    blocks = [line.block for line in lines]
    # An author who marked headings is taken at their word.
    if sum(block.kind == "heading" and block.text != title for block in blocks) < 2:
        marked = [
            line._replace(style="title") if line.style == CODE or line.block.level else line for line in lines
        ]
        blocks = find_headings(marked)
    return Document(
        file_type, title, tuple(caption_tables(blocks)), (*set_aside, *contents), characters_read=read
    )
