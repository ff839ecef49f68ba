"""Fits the weights of `ocr.mark_shapes` to lines that are drawn in free fonts, blurred and speckled."""

import argparse
import random
import string
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from sklearn.neural_network import MLPClassifier

from chunkwright.ocr.ink import INK
from chunkwright.ocr.mark_shapes import CLASSES, SEVERAL, WEIGHTS, high_blots
from chunkwright.ocr.segments import black_on_white
from scripts.han_shapes import groups

PACKAGES = "fonts-liberation, -texgyre, -lmodern, -dejavu, -crosextra-carlito, -noto-cjk and -lxgw-wenkai"
LATIN = [
    *(
        f"Liberation{family}-{style}.ttf"
        for family in ("Serif", "Sans")
        for style in ("Regular", "Bold", "Italic")
    ),
    *(
        f"texgyre{family}-regular.otf"
        for family in ("termes", "heros", "pagella", "schola", "bonum", "adventor")
    ),
    *("lmroman10-regular.otf", "lmroman10-italic.otf", "lmsans10-regular.otf", "Carlito-Regular.ttf"),
    *("DejaVuSans.ttf", "DejaVuSerif.ttf", "LiberationMono-Regular.ttf"),
]
CHINESE = [
    "NotoSansCJK-Regular.ttc",
    "NotoSerifCJK-Regular.ttc",
    "NotoSansCJK-Bold.ttc",
    "LXGWWenKai-Regular.ttf",
]
LEVEL_SIGNS = [
    *'“”‘’"\'*°™®^?!%=~-“”’"*°',
    "**",
    "’s",
    "”.",
    "°C",
    '":',
    "”;",
    '",',
    '"]',
    "’”",
    "T",
    "7",
    "P",
    "F",
    "Y",
    "ï",
    "é",
]
HAN = [character for group in groups().values() for character in group] + [*"八小心门川的儿以"] * 100
RAISED_SIGNS = [*"*‡§o+-®0", "th", "st", "nd", "rd", "[1]", "(a)"]
LINES, WORDS, HIDDEN = 36_000, 5, 128
FINE = 2  # times as large as it is read

_font = cache(ImageFont.truetype)


def pieces(chance, is_chinese):
    """Each with whether it is raised."""
    for _ in range(WORDS):
        letters = string.ascii_lowercase * 5 + "rtfk" * 4 + string.ascii_uppercase + string.digits
        word = "".join(chance.choices(letters, k=chance.randint(2, 4)))
        if is_chinese and chance.random() < 0.8:
            word = "".join(chance.choices(HAN, k=2))
        yield word + chance.choice(["", "", "", "", ",", ".", ")", " "]), False
        if (kind := chance.random()) < 0.55:
            yield chance.choice([*CLASSES[2:], *"abcde"]), True
        elif kind < 0.63:
            listed = (",".join(sorted(chance.sample(each, 2))) for each in ("abcdef", "123456789"))
            yield (
                chance.choice([*listed, str(chance.randrange(10, 30)), str(chance.randrange(10, 200))]),
                True,
            )
        elif kind < 0.69:
            yield chance.choice(RAISED_SIGNS), True
        else:
            yield chance.choice(LEVEL_SIGNS), False
        yield chance.choice(["", "", "", "，"] if is_chinese else [" ", " ", " ", "", ", ", ". "]), False


def drawn(path, chance):
    """A line, and the columns of its raised characters."""
    size, small, rise = FINE * chance.randrange(22, 40), chance.uniform(0.56, 0.76), chance.uniform(0.3, 0.45)
    picture, x, marks = Image.new("L", (6 * WORDS * size, 2 * size), 255), size / 2, []
    draw, parts = ImageDraw.Draw(picture), list(pieces(chance, path.name in CHINESE))
    for text, is_raised in parts[chance.random() < 0.2 :]:
        font = _font(path, round(size * (small if is_raised else 1)))
        draw.text((x, size * (1.4 - rise * is_raised)), text, 0, font, anchor="ls")
        if is_raised and text not in RAISED_SIGNS:
            marks.append((text if text in CLASSES else SEVERAL, x / FINE, (x + font.getlength(text)) / FINE))
        x += font.getlength(text)
    picture = picture.crop((0, 0, min(picture.width, x + size), picture.height)).reduce(FINE)
    ink = 255.0 - np.asarray(picture.filter(ImageFilter.GaussianBlur(chance.uniform(0.2, 1.15))))
    ink += np.random.default_rng(chance.randrange(LINES)).normal(0, chance.uniform(0, 7), ink.shape)
    if chance.random() < 0.15:  # a scanner of two tones
        ink = 255 * (ink > chance.uniform(70, 120))
    rows = np.flatnonzero((ink > INK).any(axis=1))
    return black_on_white(ink[rows[0] : rows[-1] + 1].clip(0, 255).astype(np.uint8)), marks


def is_all_of(blot, x0, x1):
    """But for the room that a character has beside it."""
    return x0 < (blot.x0 + blot.x1) / 2 < x1 and 0.62 * (x1 - x0) < blot.x1 - blot.x0 + 2 < x1 - x0 + 6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help=f"a folder with {PACKAGES} in it")
    folder, chance, features, classes = parser.parse_args().fonts, random.Random(0), [], []
    paths = [next(folder.rglob(name)) for name in (*LATIN, *CHINESE * 2)]
    for _ in range(LINES):
        line, marks = drawn(chance.choice(paths), chance)
        for blot in high_blots(line):
            own = (text for text, x0, x1 in marks if is_all_of(blot, x0, x1))
            features.append(blot.features)
            classes.append(CLASSES.index(next(own, "")))
    model = MLPClassifier((HIDDEN,), alpha=0.01, batch_size=256, max_iter=40, random_state=0)
    model.fit(np.array(features), classes)
    layers = model.coefs_[0], model.intercepts_[0], model.coefs_[1], model.intercepts_[1]
    names = "hidden", "hidden_bias", "last", "last_bias"
    np.savez_compressed(
        WEIGHTS, **{n: each.astype(np.float16) for n, each in zip(names, layers, strict=True)}
    )


if __name__ == "__main__":
    main()
