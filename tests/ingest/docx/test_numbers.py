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
        (15, "hebrew1", "טו"),
        (123, "hebrew1", "קכג"),
        (26, "hex", "1A"),
        (101, "japaneseCounting", "百一"),
        (101, "japaneseDigitalTenThousand", "一〇一"),
        (21, "koreanCounting", "이십일"),
        (21, "koreanLegal", "스물하나"),
        (21, "thaiCounting", "ยี่สิบเอ็ด"),
        (11, "vietnameseCounting", "mười một"),
        (125, "vietnameseCounting", "một trăm hai mươi lăm"),
        (199, "hindiCounting", "एक सौ निन्यानवे"),
        (2, "hindiVowels", "ख"),
        (17, "hindiConsonants", "अं"),
        (7, "001, 002, 003, ...", "007"),
    ],
)
def test_uncommon_number_formats(count, number_format, label):
    assert numeral(count, number_format) == label


@pytest.mark.parametrize(
    ("start", "number_format", "pattern"),
    [("9" * 5000, "decimal", "%1"), (9999, "chicago", "%1" * 5000), (1, "0" * 9000, "%1")],
    ids=["start", "pattern", "format"],
)
def test_a_label_is_short_whatever_its_list_states(tmp_path, start, number_format, pattern):
    level = f'<w:start w:val="{start}"/><w:numFmt w:val="{number_format}"/><w:lvlText w:val="{pattern}"/>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    )
    item = p("Pay the fee.", '<w:numPr><w:numId w:val="1"/></w:numPr>')
    text = read(tmp_path, item, numbering=numbering).to_markdown()
    assert "Pay the fee." in text and len(text) < 4000
