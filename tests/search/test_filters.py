"""No filter fails open. `store_location` runs each test on each kind of store."""

import numpy as np
import pytest

from chunkwright import Library, UsageError
from tests.store.samples import by_keyword, by_vector, put

RULES = "http://example.edu/a.pdf"
PASSING = {
    "files": RULES,
    "types": "pdf",
    "kinds": "text",
    "sites": "example.edu",
    "authors": "Ann",
    "titles": "Rules",
}
WAYS = ({"mode": "keyword"}, {"mode": "vector"}, {"mode": "hybrid"}, {"sort": "newest"}, {"group": 2})


@pytest.fixture
def library(store, store_location, monkeypatch):
    monkeypatch.setattr("chunkwright.search.library._embed_query", lambda *_: np.ones(3, np.float32))
    put(store, RULES, ["word of mouth"], [[1, 0, 0]], author="Ann", title="Rules")
    # It has no title, no author, and nothing after its last slash.
    put(store, "http://other.example/", ["mouth word"], [[1, 1, 1]], kind="table", file_type="html")
    with Library(store_location) as library:
        yield library


def files(library, **options):
    return [hit.chunk.file for hit in library.search("word", **options)]


def test_an_empty_filter_passes_nothing_and_none_is_no_filter(store, library):
    for name, value in PASSING.items():
        assert by_keyword(store, "word", **{name: ()}) == by_vector(store, [1, 1, 1], **{name: ()}) == []
        for way in WAYS:
            assert files(library, **{name: []}, **way) == []
        for empty in (set(), iter(())):
            assert files(library, **{name: empty}) == []
        for blank in ("", " ", [""]):
            if name in ("kinds", "sites"):
                with pytest.raises(UsageError):
                    files(library, **{name: blank})
            else:
                assert files(library, **{name: blank}) == []
        for given in (value, [value], {value}, iter([value])):
            assert files(library, **{name: given}) == [RULES]
        assert len(files(library, **{name: None})) == 2


def test_a_required_phrase_is_required_in_every_mode(library):
    for way in WAYS:
        assert files(library, require="Words of mouth", **way) == [RULES]
        assert files(library, require=["word of mouth", "mouth word"], **way) == []


def test_a_filter_that_cannot_be_applied_is_refused(tmp_path):
    for options in ({"require": " ?"}, {"files": [None]}, {"files": 0}, {"meta": []}, {"since": ""}):
        with pytest.raises(UsageError):
            Library(tmp_path / "store.db").search("word", **options)
