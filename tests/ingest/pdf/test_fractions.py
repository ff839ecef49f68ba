import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from chunkwright.model.account import block_characters
from tests.ingest.pdf.drawn import SONG, draw, read, sentence
from tests.layout.typeset import rows, texts

FONTS = {"−": "Symbol", "√": "Symbol"}


def font_of(character):
    return FONTS.get(character, "Helvetica" if character < "\u0100" else SONG)


def length(item):
    if isinstance(item, str):
        return sum(stringWidth(character, font_of(character), 10) for character in item)
    if isinstance(item, list):
        return sum(map(length, item))
    return max(map(length, item)) + 4


def typeset(canvas, item, x, y):
    """A list is a row, and a pair is a fraction. A row that opens with √ is a root."""
    if isinstance(item, tuple):
        canvas.line(x + 1, y + 3, x + length(item) - 1, y + 3)
        for term, rise in zip(item, (7, -8), strict=True):
            drop = 5 * (isinstance(term, list) and isinstance(term[-1], tuple))
            typeset(canvas, term, x + (length(item) - length(term)) / 2, y + rise - drop * 1.3)
    elif isinstance(item, str) and len(item) == 1:
        canvas.setFont(font_of(item), 10)
        canvas.drawString(x, y, item)
    else:
        if item[0] == "√":
            canvas.line(x + length("√"), y + 9, x + length(item), y + 9)
        for part in item:
            typeset(canvas, part, x, y)
            x += length(part)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (["x = ", ("a+b", "2c")], "x = (a+b)/(2c)"),
        ([("a+b", "2c")], "(a+b)/(2c)"),
        (["x = ", ("(a+b)", "c"), " + ", ("p", "q−1")], "x = (a+b)/c + p/(q−1)"),
        (["x = ", ("(a)-(b)", "12.5")], "x = ((a)-(b))/12.5"),
        (["E = ", ("1", "2"), "m"], "E = (1/2)m"),
        (["y = a ÷ ", ("b", "c")], "y = a ÷ (b/c)"),
        (["y = ", ("1", ["1 + ", ("1", "n")])], "y = 1/(1 + 1/n)"),
        (["x = ", (["b + ", ["√", "d−4c"]], "2a")], "x = (b + √(d−4c))/(2a)"),
        (["Add 3", ("1", "4"), " cups"], "Add 3 1/4 cups"),
        (["Yield = ", ("Net rent", "Long-term debt")], "Yield = Net rent/Long-term debt"),
        (["Yield = ", ("Rent - Repairs", "Price × Share")], "Yield = (Rent - Repairs)/(Price × Share)"),
        (["毛利率＝", ("收入－成本", "营业收入"), "×100%"], "毛利率＝(收入－成本)/营业收入 ×100%"),
    ],
)
def test_a_stacked_fraction_is_a_division_of_the_same_value(tmp_path, formula, expected):
    def page(canvas):
        sentence(canvas)
        canvas.setLineWidth(0.5)
        typeset(canvas, formula, 150, 460)

    document = read(draw(tmp_path, page))
    assert texts(document)[1].replace("＝ ", "＝") == expected
    assert document.characters_read == sum(map(block_characters, document.blocks))


@pytest.mark.parametrize("terms", [True, False])
def test_a_bar_may_be_typed_as_dashes_with_its_terms_placed_by_hand(tmp_path, terms):
    def page(canvas):
        canvas.setFont(SONG, 10)
        canvas.drawString(100, 500, "负债率＝————————×100％")
        canvas.drawString(150, 518, "负债总额" if terms else "")
        canvas.drawString(145, 482, "资产－商誉" if terms else "")

    expected = "负债总额/(资产－商誉)" if terms else "————————"
    assert [text.replace(" ", "") for text in texts(read(draw(tmp_path, page)))] == [
        f"负债率＝{expected}×100％"
    ]


def underlined_title(canvas):
    canvas.drawCentredString(300, 500, "Parts + Labour")
    canvas.line(267, 498.5, 333, 498.5)
    canvas.drawCentredString(300, 488, "Spring")


def total(canvas):
    for y, label, amount in [(512, "Rent", "900"), (500, "Fees", "+150"), (486, "Total =", "1,050")]:
        canvas.drawString(240, y, label)
        canvas.drawRightString(300, y, amount)
    canvas.line(274, 496, 301, 496)


def footnote(canvas):
    canvas.drawString(100, 110, "where a + b = c")
    canvas.line(100, 104, 240, 104)
    canvas.drawString(100, 94, "1 See the annex")


def underline_beside_a_column(canvas):
    canvas.drawString(100, 500, "see the annex here")
    canvas.line(135, 498.5, 162, 498.5)
    canvas.drawString(100, 488, "and the index there")
    canvas.drawString(190, 495, "= other column")


@pytest.mark.parametrize("page", [underlined_title, total, footnote, underline_beside_a_column])
def test_other_rules_divide_nothing(tmp_path, page):
    assert "/" not in read(draw(tmp_path, page)).to_markdown()


def test_the_rule_between_two_cells_beside_a_merged_one_divides_nothing(tmp_path):
    def page(canvas):
        canvas.grid([100, 160, 200], [520, 500, 468])
        canvas.line(160, 484, 200, 484)
        for x, y, text in [(130, 506, "Sum"), (180, 506, "Part"), (140, 481, "A ="), (180, 488, "a+b")]:
            canvas.drawCentredString(x, y, text)
        canvas.drawCentredString(180, 473, "2c")

    [block] = read(draw(tmp_path, page)).blocks
    assert [row[1] for row in rows(block.table)] == ["Part", "a+b", "2c"]
