import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright import Library, Ranking, UsageError
from chunkwright.search.fusion import blended, fuse
from chunkwright.store.protocol import Rankings, ScoredChunk
from tests.store.samples import document

CHUNKS = document("a.pdf", list("abcdefgh"))[1]
SCORES = st.dictionaries(st.sampled_from(range(len(CHUNKS))), st.floats(0.001, 50))


def ranking(scores):
    return [
        ScoredChunk(CHUNKS[n], scores[n], False, True) for n in sorted(scores, key=scores.get, reverse=True)
    ]


def test_a_chunk_that_is_good_in_both_beats_the_best_of_one():
    fused = fuse(Rankings(ranking({0: 10, 1: 9}), ranking({2: 0.9, 1: 0.85, 3: 0.1})), depth=100)
    assert [found.chunk.text for found in fused] == ["b", "a", "c", "d"]


@settings(derandomize=True, deadline=None, database=None)
@given(keyword=SCORES, vector=SCORES, depth=st.integers(1, 10))
def test_fusion_keeps_every_chunk_once_and_respects_agreement(keyword, vector, depth):
    fused = fuse(Rankings(ranking(keyword), ranking(vector)), depth)
    assert sorted(found.chunk.ordinal for found in fused) == sorted(keyword | vector)
    score = {found.chunk.ordinal: found.score for found in fused}
    assert list(score.values()) == sorted(score.values(), reverse=True)
    for a in score:
        assert 0 <= score[a] <= 1
        for b in score:
            if keyword.get(a, 0) >= keyword.get(b, 0) and vector.get(a, 0) >= vector.get(b, 0):
                assert score[a] >= score[b]


def test_a_reranker_overrules_a_near_tie_but_not_on_a_near_tie_of_its_own():
    first = ranking({0: 1.0, 1: 0.9, 2: 0.2, 3: 0.1})
    order = blended(first, ranking({2: 5.1, 1: 5.0, 0: 1.0, 3: -5.0}))
    assert [found.chunk.text for found in order] == ["b", "c", "a", "d"]


def test_a_library_weighs_keywords_against_vectors_as_its_ranking_says(tmp_path):
    class Contrary:
        def embed_query(self, text):
            return [1.0, 0.0]

        def embed_documents(self, texts):
            return [[1.0, float("rent" in text)] for text in texts]

    def first(weight):
        ranking = Ranking.from_table({"keyword_weight": weight})
        with Library(tmp_path / "store.db", embedder=Contrary(), ranking=ranking) as library:
            library.add(b"The rent is due.", name="words.txt", id="a")
            library.add(b"Pay each month.", name="meaning.txt", id="b")
            return library.search("rent")[0].chunk.file

    assert list(map(first, (0, 0.3, 0.7, 1))) == ["meaning.txt"] * 2 + ["words.txt"] * 2
    for unsound in (-0.1, 1.5, "0.5", True, float("nan")):
        with pytest.raises(UsageError, match="from 0 to 1"):
            first(unsound)
