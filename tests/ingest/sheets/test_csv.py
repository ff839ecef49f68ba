import csv
from io import StringIO
from random import Random

import pytest

from chunkwright.ingest import read_document
from chunkwright.model.options import ReadOptions
from tests.ingest.sheets.reading import chunks_of, read, tables

ROWS = [["部門", "說明", "金額"], ["財務部", "本年度辦公費用", "1,5"], ["人事部", "員工教育訓練", "2,25"]]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return read(tmp_path / "data.csv")

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "big5"])
@pytest.mark.parametrize(("separator", "end"), [(";", "\r\n"), ("\t", "\r"), ("|", "\r\r\n")])
def test_encodings_separators_and_line_ends(saved, encoding, separator, end):
    text = end.join(["費用表, 2024", "", *map(separator.join, ROWS)])
    assert tables(saved(text, encoding)) == [("費用表, 2024", ROWS)]


def test_a_declared_separator_is_obeyed_and_is_no_row(saved):
    document = saved("sep=^\na,b^c\n1,2^3\n")
    assert tables(document) == [("", [["a,b", "c"], ["1,2", "3"]])]
    assert document.blocks[0].anchor == "row 1–2"


def test_quoted_fields(saved):
    document = saved('code,note\r\n="007","one\r\ntwo, ""three"""\r\n')
    assert tables(document) == [("", [["code", "note"], ["007", 'one\ntwo, "three"']])]


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "parts",
    [
        ['"Glass', "Tin", "Lead"],
        ['"Glass', "Tin", 'Rod 2"'],
        ['"Glass', 'Rod 2"', "Tin"],
        ['"Glass', 'Rod 2" wide', '"Best" tin'],
        ['"', "Tin", '"'],
    ],
)
def test_a_stray_quotation_mark_stays_in_its_cell(saved, separator, parts):
    numbered = [["no", "part"], *([str(number), part] for number, part in enumerate(parts, 1))]
    for rows in (numbered, [row[::-1] for row in numbered]):
        assert tables(saved("\n".join(map(separator.join, rows)))) == [("", rows)]


@pytest.mark.parametrize("separator", "\t,;")
def test_what_a_program_has_quoted_is_read_back(saved, separator):
    random = Random(3)
    cells = ["tea", 'a "b"', '"', "one\ntwo", "1 Mill Road, Leeds\nYorkshire, UK", "a;b", "x\n\ny", '2"\nrod']
    for _ in range(20):
        rows = [["no", "note"], *([str(number), random.choice(cells)] for number in range(5))]
        csv.writer(text := StringIO(), delimiter=separator).writerows(rows)
        assert tables(saved(text.getvalue())) == [("", rows)]


def test_a_very_long_cell_is_read_and_the_process_is_left_alone(tmp_path):
    limit, cell = csv.field_size_limit(), "word\n" * 40_000 + "end"
    (tmp_path / "a.csv").write_text(f'no,note\n1,"{cell}"\n2,x\n')
    assert tables(read_document(tmp_path / "a.csv", ReadOptions()))[0][1][1] == ["1", cell]
    assert csv.field_size_limit() == limit < len(cell)


def test_empty_rows_part_tables_but_not_groups_of_rows(saved):
    document = saved("Item,Cost\nTea,3\n\nJam,4\nOil,5\nNote: in euros\n\nStaff\nName,Age\nAda,36\n")
    assert tables(document) == [
        ("", [["Item", "Cost"], ["Tea", "3"], ["Jam", "4"], ["Oil", "5"]]),
        ("Staff", [["Name", "Age"], ["Ada", "36"]]),
    ]
    assert [chunk.anchor for chunk in chunks_of(document)] == ["row 1–6", "row 9–10"]


def test_data_does_not_pose_as_a_header(saved):
    assert saved("Tea,3\nJam,4\n").blocks[0].table.header_rows == 0
    assert saved("Item,2023,2024\nJam,4,5\n").blocks[0].table.header_rows == 1


@pytest.mark.parametrize(
    ("top", "header_rows"),
    [(",Costs,\nItem,Net,Tax", 2), ("Item,Net,Tax\n,(kg),%", 2), (",Net,Tax\nTea,n/a,n/a", 1)],
)
def test_a_second_header_row_needs_no_merge(saved, top, header_rows):
    assert saved(f"{top}\nJam,4,5\n").blocks[0].table.header_rows == header_rows


def test_one_column_is_lines(saved):
    lines = ["Open the valve", "Wait; then close it", "Sign the log", "Leave"]
    assert [block.text for block in saved("\n".join(lines)).blocks] == lines


def test_a_no_break_space_is_a_space(saved):
    assert tables(saved("no,note\n1,paid\xa0late\n")) == [("", [["no", "note"], ["1", "paid late"]])]
