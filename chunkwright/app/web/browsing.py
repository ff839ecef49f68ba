"""The routes that show documents, chunks and pages. They take ids, and never a path."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query, Response

from chunkwright import NotFoundError, Summary
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served
from chunkwright.app.web.ids import DocId
from chunkwright.model.document import outer_id

router = APIRouter(tags=["documents"])

State = Literal["ok", "partial", "failed", "problem", "pending"]


@router.get("/documents", response_model=shapes.Documents)
def list_documents(
    service: Served,
    q: Annotated[str, Query(description="A part of the file's name or path")] = "",
    status: Annotated[State | None, Query(description="`pending` lacks vectors; `problem` is not ok")] = None,
    source: str | None = None,
    inside: Annotated[str | None, Query(description="The id of the archive or message they lie in")] = None,
    where: Annotated[str | None, Query(description="A filter, as JSON")] = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Any:
    found = [
        each
        for each in service.library.documents(where)
        if q.casefold() in each.file.casefold()
        and source in (None, each.source)
        and _is(each, status)
        and inside in (None, outer_id(each.stamp))
    ]
    records = []
    for each in found[offset : offset + limit]:
        with suppress(NotFoundError):  # an ingest has just removed it
            records.append(service.library.document(each.doc_id).to_json())
    return {"total": len(found), "documents": records}


@router.get("/documents/{doc_id}", response_model=shapes.DocumentDetail)
def get_document(service: Served, doc_id: DocId) -> Any:
    return shapes.document_json(service.library.document(doc_id))


@router.get("/documents/{doc_id}/chunks", response_model=list[shapes.ChunkJson])
def list_chunks(service: Served, doc_id: DocId) -> Any:
    """In reading order."""
    return list(map(shapes.chunk_json, service.library.chunks(doc_id)))


@router.get("/chunks/{chunk_id}", response_model=shapes.ChunkJson)
def get_chunk(service: Served, chunk_id: str) -> Any:
    return shapes.chunk_json(service.library.chunk(chunk_id))


@router.get("/documents/{doc_id}/pages", response_model=shapes.PagesJson)
def list_pages(service: Served, doc_id: DocId) -> Any:
    return service.library.pages(doc_id, password=service.password)._asdict()


@router.get(
    "/documents/{doc_id}/pages/{page}",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}, 409: {"description": "The file has moved or changed"}},
)
def get_page_picture(
    service: Served,
    doc_id: DocId,
    page: int,
    width: int = 1200,
    if_none_match: Annotated[str | None, Header(include_in_schema=False)] = None,
) -> Response:
    headers = {
        "ETag": f'"{service.library.document(doc_id).content_hash[:24]}"',
        "Cache-Control": "private, no-cache",
    }
    if if_none_match == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    picture = service.library.page_picture(doc_id, page, width=width, password=service.password)
    return Response(picture, media_type="image/jpeg", headers=headers)


def _is(stored: Summary, state: State | None) -> bool:
    if state == "pending":
        return stored.vector_count < stored.chunk_count
    return stored.status in ("partial", "failed") if state == "problem" else state in (None, stored.status)
