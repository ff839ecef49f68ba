"""Terms and declarations stay with what is said of them."""

from chunkwright.layout.content import TextStyle
from chunkwright.layout.hyphens import Dehyphenator
from chunkwright.layout.text import LINE_END_HYPHEN, join_lines
from tests.layout.typeset import BOLD, Sheet, measure, prose, read, texts, wrap

CODE = TextStyle("Courier")


def test_a_hanging_term_opens_its_own_paragraph():
    sheet, expected = Sheet(), [prose(1, 50)]
    baseline = sheet.paragraph(60, 100, expected[0]) - 10
    for seed, (term, length) in enumerate({"-c": 7, "-l": 30, "-p": 21, "-v": 9, "-x": 44}.items()):
        sheet.line(60, baseline, term, style=BOLD)
        baseline = sheet.lines(96, baseline, wrap(prose(seed, length), 444))
        expected.append(f"{term} {prose(seed, length)}")
    assert texts(read(sheet)) == expected


def test_a_declaration_is_whole_with_its_kind_after_it():
    sheet, expected = Sheet(), []
    for row, (name, kind) in enumerate(
        {"lift": "[Function]", "lower": "[Macro]", "lock": "[Function]"}.items()
    ):
        baseline = 100 + 70 * row
        sheet.line(60, baseline, f"void {name} (struct gate *gate,", style=CODE)
        sheet.line(540 - measure(kind, 10), baseline, kind)
        sheet.line(110, baseline + 12, "int height)", style=CODE)
        sheet.paragraph(88, baseline + 24, prose(row, 30), 440)
        expected += f"void {name} (struct gate *gate, int height) {kind}", prose(row, 30)
    assert texts(document := read(sheet)) == expected
    assert [block.is_code for block in document.blocks] == [True, False] * 3


def test_a_name_that_is_cut_after_an_underscore_is_one_word_but_a_blank_is_not():
    assert join_lines(["call gate_", "lift, signed ____", "Keeper"]) == "call gate_lift, signed ____ Keeper"


def test_one_stray_hyphen_sets_no_example():
    broken = f"com{LINE_END_HYPHEN}mand"
    assert Dehyphenator(["com-mand", "command " * 9]).resolve(broken) == "command"
    assert Dehyphenator(["com-mand", "command"]).resolve(broken) == "com-mand"


def test_an_address_that_is_cut_at_a_dot_is_whole_but_one_that_ends_a_sentence_is_not_joined():
    assert join_lines(["See https://locks.", "example.org/fees."]) == "See https://locks.example.org/fees."
    assert join_lines(["See www.example.org.", "lift opens it."]) == "See www.example.org. lift opens it."
