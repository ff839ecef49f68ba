import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from chunkwright.layout.page import lay_out_page
from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import SENTENCE, text, write

CLAUSE = "Pay within ninety forty days."


def advance(words, size=10):
    return stringWidth(words, "Helvetica", size) if words.isascii() else size * len(words)


def line(x0, x1, y):
    return f"{x0} {y} m {x1} {y} l S\n"


def through(words, part, y=500, rise=2.8, draw=line):
    x = 100 + advance(words[: words.index(part)])
    return draw(x, x + advance(part), y + rise)


def paragraphs(page):
    return [part.text for part in lay_out_page(page).parts]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "draw",
    [
        line,
        lambda x0, x1, y: f"1 0 0 rg {x0} {y} {x1 - x0} 0.6 re f\n",
        lambda x0, x1, y: "0.4 w 0 0 1 RG " + line(x0, x1, y - 0.7) + line(x0, x1, y + 0.7),
    ],
)
def test_a_line_through_a_word_strikes_it(tmp_path, page_of, draw, turn):
    commands = text(CLAUSE) + through(CLAUSE, "ninety", draw=draw)
    page = page_of(write(tmp_path, commands, page=f"/Rotate {turn}"))
    assert paragraphs(page) == ["Pay within <del>ninety</del> forty days."]
    assert not page.rules


@pytest.mark.parametrize(("words", "part"), [("An unlawful act.", "un"), ("应于九十四十日内付款。", "九十")])
def test_part_of_a_word_is_struck(tmp_path, page_of, words, part):
    page = page_of(write(tmp_path, text(words) + through(words, part)))
    assert paragraphs(page) == [words.replace(part, f"<del>{part}</del>")]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        (
            "The lessee shall keep the whole",
            "roof in repair.",
            "The lessee shall keep the whole roof in repair.",
        ),
        (
            "The lessee shall keep the prem-",
            "ises in repair.",
            "The lessee shall keep the premises in repair.",
        ),
        ("承租人应当保持房屋及其附属设", "施完好。", "承租人应当保持房屋及其附属设施完好。"),
    ],
)
def test_a_strike_over_lines_is_one_mark(tmp_path, first, second, whole):
    commands = text(first) + text(second, y=488) + through(first, first) + through(second, second, 488)
    assert [block.text for block in read(write(tmp_path, commands)).blocks] == [f"<del>{whole}</del>"]


def test_a_struck_cell_stays_in_its_table(tmp_path):
    rows = [("Item", "Fee"), ("Storage", "120"), ("Carriage", "340"), ("Packing", "56")]
    commands = "".join(
        text(cell, 100 + 100 * column, 500 - 20 * row) + f"{95 + 100 * column} {494 - 20 * row} 100 20 re S\n"
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
    )
    (block,) = read(write(tmp_path, commands + line(200, 217, 463))).blocks
    assert [cell.text for cell in block.table.cells][2:6] == ["Storage", "120", "Carriage", "<del>340</del>"]


@pytest.mark.parametrize(
    "commands",
    [
        text(CLAUSE) + through(CLAUSE, "ninety", rise=-1),
        text(CLAUSE) + through(CLAUSE, "ninety", rise=8),
        text("250", 200) + line(100, 400, 503),
        text("250", 200) + "".join(line(x, x + 12, 503) for x in range(100, 400, 15)),
        text(CLAUSE) + "98 480 132 23 re S\n",
        "12 w " + line(98, 125, 503) + text("Start", state="1 g"),
        text("x =") + text("12", 118, 505) + text("35", 118, 494) + line(117, 130, 502.5),
    ],
    ids=["underline", "overline", "gridline", "dashed gridline", "cell's edge", "band", "fraction"],
)
def test_other_lines_strike_nothing(tmp_path, page_of, commands):
    page = page_of(write(tmp_path, text(SENTENCE, y=600) + commands))
    assert len(page.words) > len(SENTENCE.split())
    assert not any(word.struck for word in page.words)


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("entries", "struck"), [("/StrikeOut", ["days.", "Pay"]), ("/StrikeOut /F 2", []), ("/Underline", [])]
)
def test_an_annotation_strikes_the_words_in_its_areas(tmp_path, page_of, entries, struck, turn):
    start = 100 + advance(CLAUSE.removesuffix("days."))
    areas = f"{start} 509 240 509 {start} 497 240 497 100 497 118 497 100 485 118 485"
    note = f"<< /Subtype {entries} /Rect [100 485 240 509] /C [1 0 0] /QuadPoints [{areas}] >>"
    commands = text(CLAUSE) + text(CLAUSE, y=488)
    page = page_of(write(tmp_path, commands, note, page=f"/Annots [5 0 R] /Rotate {turn}"))
    assert sorted(word.text for word in page.words if word.struck) == sorted(struck)
