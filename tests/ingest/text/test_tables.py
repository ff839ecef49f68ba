import pytest

import chunkwright
from tests.ingest.text.reading import read, texts

ROWS = ["Branch,Loans,Fines due", "North Hall,1204,18.50", "Quay,87,", "Old Mill,310,7.25"]


def rows(table):
    return table.to_csv().replace('"', "").splitlines()


def around(table):
    return (
        f"The year ended well.  Here are the figures:\n{table}\nThey were checked twice, and signed by both."
    )


@pytest.mark.parametrize(
    "table",
    [
        "Branch      Loans  Fines due\nNorth Hall   1204      18.50\nQuay           87\n"
        "Old Mill      310       7.25",
        "    Branch Loans Fines due\nNorth Hall  1204     18.50\n      Quay    87\n"
        "  Old Mill   310      7.25",
        "Branch     Loans Fines due\n---------- ----- ---------\nNorth Hall 1204  18.50\nQuay       87\n"
        "Old Mill   310   7.25",
        "Branch      Loans  Fines due\n\nNorth Hall  1204   18.50\n\nQuay        87\n\n"
        "Old Mill    310    7.25",
        "Branch\tLoans\tFines due\nNorth Hall\t1204\t18.50\nQuay\t87\t\nOld Mill\t310\t7.25",
        "Branch\t\tLoans\tFines due\nNorth Hall\t1204\t18.50\nQuay\t\t87\nOld Mill\t310\t7.25",
        "|Branch|Loans|Fines due|\n|-|--|--|\n|North Hall|1204|18.50|\n|Quay|87| |\n|Old Mill|310|7.25|",
        "|Branch|Loans|Fines due|\n|-|--|--|\n|North Hall|1204|18.50|\n|Quay|87||\n|Old Mill|310|7.25|",
        "┌────────┬───────┬───────────┐\n│ Branch │ Loans │ Fines due │\n├────────┼───────┼───────────┤\n"
        "│ North  │ 1204  │ 18.50     │\n│ Hall   │       │           │\n├────────┼───────┼───────────┤\n"
        "│ Quay   │ 87    │           │\n├────────┼───────┼───────────┤\n│ Old    │ 310   │ 7.25      │\n"
        "│ Mill   │       │           │\n└────────┴───────┴───────────┘",
    ],
)  # fmt: skip
def test_columns_make_a_table(tmp_path, table):
    document = read(tmp_path, "a.txt", around(table))
    assert [block.table and rows(block.table) for block in document.blocks] == [None, ROWS, None]


def test_a_han_character_takes_two_columns(tmp_path):
    table = "分馆名称    借出  罚款\n北馆              18.50\n河滨路分馆  87\n老磨坊      310   7.25"
    [found] = read(tmp_path, "a.txt", table).tables
    assert rows(found) == ["分馆名称,借出,罚款", "北馆,,18.50", "河滨路分馆,87,", "老磨坊,310,7.25"]


def test_a_heading_stands_over_its_columns(tmp_path):
    table = (
        "            Loans of books    Fines in euros\nBranch      2023      2024    2023      2024\n"
        "Town:\nNorth        120       140      18        19\nQuay          87        90       7         5"
    )
    [found] = read(tmp_path, "a.txt", table).tables
    assert found.to_pandas().columns[2] == ("Loans of books", "2024")
    assert rows(found)[1:3] == ["Town:,,,,", "North,120,140,18,19"]


def test_a_later_chunk_keeps_the_header_and_cites_its_lines(tmp_path):
    rows = "".join(f"Branch {number:<6}{number * 7:>5}\n" for number in range(2, 201))
    (tmp_path / "a.txt").write_text(f"Name         Loans\n{rows}")
    chunks, _ = chunkwright.chunk(tmp_path, tokenizer="chars", jobs=1)
    assert len(chunks) > 1
    assert all("Loans" in chunk.text for chunk in chunks)
    assert chunks[-1].anchor.endswith("–200")


@pytest.mark.parametrize(
    "content",
    [
        "It rained.  We stayed in.\nIt snowed.  We went out.\nIt thawed.  We came home.",
        "width   = 80\nheight  = 24\ndepth   = 3",
        "#define WIDTH    LIMIT\n#define HEIGHT   24\n#define DEPTH    3",
        "2024-03-05 10:00  INFO   started\n2024-03-05 10:01  WARN   slow\n2024-03-05 10:02  INFO   done",
        "INFO   Desk    Opened\nWARN   Door    Stuck\nINFO   Desk    Closed",
        "春水绕城流　晚风过小楼\n灯前人未睡　月下一孤舟\n远客思归日　长河入早秋",
        "山之高　水之长　风之清\n云之白　月之明　星之稀\n花之香　草之绿　鸟之鸣",
        "The tide went out    and the boats lay still\nThe gulls came in    and the nets were dry\n"
        "The night came on    and the lamps were lit",
        "-  Books\n-  Films\n-  Maps",
        "README | 82\n--------\nNEWS   | 12\nTODO   | 3",
        "Author:    Ann Lee\nPages:     310\nEdition:   2",
        "Apples     3\nPears      4\n------------\nTotal      7",
    ],
)
def test_what_only_lines_up_is_no_table(tmp_path, content):
    document = read(tmp_path, "a.txt", content)
    assert not document.tables
    assert texts(document)


def test_a_message_has_tables_too(tmp_path):
    body = "Branch   Loans\nNorth    1204\nQuay     87"
    [found] = read(tmp_path, "a.eml", f"From: a@a.test\nTo: b@a.test\nSubject: Loans\n\n{body}").tables
    assert rows(found) == ["Branch,Loans", "North,1204", "Quay,87"]


def test_a_full_row_after_a_sparse_one_stays_in_the_table(tmp_path):
    table = (
        "   Branch     Town    State\n     Quay     Oslo\nOld Mills New York half due\n"
        "     Hall     Rome     paid"
    )
    [found] = read(tmp_path, "a.txt", table).tables
    assert rows(found)[2:] == ["Old Mills,New York,half due", "Hall,Rome,paid"]
