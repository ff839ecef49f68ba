import pytest

from chunkwright.ingest.sheets.regions import find_regions
from chunkwright.ingest.sheets.rows import SheetRow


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
