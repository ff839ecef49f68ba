import pickle
import re
from datetime import date

import pytest
import xlsxwriter
from PIL import Image

import chunkwright
from chunkwright.ingest.sheets import blocks
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import ReadError
from tests.ingest.sheets.reading import aside, chunks_of, grid, read, rewrite, tables, with_entity

SHEET = "xl/worksheets/sheet1.xml"
COSTS = [["Item", "Cost"], ["Tea", "3"], ["Jam", "4"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def sheet_of(book, rows=COSTS, name="Data"):
    sheet = book.add_worksheet(name)
    for number, row in enumerate(rows):
        sheet.write_row(number, 0, row)
    return sheet


def test_titles_merged_headers_and_notes(path):
    with xlsxwriter.Workbook(path) as book:
        rows = [
            [],
            ["编制单位：示例", None, "单位：万元"],
            [],
            [None, "上半年", "下半年"],
            ["华东", 1, 2],
            ["注：未经审计"],
        ]
        sheet = sheet_of(book, rows, "收入")
        for cells, text in {"A1:C1": "收入表", "A3:A4": "地区", "B3:C3": "收入"}.items():
            sheet.merge_range(cells, text)
    [table] = chunks_of(read(path))
    assert table.text.startswith("收入表\n编制单位：示例 单位：万元\n")
    assert '<th rowspan="2">地区</th><th colspan="2">收入</th>' in table.text
    assert (table.table.header_rows, table.section, table.anchor) == (2, ("收入",), "sheet 收入, row 3–6")
    assert table.text.endswith("</table>\n\n注：未经审计")


def test_tables_side_by_side_but_not_at_a_spacer_column(path):
    with xlsxwriter.Workbook(path) as book:
        sheet_of(book, [["Item", "Cost", None, "Name", "Age"], ["Tea", 3, None, "Ada", 36], ["Jam", 4]])
        sheet_of(book, [["Item", "Q1", None, "Q2", "Q3"], ["Tea", 1, None, 2, 3]], "Spaced")
    assert [rows for _, rows in tables(read(path))] == [
        COSTS,
        [["Name", "Age"], ["Ada", "36"]],
        [["Item", "Q1", "Q2", "Q3"], ["Tea", "1", "2", "3"]],
    ]


@pytest.mark.parametrize("date_1904", [False, True])
def test_values_are_as_shown(path, date_1904):
    with xlsxwriter.Workbook(path, {"date_1904": date_1904}) as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        sheet.write("A1", date(2024, 3, 5), book.add_format({"num_format": 31}))
        sheet.write_formula("B1", "=3/40", book.add_format({"num_format": "0.0%"}), 0.075)
        sheet.write("C1", True)
        sheet.write("D1", 90, struck)
        sheet.write_rich_string("E1", "pay in ", struck, "30", " 60 days")
    document = read(path)
    shown = ["2024年3月5日", "7.5%", "TRUE", "<del>90</del>", "pay in <del>30</del> 60 days"]
    assert (tables(document), document.unread) == ([("", [shown])], ())


@pytest.mark.parametrize("stored", ["<v>0</v>", "<v/>", ""])
def test_a_formula_with_no_result_makes_the_file_partial(path, tmp_path, stored):
    with xlsxwriter.Workbook(path) as book:
        sheet_of(book, [*COSTS, ["Total", "=B2+B3"]])
    rewrite(path, {SHEET: lambda xml: xml.replace("</f><v>0</v>", f"</f>{stored}")})
    (outcome,) = chunkwright.convert(path, out=tmp_path / "out", jobs=1).outcomes
    assert outcome.status == "partial"
    assert "sheet Data has formulas with no saved result (B4)" in outcome.cause
    assert "| Total | =B2+B3 |" in (tmp_path / "out" / "book.md").read_text()


def test_what_is_out_of_view_is_set_aside(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = sheet_of(book, [["Item", "Margin", "Cost"], ["Tea", 9, 3], ["Old", 8, 7], ["Jam", None, 4]])
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column("B:B", options={"hidden": True})
        sheet.write("D2", 77, book.add_format({"num_format": ";;;"}))
        sheet.write_comment("A2", "Check this")
        sheet.set_footer("&LInternal&R&P")
        sheet_of(book, [["Salaries"]], "Private").hide()
    document = read(path)
    assert [block.text for block in document.blocks] == ["Data", ""]
    assert tables(document) == [("", COSTS)]
    hidden = {("hidden", text) for text in ("Margin\n9", "Old\t8\t7", "77", "Salaries")}
    assert aside(document) == hidden | {("comment", "Check this"), ("footer", "Internal")}


def test_a_merged_label_shows_though_its_first_row_is_hidden(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = sheet_of(book, [["Area", "Cost"], [None, 3], [None, 4]])
        sheet.merge_range("A2:A3", "North")
        sheet.set_row(1, options={"hidden": True})
    assert tables(read(path)) == [("", [["Area", "Cost"], ["North", "4"]])]


def test_text_boxes_pictures_and_charts(path, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "dot.png")
    with xlsxwriter.Workbook(path) as book:
        sheet, chart = sheet_of(book, [["Tea", 3]]), book.add_chart({"type": "bar"})
        chart.add_series({"name": "Cost", "categories": "=Data!$A$1:$A$1", "values": "=Data!$B$1:$B$1"})
        sheet.insert_chart("D20", chart)
        sheet.insert_image("D9", tmp_path / "dot.png", {"description": "A dot"})
        sheet.insert_textbox("D5", "Prices include tax")
    box, picture, chart = read(path).blocks[2:]
    assert (box.text, box.anchor) == ("Prices include tax", "sheet Data, row 5")
    assert (picture.image, picture.text, picture.image_part) == ("image/1", "A dot", "xl/media/image1.png")
    assert grid(chart.table) == [["", "Cost"], ["Tea", "3"]]


@pytest.mark.parametrize("most_cells", [30, blocks.MOST_CELLS])
def test_each_chunk_of_a_long_table_cites_its_own_rows(path, monkeypatch, most_cells):
    monkeypatch.setattr(blocks, "MOST_CELLS", most_cells)
    with xlsxwriter.Workbook(path) as book:
        sheet = sheet_of(
            book, [["Orders"], ["Area", "Order", "Cost"], *([None, f"r{n}", n] for n in range(3, 60))]
        )
        sheet.merge_range("A3:A59", "North")
    cited = []
    for chunk in pickle.loads(pickle.dumps(chunks_of(read(path), max_tokens=75))):
        rows = re.findall(r"r(\d+)", chunk.text)
        assert chunk.anchor == "sheet Data, row " + "–".join(dict.fromkeys((rows[0], rows[-1])))
        assert all(word in chunk.text for word in ("Orders", "Area", "North"))
        assert Chunk.from_json(chunk.to_json()) == chunk
        cited += map(int, rows)
    assert cited == list(range(3, 60))


def test_a_falsely_huge_range_makes_a_small_table(path):
    with xlsxwriter.Workbook(path) as book:
        sheet_of(book).write_blank("XFD1048576", None, book.add_format({"bold": True}))
    merge = '</sheetData><mergeCells><mergeCell ref="B3:XFD1048576"/></mergeCells>'
    rewrite(path, {SHEET: lambda xml: xml.replace("</sheetData>", merge)})
    assert tables(read(path)) == [("", COSTS)]


def test_a_damaged_sheet_costs_only_itself(path):
    with xlsxwriter.Workbook(path) as book:
        sheet_of(book)
        sheet_of(book, name="Sound")
    rewrite(path, {SHEET: lambda xml: xml[:-40]})
    document = read(path)
    assert tables(document) == [("", COSTS)]
    assert [unread.cause for unread in document.unread] == ["sheet Data is missing or damaged"]


@pytest.mark.parametrize(("member", "word"), [("xl/sharedStrings.xml", "Tea"), (SHEET, "12345")])
def test_entities_are_refused(path, tmp_path, member, word):
    (secret := tmp_path / "secret.txt").write_text("999")
    with xlsxwriter.Workbook(path) as book:
        sheet_of(book, [["Tea", 12345]])
    rewrite(path, {member: with_entity(secret, word)})
    with pytest.raises(ReadError, match="declares XML entities"):
        read(path)


def test_a_link_to_another_workbook_gives_its_saved_result(path, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "other.xlsx") as book:
        sheet_of(book, [[999]])
    with xlsxwriter.Workbook(path) as book:
        sheet_of(book, [["Rate"]]).write_formula("B1", f"='{tmp_path}/[other.xlsx]Data'!A1", None, 5)
    assert tables(read(path)) == [("", [["Rate", "5"]])]


@pytest.mark.parametrize(
    ("charset", "number", "shown"),
    [
        (134, 57, "2024年3月"),
        (128, 57, "R6.3.15"),
        (128, 56, "3月15日"),
        (129, 55, "2024-03-15"),
        (0, 71, "15/3/2567"),
    ],
)
def test_a_built_in_format_is_that_of_the_workbook_s_country(tmp_path, charset, number, shown):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(
            0, 0, 45366, book.add_format({"num_format": number, "font_charset": charset})
        )
    assert read(tmp_path / "a.xlsx").blocks[-1].text == shown
