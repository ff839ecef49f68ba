"""Old records, chunks and exports, in today's stored form."""

from collections.abc import Iterator
from itertools import islice

from chunkwright.model.account import without_private_text
from chunkwright.model.chunk import Meta
from chunkwright.model.document import aside_from_json, aside_json
from chunkwright.store.codec import Json

_NOT_IN_FORMAT_1 = {"stamp": "", "titled": True, "name_matters": False, "fatal": ""}


def is_old(record: Json) -> bool:
    return "reading" not in record


def migrated_record(old: Json, chunk_meta: Meta | None) -> Json:
    """`chunk_meta` is None where there are no chunks. A run that failed left other fields in `meta`."""
    kept = {name: value for name, value in old.items() if name not in ("recognition", "recipe")}
    changed = {
        "reading": _reading(old.get("recognition", {})),
        "chunk_meta": old.get("meta", {}) if chunk_meta is None else chunk_meta,
        "inherited_ids": old["chunk_count"] > 0,  # so the next ingest keeps them, and with them any marks
        "request": "",
        "set_aside": [aside_json(without_private_text(aside_from_json(each))) for each in old["set_aside"]],
    }
    return _NOT_IN_FORMAT_1 | kept | changed


def migrated_summary(record: Json) -> Json:
    """Of a record that was fetched with only a summary's fields and its reading's version."""
    return _NOT_IN_FORMAT_1 | record | {"request": ""} if is_old(record) else record


def migrated_chunk(old: Json) -> Json:
    return {"author": ""} | old


def migrated_export(lines: Iterator[Json]) -> Iterator[Json]:
    """The lines that follow the header."""
    for line in lines:
        if "document" not in line:
            yield line
            continue
        entries = list(islice(lines, line["chunks"]))
        record = migrated_record(line["document"], entries[0]["chunk"]["meta"] if entries else None)
        yield line | {"document": record, "parts": 0}
        yield from (entry | {"chunk": migrated_chunk(entry["chunk"])} for entry in entries)


def _reading(recognition: Json) -> Json:
    mode = recognition.get("mode", "auto")
    options = {
        "ocr": None if mode == "auto" else mode,
        "ocr_engine": recognition.get("engine"),
        "ocr_lang": "+".join(recognition.get("languages", ())),
    }
    return {
        "version": 0,  # no parsed document was kept, so the next ingest must read the file
        "options": {name: value for name, value in options.items() if value},
        "installation": recognition.get("installation", ""),
        "pictures": recognition.get("pictures", 0),
        "pictures_read": recognition.get("pictures_read", 0),
    }
