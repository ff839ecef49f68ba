from tests.layout.tables.builders import GAUGES, boxed, grids, set_rows, sheet_with, three_line
from tests.layout.typeset import Sheet, read, texts

FLOWS = [["Outfall", *GAUGES[0][1:]], *([f"Sluice {n}", "3.10", "4.20", "5.30"] for n in "ABCD")]


def test_tables_side_by_side_are_two():
    both = [left + right for left, right in zip(GAUGES, FLOWS, strict=True)]
    sheet = sheet_with(set_rows, both, xs=(40, 130, 180, 230, 290, 380, 430, 480))
    assert sorted(grids(sheet)) == [FLOWS, GAUGES]


def test_tables_side_by_side_may_have_their_titles_over_their_headings():
    xs = (40, 130, 180, 230, 290, 380, 430, 480)
    years = ["", "2029", "2030", "2031"]
    body = [left + right for left, right in zip(GAUGES[1:], FLOWS[1:], strict=True)]
    sheet = sheet_with(three_line, [["Levels", "", "", "", "Flows"], years * 2, *body], xs=xs, x1=520)
    assert [table[-1] for table in grids(sheet)] == [GAUGES[-1], FLOWS[-1]]


def test_a_header_that_comes_again_starts_another_table():
    assert grids(sheet_with(three_line, GAUGES + FLOWS)) == [GAUGES, FLOWS]


def test_the_title_and_unit_between_stacked_tables_are_in_neither():
    sheet = sheet_with(three_line, [*GAUGES, ["流量表", "", "", "单位：万吨"], *FLOWS])
    assert grids(sheet) == [GAUGES, FLOWS]


def test_a_heading_parts_two_grids_of_the_same_columns():
    sheet = Sheet()
    end = boxed(sheet, GAUGES)
    sheet.line(60, end + 1, "2. Outfalls")
    boxed(sheet, FLOWS, end + 18)
    assert grids(sheet) == [GAUGES, FLOWS]


def test_a_boxed_title_parts_two_grids_of_different_columns():
    crews = [["Crew", "Bank", "Hours"], ["A", "North", "8"], ["B", "East", "6"]]
    sheet = Sheet()
    end = boxed(sheet, GAUGES)
    sheet.grid([55, 500], [end - 11, end + 5])
    sheet.line(240, end, "NIGHT CREWS")
    boxed(sheet, crews, end + 16, xs=(60, 180, 360))
    assert grids(sheet) == [GAUGES, crews]
    assert "NIGHT CREWS" in texts(read(sheet))


def test_a_ruled_table_leaves_room_for_an_unruled_one_beside_it():
    sheet = sheet_with(three_line, GAUGES, xs=(40, 130, 180, 230), x1=270)
    set_rows(sheet, FLOWS, 208, xs=(320, 410, 460, 510))
    assert sorted(grids(sheet)) == [FLOWS, GAUGES]
