"""The chunk record: the passage that is stored, searched and cited."""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from itertools import repeat
from operator import attrgetter
from typing import Any, Literal
from uuid import NAMESPACE_OID, uuid5

from chunkwright.model.blocks import PLAIN_FIELDS, Box, Cell, ColumnLayout, Table
from chunkwright.model.errors import UsageError
from chunkwright.model.trim import Trim

ChunkKind = Literal["text", "table", "image", "comment"]
MetaItem = str | int | float | bool  # a date or a time is its ISO text
MetaValue = MetaItem | list[MetaItem]
Meta = dict[str, MetaValue]

_plain_values = attrgetter(*PLAIN_FIELDS)
_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:\[([^\]/]+)\]|([^/?#:]+))", re.IGNORECASE)


def site_of(file: str) -> str:
    """The host of a URL in lower case, without its port. Empty for a path."""
    match = _HOST.match(file)
    return (match[1] or match[2]).lower().rstrip(".") if match else ""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True, slots=True)
class Chunk:
    id: str
    doc_id: str
    revision: str
    ordinal: int
    source: str
    file: str
    title: str
    kind: ChunkKind
    text: str
    section: tuple[str, ...]
    pages: tuple[int, ...]
    anchor: str | None
    boxes: tuple[Box, ...]
    layout: ColumnLayout
    images: tuple[str, ...]
    table: Table | None
    ocr: float | None
    tokens: int  # of what is embedded: title, section and text, less a table's markup
    file_type: str
    file_size: int
    modified: str
    meta: Meta
    author: str = ""
    table_id: str | None = None  # shared by all the parts of one table
    # Earlier releases stored none. A `Library` then supplies a way to measure it, which needs a tokenizer.
    trim: Trim | Callable[[], Trim] | None = field(default=None, compare=False, repr=False)

    @property
    def site(self) -> str:
        return site_of(self.file)

    @property
    def uuid(self) -> str:
        """The `id`, in the form that most vector databases ask for."""
        return str(uuid5(NAMESPACE_OID, self.id))

    @property
    def embedding_text(self) -> str:
        """The string that is embedded, before any prompt of the model's: title, section and text."""
        if self.trim is None:
            raise UsageError("This chunk does not say what was embedded. Get it from split or a Library.")
        trim = self.trim if isinstance(self.trim, Trim) else self.trim()
        return trim.applied(self.title, self.section, self.text)

    def to_json(self) -> dict[str, Any]:
        record = {field.name: getattr(self, field.name) for field in fields(self)}
        if isinstance(trim := record.pop("trim"), Trim):
            record["trim"] = trim.to_json()
        record.update(
            site=self.site,
            section=list(self.section),
            pages=list(self.pages),
            images=list(self.images),
            boxes=[{"page": box.page, "bbox": list(box[1:])} for box in self.boxes],
        )
        if self.table:
            cells = list(map(dict, map(zip, repeat(PLAIN_FIELDS), map(_plain_values, self.table.cells))))
            record["table"] = {"header_rows": self.table.header_rows, "cells": cells}
        return record

    def to_record(self) -> dict[str, Any]:
        """As commands and HTTP give it: `to_json`, with `uuid` and `embedding_text`."""
        record = self.to_json() | {"uuid": self.uuid, "embedding_text": None}
        with suppress(UsageError):  # an old chunk's needs a tokenizer, whose absence must not stop a search
            record["embedding_text"] = self.embedding_text
        return record

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Chunk":
        record = {"table_id": None, "trim": None} | record  # earlier releases gave none
        values = {field.name: record[field.name] for field in fields(cls)}
        values.update(
            section=tuple(record["section"]),
            pages=tuple(record["pages"]),
            images=tuple(record["images"]),
            boxes=tuple(Box(box["page"], *box["bbox"]) for box in record["boxes"]),
            trim=Trim.from_json(record["trim"]) if record["trim"] else None,
        )
        if table := record["table"]:
            values["table"] = Table(tuple(Cell(**cell) for cell in table["cells"]), table["header_rows"])
        return cls(**values)
