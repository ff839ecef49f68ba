import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.ingest.pdf.written import HELVETICA, lines, text, write

OBLIQUE = "/O " + HELVETICA.replace("Helvetica", "Helvetica-Oblique")


def one_pass(words, font, drawn):
    """Leaves holes for the characters that are not `drawn`."""
    steps = (f"({each})" if drawn(each) else str(-stringWidth(each, "Helvetica", 1000)) for each in words)
    return f"BT /{font} 10 Tf 100 500 Td [{' '.join(steps)}] TJ ET\n"


@pytest.mark.parametrize("second", ["rd", "rd ", "aeiou"])
def test_a_line_drawn_a_font_at_a_time_is_read_in_order(tmp_path, page_of, second):
    words = "Record a brief order from each dredger and add dried reed"
    commands = one_pass(words, "F", lambda each: each not in second)
    commands += one_pass(words, "O", lambda each: each in second)
    assert lines(page_of(write(tmp_path, commands, fonts=OBLIQUE))) == [words]


def test_texts_that_lie_over_each_other_are_not_shuffled(tmp_path, page_of):
    commands = text("Harbour dues") + "BT /O 10 Tf 103 500 Td (Cancelled) Tj ET"
    page = page_of(write(tmp_path, commands, fonts=OBLIQUE))
    assert sorted(word.text for word in page.words) == ["Cancelled", "Harbour", "dues"]
