"""A document made of a transform's chunks, so that it can hold nothing that the transform removed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from chunkwright.chunking.edits import shared_start
from chunkwright.chunking.table_slices import has_text
from chunkwright.chunking.whole_table import around_table
from chunkwright.model.account import aside_characters, block_characters
from chunkwright.model.blocks import AsideReason, Block, Cell, SetAside, Table
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document

REMOVED: AsideReason = "transform"
Wholes = Mapping[str, Table | None]  # by `table_id`; None where only the parts can tell what is left


class Kept(NamedTuple):
    chunk: Chunk
    repeated: int  # characters at its start that the chunk before it gave
    gap: str | None  # what stood before it, if it runs on in that chunk's paragraph


def rebuilt_document(read: Document, kept: Sequence[Kept], wholes: Wholes, removed: int) -> Document:
    """Of what was set aside, which the transform never saw, only reason, place and length are left."""
    blocks = tuple(_blocks(read, [each for each in kept if each.chunk.kind != "comment"], wholes))
    set_aside = [
        SetAside(aside.reason, "", aside.box, withheld=aside_characters(aside))
        for aside in read.set_aside
        if aside.reason != "comment" or not aside.text
    ]
    set_aside += (
        SetAside("comment", chunk.text[repeated:], next(iter(chunk.boxes), None), chunk.anchor)
        for chunk, repeated, _ in kept
        if chunk.kind == "comment"
    )
    set_aside += [SetAside(REMOVED, "", withheld=removed)] if removed else []
    return replace(
        read,
        blocks=blocks,
        set_aside=tuple(set_aside),
        author=kept[0].chunk.author if kept else "",
        characters_read=sum(map(block_characters, blocks)) + sum(map(aside_characters, set_aside)),
    )


def _blocks(read: Document, kept: Sequence[Kept], wholes: Wholes) -> list[Block]:
    untouched: dict[str, list[Block]] = defaultdict(list)
    for block in read.blocks:
        if not block.table and not block.image:
            untouched[block.text].append(block)
    tables: dict[str | None, list[Chunk]] = defaultdict(list)
    for chunk, *_ in kept:
        tables[chunk.table_id].append(chunk)
    path: tuple[str, ...] = ()
    blocks: list[Block] = []
    for chunk, repeated, gap in kept:
        if not chunk.table_id:
            own = list(_paragraphs(chunk, chunk.text[repeated:], untouched))
        else:
            own = (
                list(_table(tables.pop(chunk.table_id), wholes[chunk.table_id]))
                if chunk.table_id in tables
                else []
            )
        if gap in ("", " ") and blocks and own:  # or a word or number would stay cut in two
            last, rest = blocks[-1], own.pop(0)
            boxes = tuple(dict.fromkeys(last.boxes + rest.boxes))
            blocks[-1] = replace(last, text=last.text + gap + rest.text, boxes=boxes, box_starts=(), lines=())
            if not own:
                continue
        shared = shared_start(path, chunk.section)
        ends_level = shared + 1 if shared == len(chunk.section) < len(path) else 0
        blocks += (Block("heading", name, at) for at, name in enumerate(chunk.section[shared:], shared + 1))
        path = chunk.section
        blocks += (replace(block, ends_level=0 if at else ends_level) for at, block in enumerate(own))
    return blocks


def _paragraphs(chunk: Chunk, text: str, untouched: dict[str, list[Block]]) -> Iterator[Block]:
    """A paragraph that came through whole keeps its own boxes. The others share the rest of the chunk's."""

    def original(line: str) -> Block | None:
        return next((each for each in untouched.get(line, ()) if set(each.boxes) <= set(chunk.boxes)), None)

    lines = [(line, original(line)) for line in text.split("\n") if line.strip()]
    taken = {box for _, block in lines if block for box in block.boxes}
    rest = tuple(box for box in chunk.boxes if box not in taken) or chunk.boxes
    plain = Block("paragraph", boxes=rest, anchor=chunk.anchor, layout=chunk.layout, ocr=chunk.ocr)
    if chunk.kind == "image":
        yield replace(plain, kind="image", text=text, boxes=chunk.boxes, image=next(iter(chunk.images), None))
        return
    for line, block in lines:
        if block is None:
            yield replace(plain, text=line)
        else:
            kind = "paragraph" if block.kind == "heading" else block.kind
            yield replace(
                plain, kind=kind, text=line, boxes=block.boxes, box_starts=block.box_starts, lines=block.lines
            )


def _table(parts: Sequence[Chunk], whole: Table | None) -> Iterator[Block]:
    first, caption = parts[0], around_table(parts[0])[0]
    boxes = tuple(dict.fromkeys(box for part in parts for box in part.boxes))
    place = Block("paragraph", boxes=boxes, anchor=first.anchor, layout=first.layout, ocr=first.ocr)
    table = whole if whole and has_text(whole) else _stacked(parts)
    yield replace(place, kind="table", text=caption, table=table)
    for text in dict.fromkeys(text for part in parts for text in around_table(part) if text not in caption):
        yield replace(place, text=text, boxes=parts[-1].boxes)


def _stacked(parts: Sequence[Chunk]) -> Table:
    """One under another, with a repeated header once. A part that has lost its grid is one cell."""
    tables = [
        part.table if part.table and has_text(part.table) else Table([Cell(0, 0, part.text)], 0)
        for part in parts
    ]
    cells, header, top = list[Cell](), list[tuple[int, int, str]](), 0
    for table in tables:
        own = [cell[:3] for cell in table.cells if cell.row < table.header_rows]
        skipped, header = table.header_rows if own == header else 0, own
        cells += (cell._replace(row=cell.row - skipped + top) for cell in table.cells if cell.row >= skipped)
        top += table.row_count - skipped
    return Table(tuple(cells), tables[0].header_rows)
