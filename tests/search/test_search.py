import json

import numpy as np
import pytest

from chunkwright.model.errors import UsageError
from chunkwright.search import cite, search
from chunkwright.store import Filters
from tests.store.samples import document, put

TEXTS = ["| 医疗费 | 8,200 元 | <b>&", "住院治疗的开销", "费用另计", "法院地址", "其他", "附件"]
VECTORS = [[0.9, 0.3, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1], [0.1, 1, 0]]


def embed(_query):
    return np.array([1, 0, 0], np.float32)


def never_embed(_query):
    pytest.fail("the model was loaded for nothing")


@pytest.fixture
def embedded_store(tmp_path, opened):
    return opened(str(tmp_path / "store.db"))


def test_each_mode_gives_cited_and_explained_hits(store):
    _, chunks = put(store, "判决.pdf", TEXTS, VECTORS, section=("损失",), pages=(3,))
    best = {
        mode: search(
            store, "医疗费大约是多少", embed_query=never_embed if mode == "keyword" else embed, mode=mode, k=2
        )
        for mode in ("keyword", "vector", "hybrid")
    }
    assert [hit.chunk for hit in best["hybrid"]] == chunks[:2]
    assert [hit.chunk for hit in best["vector"]] == [chunks[1], chunks[0]]
    assert (best["keyword"][0].chunk, best["keyword"][0].why.vector_rank) == (chunks[0], None)

    hit = best["hybrid"][0]
    assert hit.citation == "判决.pdf, 损失, p. 3"
    assert hit.highlights == ("| <mark>医疗费</mark> | 8,200 元 | &lt;b&gt;&amp;",)
    assert (hit.why.keyword_rank, hit.why.vector_rank, hit.why.fields, hit.why.terms) == (
        1,
        2,
        ("text",),
        ("医疗费",),
    )
    assert json.loads(json.dumps(hit.to_json())) == hit.to_json()
    assert hit.to_json().keys() - chunks[0].to_json().keys() == {
        "score",
        "highlights",
        "why",
        "stale",
        "copies",
        "rows",
    }
    assert search(store, "医疗费", embed_query=embed, filters=Filters(files=("other.pdf",))) == []
    assert search(store, "地址 \udcff", mode="keyword")[0].chunk == chunks[3]


def test_hybrid_does_not_bury_a_chunk_without_a_vector(store):
    filler = [f"other matter {n}" for n in range(40)]
    put(store, "a.pdf", ["harbour plans"] * 10 + filler, [[1, 0, 0]] * 10 + [[0, 1, 0]] * 40)
    put(store, "b.pdf", ["harbour dredging"])
    assert search(store, "harbour dredging", embed_query=embed, k=1)[0].chunk.file == "b.pdf"


def test_a_store_without_vectors_is_searched_by_keyword(embedded_store):
    put(embedded_store, "a.pdf", TEXTS)
    assert [hit.chunk.text for hit in search(embedded_store, "地址", embed_query=never_embed)] == ["法院地址"]
    assert search(embedded_store, " ", embed_query=never_embed) == []
    with pytest.raises(UsageError, match="has no vectors"):
        search(embedded_store, "地址", embed_query=never_embed, mode="vector")


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 10_001}, {"mode": "fuzzy"}, {"mode": "vector"}])
def test_unsound_options_are_refused(embedded_store, options):
    put(embedded_store, "a.pdf", TEXTS, VECTORS)
    with pytest.raises(UsageError):
        search(embedded_store, "地址", **options)


@pytest.mark.parametrize(
    ("fields", "citation"),
    [
        ({}, "a.pdf"),
        ({"pages": (3, 4, 5, 9), "section": ("Results", "Costs")}, "a.pdf, Results > Costs, pp. 3-5, 9"),
        ({"anchor": "paragraph 12"}, "a.pdf, paragraph 12"),
    ],
)
def test_a_citation_names_the_place(fields, citation):
    assert cite(document("a.pdf", ["text"], **fields)[1][0]) == citation
