"""Boosts and audiences."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from chunkwright import Boost, Library, Ranking
from chunkwright.app.cli import program
from chunkwright.search.boosts import boosted
from chunkwright.store.protocol import ScoredChunk
from tests.files import QUICK, write_text
from tests.servers.embeddings import embedding_server
from tests.store.samples import document

CONFIG = """
[[ranking.audiences.student]]
folder = "students"
weight = 4

[[ranking.audiences.staff]]
meta = { department = "personnel" }
weight = 4
"""


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)))


def test_two_audiences_get_different_first_hits_and_nobody_else_a_change(store_location, tmp_path):
    def files(mode, *flags):
        result = run("search", "请假 leave", "--mode", mode, "--json", "-k", 9, *common, *flags)
        return [(hit["file"], hit["score"]) for hit in map(json.loads, result.stdout.splitlines())]

    top, config = tmp_path / "docs", write_text(tmp_path / "config.toml", CONFIG)
    write_text(top / "rules.txt", "请假 leave：请假须知。")
    write_text(top / "students" / "a.txt", "学生请假须经辅导员批准。Ask your tutor for leave.")
    write_text(top / "students-old" / "c.txt", "学生请假的旧规定，现已废止。An older rule on leave.")
    write_text(top / "b.txt", "教职工请假须经人事处批准。Ask the personnel office for leave.")
    write_text(top / "b.txt.meta.json", '{"department": "personnel"}')
    with embedding_server() as server, Library(store_location, model=server.model) as library:
        library.ingest(top, tokenizer="chars")
        common = ["--store", store_location, "--model", server.model]
        for mode in ("keyword", "hybrid"):
            plain = files(mode)
            assert plain[0][0] == "rules.txt" and files(mode, "--config", config) == plain
            for audience, first in (("student", "students/a.txt"), ("staff", "b.txt")):
                ranked = files(mode, "--config", config, "--audience", audience)
                assert ranked[0][0] == first
                assert {file for file, _ in ranked} == {file for file, _ in plain}


def test_a_boost_reaches_past_the_usual_candidates_and_pages_stay_whole(tmp_path):
    for number in range(150):
        write_text(
            tmp_path / "docs" / f"{number}" / "notice.txt", f"Exam {number}. " + "Later. " * (number == 7)
        )
    ranking = Ranking([Boost(2, folder="7/")])
    with Library(tmp_path / "store.db", ranking=ranking) as library:
        library.ingest(tmp_path / "docs", **QUICK)
        first = library.search("exam", k=80)
        files = [hit.chunk.file for hit in first + library.search("exam", k=80, cursor=first.cursor)]
    assert files[0] == "7/notice.txt" and len(files) == len(set(files)) == 150


@pytest.mark.parametrize(
    ("condition", "met"),
    [
        ({"site": "Example.edu"}, True),
        ({"site": "ample.edu"}, False),
        ({"folder": "/通知"}, True),
        ({"folder": "https://jwc.example.edu/通知/"}, True),
        ({"folder": "/通"}, False),
        ({"found_in": "title"}, True),
        ({"found_in": "text"}, False),
        ({"meta": {"public": 1}}, False),
        ({"author": "教务处", "type": ".HTM", "meta": {"public": True}}, True),
        ({"author": "教务处", "source": "other"}, False),
    ],
)
def test_a_hit_must_meet_all_of_a_boosts_conditions(condition, met):
    url = "https://jwc.example.edu/%E9%80%9A%E7%9F%A5/1.htm"
    fields = {"title": "考试安排", "text": "试用期", "author": "教务处", "meta": {"public": True}}
    chunk = replace(document("a.pdf", ["A"])[1][0], file=url, file_type="html", **fields)
    found = boosted(
        [ScoredChunk(chunk, score, False, True) for score in (0.5, -0.5)], [Boost(2, **condition)], "考试"
    )
    assert [each.score for each in found] == ([1, -0.25] if met else [0.5, -0.5])


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[ranking.boosts]\nweight = 2", "two brackets"),
        ("[[ranking.boosts]]\nweight = 2\nsites = 'a'", "no key 'sites'"),
        ("[[ranking.boosts]]\nsite = 'a'", "weight must be"),
        ("[[ranking.boosts]]\nweight = 2", "needs a condition"),
        ("[[ranking.boosts]]\nweight = 2\nsite = 'https://a/'", "write folder"),
        (f"audience = 'studnet'\n{CONFIG}", "Those configured: student, staff"),
    ],
)
def test_a_slip_in_the_ranking_is_named(config, cause, tmp_path):
    with Library(tmp_path / "store.db") as library:
        library.ingest(tmp_path, **QUICK)
    result = run(
        "search", "a", "--store", tmp_path / "store.db", "--config", write_text(tmp_path / "c.toml", config)
    )
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("fields", "condition", "is_met"),
    [
        ({"author": "Ann  Lee"}, {"author": " ann lee"}, True),
        ({"author": "Ann Lee"}, {"author": "Ann"}, False),
        ({"file": "http://news.example.edu/a"}, {"site": "Example.edu"}, True),
        ({"file": "http://10.0.2.7/a"}, {"site": "10.0.2.7"}, True),
        ({"file": "http://10.0.2.7/a"}, {"site": "2.7"}, False),
    ],
)
def test_a_boost_matches_a_site_or_an_author_as_a_filter_does(fields, condition, is_met):
    chunk = replace(document("a.pdf", ["word"])[1][0], **fields)
    [weighed] = boosted([ScoredChunk(chunk, 1.0, False, True)], [Boost(2, **condition)], "word")
    assert weighed.score == (2 if is_met else 1)
