"""Fits the network of `ocr.triage.likeness` to open fonts, and measures each character with it.

Give it a folder into which these Debian packages are unpacked, each with `fonts-` before its name: cabin,
cantarell, cardo, cmu, comic-neue, courier-prime, croscore, crosextra-caladea, crosextra-carlito,
dancingscript, dejavu-core, dejavu-extra, ebgaramond, firacode, go, inconsolata, karla, kaushanscript, lato,
league-spartan, linuxlibertine, lobster, lxgw-wenkai, noto-cjk, oldstandard, open-sans, oxygen, play,
quicksand, roboto-unhinted, sil-charis, sil-gentium, stix, vollkorn and yanone-kaffeesatz.
"""

import argparse
import random
import re
import string
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from torch.nn.functional import cross_entropy, dropout, normalize

from chunkwright.ingest.pdf.text.characters import LIGATURES
from chunkwright.ocr.triage.likeness import EM, LEVELS, TABLE, features, unit
from chunkwright.ocr.triage.spelling import is_everyday

COMMON = string.digits * 3 + string.ascii_letters + string.punctuation
SIGNS = (
    "£¥€¢§¶©®™°±×÷µ¼½¾«»¿¡‘’“”„–—−•·…†‡‰′″≤≥≠≈≡∼∞∝∂∇∑∏∫√∈∉⊂⊃⊆∪∩∧∨∀∃∅⊕⊗→←↑↓↔⇒⇔■□▪●○◆◇▲△▼►★☆✓✗"
    "´¨ˆ˜¯ˇ∗⋆∘⊤⊥∥≪≫≃≅≜↦⟨⟩⌊⌋⌈⌉ℓℝ☐☑☒▽▷◁➢✔℃"
    "àáâãäåæçèéêëìíîïñòóôõöøùúûüýßœıłšžčÀÁÄÅÆÇÈÉÑÓÖØÜŒ"
    "αβγδεϵζηθϑικλμνξπρςστυφϕχψωΓΔΘΛΞΠΣΦΨΩ"
)
# Seldom met, but a glyph must be able to look like them.
LETTERS = "".join(
    chr(code)
    for code in (*range(0xC0, 0x17F), *range(0x391, 0x3CF), *range(0x410, 0x450))
    if chr(code).isalpha() and chr(code) not in SIGNS
)
CJK_SIGNS = "、。《》〈〉「」『』【】〔〕〇①②③④⑤⑥⑦⑧⑨⑩"
FULL_WIDTH = dict(zip(",.:;?!()", "，．：；？！（）", strict=True))
TYPED = dict(zip(("ff", "fi", "fl", "ffi", "ffl"), "ﬀﬁﬂﬃﬄ", strict=True))
HAN = "".join(map(chr, range(0x4E00, 0x9FA6)))
# Fonts that do not draw their letters as such.
ODD = re.compile(r"Tamil|Initials|SC\b|Biolinum_K|Hairline|STIX(?!General|Math|-)|WenKaiMono|\[")

LARGE, FRAME = 3 * EM, 32  # pixels
SIGN_SAMPLES, HAN_SAMPLES = 300_000, 33  # in all, and of each
UNUSUAL = 15  # per cent of fonts, at either end
HIDDEN, AXES = 192, 48
EPOCHS, BATCH, SHARPNESS, LEAD = 24, 512, 16, 0.1


@cache
def face(path, index=0):
    return ImageFont.truetype(path, LARGE, index=index, layout_engine=ImageFont.Layout.BASIC)


def large(font, text):
    picture = Image.new("L", (2 * LARGE, 2 * LARGE))
    start = LARGE // 3
    for letter in text:  # the letters of a ligature touch
        ImageDraw.Draw(picture).text((start, 1.4 * LARGE), letter, 255, font, "ls")
        start += font.getlength(letter) - LARGE / 25
    return picture


@cache
def missing(font):
    return large(font, "\U0010fffd").tobytes()


def outline(font, text):
    """Its ink, and the heights of that ink's bottom and top in ems. None where the font lacks it."""
    picture = large(font, text)
    if not (box := picture.getbbox()) or picture.tobytes() == missing(font):
        return None
    return picture.crop(np.add(box, (-3, -3, 3, 3)).tolist()), 1.4 - box[3] / LARGE, 1.4 - box[1] / LARGE


def warped(picture, chance):
    """With its middle and its corners elsewhere, as typefaces share out the room differently."""
    xs, ys = ([0, side // 2, side] for side in picture.size)
    shifts = 0.02, 0.045, 0.02
    points = {
        (n, m): (xs[n] + xs[2] * chance.gauss(0, shifts[n]), ys[m] + ys[2] * chance.gauss(0, shifts[m]))
        for n in range(3)
        for m in range(3)
    }
    mesh = [
        (
            (xs[n], ys[m], xs[n + 1], ys[m + 1]),
            (*points[n, m], *points[n, m + 1], *points[n + 1, m + 1], *points[n + 1, m]),
        )
        for n in range(2)
        for m in range(2)
    ]
    return picture.transform(picture.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR)


def varied(drawn, character, chance):
    """As another font might have it: of another weight, width, slant, size and height on the line."""
    picture, bottom, top = drawn
    if chance.random() < 0.5:
        picture = warped(picture, chance)
    if (weight := chance.random()) < 0.3:
        level = 70 if weight < 0.1 else 175
        picture = picture.filter(ImageFilter.BoxBlur(1)).point([255 * (n > level) for n in range(256)])
    is_small = character.isalnum() and character < HAN[0] and chance.random() < 0.08
    up = chance.uniform(0.6, 0.8) if is_small else chance.uniform(0.88, 1.1)
    across, slant = up * chance.uniform(0.85, 1.15), chance.choice([0, 0, 0, chance.uniform(-0.05, 0.28)])
    rise = chance.gauss(0, 0.025) + is_small * chance.choice([0, 0.35, -0.15])
    place = across * (picture.width - 6) / LARGE, up * bottom + rise, up * top + rise
    x, y = (1.5 * FRAME + chance.uniform(-2, 2) for _ in range(2))
    a, b, e = 1 / across, slant / up, 1 / up
    # Level strokes climb in the brush styles of Chinese.
    d = chance.choice([0, chance.uniform(0, 0.2)]) * (HAN[0] <= character <= HAN[-1])
    matrix = a, b, picture.width / 2 - a * x - b * y, d, e, picture.height / 2 - d * x - e * y
    moved = picture.transform((3 * FRAME,) * 2, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return np.asarray(moved.reduce(3)), place if chance.random() > 0.1 else (0, 0, 0)


def measured(samples):
    pictures, places = zip(*samples, strict=True)
    return features(np.array(pictures), np.array(places, np.float32)).astype(np.float16)


def sign_samples(families, chinese, chance):
    """Each family has an equal share, however many fonts it has."""
    for fonts in [*families, chinese, chinese]:
        for font in fonts:
            wanted = [*COMMON * 4, *SIGNS * 2, *LETTERS, *CJK_SIGNS * 4]
            pairs = [(one, one) for one in wanted] + [*FULL_WIDTH.items()] * 8 * (fonts is chinese)
            pairs += [
                (chr(code), shown)
                for letters, code in LIGATURES.items()
                for shown in (letters, TYPED.get(letters, letters))
            ] * 3
            drawn = {shown: outline(font, shown) for shown in dict.fromkeys(shown for _, shown in pairs)}
            if pairs := [(one, shown) for one, shown in pairs if drawn[shown]]:
                chosen = chance.choices(pairs, k=SIGN_SAMPLES // len(families) // len(fonts))
                samples = [varied(drawn[shown], one, chance) for one, shown in chosen]
                yield [one for one, _ in chosen], measured(samples)


def han_samples(chinese, chance):
    """The rare ones are only measured, and need fewer."""
    for one in HAN:
        fonts = chinese if is_everyday(one) else chinese[::2]
        drawn = [found for font in fonts if (found := outline(font, one))]
        count = HAN_SAMPLES if is_everyday(one) else 2 * len(drawn)
        yield [one] * count, measured([varied(drawn[n % len(drawn)], one, chance) for n in range(count)])


def usual_widths(families, characters):
    """The least and the most that each one advances, in ems, in all but unusual fonts."""
    fonts = [font for family in families for font in family[:: 1 + len(family) // 4]]
    for one in characters:
        widths = [font.getlength(one) / LARGE for font in fonts if outline(font, one)]
        yield np.percentile(widths or [0], (UNUSUAL, 100 - UNUSUAL))


def fitted(rows, labels, signs):
    """Each glyph is drawn toward its own character, and away from all signs and the batch's Han."""
    torch.manual_seed(0)
    first, second = torch.nn.Linear(rows.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, AXES, bias=False)
    centres = torch.nn.Parameter(0.01 * torch.randn(int(labels.max()) + 1, AXES))
    optimiser = torch.optim.AdamW([*first.parameters(), *second.parameters(), centres], weight_decay=0.02)
    steps = EPOCHS * len(rows) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, total_steps=steps)
    mean, spread = rows[::20].float().mean(dim=0), rows[::20].float().std(dim=0)
    for _ in range(steps):
        batch = torch.randint(len(rows), (BATCH,))
        rivals, own = torch.cat([labels[batch], torch.arange(signs)]).unique(return_inverse=True)
        hidden = first(dropout((rows[batch].float() - mean) / spread, 0.1)).relu()
        likeness = normalize(second(hidden)) @ normalize(centres[rivals]).T
        likeness[torch.arange(BATCH), own[:BATCH]] -= LEAD
        optimiser.zero_grad()
        cross_entropy(SHARPNESS * likeness, own[:BATCH]).backward()
        optimiser.step()
        schedule.step()
    weights = first.weight / spread
    return [layer.detach().numpy() for layer in (weights.T, first.bias - weights @ mean, second.weight.T)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path)
    found = parser.parse_args().fonts.rglob("*.[ot]t[fc]")
    paths = sorted(path for path in found if not (path.is_symlink() or ODD.search(path.name)))
    han_paths = [path for path in paths if re.search("CJK|WenKai", path.name)]
    # The mainland's and Taiwan's, within each collection.
    chinese = [face(path, n) for path in han_paths for n in ((2, 3) if "CJK" in path.name else (0,))]
    others = (path for path in paths if path not in han_paths)
    families = [list(map(face, group)) for _, group in groupby(others, lambda path: path.parent)]
    chance = random.Random(0)
    names, rows = zip(*sign_samples(families, chinese, chance), *han_samples(chinese, chance), strict=True)
    codes, labels = np.unique([ord(one) for some in names for one in some], return_inverse=True)
    rows, is_han = np.vstack(rows), (codes >= ord(HAN[0])) & (codes <= ord(HAN[-1]))
    order = np.argsort(is_han, kind="stable")
    codes, labels = codes[order], np.argsort(order)[labels]
    is_taught = np.array([chr(code) not in HAN or is_everyday(chr(code)) for code in codes])[labels]
    taught = np.unique(labels[is_taught], return_inverse=True)[1]
    first, bias, second = fitted(torch.tensor(rows[is_taught]), torch.tensor(taught), int(sum(~is_han)))
    shapes = np.zeros((len(codes), AXES), np.float32)
    for part in np.array_split(np.arange(len(rows)), 50):
        np.add.at(shapes, labels[part], unit(np.maximum(rows[part] @ first + bias, 0) @ second))
    shapes = np.round(LEVELS * unit(shapes)).astype(np.int8)
    widths = np.array(list(usual_widths(families, map(chr, codes[: sum(~is_han)]))), np.float32)
    layers = {"first": first, "bias": bias, "second": second}
    np.savez(TABLE, **layers, codes=codes.astype(np.uint16), shapes=shapes, widths=widths)


if __name__ == "__main__":
    main()
