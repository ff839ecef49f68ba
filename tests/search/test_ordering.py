"""Phrases, order, groups and pages. The `store` fixture runs each test on each kind of store."""

import itertools
import random

import numpy as np
import pytest

from chunkwright.model.errors import UsageError
from chunkwright.model.ranking import Boost
from chunkwright.search import search
from chunkwright.store import Filters
from tests.store.samples import put

MODES = ("keyword", "vector", "hybrid")


def embed(_query):
    return np.array([1, 0, 0], np.float32)


def texts(store, query, **options):
    return [hit.chunk.text for hit in search(store, query, embed_query=embed, **options)]


def paged(store, query, k, **options):
    page = search(store, query, embed_query=embed, k=k, **options)
    hits = list(page)
    while page.cursor:
        page = search(store, query, embed_query=embed, k=k + 1, cursor=page.cursor, **options)
        hits += page
    return hits


def numbered(text, count):
    return [f"{text} {n}" for n in range(count)]


def put_year(store, year, passages):
    vectors = [[1, n + year % 10 / 10, 0] for n in range(len(passages))]
    put(store, f"{year}.pdf", passages, vectors, modified=f"{year}-01-01T00:00:00+00:00")


@pytest.mark.parametrize("options", [{"mode": "keyword"}, {}, {"sort": "newest"}, {"group": 1}])
def test_a_full_last_page_has_no_cursor(store, options):
    for year in range(2020, 2024):
        put_year(store, year, [f"rate of {year}"])
    first = search(store, "rate", embed_query=embed, k=2, **options)
    last = search(store, "rate", embed_query=embed, k=2, cursor=first.cursor, **options)
    assert (len({hit.chunk.id for hit in first + last}), last.cursor) == (4, None)


def test_quoted_phrases_are_required_by_keyword_search(store):
    passages = ["rate of the interest", "医疗，费用", "the Rates of interest", "付醫療費用", "to be"]
    put(store, "a.pdf", passages, [[1, n, 0] for n in range(5)])
    for options in ({"mode": "keyword"}, {"sort": "newest"}):
        assert texts(store, '"rate of interest" 费用', **options) == passages[2:3]
        assert texts(store, "rate “医疗费”", **options) == passages[3:4]
        assert texts(store, '"to be" absent', **options) == passages[4:]
        hits = search(store, '"to be" "Interest"', **options)
        assert (hits, hits.unmet_phrases) == ([], ("to be", "Interest"))
        assert '"to be" and "Interest"' in hits.note
        assert search(store, '"wholly absent"', **options).note is None
        assert search(store, '"interest rate"', filters=Filters(files=("b.pdf",)), **options).note is None
    assert texts(store, "什么是“医疗费”", mode="keyword") == [passages[3], passages[1]]
    assert len(texts(store, '5" rate or 6" interest ""', mode="keyword")) == 2


@pytest.mark.parametrize("mode", ["hybrid", "vector"])
def test_holders_of_quoted_phrases_come_first_and_the_rest_follow(store, monkeypatch, mode):
    monkeypatch.setattr("chunkwright.search.ranker.FUSION_DEPTH", 4)
    monkeypatch.setattr("chunkwright.search.ranker.BOOSTED_DEPTH", 4)
    # All else favours those that hold no phrase: their words, vectors and date, the boost and the reranker.
    near = {"modified": "2030-01-01T00:00:00+00:00", "author": "Ann"}
    put(store, "none.pdf", numbered("deadline payment invoice", 6), [[1, n / 9, 0] for n in range(6)], **near)
    for file in range(3):
        put(
            store,
            f"some{file}.pdf",
            numbered(f"a payment deadline {file}", 2),
            [[1, 2 + file, n] for n in range(2)],
        )
    put(store, "all.pdf", ["payment deadline, 付款期限", "payment"], [[-1, 1, 0], [-1, 2, 0]])

    def held(hit):
        return ("payment deadline" in hit.chunk.text) + ("付款期限" in hit.chunk.text)

    query = 'invoice "payment deadline" 是“付款期限”吗'
    for options in (
        {},
        {"recent": 1, "boosts": (Boost(50, author="Ann"),)},
        {"score_passages": lambda _, passages: [float("invoice" in passage) for passage in passages]},
    ):
        hits = paged(store, query, 2, mode=mode, **options)
        assert list(map(held, hits)) == [2] + [1] * 6 + [0] * 7
        assert len({hit.chunk.id for hit in hits}) == 14
        assert list(map(held, sorted(hits, key=lambda hit: -hit.score))) == list(map(held, hits))
        files = [hit.chunk.file[:4] for hit in paged(store, query, 1, mode=mode, group=1, **options)]
        assert files == ["all.", "some", "some", "some", "none"]
    monkeypatch.undo()
    assert texts(store, '"付款期限" payment', mode=mode, k=1, group=2) == [
        "payment deadline, 付款期限",
        "payment",
    ]
    unquoted = texts(store, "invoice xyz plugh", mode=mode)
    assert texts(store, 'invoice "xyz plugh"', mode=mode) == unquoted != []
    assert texts(store, " ".join(f'"word {n}"' for n in range(40)), mode=mode)


def test_time_orders_matches_and_settles_near_ties(store):
    put_year(store, 2021, ["合同 one", "合同 two"])
    put_year(store, 2020, ["合同 合同"])
    put_year(store, 2022, ["合同 three"])
    put_year(store, 2023, ["合作", *["other"] * 9])
    newest = [hit.chunk.text for hit in paged(store, "合同", 1, sort="newest")]
    assert newest == ["合同 three", "合同 one", "合同 two", "合同 合同"]
    assert texts(store, "合同", sort="oldest", group=1) == ["合同 合同", "合同 one", "合同 three"]
    assert texts(store, "one three", mode="keyword") == ["合同 one", "合同 three"]
    assert texts(store, "one three", mode="keyword", recent=30) == ["合同 three", "合同 one"]
    assert texts(store, "合同", mode="keyword", recent=30)[-1] == "合作"


def test_pages_and_groups_go_past_the_head(store, monkeypatch):
    monkeypatch.setattr("chunkwright.search.ranker.FUSION_DEPTH", 4)
    put_year(store, 2020, numbered("word word", 9))
    put_year(store, 2021, [f"word and {n}" for n in range(3)])
    put_year(store, 2022, ["word and much more besides"])
    for mode in MODES:
        hits = paged(store, "word", 3, mode=mode)
        assert len(hits) == len({hit.chunk.id for hit in hits}) == 13
        assert hits[:3] == search(store, "word", embed_query=embed, mode=mode, k=3)
    files = [hit.chunk.file for hit in paged(store, "word", 2, mode="keyword", group=2)]
    assert files == ["2020.pdf", "2020.pdf", "2021.pdf", "2021.pdf", "2022.pdf"]

    cursor = search(store, "word", k=1).cursor
    for query, given in (
        ("other", cursor),
        ("word", cursor[:-9]),
        ("word", cursor[:-4]),
        ("word", "页"),
        ("word", ""),
    ):
        with pytest.raises(UsageError, match="cursor"):
            search(store, query, cursor=given)


@pytest.mark.parametrize("options", [{"mode": "keyword"}, {"mode": "vector"}, {}, {"group": 1}])
def test_writes_between_pages_neither_skip_nor_repeat_a_hit(store, options):
    chance, held = random.Random(0), {}

    def write(name):
        text = f"rate {'of ' * chance.randrange(9)}{name}"
        held[name], _ = put(store, f"{name}.pdf", [text], [[1, chance.random(), 0]])

    for name in range(12):
        write(name)
    seen, cursor = [], None
    for name in itertools.count(12):
        page = search(store, "rate", embed_query=embed, k=3, cursor=cursor, **options)
        seen, cursor = seen + [hit.chunk.file for hit in page], page.cursor
        if not cursor:
            break
        if chance.random() < 0.5:
            write(name)
        else:
            store.remove(held.pop(chance.choice(list(held))).doc_id)
    assert len(seen) == len(set(seen))
    assert set(seen) >= {record.file for record in held.values()}


def test_a_cursor_stays_short_and_is_refused_once_a_write_moves_hits_that_it_no_longer_names(store):
    put(store, "a.pdf", numbered("word and more", 300))
    first = search(store, "word", mode="keyword", k=250)
    assert len(first.cursor) < 800
    put(store, "worse.pdf", ["word and much much more"])
    assert len(search(store, "word", mode="keyword", k=99, cursor=first.cursor)) == 51
    put(store, "better.pdf", ["word"])
    with pytest.raises(UsageError, match="store has changed"):
        search(store, "word", mode="keyword", cursor=first.cursor)


@pytest.mark.parametrize("options", [{"mode": "keyword"}, {"sort": "newest"}])
def test_the_last_words_of_a_long_query_count(store, options):
    english = " ".join(f"w{n}" for n in range(1_200))
    chinese = "".join(chr(0x5000 + n) for n in range(1_200))
    put(store, "a.pdf", [*numbered(english + chinese, 3), "deposit", "押金", "other"])
    for filler, word in ((english, "deposit"), (chinese, "押金")):
        assert word in texts(store, f"{filler} {word}", **options)
    with pytest.raises(UsageError, match="at most 10,000 characters"):
        search(store, english * 2, **options)


def test_pages_go_past_ten_thousand_hits(store):
    put(store, "a.pdf", numbered("word", 10_050))
    assert sorted(hit.chunk.ordinal for hit in paged(store, "word", 4_000)) == list(range(10_050))


def test_a_reranker_reads_a_table_without_its_markup(store):
    put(store, "a.pdf", ["<table><tr><td>fee</td><td>5</td></tr></table>"], kind="table", title="Tolls")
    read = []
    search(store, "fee", score_passages=lambda _, passages: read.extend(passages) or [0.0])
    assert read == ["Tolls\nfee 5"]


def test_reranking_reorders_the_best_hits(store):
    def by_length(query, passages):
        return [-float(abs(len(passage) - 20)) for passage in passages]

    put(store, "a.pdf", ["word", "word word", "word and much more"])
    assert texts(store, "word", k=1) != ["word and much more"]
    [hit] = search(store, "word", k=1, score_passages=by_length)
    assert (hit.chunk.text, hit.why.keyword_rank) == ("word and much more", 3)
    assert hit.why.rerank_score is not None


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_a_chinese_word_outranks_its_characters(store, mode):
    # The word is in most chunks, so BM25 thinks little of it. All else favours the others too.
    put(store, "招商.pdf", ["商", "商业信誉"], [[1, 0, 0], [1, 0.1, 0]], section=("商品",))
    holders = numbered("本年度其他各项资产之中还有商誉", 5)
    put(store, "a.pdf", holders, [[0, 1, n] for n in range(5)], tokens=400)
    for query in ("商誉", "商譽是什么", "什么是商誉？", "商誉 减值", "商誉减值"):
        hits = paged(store, query, 2, mode=mode)
        assert [hit.chunk.file for hit in hits] == ["a.pdf"] * 5 + ["招商.pdf"] * 2
        assert hits == sorted(hits, key=lambda hit: -hit.score)


@pytest.mark.parametrize("options", [{}, {"group": 5}])
@pytest.mark.parametrize("edits", [1, 100])
def test_a_file_that_is_replaced_during_a_search_shows_one_revision(store, monkeypatch, options, edits):
    def write(number):
        put(store, "a.pdf", [f"商誉 {number}", f"商 {number}"], revision=f"r{number}")

    def rank_and_replace(*arguments):
        found = rank(*arguments)
        if number := next(numbers, None):
            write(number)
        return found

    write(0)
    rank, numbers = store.rank, iter(range(1, edits + 1))
    monkeypatch.setattr(store, "rank", rank_and_replace)
    hits = search(store, "商誉", mode="keyword", **options)
    assert len({hit.chunk.revision for hit in hits}) == 1
    assert edits > 1 or [hit.chunk.text for hit in hits] == ["商誉 1", "商 1"]
