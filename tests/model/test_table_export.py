import csv
import io
import shutil
import subprocess
import sys

import openpyxl
import pytest

import chunkwright
from chunkwright import Cell, Table
from tests.conftest import skipped_without_tools
from tests.files import write_text
from tests.servers.tools import MissingTool

FORMULAS = [
    *("=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", "\r=1+1", " =1+1", "\u200b=1+1", "-2+3e1", "-1\n+1"),
    *("＝1+1", "＋1+1", "－1+1", "＠SUM(1)", "\u3000=1+1", "+8613800000000", "-5万元"),
]
AMOUNTS = {"-1,234.50": -1234.5, "-7": -7, "-.5": -0.5, "-2.5E3": -2500, "12": 12}
SPANNING = Table(
    (
        *(
            Cell(0, 0, "地区", row_span=2),
            Cell(0, 1, "2024", column_span=2),
            Cell(1, 1, "Q1"),
            Cell(1, 2, "Q2"),
        ),
        *(Cell(2, 0, "华北", row_span=2), Cell(2, 1, "007"), Cell(2, 2, "110101199003070000")),
        Cell(3, 1, "closed", column_span=2),
    ),
    header_rows=2,
)
BODY = [["华北", "007", "110101199003070000"], ["华北", "closed", "closed"]]


def table_of(*rows, header_rows=1):
    cells = (Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row) if text)
    return Table(tuple(cells), header_rows)


def csv_rows(table):
    return list(csv.reader(io.StringIO(table.to_csv(), newline="")))


def test_spanning_headers_and_merged_cells():
    frame = SPANNING.to_pandas()
    assert list(frame.columns) == [("地区", ""), ("2024", "Q1"), ("2024", "Q2")]
    assert frame.to_numpy().tolist() == BODY and list(frame["2024"]["Q1"]) == ["007", "closed"]
    assert csv_rows(SPANNING) == [["地区", "2024 / Q1", "2024 / Q2"], *BODY]


@pytest.mark.parametrize(
    ("table", "names", "body"),
    [
        (table_of(["a", "b"], ["", "2"], header_rows=0), None, [["a", "b"], ["", "2"]]),
        (table_of(["a", "b"]), ["a", "b"], []),
        (table_of(["a", "a", "a (2)"], "123"), ["a", "a (3)", "a (2)"], [["1", "2", "3"]]),
        (table_of(["", "", "a"], "123"), ["", "(2)", "a"], [["1", "2", "3"]]),
        (table_of(["NA"], [""], ["null"]), ["NA"], [[""], ["null"]]),
        (Table(()), None, []),
    ],
)
def test_each_column_has_a_name_of_its_own_or_none_has(table, names, body):
    frame = table.to_pandas()
    assert (list(frame.columns), frame.to_numpy().tolist()) == (names or [*range(table.column_count)], body)
    assert csv_rows(table) == ([names, *body] if names else body)


def test_repeated_names_under_one_heading():
    table = table_of(["x", "x", "x / y"], ["y", "y", ""], "123", header_rows=2)
    assert list(table.to_pandas().columns) == [("x", "y"), ("x", "y (2)"), ("x / y", "")]
    assert csv_rows(table)[0] == ["x / y", "x / y (2)", "x / y (3)"]


def test_only_the_csv_is_defused():
    harmless = [*AMOUNTS, "-3.5%", "+3.5%", "-$5", "－5", "-", "--", "a=b", 'say "a;=1"']
    table = table_of(FORMULAS + harmless, FORMULAS + harmless)
    assert csv_rows(table) == [[f"'{text}" for text in FORMULAS] + harmless] * 2
    assert list(table.to_pandas().iloc[0]) == FORMULAS + harmless


@pytest.mark.slow
def test_calc_runs_no_cell_and_keeps_amounts_and_chinese(tmp_path):
    with skipped_without_tools():
        if not shutil.which("soffice"):
            raise MissingTool("LibreOffice is not installed")
    texts = ["营业收入，合计", "两\n行", "a;=1+1", "a\t=1+1"]
    table_of(["=2+2"], *zip([*texts, *AMOUNTS, *FORMULAS])).to_csv(tmp_path / "ours.csv")
    write_text(tmp_path / "plain.csv", "=1+1\n")
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    # As its dialog offers: commas, semicolons and tabs all part cells.
    command += ["--infilter=CSV:44/59/9,34,76,1,,1033", "--convert-to", "xlsx", "ours.csv", "plain.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert openpyxl.load_workbook(tmp_path / "plain.xlsx").active["A1"].data_type == "f"
    [cells] = openpyxl.load_workbook(tmp_path / "ours.xlsx").active.columns
    assert [cell.value for cell in cells[: -len(FORMULAS)]] == ["'=2+2", *texts, *AMOUNTS.values()]
    assert {cell.data_type for cell in cells[-len(FORMULAS) :]} == {"s"}


def test_each_part_of_a_table_has_the_header(tmp_path):
    rows = [[f"{number:03}", f"-{number}.50"] for number in range(40)]
    lines = ["| 编号 | Sum |", "| --- | --- |", *(f"| {' | '.join(row)} |" for row in rows)]
    document = chunkwright.read(write_text(tmp_path / "a.md", "\n".join(lines)))
    parts = [chunk.table for chunk in chunkwright.split(document, tokenizer="chars", max_tokens=100)]
    assert len(parts) > 2 and all(csv_rows(part)[0] == ["编号", "Sum"] for part in parts)
    assert [row for part in parts for row in part.to_pandas().to_numpy().tolist()] == rows
    assert csv_rows(document.tables[0])[1:] == rows


def test_a_file_has_the_mark_and_a_missing_extra_is_named(tmp_path, monkeypatch):
    assert SPANNING.to_csv(tmp_path / "a.csv").encode("utf-8-sig") == (tmp_path / "a.csv").read_bytes()
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"chunkwright\[pandas\]"):
        SPANNING.to_pandas()
