import pytest

from chunkwright.ingest.numerals import numeral
from tests.ingest.docx.making import p, read, run, texts


def section(settings):
    return f"<w:sectPr><w:footnotePr>{settings}</w:footnotePr></w:sectPr>"


def test_each_section_numbers_its_notes_in_its_own_way(tmp_path):
    def noted(text, lead=""):
        return f'{run(text)}<w:r>{lead}<w:footnoteReference w:id="0"/></w:r>'

    circled = '<w:numFmt w:val="decimalEnclosedCircle"/><w:numRestart w:val="eachPage"/>'
    body = (
        p(noted("a"))
        + p(noted("b"), section('<w:numFmt w:val="upperRoman"/><w:numStart w:val="4"/>'))
        + p(noted("c"), section('<w:numRestart w:val="eachSect"/>'))
        + p(noted("d") + noted("e") + noted("f", "<w:lastRenderedPageBreak/>"))
        + section(circled)
    )
    plain = [text.replace("<sup>", "").replace("</sup>", "") for text in texts(read(tmp_path, body))]
    assert plain == ["aIV", "bV", "c1", "d①e②f①"]


@pytest.mark.parametrize(
    ("count", "number_format", "label"),
    [
        (121, "cardinalText", "One hundred twenty-one"),
        (12, "ordinalText", "Twelfth"),
        (40, "ordinalText", "Fortieth"),
        (23, "ordinalText", "Twenty-third"),
        (6, "chicago", "††"),
        (28, "lowerLetter", "bb"),
        (11, "ideographZodiacTraditional", "甲戌"),
        (3, "russianLower", "в"),
        (15, "ganada", "가"),
        (26, "hex", "1A"),
        (7, "001, 002, 003, ...", "007"),
    ],
)
def test_uncommon_number_formats(count, number_format, label):
    assert numeral(count, number_format) == label
