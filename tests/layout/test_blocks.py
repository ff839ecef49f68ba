import random
from collections import Counter
from itertools import accumulate

import pytest

from chunkwright.layout.blocks import join_into_blocks
from chunkwright.layout.geometry import Rect
from chunkwright.layout.parts import PageLayout, PagePart, Typography, find_body_type
from chunkwright.layout.text import join_lines
from tests.layout.typeset import BOLD, REGULAR, Sheet, prose, read, texts, wrap

CHINESE = "河水在雨后上涨，各队把沙袋运到镇边的低堤上，" * 12 + "天黑前全部完成。"


@pytest.mark.parametrize("text", [prose(1, 150), CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize("over", ["column", "page"])
def test_a_paragraph_is_whole_over_a_break_with_both_boxes(text, over):
    first, lines = Sheet(), wrap(text, 230)
    second = first if over == "column" else Sheet()
    first.lines(50, 300, lines[:6])
    second.lines(310, 300, lines[6:])
    [block] = read(*dict.fromkeys([first, second])).blocks
    assert (block.text, len(block.boxes)) == (text, 2)
    assert block.text[block.box_starts[1] :].startswith(lines[6])
    assert [line.length for line in block.lines] == [len(line.replace(" ", "")) for line in lines]
    tops = [(line.box.page, line.box.top) for line in block.lines]
    assert (tops[0], tops[6]) == tuple((box.page, box.top) for box in block.boxes)
    assert tops[:6] == sorted(set(tops[:6]))


def test_a_footnote_follows_the_paragraph_that_it_interrupts():
    first, second, text = Sheet(), Sheet(), prose(1, 200)
    lines, note = wrap(text, 480), "1 The gauge was replaced after the flood of that spring."
    first.lines(60, 520, lines[:5])
    first.line(60, 620, note, 8)
    second.lines(60, 200, lines[5:])
    assert [(block.kind, block.text) for block in read(first, second).blocks] == [
        ("paragraph", text),
        ("footnote", note),
    ]


def test_a_paragraph_runs_around_a_picture_and_its_caption():
    sheet, words = Sheet(), prose(1, 200).split()
    beside = wrap(" ".join(words[:90]), 220)
    under = sheet.lines(60, 200, beside)
    sheet.lines(60, under, wrap(" ".join(words[90:]), 480))
    sheet.images.append(Rect(300, 190, 540, under - 26))
    sheet.line(380, under - 12, "The weir at dusk")
    document = read(sheet)
    assert (texts(document, "paragraph"), texts(document, "caption")) == (
        [" ".join(words)],
        ["The weir at dusk"],
    )


def test_a_hyphen_at_a_line_end_stays_only_in_a_compound():
    sheet = Sheet()
    sheet.lines(
        60, 200, ["The crews raised the old embank-", "ment beside the bridge with well-", "packed sand."]
    )
    assert texts(read(sheet)) == [
        "The crews raised the old embankment beside the bridge with well-packed sand."
    ]


def test_a_drop_capital_joins_its_word():
    sheet = Sheet()
    sheet.line(60, 224, "R", 40)
    lines = wrap("ivers " + prose(1).lower(), 400)
    sheet.lines(60, sheet.lines(83, 200, lines[:3]), lines[3:])
    assert texts(read(sheet)) == ["R" + " ".join(lines)]


def test_a_bullet_in_the_next_column_starts_its_own_item():
    sheet, text = Sheet(), prose(1, 40)
    sheet.paragraph(50, 200, text, 250)
    sheet.line(305, 200, "•")
    sheet.line(318, 200, "Raise the bank")
    assert texts(read(sheet)) == [text, "• Raise the bank"]


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost_or_doubled_on_any_pages(seed):
    chance, sheets = random.Random(seed), [Sheet() for _ in range(3)]
    for sheet in sheets:
        for _ in range(chance.randrange(25)):
            x, y = chance.uniform(0, 500), chance.uniform(10, 780)
            text = chance.choice(
                [prose(chance.random(), chance.randrange(1, 40)), "Table 2", "12", "第一章 总则"]
            )
            size, style = chance.choice([7, 10, 10, 18]), chance.choice([REGULAR, BOLD])
            sheet.paragraph(x, y, text, chance.uniform(80, 300), size, style)
            if chance.random() < 0.3:
                shape = Rect(x, y, x + chance.uniform(1, 200), y + chance.uniform(1, 200))
                chance.choice([sheet.images, sheet.curves]).append(shape)
    document = read(*sheets)
    cells = [cell.text for block in document.blocks if block.table for cell in block.table.cells]
    kept = "".join([*texts(document), *cells, *(aside.text for aside in document.set_aside)])
    drawn = "".join(word.text for sheet in sheets for word in sheet.words)
    kept = kept.replace("<sup>", "").replace("</sup>", "")
    assert Counter(filter(str.isalnum, kept)) == Counter(filter(str.isalnum, drawn))


def test_the_quarter_space_around_a_number_in_chinese_is_dropped():
    sheet = Sheet()
    sheet.line(60, 200, "2019 年水位上涨 12% 以后，Alpha 号船停航。")
    assert texts(read(sheet)) == ["2019年水位上涨12%以后，Alpha 号船停航。"]


def long_paragraph(texts):
    """One page for each of its pieces."""
    typography = Typography(size=10, lines=3)
    parts = [PagePart(50, 100, 500, 130, "paragraph", text, typography) for text in texts]
    pages = [PageLayout(n, 600, 800, 0, [part], []) for n, part in enumerate(parts, 1)]
    [block] = join_into_blocks(pages, find_body_type(pages))
    return block


def test_words_that_are_broken_over_many_pages_are_whole_and_each_box_starts_at_its_piece():
    pieces = [f"ment {'flows on ' * (n % 20)}to the embank-" for n in range(50)]
    block = long_paragraph([*pieces, "ment"])
    assert block.text == "".join(piece.removesuffix("-") for piece in pieces) + "ment"
    assert list(block.box_starts) == list(accumulate((len(piece) - 1 for piece in pieces), initial=0))


def test_joining_a_paragraph_reads_text_in_step_with_its_length(monkeypatch):
    def characters_joined(count):
        lengths = []
        monkeypatch.setattr(
            "chunkwright.layout.blocks.join_lines",
            lambda texts: lengths.extend(map(len, texts)) or join_lines(texts),
        )
        long_paragraph(["and the river runs on past the mill"] * count)
        return sum(lengths)

    assert 0 < characters_joined(400) < 4.6 * characters_joined(100)


def test_lines_in_another_type_are_not_joined_across_the_body_text_between_them():
    sheet, expected = Sheet(), []
    for number, name in enumerate(["open", "close", "drain"]):
        signature, body = f"int valve_{name} (struct valve * which, int percent)", prose(number, 45)
        sheet.line(60, 100 + 150 * number, signature, 12)
        sheet.lines(90, 120 + 150 * number, wrap(body, 440))
        expected += [signature, body]
    assert [block.text for block in read(sheet).blocks] == expected
