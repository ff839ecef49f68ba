import chunkwright
from chunkwright.ingest import read_document
from chunkwright.model.options import ReadOptions


def read(folder, name, content):
    """Every file that is read must also balance its account."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    document = read_document(path, ReadOptions())
    _, report = chunkwright.chunk(path, tokenizer="chars", jobs=1)
    assert report.outcomes[0].account.unaccounted == 0
    return document


def texts(document):
    return [block.text for block in document.blocks]


def asides(document):
    return [(aside.reason, aside.text) for aside in document.set_aside]


def headings(document):
    return [(block.level, block.text) for block in document.blocks if block.kind == "heading"]
