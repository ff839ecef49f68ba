"""How chunks are laid out and analysed on a server. It needs no plugin."""

from chunkwright.model.chunk import Chunk
from chunkwright.store.codec import Json
from chunkwright.store.labels import chunk_labels
from chunkwright.store.terms import MAX_QUERY_TERMS, UNSEARCHED, searchable_fields

SEARCHED_FIELDS = ("name", "title", "section", "text")

# The standard tokenizer joins words over these, as in `unit_price`, `example.org` and `100，200`.
_JOINERS = r"[_，；;]|(?<=\p{L})[.:：．'’·](?=\p{L})|(?<=\d)['’](?=\d)"
_STEMS = ["asciifolding", "porter_stem"]


def _analyzer(*filters: str) -> Json:
    return {
        "type": "custom",
        "char_filter": ["breaks"],
        "tokenizer": "standard",
        "filter": ["cjk_width", "lowercase", *filters],
    }


ANALYSIS: Json = {
    "char_filter": {
        "breaks": {"type": "pattern_replace", "pattern": f"{UNSEARCHED}|{_JOINERS}", "replacement": " "}
    },
    "filter": {
        "singles_and_pairs": {"type": "cjk_bigram", "output_unigrams": True},
        "no_pairs": {"type": "keep_types", "types": ["<DOUBLE>"], "mode": "exclude"},
        "only_pairs": {"type": "keep_types", "types": ["<DOUBLE>"]},
        "query_limit": {"type": "limit", "max_token_count": MAX_QUERY_TERMS},
    },
    "analyzer": {
        "content": _analyzer("singles_and_pairs", *_STEMS),
        # A query is analysed twice. In one stream, a character and the pair that it starts would be
        # scored as synonyms, and the rare pair would count no more than the common character.
        "query_words": _analyzer("singles_and_pairs", "no_pairs", *_STEMS, "unique", "query_limit"),
        "query_pairs": _analyzer("cjk_bigram", "only_pairs", "unique", "query_limit"),
    },
}

_KEYWORD = {"type": "keyword", "ignore_above": 8000}  # Lucene refuses a term of over 32,766 bytes
_UNINDEXED = {"type": "object", "enabled": False}

CHUNK_PROPERTIES: Json = {
    **{name: {"type": "text", "analyzer": "content"} for name in SEARCHED_FIELDS},
    **dict.fromkeys(("id", "doc_id", "revision", "source", "file", "file_type", "kind"), _KEYWORD),
    **dict.fromkeys(("anchor", "layout", "images", "labels", "vector_key"), _KEYWORD),
    **{name: {"type": "long"} for name in ("generation", "ordinal", "pages", "tokens", "file_size")},
    **dict.fromkeys(("boxes", "table", "meta"), _UNINDEXED),
    "ocr": {"type": "float"},
    "modified": {"type": "date", "ignore_malformed": True},
    "has_vector": {"type": "boolean"},
}

ENTRY_PROPERTIES: Json = {
    "doc_id": _KEYWORD,
    "claimed": {"type": "long"},
    "generation": {"type": "long"},
    "status": _KEYWORD,
    "record": _UNINDEXED,
}


def chunk_source(chunk: Chunk, generation: int, vector: tuple[str, object] | None) -> Json:
    source = chunk.to_json() | {
        "name": searchable_fields(chunk)["name"],
        "labels": chunk_labels(chunk),
        "generation": generation,
        "has_vector": vector is not None,
    }
    return source if vector is None else source | {"vector_key": vector[0], "vector": vector[1]}


def chunk_from_source(source: Json) -> Chunk:
    # A server that filters the vector out of a source may drop empty values with it.
    empty: Json = {"section": [], "pages": [], "images": [], "boxes": [], "meta": {}}
    return Chunk.from_json(empty | dict.fromkeys(("anchor", "table", "ocr")) | source)
