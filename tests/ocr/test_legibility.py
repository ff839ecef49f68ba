import random

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import chunkwright
from chunkwright.ocr.page import PARTLY_ILLEGIBLE
from tests.ocr.printed import Paper, font

EITHER_ENGINE = pytest.mark.parametrize("engine", ["tesseract", "rapidocr"])
PROSE = [
    "The river rose after three days of rain and every crew moved",
    "sand to the lower bank before dark.",
]
RUSSIAN = "Общество с ограниченной ответственностью"
NOTE, SHAKE = "money to repair their harbour fences", 1.7  # pixels


def page():
    return Paper(1300, 500).lines(80, 100, PROSE)


def read(paper, folder, engine, suffix="png"):
    paper.scanned().save(path := folder / f"a.{suffix}", dpi=(200, 200))
    return chunkwright.read(path, ocr_engine=engine)


def outcome(document):
    return " ".join(block.text for block in document.blocks), [unread.cause for unread in document.unread]


def place_of(document):
    [aside] = document.set_aside
    assert aside.reason == "illegible"
    return [edge * 200 / 72 for edge in aside.box[1:]]


@EITHER_ENGINE
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_a_line_in_another_script_is_set_aside_with_its_place(tmp_path, engine, suffix):
    paper = page().lines(80, 280, [RUSSIAN])
    document = read(paper, tmp_path, engine, suffix)
    assert outcome(document) == (" ".join(PROSE), [PARTLY_ILLEGIBLE])
    assert place_of(document) == pytest.approx(paper.draw.textbbox((80, 280), RUSSIAN, font(30, True)), abs=6)


@EITHER_ENGINE
def test_a_line_keeps_the_words_around_what_cannot_be_read(tmp_path, engine):
    paper = page().lines(
        80, 280, ["The label on the crate says 영수증은 월말까지 보관해 주십시오 and nothing more."]
    )
    text, causes = outcome(read(paper, tmp_path, engine))
    assert text.replace(" ", "").endswith("dark.Thelabelonthecratesaysandnothingmore.")
    assert causes == [PARTLY_ILLEGIBLE]


@EITHER_ENGINE
def test_a_formula_on_several_levels_is_set_aside_whole(tmp_path, engine):
    paper = page().lines(400, 290, ["y + z ="]).lines(530, 262, ["4a + 3b"]).lines(560, 315, ["2c"])
    paper.draw.line((515, 309, 650, 309), "black", 2)
    document = read(paper, tmp_path, engine)
    assert outcome(document) == (" ".join(PROSE), [PARTLY_ILLEGIBLE])
    assert place_of(document) == pytest.approx([400, 270, 627, 345], abs=8)


def test_a_plain_equation_is_read(tmp_path):
    document = read(page().lines(400, 290, ["y = 3a + 12"]), tmp_path, "tesseract")
    assert outcome(document) == (" ".join([*PROSE, "y=3a+12"]), [])


@EITHER_ENGINE
@pytest.mark.parametrize(
    ("length", "causes"), [(220, []), (900, [PARTLY_ILLEGIBLE])], ids=["signature", "note"]
)
def test_scrawl_leaves_a_trace_and_more_than_a_signature_makes_the_file_partial(
    tmp_path, engine, length, causes
):
    paper, chance = page(), random.Random(1)
    for x in range(100, 100 + length, 22):
        paper.draw.line(
            [(x + chance.uniform(0, 16), 280 + chance.uniform(0, 30)) for _ in range(5)], "black", 2
        )
    document = read(paper, tmp_path, engine)
    assert outcome(document) == (" ".join(PROSE), causes)
    assert place_of(document) == pytest.approx([100, 280, 100 + length, 310], abs=12)


def by_hand(text, seed):
    """Slanted, and with every stroke astray."""
    ink = np.asarray(Paper(1300, 500).lines(120, 280, [text], 34).picture.convert("L"))
    chance, (down, across) = np.random.default_rng(seed), np.mgrid[:500, :1300]
    astray = [ndimage.gaussian_filter(chance.normal(size=ink.shape), 4) for _ in range(2)]
    places = [
        down + SHAKE * astray[0] / astray[0].std(),
        across + 0.4 * (down - 300) + SHAKE * astray[1] / astray[1].std(),
    ]
    paper = page()
    paper.picture.paste(
        "black", mask=Image.fromarray(255 - ndimage.map_coordinates(ink, places, order=1, cval=255))
    )
    return paper


@pytest.mark.parametrize(("seed", "lost"), [(6, ""), (7, "their ")], ids=["steady", "unsteady"])
def test_a_handwritten_word_stays_only_if_it_reads_the_same_again(tmp_path, seed, lost):
    document = read(by_hand(NOTE, seed), tmp_path, None)
    assert outcome(document) == (
        " ".join([*PROSE, NOTE.replace(lost, "")]),
        [PARTLY_ILLEGIBLE] if lost else [],
    )
    assert [aside.reason for aside in document.set_aside] == (["illegible"] if lost else [])
