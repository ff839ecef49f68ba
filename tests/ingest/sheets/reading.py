from zipfile import ZipFile

from chunkwright.chunking import chunk_document
from chunkwright.chunking.comments import with_comments
from chunkwright.ingest import read_document
from chunkwright.model.options import ChunkOptions, ReadOptions


def chunks_of(document, max_tokens=2000):
    chunks, account = chunk_document(
        with_comments(document, wanted=False), ChunkOptions(max_tokens=max_tokens), len
    )
    assert account.unaccounted == 0
    return chunks


def read(path, **options):
    document = read_document(path, ReadOptions(**options))
    chunks_of(document)
    return document


def grid(table):
    rows = [[""] * table.column_count for _ in range(table.row_count)]
    for cell in table.cells:
        rows[cell.row][cell.column] = cell.text
    return rows


def tables(document):
    return [(block.text, grid(block.table)) for block in document.blocks if block.table]


def aside(document):
    return {(entry.reason, entry.text) for entry in document.set_aside}


def rewrite(path, changes):
    """Each change takes a member's text and gives the new text, or None to leave the member out."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members |= {name: change(members.get(name, b"").decode()) for name, change in changes.items()}
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)


def with_entity(secret, word):
    declaration = f'?><!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    return lambda xml: xml.replace("?>", declaration, 1).replace(word, "&e;")
