"""Underscores that are drawn as rules, as TeX draws them, which become glyphs."""

import numpy as np

from chunkwright.ingest.pdf.text.glyphs import Glyphs
from chunkwright.layout.geometry import Rect

# In points.
LONGEST, THICKEST = 16.0, 1.3
MOST = 400  # more are a drawing's
# In ems.
NARROWEST, WIDEST = 0.25, 0.65
OFF_BASELINE = 0.1
NUMERATOR = 0.5  # above its bar, at most
KERN = 0.2  # to the letter beside it, with an italic one's slant


def with_underscores(glyphs: Glyphs, rules: list[Rect]) -> tuple[Glyphs, list[Rect]]:
    """With the rules that are left."""
    short = [
        r for r in rules if r.x1 - r.x0 < LONGEST and r.bottom - r.top < min(THICKEST, (r.x1 - r.x0) / 3)
    ]
    found = {rule: beside for rule in short[:MOST] if (beside := _neighbours(glyphs, rule))}
    if not found:
        return glyphs, rules
    # Each is a copy of its neighbour, on the left if it has one.
    lefts, rights = np.array(list(found.values())).T
    models = np.where(lefts >= 0, lefts, rights)
    count = len(glyphs.codes)
    glyphs = glyphs.only(np.concatenate([np.arange(count), models]))
    glyphs.codes[count:] = ord("_")
    glyphs.boxes[count:, ::2] = [(rule.x0, rule.x1) for rule in found]
    glyphs.spaced[count:] &= lefts < 0
    glyphs.spaced[rights[rights >= 0]] = False
    places = np.concatenate([np.arange(count), models + np.where(lefts >= 0, 0.4, -0.4)])
    return glyphs.only(np.argsort(places, kind="stable")), [rule for rule in rules if rule not in found]


def _neighbours(glyphs: Glyphs, rule: Rect) -> tuple[int, int] | None:
    """The glyphs that it joins, or -1. None where it stands under one, or beside no letter or digit."""
    level = np.abs(glyphs.baseline - (rule.top + rule.bottom) / 2) < OFF_BASELINE * glyphs.size
    line = np.flatnonzero(level & (glyphs.turns == 0))
    x0, x1, em = glyphs.boxes[line, 0], glyphs.boxes[line, 2], glyphs.size[line]
    length = rule.x1 - rule.x0
    if (np.minimum(x1, rule.x1) - np.maximum(x0, rule.x0) > length / 2).any():
        return None
    fits = (NARROWEST * em < length) & (length < WIDEST * em)
    left, right = (
        next(
            (at for at in line[fits & (np.abs(gap) < KERN * em)].tolist() if chr(glyphs.codes[at]).isalnum()),
            -1,
        )
        for gap in (rule.x0 - x1, x0 - rule.x1)
    )
    return (left, right) if max(left, right) >= 0 and not _has_numerator(glyphs, rule, em.max()) else None


def _has_numerator(glyphs: Glyphs, rule: Rect, em: float) -> bool:
    """The bar of a fraction in a subscript is on the baseline too."""
    rise, centres = rule.top - glyphs.baseline, (glyphs.boxes[:, 0] + glyphs.boxes[:, 2]) / 2
    return bool(((rise > 0) & (rise < NUMERATOR * em) & (rule.x0 < centres) & (centres < rule.x1)).any())
