"""Filters and keywords as SQL, and the best keys that pass. A user's text is only ever a parameter."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.model.where import BuiltInIs, FieldBetween, FieldIs, Joined, Where
from chunkwright.store.labels import allowed_labels, label_range, required_facets, title_label
from chunkwright.store.protocol import Filters

Keys = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]
Scored = list[tuple[int, float]]  # keys of chunks, best first

_LISTED = "(SELECT value FROM json_each(?))"
_HOLDERS = "SELECT rowid AS key FROM terms WHERE terms MATCH ?"
_LABELLED = f"SELECT key FROM labels WHERE label IN {_LISTED}"
_DOCUMENTS_LABELLED = "doc_id IN (SELECT doc_id FROM document_labels WHERE {})"


class Sql(NamedTuple):
    text: str
    parameters: list[str]


def match_expression(phrases: Iterable[str], operator: str = "OR") -> str:
    # Quoted, a term is never an operator; and no term holds a quote.
    return f" {operator} ".join(f'"{phrase}"' for phrase in phrases)


def passing_documents(where: Where | None) -> Sql:
    """A condition on any table with a `doc_id`."""
    if where is None:
        return Sql("1", [])
    if isinstance(where, Joined):
        parts = list(map(passing_documents, where.parts))
        text = f" {where.operator} ".join(part.text for part in parts)
        values = [value for part in parts for value in part.parameters]
        return Sql(f"NOT {text}" if where.operator == "not" else f"({text})", values)
    if isinstance(where, FieldBetween):
        return Sql(_DOCUMENTS_LABELLED.format("label >= ? AND label < ?"), list(label_range(where)))
    assert isinstance(where, BuiltInIs | FieldIs)
    return Sql(_DOCUMENTS_LABELLED.format(f"label IN {_LISTED}"), [json.dumps(allowed_labels(where))])


def passing_keys(filters: Filters) -> Sql:
    """A query for the keys that pass. Its text is empty where all do."""
    if filters.passes_nothing:
        return Sql("SELECT key FROM chunks WHERE 0", [])
    parts = [Sql(_LABELLED, [json.dumps(group)]) for group in required_facets(filters)]
    if where := filters.on_documents:
        condition, parameters = passing_documents(where)
        documents = f"SELECT doc_id FROM documents WHERE {condition}"
        parts.append(Sql(f"SELECT key FROM chunks WHERE doc_id IN ({documents})", parameters))
    if filters.titles:
        parts.append(Sql(_LABELLED, [json.dumps(list(map(title_label, filters.titles)))]))
    conditions = {
        f"file_type IN {_LISTED}": filters.types and json.dumps(filters.types),
        f"kind IN {_LISTED}": filters.kinds and json.dumps(filters.kinds),
        f"doc_id NOT IN {_LISTED}": filters.without_documents and json.dumps(filters.without_documents),
        "modified >= ?": filters.since,
        "modified <= ?": filters.until,
    }
    if given := {condition: value for condition, value in conditions.items() if value}:
        parts.append(Sql(f"SELECT key FROM chunks WHERE {' AND '.join(given)}", list(given.values())))
    if filters.phrases:
        parts.append(Sql(_HOLDERS, [match_expression(filters.phrases, "AND")]))
    if filters.quoted and filters.holding != "none":
        every, either = match_expression(filters.quoted, "AND"), match_expression(filters.quoted)
        parts.append(Sql(_HOLDERS, [every if filters.holding == "all" else f"({either}) NOT ({every})"]))
    text = " INTERSECT ".join(part.text for part in parts)
    return Sql(text, [value for part in parts for value in part.parameters])


def barred_keys(filters: Filters) -> Sql:
    """A query for the keys that fail although `passing_keys` has them. Its text is empty where none do."""
    # Apart, since to list every key but these would be to read the whole store.
    is_barring = filters.quoted and filters.holding == "none"
    return Sql(_HOLDERS, [match_expression(filters.quoted)]) if is_barring else Sql("", [])


def matching(phrases: Iterable[str], filters: Filters) -> Sql:
    """A condition on `terms`: the chunk passes, and holds any of the phrases."""
    text, parameters = "terms MATCH ?", [match_expression(phrases)]
    for operator, keys in (("IN", passing_keys(filters)), ("NOT IN", barred_keys(filters))):
        if keys.text:
            # The plus sign stops SQLite from running the whole search again for each key.
            text += f" AND +terms.rowid {operator} ({keys.text})"
            parameters += keys.parameters
    return Sql(text, parameters)


def passing(db: Connection, keys: Keys, filters: Filters) -> NDArray[np.bool_]:
    passes = np.ones(len(keys), bool)
    for (sql, parameters), barred in ((passing_keys(filters), False), (barred_keys(filters), True)):
        if sql:
            (listed,) = db.execute(f"SELECT group_concat(key) FROM ({sql})", parameters).fetchone()
            passes &= np.isin(keys, integers(listed), invert=barred)
    return passes


def best_of(keys: Keys, scores: Scores, k: int) -> Scored:
    # All that tie with the last place are sorted, so that a longer ranking begins with a shorter one.
    best = np.flatnonzero(scores >= kth_best(scores, k))
    best = best[np.lexsort((keys[best], -scores[best]))[:k]]
    return list(zip(keys[best].tolist(), scores[best].tolist(), strict=True))


def kth_best(scores: Scores, k: int) -> float:
    return float(np.partition(scores, -k)[-k]) if k <= len(scores) else -np.inf


def integers(concatenated: str | None) -> Keys:
    """What `group_concat` gave."""
    return np.fromstring(concatenated or "", np.int64, sep=",")
