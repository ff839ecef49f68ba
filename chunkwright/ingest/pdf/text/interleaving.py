"""Lines drawn a font at a time, where one pass leaves holes for the letters of the next."""

import re
from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes
from chunkwright.ingest.pdf.text.glyphs import NARROWEST_SPACE, Codes, Glyphs, spelled, stretches
from chunkwright.model.han import FIRST_CJK

# In ems.
SAME_BASELINE = 0.05
DEEPEST_KERN = 0.2
WIDEST_SPACE = 0.6
_WORD = re.compile(rf"[^\W\d_{FIRST_CJK}-\U0010ffff]{{3,}}")


def interleaved(glyphs: Glyphs) -> Glyphs:
    """The glyphs of each such line in the order of reading, where its first pass was drawn."""
    if len(glyphs.states) == 1:
        return glyphs
    starts = np.isinf(glyphs.gaps)
    if not (lines := _overlapping_passes(glyphs, np.flatnonzero(starts))):
        return glyphs
    passes, overhangs = np.cumsum(starts), _overhangs(glyphs)
    (start, end), spaced = glyphs.span, glyphs.spaced.copy()
    place = np.arange(len(start), dtype=float)
    for drawn in lines:
        line = drawn[np.argsort(start[drawn], kind="stable")]
        before, after = line[:-1], line[1:]
        known = overhangs[before][~np.isnan(overhangs[before])]
        overhang = np.nan_to_num(overhangs[before], nan=float(np.median(known)) if len(known) else 0.0)
        gaps = (start[after] - end[before]) / glyphs.size[after] + overhang
        changes = gaps[passes[before] != passes[after]]
        # Texts that lie over each other collide, and the cells of a row stand apart.
        if (changes < WIDEST_SPACE).sum() < 2 or changes.min() < -DEEPEST_KERN:
            continue
        spaces = np.where(after == before + 1, spaced[after], gaps > NARROWEST_SPACE)
        spaces = np.append(spaced[line.min()], spaces)
        if _is_prose(glyphs.codes[line], spaces):
            spaced[line], place[line] = spaces, line.min() + np.arange(len(line)) / len(line)
    return replace(glyphs, spaced=spaced).only(np.argsort(place, kind="stable"))


def _overlapping_passes(glyphs: Glyphs, firsts: Indexes) -> list[Indexes]:
    """The glyphs of each set of passes, in several fonts, over one stretch of a baseline."""
    start, end = glyphs.span
    baseline, size = glyphs.baseline[firsts], glyphs.size[firsts]
    left, right = start[firsts].tolist(), np.maximum.reduceat(end, firsts).tolist()
    turns = glyphs.turns[firsts]
    order = np.lexsort((baseline, turns))
    same = (np.diff(baseline[order]) < SAME_BASELINE * size[order][1:]) & (np.diff(turns[order]) == 0)
    if not same.any():
        return []
    lasts, ranked = np.append(firsts[1:], len(start)), order.tolist()
    groups: list[list[int]] = []
    for first, last in stretches(same & (turns[order][1:] >= 0), 1):
        reach = -np.inf
        for number in sorted(ranked[first : last + 1], key=left.__getitem__):
            if left[number] >= reach:
                groups.append([])
            groups[-1].append(number)
            reach = max(reach, right[number])
    lines = [np.concatenate([np.arange(firsts[n], lasts[n]) for n in group]) for group in groups if group[1:]]
    return [line for line in lines if _alternates(glyphs, line)]


def _alternates(glyphs: Glyphs, line: Indexes) -> bool:
    states = [glyphs.states[number] for number in set(glyphs.state[line].tolist())]
    return (
        len({state.style for state in states}) > 1
        and len({(state.paint, state.layer) for state in states}) == 1
    )


def _overhangs(glyphs: Glyphs) -> Floats:
    """In ems, how far each character's box reaches over the next letter of a word; NaN where none tells.

    A box holds the glyph's ink, which may be wider than its advance.
    """
    advances = np.diff(glyphs.span[0]) > 0  # the letters of a ligature share one box
    inside = np.flatnonzero(~glyphs.spaced[1:] & np.isfinite(glyphs.gaps[1:]) & advances)
    overlaps = np.maximum(-glyphs.gaps[inside + 1], 0)
    _, kind = np.unique(glyphs.state << 32 | glyphs.codes, return_inverse=True)
    counts, sums = (np.bincount(kind[inside], weights, kind.max() + 1) for weights in (None, overlaps))
    usual: Floats = sums / np.where(counts, counts, np.nan)
    return usual[kind]


def _is_prose(codes: Codes, spaced: Flags) -> bool:
    """A formula is drawn a font at a time too, but its holes are for what stands above and below."""
    text = "".join(" " * space + sign for space, sign in zip(spaced.tolist(), spelled(codes), strict=True))
    return 2 * sum(map(len, _WORD.findall(text))) > len(codes)
