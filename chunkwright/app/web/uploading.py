"""The routes that add and delete documents. An upload is kept as a file, so that its pages can be drawn."""

import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, UploadFile

from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served, Service, query_options
from chunkwright.app.web.guards import too_large
from chunkwright.model.options import PER_DOCUMENT

router = APIRouter(tags=["documents"])

SOURCE = "uploads"
LONGEST_NAME = 240  # bytes

Reading = Annotated[dict[str, Any], query_options(PER_DOCUMENT)]


@router.post("/documents", status_code=201, response_model=shapes.DocumentJson)
def upload_document(service: Served, file: UploadFile, options: Reading, replace: bool = False) -> Any:
    """Answers once the file is searchable. One that cannot be read gets 422, and is not kept."""
    if (file.size or 0) > service.max_upload:
        raise too_large(service.max_upload)
    name = _plain_name(file.filename or "")
    path = (service.data / SOURCE).resolve() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with service.writing:
        if path.exists() and not replace and _doc_id(service, name):
            raise HTTPException(409, f"{name} was uploaded before. Give replace=true to replace it.")
        with _undone_on_failure(service, path):
            with path.open("wb") as kept:
                shutil.copyfileobj(file.file, kept)
            if cause := _ingest(service, path, **options):
                raise HTTPException(422, f"{name}: {cause}")
        return service.library.document(_doc_id(service, name)).to_json()


@router.delete("/documents/{doc_id}", status_code=204)
def delete_document(service: Served, doc_id: str) -> None:
    """Removes it from the store. The file itself is deleted only if it was uploaded."""
    with service.writing:
        record = service.library.document(doc_id)
        service.library.remove(record.doc_id)  # a URL would take the pages under it too
        if record.source == SOURCE and Path(record.path).parent == (service.data / SOURCE).resolve():
            Path(record.path).unlink(missing_ok=True)


@contextmanager
def _undone_on_failure(service: Service, path: Path) -> Iterator[None]:
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        earlier = path.rename(Path(scratch, "earlier")) if path.exists() else None
        try:
            yield
        except BaseException:
            if earlier:
                _ingest(service, earlier.replace(path))
            else:
                path.unlink(missing_ok=True)
                if _doc_id(service, path.name):
                    service.library.remove(path, source=SOURCE)
            raise


def _ingest(service: Service, path: Path, **options: Any) -> str | None:
    """Returns the cause of a failure."""
    settings = service.library.settings()
    vectors = service.vectors and bool(settings and settings.dimensions)
    report = service.library.ingest(
        path, source=SOURCE, vectors=vectors, password=service.password, **options
    )
    return next((outcome.cause for outcome in report.outcomes if outcome.status == "failed"), None)


def _doc_id(service: Service, name: str) -> str:
    held = service.library.documents()
    return next((each.doc_id for each in held if (each.source, each.file) == (SOURCE, name)), "")


def _plain_name(given: str) -> str:
    name = unicodedata.normalize("NFC", PureWindowsPath(given).name).strip()  # it parts at either slash
    is_plain = not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    if not name or name.startswith(".") or name.endswith(".meta.json") or not is_plain:
        raise HTTPException(422, "The file needs an ordinary name, such as report.pdf.")
    if len(name.encode()) > LONGEST_NAME:
        raise HTTPException(422, f"The file's name is longer than {LONGEST_NAME} bytes.")
    return name
