"""What travels through the broker, as JSON. Nothing in it names a server or holds a password."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self, get_args

from chunkwright.model.account import Account
from chunkwright.model.declaration import Request
from chunkwright.model.options import INGEST
from chunkwright.model.report import Outcome
from chunkwright.sources.protocol import Item


@dataclass(frozen=True, slots=True)
class Task:
    store: str
    run: str  # names the queue for replies
    queue: str
    file: Item
    aliases: list[str]  # the same file, stored when it was reached another way
    request: Request
    strikes: int = 0  # the workers that have died with it in hand
    resting: bool = False  # it will only be put back, so it cannot be what kills a worker

    def encode(self) -> str:
        return json.dumps(
            {name: getattr(self, name) for name in self.__slots__} | {"request": self.request.to_json()}
        )

    @classmethod
    def decode(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"file": Item(*fields["file"]), "request": Request(INGEST, fields["request"])})


@dataclass(frozen=True, slots=True)
class Pages:
    done: int
    count: int


@dataclass(frozen=True, slots=True)
class Moved:
    queue: str


@dataclass(frozen=True, slots=True)
class Delayed:
    cause: str


@dataclass(frozen=True, slots=True)
class Finished:
    outcomes: list[Outcome]  # a second one says that some chunks got no vector


Reply = Pages | Moved | Delayed | Finished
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
