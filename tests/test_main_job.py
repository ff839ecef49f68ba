"""PDF and Word files in, cited passages out, with the default model."""

import re
import shlex
from pathlib import Path

import pytest

from chunkwright import Library

ROOT = Path(__file__).parents[1]
ANSWERS = {
    "医疗费是多少": ("judgment.pdf", "| 医疗费 | 住院及门诊票据 | 48236.50 |"),
    "Why did the spillway cost more than planned?": ("report.pdf", "the rock beneath it was weaker"),
    "When must an invoice be paid?": ("contract.docx", "thirty (30) days"),
    "图书逾期怎么收费": ("regulation.docx", "每册每日收取违约金一角"),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("main") / "store.db") as library:
        assert library.ingest(ROOT / "fixtures").ok
        yield library


def test_the_damages_table_is_found_with_its_page(store_location):
    with Library(store_location) as library:
        assert library.ingest(ROOT / "fixtures" / "judgment.pdf", jobs=1).ok
        hit = library.search("医疗费是多少")[0]
    assert (hit.chunk.kind, hit.chunk.pages) == ("table", (6,))
    assert "48236.50" in hit.chunk.text and "本页第" not in hit.chunk.text
    assert [box.page for box in hit.chunk.boxes][-1] == 6
    assert hit.citation.startswith("judgment.pdf") and hit.citation.endswith("p. 6")
    assert hit.why.keyword_rank and hit.why.vector_rank


def test_each_question_of_the_demo_is_answered_by_its_first_hit(library):
    questions = [
        shlex.split(line)[0] for line in re.findall(r"\$\(ASK\) (.+)", (ROOT / "Makefile").read_text())
    ]
    assert questions == list(ANSWERS)
    for question, (file, answer) in ANSWERS.items():
        [hit] = library.search(question, k=1)
        assert hit.chunk.file == file and answer in hit.chunk.text, question


def test_vectors_find_what_shares_no_word_with_the_question(library):
    assert library.search("水库", mode="keyword", files="report.pdf") == []
    assert library.search("干旱对水库的风险", mode="vector")[0].chunk.file == "report.pdf"
