"""What a scan hands to layout: rules, cells, labels, sizes and weights."""

import pytest

from chunkwright.layout.document import assemble
from chunkwright.layout.geometry import height, width
from chunkwright.ocr.engines import choose_engine
from chunkwright.ocr.page import lay_out_scan, recognise
from tests.layout.typeset import rows
from tests.ocr.printed import ENGINE, Paper, font, read

PROSE = [
    "The river rose after three days of rain and every",
    "crew moved sand to the lower bank before dark.",
]


def ruled(cells, pitch, shade=None, inset=14):
    paper = Paper(1000, 120 + 46 * len(cells))
    for row, values in enumerate(cells):
        for column, text in enumerate(values):
            x, y = 60 + pitch * column, 60 + 46 * row
            paper.draw.rectangle((x, y, x + pitch, y + 46), None if column else shade, "black", 2)
            paper.lines(x + inset, y + 8, [text], 26)
    return paper


def test_no_line_crosses_a_rule():
    cells = [["Received", "Returned"], ["41,806.25", "73,590.08"], ["28,364.90", "50,247.63"]]
    paper = ruled(cells, round(font(26).getlength("41,806.25")) + 14, inset=7)
    assert sorted(line.reading.text for line in recognise(paper.scanned(), 1, ENGINE).lines) == sorted(
        text for row in cells for text in row
    )


def test_the_default_engine_reads_a_shaded_chinese_table():
    pytest.importorskip("rapidocr")
    cells = [["项目", "期末余额"], ["堤防修缮款", "6,204,118.75"], ["泵", "93,570.02"], ["疏浚费", "11"]]
    scan = recognise(ruled(cells, 400, "lightgray").scanned(1), 1, choose_engine())
    [block] = assemble([lay_out_scan(scan)]).blocks
    assert rows(block.table) == cells


def test_a_hairline_too_pale_for_ink_is_a_rule():
    paper = Paper(1000, 300).lines(60, 40, PROSE[:1]).lines(60, 150, PROSE[1:])
    paper.draw.line((60, 115, 900, 115), (232, 232, 232), 2)
    [rule] = recognise(paper.scanned(1), 1, ENGINE).content.rules
    assert width(rule) > 280 > 2 > height(rule)


def test_a_number_set_apart_stays_with_its_title():
    body = ["连续降雨之后河水上涨，各队应当把沙袋运到", "镇边的河岸上，并在天黑以前报告检查结果。"]
    paper = Paper(900, 320).lines(60, 40, ["二、"]).lines(150, 40, ["防汛物资的保管"]).lines(60, 130, body)
    assert read(paper.scanned()).blocks[0].text.replace(" ", "") == "二、防汛物资的保管"


def test_bullets_make_a_list():
    paper = Paper(1000, 260)
    for y, text in ((50, "Sand for the lower bank"), (120, "Rope for the old bridge")):
        paper.draw.ellipse((60, y + 14, 70, y + 24), "black")
        paper.lines(110, y, [text])
    assert [block.kind for block in read(paper.scanned()).blocks] == ["list_item"] * 2


def test_a_line_without_tall_letters_keeps_its_size_and_weight():
    paper = Paper(1000, 300).lines(60, 40, [*PROSE, "Every crew (and [any] guest)", "management"])
    words = recognise(paper.scanned(), 1, ENGINE).content.words
    assert len({(word.size, word.style) for word in words}) == 1


def test_a_line_may_open_in_bold():
    paper = Paper(1100, 300).lines(60, 100, PROSE).lines(290, 50, ["are raised whenever the gauge is red"])
    paper.draw.text((60, 50), "Flood measures", "black", font(30), stroke_width=1)
    words = recognise(paper.scanned(), 1, ENGINE).content.words
    assert [word.text for word in words if word.style.bold] == ["Flood", "measures"]


def test_small_type_after_a_raised_number_is_a_footnote():
    paper = Paper(1000, 900).lines(60, 200, PROSE * 3)
    paper.lines(60, 694, ["4"], 18).lines(76, 700, ["Measured at the harbour gauge in spring."], 24)
    note = read(paper.scanned()).blocks[-1]
    assert (note.kind, note.text) == ("footnote", "4 Measured at the harbour gauge in spring.")
