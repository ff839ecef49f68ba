import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from chunkwright import QueryLog, StoreError
from chunkwright.app.cli import program
from tests.files import QUICK, write_text


@pytest.fixture
def log(library, tmp_path):
    text = "国家奖学金申请办法。奖学金评定细则。宿舍报修流程。Library hours for 2024-2025."
    library.ingest(write_text(tmp_path / "docs" / "a.txt", text), **QUICK)
    return QueryLog(tmp_path / "queries.db")


@pytest.fixture
def ask(library, log):
    def ask(query, times=1, audience=(), **filters):
        for _ in range(times):
            log.record(query, library.search(query, **filters), audience=audience)

    return ask


def sql(tmp_path, statement, *values):
    with closing(sqlite3.connect(tmp_path / "queries.db")) as db, db:
        return db.execute(statement, values).fetchall()


def test_popular_searches_are_by_audience_and_period(log, ask, tmp_path):
    ask("宿舍报修", 4, ["student", "physics"])
    sql(tmp_path, "UPDATE searches SET day = ?", str(date.today() - timedelta(7)))
    ask("Library  HOURS", 2, "staff")
    ask("library hours", 1)
    assert log.popular() == [("宿舍报修", 4), ("library hours", 3)]
    assert log.popular(days=7) == [("library hours", 3)]
    assert log.popular(audience="physics") == [("宿舍报修", 4)]
    assert log.popular(audience="staff") == []  # too few to show to others
    sql(tmp_path, "UPDATE searches SET day = '2001-01-01' WHERE query = '宿舍报修'")
    ask("library")
    assert "宿舍报修".encode() not in (tmp_path / "queries.db").read_bytes()


def test_a_query_is_unanswered_if_only_stray_characters_match(log, ask):
    ask("学生公寓", 2)
    ask("parking")
    ask("宿舍", types="pdf")
    assert log.unanswered() == [("学生公寓", 2), ("parking", 1)]


def test_queries_that_identify_a_person_are_not_kept(ask, tmp_path):
    for query in (
        "someone@example.com",
        "电话 138 0000 0000",
        "学号２０２３０００１",
        "2024-2025 hours",
        "2024-05-06",
    ):
        ask(query)
    assert sql(tmp_path, "SELECT query FROM searches") == [("2024-05-06",), ("2024-2025 hours",)]


def test_proposed_terms_are_whole_and_load_as_a_dictionary(library, ask, tmp_path):
    def proposed():
        flags = ["--query-log", f"{tmp_path}/queries.db", "--store", f"{tmp_path}/store.db"]
        return CliRunner().invoke(program, ["queries", "terms", *flags]).stdout

    for query in ("奖学金怎么申请", "国家奖学金", "奖学金评定", "奖学金的名额"):
        ask(query)
    ask("宿舍报修", 3)
    ask("宿舍门禁", 3)  # found by its first half, but in no document
    assert proposed() == "宿舍\n奖学金\n宿舍报修\n"
    library.ingest(tmp_path / "docs", dictionary=write_text(tmp_path / "terms.dic", proposed()), **QUICK)
    assert proposed() == ""


def test_another_file_is_never_taken_for_a_log(log, tmp_path):
    for path in (tmp_path / "store.db", tmp_path / "docs" / "a.txt"):
        with pytest.raises(StoreError):
            QueryLog(path)
