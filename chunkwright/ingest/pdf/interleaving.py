"""Lines drawn a font at a time, where one pass leaves holes for the letters of the next."""

from dataclasses import replace

import numpy as np

from chunkwright.ingest.pdf.glyphs import NARROWEST_SPACE, Floats, Glyphs, Indexes, stretches

# In ems.
SAME_BASELINE = 0.05
DEEPEST_KERN = 0.2
WIDEST_SPACE = 0.6


def interleaved(glyphs: Glyphs) -> Glyphs:
    """The glyphs of each such line in the order of reading, where its first pass was drawn."""
    starts = np.isinf(glyphs.gaps)
    if not (lines := _overlapping_passes(glyphs, np.flatnonzero(starts))):
        return glyphs
    passes, ends = np.cumsum(starts), _advance_ends(glyphs)
    start, spaced = glyphs.span[0], glyphs.spaced.copy()
    place = np.arange(len(start), dtype=float)
    for drawn in lines:
        line = drawn[np.argsort(start[drawn], kind="stable")]
        before, after = line[:-1], line[1:]
        gaps = (start[after] - ends[before]) / glyphs.size[after]
        changes = gaps[passes[before] != passes[after]]
        # Texts that lie over each other collide, and the cells of a row stand apart.
        if (changes < WIDEST_SPACE).sum() < 2 or changes.min() < -DEEPEST_KERN:
            continue
        parted = after != before + 1
        spaced[after[parted]], spaced[line[0]] = gaps[parted] > NARROWEST_SPACE, True
        place[line] = line.min() + np.arange(len(line)) / len(line)
    return replace(glyphs, spaced=spaced).only(np.argsort(place, kind="stable"))


def _overlapping_passes(glyphs: Glyphs, firsts: Indexes) -> list[Indexes]:
    """The glyphs of each set of passes, in several fonts, over one stretch of a baseline."""
    start, end = glyphs.span
    baseline, size = glyphs.baseline[firsts], glyphs.size[firsts]
    left, right = start[firsts], np.maximum.reduceat(end, firsts)
    turns = glyphs.turns[firsts]
    order = np.lexsort((baseline, turns))
    same = (np.diff(baseline[order]) < SAME_BASELINE * size[order][1:]) & (np.diff(turns[order]) == 0)
    lasts = np.append(firsts[1:], len(start))
    groups: list[list[int]] = []
    for first, last in stretches(same & (turns[order][1:] >= 0), 1):
        reach = -np.inf
        for number in sorted(order[first : last + 1].tolist(), key=left.__getitem__):
            if left[number] >= reach:
                groups.append([])
            groups[-1].append(number)
            reach = max(reach, right[number])
    lines = [np.concatenate([np.arange(firsts[n], lasts[n]) for n in group]) for group in groups if group[1:]]
    return [line for line in lines if _alternates(glyphs, line)]


def _alternates(glyphs: Glyphs, line: Indexes) -> bool:
    looks = [glyphs.looks[number] for number in set(glyphs.look[line].tolist())]
    return len({look.style for look in looks}) > 1 and len({(look.paint, look.layer) for look in looks}) == 1


def _advance_ends(glyphs: Glyphs) -> Floats:
    """A box may reach past its glyph's advance, by as much as it overlaps the next letter within words."""
    inside = np.flatnonzero(~glyphs.spaced[1:] & np.isfinite(glyphs.gaps[1:]))
    if not len(inside):
        return glyphs.span[1]
    overlaps = np.minimum(glyphs.gaps[inside + 1], 0)
    _, kind = np.unique(glyphs.look << 32 | glyphs.codes, return_inverse=True)
    counts, sums = (np.bincount(kind[inside], weights, kind.max() + 1) for weights in (None, overlaps))
    usual = np.where(counts, sums / np.maximum(counts, 1), np.median(overlaps))
    ends: Floats = glyphs.span[1] + usual[kind] * glyphs.size
    return ends
