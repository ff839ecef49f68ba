"""Measures the everyday Han characters in Noto and WenKai (both OFL), for `ocr.han_script`.

A character's shape is the mean of its edges over several fonts, blurs and misplacements, along the axes
that best tell characters apart (linear discriminants).
"""

import argparse
import random
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy.linalg import eigh

from chunkwright.ocr.han_script import SHAPES, SIDE, STEP, edges_along, unit_length

FACES = [
    *(  # the mainland's and Taiwan's, within each file
        (f"Noto{family}CJK-{weight}.ttc", face)
        for family in ("Sans", "Serif")
        for weight in ("Regular", "Bold")
        for face in (2, 3)
    ),
    *[(f"LXGWWenKai-{weight}.ttf", 0) for weight in ("Light", "Regular", "Bold")] * 2,
]
AXES = 48
SHRINKAGE = 0.5  # of the mean variance, for the fonts that were not seen
LINE = 12  # characters

_font = lru_cache(ImageFont.truetype)


def groups():
    """The first levels of GB 2312 and Big5, by which of the two standards have them."""
    found = {"simplified": [], "shared": [], "traditional": []}
    for character in map(chr, range(0x4E00, 0xA000)):
        mainland, taiwan = (character.encode(codec, "ignore") for codec in ("gb2312", "big5"))
        is_mainland, is_taiwan = b"\xb0" < mainland < b"\xd8", b"\xa4\x3f" < taiwan < b"\xc6\x7f"
        if is_mainland:  # Big5's second level has 万 and 与, which no traditional text uses
            found["shared" if is_taiwan else "simplified"].append(character)
        elif is_taiwan:
            found["shared" if mainland else "traditional"].append(character)
    return found


def measured(characters, path, face, chance):
    """Set in lines, so that each has the edges of neighbours beside it."""
    order, edges = chance.sample(characters, len(characters)), {}
    for start in range(0, len(order), LINE):
        text, size = order[start : start + LINE], chance.randrange(24, 48)
        pitch = size * chance.uniform(0.95, 1.15)
        picture = Image.new("L", (round(pitch * LINE), 2 * size), 255)
        middles = [round(pitch * (at + 0.5)) for at in range(len(text))]
        for middle, character in zip(middles, text, strict=True):
            font = _font(path, round(size * chance.uniform(0.88, 1)), face)
            place = middle, size * chance.gauss(1, 0.025)
            ImageDraw.Draw(picture).text(place, character, 0, font, anchor="mm")
        line = np.asarray(picture.filter(ImageFilter.GaussianBlur(chance.uniform(0.3, 1.1))))
        rows = np.flatnonzero(line.min(axis=1) < 200)
        above, below = (round(size * max(0, chance.gauss(0, 0.06))) for _ in range(2))
        line = line[rows[0] - above : rows[-1] + 1 + below]
        stretch = chance.uniform(0.92, 1.08)
        line = np.asarray(Image.fromarray(line).resize((round(stretch * len(line[0])), len(line))))
        steps = [round(stretch * middle * SIDE / len(line) / STEP) for middle in middles]
        edges.update(zip(text, edges_along(line)[steps], strict=True))
    return np.array([edges[character] for character in characters])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="a folder with fonts-noto-cjk and fonts-lxgw-wenkai in it")
    folder, chance, named = parser.parse_args().fonts, random.Random(0), groups()
    characters = [character for group in named.values() for character in group]
    seen = np.array([measured(characters, next(folder.rglob(name)), face, chance) for name, face in FACES])
    means, centre = seen.mean(axis=0), seen.mean(axis=(0, 1))
    within = np.cov((seen - means).reshape(-1, len(centre)).T)
    within += SHRINKAGE * within.diagonal().mean() * np.eye(len(centre))
    projection = eigh(np.cov(means.T), within)[1][:, -AXES:]
    shapes = (unit_length((means - centre) @ projection) * 31).round().astype(np.int8)
    parts = np.split(shapes, np.cumsum([len(group) for group in named.values()])[:-1])
    np.savez_compressed(
        SHAPES,
        characters=np.array(list(map(ord, characters)), np.uint16),
        centre=centre,
        projection=projection.astype(np.float16),
        **dict(zip(named, parts, strict=True)),
    )


if __name__ == "__main__":
    main()
