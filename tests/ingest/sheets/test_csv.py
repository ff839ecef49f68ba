import pytest

from chunkwright.model.errors import ReadError
from tests.ingest.sheets.reading import chunks_of, read, tables

ROWS = [["部門", "說明", "金額"], ["財務部", "本年度辦公費用", "1,5"], ["人事部", "員工教育訓練", "2,25"]]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return read(tmp_path / "data.csv")

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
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


def test_an_unclosed_quotation_names_its_row(saved):
    with pytest.raises(ReadError, match="row 2 is never closed"):
        saved('a,b\n1,"x\n2,y\n')


def test_empty_rows_part_tables_but_not_groups_of_rows(saved):
    document = saved("Item,Cost\nTea,3\n\nJam,4\nOil,5\nNote: in euros\n\nStaff\nName,Age\nAda,36\n")
    assert tables(document) == [
        ("", [["Item", "Cost"], ["Tea", "3"], ["Jam", "4"], ["Oil", "5"]]),
        ("Staff", [["Name", "Age"], ["Ada", "36"]]),
    ]
    assert [chunk.anchor for chunk in chunks_of(document)] == ["row 1–5", "row 6", "row 9–10"]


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
