import random

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from chunkwright.model.account import block_characters
from tests.ingest.pdf.drawn import SONG, draw, read, sentence
from tests.layout.typeset import rows, texts

SYMBOLS = "∑∏∫√−→"
PROSE = "The yard keeps its records by the week and not by the day"


def put(canvas, *pieces, x=200, y=460):
    """Each is a text, how far it is along and up, and its size. A size of two numbers stretches it."""
    for text, along, up, size in pieces:
        wide, tall = size if isinstance(size, tuple) else (size, size)
        canvas.saveState()
        canvas.translate(x + along, y + up)
        canvas.scale(wide / tall, 1)
        canvas.setFont("Symbol" if text in SYMBOLS else "Helvetica" if text < "\u0100" else SONG, tall)
        canvas.drawString(0, 0, text)
        canvas.restoreState()


def formula(folder, *pieces, bars=(), **settings):
    def page(canvas):
        sentence(canvas)
        put(canvas, *pieces)
        canvas.setLineWidth(0.4)
        for start, end, up in bars:
            canvas.line(200 + start, 460 + up, 200 + end, 460 + up)

    document = read(draw(folder, page, **settings))
    assert document.characters_read == sum(map(block_characters, document.blocks))
    assert {block.kind for block in document.blocks} == {"paragraph"}
    return texts(document)[1:]


def at(text, along, up=0, size=10):
    return text, along, up, size


def small(text, along, up):
    return text, along, up, 7


def tall(text, along):
    return text, along, -4.5, (10, 27)


SQUARE = [at("1", 24, 6), at("20", 38, 6), at("3", 24, -6), at("-4", 39, -6)]
SUM = [at("∑", 0, -2, 16), small("i=1", 1, -11), small("n", 3.7, 12), at("a", 14)]


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([at("log", 0), small("2", 13.4, -2), at("8", 17.4)], "log₂8"),
        ([at("101", 0), small("2", 16.7, -1)], "101₂"),
        ([small("2", 7.3, -2), at("O", 11.2), at("H", 0)], "H₂O"),
        ([at("V", 0), small("max", 6.7, -2), at("= 3", 23)], "V<sub>max</sub> = 3"),
        ([at("产量", 0), small("总", 20, -2)], "产量<sub>总</sub>"),
        ([at("x", 0), small("2", 5, 4), small("i", 5, -2.5), at("+ 1", 12)], "x<sub>i</sub><sup>2</sup> + 1"),
        ([at("x", 0), small("i", 5, -2.5), small("2", 5, 4), at("+ 1", 12)], "x<sub>i</sub><sup>2</sup> + 1"),
        ([at("2", 0), small("3", 5.6, 3.6), at("4", 9.5, 6.2, 5)], "2<sup>3<sup>4</sup></sup>"),
        ([at("e", 0), small("x", 5.6, 4), at("1", 9.1, 2.8, 5)], "e<sup>x₁</sup>"),
        ([small("2", 0, -1.5), at("F", 4.3), small("1", 10.4, -1.5)], "₂F₁"),
        (
            [at("=", 0), small("n", 8.6, -1.5), at("C", 13), small("k", 20.2, -1.5)],
            "= <sub>n</sub>C<sub>k</sub>",
        ),
        *(
            ([small("235", 0, 3.6), small("92", along, -2.5), at("U", 12.1)], "₉₂<sup>235</sup>U")
            for along in (0, 3.9)
        ),
        (
            [at("富含", 0), small("14", 20.2, 3.6), small("6", 24.1, -2.5), at("C", 28.2)],
            "富含₆<sup>14</sup>C",
        ),
        ([at("x", 0), at("¯", 0.8, 0.5), small("i", 5, -2)], "x\u0304<sub>i</sub>"),
        ([at("as shown (", 0), small("7", 46.7, 3.6), at(") here", 50.6)], "as shown (<sup>7</sup>) here"),
        (
            [at("e", 0), at("(", 5.6, 3.4), small("a+b", 8.9, 4.1), at(")", 20.8, 3.4), at("= 1", 28)],
            "e<sup>(a+b)</sup> = 1",
        ),
        (SUM, "∑<sub>i=1</sub><sup>n</sup> a"),
        ([at("∫", 0, -2, 16), small("0", 3, -6), small("T", 5.5, 9), at("f dt", 12)], "∫₀<sup>T</sup> f dt"),
        (
            [at("lim", 0), small("t", 0.4, -7), small("→", 2.3, -7), small("0", 9.2, -7), at("f", 16)],
            "lim<sub>t→0</sub> f",
        ),
        ([at("A =", 0), tall("(", 19), *SQUARE, tall(")", 51), at("(3.1)", 250)], "A = (1 20; 3 -4) (3.1)"),
        (
            [at("A =", 0), tall("[", 19), *SQUARE, tall("]", 51), small("T", 54.5, 11)],
            "A = [1 20; 3 -4]<sup>T</sup>",
        ),
        (
            [
                at("y =", 0),
                tall("{", 19),
                at("1", 24, 6),
                at("if x > 0", 44, 6),
                at("0", 24, -6),
                at("else", 44, -6),
                at("(2)", 110),
            ],
            "y = {1 if x > 0; 0 else (2)",
        ),
    ],
)
def test_a_formula_is_one_line_that_keeps_its_value(tmp_path, pieces, expected):
    assert formula(tmp_path, *pieces) == [expected]


def test_a_root_keeps_its_degree_and_the_fraction_under_it(tmp_path):
    pieces = [("√", 0, -11, (14, 29)), at("3", 1, 5, 6), at("a+b", 9.5, 6), at("c", 15.5, -8), at("+ 1", 31)]
    assert formula(tmp_path, *pieces, bars=[(7.6, 28, 15.4), (9, 27, 3)]) == ["<sup>3</sup>√((a+b)/c) + 1"]


@pytest.mark.parametrize(("up", "size", "expected"), [(2.5, 7, "2 1/3"), (6, 5, "2<sup>1/3</sup>")])
def test_the_terms_of_a_small_fraction_are_no_scripts(tmp_path, up, size, expected):
    pieces = [at("2", 0), at("1", 6.7, up + 1.4, size), at("3", 6.7, up - 0.85 * size, size)]
    assert formula(tmp_path, *pieces, bars=[(6.6, 6.8 + 0.556 * size, up)]) == [expected]


def test_a_subscript_may_fill_a_hole_in_a_row_of_letters(tmp_path):
    def page(canvas):
        canvas.setFont("Helvetica-Oblique", 10)
        canvas.drawString(200, 460, "ab", charSpace=3)
        put(canvas, small("j", 14.2, -2), small("i", 6, -2))

    assert texts(read(draw(tmp_path, page))) == ["a<sub>i</sub>b<sub>j</sub>"]


def test_an_exponent_is_no_subscript_of_the_line_above(tmp_path):
    pieces = [at("the rate of", 0, 10), at("return is r", -3), small("j", 42.5, 3.9), small("t", 40, -1.5)]
    assert formula(tmp_path, *pieces) == ["the rate of return is r<sub>t</sub><sup>j</sup>"]


def test_small_print_that_is_lower_is_no_subscript(tmp_path):
    path = draw(tmp_path, lambda canvas: put(canvas, at("Notice", 0), small(PROSE, 29, -1)))
    assert "<sub>" not in read(path).to_markdown()


def test_the_large_signs_of_tex_are_known_by_their_font(tmp_path):
    font = TTFont("CMEX10", "Vera.ttf")
    font.face.name = b"CMEX10"
    pdfmetrics.registerFont(font)

    def page(canvas):
        put(canvas, at("S =", -19), *SUM[1:])
        canvas.setFont("CMEX10", 16)
        canvas.drawString(200, 457, "X")

    assert texts(read(draw(tmp_path, page))) == ["S = ∑<sub>i=1</sub><sup>n</sup> a"]


def test_the_symbols_of_tex_are_known_by_their_font(tmp_path):
    font = TTFont("CMSY10", "Vera.ttf")
    font.face.name = b"CMSY10"
    pdfmetrics.registerFont(font)

    def page(canvas):
        line = canvas.beginText(200, 460)
        for at, text in enumerate(["y = ", "h", "a", "i", " + ", "b", "x", "c"]):
            line.setFont("CMSY10" if at % 2 else "Helvetica", 10)
            line.textOut(text)
        canvas.drawText(line)

    assert texts(read(draw(tmp_path, page))) == ["y = ⟨a⟩ + ⌊x⌋"]


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_subscript_stays_in_its_cell(tmp_path, degrees):
    def page(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        canvas.grid([0, 80, 160], [0, 20, 40, 60])
        for y, (gas, atoms, share) in zip(
            (46, 26, 6), [("Gas", "", "Share"), ("CO", "2", "12"), ("SO", "3", "14")], strict=True
        ):
            put(canvas, at(gas, 0), small(atoms, 14.8, -2), at(share, 80), x=5, y=y)

    [block] = read(draw(tmp_path, page)).blocks
    assert rows(block.table) == [["Gas", "Share"], ["CO₂", "12"], ["SO₃", "14"]]


def test_a_number_stays_with_its_formula_in_either_column(tmp_path):
    def page(canvas):
        for x, name in ((30, "a"), (320, "b")):
            put(canvas, *(at(PROSE, 0, up) for up in (54, 42, 30, -34, -46, -58)), x=x)
            put(canvas, at(f"{name} = 1 + c", 100, 10), at("(1)", 243, 10), x=x)
            put(canvas, at(f"{name} = 2 + d", 100, -4), at("= 5", 108, -17), at("(2-1)", 234, -10.5), x=x)

    found = " ".join(texts(read(draw(tmp_path, page)))).replace(PROSE, "").split()
    assert " ".join(found) == " ".join(f"{name} = 1 + c (1) {name} = 2 + d = 5 (2-1)" for name in "ab")


def test_no_heap_of_signs_loses_or_doubles_a_letter(tmp_path):
    chance = random.Random(5)
    letters = "".join(map(chr, range(0x4E00, 0x4E28)))

    def page(canvas):
        signs = chance.choices([*"()[]{|∑∫√=+", "lim"], k=20)
        for text in [*letters, *signs]:
            size = chance.choice([5, 7, 10] if text in letters else [10, 16, (10, 27)])
            put(canvas, at(text, chance.randrange(130), chance.randrange(0, 40, 2), size))
        for _ in range(6):
            x, y = 200 + chance.randrange(130), 460 + chance.randrange(50)
            canvas.line(x, y, x + chance.randrange(4, 30), y)

    document = read(draw(tmp_path, *[page] * 30))
    found = document.to_markdown() + "".join(aside.text for aside in document.set_aside)
    assert "<sub>" in found
    assert {found.count(letter) for letter in letters} == {30}


def test_a_formula_at_the_foot_of_a_page_is_no_footer(tmp_path):
    def page(canvas):
        put(canvas, *(at(PROSE, 0, 12 * line) for line in range(40)), at("x + y = 1", 100, -40), y=90)

    assert texts(read(draw(tmp_path, page)))[-1] == "x + y = 1"
