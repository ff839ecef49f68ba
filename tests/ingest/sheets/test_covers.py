from io import BytesIO

import pytest
import xlsxwriter
from PIL import Image

from tests.ingest.sheets.reading import aside, read, tables

STOCK = [["Item", "Area", "Cost"], ["Tea", "North", "3"], ["Jam", "南区", "4"], ["Oil", "North", "5"]]
CELL = {"width": 64, "height": 20}


def image(sheet, cell, color, size=(64, 20), **options):
    Image.new("RGBA", size, color).save(png := BytesIO(), "PNG")
    sheet.insert_image(cell, "a.png", {"image_data": png, **options})


def chart(sheet):
    own = sheet.book.add_chart({"type": "bar"})
    own.add_series({"values": "=Data!$C$2:$C$4"})
    sheet.insert_chart("A1", own)


HIDING = {
    "box": lambda sheet: sheet.insert_textbox("B3", "", CELL | {"fill": {"color": "black"}}),
    "picture": lambda sheet: image(sheet, "B3", "black"),
    "wide column": lambda sheet: (sheet.set_column("A:B", 40), image(sheet, "B3", "black")),
}
HARMLESS = {
    "frame": lambda sheet: sheet.insert_textbox("B3", "", CELL | {"fill": {"none": True}}),
    "seal": lambda sheet: image(sheet, "B3", (255, 0, 0, 90)),
    "logo beside": lambda sheet: image(sheet, "D1", "black", (200, 200)),
    "logo in a cell's empty part": lambda sheet: (
        sheet.set_column("B:B", 40),
        image(sheet, "B1", "black", (150, 80), x_offset=100),
    ),
    "chart": chart,
}


def saved(path, draw):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        sheet.book = book
        for at, (item, area, cost) in enumerate(STOCK):
            sheet.write_row(at, 0, [item, area, int(cost) if at else cost])
        draw(sheet)
    return read(path)


@pytest.mark.parametrize("kind", HIDING)
def test_a_cell_under_an_opaque_shape_is_hidden_and_reported(tmp_path, kind):
    document = saved(tmp_path / "book.xlsx", HIDING[kind])
    assert (tables(document)[0][1][2], aside(document)) == (["Jam", "", "4"], {("hidden", "南区")})
    assert ["left out (B3)" in own.cause for own in document.unread] == [True]


@pytest.mark.parametrize("kind", HARMLESS)
def test_cells_that_show_stay(tmp_path, kind):
    document = saved(tmp_path / "book.xlsx", HARMLESS[kind])
    assert (tables(document)[0][1], aside(document), document.unread) == (STOCK, set(), ())


def test_text_that_runs_on_under_a_shape_is_hidden(tmp_path):
    note = "The code for the store room is 4417"
    document = saved(
        tmp_path / "book.xlsx", lambda sheet: (sheet.write("A9", note), image(sheet, "C9", "black"))
    )
    assert aside(document) == {("hidden", note)}


def test_a_text_box_under_a_shape_is_hidden(tmp_path):
    def draw(sheet):
        sheet.insert_textbox("F9", "heron")
        sheet.insert_textbox("F9", "", {"fill": {"color": "black"}})

    assert aside(saved(tmp_path / "book.xlsx", draw)) == {("hidden", "heron")}
