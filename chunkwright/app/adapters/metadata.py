"""A chunk as the frameworks' vector stores take it: fields with no nesting and no nulls."""

import json

from chunkwright import Chunk, Hit, cite

Metadata = dict[str, str | int | float | bool]

# Keeps the user's fields apart from ours, and from those that a vector store adds.
OWN_FIELD = "meta_"


def chunk_metadata(chunk: Chunk) -> Metadata:
    record = chunk.to_json()
    metadata: Metadata = {
        "citation": cite(chunk),
        # LangChain's indexing replaces all that shares a source, so this must name one file, not its folder.
        "source": chunk.file if chunk.site else f"{chunk.source.rstrip('/')}/{chunk.file}",
        "file": chunk.file,
        "site": chunk.site,
        "title": chunk.title,
        "author": chunk.author,
        "section": " > ".join(chunk.section),
        "page": min(chunk.pages, default=0),
        "pages": json.dumps(record["pages"]),
        "boxes": json.dumps(record["boxes"], separators=(",", ":")),
        "anchor": chunk.anchor or "",
        "kind": chunk.kind,
        "table_id": chunk.table_id or "",
        "format": chunk.file_type,
        "modified": chunk.modified,
        "ordinal": chunk.ordinal,
        "chunk_id": chunk.id,
        "file_id": chunk.doc_id,  # LlamaIndex's vector stores overwrite `doc_id`
    }
    if chunk.ocr is not None:
        metadata["ocr"] = chunk.ocr
    for key, value in chunk.meta.items():
        metadata[OWN_FIELD + key] = (
            json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
        )
    return metadata


def hit_metadata(hit: Hit) -> Metadata:
    copies = json.dumps(list(map(cite, hit.copies)), ensure_ascii=False)
    return chunk_metadata(hit.chunk) | {"stale": hit.stale, "copies": copies}
