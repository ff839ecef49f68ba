"""The tasks and replies that travel through the broker, and the queue that each task waits in.

They are JSON, and nothing in them names a server or holds a password.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePath
from typing import Any, Self, get_args

from chunkwright.ingest import FORMATS
from chunkwright.model.account import Account
from chunkwright.model.chunk import digest
from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import INGEST
from chunkwright.model.report import Outcome
from chunkwright.sources.protocol import Item
from chunkwright.store import ServerAuth, is_url
from chunkwright.store.location import parse_server

QUEUES = ("light", "pdf", "ocr")
IMAGES = ("png", "jpeg", "tiff")


@dataclass(frozen=True, slots=True)
class Task:
    store: str
    run: str  # names the queue for replies
    queue: str
    file: Item
    aliases: list[str]  # the same file, stored when it was reached another way
    request: Request
    crashes: int = 0  # of workers, while they had it in hand
    postponed: bool = False  # it will only be put back, so it cannot be what kills a worker

    def encode(self) -> str:
        return json.dumps(
            {name: getattr(self, name) for name in self.__slots__} | {"request": self.request.to_json()}
        )

    @classmethod
    def decode(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"file": Item(*fields["file"]), "request": Request(INGEST, fields["request"])})


@dataclass(frozen=True, slots=True)
class PagesRead:
    done: int
    count: int


@dataclass(frozen=True, slots=True)
class Moved:
    queue: str
    outcomes: list[Outcome]  # of the file, or those inside it, that did not have to wait


@dataclass(frozen=True, slots=True)
class Delayed:
    cause: str


@dataclass(frozen=True, slots=True)
class TaskFinished:
    outcomes: list[Outcome]  # also of the files inside it, and of chunks that got no vector


Reply = PagesRead | Moved | Delayed | TaskFinished
_REPLIES: dict[str, type[Reply]] = {kind.__name__: kind for kind in get_args(Reply)}


def encode_reply(task: Task, reply: Reply) -> str:
    return json.dumps([task.file.doc_id, type(reply).__name__, asdict(reply)])


def decode_reply(text: str) -> tuple[str, Reply]:
    doc_id, kind, fields = json.loads(text)
    if "outcomes" in fields:
        fields["outcomes"] = list(map(_outcome, fields["outcomes"]))
    return doc_id, _REPLIES[kind](**fields)


def _outcome(fields: dict[str, Any]) -> Outcome:
    fields["account"] = fields["account"] and Account(**fields["account"])
    return Outcome(**fields)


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
    from chunkwright.store.server.mark import server_mark

    location = parse_server(locations, auth or ServerAuth())
    return f"{location.index}.{digest(server_mark(location))[:8]}"
