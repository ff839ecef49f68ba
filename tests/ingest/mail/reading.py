from chunkwright.ingest import read_document
from chunkwright.model.options import ReadOptions


def read(path, content=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_document(path, ReadOptions())


def head(document):
    return [block.text for block in document.blocks if block.anchor == "header"]


def body(document):
    return [block.text for block in document.blocks if block.anchor != "header" and not block.image]


def attached(document):
    return {file.name: file.content for file in document.inner}
