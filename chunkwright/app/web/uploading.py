"""The routes that add and delete documents."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, UploadFile

from chunkwright import DocumentRecord, NotFoundError, ReadError, UsageError
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served, Service, query_options
from chunkwright.app.web.guards import too_large
from chunkwright.app.web.ids import DocId
from chunkwright.model.chunk import Meta, digest
from chunkwright.model.options import PER_DOCUMENT, checked_meta
from chunkwright.model.paths import plain_name

router = APIRouter(tags=["documents"])

SOURCE = "uploads"

Reading = Annotated[dict[str, Any], query_options(PER_DOCUMENT)]


@router.post("/documents", status_code=201, response_model=shapes.DocumentJson)
def upload_document(
    service: Served,
    file: UploadFile,
    options: Reading,
    replace: bool = False,
    id: Annotated[str | None, Form(description="Its `doc_id`. A document that has it is replaced.")] = None,
    title: Annotated[str | None, Form()] = None,
    meta: Annotated[str, Form(description="Your own fields, as a JSON object")] = "{}",
    password: Annotated[str | None, Form(description="Opens an encrypted file, and is not kept")] = None,
) -> Any:
    """Answers once the file is searchable. One that cannot be read gets 422, and is not kept."""
    if (file.size or 0) > service.max_upload:
        raise too_large(service.max_upload)
    name, fields = plain_name(file.filename or ""), _fields(meta)
    # Namesakes with other fields, such as two tenants' files, are other documents.
    doc_id = id or digest(SOURCE, name, *([fields] if fields else []))
    settings = service.library.settings()
    options |= {
        "title": title or options["title"],
        "password": password or service.password,
        "vectors": service.vectors and bool(settings and settings.dimensions),
    }
    with service.writing:
        earlier = None
        with suppress(NotFoundError):
            earlier = service.library.document(doc_id)
        if earlier and not id:
            if not replace:
                raise HTTPException(409, f"{name} was uploaded before. Give replace=true to replace it.")
            options |= {key: value for key, value in _remembered(earlier).items() if options[key] is None}
            fields = earlier.meta | fields
        try:
            record = service.library.add(
                file.file, name=name, id=doc_id, source=SOURCE, meta=fields, **options
            )
        except ReadError as error:
            raise HTTPException(422, f"{name}: {error}") from None
        if earlier:
            delete_old_upload(service, earlier)
    return record.to_json()


@router.delete("/documents/{doc_id}", status_code=204)
def delete_document(service: Served, doc_id: DocId) -> None:
    """Removes it from the store. The file itself is deleted only if it was uploaded."""
    with service.writing:
        record = service.library.document(doc_id)
        service.library.remove(where={"$doc_id": doc_id})
        delete_old_upload(service, record)


def _fields(text: str) -> Meta:
    try:
        return checked_meta(json.loads(text))
    except (ValueError, RecursionError):
        raise UsageError('meta must be a JSON object, such as {"team": "legal"}.') from None


def _remembered(record: DocumentRecord) -> dict[str, Any]:
    """As a file that is edited in its folder does."""
    asked = record.reading.options | {"title": record.asked_title}
    return {
        key: value for key, value in asked.items() if key in PER_DOCUMENT and (key, value) != ("ocr", "off")
    }


def delete_old_upload(service: Service, record: DocumentRecord) -> None:
    """Earlier releases kept an upload as a file of its own name, and ingested that."""
    if record.source == SOURCE and Path(record.path).parent == (service.data / SOURCE).resolve():
        Path(record.path).unlink(missing_ok=True)
