"""The flag that nothing matched well."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from chunkwright import Library
from chunkwright.app.cli import program
from chunkwright.app.mcp.tools import Tools
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import DEFAULT_MODEL
from chunkwright.search import search
from chunkwright.store import Filters
from tests.store.samples import put

TEXTS = {
    "leave.txt": "Employees are entitled to twenty-five days of paid annual leave.",
    "lease.txt": "承租人应当于每月五日前支付租金。",
}
# The first shares no word with its answer.
ANSWERED = ("How much vacation do staff get?", "房租什么时候交？", "annual leave")
UNANSWERED = ("zxqv blorf", "Which volcano erupted in Iceland?", "熊猫吃什么竹子？")


class Squeezed:
    """The real model, but with every cosine near 1."""

    def embed_query(self, text):
        return np.append(load_embedder(DEFAULT_MODEL).embed_query(text), 4)

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


class SmallVocabulary:
    def embed_query(self, text):
        return [float(word in text) for word in ("leave", "租")]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


def filled(library, **options):
    for name, text in TEXTS.items():
        library.add(text.encode(), name=name, **options)
    return library


@pytest.mark.parametrize("embedder", [None, Squeezed()])
def test_only_unanswered_queries_are_weak_whatever_the_models_cosines(tmp_path, embedder):
    with filled(Library(tmp_path / "store.db", embedder=embedder)) as library:
        for mode in ("hybrid", "vector"):
            weak = [query for query in ANSWERED + UNANSWERED if library.search(query, mode=mode).weak]
            assert weak == list(UNANSWERED)
        assert library.search(ANSWERED[0], files="lease.txt").weak


def test_words_alone_decide_where_the_model_cannot_be_measured(tmp_path):
    with filled(Library(tmp_path / "store.db", embedder=SmallVocabulary())) as library:
        assert not library.search("leave policy").weak
        assert library.search("Why do swallows leave their nests before cold weather comes?").weak


def test_keyword_matches_are_weak_where_they_hold_little_of_the_query(store):
    put(store, "a.pdf", ["商品", "the harbour is dredged each spring"])
    put(store, "b.pdf", ["harbour fees"])
    assert not search(store, "When is the harbour dredged?").weak
    assert not search(store, "harbour", sort="newest").weak
    assert search(store, "商誉").weak and search(store, "absent").weak
    query = "Who dredged the harbour last spring, and why so deep?"
    assert not search(store, query).weak and search(store, query, filters=Filters(files=("b.pdf",))).weak
    assert not search(store, query, cursor=search(store, query, k=1).cursor).weak


@pytest.mark.parametrize(("query", "weak"), [("annual leave", False), ("租界", True)])
def test_the_command_and_mcp_say_so(library, tmp_path, query, weak):
    filled(library, vectors=False)
    result = CliRunner().invoke(program, ["search", query, "--json", "--store", str(tmp_path / "store.db")])
    assert json.loads(result.stdout)["weak"] is weak
    told = json.loads(Tools(library, ()).search(query))
    assert told.get("weak", False) is weak
    assert (
        ("Nothing matched well" in result.stderr) == ("Nothing matched well" in told.get("note", "")) == weak
    )
