import random

import numpy as np
import pytest
from PIL import Image
from rapidfuzz.distance import Levenshtein

from chunkwright.layout.document import assemble
from chunkwright.ocr.engine import OcrError, Reading, Token
from chunkwright.ocr.languages import Reader
from chunkwright.ocr.page import lay_out_scan, recognise
from tests.layout.typeset import rows, texts
from tests.ocr.printed import ENGINE, Paper, read

LEFT = ["The river rose after three days", "of rain and every crew moved", "sand to the lower bank."]
RIGHT = ["Boats were tied beside the old", "bridge before the water came", "over the harbour wall."]
SIMPLIFIED = ["连续降雨之后河水上涨，各队应当把沙袋运到", "镇边的河岸上，并在天黑以前报告检查结果。"]
TRADITIONAL = ["連續降雨之後河水上漲，各隊應當把沙袋運到", "鎮邊的河岸上，並在天黑以前報告檢查結果。"]


def ink_box(picture):
    return [edge * 72 / 200 for edge in picture.convert("L").point(lambda level: level < 128).getbbox()]


@pytest.mark.parametrize("degrees", [0, 3, -2, 90, 180, 270])
def test_a_skewed_or_turned_page_reads_the_same_with_a_true_box(degrees):
    scan = Paper().lines(100, 250, LEFT).scanned(degrees)
    [block] = read(scan).blocks
    assert block.text == " ".join(LEFT)
    assert list(block.boxes[0][1:]) == pytest.approx(ink_box(scan), abs=5)
    assert 0.85 < block.ocr <= 1


def test_a_scan_gets_columns_a_heading_and_furniture():
    paper = Paper(1200, 1500).lines(100, 330, ["Notes from the valley this spring"], 56)
    paper.lines(100, 450, LEFT).lines(620, 450, RIGHT).lines(560, 1420, ["Page 12"], 24)
    document = read(paper.scanned(1))
    assert [(block.kind, block.text) for block in document.blocks] == [
        ("heading", "Notes from the valley this spring"),
        ("paragraph", " ".join(LEFT)),
        ("paragraph", " ".join(RIGHT)),
    ]
    assert [(aside.reason, aside.text) for aside in document.set_aside] == [("page-number", "Page 12")]


@pytest.mark.parametrize("lines", [SIMPLIFIED, TRADITIONAL], ids=["simplified", "traditional"])
def test_chinese_keeps_its_script_beside_english(lines):
    paper = Paper().lines(100, 250, lines, 36).lines(100, 500, LEFT)
    chinese, english = texts(read(paper.scanned(1)))
    assert english == " ".join(LEFT)
    assert (
        Levenshtein.distance(chinese, "".join(lines))
        <= 1
        < Levenshtein.distance(SIMPLIFIED[0], TRADITIONAL[0])
    )


def test_a_ruled_table_with_a_dark_header_is_read_as_cells():
    cells = [["Gauge", "Level", "Crews"], ["North", "4.25", "7"], ["South", "3.80", "12"]]
    paper = Paper()
    paper.draw.rectangle((150, 300, 1050, 370), fill="navy")
    for row, values in enumerate(cells):
        for column, text in enumerate(values):
            x, y = 150 + 300 * column, 300 + 70 * row
            paper.draw.rectangle((x, y, x + 300, y + 70), outline="black", width=2)
            paper.lines(x + 25, y + 16, [text], fill="black" if row else "white")
    [block] = read(paper.scanned(1)).blocks
    assert rows(block.table) == cells


def test_text_under_a_red_seal_is_read():
    paper = Paper().lines(100, 300, LEFT)
    paper.draw.ellipse((200, 220, 500, 520), outline=(235, 60, 60), width=9)
    assert texts(read(paper.lines(100, 300, LEFT).scanned())) == [" ".join(LEFT)]


def test_leader_dots_are_not_read_as_letters():
    paper = Paper().lines(100, 300, ["Harbour works " + "." * 70 + " 14"])
    assert " ".join(texts(read(paper.scanned()))) == "Harbour works 14"


def test_a_photograph_is_a_placeholder_and_a_blank_page_is_blank():
    grain = np.random.default_rng(1).integers(0, 200, (20, 30), np.uint8)
    paper = Paper()
    assert read(paper.scanned()).blocks == ()
    paper.picture.paste(Image.fromarray(grain).resize((600, 400), Image.Resampling.BICUBIC), (300, 250))
    assert [(block.image, block.text) for block in read(paper.scanned()).blocks] == [("p1/1", "")]


def test_scribble_is_refused_and_never_passed_off_as_text():
    paper, chance = Paper(), random.Random(1)
    for row in range(5):
        for x in range(100, 800, 22):
            points = [(x + chance.uniform(0, 16), 250 + 60 * row + chance.uniform(0, 30)) for _ in range(5)]
            paper.draw.line(points, "black", 2)
    with pytest.raises(OcrError, match="illegible"):
        read(paper.scanned())


def test_a_page_has_a_time_limit():
    with pytest.raises(OcrError, match="ran out of time"):
        read(Paper().lines(100, 250, LEFT).scanned(), seconds=0)


def test_an_unsure_word_is_kept_beside_its_line_and_set_aside_alone():
    class UnsureOfShortWords:
        languages = ("eng",)

        def read(self, lines, language, seconds):
            return [
                Reading(tuple(token._replace(confidence=0.1) for token in reading.tokens))
                if len(reading.tokens) == 1
                else reading
                for reading in ENGINE.read(lines, language, seconds)
            ]

    paper = Paper().lines(100, 300, ["Ono"]).lines(185, 300, ["moved the sand"]).lines(800, 600, ["Dam"])
    document = assemble([lay_out_scan(recognise(paper.scanned(), 1, UnsureOfShortWords()))])
    assert " ".join(texts(document)) == "Ono moved the sand"
    assert [(aside.reason, aside.text) for aside in document.set_aside] == [("illegible", "Dam")]


@pytest.mark.parametrize(("doubted", "expected"), [("袁峰", "负责"), ("负责", "負責")])
def test_the_script_is_judged_by_the_characters_that_differ(doubted, expected):
    class UnsureOfSimplified:
        languages = ("chi_sim", "chi_tra")

        def read(self, lines, language, seconds):
            words = ["袁峰", "本文", "起草", "负责" if language == "chi_sim" else "負責"] * 4
            usual = 0.88 if language == "chi_tra" else 0.96
            unsure = doubted if language == "chi_sim" else ""
            return [Reading(tuple(Token(w, 0, 1, 0.46 if w == unsure else usual) for w in words))] * len(
                lines
            )

    [reading] = Reader(UnsureOfSimplified(), 9).read([np.zeros((20, 200), np.uint8)])
    assert reading.tokens[-1].text == expected
