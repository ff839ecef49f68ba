import json
import os
import random
import shlex
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import lxml.html
import numpy as np
import pytest
import urllib3
from click.testing import CliRunner

import chunkwright
from chunkwright import Library, UsageError
from chunkwright.app.cli import program
from chunkwright.evaluation.intervals import chances_of_luck, estimate
from tests.app.web.serving import served
from tests.evaluation.test_tuning import TRAINING, Words, add_rules, recall
from tests.files import SMALL_MODEL, write_text
from tests.servers.embeddings import embedding_server, vector_of
from tests.store.test_migrations import FrozenFile
from tests.store.test_read_only import UNPRIVILEGED, allow

STORE = "my <b> store's/a b.db"
COMMAND = [sys.executable, "-m", "chunkwright"]
FILES = 12


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each answer ends a long file, so that it is cut off unless the chunks are small."""
    monkeypatch.chdir(tmp_path)
    drawn, lines = random.Random(0), []
    for number in range(FILES):
        filler = [" ".join(f"w{drawn.randrange(9999)}" for _ in range(60)) + "." for _ in range(7)]
        answer = f"The password of gate{number} is written under the stone."
        write_text(tmp_path / "docs" / f"{number}.txt", "\n\n".join([*filler, answer]))
        relevant = [{"file": f"{number}.txt", "text": answer}]
        lines.append(json.dumps({"id": number, "query": f"gate{number}", "relevant": relevant}))
    write_text(tmp_path / "q.jsonl", "\n".join(lines))
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr("chunkwright.evaluation.intervals.RESAMPLES", 500)
    monkeypatch.setenv("CHUNKWRIGHT_JOBS", "1")
    return folder


@pytest.fixture
def server():
    with embedding_server() as server:
        yield server


def ingest(store=STORE, vectors=True, **model):
    with Library(store, **model) as library:
        cutting = {"tokenizer": "chars", "max_tokens": 4000, "strategy": "fixed"}
        assert library.ingest("docs", vectors=vectors, jobs=1, **cutting).ok


def run(*words, code=0, store=STORE):
    result = CliRunner().invoke(program, [*words, "--store", store], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def swept(*words, **details):
    return json.loads(run("sweep", "q.jsonl", "--json", *words, **details).stdout)


def files():
    return {path.name: path.read_bytes() for path in Path(STORE).parent.iterdir()}


def scores_after(command):
    """As pasted into a shell in another folder, with `eval` after it."""
    check = ["chunkwright", "eval", "../q.jsonl", "--json", "--mode", "hybrid", "--store", f"../{STORE}"]
    script = f'chunkwright() {{ {shlex.join(COMMAND)} "$@"; }}; {command} && {shlex.join(check)}'
    done = subprocess.run(["sh", "-c", script], cwd="docs", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    scores = json.loads(done.stdout.splitlines()[-1])["runs"]["hybrid"]
    return {name: scores[name]["mean"] for name in ("recall", "ndcg", "mrr")}


def means(row):
    return {name: score["mean"] for name, score in row["scores"].items()}


def test_the_pasted_command_gives_the_store_the_winners_scores(server, monkeypatch):
    ingest(model=server.model)
    monkeypatch.setenv("CHUNKWRIGHT_MODEL", server.model)
    monkeypatch.setenv("CHUNKWRIGHT_EMBEDDING_KEY", "hush")
    grid = ["--budgets", "500,4000", "--weights", "0", "--weights", "0.9"]
    result = swept(*grid, "--report", "r.html")
    winner = result["winner"]
    assert (winner["max_tokens"], winner["keyword_weight"], winner["verdict"]) == (500, 0.9, "better")
    assert winner["cost"]["chunks"] > result["baseline"]["cost"]["chunks"] == FILES
    assert min(winner["cost"].values()) > 0
    assert len(result["rows"]) == 4
    assert "hush" not in json.dumps(result)
    page = lxml.html.parse("r.html")
    assert page.findtext(".//pre") == winner["command"]
    assert len(page.findall(".//tbody/tr")) == 5
    assert run("sweep", "q.jsonl", *grid).stdout.splitlines()[-1] == winner["command"]
    assert scores_after(winner["command"]) == means(winner) != means(result["baseline"])


@pytest.mark.parametrize("vectors", [True, False])
def test_the_command_changes_the_model_too(server, vectors):
    ingest(model=server.model, vectors=vectors)
    grid = ["--budgets", "500", "--weights", "0.6", "--models", f"{server.model}2"]
    winner = swept(*grid, "--model", server.model)["winner"]
    assert scores_after(winner["command"]) == means(winner)
    with Library(STORE) as library:
        assert library.settings().model.endswith("#tiny2")


def test_a_store_without_vectors_gets_none_by_default():
    ingest(vectors=False)
    result = swept()
    assert {(row["max_tokens"], row["strategy"], row["model"]) for row in result["rows"]} == {
        (2000, "fixed", None),
        (8000, "fixed", None),
        (4000, "structure", None),
    }
    assert "--no-vectors" in result["winner"]["command"]
    assert "no vectors to weigh" in run("sweep", "q.jsonl", "--weights", "0.3", code=2).stderr


def test_no_text_is_embedded_twice_and_no_file_is_read(server):
    ingest(model=server.model)
    Path("docs").rename("gone")
    with Library(STORE, model=server.model) as library:
        grid = {
            "budgets": [500, 501],
            "strategies": ["structure", "recursive"],
            "weights": [0.2, 0.8],
        }
        result = chunkwright.sweep(library, "q.jsonl", jobs=1, **grid)
    assert len(result.rows) == 8
    assert not result.warnings
    assert len(server.embedded) > 5 * FILES
    assert set(Counter(server.embedded).values()) == {1}  # the ingest's among them
    assert "gate0" in server.embedded


def test_an_embedder_of_ones_own_gets_a_line_of_python():
    embedded = []

    class Embedder:
        embed_query = staticmethod(vector_of)

        def embed_documents(self, texts):
            embedded.extend(texts)
            return list(map(vector_of, texts))

    ingest(embedder=Embedder())
    embedded.clear()
    with Library(STORE, embedder=Embedder()) as library:
        winner = chunkwright.sweep(library, "q.jsonl", budgets=[500], weights=[0.9], jobs=1).winner
        assert set(Counter(embedded).values()) == {1}  # though each copy checks that it is the same model
        exec(winner.command, {"library": library})
        assert chunkwright.evaluate(library, "q.jsonl").main.scores == winner.run.scores


def test_a_tuned_store_is_compared_untuned():
    with Library("tuned.db", embedder=Words()) as library:
        add_rules(library)
        untuned = recall(library, TRAINING)
        assert library.tune(TRAINING).kept
        result = chunkwright.sweep(library, TRAINING, weights=[0.2])
    assert result.baseline.run.scores["recall"].mean == untuned
    assert "run tune again" in result.warnings[0]


def test_a_scoped_view_sweeps_only_its_documents():
    ingest(vectors=False)
    with Library(STORE) as library:
        result = chunkwright.sweep(library.scoped({"$file": "0.txt"}), "q.jsonl", budgets=[500], jobs=1)
    assert result.baseline.cost.chunks == 1
    assert result.rows[0].run.scores["recall"].mean == 1 / FILES


def test_a_read_only_store_is_swept_and_nothing_is_left(server, scratch):
    ingest(model=server.model)
    before, flags = files(), ["--budgets", "500", "--model", server.model]
    swept(*flags)
    assert files() == before
    allow(Path(STORE).parent, write=False)
    try:
        subprocess.run([*UNPRIVILEGED, *COMMAND, "sweep", "q.jsonl", "--store", STORE, *flags], check=True)
    finally:
        allow(Path(STORE).parent, write=True)
    assert files() == before
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])
def test_a_server_is_only_read_and_its_password_is_not_printed(kind, start_relay, index_name, server):
    relay = start_relay(kind)
    plain = f"{relay.url}/{index_name}"
    ingest(plain, model=server.model)
    relay.requests.clear()
    grid = ["--budgets", "500", "--weights", "0.9", "--model", server.model]
    result = run("sweep", "q.jsonl", *grid, store=plain.replace("://", "://ann:hush@"))
    reads = ("_search", "_mget", "_msearch", "_count", "_pit", "point_in_time", "scroll")
    assert [
        r.path for r in relay.requests if r.method not in ("GET", "HEAD") and not r.path.endswith(reads)
    ] == []
    assert f"--store {plain} " in result.stdout.splitlines()[-1]
    assert "hush" not in result.output
    assert "CHUNKWRIGHT_STORE_PASSWORD" in result.stderr
    assert set(Counter(server.embedded).values()) == {1}


def test_ctrl_c_removes_the_private_stores(scratch):
    ingest(vectors=False)
    command = [*COMMAND, "sweep", "q.jsonl", "--store", STORE, "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as sweeping:
        next(line for line in sweeping.stderr if line.startswith("Trying 2"))
        sweeping.send_signal(signal.SIGSTOP)
        modes = {folder.stat().st_mode & 0o777 for folder in scratch.glob("chunkwright-*")}
        sweeping.send_signal(signal.SIGINT)
        sweeping.send_signal(signal.SIGCONT)
        assert "Interrupted" in sweeping.stderr.read()
    assert (sweeping.returncode, modes) == (130, {0o700})
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_store_can_be_weighed_but_not_cut_and_is_not_upgraded(server, version):
    Path(STORE).parent.mkdir()
    FrozenFile(version, server.model, STORE)
    before = files()
    assert "without a parsed copy" in run("sweep", "q.jsonl", "--model", server.model, code=2).stderr
    assert not server.embedded
    result = swept("--weights", "0.9", "--model", server.model)
    assert result["rows"][0]["command"] == "export CHUNKWRIGHT_KEYWORD_WEIGHT=0.9"
    assert result["rows"][0]["cost"]["embed_seconds"] is None
    assert result["winner"] is None
    assert "No row is clearly better" in result["conclusion"]
    assert files() == before


def test_what_cannot_work_is_refused_before_any_work(server):
    ingest(model=server.model)
    server.embedded.clear()
    refusals = {
        "--budgets 500,8": "at least 32",
        f"--models {SMALL_MODEL}": "Give --budgets 256 or less",
        "--budgets 5x": "not a valid integer",
        "--strategies fixed,own": "not 'own'",
        "--weights 0.3,1.5": "from 0 to 1",
        "--weights nan": "from 0 to 1",
        "--keyword-weight 2": "from 0 to 1",
        "--models ,": "by its name",
        "--models ./docs": "Cannot load the model",
        "--budgets 100,200,300,400 --strategies page,fixed,recursive,structure": "too large",
        f"--weights {','.join(str(n / 100) for n in range(70))}": "too large",
        "--budgets 4000 --weights 0.5": "nothing to compare",
        "--report q.jsonl": "a file of its own",
    }
    for flags, message in refusals.items():
        said = run("sweep", "q.jsonl", "--model", server.model, *flags.split(), code=2).stderr
        assert message in said
        assert "Trying" not in said
    assert "only if you name it" in run("sweep", "q.jsonl", code=2).stderr
    assert not server.embedded
    with Library(STORE) as library:
        for wrong in ({"weights": [None]}, {"budgets": "500"}, {"strategies": [str.split]}, {"metric": "f1"}):
            with pytest.raises(UsageError, match=next(iter(wrong))):
                chunkwright.sweep(library, "q.jsonl", **wrong)


def test_the_best_of_many_useless_rows_seldom_wins():
    drawn, alone, together = np.random.default_rng(0), 0, 0
    for seed in range(40):
        gains = drawn.choice([-1, 0, 0, 1], (20, 60))
        alone += estimate(max(gains, key=sum).tolist(), seed).low > 0
        together += min(chances_of_luck(gains, seed)) <= 0.025
    assert together <= 3 < 10 <= alone
    real = drawn.choice([0, 1], (1, 60))
    assert chances_of_luck(np.vstack([real, gains]), 0)[0] < 0.01


def test_a_gain_on_a_few_questions_names_no_winner():
    ingest(vectors=False)
    with Library(STORE) as library:
        answers = chunkwright.evaluate(library, "q.jsonl").main.answers
        missed = [answer.question for answer in answers if not answer.scores["recall"]]
        result = chunkwright.sweep(library, missed[:3], strategies=["structure"], jobs=1)
    [row] = result.rows
    assert (row.contrast.verdict("recall"), result.verdict(row), result.winner) == ("better", "unclear", None)


def test_the_weight_comes_from_a_flag_or_a_variable_before_the_config_file(server, monkeypatch):
    def mrr(*flags):
        result = run("eval", "q.jsonl", "--json", "--mode", "hybrid", "--model", server.model, *flags)
        return json.loads(result.stdout)["runs"]["hybrid"]["mrr"]["mean"]

    ingest(model=server.model)
    config = ["--config", os.fspath(write_text(Path("c.toml"), "[ranking]\nkeyword_weight = 0"))]
    assert mrr(*config) == mrr("--keyword-weight", "0") < mrr(*config, "--keyword-weight", "1")
    monkeypatch.setenv("CHUNKWRIGHT_KEYWORD_WEIGHT", "1")
    assert mrr(*config) == mrr("--keyword-weight", "1")


def test_serve_heeds_the_weight(server):
    ingest(model=server.model)
    with served(STORE, "--model", server.model, "--keyword-weight", 0) as url:
        hits = urllib3.request("GET", f"{url}/api/search?q=gate3").json()["hits"]
    found = [[hit["file"] for hit in hits]]
    for weight in (0, None):
        with Library(
            STORE, model=server.model, ranking=chunkwright.Ranking(keyword_weight=weight)
        ) as library:
            found.append([hit.chunk.file for hit in library.search("gate3", k=len(hits))])
    assert found[0] == found[1] != found[2]
