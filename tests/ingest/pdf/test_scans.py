"""Each kind of page, from the decision to the text that is indexed."""

import random
import subprocess
import sys
from difflib import SequenceMatcher
from functools import partial

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from chunkwright.model.account import block_characters, characters_by_reason
from chunkwright.ocr.triage.decision import Reason
from tests.ingest.pdf.drawn import draw, draw_outlined, read, sentence
from tests.ingest.pdf.written import SENTENCE, stream, text, write
from tests.ocr.printed import font

LINES = [
    "The river rose quickly after three days of heavy rain, and the keeper",
    "opened both gates before dawn. Farmers along the lower valley moved",
    "their cattle to higher ground while engineers watched the old bridge.",
]
PROSE = " ".join(LINES)
TYPED = "".join(text(line, 80, 600 - 16 * n, 12) for n, line in enumerate(LINES))


def said(document):
    kept = sum(map(block_characters, document.blocks))
    assert document.characters_read == kept + sum(characters_by_reason(document.set_aside).values())
    return " ".join(block.text for block in document.blocks if block.text)


def has_prose(document):
    matches = SequenceMatcher(None, said(document), PROSE, autojunk=False).get_matching_blocks()
    return sum(match.size for match in matches if match.size > 4) > 0.95 * len(PROSE)


def decided(document):
    return [(Reason(decision.reason), decision.recognised) for decision in document.page_decisions]


def aside(document, reason):
    return [item.text for item in document.set_aside if item.reason == reason]


def scan(folder, *over, skew=0.0):
    picture = printed(folder, TYPED).convert("L").rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
    return pictured(folder, picture, *over)


def pictured(folder, picture, *over):
    def page(canvas):
        canvas.drawImage(ImageReader(picture), 0, 0, 600, 800)
        for more in over:
            more(canvas)

    return draw(folder, page)


def photograph():
    blots = np.random.default_rng(1).integers(0, 255, (16, 12, 3), np.uint8)
    return Image.fromarray(blots).resize((600, 800), Image.Resampling.BICUBIC)


def header(canvas):
    canvas.drawString(80, 690, "Received by the county archive")


def layer(lines):
    def hidden(canvas):
        written = canvas.beginText(80, 600)
        written.setFont("Helvetica", 12, 16)
        written.setTextRenderMode(3)
        written.textLines(lines)
        canvas.drawText(written)

    return hidden


def garbled(folder, more="", **settings):
    """The prose in a font whose character map swaps its letters."""
    letters = range(ord("a"), ord("z") + 1)
    pairs = "".join(
        f"<{a:02x}> <{b:04x}> " for a, b in zip(letters, random.Random(2).sample(letters, 26), strict=True)
    )
    mapping = f"1 begincodespacerange <00> <ff> endcodespacerange 26 beginbfchar {pairs} endbfchar"
    fonts = "/G << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman /ToUnicode 5 0 R >>"
    return write(folder, TYPED.replace("/F", "/G") + more, stream(mapping), fonts=fonts, **settings)


def test_sound_pages_are_not_listed_and_load_no_engine(tmp_path):
    path = draw(tmp_path, sentence, lambda canvas: None)
    assert [tuple(d) for d in read(path, ocr="auto").page_decisions] == [(2, "blank", False)]
    script = (
        "import sys, pathlib; from chunkwright.ingest.pdf import read_pdf, ReadOptions;"
        "read_pdf(pathlib.Path(sys.argv[1]), ReadOptions()); assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)


def test_a_scan_is_recognised(tmp_path):
    document = read(scan(tmp_path), ocr="auto")
    assert has_prose(document)
    assert (decided(document), document.unread) == ([(Reason.NO_TEXT, True)], ())


@pytest.mark.parametrize(
    ("options", "advice"), [({}, "--ocr auto"), ({"ocr": "auto", "ocr_lang": "xyz"}, "install")]
)
def test_without_ocr_a_scan_keeps_its_header_and_says_what_to_do(tmp_path, options, advice):
    document = read(scan(tmp_path, header), **options)
    assert (said(document), decided(document)) == (
        "Received by the county archive",
        [(Reason.SCAN_UNDER_TEXT, False)],
    )
    assert advice in document.unread[0].cause


def test_a_header_over_a_skewed_scan_is_read_once_in_its_place(tmp_path):
    document = read(scan(tmp_path, header, skew=1.5), ocr="auto")
    assert has_prose(document)
    assert said(document).count("Received by the county archive") == 1
    assert document.blocks[0].boxes[0].x0 == pytest.approx(80, abs=2)


def test_a_typed_watermark_is_not_recognised_with_the_scan(tmp_path):
    def watermark(canvas):
        canvas.rotate(30)
        canvas.setFont("Helvetica", 60)
        canvas.drawString(300, 380, "SPECIMEN")

    document = read(scan(tmp_path, watermark), ocr="auto")
    assert has_prose(document)
    assert aside(document, "watermark") == ["SPECIMEN"]


def test_text_over_a_photograph_is_sound(tmp_path):
    document = read(pictured(tmp_path, photograph(), sentence))
    assert (said(document), decided(document), document.unread) == (SENTENCE, [], ())


def test_a_photograph_is_not_unread_once_ocr_has_looked(tmp_path):
    document = read(pictured(tmp_path, photograph()), ocr="auto")
    assert (said(document), document.unread) == ("", ())
    assert [block.kind for block in document.blocks] == ["image"]


@pytest.mark.parametrize(
    ("lines", "decision"),
    [
        (LINES, (Reason.SOUND_LAYER, False)),
        (["Tlie r1ver ro~e qu!ckly aftcr thrcc d4ys of hcavY ra;n"] * 3, (Reason.POOR_LAYER, True)),
        ([line.replace("er", "on").replace("at", "ul") for line in LINES], (Reason.POOR_LAYER, True)),
        ([*LINES[1:], LINES[0]], (Reason.POOR_LAYER, True)),
        (["The river"], (Reason.UNFIT_LAYER, True)),
        (LINES[:2], (Reason.UNFIT_LAYER, True)),
    ],
)
def test_a_hidden_layer_is_kept_only_if_it_is_sound(tmp_path, lines, decision):
    document = read(scan(tmp_path, layer(lines)), ocr="auto")
    assert decided(document) == [decision]
    assert has_prose(document)
    assert len(said(document)) < 1.04 * len(PROSE)


def printed(folder, commands):
    return pdfium.PdfDocument(write(folder, commands))[0].render(200 / 72).to_pil().convert("RGB")


PAID = "The county paid 1,250 pounds for the gates, and 386 for the bridge."


@pytest.mark.parametrize("is_under", [False, True])
def test_a_layer_with_only_wrong_digits_is_replaced(tmp_path, is_under):
    picture = printed(tmp_path, TYPED + text(PAID, 80, 552, 12))
    wrong = PAID.replace("1,250", "7,943").replace("386", "520")

    def under(canvas):
        for n, line in enumerate([*LINES, wrong]):
            canvas.setFont("Helvetica", 12)
            canvas.drawString(80, 600 - 16 * n, line)
        canvas.drawImage(ImageReader(picture), 0, 0, 600, 800)

    path = draw(tmp_path, under) if is_under else pictured(tmp_path, picture, layer([*LINES, wrong]))
    assert PAID in said(read(path, ocr="auto"))


LEDGER = [f"Gate {n + 2} cost {1237 * (n + 3):,} pounds when the keeper bought it." for n in range(14)]


def with_layer(folder, shown, hidden):
    commands = "".join(text(line, 80, 600 - 16 * n, 12) for n, line in enumerate(shown))
    return pictured(folder, printed(folder, commands), layer(hidden))


@pytest.mark.parametrize("engine", ["tesseract", "rapidocr"])
def test_every_slip_of_a_sound_layer_is_mended(tmp_path, engine):
    hidden = [*LEDGER]
    slips = {
        1: ("4,948", "4,943"),
        5: ("keeper", "kecper"),
        8: ("13,607", "13,67"),
        12: ("bought", "brought"),
    }
    for n, slip in slips.items():
        hidden[n] = LEDGER[n].replace(*slip)
        assert hidden[n] != LEDGER[n]
    document = read(with_layer(tmp_path, LEDGER, hidden), ocr="auto", ocr_engine=engine)
    assert (said(document), decided(document)) == (" ".join(LEDGER), [(Reason.SOUND_LAYER, False)])


def test_a_slip_in_a_chinese_layer_is_mended(tmp_path):
    pdfmetrics.registerFont(TTFont("Wide", font(10, chinese=True).path))
    shown = [
        "连续三天大雨之后河水上涨，管理员在天亮以前打开了闸门。",
        "下游的农民把牛羊赶到高处，修理费用共计3,586元。",
    ]

    def page(lines, mode):
        def drawn(canvas):
            canvas.setFont("Wide", 12)
            for n, line in enumerate(lines):
                canvas.drawString(80, 600 - 18 * n, line, mode=mode)

        return drawn

    picture = pdfium.PdfDocument(draw(tmp_path, page(shown, 0)).read_bytes())[0].render(3).to_pil()
    hidden = [shown[0].replace("打开", "打井"), shown[1].replace("586", "536")]
    document = read(pictured(tmp_path, picture, page(hidden, 3)), ocr="auto")
    assert said(document).replace(" ", "") == "".join(shown)
    assert decided(document) == [(Reason.SOUND_LAYER, False)]


@pytest.mark.parametrize("ocr", ["off", "auto"])
@pytest.mark.parametrize(
    "mark", ["1 g {} re f", "0.5 g {} re f", "{} re f 1 g " + text("b6 b7", 181, 584, 12)]
)
def test_a_word_erased_from_the_scan_does_not_leak_from_its_layer(tmp_path, mark, ocr):
    picture = printed(tmp_path, TYPED + mark.format("181 580 39 14"))
    document = read(pictured(tmp_path, picture, layer(LINES)), ocr=ocr)
    assert "fore" not in document.to_markdown() + "".join(aside(document, "garbled"))
    assert "Farmers along the lower valley" in said(document)


@pytest.mark.parametrize("ocr", ["off", "auto"])
def test_a_word_under_a_lone_bar_with_a_white_label_does_not_leak(tmp_path, ocr):
    picture = printed(tmp_path, TYPED + "78 548 52 14 re f 1 g " + text("b6 b7 b8", 80, 552, 12))
    document = read(pictured(tmp_path, picture, layer([*LINES, "Marlowe"])), ocr=ocr)
    assert "Marlowe" not in document.to_markdown() + "".join(aside(document, "garbled"))
    assert (PROSE in said(document), bool(document.unread)) == (True, ocr == "off")


@pytest.mark.parametrize("paint", ["1 0 0 rg", "0.6 g", "70 564 420 14 re f 1 g"])
def test_a_layer_over_a_line_in_another_color_is_kept(tmp_path, paint):
    lines = [text(line, 80, 600 - 16 * n, 12) for n, line in enumerate(LINES)]
    picture = printed(tmp_path, f"{lines[0]}{lines[1]} {paint} {lines[2]}")
    document = read(pictured(tmp_path, picture, layer(LINES)), ocr="auto")
    assert (said(document), decided(document)) == (PROSE, [(Reason.SOUND_LAYER, False)])


@pytest.mark.parametrize(
    "line", ["Bydło poszło na pole, a dozorca otworzył wrota.", "После сильного дождя река быстро поднялась."]
)
def test_a_layer_in_a_language_that_the_engine_lacks_is_kept(tmp_path, line):
    pdfmetrics.registerFont(TTFont("Wide", font(10, chinese=True).path))

    def page(canvas, mode=3):
        canvas.setFont("Wide", 12)
        for n in range(3):
            canvas.drawString(80, 600 - 18 * n, line, mode=mode)

    picture = pdfium.PdfDocument(draw(tmp_path, partial(page, mode=0)).read_bytes())[0].render(3).to_pil()
    assert said(read(pictured(tmp_path, picture, page), ocr="auto")) == " ".join([line] * 3)


@pytest.mark.parametrize("options", [{}, {"ocr": "auto", "ocr_lang": "xyz"}])
def test_without_ocr_a_layer_is_kept_and_what_it_leaves_out_is_reported(tmp_path, options):
    whole = read(scan(tmp_path, layer(LINES)), **options)
    assert (said(whole), decided(whole), whole.unread) == (PROSE, [(Reason.UNCHECKED_LAYER, False)], ())
    part = read(scan(tmp_path, layer(LINES[:2])), **options)
    assert (said(part), len(part.unread)) == (" ".join(LINES[:2]), 1)


def test_a_clipping_under_a_typed_caption_is_recognised(tmp_path):
    lines = "".join(text(line, 80, 600 - 16 * n, 12) for n, line in enumerate(LINES * 4))
    drawn = pdfium.PdfDocument(write(tmp_path, lines))[0].render(3).to_pil()
    clipping = drawn.crop((180, drawn.height - 3 * 630, 1500, drawn.height - 3 * 400))

    def page(canvas):
        header(canvas)
        canvas.drawImage(ImageReader(clipping), 60, 400, 440, 230)

    document = read(draw(tmp_path, page), ocr="auto")
    assert decided(document) == [(Reason.SCAN_UNDER_TEXT, True)]
    assert has_prose(document)
    assert "Received by the county archive" in said(document)


def test_outlines_under_a_typed_header_are_recognised(tmp_path):
    def outlines(canvas):
        header(canvas)
        for n, line in enumerate(LINES):
            draw_outlined(canvas, line, 80, 600 - 16 * n, 12)

    document = read(draw(tmp_path, outlines), ocr="auto")
    assert decided(document) == [(Reason.OUTLINES, True)]
    assert has_prose(document)
    assert {block.kind for block in document.blocks} == {"paragraph"}


def test_the_marks_of_a_chart_are_not_outlines(tmp_path):
    def chart(canvas):
        sentence(canvas)
        for n in range(300):
            canvas.circle(100 + n % 60 * 7, 200 + n // 60 * 20, 3, fill=1)

    assert decided(read(draw(tmp_path, chart))) == []


@pytest.mark.parametrize("page", ["", "/Rotate 90", "/MediaBox [0 0 2400 3200]"])
def test_a_garbled_page_is_recognised_with_true_boxes(tmp_path, page):
    document = read(garbled(tmp_path, page=page), ocr="auto")
    assert decided(document) == [(Reason.GARBLED, True)]
    assert has_prose(document)
    box = document.blocks[0].boxes[0]
    assert (box.top if "Rotate" in page else box.x0) == pytest.approx(80, abs=3)


def test_only_the_garbled_font_is_recognised(tmp_path):
    document = read(garbled(tmp_path, text(SENTENCE, y=300)), ocr="auto")
    assert has_prose(document)
    assert [(block.text == SENTENCE, block.ocr is None) for block in document.blocks] == [
        (False, False),
        (True, True),
    ]


def test_without_ocr_garbled_words_are_never_indexed(tmp_path):
    document = read(garbled(tmp_path, text(SENTENCE, y=300)))
    assert (said(document), len(aside(document, "garbled")), len(document.unread)) == (SENTENCE, 1, 1)
    document = read(garbled(tmp_path))
    assert (said(document), len(document.unread)) == ("", 1)


def test_force_recognises_sound_text_but_no_watermark(tmp_path):
    document = read(write(tmp_path, TYPED + text("SPECIMEN", 120, 480, 60, degrees=30)), ocr="force")
    assert (decided(document), aside(document, "watermark")) == ([(Reason.SOUND, True)], ["SPECIMEN"])
    assert has_prose(document)
    assert all(block.ocr for block in document.blocks)


def test_force_loses_no_text_whose_font_is_not_in_the_file(tmp_path):
    document = read(write(tmp_path, TYPED + text("连续三天大雨之后河水上涨", 80, 300, 14)), ocr="force")
    assert said(document).count("河水上涨") == 1


def test_force_without_an_engine_keeps_sound_text_and_reports_the_page(tmp_path):
    document = read(draw(tmp_path, sentence), ocr="force", ocr_lang="xyz")
    assert (said(document), len(document.unread)) == (SENTENCE, 1)
