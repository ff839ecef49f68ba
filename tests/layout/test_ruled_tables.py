from chunkwright.layout.geometry import Rect
from tests.layout.typeset import Sheet, prose, read, rows, texts


def test_wrapped_and_merged_cells_stand_once():
    sheet = Sheet()
    sheet.grid([60, 200, 400], [200, 220, 252, 272])
    sheet.rules.append(Rect(300, 220, 300, 272))
    sheet.line(65, 214, "Station")
    sheet.line(262, 214, "Level by season")
    sheet.lines(65, 233, ["Upper weir at", "the old mill"])
    for x, baseline, text in [
        (205, 233, "1.5"),
        (305, 233, "2.5"),
        (65, 266, "Ford"),
        (205, 266, "0.4"),
        (305, 266, "0.9"),
    ]:
        sheet.line(x, baseline, text)
    [block] = read(sheet).blocks
    assert rows(block.table) == [
        ["Station", "Level by season", ""],
        ["Upper weir at the old mill", "1.5", "2.5"],
        ["Ford", "0.4", "0.9"],
    ]
    assert [cell.column_span for cell in block.table.cells if cell.row == 0] == [1, 2]


def test_a_boxed_paragraph_is_no_table():
    sheet = Sheet()
    sheet.grid([50, 550], [180, 260])
    sheet.paragraph(60, 200, prose(1))
    assert texts(read(sheet), "paragraph") == [prose(1)]
