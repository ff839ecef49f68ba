"""The one schema of a Parquet file of chunks, and its writer."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

ROW_GROUP_BYTES = 2**24  # the most that waits in memory

_TEXT, _WHOLE = pa.string(), pa.int64()
_CELL = pa.struct(
    {
        "row": _WHOLE,
        "column": _WHOLE,
        "text": _TEXT,
        "row_span": _WHOLE,
        "column_span": _WHOLE,
        "page": _WHOLE,
        "indent": _WHOLE,
    }
)
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("id", "uuid", "doc_id", "revision"), _TEXT),
        "ordinal": _WHOLE,
        **dict.fromkeys(
            ("source", "file", "site", "title", "author", "kind", "text", "embedding_text"), _TEXT
        ),
        "section": pa.list_(_TEXT),
        "pages": pa.list_(_WHOLE),
        "anchor": _TEXT,
        "boxes": pa.list_(pa.struct({"page": _WHOLE, "bbox": pa.list_(pa.float64())})),
        "layout": _TEXT,
        "images": pa.list_(_TEXT),
        "table": pa.struct({"header_rows": _WHOLE, "cells": pa.list_(_CELL)}),
        "table_id": _TEXT,
        "ocr": pa.float64(),
        "tokens": _WHOLE,
        "file_type": _TEXT,
        "file_size": _WHOLE,
        "modified": _TEXT,
        "meta": _TEXT,  # JSON, since each file may have other fields, of other types
        "vector": pa.list_(pa.float32()),
    }
)


@contextmanager
def parquet_writer(file: BinaryIO, model: str | None) -> Iterator[Callable[[list[dict[str, Any]]], None]]:
    waiting: list[pa.RecordBatch] = []
    size = 0

    def flush() -> None:
        nonlocal size
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))
        waiting.clear()
        size = 0

    def write(rows: list[dict[str, Any]]) -> None:
        nonlocal size
        waiting.append(_batch([row | {"meta": json.dumps(row["meta"], ensure_ascii=False)} for row in rows]))
        size += waiting[-1].get_total_buffer_size()
        if size >= ROW_GROUP_BYTES:
            flush()

    with ParquetWriter(file, SCHEMA.with_metadata({"model": model or ""}), compression="zstd") as writer:
        yield write
        flush()


def _batch(rows: list[dict[str, Any]]) -> pa.RecordBatch:
    try:
        return pa.RecordBatch.from_pylist(rows, SCHEMA)
    except UnicodeEncodeError:  # half a surrogate pair, which UTF-8 cannot hold
        return _batch(json.loads(json.dumps(rows, ensure_ascii=False).encode(errors="replace")))
