"""What the routes share."""

from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Annotated

from fastapi import Depends, Request

from chunkwright import Library, QueryLog


@dataclass(frozen=True, slots=True)
class Service:
    library: Library
    data: Path  # the folder for uploads, marks and questions, made on first use
    max_upload: int  # bytes
    vectors: bool = True
    password: str | None = field(default=None, repr=False)  # for encrypted PDF files
    query_log: QueryLog | None = None
    writing: Lock = field(default_factory=Lock)  # held while an upload's file and its document may differ


def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
