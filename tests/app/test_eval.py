import json
import shutil
from pathlib import Path

import lxml.html
import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright.app.cli import program

FIXTURES = Path(__file__).parents[2] / "fixtures"
MARKUP = '<img src="pear.png"> [bold]pears[/red] {{ 1 + 1 }}'
QUICK = "--no-vectors --tokenizer chars --jobs 1"


def run(line, code=0):
    result = CliRunner().invoke(program, line, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def write_records(path, *records):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{json.dumps(record)}\n" for record in records))


@pytest.fixture(autouse=True)
def stores(tmp_path, monkeypatch):
    """The default store lacks the pears that `old.db` has."""
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    texts = {"a.txt": "Apples are red.", "b.txt": "Apples, apples, apples.", "p.txt": f"{MARKUP}."}
    for name, text in texts.items():
        Path("docs", name).write_text(text)
    run(f"ingest docs --store old.db {QUICK}")
    Path("docs/p.txt").unlink()
    run(f"ingest docs {QUICK}")
    write_records(
        "q.jsonl",
        {"id": 1, "query": "apples", "within": "a.txt", "relevant": [{"file": "a.txt"}]},
        {"id": "p", "query": MARKUP, "relevant": [{"file": "p.txt", "text": MARKUP}]},
    )


def test_runs_are_written_and_a_missing_file_is_pointed_out():
    result = run("eval q.jsonl --run out/run.jsonl --trec out")
    assert "p.txt is not in the store" in result.stderr
    assert "no vectors" in result.stderr
    first = json.loads(Path("out/run.jsonl").read_text().splitlines()[0])
    assert first == {"id": 1, "hits": [{"file": "a.txt", "pages": [], "text": "Apples are red."}]}
    assert Path("out/hybrid.run").read_text().startswith("1 Q0 a.txt 1 1 chunkwright-hybrid\n")
    assert Path("out/qrels.txt").read_text() == "1 0 a.txt 1\np 0 p.txt#passage=1 1\n"


def test_an_empty_within_searches_no_file():
    question = {"query": "apples", "relevant": [{"file": "a.txt"}]}
    write_records("q.jsonl", *(question | {"id": n, "within": each} for n, each in enumerate([[], "", None])))
    assert 'An empty "within"' in run("eval q.jsonl --run run.jsonl").stderr
    assert [len(json.loads(line)["hits"]) for line in Path("run.jsonl").read_text().splitlines()] == [0, 0, 2]


def test_fail_under_gates_on_the_main_run():
    run("eval q.jsonl --fail-under 0.5")
    failed = run("eval q.jsonl --mode keyword --baseline-mode hybrid --fail-under mrr=0.51", 1)
    assert "mrr in keyword search is 0.5000" in failed.stderr


def test_a_comparison_names_what_got_worse_and_keeps_text_as_text():
    assert f"p: {MARKUP}" in run("eval q.jsonl --baseline old.db --report r.html").stdout
    page = lxml.html.parse("r.html")
    assert MARKUP in page.xpath("string(//summary)")
    assert MARKUP in page.xpath("string(//ol)")
    assert page.xpath("//svg/polyline")
    assert not page.xpath("//script | //*[@src or @href]")
    contrast = json.loads(run("eval q.jsonl --baseline old.db --json").stdout)["contrasts"]["hybrid"]
    assert contrast["recall"] == {"mean": -0.5, "low": -1, "high": 0, "verdict": "unclear"}
    assert (contrast["worse"], contrast["better"]) == (["p"], [])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--fail-under 65", "not like 0.6"),
        ("--run q.jsonl", "a file of its own"),
        ("--report chunkwright.db", "a file of its own"),
        ("--max-tokens 100", "is for --ingest"),
        ("--ingest", "Only a BEIR folder"),
        ("--mode vector", "has no vectors"),
        ("--baseline absent.db", "no store"),
        ("--mode keyword --baseline-mode keyword", "nothing to compare"),
    ],
)
def test_wrong_usage_is_explained(flags, cause):
    assert cause in run(f"eval q.jsonl {flags}", 2).stderr


def test_a_beir_folder_is_ingested_and_scored_in_one_step():
    long = "\n".join(f"Plums, plums and plums, lot {n}." for n in range(30))
    write_records(
        "set/corpus.jsonl",
        {"_id": "../a b", "title": "苹果", "text": "x <b> y"},
        {"_id": 2, "title": "", "text": long},
        {"_id": "3", "text": "One tree had no plums at all."},
        {"_id": "q2", "text": "plums"},
        {"_id": "empty", "text": ""},
    )
    queries = {"q1": "苹果", "q2": "plums", "unjudged": "pears"}
    write_records("set/queries.jsonl", *({"_id": key, "text": text} for key, text in queries.items()))
    Path("set/qrels").mkdir()
    Path("set/qrels/dev.tsv").write_text("query-id\tcorpus-id\tscore\nq1\t../a b\t2\nq2\t3\t1\nq2\t2\t0\n")
    assert "this folder has: dev" in run("eval set", 2).stderr
    line = f"eval set --split dev --ingest {QUICK} --max-tokens 40 --mode keyword --trec out --run out/run"
    assert "holds other documents" in run(line, 2).stderr
    assert "4 added" in run(f"{line} --store set.db").stderr
    assert "4 unchanged" in run(f"{line} --store set.db").stderr
    ranked = [row.split()[:3:2] for row in Path("out/keyword.run").read_text().splitlines()]
    assert ranked == [["q1", "../a%20b"], ["q2", "2"], ["q2", "3"]]
    assert Path("out/qrels.txt").read_text() == "q1 0 ../a%20b 2\nq2 0 3 1\n"
    assert "x <b> y" in Path("out/run").read_text()


def test_vectors_find_a_paraphrase_and_reranking_is_its_own_run():
    question = chunkwright.Question(1, "水果是什么颜色", (chunkwright.Evidence("a.txt", "Apples are red."),))
    with chunkwright.Library("vectors.db") as library:
        library.ingest("docs", jobs=1)
        evaluation = chunkwright.evaluate(library, [question], rerank=True)
    recalls = {mode: each.scores["recall"].mean for mode, each in evaluation.runs.items()}
    assert recalls == {"keyword": 0, "vector": 1, "hybrid": 1, "hybrid+rerank": 1}
    comparison = chunkwright.compare(evaluation, evaluation, baseline_mode="keyword")
    assert (comparison.main.mode, comparison.main.verdict("recall")) == ("hybrid+rerank", "better")


def test_the_sample_questions_name_evidence_that_the_fixtures_hold():
    shutil.copytree(FIXTURES, "fixtures", ignore=shutil.ignore_patterns("*.png"))
    chunks, report = chunkwright.chunk("fixtures", tokenizer="chars", jobs=1)
    assert (report.ok, report.skipped) == (True, 1)
    for question in chunkwright.read_questions("fixtures/questions.jsonl"):
        for evidence in question.relevant:
            held = [chunk for chunk in chunks if chunk.file == evidence.file]
            assert any(evidence.text in chunk.text for chunk in held)
            assert set(evidence.pages) <= {page for chunk in held for page in chunk.pages}
