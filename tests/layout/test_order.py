import random

import pytest

from tests.layout.typeset import BOLD, Sheet, prose, read, texts


@pytest.mark.parametrize("drawing", ["by column", "by row", "shuffled"])
@pytest.mark.parametrize(
    ("count", "name"), [(1, "single-column"), (2, "double-column"), (3, "multi-column"), (4, "multi-column")]
)
def test_columns_under_a_wide_title_are_read_in_turn(count, name, drawing):
    sheet = Sheet()
    title = "A title that runs right across every column of the page"
    sheet.line(55, 130, title, 18, BOLD)
    expected, pitch = [title], 500 / count
    for column in range(count):
        baseline = 170
        for number in range(3):
            expected.append(prose(10 * column + number, 40))
            baseline = sheet.paragraph(50 + column * pitch, baseline, expected[-1], pitch - 15)
    if drawing == "by row":
        sheet.draw_row_by_row()
    if drawing == "shuffled":
        random.Random(1).shuffle(sheet.words)
    document = read(sheet)
    assert texts(document) == expected
    assert {block.layout for block in document.blocks[1:]} == {name}
