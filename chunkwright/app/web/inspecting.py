"""The routes that draw on a stored document's parsed copy: its outline, its tables, and other cuts of it."""

import re
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from pydantic import Field

from chunkwright import Block, Library, NotFoundError, ReadError, Table, split
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served, query_options
from chunkwright.app.web.ids import DocId
from chunkwright.chunking.headings import headings_of, headings_over
from chunkwright.chunking.whole_table import chunked_tables
from chunkwright.model.declaration import declared
from chunkwright.model.options import ChunkOptions

router = APIRouter(tags=["documents"])

MOST_CELLS = 20_000  # a browser takes seconds to lay out more
LONGEST_STEM = 60  # characters, which fit any file system's limit in bytes

# A client must not make the server fetch a tokenizer.
Cut = Annotated[dict[str, Any], query_options(declared(ChunkOptions, without=["tokenizer"]))]
Revision = Annotated[str | None, Query(description="Refuses a document that is now at another")]


class HeadingJson(shapes.JsonShape, name="Heading"):
    section: list[str] = Field(description="Ends with its own name")
    box: shapes.BoxJson | None
    anchor: str | None


class WholeTableJson(shapes.JsonShape, name="WholeTable"):
    caption: str
    pages: list[int]
    anchor: str | None
    row_count: int
    table: shapes.TableJson = Field(description=f"The rows that begin in its first {MOST_CELLS:,} cells")


class ChunkingJson(shapes.JsonShape, name="Chunking"):
    max_tokens: int
    overlap: int
    strategy: str


@router.get("/documents/{doc_id}/outline", response_model=list[HeadingJson])
def get_outline(service: Served, doc_id: DocId) -> Any:
    """Its headings and articles, in reading order."""
    try:
        headings = headings_of(service.library.read(doc_id))
    except (NotFoundError, ReadError):  # the parsed copy is missing or damaged
        headings = list(headings_over(service.library.chunks(doc_id)))
    return [each._asdict() | {"box": shapes.box_json(each.box)} for each in headings]


@router.get("/documents/{doc_id}/tables/{number}", response_model=WholeTableJson)
def get_table(service: Served, doc_id: DocId, number: int, revision: Revision = None) -> Any:
    """A table in one piece. They count from 1."""
    block, table = _table(service.library, doc_id, number, revision)
    last_row = table.cells[min(MOST_CELLS, len(table.cells)) - 1].row
    cells = [cell._asdict() for cell in takewhile(lambda cell: cell.row <= last_row, table.cells)]
    return {
        "caption": block.text,
        "pages": block.pages,
        "anchor": block.anchor,
        "row_count": table.row_count,
        "table": {"header_rows": table.header_rows, "cells": cells},
    }


@router.get(
    "/documents/{doc_id}/tables/{number}/csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
def get_table_csv(service: Served, doc_id: DocId, number: int, revision: Revision = None) -> Response:
    """All of its rows, as a file for a spreadsheet."""
    _, table = _table(service.library, doc_id, number, revision)
    stem = re.sub(r"\W+", "-", PurePosixPath(service.library.document(doc_id).file).stem)[:LONGEST_STEM]
    name = f"{stem.strip('-')}-table-{number}.csv".lstrip("-")
    disposition = f"attachment; filename=table-{number}.csv; filename*=UTF-8''{quote(name)}"
    content = table.to_csv().encode("utf-8-sig")
    return Response(content, media_type="text/csv", headers={"Content-Disposition": disposition})


@router.get("/chunking", response_model=ChunkingJson)
def get_chunking(service: Served) -> ChunkOptions:
    """How the store cuts documents."""
    return service.library.settings() or ChunkOptions()


@router.get("/documents/{doc_id}/preview", response_model=list[shapes.ChunkJson])
def preview_chunks(service: Served, doc_id: DocId, cut: Cut) -> Any:
    """The chunks that these options would give, with the store's own for the rest. Nothing is stored."""
    stored = get_chunking(service)
    budget = cut["max_tokens"] or stored.max_tokens
    usual = {"max_tokens": budget, "overlap": min(stored.overlap, budget // 2), "strategy": stored.strategy}
    options: dict[str, Any] = {name: usual[name] if given is None else given for name, given in cut.items()}
    chunks = split(service.library.read(doc_id), tokenizer=stored.tokenizer, **options)
    return list(map(shapes.chunk_json, chunks))


def _table(library: Library, doc_id: str, number: int, revision: str | None) -> tuple[Block, Table]:
    tables, record = chunked_tables(library.read(doc_id)), library.document(doc_id)
    if revision not in (None, record.revision):
        raise NotFoundError(f"{record.file} has changed meanwhile. Open it again.")
    if not 1 <= number <= len(tables):
        raise NotFoundError(f"{record.file} has no table {number}.")
    return tables[number - 1]
