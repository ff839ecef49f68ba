import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from chunkwright.layout.page import lay_out_page
from tests.ingest.pdf.written import text, write


def as_tex_sets(line, rise=0, length=3):
    """A kern and a rule stand for each underscore."""
    x, commands = 100, ""
    for number, piece in enumerate(line.split("_")):
        if number:
            commands += f"{x + 0.6} {500 + rise} {length} 0.4 re f\n"
            x += 0.6 + length
        commands += text(piece, x, 500)
        x += stringWidth(piece, "Helvetica", 10)
    return commands


@pytest.mark.parametrize(
    "line", ["Call set_tank_level first.", "Both _level and tank_ are kept.", "See v2_3."]
)
def test_a_short_rule_on_the_baseline_is_an_underscore(tmp_path, page_of, line):
    page = page_of(write(tmp_path, as_tex_sets(line)))
    assert ([part.text for part in lay_out_page(page).parts], page.rules) == ([line], [])


@pytest.mark.parametrize(
    "commands",
    [
        as_tex_sets("Call set_level first.", rise=3),
        as_tex_sets("Signed by_on the day.", length=14),
        text("I agree.") + "100 499.5 2.8 0.4 re f\n",
    ],
    ids=["dash", "blank", "underline"],
)
def test_other_rules_are_not(tmp_path, page_of, commands):
    assert "_" not in "".join(word.text for word in page_of(write(tmp_path, commands)).words)
