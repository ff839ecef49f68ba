import pytest

from chunkwright.layout.page import lay_out_page
from tests.ingest.pdf.written import lines, said, stream, text, write


def box(x=100, y=499, paint="S", side=9):
    return f"{x} {y} {side} {side} re {paint}\n"


CROSS = "100 499 m 109 508 l S 100 508 m 109 499 l S\n"
CHOICES = text("By road", 114) + box(y=479) + text("By sea", 114, 480)


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("first", "sign"),
    [
        (box(), "☐"),
        ("q 1 g " + box(paint="B") + "Q ", "☐"),
        (box() + CROSS, "☒"),
        (box() + "101 503 m 104 500 l 111 510 l S\n", "☑"),
        (box(paint="B"), "☒"),
        (box() + box(102, 501, "f", 5), "☒"),
        (box() + text("X", 101.5, 500.5, 8), "☒"),
        ("100 499 9 .5 re f 100 508 9 .5 re f 100 499 .5 9 re f 109 499 .5 9.5 re f\n" + CROSS, "☒"),
    ],
)
def test_a_drawn_box_is_a_sign_before_its_label(tmp_path, page_of, first, sign, turn):
    page = page_of(write(tmp_path, first + CHOICES, page=f"/Rotate {turn}"))
    assert [part.text for part in lay_out_page(page).parts] == [f"{sign} By road", "☐ By sea"]


def test_boxes_after_their_labels(tmp_path, page_of):
    commands = text("Yes", 79) + box() + CROSS + text("No", 140) + box(157)
    assert said(page_of(write(tmp_path, commands)).words) == "Yes ☒ No ☐"


@pytest.mark.parametrize(
    "commands",
    [
        "q 1 0 0 rg " + box(paint="B") + "Q " + CHOICES,
        box(paint="B") + CHOICES + "200 520 20 60 re B 260 520 20 90 re B\n",
        box(paint="B") + box(y=479, paint="B") + text("By road", 114) + text("By sea", 114, 480),
        box(side=4) + box(y=479, side=4) + text("By road", 114) + text("By sea", 114, 480),
        box() + box(91) + box(91, 490) + box(y=490) + text("By road", 114) + text("By sea", 114, 480),
        box(102) + "113 499 60 9 re S\n" + CHOICES.replace(box(y=479), box(102, 479) + "113 479 60 9 re S\n"),
        text("By road By sea", 20) + box(),
    ],
    ids=[
        "coloured legend",
        "black legend",
        "filled bullets",
        "small bullets",
        "cells",
        "framed cells",
        "end of a proof",
    ],
)
def test_other_squares_are_no_check_boxes(tmp_path, page_of, commands):
    assert said(page_of(write(tmp_path, commands)).words) == "By road By sea"


@pytest.mark.parametrize(
    ("font", "code", "sign"),
    [
        ("Wingdings2", "F052", "☑"),
        ("ABCDEF+Wingdings#202", "0052", "☑"),
        ("Wingdings-Regular", "00A8", "☐"),
        ("Wingdings-Regular", "0178", "•"),
        ("Wingdings-Regular", "2611", "☑"),
        ("Wingdings-Regular", "0039", "✓"),
        ("Wingdings2", "0035", "☑"),
        ("OpenSymbol", "F052", "☑"),
        ("Wingdings3", "F075", "▶"),
        ("Webdings", "0061", "✔"),
        ("ZapfDingbatsITC", "0038", "✘"),
        ("OpenSymbol", "F0FE", "☑"),
    ],
)
def test_a_symbol_font_gives_the_sign_that_it_shows(tmp_path, page_of, font, code, sign):
    codes = stream(f"begincmap 1 beginbfchar <41> <{code}> endbfchar endcmap")
    fonts = (
        f"/Y << /Type /Font /Subtype /TrueType /BaseFont /{font} /Encoding /WinAnsiEncoding"
        " /FirstChar 65 /LastChar 65 /Widths [800] /ToUnicode 5 0 R"
        f" /FontDescriptor << /FontName /{font} /Flags 32 /FontBBox [0 -200 1000 800] >> >>"
    )
    commands = "BT /Y 10 Tf 100 500 Td (A) Tj ET\n" + text("Agreed", 112)
    assert lines(page_of(write(tmp_path, commands, codes, fonts=fonts))) == [f"{sign} Agreed"]


def test_the_standard_dingbats_need_no_map(tmp_path, page_of):
    fonts = "/Y << /Type /Font /Subtype /Type1 /BaseFont /ZapfDingbats >>"
    commands = "BT /Y 10 Tf 100 500 Td (4) Tj ET\n" + text("Agreed", 112)
    assert lines(page_of(write(tmp_path, commands, fonts=fonts))) == ["✔ Agreed"]
