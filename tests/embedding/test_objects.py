import math
import re
import zlib

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings

from chunkwright import ChunkwrightError, Library, StoreError, UsageError
from chunkwright.embedding import embedder as loading
from tests.files import stored_texts, write_text

QUICK = {"tokenizer": "chars", "jobs": 1}
KEY = "sk-not-for-the-store"


class Hashed(Embeddings):
    """Counts words into buckets. Each `model` has buckets of its own."""

    def __init__(self, model="a", noise=0.0):
        self.model, self.noise, self.key = model, noise, KEY

    def __repr__(self):
        return f"Hashed(key={self.key})"

    def embed_query(self, text):
        vector = np.random.default_rng(len(text)).normal(0, self.noise, 64)
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(f"{word}{self.model}{word}".encode()) % 61] += 1
        return vector.tolist()

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


@pytest.fixture
def notes(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    write_text(folder / "boats.txt", "Boats moor at the quay.")
    write_text(folder / "bees.txt", "Bees swarm in June.")
    return folder


@pytest.fixture
def place(tmp_path, notes, monkeypatch):
    monkeypatch.setattr(loading, "_load_local", None)  # no model of ours may be loaded
    with Library(path := tmp_path / "own.db", embedder=Hashed()) as library:
        assert library.ingest(notes, **QUICK).ok
    return path


def best(place, **parts):
    with Library(place, **parts) as library:
        return library.search("bees swarm", mode="vector")[0].chunk.file


def test_the_same_model_searches_and_its_key_is_not_stored(place):
    assert best(place, embedder=Hashed()) == best(place, embedder=Hashed(noise=0.003)) == "bees.txt"
    assert KEY.encode() not in place.read_bytes()


def test_another_model_of_the_same_class_is_refused(place, notes):
    with pytest.raises(StoreError, match="reindex"):
        best(place, embedder=Hashed("b"))
    with Library(place, embedder=Hashed("b")) as library, pytest.raises(StoreError, match="reindex"):
        library.ingest(notes, **QUICK)


def test_a_model_that_differs_only_on_the_stored_texts_is_refused(place):
    class Tuned(Hashed):
        def embed_query(self, text):
            return super().embed_query(text.replace("Bees swarm", "Wasps nest"))

    with pytest.raises(UsageError, match="no longer the one"):
        best(place, embedder=Tuned())


def test_without_the_object_only_keywords_work(place, notes):
    write_text(notes / "bees.txt", "Bees sleep.")
    with Library(place) as library:
        for needs_vectors in (lambda: library.search("bees"), lambda: library.ingest(notes, **QUICK)):
            with pytest.raises(UsageError, match="embedder="):
                needs_vectors()
        assert library.search("bees", mode="keyword")[0].chunk.text == "Bees swarm in June."


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows * 2, "2 vectors for 1"),
        (lambda rows: [row[:9] for row in rows], "9 dimensions"),
        (lambda rows: [[math.nan] * 64], "NaN"),
        (lambda rows: [[0] * 64], "zeros"),
        (lambda rows: [["a"] * 64], "other than numbers"),
        (lambda rows: rows[0], "flat vector"),
    ],
)
def test_a_bad_answer_changes_nothing(place, notes, spoil, message):
    class Faulty(Hashed):
        def embed_documents(self, texts):
            rows = super().embed_documents(texts)
            return spoil(rows) if "sleep" in texts[0] else rows

    write_text(notes / "bees.txt", "Bees sleep.")
    with Library(place, embedder=Faulty()) as library:
        before = library.status(), stored_texts(library)
        with pytest.raises(UsageError, match=message):
            library.ingest(notes, **QUICK)
        assert (library.status(), stored_texts(library)) == before


def test_reindex_to_another_object_and_back(place):
    with Library(place, embedder=Hashed()) as library:
        assert library.reindex(embedder=Hashed("b"), swap=True).swapped
        assert library.search("bees swarm", mode="vector")[0].chunk.file == "bees.txt"
    assert best(place, embedder=Hashed("b")) == "bees.txt"
    with Library(place) as library:
        assert library.reindex(back=True).swapped
    assert best(place, embedder=Hashed()) == "bees.txt"


@pytest.mark.slow
def test_reindex_to_a_named_model_and_from_it(place, monkeypatch):
    monkeypatch.undo()
    with Library(place, embedder=Hashed()) as library:
        library.reindex(model="ibm-granite/granite-embedding-97m-multilingual-r2", swap=True)
        assert best(place) == "bees.txt"
        with pytest.raises(StoreError):
            best(place, embedder=Hashed())
        library.discard("previous")
        library.reindex(embedder=Hashed("b"), swap=True)
    assert best(place, embedder=Hashed("b")) == "bees.txt"


def test_a_reranker_reorders_unless_it_is_switched_off(place):
    class Nautical:
        def scores(self, query, passages):
            return [float("quay" in passage) for passage in passages]

    with Library(place, embedder=Hashed(), reranker=Nautical()) as library:
        assert library.search("bees swarm in june at", rerank=False)[0].chunk.file == "bees.txt"
        assert library.search("bees swarm in june at")[0].chunk.file == "boats.txt"
        assert library.search("bees", mode="keyword", sort="newest")


@pytest.mark.parametrize("scores", [[1.0], [math.nan, 1.0], None])
def test_a_rerankers_bad_answer_is_an_error(place, scores):
    reranker = type("Faulty", (), {"scores": lambda *_: scores})()
    with Library(place, reranker=reranker) as library, pytest.raises(UsageError, match="The reranker"):
        library.search("bees boats", mode="keyword")


@pytest.mark.parametrize(
    "parts",
    [{"embedder": "name"}, {"embedder": Hashed}, {"reranker": len}, {"embedder": Hashed(), "model": "m"}],
)
def test_what_is_no_part_is_refused(tmp_path, parts):
    with pytest.raises(ChunkwrightError, match=r"(embedder|reranker)="):
        Library(tmp_path / "new.db", **parts)
