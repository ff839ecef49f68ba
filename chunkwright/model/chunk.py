"""The chunk record: the passage that is stored, searched and cited."""

import hashlib
import json
import re
from dataclasses import dataclass, fields
from itertools import repeat
from typing import Any, Literal

from chunkwright.model.blocks import Box, Cell, ColumnLayout, Table

ChunkKind = Literal["text", "table", "image", "comment"]
MetaValue = str | int | float | bool
Meta = dict[str, MetaValue]

_CELL_FIELDS = Cell._fields[: Cell._fields.index("box")]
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

    @property
    def site(self) -> str:
        return site_of(self.file)

    def to_json(self) -> dict[str, Any]:
        record = {field.name: getattr(self, field.name) for field in fields(self)}
        record.update(
            site=self.site,
            section=list(self.section),
            pages=list(self.pages),
            images=list(self.images),
            boxes=[{"page": box.page, "bbox": list(box[1:])} for box in self.boxes],
        )
        if self.table:
            cells = list(map(dict, map(zip, repeat(_CELL_FIELDS), self.table.cells)))
            record["table"] = {"header_rows": self.table.header_rows, "cells": cells}
        return record

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Chunk":
        record = {"table_id": None} | record  # earlier releases gave none
        values = {field.name: record[field.name] for field in fields(cls)}
        values.update(
            section=tuple(record["section"]),
            pages=tuple(record["pages"]),
            images=tuple(record["images"]),
            boxes=tuple(Box(box["page"], *box["bbox"]) for box in record["boxes"]),
        )
        if table := record["table"]:
            values["table"] = Table(tuple(Cell(**cell) for cell in table["cells"]), table["header_rows"])
        return cls(**values)
