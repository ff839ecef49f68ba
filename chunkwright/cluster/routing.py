"""Which queue a file waits in, and which store the queues belong to."""

from collections.abc import Sequence
from pathlib import PurePath

from chunkwright.ingest import FORMATS
from chunkwright.model.chunk import digest
from chunkwright.model.errors import UsageError
from chunkwright.store import ServerAuth, is_url
from chunkwright.store.location import parse_server

QUEUES = ("light", "pdf", "ocr")
IMAGES = ("png", "jpeg", "tiff")


def format_of(path: str) -> str:
    """By the name alone. The answers are few, so that they can label metrics."""
    suffix = PurePath(path).suffix.lower()
    return next((name for name, known in FORMATS.items() if suffix in known.extensions.split()), "other")


def queue_for(path: str, ocr: str | None) -> str:
    """A file that turns out to need OCR is passed on by the worker that finds so."""
    kind = format_of(path)
    if kind in IMAGES and ocr != "off":
        return "ocr"
    return "pdf" if kind == "pdf" else "light"


def may_recognise(path: str, queue: str) -> bool:
    """Plain text has nothing to recognise, so --ocr force or images must not send it to wait among scans."""
    return queue == "ocr" or (format_of(path) in FORMATS and FORMATS[format_of(path)].is_text)


def require_server(locations: Sequence[str]) -> None:
    if not locations or not all(map(is_url, locations)):
        raise UsageError(
            "Work through a broker needs --store to be an Elasticsearch or OpenSearch URL: "
            "machines cannot share a SQLite file."
        )


def store_name(locations: Sequence[str], auth: ServerAuth | None) -> str:
    """The index, and a mark of its server that is the same by whichever URL that is reached."""
    from chunkwright.store.server.elastic import cluster_id

    location = parse_server(locations, auth or ServerAuth())
    return f"{location.index}.{digest(cluster_id(location))[:8]}"
