import os
import random
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from rapidfuzz.distance import Levenshtein

from chunkwright.ingest.pictures.pixels import opened
from chunkwright.layout.document import assemble
from chunkwright.ocr.engine import LineReading, OcrError, Token
from chunkwright.ocr.engines import choose_engine
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.page import lay_out_scan, recognise
from chunkwright.ocr.superscripts import with_raised_marks
from chunkwright.ocr.tesseract import Tesseract
from tests.layout.typeset import rows, texts
from tests.ocr.printed import ENGINE, Paper, font, read

EITHER_ENGINE = pytest.mark.parametrize("engine", ["tesseract", None])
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


@EITHER_ENGINE
def test_scribble_is_refused_and_never_passed_off_as_text(engine):
    paper, chance = Paper(), random.Random(1)
    for row in range(5):
        for x in range(100, 800, 22):
            points = [(x + chance.uniform(0, 16), 250 + 60 * row + chance.uniform(0, 30)) for _ in range(5)]
            paper.draw.line(points, "black", 2)
    with pytest.raises(OcrError, match="illegible"):
        recognise(paper.scanned(), 1, choose_engine(engine))


def test_a_page_has_a_time_limit():
    with pytest.raises(OcrError, match="ran out of time"):
        read(Paper().lines(100, 250, LEFT).scanned(), seconds=0)


def test_an_unsure_word_is_kept_beside_its_line_and_set_aside_alone():
    class UnsureOfShortWords:
        languages = ("eng",)

        def read(self, lines, language, seconds):
            return [
                LineReading(tuple(token._replace(confidence=0.1) for token in reading.tokens))
                if len(reading.tokens) == 1
                else reading
                for reading in ENGINE.read(lines, language, seconds)
            ]

    paper = Paper().lines(100, 300, ["Ono"]).lines(185, 300, ["moved the sand"]).lines(800, 600, ["Dam"])
    document = assemble([lay_out_scan(recognise(paper.scanned(), 1, UnsureOfShortWords()))])
    assert " ".join(texts(document)) == "Ono moved the sand"
    assert [(aside.reason, aside.text) for aside in document.set_aside] == [("illegible", "Dam")]


@pytest.mark.parametrize(
    ("heading", "size", "pitch", "body"),
    [("结论", 45, 90, SIMPLIFIED), ("證明", 90, 270, TRADITIONAL), ("告示", 42, 42, TRADITIONAL)],
    ids=["spaced", "large", "plain"],
)
def test_a_short_heading_is_read_whole(heading, size, pitch, body):
    paper = Paper(900, 500).lines(100, 270, body[:1])
    for number, character in enumerate(heading):
        paper.lines(200 + pitch * number, 120, [character], size)
    document = read(paper.scanned())
    assert document.blocks[0].text == heading
    assert document.set_aside == ()


@pytest.mark.parametrize("outline", ["black", "white"], ids=["ruled", "unruled"])
def test_single_characters_in_cells_are_not_joined(outline):
    cells = [["是", "有", "是"], ["男", "女", "男"], ["高", "低", "高"]]
    paper = Paper(900, 600).lines(100, 100, SIMPLIFIED[:1])
    for row, values in enumerate(cells):
        for column, text in enumerate(values):
            x, y = 150 + 90 * column, 220 + 70 * row
            paper.draw.rectangle((x, y, x + 90, y + 70), outline=outline, width=2)
            paper.lines(x + 28, y + 16, [text], 32)
    words = recognise(paper.scanned(), 1, ENGINE).content.words[1:]
    assert sorted(word.text for word in words) == sorted(text for row in cells for text in row)


@pytest.mark.parametrize(
    "text", ["本文討論城市交通問題", "本文讨论城市交通问题", "這本手冊說明用法", "进入工地请注意"]
)
def test_one_short_line_keeps_its_script(text):
    assert texts(read(Paper(600, 300).lines(100, 130, [text]).scanned())) == [text]


def test_a_huge_heading_is_read():
    paper = Paper(1000, 600).lines(100, 60, ["SALE"], 260).lines(100, 420, LEFT[:1])
    assert texts(read(paper.scanned())) == ["SALE", LEFT[0]]


@EITHER_ENGINE
@pytest.mark.parametrize("degrees", [90, 270])
def test_chinese_on_its_side_is_not_taken_for_vertical(engine, degrees):
    picture = Paper(800, 300).lines(60, 50, SIMPLIFIED * 2, 32).scanned(degrees)
    assert "河水上涨" in assemble([lay_out_scan(recognise(picture, 1, choose_engine(engine)))]).blocks[0].text


@EITHER_ENGINE
@pytest.mark.parametrize(("columns", "pitch", "degrees"), [(SIMPLIFIED, 32, 1.5), (TRADITIONAL, 42, 0)])
def test_vertical_chinese_is_read_downward_from_the_right(engine, columns, pitch, degrees):
    paper, columns = Paper(600, 1100), [*columns, "一二三" + columns[0][3:], columns[1]]
    for column, text in enumerate(columns):
        for row, character in enumerate(text):
            paper.lines(400 - 55 * column, 100 + pitch * row, [character], 32)
    scan = paper.scanned(degrees)
    blocks = assemble([lay_out_scan(recognise(scan, 1, choose_engine(engine)))]).blocks
    found, expected = (
        "".join(filter(str.isalpha, "".join(each))) for each in ([b.text for b in blocks], columns)
    )
    assert Levenshtein.distance(found, expected) <= (2 if engine else 0)
    assert blocks[0].boxes[0].x1 == pytest.approx(ink_box(scan)[2], abs=5)


def test_a_list_of_names_is_not_taken_for_columns():
    names = ["王建国", "李春华", "张立新", "刘海燕", "陈志强", "杨晓明", "赵文静", "周大为"] * 2
    paper = Paper(700, 900).lines(80, 60, names, 32).lines(400, 60, names[::-1], 32)
    document = assemble([lay_out_scan(recognise(paper.scanned(), 1, choose_engine(None)))])
    assert document.to_markdown().count("张立新") == 4


def with_marks(lines, size=30):
    """What stands between carets is raised."""
    paper = Paper(800, 160 + 50 * len(lines))
    for row, line in enumerate(lines):
        x = 100
        for number, text in enumerate(line.split("^")):
            share, rise = (2 / 3, 0.37 * size) if number % 2 else (1, 0)
            face = font(round(share * size), not line.isascii())
            paper.draw.text((x, 100 + 1.5 * size * row - rise), text, "black", face, anchor="ls")
            x += face.getlength(text)
    return paper.scanned()


def test_exponents_stay_raised_and_other_raised_signs_stay_as_they_are():
    lines = [
        "The tank holds 10^6^ litres.",
        "Its floor measures 45 m^2^.",
        'It\'s 20° and "warm" at 45% of sites',
        "The total^a^  at 30° is 2^n^.",
    ]
    assert (
        " ".join(texts(read(with_marks(lines))))
        == f"The tank holds 10⁶ litres. Its floor measures 45 m². {lines[2]}"
        " The total<sup>a</sup> at 30° is 2<sup>n</sup>."
    )


@EITHER_ENGINE
@pytest.mark.parametrize("letters", ["abcdefgh", "ukmnpstx"])
def test_raised_letters_are_marked(engine, letters):
    forms = (
        "The harbour^{}^ was kept open",
        "Sand went to the bank^{}^ at",
        "noon,^{}^ and rope for the",
        "old bridge.^{}^ Then it",
    )
    lines = [form.format(letter) for form, letter in zip(forms * 2, letters, strict=True)]
    scan = recognise(with_marks(lines), 1, choose_engine(engine))
    assert [line.reading.text for line in scan.lines] == [
        re.sub(r"\^(.)\^", r"<sup>\1</sup>", line) for line in lines
    ]


def test_a_raised_letter_is_marked_in_chinese_too():
    lines = ["连续降雨之后河水上涨^a^各队应当把沙袋运到", "镇边的河岸上并在天黑以前报告^c^检查结果"]
    scan = recognise(with_marks(lines), 1, choose_engine())
    assert [line.reading.text for line in scan.lines] == [
        re.sub(r"\^(.)\^", r"<sup>\1</sup>", line) for line in lines
    ]


def test_a_high_stroke_inside_a_word_is_no_exponent():
    line = np.full((30, 120), 255, np.uint8)
    line[:, :20] = line[:16, 23:33] = line[:, 36:] = 0

    class ByWidth:
        languages = ("eng",)

        def read(self, lines, language, seconds):
            words = {120: "Federal", 20: "I", 10: "2", 84: "ederal"}
            return [LineReading((Token(words[len(each[0])], 0, 1, 0.9),)) for each in lines]

    reader = LineReader(ByWidth(), 9)
    assert [each.text for each in with_raised_marks([line], reader.read([line]), reader)] == ["Federal"]


def test_a_doubtful_line_in_a_photograph_is_set_aside():
    class Unsure:
        languages = ("eng",)

        def read(self, lines, language, seconds):
            return [LineReading((Token("Harbour", 0, 1, 0.6),))] * len(lines)

    paper = Paper()
    paper.picture.paste(
        Image.linear_gradient("L").point(lambda v: 110 + v // 2).resize((700, 400)), (200, 250)
    )
    scan = recognise(paper.lines(300, 430, LEFT[:1]).scanned(), 1, Unsure())
    assert scan.content.images
    assert [(aside.reason, aside.text) for aside in lay_out_scan(scan).set_aside] == [
        ("illegible", "Harbour")
    ]


def test_only_tesseract_is_told_to_use_one_thread(monkeypatch, tmp_path):
    (spy := tmp_path / "spy").write_text(
        f'#!/bin/sh\necho $OMP_THREAD_LIMIT > "{tmp_path}/seen"\nexec tesseract "$@"\n'
    )
    spy.chmod(0o755)
    monkeypatch.setattr("pytesseract.pytesseract.tesseract_cmd", str(spy))
    monkeypatch.delenv("OMP_THREAD_LIMIT", raising=False)
    Tesseract(["eng"]).read([np.full((20, 80), 255, np.uint8)], "eng", 60)
    assert (tmp_path / "seen").read_text() == "1\n"
    assert "OMP_THREAD_LIMIT" not in os.environ


def test_an_open_picture_leaves_the_warning_filters_alone(tmp_path):
    Paper(9, 9).picture.save(tmp_path / "blank.png")
    before = list(warnings.filters)
    with opened(tmp_path / "blank.png"):
        assert warnings.filters == before


def test_threads_read_the_same_as_one():
    scans = [Paper(900, 300).lines(100, 100, lines).scanned().copy() for lines in (LEFT, TRADITIONAL)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, scans * 2)) == list(map(read, scans)) * 2
