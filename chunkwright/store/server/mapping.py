"""How chunks are laid out on a server."""

from chunkwright.model.chunk import Chunk
from chunkwright.model.options import Analyzer
from chunkwright.store.codec import Json
from chunkwright.store.labels import chunk_labels
from chunkwright.store.terms import FIELD_WEIGHTS, indexed_fields, searchable_fields, simplified

IK_WORDS: Json = {"type": "text", "analyzer": "ik_max_word", "search_analyzer": "ik_smart"}

_KEYWORD = {"type": "keyword", "ignore_above": 8000}  # Lucene refuses a term of over 32,766 bytes
_UNINDEXED = {"type": "object", "enabled": False}

CHUNK_PROPERTIES: Json = {
    # The server is given finished terms, so that it matches what the embedded store matches.
    "terms": {"type": "text", "analyzer": "whitespace"},
    # These are analysed for the user's other tools.
    **{name: {"type": "text", "analyzer": "cjk"} for name in ("title", "section", "text")},
    **dict.fromkeys(
        ("id", "doc_id", "revision", "source", "file", "file_type", "kind", "table_id"), _KEYWORD
    ),
    **dict.fromkeys(("author", "site", "anchor", "layout", "images", "labels", "vector_key"), _KEYWORD),
    **{name: {"type": "long"} for name in ("generation", "ordinal", "pages", "tokens", "file_size")},
    **dict.fromkeys(("boxes", "table", "meta", "trim"), _UNINDEXED),
    "ocr": {"type": "float"},
    "modified": {"type": "date", "ignore_malformed": True},
    "has_vector": {"type": "boolean"},
}

ENTRY_PROPERTIES: Json = {
    "doc_id": _KEYWORD,
    "claimed": {"type": "long"},
    "generation": {"type": "long"},
    "status": _KEYWORD,
    "labels": _KEYWORD,
    "record": _UNINDEXED,
    **{name: {"type": "long"} for name in ("revoked", "chunk_count", "vector_count", "part_count")},
    "index_settings": _UNINDEXED,
    # A part of a parsed document has these, with `doc_id` and `generation`.
    "part": {"type": "long"},
    "parsed": {"type": "binary"},
}


def chunk_key(chunk: Chunk, generation: int) -> str:
    return f"{chunk.doc_id}:{generation}:{chunk.ordinal}"


def chunk_source(
    chunk: Chunk, generation: int, vector: tuple[str, object] | None, analyzer: Analyzer
) -> Json:
    source = chunk.to_json() | {
        "terms": _weighted(indexed_fields(chunk)),
        "labels": chunk_labels(chunk),
        "generation": generation,
        "has_vector": vector is not None,
    }
    if analyzer == "ik":
        name, title, section, text = map(simplified, searchable_fields(chunk).values())
        naming = name if title in name else title if name in title else f"{title}\n{name}"
        source["words"] = _weighted((naming, section, text))
    return source if vector is None else source | {"vector_key": vector[0], "vector": vector[1]}


def _weighted(fields: tuple[str, str, str]) -> list[str]:
    # Repeats weigh a field by term frequency, as FTS5 does. Older OpenSearch has no query for that.
    return [
        field for field, weight in zip(fields, FIELD_WEIGHTS, strict=True) if field for _ in range(weight)
    ]


def chunk_from_source(source: Json) -> Chunk:
    # A server that filters the vector out of a source may drop empty values with it.
    empty: Json = {"section": [], "pages": [], "images": [], "boxes": [], "meta": {}, "author": ""}
    return Chunk.from_json(empty | dict.fromkeys(("anchor", "table", "ocr")) | source)
