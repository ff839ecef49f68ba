"""Spaces in listings, between words of code, and beside links."""

import re

import pytest

from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import SENTENCE, text, write
from tests.layout.typeset import texts

FONTS = "".join(
    f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{font} /Encoding /WinAnsiEncoding >>"
    for name, font in (("C", "Courier"), ("L", "LCIRCLE10"))
)
CODE = 'model D1 D(Is=2e-6 Rs=0.5)\nfor a in range(10):\n        if a == 2 or b: print("x=%d" % a, f[i])'


def glyphs(words, x, y, font="C", gap=0.0):
    shown = f" {-100 * gap} ".join(f"<{ord(one):02x}>" for one in words)
    return f"BT /{font} 10 Tf {x} {y} Td [{shown}] TJ ET\n"


def listing(cell):
    """Each token is spread over its cells, with as much room at its ends as between its letters."""
    commands = ""
    for row, line in enumerate(CODE.splitlines()):
        for token in re.finditer(r"[A-Za-z]\w*|[^A-Za-z ]+", line):
            gap = (cell - 6) * len(token[0]) / (len(token[0]) + 1)
            commands += glyphs(token[0], 100 + cell * token.start() + gap, 470 - 12 * row, gap=gap)
    return commands


@pytest.mark.parametrize("cell", [6, 6.5, 7.05])
def test_a_listing_has_a_space_only_where_a_cell_is_empty(tmp_path, cell):
    assert texts(read(write(tmp_path, text(SENTENCE) + listing(cell), fonts=FONTS))) == [SENTENCE, CODE]


def test_the_round_corners_of_a_frame_are_no_text(tmp_path):
    corners = "".join(glyphs("a", x, y, "L") for x in (92, 460) for y in (482, 434))
    assert texts(read(write(tmp_path, text(SENTENCE) + listing(7) + corners, fonts=FONTS))) == [
        SENTENCE,
        CODE,
    ]


@pytest.mark.parametrize("words", [["git", "add", "-p"], ["x", "=", "y"]])
def test_words_of_code_in_a_sentence_keep_its_narrow_spaces(tmp_path, words):
    commands, x = text("Now type"), 143.6
    for word in words:
        commands += glyphs(word, x, 500)
        x += 6 * len(word) + 2.5
    assert texts(read(write(tmp_path, commands, fonts=FONTS))) == [f"Now type {' '.join(words)}"]


@pytest.mark.parametrize(("gap", "space"), [(150, " "), (20, "")])
def test_a_gap_beside_a_link_is_a_space_if_the_others_are_as_narrow(tmp_path, gap, space):
    commands = (
        f"BT /F 10 Tf -1.28 Tw 100 500 Td (See the ) Tj 0 0 1 rg (annex) Tj 0 g [-{gap} (2024 too)] TJ ET"
    )
    assert texts(read(write(tmp_path, commands))) == [f"See the annex{space}2024 too"]
