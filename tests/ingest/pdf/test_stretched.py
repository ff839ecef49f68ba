"""Tall brackets: those with no character, those made of pieces, and what they hold."""

import pytest

from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import stream, text, write
from tests.layout.typeset import texts

# The strokes of left-hand signs, 600 wide and 2400 high.
STROKES = {
    "()": "550 2400 m 0 1800 0 600 550 0 c",
    "[]": "550 2370 m 150 2370 l 150 30 l 550 30 l",
    "⌈⌉": "550 2370 m 150 2370 l 150 0 l",
    "⌊⌋": "150 2400 m 150 30 l 550 30 l",
    "⟨⟩": "550 2400 m 50 1200 l 550 0 l",
    "{}": "550 2400 m 300 2350 300 2250 300 2100 c 300 1500 l 300 1300 200 1230 50 1200 c"
    " 200 1170 300 1100 300 900 c 300 300 l 300 150 300 50 550 0 c",
    "||": "300 2400 m 300 0 l",
    "‖‖": "200 2400 m 200 0 l 400 2400 m 400 0 l",
    "top": "550 2400 m 150 1900 150 1000 150 0 c",
    "stem": "150 2400 m 150 0 l",
    "foot": "150 2400 m 150 1400 150 500 550 0 c",
    "zigzag": "50 2400 m 550 1800 l 50 1200 l 550 600 l 50 0 l",
}


def formula(folder, left, right, cells, characters=None):
    """The strokes of each side are stacked about the axis. By default each is mapped to U+FFFD."""
    glyphs = [(name, 1) for name in left] + [(name, -1) for name in right]
    codes = range(65, 65 + len(glyphs))
    drawings = [
        stream(f"600 0 0 0 600 2400 d1 {side} 0 0 1 {300 - 300 * side} 0 cm 60 w 1 j {STROKES[name]} S")
        for name, side in glyphs
    ]
    targets = zip(codes, characters or "\ufffd" * len(glyphs), strict=True)
    entries = " ".join(f"<{code:02x}> <{ord(character):04x}>" for code, character in targets)
    procedures = " ".join(f"/g{code} {code - 59} 0 R" for code in codes)
    font = (
        "/T << /Type /Font /Subtype /Type3 /FontBBox [0 0 600 2400] /FontMatrix [.001 0 0 .001 0 0] "
        f"/CharProcs << {procedures} >> /ToUnicode 5 0 R /Encoding <<"
        f" /Differences [65 {' '.join(f'/g{code}' for code in codes)}] >> /FirstChar 65 /LastChar {codes[-1]}"
        f" /Widths [{'600 ' * len(glyphs)}] >>"
    )

    def side(x, own):
        return "".join(
            f"BT /T 10 Tf {x} {502.5 + 12 * len(own) - 24 * at} Td <{code:02x}> Tj ET\n"
            for at, code in enumerate(own, 1)
        )

    end = max(x + 5.6 * len(words) * size[0] / 10 for words, x, _, *size in ((*cell, 10) for cell in cells))
    commands = text("w =", 100) + side(119, codes[: len(left)])
    commands += "".join(text(words, 125 + x, 500 + up, *size) for words, x, up, *size in cells)
    commands += side(125 + end, codes[len(left) :])
    mapping = stream(f"begincmap {len(glyphs)} beginbfchar {entries} endbfchar endcmap")
    return texts(read(write(folder, commands, mapping, *drawings, fonts=font)))


SQUARE = [("1", 0, 6), ("2", 15, 6), ("3", 0, -6), ("4", 15, -6)]
TALL_ROWS = [(words, 15 * (at % 2), 24 - 16 * (at // 2)) for at, words in enumerate("12345678")]


@pytest.mark.parametrize("pair", [name for name in STROKES if len(name) == 2])
def test_a_bracket_with_no_character_is_known_by_its_shape(tmp_path, pair):
    assert formula(tmp_path, [pair], [pair], SQUARE) == [f"w = {pair[0]}1 2; 3 4{pair[1]}"]


def test_another_shape_is_not_guessed(tmp_path):
    assert formula(tmp_path, ["zigzag"], ["zigzag"], SQUARE) == ["w = \ufffd1 2; 3 4\ufffd"]


@pytest.mark.parametrize(
    ("pieces", "characters", "pair"),
    [
        (["top", "stem", "foot"], None, "()"),
        (["⌈⌉", "stem", "⌊⌋"], None, "[]"),
        (["stem", "stem", "⌊⌋"], None, "⌊⌋"),
        (["‖‖"] * 3, None, "‖‖"),
        (["top", "stem", "foot"], "\uf8eb\uf8ec\uf8ed\uf8f6\uf8f7\uf8f8", "()"),
        (["⌈⌉", "stem", "stem"], "⎡⎢⎢⎤⎥⎥", "⌈⌉"),
        (["top", "stem", "foot"], "⎧⎨⎩⎫⎬⎭", "{}"),
    ],
)
def test_pieces_make_one_bracket(tmp_path, pieces, characters, pair):
    assert formula(tmp_path, pieces, pieces, TALL_ROWS, characters) == [
        f"w = {pair[0]}1 2; 3 4; 5 6; 7 8{pair[1]}"
    ]


def test_a_brace_alone_opens_cases(tmp_path):
    cells = [("1", 0, 6), ("if x > 0", 16, 6), ("0", 0, -6), ("else", 16, -6)]
    assert formula(tmp_path, ["{}"], [], cells) == ["w = {1 if x > 0; 0 else"]


@pytest.mark.parametrize(
    ("pair", "cells", "expected"),
    [
        ("()", [("n", 0, 6.77), ("k", 0.3, -6.86)], "(n choose k)"),
        ("()", [("n+1", 0, 6.77), ("k", 6, -6.86)], "((n+1) choose k)"),
        ("()", [("n", 0, 4.44, 7), ("k", 0.2, -3.45, 7)], "(n choose k)"),
        ("()", [("n", 0, 6.1), ("k", 0.3, -5.9)], "(n; k)"),
        ("()", [("n", 0, 3.8, 7), ("k", 0.2, -2.2, 7)], "(n; k)"),
        ("()", [("n", 5, 6.77), ("k", 5.3, -6.86)], "(n; k)"),
        ("[]", [("n", 0, 6.77), ("k", 0.3, -6.86)], "[n; k]"),
    ],
)
def test_a_binomial_is_told_from_a_column_by_its_spacing(tmp_path, pair, cells, expected):
    assert formula(tmp_path, [pair], [pair], cells, pair) == [f"w = {expected}"]
