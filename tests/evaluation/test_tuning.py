"""Invented rules, and questions that ask for them in other words, so that only learning can find them."""

import gzip
import json
import random
import re
import shutil
import zlib

import numpy as np
import pytest
from click.testing import CliRunner

from chunkwright import Evidence, Library, Observer, Question, StoreError, UsageError, evaluate
from chunkwright.app.cli import program
from chunkwright.evaluation import learning
from chunkwright.search.tuning import Tuning, kernel

TOPICS = 30
FILLER = [
    "whereas",
    "the",
    "parties",
    "hereto",
    "agree",
    "that",
    "notwithstanding",
    "anything",
    "herein",
    "contained",
]


class Words:
    """Each word is a fixed random direction."""

    def __init__(self, model="a"):
        self.model = model

    def embed_query(self, text):
        seeds = [zlib.crc32(f"{self.model}{word}".encode()) for word in set(re.findall(r"\w+", text.lower()))]
        return sum(np.random.default_rng(seed).normal(size=128) for seed in seeds).tolist()

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


def rule(topic):
    filler = " ".join(random.Random(topic).choices(FILLER, k=25))
    return f"The duty{topic} binds every lessee{topic}, {filler}. The penalty{topic} is owed, {filler}."


def lay_word(*seed):
    return "".join(random.Random(str(seed)).choices("bdfgklmnprstaeiou", k=7))


def questions(count, first=0):
    def asked(number):
        topic, words = number % TOPICS, random.Random(number).sample(range(5), 3)
        query = f"may I {' '.join(lay_word(topic, word) for word in words)} {lay_word(number)}"
        return Question(number, query, (Evidence("rules.md", rule(topic)),))

    return [asked(number) for number in range(first, first + count)]


TRAINING, UNSEEN = questions(90), questions(30, first=90)


def add_rules(library, name="rules.md", topics=range(TOPICS), **meta):
    text = "".join(f"# Rule {topic}\n\n{rule(topic)}\n\n" for topic in topics)
    library.add(text.encode(), name=name, id=name, meta=meta, tokenizer="chars", max_tokens=1200, jobs=1)


def recall(library, asked=UNSEEN[:12]):
    return evaluate(library, asked, modes="hybrid").main.scores["recall"].mean


@pytest.fixture(scope="module")
def tuned_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("tuned") / "store.db"
    with Library(path, embedder=Words()) as library:
        add_rules(library, tenant="a")
        assert library.tune(TRAINING).kept
    return path


@pytest.fixture
def tuned(tuned_file, tmp_path):
    with Library(shutil.copy(tuned_file, tmp_path), embedder=Words()) as library:
        yield library


def test_every_store_learns_keeps_and_forgets(store_location, tmp_path):
    with Library(store_location, embedder=Words(), data=tmp_path) as library:
        add_rules(library)
        with Library(store_location, embedder=Words()) as other:  # open before, as a server's would be
            before, report = recall(other), library.tune(TRAINING)
            assert before < 0.4 and report.untuned < 0.4
            assert report.gains[report.kept].low > 0.3
            assert recall(other) > 0.8
            assert len(other.status().tuned_on) == report.questions == 90
            assert [library.reset_tuning(), library.reset_tuning()] == [True, False]
            assert recall(other) == before


def test_labels_that_teach_nothing_change_nothing(tuned):
    shuffled = random.Random(0).sample([each.relevant for each in TRAINING], 90)
    noise = [
        Question(each.id, f"case{each.id}", labels) for each, labels in zip(TRAINING, shuffled, strict=True)
    ]
    before = tuned.status().tuned_on
    assert tuned.tune(noise).kept is None
    # A question's twin would give its answer away.
    assert tuned.tune([*noise, *(Question(0, f"{q.query.upper()}?", q.relevant) for q in noise)]).kept is None
    assert "needs 50 different questions, not 49" in tuned.tune(TRAINING[:49]).note
    lost = [
        Question(q.id, q.query, (Evidence("rules.md", "Words that no rule has."),)) for q in TRAINING[:41]
    ]
    assert tuned.tune(lost + TRAINING[41:]).unmatched == tuple(range(41))
    assert tuned.status().tuned_on == before


def test_a_question_is_left_out_as_if_the_map_were_fitted_without_it():
    rng = np.random.default_rng(0)
    points, errors = rng.random((12, 5)), rng.normal(size=(12, 4))
    likeness = points @ points.T / 5
    _, predicted = learning.fit_map(likeness, errors)
    for out in range(12):
        rest = np.arange(12) != out
        shifts, _ = learning.fit_map(likeness[rest][:, rest], errors[rest])
        assert kernel(likeness[out, rest]) @ shifts == pytest.approx(predicted[out], abs=1e-4)


def test_it_passes_no_filter_and_brings_back_no_document(tuned):
    add_rules(tuned, "other.md", range(50, 55), tenant="b")
    query = UNSEEN[0].query
    assert {hit.chunk.file for hit in tuned.scoped({"tenant": "b"}).search(query, k=50)} == {"other.md"}
    tuned.remove("rules.md")
    assert {hit.chunk.file for hit in tuned.search(query, k=50)} == {"other.md"}


def test_a_file_that_no_question_touched_loses_no_place(tuned):
    add_rules(tuned, "new.md", range(50, 70))
    queries = [f"{each.query} duty{50 + each.id % 20}" for each in UNSEEN]

    def ranks():
        found = (enumerate(tuned.search(query, k=20)) for query in queries)
        return [{hit.chunk.id: at for at, hit in hits if hit.chunk.file == "new.md"} for hits in found]

    learnt = ranks()
    tuned.reset_tuning()
    assert all(ranks())
    assert all(now[key] <= was[key] for was, now in zip(ranks(), learnt, strict=True) for key in was)


def test_pages_neither_skip_nor_repeat(tuned):
    found = list(hits := tuned.search(UNSEEN[0].query, k=7))
    while hits.cursor:
        found += (hits := tuned.search(UNSEEN[0].query, k=7, cursor=hits.cursor))
    assert sorted(hit.chunk.ordinal for hit in found) == list(range(TOPICS))


def test_it_survives_another_cutting(tuned):
    tuned.recut(max_tokens=300, jobs=1)
    assert len(tuned.chunks("rules.md")) >= 2 * TOPICS
    learnt, _ = recall(tuned), tuned.reset_tuning()
    assert learnt > recall(tuned) + 0.4


def test_eval_leaves_out_what_was_tuned_on(tuned):
    with pytest.raises(UsageError, match="was tuned on these questions"):
        evaluate(tuned, TRAINING)
    mixed = evaluate(tuned, TRAINING[:5] + UNSEEN[:3])
    assert mixed.questions == UNSEEN[:3]
    assert "5 of the questions are left out" in mixed.warnings[0]
    assert evaluate(tuned, TRAINING[:5], modes="keyword").questions == TRAINING[:5]


def test_an_export_keeps_it_and_a_new_model_drops_it(tuned, store_location, tmp_path):
    notices, observer = [], Observer()
    observer.notice = notices.append
    tuned.scoped({"tenant": "a"}).export_to(export := tmp_path / "export.gz")
    assert b'"tuning"' not in gzip.decompress(export.read_bytes())
    tuned.export_to(export)
    with Library(store_location.replace("store.db", "copy.db"), embedder=Words()) as copy:
        copy.import_from(export)
        assert recall(copy) == recall(tuned)
        copy.reindex(embedder=Words("b"), swap=True, observer=observer)
        assert not copy.status().tuned_on and not copy.reset_tuning()
    assert sum("The tuning was dropped" in notice for notice in notices) == 1


def test_the_store_holds_no_words_of_it_and_damage_names_the_remedy(tuned, opened, tmp_path):
    store = opened(str(tmp_path / "store.db"))
    memory = Tuning.from_bytes(store.tuning()).memory
    assert {array.dtype.kind for array in vars(memory).values() if isinstance(array, np.ndarray)} == {
        "f",
        "i",
    }
    store.set_tuning(store.tuning()[:-99])
    with pytest.raises(StoreError, match="tune --reset"):
        tuned.search("duty1")
    assert tuned.reset_tuning() and tuned.search("duty1")


@pytest.mark.slow
def test_the_commands(tmp_path):
    def run(*arguments, store="store.db"):
        return CliRunner().invoke(program, [*map(str, arguments), "--store", str(tmp_path / store)])

    def written(name, asked):
        evidence = ([{"file": "rules.md", "text": each.relevant[0].text}] for each in asked)
        lines = ({"id": q.id, "query": q.query, "relevant": e} for q, e in zip(asked, evidence, strict=True))
        (tmp_path / name).write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / name

    with Library(tmp_path / "store.db") as library, Library(tmp_path / "plain.db") as plain:
        add_rules(library)
        library.export_to(tmp_path / "export.gz")
        plain.import_from(tmp_path / "export.gz")
    training = written("training.jsonl", TRAINING)
    assert "Nothing was changed" in run("tune", written("few.jsonl", UNSEEN)).output
    assert run("tune").exit_code == run("tune", training, store="none.db").exit_code == 2
    assert not (tmp_path / "none.db").exists()
    assert re.search(
        r"untuned\n(.* \(.* to .*\) .*\n){4}The store is tuned on 90", run("tune", training).output
    )
    assert "Tuned on   90 questions" in run("status").output
    assert run("eval", training).exit_code == 2
    mixed = written("mixed.jsonl", TRAINING[:2] + UNSEEN[:3])
    assert (
        "plain.db: 3 questions"
        in run("eval", mixed, "--baseline", tmp_path / "store.db", store="plain.db").output
    )
    assert "was dropped" in run("tune", "--reset").output
