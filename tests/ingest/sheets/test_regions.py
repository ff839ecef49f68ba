import openpyxl
import pytest
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table

from chunkwright.ingest.sheets.regions import find_regions
from chunkwright.ingest.sheets.rows import SheetRow
from tests.ingest.sheets.reading import read, tables


def shapes(*lines):
    """Each table's rows and header rows. A line that opens with * is bold, and with + follows a gap."""
    rows = [
        SheetRow.of(
            number,
            {column: text for column, text in enumerate(line.lstrip("*+").split("|"), 1) if text},
            bold="*" in line[:2],
            after_gap="+" in line[:2],
        )
        for number, line in enumerate(lines, 1)
    ]
    return [(len(region.rows), region.header_rows) for region in find_regions(rows, {})]


@pytest.mark.parametrize("none", ["—", "-", "n/a", "不适用"])
def test_figures_after_a_spacer_column_stay_with_their_labels(none):
    lines = "Yard|In|Out||In|Out", f"Elm|1|2||{none}|3", f"Oak|4|5||{none}|6", "Ash|7|8||9|1"
    assert shapes(*lines) == [(4, 1)]


@pytest.mark.parametrize(
    ("first", "second", "header_rows"),
    [
        ("Elm|—|2", "Oak|4|5", 0),
        ("Elm|—|—", "Oak|4|5", 0),
        ("*Total|12|14", "Oak|4|5", 0),
        ("*Elm|1,204|14", "Oak|4|5", 0),
        ("2024-03-01|Ann|paid", "2024-03-02|Bo|due", 0),
        ("*Size|10|20", "Oak|4|5", 1),
        ("Yard|2024-03-01|2024-03-02", "Oak|4|5", 1),
        ("Yard|1|Total", "Oak|4|5", 1),
    ],
)
def test_a_row_of_data_is_no_header(first, second, header_rows):
    assert shapes(first, second, second) == [(3, header_rows)]


def test_plain_rows_after_a_band_stay_under_the_bold_header():
    assert shapes("*Name|Room", "Ann|East", "+*Night shift", "Bo|West", "Cy|East") == [(5, 1)]


SALES = "Sales", "*Region|Q1|Q2", "North|10|12", "South|7|9"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("Product|Units|Price", "Bolt|3|0.5", "Nut|4|0.2"), [(3, 1), (3, 1)]),
        (("产品|数量|单价", "螺栓|3|0.5"), [(3, 1), (2, 1)]),
        (("*Yard|2023|2024", "Elm|3|5"), [(3, 1), (2, 1)]),
        (("*Yard|Herons|Cranes", "Elm|3|5"), [(3, 1), (2, 1)]),
        (("Birds", "*Yard|Herons|Cranes", "Elm|3|5"), [(3, 1), (2, 1)]),
        (("Yard|Keeper|Herons", "Elm|Ann|5", "Oak|Bo|6"), [(3, 1), (3, 1)]),
        (("*Yard|Herons", "Elm|5", "Oak|6"), [(3, 1), (3, 1)]),
        (("*Name|Room|Shift", "Ann|East|Day", "Bo|West|Night"), [(3, 1), (3, 1)]),
        (("Van|Miles|Serviced", "Red|3|2024-02-01", "Old|4|2024-03-01"), [(3, 1), (3, 1)]),
        (("Next year", "Region|Q1|Q2", "East|1|2"), [(3, 1), (2, 1)]),
        (("Region|Q1|Q2", "East|1|2"), [(5, 1)]),
        (("*Abroad|Q1|Q2", "East|1|2"), [(5, 1)]),
        (("*Abroad", "East|1|2", "*Subtotal|1|2", "West|3|4"), [(7, 1)]),
        (("East|pending|pending", "West|3|4"), [(5, 1)]),
        (("*East|n/a|—", "West|3|4"), [(5, 1)]),
        (("*East|TBD|unknown", "West|3|4"), [(5, 1)]),
        (("*Subtotal|2001|1987", "West|3|4"), [(5, 1)]),
        (("*Leverage|2.1x|1.8x", "West|3|4"), [(5, 1)]),
        (("Opened|2021|2022", "West|3|4"), [(5, 1)]),
        (("East|Out of stock|at cost", "West|3|4"), [(5, 1)]),
        (("华东|日期待定|按成本结算（含税）", "West|3|4"), [(5, 1)]),
        (("East|closed", "West|3", "Mid|4"), [(6, 1)]),
        (("East|closed|moved|ask Jo", "West|3|4", "Mid|4|5"), [(6, 1)]),
        (("East|closed|moved", "West|few|4", "Mid|4|5"), [(6, 1)]),
        (("Page 2", "*Region|Q1|Q2", "West|3|4"), [(6, 1)]),
        (("REGION|q1|q2", "West|3|4"), [(5, 1)]),
        (("Rating|AA|BBB", "West|3|4"), [(5, 1)]),
        (("East|1950|2010", "West|3|4"), [(5, 1)]),
        (("East|3|closed", "West|3|4"), [(5, 1)]),
    ],
)
def test_a_header_right_under_a_table_begins_another(lines, expected):
    assert shapes(*SALES, *lines) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("Yard|In|Yard|In", "Elm|1|Oak|2", "Ash|3|Fir|4"), [(3, 1), (3, 1)]),
        (("Yard|In|Bird|Eggs", *["Elm|1|Heron|2"] * 3, *["||Stork|1"] * 3), [(4, 1), (7, 1)]),
        (("Item|Qty|Unit|Sum", *["Nut|1|box|2"] * 3, "||Subtotal|6", "||VAT|1", "||Total|7"), [(7, 1)]),
        (("Team|Goals|Team|Goals", "Elm|1|Oak|2", "Oak|3|Fir|4"), [(3, 1)]),
        (("Name|Age|Name|Age|Since", "Ann|41|Bo|43|2001", "Cy|30|Di|34|2019"), [(3, 1)]),
        (("Yard|In|Bird|Eggs", "Elm|1|Heron|2", "Ash|3|Crane|4"), [(3, 1)]),
        (("Bill|Due|Paid by|Paid", "A|1|Ann|1", "B|3|Bo|3", "C|4", "D|5"), [(5, 1)]),
        (
            ("Yard|In|Bird|Eggs", "Elm|1|Heron|2", "||Ibis|1", "Ash|3|Crane|4", "||Stork|1", "||Ibis|2"),
            [(6, 1)],
        ),
    ],
)
def test_tables_that_touch_at_the_side_are_parted(lines, expected):
    assert shapes(*lines) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ("*Time|Talk", "9am|Tides", "10am|Winds", "*Noon|Lunch", "1pm|Ice", "2pm|Fog"),
        ("*No|Task|Hours", "1|Plan|3", "2|Draw|4", "*II|Build|estimate", "3|Cut|5", "4|Weld|6"),
        ("Results", "Team|Won|Lost", "North", "Elm|6|4", "South", "Ash|withdrew|void", "Fir|5|4"),
    ],
)
def test_a_band_or_a_bold_row_begins_no_table(lines):
    assert shapes(*lines) == [(6, 1)]


def test_titles_alone_part_plain_tables():
    assert shapes("Eggs", "Yard|In|Out", "Elm|1|2", "Birds", "Pond|Herons|Cranes", "Mill|3|5") == [
        (2, 1),
        (2, 1),
    ]


def test_a_first_band_is_no_caption():
    assert shapes("*Pumps", "+*Power", "Volts|230", "Phases|3", "*Size", "Height|2") == [(5, 0)]


def test_table_objects_and_a_header_s_fill_part_tables_of_words(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    lines = (
        "Name Room Bird Pond",
        "Ann East Heron Mill",
        "Bo West Crane Weir",
        "Tool Shed",
        "Axe Old",
        "Van Bay Key",
        "Red Top Lost",
        "Blue Low Kept",
    )
    for line in lines:
        sheet.append(line.split())
    for number, reference in enumerate(("A1:B3", "C1:D3", "A4:B5")):
        sheet.add_table(Table(displayName=f"T{number}", ref=reference))
    for cell in (*sheet[4][:2], *sheet[6][:3]):
        cell.font, cell.fill = Font(b=True), PatternFill("solid", fgColor="DDDDDD")
    book.save(tmp_path / "a.xlsx")
    assert [(rows[0], len(rows)) for _, rows in tables(read(tmp_path / "a.xlsx"))] == [
        (["Name", "Room"], 3), (["Bird", "Pond"], 3), (["Tool", "Shed"], 2), (["Van", "Bay", "Key"], 3)
    ]  # fmt: skip


def test_a_column_under_a_merged_cell_parts_nothing():
    cells = {1: "No", 2: "Inn", 4: "Room", 5: "Board"}
    assert len(list(find_regions([SheetRow.of(row, cells) for row in (1, 2, 3)], {(1, 2): (1, 3)}))) == 1


def test_a_header_s_tiers_stay_together_beside_another_table():
    lines = "Yard|In", "Elm|1", "Oak|2||No|Eggs", "||||Qty|Price", "|||7|1|2", "|||8|3|4"
    assert [rows for rows, _ in shapes(*lines)] == [3, 4]
