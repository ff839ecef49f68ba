"""The stored form of records, settings and chunks, which all stores share, and its version."""

import json
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import asdict, fields
from functools import cached_property
from typing import Any

from chunkwright.model.account import Account, without_private_text
from chunkwright.model.blocks import PageDecision, UnreadPage
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import InnerFile, aside_from_json, aside_json
from chunkwright.model.errors import StoreError
from chunkwright.model.record import DocumentRecord, Reading, StoreSettings, Summary

FORMAT_VERSION = 4
PART_BYTES = 2**21  # of a parsed document, well under any limit on a request or a line

Json = dict[str, Any]


def check_format(version: int, store: object) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{store} has store format {version}, and this Chunkwright reads up to format "
            f"{FORMAT_VERSION}. Upgrade Chunkwright to open it."
        )


def dump_json(value: object) -> str:
    # A file name that is not UTF-8 holds lone surrogates, which survive only as JSON escapes.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode()


def part_count(document: bytes | None) -> int:
    return len(range(0, len(document or b""), PART_BYTES))


def encoded_parts(document: bytes | None) -> Iterator[str]:
    whole = document or b""
    return (b64encode(whole[at : at + PART_BYTES]).decode() for at in range(0, len(whole), PART_BYTES))


def settings_from_json(stored: Json) -> StoreSettings:
    # A server may drop a null or an empty list.
    plain: Json = {"dimensions": stored.get("dimensions"), "dictionary": tuple(stored.get("dictionary", ()))}
    return StoreSettings(**stored | plain)


def record_to_json(record: DocumentRecord) -> Json:
    return {field.name: getattr(record, field.name) for field in fields(record)} | {
        "account": asdict(record.account),
        "reading": asdict(record.reading),
        "inner": [file.to_json() for file in record.inner],
        "unread": [page._asdict() for page in record.unread],
        "set_aside": [aside_json(without_private_text(aside)) for aside in record.set_aside],
    }


def record_from_json(stored: Json) -> DocumentRecord:
    nested: Json = {
        "reading": Reading(**stored["reading"]),
        "inner": tuple(map(InnerFile.from_json, stored.get("inner", ()))),
        "dropped": tuple(stored.get("dropped", ())),
        "page_decisions": tuple(PageDecision(*page) for page in stored.get("page_decisions", ())),
        "account": Account(**stored["account"]),
        "unread": tuple(UnreadPage(**page) for page in stored["unread"]),
        "set_aside": tuple(map(aside_from_json, stored["set_aside"])),
    }
    return DocumentRecord(**stored | nested)


def summary_from_json(stored: Json) -> Summary:
    """From a stored record, of which only a summary's fields need be there."""
    whole = stored | {"account": Account(**stored["account"])}
    return Summary._make(whole[name] for name in Summary._fields)


_RANKED_BY = ("text", "title", "section", "pages", "kind", "tokens", "file", "file_size", "revision")


class LazyChunk(Chunk):
    """Decoded on first use, since a search ranks hundreds and returns a few. `known` needs no decoding."""

    def __init__(self, stored: bytes, **known: str) -> None:
        for name, value in {"_stored": stored, **known}.items():
            object.__setattr__(self, name, value)

    @cached_property
    def whole(self) -> Chunk:
        return Chunk.from_json(self._record)

    @cached_property
    def _record(self) -> Json:
        return dict(json.loads(self._stored))

    def __getattr__(self, name: str) -> Any:
        if name not in Chunk.__dataclass_fields__:
            raise AttributeError(name)
        if name not in _RANKED_BY:
            return getattr(self.whole, name)
        for each in _RANKED_BY:  # which spares building the boxes and cells
            value = self._record[each]
            object.__setattr__(self, each, tuple(value) if isinstance(value, list) else value)
        return getattr(self, name)

    def __eq__(self, other: object) -> bool:
        return self.whole == other


def decoded(chunk: Chunk) -> Chunk:
    return chunk.whole if isinstance(chunk, LazyChunk) else chunk
