"""Fonts whose character maps disagree with their glyphs, however little they set."""

import re
import unicodedata
from itertools import combinations
from pathlib import Path

import pytest
import reportlab
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ocr.triage.decision import Reason
from tests.ingest.pdf.drawn import draw, read, sentence
from tests.ingest.pdf.test_scans import aside, decided, said
from tests.ingest.pdf.written import SENTENCE, stream, write
from tests.ingest.pdf.written import text as typed
from tests.ocr.printed import font

FACES = {name: Path(reportlab.__file__).parent / "fonts" / f"{name}.ttf" for name in ("Vera", "VeraBI")}
SHUFFLED = dict(zip("0123456789", "3795062814", strict=True))


def shifted(text, by):
    return {character: chr(ord(character) + by) for character in text if character != " "}


def heading(text, face):
    pdfmetrics.registerFont(TTFont(face, FACES.get(face) or font(10, chinese=True).path))

    def page(canvas):
        sentence(canvas)
        canvas.setFont(face, 16)
        canvas.drawString(100, 600, text)

    return page


def mapped(folder, wrong, *pages):
    """The map of each embedded font gives those characters for these."""

    def entry(found):
        character = chr(int(found[2], 16))
        return b"%s <%04X>" % (found[1], ord(wrong.get(character, character)))

    path = draw(folder, *pages, pageCompression=0)
    data = path.read_bytes()
    changed = re.sub(rb"(<\w\w>) <(\w{4})>", entry, data)
    assert changed != data
    path.write_bytes(changed)
    return path


def swapped(first, second):
    return {first: second, second: first}


def body(document):
    return said(document).removesuffix(SENTENCE).strip()


PAID = "Paid 38,690 of 71,245 in June"
MENDED = [
    (PAID, "Vera", swapped("3", "8")),
    (PAID, "VeraBI", swapped("5", "6")),
    (PAID, "Vera", {"9": "2"}),  # two glyphs then yield one character
    (PAID, "Vera", {"2": "9"}),
    (PAID, "Vera", {",": "%"}),
    (PAID, "Vera", {"n": "i"}),
    ("收入3,586元", "Han", swapped("3", "5")),
    ("The ﬁrst gate was ﬂawed", "Vera", {"ﬁ": "i", "ﬂ": "l"}),
]
GARBLED = [
    ("1,250", "Vera", SHUFFLED),
    ("1,250", "Vera", dict(zip("1250", "7943", strict=True))),  # the map has true ones of these too
    ("Annual Report", "Vera", shifted("Annual Report", 1)),
    ("NOTICE", "VeraBI", shifted("NOTICE", 3)),
    ("Scope", "Vera", shifted("Scope", -29)),
    ("付款条件", "Han", dict(zip("付款条件", "条件付款", strict=True))),
    ("資產負債表", "Han", shifted("資產負債表", 7)),
    ("年度报告", "Han", dict(zip("年度报告", "ᠡᠪᠴᠹ", strict=True))),
]


@pytest.mark.parametrize(("text", "face", "wrong"), MENDED)
def test_a_glyph_gives_the_character_that_it_plainly_shows(tmp_path, text, face, wrong):
    document = read(mapped(tmp_path, wrong, heading(text, face)))
    assert (body(document), decided(document)) == (unicodedata.normalize("NFKC", text), [])


def test_no_two_digits_can_be_swapped_unnoticed(tmp_path):
    for pair in combinations("0123456789", 2):
        document = read(mapped(tmp_path, swapped(*pair), heading(PAID, "Vera")))
        words = set(said(document).split()) - set(SENTENCE.split())
        assert words < set(PAID.split()) if document.unread else body(document) == PAID


@pytest.mark.parametrize(("text", "face", "wrong"), GARBLED)
def test_glyphs_in_doubt_are_set_aside_and_reported(tmp_path, text, face, wrong):
    document = read(mapped(tmp_path, wrong, heading(text, face)))
    assert (said(document), len(document.unread), len(aside(document, "garbled"))) == (SENTENCE, 1, 1)


@pytest.mark.parametrize(("text", "face", "wrong"), [GARBLED[0], GARBLED[2], GARBLED[5]])
def test_ocr_reads_what_the_glyphs_show(tmp_path, text, face, wrong):
    document = read(mapped(tmp_path, wrong, heading(text, face)), ocr="auto")
    assert (body(document), decided(document)) == (text, [(Reason.PARTLY_GARBLED, True)])


def test_without_ocr_a_glyph_in_doubt_costs_only_its_word(tmp_path):
    document = read(mapped(tmp_path, {"0": "4"}, heading(PAID, "Vera")))  # it may as well be an O
    assert (body(document), len(document.unread)) == ("Paid of 71,245 in June", 1)


def with_map(folder, font, codes, wrong, *objects):
    pairs = "".join(f"<{code}> <{ord(character):04x}> " for code, character in wrong.items())
    cmap = stream(f"begincmap {len(wrong)} beginbfchar {pairs} endbfchar endcmap")
    commands = f"BT /M 12 Tf 100 600 Td {codes} Tj ET"
    return write(folder, commands, cmap, *objects, fonts=f"/M << /Type /Font {font} /ToUnicode 5 0 R >>")


@pytest.mark.parametrize("name", ["Times-Roman", "ArialMT", "Gatekeeper-Book"])
def test_a_font_that_the_file_does_not_hold_gives_what_its_encoding_draws(tmp_path, name):
    font = f"/Subtype /TrueType /BaseFont /{name} /Encoding /WinAnsiEncoding /FontDescriptor << /Flags 32 >>"
    assert said(read(with_map(tmp_path, font, f"({PAID})", {"33": "8", "38": "3"}))) == PAID


def test_a_sign_gives_what_it_shows_and_not_its_code(tmp_path):
    signs = TTFont("Signs", FACES["Vera"])
    signs.face.name = b"JournalMathPi"
    pdfmetrics.registerFont(signs)

    def page(canvas):
        canvas.setFont("Signs", 12)
        canvas.drawString(100, 600, "% ÷")

    assert said(read(mapped(tmp_path, {"%": "6", "÷": "4"}, page))) == "% ÷"


def test_a_glyph_that_no_low_code_draws_is_cut_from_the_page(tmp_path):
    """The codes are the numbers of Vera's digits, plus 1,000. The 8 yields a 3, as the 3 does."""
    program = FACES["Vera"].read_bytes().decode("latin-1")
    numbers = (bytes(2000) + b"".join(n.to_bytes(2) for n in range(29))).decode("latin-1")
    font = (
        "/Subtype /Type0 /BaseFont /Vera /Encoding /Identity-H /DescendantFonts [<< /Subtype /CIDFontType2"
        " /BaseFont /Vera /DW 636 /CIDToGIDMap 7 0 R /FontDescriptor << /Flags 4 /FontFile2 6 0 R >> >>]"
    )
    code = {digit: f"{1019 + int(digit):04x}" for digit in "358"}
    wrong = {code["3"]: "3", code["5"]: "5", code["8"]: "3"}
    path = with_map(
        tmp_path, font, f"<{''.join(map(code.get, '3858'))}>", wrong, stream(program), stream(numbers)
    )
    assert said(read(path)) == "3858"


@pytest.mark.parametrize("target", ["0000", "ffff", "d835dc00", "d800", ""])
@pytest.mark.parametrize("state", ["", "0 Tz", "0 1 -1 0 200 200 Tm", "/M 0 Tf"])
def test_no_map_or_setting_costs_the_rest_of_the_page(tmp_path, target, state):
    cmap = stream(f"begincmap 2 beginbfchar <33> <{target}> <38> <0035> endbfchar endcmap")
    commands = f"q BT /M 12 Tf 100 600 Td {state} (3858) Tj ET Q {typed(SENTENCE)}"
    fonts = "/M << /Subtype /Type1 /BaseFont /Times-Roman /ToUnicode 5 0 R >>"
    assert SENTENCE in said(read(write(tmp_path, commands, cmap, fonts=fonts)))


def test_the_box_that_a_font_draws_for_what_it_lacks_proves_nothing(tmp_path):
    program = stream(FACES["Vera"].read_bytes().decode("latin-1"))
    font = "/Subtype /TrueType /BaseFont /Vera /FontDescriptor << /Flags 4 /FontFile2 6 0 R >>"
    document = read(with_map(tmp_path, font, "<0102>", {"01": "河", "02": "水"}, program))
    assert (said(document), decided(document)) == ("河水", [])


@pytest.mark.parametrize(
    ("text", "face"), [case[:2] for case in MENDED + GARBLED] + [("Жук ＡＢ１２ ①② αβγ", "Han")]
)
def test_a_true_map_passes(tmp_path, text, face):
    assert decided(read(draw(tmp_path, heading(text, face)))) == []


def test_small_capitals_pass(tmp_path):
    lower = {character: character.lower() for character in "NOTICEAPLY"}
    assert decided(read(mapped(tmp_path, lower, heading("NOTICE TO APPLY", "Vera")))) == []


def test_a_page_is_judged_alike_whatever_was_read_before_it(tmp_path):
    path = mapped(tmp_path, SHUFFLED, heading("Total 1,250", "Vera"), heading("Total", "Vera"))
    for order in ([1, 2], [2, 1]):
        with PdfFile(path, None) as file:
            assert {number: bool(file.read(number).mismapped) for number in order} == {1: True, 2: False}
