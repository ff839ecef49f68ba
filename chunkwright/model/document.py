"""A file as a person would read it: what readers yield, all that chunking sees, and what stores keep."""

import json
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from gzip import GzipFile
from io import BytesIO
from typing import Any, NamedTuple

from chunkwright.model.blocks import Block, Box, Cell, LineBox, PageDecision, SetAside, Table, UnreadPage
from chunkwright.model.chunk import Meta, digest
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.markdown import blocks_markdown
from chunkwright.model.packed import PackedCells

__all__ = ["Block", "Document", "InnerFile", "Origin", "Page"]

JSON_FORMAT = 1
INSIDE = "inside:"  # begins the stamp of a file that lies in another
_MAIL = ("eml", "msg", "mht")
_MANY_CELLS = 10_000
_PLAIN_FIELDS = Cell._fields.index("box")
_BLOCK_DEFAULTS = {each.name: each.default for each in fields(Block)}

Json = dict[str, Any]
# For each link to a style sheet: the file of the sheet that has it, or "" for the page; the link; its file.
SheetFiles = tuple[tuple[str, str, str], ...]


@dataclass(frozen=True, slots=True)
class Origin:
    """The file that a document was read from: what all of its chunks have in common."""

    doc_id: str = ""
    source: str = ""
    file: str = ""
    content_hash: str = ""
    file_size: int = 0
    modified: str = ""  # ISO 8601, in UTC
    meta: Meta = field(default_factory=dict)
    name: str = ""  # where `file` gives a poor one, as a URL does
    title: str = ""  # that the caller or a sidecar gives, in place of the document's own

    def within(self, file: "InnerFile") -> "Origin":
        """That of a file inside this one."""
        facts = file.content_hash, file.size, self.modified, self.meta
        return Origin(inner_id(self.doc_id, file), self.source, f"{self.file}/{file.name}", *facts)


@dataclass(frozen=True, slots=True)
class InnerFile:
    """A file inside a file. A reader gives its `name`, and its `content` or the `cause` why it has none."""

    name: str
    # Or a function that gives it in pieces, and may raise ReadError. Empty once it has been unpacked.
    content: bytes | Callable[[], Iterable[bytes]] = field(default=b"", repr=False)
    cause: str = ""  # why it is not read
    size: int = 0
    content_hash: str = ""
    document: "Document | None" = None  # where `read` returned the outer one
    unpacked_as: str = field(default="", compare=False, repr=False)  # before a transform; never saved
    sheets: SheetFiles = field(default=(), compare=False, repr=False)  # laid out with a page; never saved
    inset: bool = False  # a page shows part of it in place, and only that part is read
    preview: tuple[str, ...] = field(default=(), compare=False, repr=False)  # an inset's words; never saved

    def to_json(self) -> Json:
        plain = {name: getattr(self, name) for name in ("name", "cause", "size", "content_hash", "inset")}
        return plain | ({"document": self.document.to_json()} if self.document else {})

    @classmethod
    def from_json(cls, saved: Json) -> "InnerFile":
        nested: Json = {"document": Document.from_json(saved["document"])} if "document" in saved else {}
        return cls(**saved | nested)


class Page(NamedTuple):
    number: int
    blocks: tuple[Block, ...]  # one that runs over a break is on both pages
    recognised: bool  # by OCR
    unread: str | None  # the cause, where some or all of it could not be read


@dataclass(frozen=True, slots=True)
class Document:
    file_type: str
    title: str  # empty where the file shows none
    blocks: tuple[Block, ...] = field(repr=False)
    set_aside: tuple[SetAside, ...] = field(default=(), repr=False)
    unread: tuple[UnreadPage, ...] = ()
    page_count: int = 0
    characters_read: int = 0  # counted before layout, for the account
    page_decisions: tuple[PageDecision, ...] = ()
    name_matters: bool = False  # under another name, the file might be given another title
    author: str = ""
    date: str = ""  # that a web page or a message states; written as a chunk's `modified` is
    hidden_cells: bool = False  # a workbook has rows, columns or sheets that were hidden by hand
    origin: Origin = field(default_factory=Origin)
    inner: tuple[InnerFile, ...] = ()  # attachments, embedded files, or an archive's members

    @property
    def is_dated(self) -> bool:
        """Whether its own date is its `modified`. A message's file only tells when that was saved."""
        return bool(self.date) and self.file_type in _MAIL

    def with_origin(self, origin: Origin) -> "Document":
        return replace(self, origin=replace(origin, modified=self.date) if self.is_dated else origin)

    @property
    def outline(self) -> tuple[Block, ...]:
        """The headings in reading order, each with its `level`."""
        return tuple(block for block in self.blocks if block.kind == "heading")

    @property
    def tables(self) -> tuple[Table, ...]:
        return tuple(block.table for block in self.blocks if block.table)

    @property
    def pages(self) -> tuple[Page, ...]:
        """Empty for a format that has none."""
        blocks = defaultdict(list)
        for block in self.blocks:
            for number in block.pages:
                blocks[number].append(block)
        recognised = {decision.page for decision in self.page_decisions if decision.recognised}
        causes = {unread.page: unread.cause for unread in self.unread}
        numbers = range(1, self.page_count + 1)
        return tuple(Page(n, tuple(blocks[n]), n in recognised, causes.get(n)) for n in numbers)

    def to_markdown(self) -> str:
        """Its own text, and then that of each inner document, under that one's name."""
        blocks = list(self.blocks)
        for inner in self.inner_documents():
            blocks += [Block("heading", inner.origin.file, 1), *inner.blocks]
        return blocks_markdown(blocks)

    def inner_documents(self) -> Iterator["Document"]:
        """Those that were read of the files inside it, however deep."""
        for file in self.inner:
            if file.document:
                yield from (file.document, *file.document.inner_documents())

    def to_json(self) -> Json:
        """Plain values, for `json.dump`. A block leaves out the fields that are at their defaults."""
        return {name: getattr(self, name) for name in self.__slots__} | {
            "format": JSON_FORMAT,
            "blocks": list(map(_block_json, self.blocks)),
            "set_aside": list(map(aside_json, self.set_aside)),
            "unread": [page._asdict() for page in self.unread],
            "page_decisions": [page._asdict() for page in self.page_decisions],
            "origin": asdict(self.origin),
            "inner": [file.to_json() for file in self.inner],
        }

    @classmethod
    def from_json(cls, saved: Json | str | bytes) -> "Document":
        """From what `to_json` gave, or from that as JSON text."""
        try:
            values = dict(json.loads(saved) if isinstance(saved, str | bytes) else saved)
            if values.pop("format") > JSON_FORMAT:
                raise UsageError("That document was saved by a later Chunkwright. Upgrade to read it.")
            nested: Json = {
                "blocks": tuple(map(_block, values["blocks"])),
                "set_aside": tuple(map(aside_from_json, values["set_aside"])),
                "unread": tuple(UnreadPage(**page) for page in values["unread"]),
                "page_decisions": tuple(PageDecision(**page) for page in values["page_decisions"]),
                "origin": Origin(**values["origin"]),
                "inner": tuple(map(InnerFile.from_json, values.get("inner", ()))),
            }
            return cls(**values | nested)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise UsageError(f"That is not what Document.to_json gives: {error!r}") from error


def inner_id(doc_id: str, file: InnerFile) -> str:
    return digest("inside", doc_id, file.name)


def outer_id(stamp: str | None) -> str:
    """Empty for a file that lies in no other."""
    return stamp.split(":", 3)[3] if stamp and stamp.startswith(INSIDE) else ""


def compressed(document: Document) -> bytes:
    """Gzipped JSON, with a line for each block so that a long sheet is never whole in memory.

    The origin is left out, so that the copies of a file can share the result.
    """

    def lines() -> Iterator[Json]:
        yield replace(document, blocks=(), origin=Origin()).to_json()
        yield from map(_block_json, document.blocks)

    with GzipFile(fileobj=(packed := BytesIO()), mode="wb", compresslevel=6, mtime=0) as file:
        for line in lines():
            text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
            file.write(f"{text}\n".encode(errors="backslashreplace"))
    return packed.getvalue()


def decompressed(packed: bytes, origin: Origin) -> Document:
    try:
        with GzipFile(fileobj=BytesIO(packed)) as lines:
            document = Document.from_json(next(lines))
            return replace(document, blocks=tuple(_block(json.loads(line)) for line in lines)).with_origin(
                origin
            )
    except (OSError, EOFError, StopIteration, zlib.error, UsageError) as error:
        raise ReadError(f"corrupt: the store's copy of it cannot be read ({error})") from error


def aside_json(aside: SetAside) -> Json:
    return {name: getattr(aside, name) for name in aside.__slots__} | {"box": aside.box and list(aside.box)}


def aside_from_json(saved: Json) -> SetAside:
    box: Json = {"box": saved["box"] and Box(*saved["box"])}
    return SetAside(**saved | box)


def _block_json(block: Block) -> Json:
    saved = {
        name: value for name, usual in _BLOCK_DEFAULTS.items() if (value := getattr(block, name)) != usual
    }
    if block.boxes:
        saved["boxes"] = list(map(list, block.boxes))
    if block.image_covers:
        saved["image_covers"] = list(map(list, block.image_covers))
    if block.lines:
        saved["lines"] = [[length, *box] for length, box in block.lines]
    for name in saved.keys() & {"box_starts", "row_numbers", "image_crop"}:
        saved[name] = list(saved[name])
    if block.table:
        cells = list(map(_cell_json, block.table.cells))
        saved["table"] = {"header_rows": block.table.header_rows, "cells": cells}
    return saved


def _block(saved: Json) -> Block:
    nested: Json = {
        "boxes": tuple(map(Box._make, saved.get("boxes", ()))),
        "image_crop": tuple(saved.get("image_crop", ())),
        "image_covers": tuple(map(tuple, saved.get("image_covers", ()))),
        "box_starts": tuple(saved.get("box_starts", ())),
        "lines": tuple(LineBox(length, Box(*box)) for length, *box in saved.get("lines", ())),
    }
    if numbers := saved.get("row_numbers"):
        nested["row_numbers"] = array("L", numbers)
    if table := saved.get("table"):
        cells = tuple(map(_cell, table["cells"]))
        is_sheet = numbers and len(cells) > _MANY_CELLS
        nested["table"] = Table(PackedCells(cells) if is_sheet else cells, table["header_rows"])
    return Block(**saved | nested)


def _cell_json(cell: Cell) -> list[Any]:
    """Row, column, text, the two spans, the page, any indent, and then each of its boxes."""
    plain = list(cell[:_PLAIN_FIELDS])
    if cell.indent:
        plain.append(cell.indent)
    if not (cell.box or cell.continued):
        return plain
    return [*plain, cell.box and list(cell.box), *map(list, cell.continued)]


def _cell(saved: list[Any]) -> Cell:
    if len(saved) == _PLAIN_FIELDS:
        return Cell(*saved)
    rest = saved[_PLAIN_FIELDS:]
    indent = rest.pop(0) if isinstance(rest[0], int) else 0
    box, *continued = rest or [None]
    return Cell._make((*saved[:_PLAIN_FIELDS], box and Box(*box), tuple(map(Box._make, continued)), indent))
