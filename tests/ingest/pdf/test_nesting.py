"""Formulas made at random, and set by TeX's rules in simplified form."""

import random
from typing import NamedTuple

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.ingest.pdf.drawn import draw, read
from tests.ingest.pdf.test_formulas import put
from tests.layout.typeset import texts

SIZES = (10, 7, 5)


class Box(NamedTuple):
    text: str
    width: float
    height: float
    depth: float
    pieces: list  # as `put` takes them
    bars: list
    is_factor: bool = True


def together(text, *placed, bars=(), is_factor=True):
    """Each box with how far it is along and up."""
    return Box(
        text,
        max([x + box.width for box, x, _ in placed] + [end for _, end, _ in bars]),
        max([y + box.height for box, _, y in placed] + [up for *_, up in bars]),
        max(box.depth - y for box, _, y in placed),
        [(own, along + x, up + y, size) for box, x, y in placed for own, along, up, size in box.pieces],
        [*bars, *((a + x, b + x, up + y) for box, x, y in placed for a, b, up in box.bars)],
        is_factor,
    )


def letter(text, em):
    return Box(text, stringWidth(text, "Helvetica", em), 0.72 * em, 0, [(text, 0, 0, em)], [])


def bracketed(box):
    return box.text if box.is_factor else f"({box.text})"


def fraction(top, bottom, em):
    length, axis = max(top.width, bottom.width), 0.25 * em
    rise, drop = axis + 0.2 * em + top.depth, axis - 0.15 * em - bottom.height
    placed = [(box, 1.2 + (length - box.width) / 2, y) for box, y in ((top, rise), (bottom, drop))]
    text = f"{bracketed(top)}/{bracketed(bottom)}"
    box = together(text, *placed, bars=[(1.2, length + 1.2, axis)], is_factor=False)
    return box._replace(width=length + 2.4)


def root(inner, em):
    top, foot = inner.height + 0.2 * em, inner.depth + 0.1 * em
    tall, wide = (top + foot) / 0.955, 0.549 * 1.3 * em
    sign = Box("", wide, top, foot, [("√", 0, 0.038 * tall - foot, (1.3 * em, tall))], [])
    text = f"√{inner.text}" if len(inner.text) == 1 else f"√({inner.text})"
    return together(text, (sign, 0, 0), (inner, wide, 0), bars=[(wide, wide + inner.width, top)])


def scripted(base, below, above, em):
    rise = above and max(0.41 * em, above.depth + 0.11 * em)
    drop = below and max(0.2 * em, below.height - 0.34 * em)
    if below and above:
        drop = max(drop, 0.25 * em, below.height + above.depth + 0.16 * em - rise)
    text = (
        base.text
        + (f"<sub>{below.text}</sub>" if below else "")
        + (f"<sup>{above.text}</sup>" if above else "")
    )
    placed = [(box, base.width, y) for box, y in ((below, -(drop or 0)), (above, rise)) if box]
    box = together(text, (base, 0, 0), *placed)
    return box._replace(width=box.width + 0.5)


def term(chance, depth, level):
    em, base = SIZES[level], chance.choice("abcdehknrsuvxzABFT")
    if not depth:
        return letter(base, em)
    kind, smaller = chance.choice(["fraction", "fraction", "root", "sub", "sup", "both"]), min(level + 1, 2)
    deep, other = depth - 1, chance.randrange(depth)
    if kind == "fraction":
        own = smaller if level else 0
        return fraction(*chance.sample([row(chance, deep, own), row(chance, other, own)], 2), em)
    if kind == "root":
        return root(row(chance, deep, level), em)
    below = kind != "sup" and row(chance, other if kind == "both" else deep, smaller)
    return scripted(letter(base, em), below, kind != "sub" and row(chance, deep, smaller), em)


def row(chance, depth, level):
    first = term(chance, depth, level)
    if chance.random() < 0.6:
        return first
    plus, second, space = letter("+", SIZES[level]), term(chance, 0, level), 0 if level else 2.2
    placed = (first, 0, 0), (plus, first.width + space, 0), (second, first.width + plus.width + 2 * space, 0)
    return together(f"{first.text}+{second.text}", *placed, is_factor=False)


def page_of(box):
    def page(canvas):
        put(canvas, ("w =", -19, 0, 10), *box.pieces)
        canvas.setLineWidth(0.4)
        for start, end, up in box.bars:
            canvas.line(200 + start, 460 + up, 200 + end, 460 + up)

    return page


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_fractions_roots_and_scripts_nest(tmp_path, depth):
    chance = random.Random(depth)
    for _ in range(25):
        box = row(chance, depth, 0)
        assert [text.replace(" ", "") for text in texts(read(draw(tmp_path, page_of(box))))] == [
            f"w={box.text}"
        ]


def test_a_continued_fraction_has_no_last_level(tmp_path):
    box = letter("z", 10)
    for name in "abcdehk":
        inner = together(f"{name}+{box.text}", (letter(f"{name}+", 10), 0, 0), (box, 12, 0), is_factor=False)
        box = fraction(letter("1", 10), inner, 10)
    [text] = texts(read(draw(tmp_path, page_of(box))))
    assert text.replace(" ", "") == "w=1/(k+1/(h+1/(e+1/(d+1/(c+1/(b+1/(a+z)))))))"


def test_a_long_stair_of_small_words_in_brackets_is_still_read(tmp_path):
    stair = [("ab"[step % 2], 6 + 0.45 * step, 0.3 * step - 75, 0.8) for step in range(500)]
    brackets = [(sign, along, -33, (10, 170)) for sign, along in (("[", 0), ("]", 235))]
    box = Box("", 0, 0, 0, [brackets[0], *stair, brackets[1], ("z", 20, 60, 10)], [])
    assert "".join(texts(read(draw(tmp_path, page_of(box))))).count("a") == 250


def test_a_root_ends_with_its_bar_though_no_space_follows(tmp_path):
    box = root(letter("2", 10), 10)
    box = box._replace(pieces=[box.pieces[0], ("2+3", *box.pieces[1][1:])])
    assert texts(read(draw(tmp_path, page_of(box)))) == ["w = √2+3"]
