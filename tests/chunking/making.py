from chunkwright.chunking import chunk_document
from chunkwright.model.blocks import Block
from chunkwright.model.document import Document, Origin
from chunkwright.model.options import ChunkOptions

ORIGIN = Origin("doc", "source", "laws/rules.v2.pdf", "hash", 10, "2024-01-01T00:00:00Z", {"team": "legal"})
ENOUGH = "a b c d e f g h i j k l"  # words for a chunk to stand alone


def chunked(*blocks, title="T", max_tokens=200, overlap=0, count_tokens=len, origin=ORIGIN):
    document = Document("pdf", title, blocks, origin=origin)
    return chunk_document(document, ChunkOptions(max_tokens=max_tokens, overlap=overlap), count_tokens)


def chunks_of(*blocks, **settings):
    return chunked(*blocks, **settings).chunks


def heading(text, level=1):
    return Block("heading", text, level)


def paragraph(text, **fields):
    return Block("paragraph", text, **fields)


def outline(chunks):
    return [(chunk.section, chunk.text) for chunk in chunks]
