"""The routes that change documents by their fields."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query

from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served
from chunkwright.app.web.ids import DocId
from chunkwright.app.web.uploading import SOURCE, delete_old_upload

router = APIRouter(tags=["documents"])


@router.patch("/documents/{doc_id}", response_model=shapes.DocumentDetail)
def update_meta(service: Served, doc_id: DocId, meta: Annotated[dict[str, Any], Body(embed=True)]) -> Any:
    """Merges `meta` into the document's fields. A null deletes a field."""
    return shapes.document_json(service.library.update_meta(doc_id, meta))


@router.delete("/documents")
def remove_documents(
    service: Served, where: Annotated[str, Query(description="A filter, as JSON")]
) -> dict[str, int]:
    """Removes all that pass `where`, which must not be empty, and says how many."""
    with service.writing:
        uploads = service.library.scoped(where).scoped({"$source": SOURCE}).status().documents
        report = service.library.remove(where=where)
        for record in uploads:
            delete_old_upload(service, record)
    return {"removed": len(report.outcomes)}
