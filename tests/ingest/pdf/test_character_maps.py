"""Fonts whose character maps disagree with their glyphs, however little they set."""

import re
from pathlib import Path

import pytest
import reportlab
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ocr.triage.decision import Reason
from tests.ingest.pdf.drawn import draw, read, sentence
from tests.ingest.pdf.test_scans import aside, decided, said
from tests.ingest.pdf.written import SENTENCE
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


GARBLED = [
    ("1,250", "Vera", SHUFFLED),
    ("Paid 38,690 of 71,245 in June", "VeraBI", SHUFFLED),
    ("Paid 38,690 of 71,245 in June", "Vera", {"1": "7", "7": "1"}),
    ("1,250", "Vera", dict(zip("1250", "7943", strict=True))),  # the map has true ones of these too
    ("Annual Report", "Vera", shifted("Annual Report", 1)),
    ("NOTICE", "VeraBI", shifted("NOTICE", 3)),
    ("Scope", "Vera", shifted("Scope", -29)),
    ("付款条件", "Han", dict(zip("付款条件", "条件付款", strict=True))),
    ("資產負債表", "Han", shifted("資產負債表", 7)),
    ("年度报告", "Han", dict(zip("年度报告", "ᠡᠪᠴᠹ", strict=True))),
]


@pytest.mark.parametrize(("text", "face", "wrong"), GARBLED)
def test_a_few_wrong_characters_are_set_aside_and_reported(tmp_path, text, face, wrong):
    document = read(mapped(tmp_path, wrong, heading(text, face)))
    assert (said(document), len(document.unread)) == (SENTENCE, 1)
    assert aside(document, "garbled") == [text.translate(str.maketrans(wrong))]


@pytest.mark.parametrize(("text", "face", "wrong"), [GARBLED[0], GARBLED[4], GARBLED[7]])
def test_ocr_reads_what_the_glyphs_show(tmp_path, text, face, wrong):
    document = read(mapped(tmp_path, wrong, heading(text, face)), ocr="auto")
    assert (said(document), decided(document)) == (f"{text} {SENTENCE}", [(Reason.PARTLY_GARBLED, True)])


@pytest.mark.parametrize(("text", "face"), [case[:2] for case in GARBLED] + [("Жук ＡＢ１２ ①② αβγ", "Han")])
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
