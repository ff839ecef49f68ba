"""Pages with no heading tags, as filings and pages saved from Word are."""

import pytest

from chunkwright.chunking.sections import split_sections
from tests.ingest.text.reading import read, texts

TEXT = "The ferry leaves the east pier on the hour, and waits there for the last train when the tide allows."
P = f"<p>{TEXT}</p>"


@pytest.fixture
def page(tmp_path):
    return lambda markup: read(tmp_path, "a.html", markup)


def paths(document):
    return [" > ".join(section.path) for section in split_sections(document.blocks, document.title)]


def table(*rows):
    cells = ("".join(cell if cell.startswith("<td") else f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def grid(document):
    cells = document.blocks[0].table.cells
    return [[cell.text for cell in cells if cell.row == row] for row in sorted({cell.row for cell in cells})]


@pytest.mark.parametrize(
    ("upper", "lower"),
    [
        ('<p style="font-weight:700;font-size:14pt">{}</p>', '<p style="font-weight:bold">{}</p>'),
        ('<p style="font:bold 150% Arial">{}</p>', "<p><strong>{}</strong></p>"),
        ('<p class="big">{}</p>', '<p><font size="+1">{}</font></p>'),
    ],
)
def test_type_ranks_the_headings(page, upper, lower):
    lines = (
        upper.format("Routes"),
        lower.format("Winter"),
        P,
        lower.format("Summer"),
        P,
        upper.format("Fares"),
        P,
    )
    document = page("<style>.big {font-size: 2em}</style>" + "".join(lines))
    assert paths(document) == ["Routes > Winter", "Routes > Summer", "Fares"]


def test_a_weight_that_is_set_back_is_not_bold(page):
    line = '<p><b style="font-weight:normal">{}</b></p>'
    assert paths(page(line.format("Routes") + P + line.format("Fares") + P)) == [""]


@pytest.mark.parametrize("widths", [[], [("", "")]])
def test_a_row_with_an_item_and_its_title_is_a_heading(page, widths):
    items = [table(*widths, row) + P for row in (("Item&nbsp;1.", "Fleet"), ("Item 1A.", "Hazards"))]
    assert paths(page("<p><b>PART I</b></p>" + "".join(items))) == [
        "PART I > Item 1. Fleet",
        "PART I > Item 1A. Hazards",
    ]


def test_a_statement_is_named_by_all_its_centred_lines(page):
    markup = "".join(f"<center><b>{name}<br>Year to March</b></center>{P}" for name in ("Income", "Cash"))
    assert paths(page(P + markup)) == ["", "Income Year to March", "Cash Year to March"]


def test_bold_openings_are_run_in_headings(page):
    markup = "".join(f"<p><b>{name}.</b> {TEXT} {TEXT}</p>" for name in ("Leases", "Fuel"))
    assert paths(page(markup)) == ["Leases", "Fuel"]


def test_bold_links_and_bold_lines_beside_real_headings_head_nothing(page):
    assert paths(page(f"{P}<p><b><a href=#a>Top</a></b></p>{P}<p><a href=#b><b>More</b></a></p>{P}")) == [""]
    markup = f"<h2>Routes</h2>{P}<p><b>Read next</b></p>{P}<h2>Fares</h2><p><b>Most read</b></p>{P}"
    assert paths(page(markup)) == ["Routes", "Fares"]


def test_a_heading_in_an_aside_ends_with_it(page):
    document = page(
        f"<article><h2>Routes</h2>{P}<aside><h2>Tides</h2>{P}</aside>{P}<h2>Fares</h2>{P}</article>"
    )
    assert paths(document) == ["Routes", "Routes > Tides", "Routes", "Fares"]


def test_signs_in_cells_of_their_own_join_their_amounts(page):
    markup = table(
        ("", "", "<td colspan=2>2031</td>", ""),
        ("Fares", "", "$", "830", ""),
        ("Repairs", "", "$", "(46", ")"),
        ("Margin", "", "<td colspan=2>(2.5</td>", ")%"),
    )
    assert grid(page(markup)) == [["", "2031"], ["Fares", "$830"], ["Repairs", "$(46)"], ["Margin", "(2.5)%"]]


def test_a_named_column_of_units_stays(page):
    rows = [["Measure", "Value", "Unit"], ["Load", "80", "%"], ["Draught", "3", "m"]]
    assert grid(page(table(*rows))) == rows


def test_a_bullet_in_a_layout_cell_stays_with_its_text(page):
    assert texts(page(table(("•", TEXT)))) == [f"• {TEXT}"]


def test_small_code_in_paragraphs_does_not_make_plain_lines_large(page):
    coded = f'<p>{TEXT} <code style="font-size:80%">pier</code></p>'
    assert paths(page(f"{coded}<p>See the timetable</p>{coded}<p>Ask the crew</p>{coded}")) == [""]


def test_a_heading_that_recurs_is_no_contents_list(page):
    assert paths(page(f"<p>Contents</p><h2>Fares</h2>{P}<p>Fares</p><h2>Routes</h2>{P}"))[1] == "Fares"


def test_a_statements_period_goes_to_its_table_and_its_name_heads_it(page):
    period, rows = "Year ended March 31, 2031", table(("Item", "Sum"), ("Fares", "830"))
    document = page(
        P + "".join(f"<center><b>{name}<br>{period}</b></center>{rows}" for name in ("Income", "Cash"))
    )
    assert paths(document) == ["", "Income", "Cash"]
    assert document.blocks[-1].text == period
