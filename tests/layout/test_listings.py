import pytest

from chunkwright.layout.content import TextStyle, Word
from tests.layout.typeset import Sheet, prose, read, rows, texts, wrap

CODE = """\
def load(van, crates):
    total = 0     # 公斤
    for crate in crates:
        total += crate.weight - 1

    return total"""


def typed(sheet, x, baseline, text, font="Courier"):
    """Each character is 6 points wide. Returns the baseline for what follows."""
    for line in text.split("\n"):
        at = x
        for piece in line.split(" "):
            if piece:
                style = TextStyle(font if piece.isascii() else "Song")
                sheet.words.append(
                    Word(at, baseline - 8, at + 6 * len(piece), baseline + 2, piece, 10, style)
                )
            at += 6 * (len(piece) + 1)
        baseline += 12
    return baseline + 10


def listings(document):
    return [text for text in texts(document) if "\n" in text]


@pytest.mark.parametrize("font", ["Courier", "CMTT10", "CIDFont+F3"])
def test_code_keeps_its_lines_and_indents(font):
    sheet = Sheet()
    sheet.paragraph(60, typed(sheet, 80, sheet.paragraph(60, 120, prose(1)), CODE, font), prose(2))
    document = read(sheet)
    assert texts(document) == [prose(1), CODE, prose(2)]
    assert f"\n\n```\n{CODE}\n```\n\n" in document.to_markdown()


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_a_listing_goes_on_over_a_page_break(cut):
    first, second, lines = Sheet(), Sheet(), CODE.split("\n")
    typed(first, 80, first.paragraph(60, 600, prose(1)), "\n".join(lines[:cut]))
    second.paragraph(60, typed(second, 80, 120, "\n".join(lines[cut:])), prose(2))
    _, listing, _ = read(first, second).blocks
    assert (listing.text, listing.pages) == (CODE, (1, 2))


def test_a_page_of_nothing_but_code_is_code():
    sheet = Sheet()
    typed(sheet, 80, 120, CODE)
    assert texts(read(sheet)) == [CODE]


def test_a_printout_loses_its_header_and_is_one_listing():
    sheets = [Sheet() for _ in range(3)]
    for number, sheet in enumerate(sheets, 1):
        typed(sheet, 80, 50, f"Printed from the yard, page {number}")
        typed(sheet, 80, 86, "\n".join([CODE.replace("load", "load" + "s" * number)] * 9))
    document = read(*sheets)
    [listing] = texts(document)
    assert (listing.count("def "), listing.count("Printed")) == (27, 0)


def test_aligned_assignments_are_no_table():
    code = "\n".join(
        f"{name:<12}= {n}00      # in mm" for n, name in enumerate(["width", "depth", "top"] * 2, 1)
    )
    sheet = Sheet()
    typed(sheet, 80, sheet.paragraph(60, 120, prose(1)), code)
    assert texts(read(sheet)) == [prose(1), code]


def test_line_numbers_are_set_aside():
    sheet = Sheet()
    start = sheet.paragraph(60, 120, prose(1))
    for number, line in enumerate(CODE.split("\n")):
        sheet.line(62, start + 12 * number, str(number + 1), size=7)
        typed(sheet, 80, start + 12 * number, line)
    document = read(sheet)
    assert texts(document) == [prose(1), CODE]
    assert [(aside.reason, aside.text) for aside in document.set_aside] == [("margin", "1 2 3 4 5 6")]


def test_a_typewritten_page_is_prose():
    sheet = Sheet()
    at = typed(sheet, 60, 120, "Harbour Office\nQuay Street")
    typed(sheet, 60, at, "\n".join(wrap(prose(1), 380)))
    typed(
        sheet,
        60,
        500,
        "The keeper is to open the gate as clause 4(a)\nand clause 7(b) of the lease of the quay require.",
    )
    document = read(sheet)
    assert prose(1) in texts(document)
    assert not listings(document)


@pytest.mark.parametrize("text", ["https://example.org/a_b\n/c?d=e_f", "\n".join(wrap(prose(3), 380))])
def test_a_broken_address_or_a_quoted_letter_is_no_code(text):
    sheet = Sheet()
    typed(sheet, 60, sheet.paragraph(60, 120, prose(1)), text)
    assert not listings(read(sheet))


def test_a_ruled_table_of_names_in_code_stays_a_table():
    sheet, cells = Sheet(), [["max_load", "int"], ["gate_name", "str"], ["opens_at", "time"]]
    sheet.paragraph(60, 120, prose(1))
    sheet.grid([60, 200, 340], [300, 320, 340, 360])
    for number, row in enumerate(cells):
        for x, text in zip((65, 205), row, strict=True):
            typed(sheet, x, 314 + 20 * number, text)
    assert rows(read(sheet).blocks[-1].table) == cells


FIT = """\
            Estimate Std. Error z value Pr(>|z|)
(Intercept)   1.0633     0.0414   25.71    0.002
depth         0.9961     0.0535   18.61    0.011
width         0.0491     0.0231    2.12    0.034
slope         0.1134     0.0762    1.48    0.139"""
SERIES = "                   Aa        Bb        Cc\n" + "\n".join(
    f"2031-02-0{n} {1.3 * (-1) ** n:10.7f} {n / 7:.7f} {n / 9:.7f}" for n in range(1, 8)
)
CARRIED_OVER = FIT.split("\n", 1)[1] + "\n\nR> summary(fit)"


@pytest.mark.parametrize("output", [FIT, SERIES, CARRIED_OVER])
def test_the_output_of_a_program_keeps_its_spacing(output):
    sheet = Sheet()
    sheet.paragraph(60, typed(sheet, 80, sheet.paragraph(60, 120, prose(1)) + 20, output) + 20, prose(2))
    assert texts(read(sheet)) == [prose(1), output, prose(2)]


def test_a_frame_makes_no_table_of_the_output_of_a_program():
    sheet = Sheet()
    sheet.paragraph(60, 120, prose(1))
    typed(sheet, 80, 300, FIT)
    sheet.grid([75, 400], [289, 354])
    assert texts(read(sheet)) == [prose(1), FIT]


def test_a_typed_table_with_a_heading_over_two_columns_stays_a_table():
    lines = ["                 Year ended 30 June", "Work             2030          2031"]
    lines += [
        f"{name:15}{n}1,204        {n}2,310" for n, name in enumerate(["Dredging", "Mowing", "Pumps"], 1)
    ]
    sheet = Sheet()
    typed(sheet, 80, sheet.paragraph(60, 120, prose(1)) + 20, "\n".join(lines))
    assert rows(read(sheet).tables[0])[-1] == ["Pumps", "31,204", "32,310"]


@pytest.mark.parametrize("gap", [2, 6])
def test_a_command_keeps_its_line_and_its_place_within_a_sentence(gap):
    sheet, before, after = Sheet(), f"{prose(1)} To load the van we use", f"which is all. {prose(2)}"
    baseline = sheet.paragraph(60, 120, before) - 10 + gap
    sheet.paragraph(60, typed(sheet, 80, baseline, "load(van, crates)") - 10 + gap, after)
    assert texts(read(sheet)) == [before, "load(van, crates)", after]
