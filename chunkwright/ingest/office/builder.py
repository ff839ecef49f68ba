"""A document gathered slide by slide or sheet by sheet, with its characters counted on the way in."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from chunkwright.ingest.office.covers import doubt_notice
from chunkwright.ingest.office.embedded import EmbeddedFiles
from chunkwright.model.account import block_characters, count_characters
from chunkwright.model.blocks import AsideReason, Block, SetAside, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError, ReadError


@dataclass(slots=True)
class DocumentBuilder:
    blocks: list[Block] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    unread: list[UnreadPage] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)  # where text that shows may have been taken as covered
    embedded: EmbeddedFiles = field(default_factory=EmbeddedFiles)
    read: int = 0
    pictures: int = 0
    author: str = ""
    hidden_cells: bool = False

    def add(
        self,
        items: Iterable[Block | SetAside],
        anchor: str,
        reason: AsideReason | None = None,
        at: int | None = None,
    ) -> None:
        """With a `reason`, their text is set aside instead."""
        for item in items:
            if isinstance(item, SetAside):
                self.put_aside(replace(item, anchor=anchor))
            elif reason:
                cells = (cell.text for cell in (item.table.cells if item.table else ()))
                self.put_aside(SetAside(reason, "\n".join(filter(None, (item.text, *cells))), anchor=anchor))
            else:
                self.pictures += item.kind == "image"
                image = f"image/{self.pictures}" if item.kind == "image" else None
                self.blocks.insert(
                    len(self.blocks) if at is None else at, replace(item, anchor=anchor, image=image)
                )
                self.read += block_characters(item)

    def put_aside(self, *entries: SetAside) -> None:
        self.set_aside += (entry for entry in entries if entry.text)
        self.read += sum(count_characters(entry.text) for entry in entries)

    def document(self, file_type: str, title: str, noun: str) -> Document:
        if not self.blocks and self.unread:
            raise ReadError(f"corrupt: {self.unread[0].cause}")
        self.unread += doubt_notice(self.doubted)
        if not (self.blocks or self.embedded.files):
            raise EmptyError(
                "; ".join((f"empty: the {noun} shows no text", *(own.cause for own in self.unread)))
            )
        parts = tuple(self.blocks), tuple(self.set_aside), tuple(self.unread)
        return Document(
            file_type,
            title,
            *parts,
            characters_read=self.read,
            author=self.author,
            hidden_cells=self.hidden_cells,
            inner=self.embedded.files,
        )
