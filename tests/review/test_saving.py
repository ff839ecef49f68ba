import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from chunkwright import Marks, SavedQuestions, UsageError, chunk, cite, read_questions
from chunkwright.evaluation.question import Retrieved
from chunkwright.evaluation.recall import recall
from tests.files import write_text

FIXTURES = Path(__file__).parents[2] / "fixtures"
BY_HAND = '{"id": 2,   "query": "Whose quay?", "relevant": {"file": "a.pdf", "pages": [1]}, "by": "Ann"}'


@pytest.fixture(scope="module")
def cut_to(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saving")
    write_text(folder / "long.txt", " ".join(f"Berth {n} takes {n * 37} boats a year." for n in range(150)))
    write_text(folder / "short.txt", "好")
    rows = "".join(f"<tr><td>Q{n}</td><td>{n * 7}</td><td>R&amp;D</td></tr>" for n in range(90))
    write_text(folder / "spans.html", f'<table><tr><th colspan="3">Quays</th></tr>{rows}</table>')
    files = [folder, *FIXTURES.glob("*.docx"), *FIXTURES.glob("*.pdf")]
    return {size: chunk(*files, tokenizer="chars", max_tokens=size, jobs=1)[0] for size in (300, 6000)}


def is_found(question, chunks, scale=1):
    return recall(question, [Retrieved(c.id, c.file, c.pages, c.text, "") for c in chunks], scale) == 1


def test_a_label_is_found_in_its_own_chunk_and_after_another_chunking(cut_to, tmp_path):
    assert {each.kind for each in cut_to[6000] if len(each.text) > 2000} == {"text", "table"}
    for size, other in ((300, 6000), (6000, 300)):
        for each in cut_to[size]:
            (path := tmp_path / "questions.jsonl").unlink(missing_ok=True)
            SavedQuestions(path).add(each.text[-30:], each)
            [question] = read_questions(path)
            assert is_found(question, [each], 3), question
            recut = [c for c in cut_to[other] if c.file == each.file]
            assert any(is_found(question, recut[at : at + 3], 10) for at in range(len(recut))), question


def test_the_label_is_the_part_that_the_query_asks_about(cut_to, tmp_path):
    saved = SavedQuestions(tmp_path / "questions.jsonl")
    saved.add("boats at berth 31", next(each for each in cut_to[6000] if each.file == "long.txt"))
    assert read_questions(saved.path)[0].relevant[0].text.startswith("Berth 31 takes 1147 boats")


def evidence_of(tmp_path, query, rows, span):
    """The saved question, and a function that gives the chunks of a table with only some of the rows."""

    def cut(kept):
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in kept)
        head = "<th colspan=2>Item</th><th>Note</th>" if span else "<th>Item</th><th>Sum</th><th>Note</th>"
        page = write_text(tmp_path / "table.html", f"<table><tr>{head}</tr>{body}</table>")
        return chunk(page, tokenizer="chars", max_tokens=20_000, jobs=1)[0]

    [whole] = cut(rows)
    SavedQuestions(tmp_path / "questions.jsonl").add(query, whole)
    [question] = read_questions(tmp_path / "questions.jsonl")
    return question, cut


SUMS = [
    (name, f"{917 * n + 13:,}.25", "")
    for n, name in enumerate(["存货", "商誉", "股本", "Net sales", "Net loss"], 2000)
]
ALIKE = [
    (f"Q{n}", "none", "Approved by the harbour committee at its last meeting of the year") for n in range(60)
]


@pytest.mark.parametrize("span", [False, True])
@pytest.mark.parametrize(
    ("query", "rows", "wanted"),
    [
        ("商誉是多少", SUMS, [1]),
        ("net loss", SUMS, [4]),
        ("商誉和股本", SUMS, [1, 2]),
        ("balance sheet", SUMS, [0, 1, 2, 3, 4]),
        ("Was Q53 approved?", ALIKE, [53]),
    ],
)
def test_a_tables_evidence_is_its_matching_rows_and_no_others_pass_for_it(
    tmp_path, query, rows, wanted, span
):
    question, cut = evidence_of(tmp_path, query, rows, span)
    named = [at for at, row in enumerate(rows) if re.search(rf"{row[0]}(?!\d)", question.relevant[0].text)]
    assert named == wanted
    assert is_found(question, cut([rows[at] for at in wanted]))
    assert not is_found(question, cut([row for at, row in enumerate(rows) if at not in wanted[-2:]]), 10)


def test_what_was_written_by_hand_is_kept(cut_to, tmp_path):
    first, second = cut_to[300][0], cut_to[300][-1]
    saved = SavedQuestions(write_text(tmp_path / "questions.jsonl", BY_HAND))
    for hit in (first, second, first, replace(first, id="recut")):
        saved.add(" How  many? ", hit)
    assert saved.chunk_ids("How many?") == [first.id, "recut", second.id]
    assert [(each.id, len(each.relevant)) for each in read_questions(saved.path)] == [(2, 1), (3, 2)]
    saved.remove("How many?", first.id)
    assert saved.chunk_ids("How many?") == [second.id]

    annotated = saved.path.read_text("utf-8").replace('"id": 3', '"note": "mine", "id": 3')
    write_text(saved.path, annotated)
    saved.remove("How many?", second.id)
    assert saved.path.read_text("utf-8") == BY_HAND + "\n"
    assert (tmp_path / "questions.removed.jsonl").read_text("utf-8") == annotated.partition("\n")[2]

    saved.add("Whose quay?", first)
    assert (saved.count(), len(read_questions(saved.path)[0].relevant)) == (1, 2)
    saved.remove("Whose quay?", first.id)
    written = json.loads(BY_HAND)
    assert json.loads(saved.path.read_text("utf-8")) == written | {"relevant": [written["relevant"]]}


@pytest.mark.parametrize("damage", [b'{"id": 1, "que', b'{"id": 1}', b"\x00\x01\x02\xff" * 9])
def test_a_damaged_file_is_refused_and_left_alone(cut_to, tmp_path, damage):
    (path := tmp_path / "mine.jsonl").write_bytes(damage)
    hit = cut_to[300][0]
    for change in (lambda: Marks(path).mark(hit, "bad"), lambda: SavedQuestions(path).add("Why?", hit)):
        with pytest.raises(UsageError, match=r"mine\.jsonl.*left as it is"):
            change()
    assert path.read_bytes() == damage


def test_processes_lose_none_of_each_others_work(cut_to, tmp_path):
    hit = cut_to[300][0]
    program = """if True:
        import dataclasses, json, sys, chunkwright as c
        hit, marks = c.Chunk.from_json(json.loads(sys.argv[1])), c.Marks("marks.jsonl")
        questions = c.SavedQuestions("questions.jsonl")
        print(flush=True), sys.stdin.read()
        for n in range(25):
            marks.mark(dataclasses.replace(hit, id=f"{sys.argv[2]}{n}"), sys.argv[2])
            questions.add(f"{sys.argv[2]} {n}", hit)
    """
    command = [sys.executable, "-c", program, json.dumps(hit.to_json())]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path}
    with (
        subprocess.Popen([*command, "good"], **pipes) as one,
        subprocess.Popen([*command, "bad"], **pipes) as two,
    ):
        one.stdout.readline(), two.stdout.readline()
        for writer in (one, two):
            writer.stdin.close()
    assert Marks(tmp_path / "marks.jsonl").tally() == {"good": 25, "bad": 25}
    assert len(read_questions(tmp_path / "questions.jsonl")) == 50
    mark = json.loads((tmp_path / "marks.jsonl").read_text("utf-8").partition("\n")[0])
    assert (mark["citation"], mark["text"]) == (cite(hit), hit.text)
