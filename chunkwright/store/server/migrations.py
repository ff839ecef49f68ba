"""An old store on a server is migrated by its first writer, one entry and one chunk at a time.

Each step can be cut off and repeated. Until the last, readers migrate what they fetch, and write nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from chunkwright.model.errors import StoreError
from chunkwright.model.fields import comparable, items_of
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.where import FieldBetween, FieldIs, Where, conditions
from chunkwright.store.batches import batched
from chunkwright.store.codec import FORMAT_VERSION, Json, record_from_json
from chunkwright.store.labels import chunk_labels, title_label
from chunkwright.store.migrations import is_old, migrated_record
from chunkwright.store.protocol import MAX_HITS
from chunkwright.store.server import queries
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.filtering import where_query
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import IS_ENTRY, Entry, Ledger
from chunkwright.store.server.mapping import CHUNK_PROPERTIES, chunk_from_source, chunk_key

_FROM_FORMAT_1: Json = {"bool": {"must_not": {"exists": {"field": "site"}}}}  # of chunks
_NEW_CHUNK_FIELDS = ("author", "site", "table_id")
_FIRST_CHUNK = {"term": {"ordinal": 0}}


def is_migrated(indices: Indices) -> bool:
    return indices.meta["format"] == FORMAT_VERSION and not indices.meta.get("migrating")


def migrate_indices(connection: Connection, indices: Indices) -> None:
    if is_migrated(indices):
        return
    try:
        indices.map_entries(indices.documents)
        if indices.read_meta()["format"] < FORMAT_VERSION:  # from here on, older releases refuse the store
            fields = {name: CHUNK_PROPERTIES[name] for name in (*_NEW_CHUNK_FIELDS, "trim")}
            indices.change_meta({"format": FORMAT_VERSION, "migrating": True}, fields)
        connection.request("POST", f"/{indices.chunks},{indices.documents}/_refresh")
        _migrate_entries(connection, indices)
        _migrate_chunks(connection, indices)
        _label_ordered_fields(connection, indices)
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


def summaries_where(connection: Connection, indices: Indices, where: Where | None) -> list[Summary]:
    ledger = Ledger(connection, indices.documents)
    if where is None or _is_migrated_by_now(indices):
        return ledger.summaries(where)
    passing = set(_passing_documents(connection, indices, where))
    return [summary for summary in ledger.summaries() if summary.doc_id in passing]


def chunks_where(connection: Connection, indices: Indices, where: Where | None) -> Json | None:
    """Old chunks have labels only for texts and booleans. For other values their records are read."""
    if where is None:
        return None
    if not any(map(_is_ordered, conditions(where))) or _is_migrated_by_now(indices):
        return where_query(where, of_chunks=True)
    doc_ids = batched(_passing_documents(connection, indices, where), MAX_HITS)
    return {"bool": {"should": [{"terms": {"doc_id": some}} for some in doc_ids] or [{"match_none": {}}]}}


def _is_migrated_by_now(indices: Indices) -> bool:
    indices.read_meta()  # another process may have migrated it, or swapped an old store back in
    return is_migrated(indices)


def _is_ordered(condition: Where) -> bool:
    if isinstance(condition, FieldIs):
        return any(item.is_ordered for item in condition.allowed)
    return isinstance(condition, FieldBetween)


def _passing_documents(connection: Connection, indices: Indices, where: Where) -> Iterator[str]:
    return (record.doc_id for record in _all_records(connection, indices) if where.passes(record.origin))


def _all_records(connection: Connection, indices: Indices) -> Iterator[DocumentRecord]:
    for page in batched(Ledger(connection, indices.documents).recorded(), queries.PAGE_SIZE):
        yield from map(record_from_json, current_records(connection, indices, page))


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
        _label(connection, indices, (hit["_source"] for hit in hits))


def _label_ordered_fields(connection: Connection, indices: Indices) -> None:
    doc_ids = [
        record.doc_id
        for record in _all_records(connection, indices)
        if any(comparable(item).is_ordered for value in record.fields.values() for item in items_of(value))
    ]
    for some in batched(doc_ids, queries.PAGE_SIZE):
        order = ["doc_id", "generation", "ordinal"]
        _label(
            connection,
            indices,
            queries.all_hits(connection, indices.chunks, {"terms": {"doc_id": some}}, order),
        )


def _label(connection: Connection, indices: Indices, sources: Iterable[Json]) -> None:
    for page in batched(sources, queries.PAGE_SIZE):
        refused = connection.bulk(indices.chunks, map(_labelling, page))
        # Another process may have labelled or deleted one meanwhile.
        if failed := next((item for item in refused if item["status"] not in (404, 409)), None):
            raise Refused(connection.location, failed["status"], failed)
    connection.request("POST", f"/{indices.chunks}/_refresh")


def _labelling(source: Json) -> Json:
    """An update of some fields, so the vector never leaves the server."""
    chunk = chunk_from_source(source)
    fields = {name: getattr(chunk, name) for name in _NEW_CHUNK_FIELDS} | {"labels": chunk_labels(chunk)}
    return {"_op_type": "update", "_id": chunk_key(chunk, source["generation"]), "doc": fields}
