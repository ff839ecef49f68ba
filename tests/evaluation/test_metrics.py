import random
from math import log2

import pytest

from chunkwright import Evidence, Question
from chunkwright.evaluation.intervals import estimate
from chunkwright.evaluation.question import Retrieved
from chunkwright.evaluation.ranking import judgements, ndcg, ranked_items, reciprocal_rank
from chunkwright.evaluation.recall import recall

FIRST, SECOND = "逾期还书的，每册每日收取违约金一角。", "Each invoice is due within thirty days."


def hit(text="x", pages=(), file="sub/a.pdf"):
    return Retrieved(f"chunk-{len(text)}", file, tuple(pages), text, "")


def asking(*evidence):
    return Question(1, "?", evidence)


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([hit(SECOND), hit(FIRST.replace("，", ",\n"))], 1),
        ([hit(FIRST)], 0),
        ([hit(FIRST + SECOND, file="b.pdf")], 0),
        ([hit("x" * 1940, file="b.pdf"), hit(FIRST + SECOND)], 1),
        ([hit("x" * 1970, file="b.pdf"), hit(FIRST + SECOND)], 0),
        ([hit()] * 20 + [hit(FIRST + SECOND)], 0),
        ([], 0),
    ],
)
def test_a_passage_must_mostly_stand_within_the_budget(hits, expected):
    assert recall(asking(Evidence("a.pdf", f"{FIRST}\n\n{SECOND}")), hits) == expected


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([hit(pages=[7, 8])], 1),
        ([hit(pages=range(2, 9))], 0.5),
        ([hit(pages=[1])] * 5 + [hit(pages=[7]), hit(pages=[8])], 0.5),
        ([hit("x" * 2999), hit(pages=[7, 8])], 1),
        ([hit("x" * 3000), hit(pages=[7, 8])], 0),
    ],
)
def test_each_cited_page_costs_some_of_the_budget(hits, expected):
    assert recall(asking(Evidence("a.pdf", pages=(7, 8))), hits) == expected


def test_a_file_is_found_only_by_the_first_hit():
    question = asking(Evidence("sub/a.pdf"), Evidence("b.pdf"))
    assert recall(question, [hit(), hit(file="b.pdf")]) == 0.5


def test_evidence_is_credited_once_at_the_hit_that_completes_it():
    question = asking(Evidence("a.pdf", f"{FIRST}\n{SECOND}"), Evidence("a.pdf", pages=(2, 9)))
    ranking = ranked_items(question, [hit(FIRST, [1]), hit(SECOND, [2]), hit("again", [2])])
    assert ranking == ["chunk-18", "a.pdf#passage=1", "a.pdf#page=2", "chunk-5"]
    grades = judgements(question)
    assert reciprocal_rank(ranking, grades) == 0.5
    assert ndcg(ranking, grades) == pytest.approx((1 / log2(3) + 1 / 2) / (1 + 1 / log2(3) + 1 / 2))


def test_file_evidence_ranks_documents_by_grade():
    question = asking(Evidence("a.pdf", grade=2), Evidence("my b.pdf"))
    ranking = ranked_items(question, [hit(file="my b.pdf"), hit(file="c"), hit(file="c"), hit(), hit()])
    assert ranking == ["my%20b.pdf", "c", "a.pdf"]
    assert ndcg(ranking, judgements(question)) == pytest.approx((1 + 2 / 2) / (2 + 1 / log2(3)))


@pytest.mark.parametrize("ranking", [[], list("abcdefghijk")])
def test_nothing_past_the_tenth_place_counts(ranking):
    assert ndcg(ranking, {"k": 1}) == reciprocal_rank(ranking, {"k": 1}) == 0


def test_an_interval_is_seeded_and_close_to_the_normal_one():
    values = [(n / 400) ** 0.5 for n in range(400)]
    mean, low, high = estimate(values, 1)
    assert (mean - low, high - mean) == pytest.approx([1.96 * 0.236 / 20] * 2, rel=0.1)
    assert estimate(values, 1) == (mean, low, high) != estimate(values, 2)


def test_ndcg_is_scikit_learns():
    from sklearn.metrics import ndcg_score

    draw, items = random.Random(0), list("abcdefghijklmnop")
    for _ in range(50):
        grades = {item: draw.randint(1, 3) for item in draw.sample(items, draw.randint(0, 14))}
        draw.shuffle(items)
        expected = ndcg_score([[grades.get(item, 0) for item in items]], [range(len(items), 0, -1)], k=10)
        assert ndcg(items, grades) == pytest.approx(expected)
