"""The API's answers, as its OpenAPI description gives them."""

from typing import Any, Literal

from pydantic import BaseModel, Field

import chunkwright
from chunkwright.model.account import aside_characters
from chunkwright.model.chunk import Meta
from chunkwright.model.document import outer_id

Status = Literal["ok", "partial", "failed", "skipped"]


class JsonShape(BaseModel):
    """`name` is the one in the OpenAPI description, where clients know it by a public class's name."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name:
            cls.__name__ = cls.__qualname__ = name


class Problem(JsonShape):
    detail: str


class BoxJson(JsonShape, name="Box"):
    page: int
    bbox: tuple[float, float, float, float] = Field(description="x0, top, x1, bottom, in points")


class CellJson(JsonShape, name="Cell"):
    row: int
    column: int
    text: str
    row_span: int
    column_span: int
    page: int | None
    indent: int


class TableJson(JsonShape, name="Table"):
    header_rows: int
    cells: list[CellJson]


class ChunkJson(JsonShape, name="Chunk"):
    id: str
    uuid: str
    doc_id: str
    revision: str
    ordinal: int
    source: str
    file: str
    site: str = Field(description="The host of a crawled page or attachment, else empty")
    title: str
    author: str
    kind: Literal["text", "table", "image", "comment"]
    text: str = Field(description="Plain text or Markdown from the document. Never insert it as HTML.")
    section: list[str]
    pages: list[int]
    anchor: str | None
    boxes: list[BoxJson]
    layout: str
    images: list[str]
    table: TableJson | None
    table_id: str | None = Field(description="Shared by all the parts of one table")
    ocr: float | None
    embedding_text: str | None = Field(description="Null only for an old store whose tokenizer is missing")
    trim: dict[str, Any] | None = Field(None, description="What `embedding_text` leaves out")
    tokens: int
    file_type: str
    file_size: int
    modified: str
    meta: Meta
    citation: str


class WhyJson(JsonShape, name="Why"):
    keyword_rank: int | None
    keyword_score: float | None
    vector_rank: int | None
    vector_score: float | None
    rerank_score: float | None
    fields: list[str]
    terms: list[str]


class CopyJson(JsonShape, name="Copy"):
    id: str
    doc_id: str
    source: str
    file: str
    pages: list[int]
    anchor: str | None
    citation: str


class HitJson(ChunkJson, name="Hit"):
    score: float
    highlights: list[str] = Field(description="Escaped HTML, whose only tag is <mark>")
    why: WhyJson
    stale: bool
    copies: list[CopyJson] = Field(description="The same passage in other places that pass the filters")
    rows: list[int] = Field(description="Those of its table, below the header, that best match the query")


class HitsJson(JsonShape, name="Hits"):
    hits: list[HitJson]
    cursor: str | None = Field(description="Leads to the next page")
    unmet_phrases: list[str] = Field(description="The quoted phrases, where they are why nothing was found")
    weak: bool = Field(description="Nothing matched well, so an application may decline to answer")
    note: str | None = Field(description="Says either in a sentence")


class DocumentJson(JsonShape, name="Document"):
    doc_id: str
    source: str
    file: str
    path: str
    revision: str
    title: str
    status: Status
    cause: str | None
    stale: bool
    file_type: str
    file_size: int
    modified: str
    page_count: int
    chunk_count: int
    vector_count: int
    meta: Meta


class Documents(JsonShape):
    total: int
    documents: list[DocumentJson]


class SetAsideJson(JsonShape, name="SetAside"):
    reason: str
    text: str = Field(description="Empty for hidden and deleted text and for comments, which are not kept")
    length: int = Field(description="In characters, as the account counts them")
    box: BoxJson | None
    anchor: str | None


class DocumentDetail(DocumentJson):
    outer_id: str = Field(description="Of the archive, message or document that it lies in, or empty")
    inner_count: int
    account: dict[str, Any]
    unread: list[dict[str, Any]]
    page_decisions: list[dict[str, Any]]
    set_aside: list[SetAsideJson]


class PagesJson(JsonShape, name="Pages"):
    source: Literal["same", "changed", "missing", "web", "unkept"] = Field(
        description="The file now, against the one read. Of a crawled document, no copy is kept."
    )
    sizes: list[tuple[float, float] | None] = Field(description="Of each page that can be drawn, in points")
    cause: str | None


class Bin(JsonShape):
    low: int
    high: int
    count: int


class Overview(JsonShape):
    settings: dict[str, Any] | None
    totals: dict[str, int]
    account: dict[str, Any]
    sources: dict[str, int]
    types: dict[str, int]
    fields: dict[str, list[str]] = Field(description="Your own, each with its commonest values as text")
    sizes: list[Bin] = Field(description="Chunks by their tokens, from low to high, over a sample")
    max_upload: int


def chunk_json(chunk: chunkwright.Chunk) -> dict[str, Any]:
    return chunk.to_record() | {"citation": chunkwright.cite(chunk)}


def box_json(box: chunkwright.Box | None) -> dict[str, Any] | None:
    return None if box is None else {"page": box.page, "bbox": box[1:]}


def document_json(record: chunkwright.DocumentRecord) -> dict[str, Any]:
    set_aside = [
        {
            "reason": aside.reason,
            "text": aside.text,
            "length": aside_characters(aside),
            "box": box_json(aside.box),
            "anchor": aside.anchor,
        }
        for aside in record.set_aside
    ]
    nesting = {"outer_id": outer_id(record.stamp), "inner_count": len(record.inner)}
    return record.to_json() | nesting | {"set_aside": set_aside}
