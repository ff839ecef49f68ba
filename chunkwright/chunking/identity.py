"""What names a chunk. An id depends on nothing but the chunk's document, place and text."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import PurePosixPath

from chunkwright.model.chunk import Chunk, digest
from chunkwright.model.document import Origin

# The section, the pages and the text. An anchor or an ordinal would move with every edit further up.
Wording = tuple[Sequence[str], Sequence[int], str]


def chunk_ids(doc_id: str, wordings: Iterable[Wording]) -> list[str]:
    """Stores and users keep these, so the recipe must never change."""
    ids, seen = [], Counter[str]()
    for section, pages, text in wordings:
        key = _hash(doc_id, "\n".join(section), ",".join(map(str, pages)), text)
        ids.append(_hash(key, str(seen[key])) if key in seen else key)
        seen[key] += 1
    return ids


def with_table_ids(chunks: Sequence[Chunk], tables: Iterable[Hashable]) -> list[Chunk]:
    """`tables` tells each chunk's table from the others, or is None. Its first part names a table."""
    ids: dict[Hashable, str] = {}
    return [
        chunk if table is None else replace(chunk, table_id=ids.setdefault(table, _hash(chunk.id, "table")))
        for chunk, table in zip(chunks, tables, strict=True)
    ]


def name_title(origin: Origin) -> str:
    """For a document that has none of its own."""
    return origin.name or PurePosixPath(origin.file).stem


def revision_of(origin: Origin, title: str, ids: Sequence[str], tokens: Sequence[int]) -> str:
    """It changes when the file, its fields or any embedded string does."""
    return digest(origin.content_hash, origin.meta, title, ids, tokens)


def relabelled(chunks: Sequence[Chunk], origin: Origin, title: str) -> list[Chunk]:
    """As they would be cut from the same content in another file."""
    ids = _ids_of(origin.doc_id, chunks)
    revision = revision_of(origin, title, ids, [chunk.tokens for chunk in chunks])
    labels = {name: getattr(origin, name) for name in Origin.__slots__ if name in Chunk.__slots__}
    labels |= {"revision": revision, "title": title}
    moved = [replace(chunk, id=id, **labels) for chunk, id in zip(chunks, ids, strict=True)]
    return with_table_ids(moved, (chunk.table_id for chunk in chunks))


def with_earlier_ids(chunks: Sequence[Chunk], earlier: Sequence[Chunk]) -> list[Chunk]:
    """A chunk that was there before keeps its id, however that was made."""
    had = dict(zip(_ids_of(earlier[0].doc_id, earlier), earlier, strict=True)) if earlier else {}
    return [replace(chunk, id=had[chunk.id].id) if chunk.id in had else chunk for chunk in chunks]


def _ids_of(doc_id: str, chunks: Iterable[Chunk]) -> list[str]:
    return chunk_ids(doc_id, ((chunk.section, chunk.pages, chunk.text) for chunk in chunks))


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:24]
