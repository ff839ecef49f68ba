import pytest
from docx import Document as WordFile
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx import Presentation

import chunkwright
from chunkwright.store.terms import find_terms, term_string

# By turns level and lowered.
RUNS = ["So log", "2", "8 is not 101", "2", ", and CO", "2", " has a V", "max", " in H", "2", "O."]
WRITTEN = "So log₂8 is not 101₂, and CO₂ has a V<sub>max</sub> in H₂O."


def html(path):
    path.write_text("".join(f"<sub>{text}</sub>" if at % 2 else text for at, text in enumerate(RUNS)))


def docx(path):
    file = WordFile()
    paragraph = file.add_paragraph()
    for at, text in enumerate(RUNS):
        paragraph.add_run(text).font.subscript = bool(at % 2)
    file.save(path)


def pptx(path):
    file = Presentation()
    box = file.slides.add_slide(file.slide_layouts[6]).shapes.add_textbox(0, 0, 8_000_000, 900_000)
    for at, text in enumerate(RUNS):
        run = box.text_frame.paragraphs[0].add_run()
        run.text = text
        run.font._element.set("baseline", str(-25000 * (at % 2)))
    file.save(path)


def xlsx(path):
    file, low = Workbook(), InlineFont(vertAlign="subscript")
    file.active["A1"] = CellRichText(
        [TextBlock(low, text) if at % 2 else text for at, text in enumerate(RUNS)]
    )
    file.save(path)


@pytest.mark.parametrize(
    ("write", "extension"), [(html, "html"), (html, "md"), (docx, "docx"), (pptx, "pptx"), (xlsx, "xlsx")]
)
def test_a_subscript_is_written_alike_in_every_format(tmp_path, write, extension):
    write(path := tmp_path / f"a.{extension}")
    assert WRITTEN in chunkwright.read(path).to_markdown()


def test_a_subscript_is_a_part_of_its_keyword():
    text = "CO₂, V<sub>max</sub> PM<sub>2.5</sub> C<sub>2n</sub>H Q<sub>总</sub> ∑<sub>i=1</sub>"
    assert term_string(text) == term_string("CO2, Vmax PM2.5 C2nH Q总 i=1")
    assert [term.text for term in find_terms(text)] == term_string(text).split()


def test_a_quote_may_be_typed_level_unless_that_makes_another_number(tmp_path):
    html(path := tmp_path / "a.html")
    with chunkwright.Library(tmp_path / "a.db") as library:
        library.add(path, vectors=False)
        for quote in ("and CO2 has a Vmax in H2O", "So log2 8 is not 101₂", "So log₂ 8 is not", WRITTEN):
            assert library.locate(quote), quote
        for quote in ("So log28 is not", "is not 1012, and CO2 has"):
            assert not library.locate(quote), quote


def row(*parts):
    return "".join(part if part.startswith("<") else f"<mi>{part}</mi>" for part in parts)


def tag(name, *parts):
    return f"<{name}>{row(*parts)}</{name.split()[0]}>"


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ([tag("msub", "log", "2"), "8"], "log₂8"),
        ([tag("munderover", "∑", tag("mrow", "i", "=", "1"), "n"), "x"], "∑<sub>i=1</sub><sup>n</sup> x"),
        ([tag("munder", "lim", "n→∞"), "a"], "lim<sub>n→∞</sub> a"),
        ([tag("mfrac", tag("mrow", "a", "+", "b"), "2c")], "(a+b)/(2c)"),
        ([tag("mroot", "x+1", "3"), "+", tag("msqrt", "a", "b")], "<sup>3</sup>√(x+1)+√(ab)"),
        (["(", tag('mfrac linethickness="0"', "n", "k"), ")"], "(n choose k)"),
        ([tag("mfenced", tag("mstyle", tag('mfrac linethickness="0.0pt"', "n+1", "k")))], "((n+1) choose k)"),
        ([tag("mrow", "("), tag("mstyle", tag('mfrac linethickness="0%"', "n", "k")), ")"], "(n choose k)"),
        (["[", tag('mfrac linethickness="0"', "n", "k"), "]"], "[n; k]"),
        ([tag('mfrac linethickness="0.5px"', "n", "k")], "n/k"),
        ([tag("mmultiscripts", "U", tag("mprescripts"), "92", "235")], "₉₂<sup>235</sup>U"),
        (["a", tag("mmultiscripts", "F", "1", tag("none"), tag("mprescripts"), "2", tag("none"))], "a ₂F₁"),
        ([tag("mmultiscripts", "R", "i", "j")], "R<sub>i</sub><sup>j</sup>"),
        ([tag("mfrac", "1", "⌊x+1⌋"), "+", tag("mfrac", "|a−b|", "2")], "1/⌊x+1⌋+|a−b|/2"),
        ([tag("mover", "x", "¯")], "x\u0305"),
        (
            [
                tag(
                    "mfenced",
                    tag("mtable", *(tag("mtr", tag("mtd", a), tag("mtd", b)) for a, b in ("12", "34"))),
                )
            ],
            "(1 2; 3 4)",
        ),
        (
            ["x", "<mi hidden>secret</mi>", '<mi style="color: white">secret</mi>', tag("annotation", "y")],
            "x",
        ),
    ],
)
def test_mathml_is_written_as_a_word_equation_is(parts, text):
    document = chunkwright.read(f"<p><math>{row(*parts)}</math>".encode(), name="a.html")
    assert [block.text for block in document.blocks] == [text]
