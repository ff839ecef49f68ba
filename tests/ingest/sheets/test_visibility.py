from io import BytesIO
from zipfile import ZipFile

import pytest
import xlsxwriter
from PIL import Image

from tests.ingest.sheets.reading import aside, read, rewrite, tables

STOCK = [["Item", "Area", "Cost"], ["Tea", "North", "3"], ["Jam", "South", "4"], ["Oil", "North", "5"]]
SHEET = "xl/worksheets/sheet1.xml"
HIDDEN = {"hidden": True}


@pytest.fixture
def book(tmp_path):
    book = xlsxwriter.Workbook(tmp_path / "book.xlsx")
    book.path = tmp_path / "book.xlsx"
    return book


@pytest.fixture
def sheet(book):
    sheet = book.add_worksheet("Data")
    for at, (item, area, cost) in enumerate(STOCK):
        sheet.write_row(at, 0, [item, area, int(cost) if at else cost])
    return sheet


def saved(book, changes=None):
    book.close()
    rewrite(book.path, changes or {})
    return read(book.path)


def hidden(document):
    return {(entry.anchor, entry.text) for entry in document.set_aside if entry.reason == "hidden"}


@pytest.mark.parametrize("kind", ["sheet", "condition", "table", "advanced"])
def test_rows_that_a_filter_hides_are_content(book, sheet, kind):
    sheet.set_row(2, options=HIDDEN)
    changes = {}
    if kind == "table":
        sheet.add_table("A1:C4", {"columns": [{"header": name} for name in STOCK[0]]})
        criteria = (
            '"><filterColumn colId="1"><filters><filter val="North"/></filters></filterColumn></autoFilter>'
        )
        changes = {"xl/tables/table1.xml": lambda xml: xml.replace('C4"/>', "C4" + criteria)}
    elif kind == "advanced":
        book.define_name("Data!_xlnm._FilterDatabase", "=Data!$A$1:$C$4")
        changes = {SHEET: lambda xml: xml.replace("<dimension", '<sheetPr filterMode="1"/><dimension')}
    else:
        sheet.autofilter("A1:C4")
        sheet.filter_column(*(("B", "x == North") if kind == "sheet" else ("C", "x != 4")))
    document = saved(book, changes)
    assert (tables(document), document.set_aside, document.hidden_cells) == ([("", STOCK)], (), False)


@pytest.mark.parametrize(("area", "ticked"), [("A1:C4", ""), ("A1:C2", "North"), ("A1:C4", "South")])
def test_a_row_that_the_filter_did_not_hide_stays_hidden(book, sheet, area, ticked):
    sheet.set_row(2, options=HIDDEN)
    sheet.autofilter(area)
    if ticked:
        sheet.filter_column_list("B", [ticked])
    document = saved(book)
    assert (hidden(document), document.hidden_cells) == ({("sheet Data, row 3", "Jam\tSouth\t4")}, True)


def test_collapsed_groups_are_content(book, sheet):
    for row in (1, 2):
        sheet.set_row(row, options={"level": row, "hidden": True})
    sheet.set_column("B:B", options={"level": 1, "hidden": True})
    assert tables(saved(book)) == [("", STOCK)]


def test_lines_hidden_within_an_open_group_stay_hidden(book, sheet):
    sheet.set_row(1, options={"level": 1})
    sheet.set_row(2, options={"level": 1, "hidden": True})
    sheet.set_column("B:B", options={"level": 1, "hidden": True})
    sheet.set_column("C:C", options={"level": 1})
    assert hidden(saved(book)) == {
        ("sheet Data, row 3", "Jam\tSouth\t4"),
        ("sheet Data, column B", "Area\nNorth\nNorth"),
    }


def test_nothing_of_a_hidden_sheet_is_in_an_anchor_a_cause_a_comment_or_furniture(book, sheet):
    sheet.set_column("B:B", options=HIDDEN)
    sheet.write_comment("B2", "Moving soon")
    for name in ("Layoffs", "Layoffs too"):
        private = book.add_worksheet(name)
        private.write("A1", "Ann")
        private.write_comment("A1", "First")
        private.set_header("Plan B")
        private.hide()
    document = saved(book, {"xl/worksheets/sheet3.xml": lambda xml: None})
    assert {entry.reason for entry in document.set_aside} == {"hidden"}
    assert ("sheet 2", "Ann") in hidden(document)
    assert [entry.cause for entry in document.unread] == ["sheet 3 is missing or damaged"]
    assert "Layoffs" not in repr(document)


@pytest.mark.parametrize("shows_hidden", [False, True])
def test_a_chart_gives_only_the_points_that_it_draws(book, shows_hidden):
    front, data = book.add_worksheet("Front"), book.add_worksheet("My data")
    data.write_column("A1", ["Tea", "Jam"])
    data.write_column("B1", [3, 4])
    data.set_row(1, options=HIDDEN)
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"categories": "='My data'!$A$1:$A$2", "values": "='My data'!$B$1:$B$2"})
    if shows_hidden:
        chart.show_hidden_data()
    front.insert_chart("A1", chart)
    assert tables(saved(book))[0][1] == [["Tea", "3"], ["Jam", "4"]][: 1 + shows_hidden]


@pytest.mark.parametrize(
    ("looks", "is_hidden"),
    [
        ({"font_color": "white"}, True),
        ({"bg_color": "black"}, True),
        ({"font_color": "#C00000", "bg_color": "#C00000"}, True),
        ({"font_color": "white", "bg_color": "navy"}, False),
        ({"font_color": "#D9D9D9"}, False),
        ({"font_color": "white", "pattern": 2}, False),
        ({"font_color": "white", "num_format": "[Red]0"}, False),
    ],
)
def test_a_cell_in_the_colour_of_its_fill_is_hidden(book, sheet, looks, is_hidden):
    sheet.write("C3", 4, book.add_format(looks))
    document = saved(book)
    assert tables(document)[0][1][2][2] == ("" if is_hidden else "4")
    assert (aside(document), document.hidden_cells) == ({("hidden", "4")} if is_hidden else set(), False)


def test_white_words_in_a_cell_are_hidden(book, sheet):
    sheet.write_rich_string("A2", "Green", book.add_format({"font_color": "white"}), " stale ", "tea")
    document = saved(book)
    assert (tables(document)[0][1][1][0], aside(document)) == ("Green tea", {("hidden", "stale")})


@pytest.mark.parametrize("painter", ["table", "rule"])
def test_white_text_stays_where_a_table_style_or_a_rule_may_fill_its_cell(book, sheet, painter):
    if painter == "table":
        sheet.add_table("A1:C4", {"columns": [{"header": name} for name in STOCK[0]]})
    else:
        sheet.conditional_format(
            "A1:C1", {"type": "no_blanks", "format": book.add_format({"bg_color": "navy"})}
        )
    sheet.write_row("A1", STOCK[0], book.add_format({"font_color": "white"}))
    assert tables(saved(book)) == [("", STOCK)]


def test_pictures_in_cells_are_placeholders(book, sheet):
    Image.new("RGB", (9, 9), "red").save(png := BytesIO(), "PNG")
    sheet.embed_image("D2", "tin.png", {"image_data": png, "description": "A tin"})
    sheet.write_formula("D3", '=_xlfn.DISPIMG("ID_7",1)', value='=DISPIMG("ID_7",1)')
    document = saved(book)
    pictures = [block for block in document.blocks if block.kind == "image"]
    assert tables(document) == [("", STOCK)]
    assert [(own.text, own.anchor) for own in pictures] == [
        ("A tin", "sheet Data, row 2"),
        ("", "sheet Data, row 3"),
    ]
    with ZipFile(book.path) as archive:
        assert archive.read(pictures[0].image_part) == png.getvalue()


def test_a_text_box_within_hidden_rows_is_hidden(book, sheet):
    sheet.insert_textbox("E3", "Sold out", {"height": 10, "object_position": 4})
    sheet.set_row(2, options=HIDDEN)
    assert ("hidden", "Sold out") in aside(saved(book))


@pytest.mark.parametrize(
    ("condition", "look", "gone"),
    [
        ({"criteria": "==", "value": 4}, {"font_color": "white"}, {"4"}),
        ({"criteria": "==", "value": '"south"'}, {"bg_color": "black"}, {"South"}),
        ({"criteria": "between", "minimum": 3.5, "maximum": 4.5}, {"num_format": ";;;"}, {"4"}),
        ({"criteria": "==", "value": 4}, {"font_color": "white", "bg_color": "red"}, set()),
        ({"criteria": "==", "value": "$C$1"}, {"font_color": "white"}, set()),
    ],
)
def test_a_cell_that_a_plain_condition_blanks_is_hidden(book, sheet, condition, look, gone):
    sheet.conditional_format("A2:C4", {"type": "cell", "format": book.add_format(look), **condition})
    assert {text for _, text in hidden(saved(book))} == gone


@pytest.mark.parametrize("look", [{"font_color": "white"}, {"bg_color": "black"}, {"num_format": ";;;"}])
@pytest.mark.parametrize(
    ("formula", "gone", "is_partial"),
    [
        ('$B2="south"', {"4"}, False),
        ("AND(C2>3,MOD(ROW(),2)=0)", {"5"}, False),
        ('$A$1<>""', {"3", "4", "5", "0"}, False),
        ("SUM($C$2:C2)>7", {"5", "0"}, False),
        ("ISERROR(1/C2)", {"0"}, False),
        ("ISERROR(VLOOKUP(A2,Other!A:B,2,0))", {"0"}, False),
        ("Other!$A$1=0", {"3", "4", "5", "0"}, True),
    ],
)
def test_a_cell_that_a_formula_blanks_is_hidden(book, sheet, formula, look, gone, is_partial):
    sheet.write_row("A5", ["Rye", "North", 0])
    sheet.conditional_format(
        "C2:C5", {"type": "formula", "criteria": formula, "format": book.add_format(look)}
    )
    document = saved(book)
    assert {line for _, text in hidden(document) for line in text.split()} == gone
    assert ["conditional format may blank" in own.cause for own in document.unread] == [True] * is_partial


def test_the_first_rule_that_holds_decides_a_cells_color(book, sheet):
    for formula, color in (("C2>3", "red"), ("TRUE", "white")):
        look = book.add_format({"font_color": color})
        sheet.conditional_format("C2:C4", {"type": "formula", "criteria": formula, "format": look})
    assert {text for _, text in hidden(saved(book))} == {"3"}


def test_white_text_in_the_body_of_a_pale_table_is_hidden(book, sheet):
    sheet.add_table("A1:C4", {"columns": [{"header": name} for name in STOCK[0]]})
    sheet.write("B3", "South", book.add_format({"font_color": "white"}))
    assert {text for _, text in hidden(saved(book))} == {"South"}
