"""An old store on a server is migrated by its first writer, one entry and one chunk at a time.

Each step can be cut off and repeated. Until the last, readers migrate what they fetch, and write nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

from chunkwright.model.errors import StoreError
from chunkwright.store.batches import batched
from chunkwright.store.codec import FORMAT_VERSION, Json
from chunkwright.store.labels import chunk_labels, title_label
from chunkwright.store.migrations import is_old, migrated_record
from chunkwright.store.protocol import MAX_HITS
from chunkwright.store.server import queries
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import IS_ENTRY, Entry, Ledger
from chunkwright.store.server.mapping import CHUNK_PROPERTIES, chunk_from_source

_FROM_FORMAT_1: Json = {"bool": {"must_not": {"exists": {"field": "site"}}}}  # of chunks
_NEW_CHUNK_FIELDS = ("author", "site", "table_id", "trim")
_FIRST_CHUNK = {"term": {"ordinal": 0}}


def is_migrated(indices: Indices) -> bool:
    return indices.meta["format"] == FORMAT_VERSION and not indices.meta.get("migrating")


def migrate_indices(connection: Connection, indices: Indices) -> None:
    if is_migrated(indices):
        return
    try:
        indices.map_entries(indices.documents)
        if indices.read_meta()["format"] < FORMAT_VERSION:  # from here on, older releases refuse the store
            fields = {name: CHUNK_PROPERTIES[name] for name in _NEW_CHUNK_FIELDS}
            indices.change_meta({"format": FORMAT_VERSION, "migrating": True}, fields)
        connection.request("POST", f"/{indices.chunks},{indices.documents}/_refresh")
        _migrate_entries(connection, indices)
        _migrate_chunks(connection, indices)
        if indices.read_meta().get("migrating"):
            indices.change_meta({"migrating": False})
    except Refused as refusal:
        if refusal.status != 403:
            raise
        raise StoreError(
            f"{connection.location} has an older format, and must be upgraded before it is written to. "
            f"Ingest once with an account that may write to its indices and change their mappings. {refusal}"
        ) from refusal


def current_records(connection: Connection, indices: Indices, entries: Sequence[Entry]) -> list[Json]:
    """The records of a page of entries, in today's form."""
    old = [
        (each.record["doc_id"], each.generation) for each in entries if each.record and is_old(each.record)
    ]
    metas = {}
    if old:
        query = {"bool": {"filter": [queries.of_generations(old), _FIRST_CHUNK]}}
        found = queries.all_hits(connection, indices.chunks, query, "doc_id", ("doc_id", "meta"))
        metas = {source["doc_id"]: source.get("meta", {}) for source in found}
    records = [each.record for each in entries if each.record]
    return [migrated_record(each, metas.get(each["doc_id"])) if is_old(each) else each for each in records]


def unlabelled_titles(connection: Connection, indices: Indices, titles: Sequence[str] | None) -> Json | None:
    """A query for the chunks that have one of these titles, but as yet no label for it."""
    if not titles or is_migrated(indices):
        return None
    alike = [{"match_phrase": {"title": {"query": title, "zero_terms_query": "all"}}} for title in titles]
    query = {"bool": {"filter": [_FIRST_CHUNK, _FROM_FORMAT_1, {"bool": {"should": alike}}]}}
    labels = set(map(title_label, titles))
    found = queries.all_hits(connection, indices.chunks, query, "id", ("doc_id", "title"))
    doc_ids = [source["doc_id"] for source in found if title_label(source["title"]) in labels]
    return {"bool": {"filter": [{"terms": {"doc_id": doc_ids}}, _FROM_FORMAT_1]}}


def _migrate_entries(connection: Connection, indices: Indices) -> None:
    ledger = Ledger(connection, indices.documents)
    listed = queries.all_hits(connection, indices.documents, IS_ENTRY, "doc_id", ("doc_id",), MAX_HITS)
    for doc_ids in batched((source["doc_id"] for source in listed), queries.PAGE_SIZE):
        read = ledger.entries(doc_ids)
        records = {each["doc_id"]: each for each in current_records(connection, indices, list(read.values()))}

        def migrated(doc_id: str, entry: Entry, read: Json = read, records: Json = records) -> Entry:
            if not entry.record or not is_old(entry.record):
                return entry
            if entry == read.get(doc_id):
                return replace(entry, record=records[doc_id])
            return replace(entry, record=current_records(connection, indices, [entry])[0])

        ledger.amend(doc_ids, migrated)


def _migrate_chunks(connection: Connection, indices: Indices) -> None:
    # Last of all the first chunks, by which readers find a title in the meantime.
    page = {"query": _FROM_FORMAT_1, "size": queries.PAGE_SIZE, "sort": [{"ordinal": {"order": "desc"}}]}
    while hits := queries.run_searches(connection, indices.chunks, [page])[0]:
        refused = connection.bulk(indices.chunks, map(_labelling, hits))
        # Another process may have labelled or deleted one meanwhile.
        if failed := next((item for item in refused if item["status"] not in (404, 409)), None):
            raise Refused(connection.location, failed["status"], failed)
        connection.request("POST", f"/{indices.chunks}/_refresh")


def _labelling(hit: Json) -> Json:
    """An update of some fields, so the vector never leaves the server."""
    chunk = chunk_from_source(hit["_source"])
    fields = {name: getattr(chunk, name) for name in _NEW_CHUNK_FIELDS} | {"labels": chunk_labels(chunk)}
    return {"_op_type": "update", "_id": hit["_id"], "doc": fields}
