"""Glyphs for which a font gives no character."""

import re

import pytest

from tests.ingest.pdf.drawn import draw, read, sentence
from tests.ingest.pdf.test_character_maps import heading, mapped
from tests.ingest.pdf.test_scans import said
from tests.ingest.pdf.written import SENTENCE, stream, text, write


def unmapped(folder, words):
    """ReportLab gives the characters beyond ASCII the first codes, and these lose their entries."""
    path = draw(folder, heading(words, "Vera"), pageCompression=0)
    data = path.read_bytes()
    path.write_bytes(changed := re.sub(rb"<[01]\w> <\w{4}>", lambda entry: b" " * len(entry[0]), data))
    assert changed != data
    return path


@pytest.mark.parametrize("words", ["A dose of 20 µg for those aged ≥18", "It is 4 ± 1 °C † © 2024 • cold"])
def test_a_sign_is_known_by_its_shape(tmp_path, words):
    assert said(read(unmapped(tmp_path, words))) == f"{words} {SENTENCE}"


def test_a_ligature_is_known_by_its_shape(tmp_path):
    words = "The {}rst cases were con{}rmed by the laboratory"
    found = said(read(unmapped(tmp_path, words.format("\ufb01", "\ufb01"))))
    assert found == f"{words.format('fi', 'fi')} {SENTENCE}"


def test_a_ligature_with_a_private_code_is_known_too(tmp_path):
    path = mapped(tmp_path, {"\ufb01": "\uf001"}, heading("The \ufb01rst cases were counted", "Vera"))
    assert said(read(path)) == f"The first cases were counted {SENTENCE}"


def test_a_letter_is_not_guessed_nor_taken_for_a_hyphen(tmp_path):
    assert said(read(unmapped(tmp_path, "Our café lies by the old Åre weir"))).startswith(
        "Our caf\ufffd lies by the old \ufffdre weir"
    )


@pytest.mark.parametrize("code", [2, 9, 10, 13, 0x88])
def test_a_drawn_glyph_is_read_at_the_code_of_a_hyphen_or_of_white_space(tmp_path, code):
    bar = stream("1000 0 0 240 1000 280 d1 0 240 1000 40 re f")
    font = (
        "/T << /Type /Font /Subtype /Type3 /FontBBox [0 0 1000 1000] /FontMatrix [.001 0 0 .001 0 0]"
        f" /CharProcs << /a1 5 0 R >> /Encoding << /Differences [{code} /a1] >>"
        f" /FirstChar {code} /LastChar {code} /Widths [1000] >>"
    )
    commands = f"BT /F 10 Tf 100 500 Td (Rain) Tj /T 10 Tf <{code:02x}> Tj /F 10 Tf (and sleet) Tj ET\n"
    path = write(tmp_path, commands + text(SENTENCE, y=400), bar, fonts=font)
    assert said(read(path)) == f"Rain—and sleet {SENTENCE}"


def test_a_true_letter_at_such_a_code_stays(tmp_path):
    assert said(read(draw(tmp_path, heading("Łeba and Šiauliai", "Vera"), sentence))).startswith("Łeba and Š")
