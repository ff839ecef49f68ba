import pytest

from chunkwright.layout.geometry import Rect
from chunkwright.ocr.amounts import with_sound_amounts
from chunkwright.ocr.engine import LineReading, Token

GROUPED = [["1,204,311.50"], ["88,120.07"], ["5,600,000.00"]]


def mended(cells):
    """A column of ruled cells, each given as its lines."""
    boxes, walls, readings = [], [], []
    for row, lines in enumerate(cells):
        for number, text in enumerate(lines):
            boxes.append(Rect(10, 200 * row + 30 * number, 150, 200 * row + 30 * number + 20))
            walls.append(Rect(0, 200 * row - 5, 160, 200 * row + 195))
            readings.append(LineReading(tuple(Token(word, 0, 1, 0.9) for word in text.split())))
    texts = (reading.text for reading in with_sound_amounts(boxes, walls, readings))
    return [[next(texts) for _ in lines] for lines in cells]


@pytest.mark.parametrize(
    ("read", "printed"),
    [
        (["471.905.336.12"], ["471,905,336.12"]),
        (["-9,400.118,60"], ["-9,400,118.60"]),
        (["7.310.000"], ["7,310,000"]),
        (["64 1,720,553.18"], ["641,720,553.18"]),
        (["6,214.5", "09.33"], ["6,214,5", "09.33"]),
        (["41,880", "026.70"], ["41,880,", "026.70"]),
        (["lO"], ["10"]),
    ],
)
def test_an_amount_is_mended_by_its_form(read, printed):
    assert mended([*GROUPED, read])[-1] == printed


@pytest.mark.parametrize(
    "lines",
    [["192.168.100.20"], ["4.102.3"], ["2026.03.14"], ["1,250.125"], ["0.375"], ["1,250", "300"], ["Oil"]],
)
def test_what_may_be_right_stays_as_it_was_read(lines):
    assert mended([*GROUPED, lines])[-1] == lines


def test_a_page_that_groups_by_points_keeps_them():
    cells = [["1.204.311,50"], ["88.120,07"], ["5.600.000"], ["12,5"]]
    assert mended(cells) == cells


def test_chinese_has_no_decimal_comma_but_an_amount_may_wrap_after_any_digit():
    cells = [["金额"], ["12, 5%"], ["915,2", "07,44", "1.00"]]
    assert mended(cells)[1:] == [["12.5%"], ["915,2", "07,44", "1.00"]]
