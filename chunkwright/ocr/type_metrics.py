"""The size, baseline and weight of each line's type, from its ink and its text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chunkwright.layout.geometry import width
from chunkwright.model.han import CJK_CHARACTER, is_cjk
from chunkwright.ocr.segments import Segment

Floats = NDArray[np.float64]

# In ems.
HAN_HEIGHT, HAN_BELOW_BASELINE = 0.91, 0.12
CAPITAL_HEIGHT, X_HEIGHT = 0.7, 0.51
HEIGHTS = (
    ("[bdfhkl]", 0.73),
    (r"[A-Z\d(\[/?!%$&]", CAPITAL_HEIGHT),
    ("[ij]", 0.69),
    ("t", 0.63),
    ("", X_HEIGHT),
)
ADVANCES = dict.fromkeys(" iljI.,:;'|!", 0.27) | dict.fromkeys("ftr()-/", 0.35) | dict.fromkeys("mwMW%", 0.8)
CAPITAL_ADVANCE, ADVANCE = 0.66, 0.52
SHORTEST_RUN, LABEL_GAP, SAME_BASELINE = 2.5, 3.5, 0.2
UNDERLINE = 4  # times its line's height
PITCHES, DEEPEST_INDENT = (0.7, 1.8), 2.5
SMALLEST = 4.0  # pixels
LOWER_CASE = 0.55  # of a line's characters, for its x-height to show
CAPITALS = 0.6  # of its letters and digits
FEW_LETTERS = 8
# Logarithms of ratios.
SAME_SIZE, SAME_SIZE_IN_FEW, SAME_SIZE_IN_SIGNS = 0.08, 0.11, 0.22
IN_BLOCK = 1.5  # times those
SAME_WEIGHT = 0.12
BOLD, BOLD_IN_FEW = 0.17, 0.22
STROKE_GROWTH = 0.4  # a stroke is blurred, so it widens by only this power of its type's size

_LABEL = re.compile(r"[(（]?(?:[\d.]{1,8}|[A-Za-z]|[IVX]{2,4}|[一二三四五六七八九十]{1,2})[.)）、]?|•")


class TypeMetrics(NamedTuple):
    size: float  # in pixels
    baseline: float
    bold_stroke: float  # a heavier stroke is bold
    is_bold: bool
    is_han: bool


def measure_type(lines: Sequence[Segment], texts: Sequence[str]) -> list[TypeMetrics]:
    """Sizes and weights are judged against the rest of the page, in the same script."""
    inks = [_without_underline((255 - found.line) / 255) for found in lines]
    is_han = np.array([len(CJK_CHARACTER.findall(text)) > len(text) / 5 for text in texts])
    letters = np.array([len(text) + len(CJK_CHARACTER.findall(text)) for text in texts])
    measured = np.array([_measure(*line) for line in zip(inks, texts, is_han, strict=True)])
    estimates = np.log(np.maximum(measured[:, 1:], SMALLEST))
    for script in (is_han, ~is_han):
        # Each font has its own proportions, which the page's usual one shows.
        for other in estimates.T[1:]:
            if (known := script & ~np.isnan(other)).any():
                other[known] -= _usual((other - estimates[:, 0])[known], letters[known])
    sizes = np.where(np.isnan(estimates).any(axis=1), estimates[:, 0], np.median(estimates, axis=1))
    has_word = np.array([bool(re.search(r"[^\W_]{2}", text)) for text in texts])
    reach = np.where(letters < FEW_LETTERS, SAME_SIZE_IN_FEW, SAME_SIZE)
    reach = np.where(has_word, reach, SAME_SIZE_IN_SIGNS)
    strokes = np.array([_stroke(ink, found.depth) for ink, found in zip(inks, lines, strict=True)])
    for block in _blocks(lines, sizes, strokes, reach):
        sizes[block], strokes[block] = (_usual(each[block], letters[block]) for each in (sizes, strokes))
    sizes = _snapped(sizes, letters, reach)
    plain = STROKE_GROWTH * sizes
    for script in (is_han, ~is_han):
        if script.any():
            plain[script] += _usual((strokes - plain)[script], letters[script])
    is_bold = strokes > plain + np.where(letters < FEW_LETTERS, BOLD_IN_FEW, BOLD)
    columns = np.exp(sizes), measured[:, 0], plain + BOLD, is_bold, is_han
    types = list(map(TypeMetrics, *(column.tolist() for column in columns)))
    return [
        _as_its_title(at, lines, types) if _LABEL.fullmatch(text) else types[at]
        for at, text in enumerate(texts)
    ]


def bold_words(line: Segment, kind: TypeMetrics, starts: Sequence[float]) -> list[bool]:
    """A line may open in bold and go on plain. `starts` are those of its words, as shares of its width."""
    edges = [int(start * len(line.line[0])) for start in starts]
    length, shortest = len(line.line[0]), SHORTEST_RUN * kind.size
    cuts = [at for at, edge in enumerate(edges) if shortest < edge < length - shortest]

    def excess(start: int, end: int) -> float:
        return (
            _stroke(_without_underline((255 - line.line[:, start:end]) / 255), line.depth) - kind.bold_stroke
        )

    if cuts and excess(0, edges[cuts[0]]) > 0 and excess(edges[cuts[-1]], length) < 0:
        sides = {at: (excess(0, edges[at]), excess(edges[at], length)) for at in cuts}
        # Weighed so that a few letters at either end cannot win by chance.
        cut = max(cuts, key=lambda at: (sides[at][0] - sides[at][1]) ** 2 * edges[at] * (length - edges[at]))
        if sides[cut][0] > 0 > sides[cut][1] and sides[cut][0] - sides[cut][1] > BOLD_IN_FEW:
            return [at < cut for at in range(len(starts))]
    return [kind.is_bold] * len(starts)


def _as_its_title(at: int, lines: Sequence[Segment], types: Sequence[TypeMetrics]) -> TypeMetrics:
    """A number has too little ink to measure, and takes the type of the words after it on its baseline."""
    box, own = lines[at].box, types[at]
    for line, kind in zip(lines, types, strict=True):
        drop = line.box.top + kind.baseline - box.top - own.baseline
        if (
            0 < line.box.x0 - box.x1 < LABEL_GAP * kind.size
            and abs(drop) < SAME_BASELINE * kind.size
            and 0.6 < own.size / kind.size < 1.4
            and width(line.box) > SHORTEST_RUN * kind.size
        ):
            return kind._replace(baseline=own.baseline + drop)
    return own


def _without_underline(ink: Floats) -> Floats:
    """One that touches its letters is not lifted with the rules."""
    if len(ink[0]) < UNDERLINE * len(ink):
        return ink
    low = 2 * len(ink) // 3
    ruled = ndimage.minimum_filter1d(ink[low:] > 0.4, UNDERLINE * len(ink), mode="constant").any(axis=1)
    return ink[: low + ruled.argmax()] if ruled.any() and ruled.argmax() else ink


def _measure(ink: Floats, text: str, is_han: bool) -> tuple[float, float, float, float]:
    """The baseline, and three estimates of the size. A bracket, a mark or a wide space spoils only one."""
    rows = ink.mean(axis=1)
    top, bottom = _extent(ink.max(axis=1), 0.45)
    by_length = len(ink[0]) / sum(map(_advance, text))
    if is_han:
        head, foot = _extent(rows, 0.2 * np.median(rows))
        size = (foot - head) / HAN_HEIGHT
        return foot - HAN_BELOW_BASELINE * size, size, (bottom - top) / HAN_HEIGHT, by_length
    x_line, baseline = _extent(rows, 0.5 * np.percentile(rows, 85))
    if not re.search(r"[gjpqyQJ,;()\[\]/@_|$]", text):
        baseline = bottom if bottom - baseline > len(ink) / 5 else baseline  # the stems of `T` and `7`
    size = (baseline - top) / next(height for letters, height in HEIGHTS if re.search(letters, text))
    if len(re.findall(r"[A-Z\d]", text)) > CAPITALS * sum(map(str.isalnum, text)):
        # Their mass shows their height, which brackets and raised marks overstate.
        size = (baseline - _extent(rows, 0.3 * np.percentile(rows, 85))[0]) / CAPITAL_HEIGHT
    if sum(map(str.islower, text)) <= max(2, LOWER_CASE * len(text.replace(" ", ""))):
        return baseline, size, np.nan, np.nan
    return baseline, size, (baseline - x_line) / X_HEIGHT, by_length


def _advance(character: str) -> float:
    if is_cjk(character):
        return 1.0
    return ADVANCES.get(character, CAPITAL_ADVANCE if character.isupper() else ADVANCE)


def _extent(profile: Floats, level: float) -> tuple[float, float]:
    """Where it first rises over the level and last falls under it, to a fraction of a pixel."""
    padded = np.pad(profile, 1)
    over = np.flatnonzero(padded > level)
    if not len(over):
        return 0.0, len(profile)
    first, last = over[0], over[-1]
    rise, fall = (
        (padded[at] - level) / (padded[at] - padded[out])
        for at, out in ((first, first - 1), (last, last + 1))
    )
    return float(first - rise - 0.5), float(last + fall - 0.5)


def _stroke(ink: Floats, depth: int) -> float:
    """The logarithm of ink over the length of its outline. Blur pales a thin stroke, so darkness counts."""
    outline = np.hypot(*np.gradient(np.pad(ink, 1))).sum()
    dark = np.sort(ink[ink > 0.3])
    return float(np.log(ink.sum() / outline * dark[int(0.9 * len(dark))] * depth**0.5)) if len(dark) else 0.0


def _blocks(lines: Sequence[Segment], sizes: Floats, strokes: Floats, reach: Floats) -> Iterator[list[int]]:
    """Runs of lines, each close under the last and much like it, which are surely in one type."""
    x0, top, x1, _ = np.array([line.box for line in lines]).T
    ems, free = np.exp(sizes), np.ones(len(lines), bool)
    for first in np.argsort(top).tolist():
        block = [first] if free[first] else []
        for last in block:
            free[last] = False
            pitch = (top - top[last]) / ems[last]
            shift = np.minimum(np.abs(x0 - x0[last]), np.abs(x0 + x1 - x0[last] - x1[last]) / 2) / ems[last]
            under = free & (pitch > PITCHES[0]) & (pitch < PITCHES[1]) & (shift < DEEPEST_INDENT)
            under &= np.abs(sizes - sizes[block].mean()) < IN_BLOCK * np.maximum(reach, reach[last])
            under &= np.abs(strokes - strokes[block].mean()) < SAME_WEIGHT
            block += np.flatnonzero(under)[:1].tolist()
        if len(block) > 1:
            yield block


def _usual(values: Floats, letters: NDArray[np.intp]) -> float:
    return float(np.median(np.repeat(values, letters)))


def _snapped(sizes: Floats, letters: NDArray[np.intp], reach: Floats) -> Floats:
    """One size of type measures a little differently on every line, and the more so the shorter it is."""
    mass, snapped = letters.astype(float), sizes.copy()
    while mass.any():
        steps = np.arange(sizes.min(), sizes.max() + 0.01, 0.01)
        densest = max(steps, key=lambda step: mass[np.abs(sizes - step) < SAME_SIZE / 2].sum())
        centre = np.average(sizes, weights=mass * (np.abs(sizes - densest) < SAME_SIZE / 2))
        near = (mass > 0) & (np.abs(sizes - centre) < reach)
        snapped[near], mass[near] = centre, 0
    return snapped
