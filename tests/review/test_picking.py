from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from chunkwright import Library, UsageError, chunk, pick_chunks
from chunkwright.model.blocks import Box, Cell, Table
from tests.files import QUICK, write_text

WHOLE = "The harbour was dredged in May, and the ferry sailed again in June."
OPEN = "The harbour was dredged in May, and the ferry sailed again. Its captain then asked for the"
OPEN_CHINESE = "港口于五月完成疏浚，渡轮在六月恢复航行。船长随后向管理处提出了新的"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    [only], _ = chunk(
        write_text(tmp_path_factory.mktemp("plain") / "a.txt", WHOLE), tokenizer="chars", jobs=1
    )
    return only


def reasons(*chunks):
    placed = [replace(each, id=str(at), ordinal=at) for at, each in enumerate(chunks)]
    return [list(pick.reasons) for pick in pick_chunks(SimpleNamespace(sample=lambda *_, **__: placed), 99)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (OPEN, ["cut"]),
        (OPEN_CHINESE, ["cut"]),
        (f"tide tables that the office had promised him. {WHOLE}", ["cut"]),
        ("，但是管理处没有答复船长的申请。", ["cut"]),
        ("See 4", ["tiny"]),
        (WHOLE.replace("dredged", "dre\ufffdged"), ["garbled"]),
        (WHOLE.replace("ferry", "cafÃ© ferry"), ["garbled"]),
        (f"{WHOLE}<sup>12</sup>", []),
        (f"“{WHOLE}”", []),
        (f"\uf0b7 {WHOLE}", []),
        (f"{WHOLE}\n• A launch for the pilot, a barge for the silt, and a tug that can tow both of them", []),
        (f"a) {WHOLE.lower()}", []),
        ("Figure 2. The harbour after it was dredged, seen from the ferry on its first crossing in June", []),
        ("Minutes of the Harbour Board, the Pilots' Guild and the Ferry Company for the Second Quarter", []),
        ("（三）港口疏浚期间停航的渡轮，以及在此期间临时改靠其他码头的货船", []),
        ("图 3 港口疏浚前后的水深对比，以及渡轮恢复航行以后的主要航线", []),
        ("本法自公布之日起施行。", []),
    ],
)
def test_the_doubts_about_a_text(plain, text, expected):
    assert reasons(replace(plain, text=text)) == [expected]


def test_what_only_another_chunk_or_a_field_shows(plain):
    rest = replace(plain, text="申请，要求延长码头的开放时间。")
    assert reasons(rest) == [[]]
    assert reasons(replace(plain, text=OPEN_CHINESE), rest) == [["cut"], ["cut"]]
    assert reasons(plain, replace(plain, text=WHOLE.upper(), doc_id="other")) == [["duplicate"]] * 2
    assert reasons(replace(plain, ocr=0.6)) == [["low-confidence"]]
    assert reasons(replace(plain, ocr=0.95)) == [[]]


@pytest.mark.parametrize(
    ("last", "expected"),
    [("West|7|8", []), ("Offshore||", []), ("West|7 (2%)|8", []), ("West|7.5 8.5|", ["ragged"])],
)
def test_a_table_is_ragged_where_figures_have_left_their_cells(plain, last, expected):
    rows = ["Quay|May|June", "North|1|2", "South|3|4", "East|5|6", last]
    cells = [Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row.split("|"))]
    table = replace(plain, kind="table", table=Table(cells), boxes=(Box(1, 0, 0, 9, 9),))
    assert reasons(table) == [expected]


def test_no_reason_or_document_fills_the_list(tmp_path):
    write_text(tmp_path / "docs" / "bad.md", "".join(f"# Part {n}\n\n{n} {'�' * 60}\n\n" for n in range(30)))
    write_text(tmp_path / "docs" / "cut.txt", OPEN)
    write_text(tmp_path / "docs" / "tiny.txt", "See 4")
    write_text(tmp_path / "docs" / "whole.txt", WHOLE)
    for copy in range(9):
        write_text(tmp_path / "docs" / f"copy{copy}.txt", "Nothing on this page is advice to mariners.")
    with Library(tmp_path / "store.db") as library:
        library.ingest(tmp_path / "docs", max_tokens=100, **QUICK)
        picks = pick_chunks(library, 1000, suspicious=True, seed=0)
        assert Counter(pick.chunk.id for pick in picks) == Counter(each.id for each in library.sample(1000))
        assert picks[0].reasons[0] == "garbled"
        first = Counter(pick.reasons[0] for pick in picks[:8])
        assert (first["cut"], first["tiny"], first["duplicate"]) == (1, 1, 1)
        assert [pick.chunk for pick in pick_chunks(library, seed=3)] == library.sample(seed=3)
        with pytest.raises(UsageError):
            pick_chunks(library, 0, suspicious=True)
