"""`where`, held to a plain Python reading of it. `store_location` runs a test on each kind of store."""

import json
import operator
import random
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import count

import numpy as np
import pytest

from chunkwright import Library, UsageError
from chunkwright.model.fields import checked_fields
from chunkwright.model.where_syntax import MAX_CONDITIONS, MAX_DEPTH, MAX_VALUES, read_where
from chunkwright.store import Written, is_url
from tests.store.samples import SETTINGS, document, keyed, put

NAMES = ["year", "a.b", 'it\'s "$x"', "$price", "source"]
NUMBERS = [
    0,
    -0.0,
    1,
    1.0,
    1.5,
    10,
    15,
    -1,
    -1.5,
    -10,
    0.1,
    1e-300,
    2**53,
    2**53 + 1,
    2.0**53,
    -(10**40),
    1e40,
]
BEIJING = timezone(timedelta(hours=8))
MOMENTS = [
    *(date(1, 1, 1), date(1969, 12, 31), date(2024, 5, 6), datetime(2024, 5, 6, 0, 0, 0, 1)),
    *(datetime(2024, 5, 6, 8, tzinfo=BEIJING), datetime(2024, 5, 6, 7, tzinfo=BEIJING)),
    datetime(2024, 5, 5, 23, 30, tzinfo=UTC),
]
VALUES = [
    *NUMBERS,
    *MOMENTS,
    True,
    False,
    "",
    "1",
    "true",
    "hr",
    "HR",
    "档案",
    "' OR 1=1 --",
    "2024-13-01",
    "*",
]
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def typed(value):
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return "moment", moment.replace(tzinfo=moment.tzinfo or UTC)
    return "number" if type(value) in (int, float) else type(value), value


def meets(item, condition):
    if not isinstance(condition, dict):
        return typed(item) == typed(condition)
    return all(
        typed(item) in map(typed, operand)
        if name == "any"
        else typed(item)[0] == typed(operand)[0] and COMPARISONS[name](typed(item)[1], typed(operand)[1])
        for name, operand in condition.items()
    )


def passes(where, fields):
    def holds(key, condition):
        if key == "$not":
            return not passes(condition, fields)
        if key in ("$and", "$or"):
            return bool(condition) and (all if key == "$and" else any)(
                passes(each, fields) for each in condition
            )
        value = fields.get(key, [])
        return any(meets(item, condition) for item in (value if isinstance(value, list) else [value]))

    return all(holds(*entry) for entry in where.items())


def key_of(name):
    return f"${name}" if name.startswith("$") else name


def random_where(rng, held, depth=0):
    def entry():
        roll, name = rng.random(), key_of(rng.choice(NAMES))
        if roll < 0.12 and depth < 3:
            return "$not", random_where(rng, held, depth + 1)
        if roll < 0.35 and depth < 3:
            parts = [random_where(rng, held, depth + 1) for _ in range(rng.randrange(4))]
            return rng.choice(["$or", "$or", "$and"]), parts
        if roll < 0.45:
            key = rng.choice(["$source", "$file", "$doc_id"])
            texts = [fields[key] for fields in rng.sample(held, 9)]
            return key, rng.choice([texts[0], texts[0].rpartition("/")[2], {"any": texts}])
        if roll < 0.7:
            return name, rng.choice([rng.choice(VALUES), {"any": rng.sample(VALUES, rng.randrange(12))}])
        pool = rng.choice([NUMBERS, MOMENTS])
        bounds = {side: rng.choice(pool) for side in rng.sample(list(COMPARISONS), rng.choice([1, 1, 2, 3]))}
        return name, bounds | ({"any": rng.sample(VALUES, 20)} if rng.random() < 0.1 else {})

    return dict(entry() for _ in range(rng.choice([1, 1, 2])))


def fill(store, rng):
    """Returns each document's fields by their keys in a filter. Every tenth has no chunks."""
    held, documents = [], []
    for number in range(40):
        meta = {
            name: rng.sample(VALUES, rng.randrange(5)) if rng.random() < 0.4 else rng.choice(VALUES)
            for name in rng.sample(NAMES, rng.randrange(6))
        }
        texts, source = [f"word {number}"][: number % 10], rng.choice(["north", "2024-05-06"])
        record, chunks = document(f"in/{number}.pdf", texts, meta=checked_fields(meta), source=source)
        documents.append(
            Written(replace(record, source=source), chunks, keyed([[1, number, 0]] * len(texts)))
        )
        own = {"$source": source, "$file": record.file, "$doc_id": record.doc_id, "texts": texts}
        held.append({key_of(name): value for name, value in meta.items()} | own)
    store.configure(SETTINGS)
    store.write(documents)
    return held


@pytest.fixture
def library(store, store_location, monkeypatch):
    monkeypatch.setattr("chunkwright.search.library._embed_query", lambda *_: np.ones(3, np.float32))
    with Library(store_location) as library:
        yield library


def ids(found):
    return sorted(getattr(each, "chunk", each).doc_id for each in found)


def test_every_store_reads_a_filter_as_plain_python_does(store, store_location, library):
    rng = random.Random(18)
    held, telling = fill(store, rng), 0
    records = list(store.records())
    trials = 40 if is_url(store_location) else 300
    for trial in range(trials):
        where = random_where(rng, held)
        passing = [fields for fields in held if passes(where, fields)]
        expected = sorted(fields["$doc_id"] for fields in passing)
        searchable = sorted(fields["$doc_id"] for fields in passing if fields["texts"])
        telling += 0 < len(passing) < len(held)
        given = json.dumps(where, default=str) if trial % 2 else where
        way = [{"mode": "keyword"}, {"mode": "vector"}, {"sort": "newest"}][trial % 3]
        assert ids(library.documents(given)) == expected, where
        assert ids(library.search("word", k=50, where=given, **way)) == searchable, where
        assert ids(record for record in records if read_where(given).passes(record.origin)) == expected, where
        if trial % 5 == 0:
            assert len(library.search("word", k=2, where=given)) == min(2, len(searchable))
            assert ids(library.scoped(given).sample(50)) == searchable
    assert telling > trials / 3
    where = {"$not": {"year": {"gte": 0}}}
    assert library.remove(where=where).outcomes
    assert (
        ids(library.documents()) == sorted(each["$doc_id"] for each in held if not passes(where, each)) != []
    )


def test_filters_at_the_limits_work_within_a_scope(store, library):
    record, _ = put(store, "a.pdf", ["word"], [[1, 0, 0]], meta={"n": 7, "big": 10**40 + 1})
    put(store, "b.pdf", ["word"], [[1, 1, 0]], meta={"n": -1})
    deep = {"n": {"gte": 7}}
    for _ in range(MAX_DEPTH - 1):
        deep = {"n": {"lt": 9}, "$or": [{"n": 3}, deep]}
    wide = {"$or": [{"n": {"gte": n, "lt": n + 1}} for n in range(MAX_CONDITIONS)]}
    long = {"$doc_id": {"any": [*map(str, range(MAX_VALUES - 1)), record.doc_id]}}
    for where in (deep, wide, long):
        view = library.scoped(where)
        assert ids(view.documents(where)) == ids(view.search("word", where=where)) == [record.doc_id]
    assert library.search("word", meta={"n": 7.0}, where={"n": {"gt": 0}})[0].chunk.meta["big"] == 10**40 + 1
    assert library.search("word", meta={"n": 7}, where={"n": {"lt": 0}}) == []


def test_a_cursor_fits_only_its_own_filter(store, library):
    put(store, "a.pdf", ["word one", "word two"], meta={"n": 1})
    parts = [{"n": 1}, {"n": {"gt": 0}}]
    cursor = library.search("word", k=1, where={"$or": parts}).cursor
    assert len(library.search("word", k=1, where={"$or": parts}, cursor=cursor)) == 1
    with pytest.raises(UsageError, match="cursor"):
        library.search("word", k=1, where={"$and": parts}, cursor=cursor)


def test_a_filter_that_could_pass_more_than_was_meant_is_refused(tmp_path):
    endless = {}
    endless["$not"] = endless
    wrong = [
        *({"a": None}, {"a": {"any": [None]}}, {"a": {"gte": None}}, {"a": {"any": None}}, {"$or": None}),
        *({"a": {}}, {"$not": {}}, {"$or": [{}]}, {"$and": {"a": 1}}, {"$not": [{"a": 1}]}, {"": 1}, {1: 1}),
        *(
            {"a": {"in": [1]}},
            {"a": {"$gte": 1}},
            {"$title": "a"},
            {"a": {"any": "ab"}},
            {"a": [1]},
            {"a": []},
        ),
        *(
            {"a": {"gt": "2024"}},
            {"a": {"gt": True}},
            {"a": {"gt": 1, "lt": "2024-05-06"}},
            {"a": float("nan")},
        ),
        *(
            {"$file": 1},
            {"$file": {"gt": 1}},
            {"a": "\ud800"},
            {"a": 10**400},
            [],
            0,
            "",
            "null",
            "[" * 10**5,
        ),
        *('{"a": 1, "a": 2}', endless, {"a": {"any": count()}}, {"$or": ({"a": n} for n in count())}),
    ]
    library = Library(tmp_path / "absent.db")
    for where in wrong:
        with pytest.raises(UsageError):
            library.search("word", where=where)
    for meta in ({"a": None}, {"a": []}):
        with pytest.raises(UsageError):
            library.search("word", meta=meta)
    for empty in ({}, "{}"):
        with pytest.raises(UsageError, match="empty"):
            library.remove(where=empty)
        with pytest.raises(UsageError, match="empty"):
            library.scoped(empty)
    with pytest.raises(UsageError):
        library.scoped(None)


def test_a_servers_mapping_does_not_grow_with_the_fields(opensearch_url, index_name, opened, ask):
    store = opened(f"{opensearch_url}/{index_name}")
    put(store, "a.pdf", ["word"])
    before = ask("GET", f"{index_name}*/_mapping")
    put(store, "b.pdf", ["word"], meta={f"field {n}": n for n in range(2000)})
    assert ask("GET", f"{index_name}*/_mapping") == before
