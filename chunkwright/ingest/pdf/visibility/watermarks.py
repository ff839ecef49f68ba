"""Watermarks, told by how they are painted and by what they run across."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from chunkwright.ingest.pdf.graphics.colors import lightness
from chunkwright.ingest.pdf.graphics.geometry import Flags, as_array, cores, holding, touching_any
from chunkwright.ingest.pdf.graphics.shapes import Drawing
from chunkwright.ingest.pdf.text.glyphs import TextState
from chunkwright.ingest.pdf.text.styles import PAGINATION
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.ingest.pdf.visibility.hidden import INK
from chunkwright.layout.content import SLANTED, Word
from chunkwright.layout.geometry import Rect, hull

PALE, NEARLY_WHITE = 0.58, 0.97  # lightness; white text is meant to be read on a dark ground
# Against the size of the page's ordinary text.
LARGE_SLANTED, LARGE_LEVEL = 1.6, 2.5
USUAL_SIZE = 11.0  # points; where the page has no ordinary text
LONGEST_WATERMARK = 1000  # characters
INNER_PAGE = 0.6  # of its width and height; running heads lie outside
FEWEST_TILES = 3
TILED_SPREAD = 0.3  # of the page
FEWEST_LABELS = 3
PHRASE_GAP = 1.0  # ems
CORE = 0.5  # the share of a glyph's box that must run into other text


class Phrase(NamedTuple):
    """Words that follow one another along one line."""

    box: Rect
    text: str
    members: list[int]


def watermarked(words: Words, shown: Flags, drawing: Drawing, page: Rect) -> Flags:
    marked = _declared(words, shown, page)
    odd = words.each([state.turns == SLANTED or _is_pale(state) for state in words.states]) & shown & ~marked
    if not odd.any():
        return marked
    plain = shown & ~odd & ~marked
    sizes = np.repeat(words.glyphs.size[words.starts[plain]], words.lengths[plain])
    usual = float(np.sort(sizes)[len(sizes) // 2]) if len(sizes) else USUAL_SIZE
    for number in set(words.state[odd].tolist()):
        state = words.states[number]
        own = odd & (words.state == number)
        large = state.size >= usual * (LARGE_SLANTED if state.turns == SLANTED else LARGE_LEVEL)
        found = phrases(words, own)
        tiles = _tiles(found, page)
        if state.turns == SLANTED:
            marks = _slanted_marks(words, found, tiles, plain, large, page)
        elif large or tiles:
            marks = _level_marks(words, found if large else tiles, bool(tiles), plain, drawing, page)
        else:
            continue
        marked[[member for phrase in marks for member in phrase.members]] = True
    return marked


def _declared(words: Words, shown: Flags, page: Rect) -> Flags:
    """What the file marks as pagination, and is no header or footer since it lies across the page."""
    marked: Flags = shown & words.each([state.role == PAGINATION for state in words.states])
    if not marked.any() or words.lengths[marked].sum() > LONGEST_WATERMARK:
        return np.zeros_like(marked)  # some tools leave the mark open around the page's own text
    inner = cores(np.array([page]), INNER_PAGE)
    for phrase in phrases(words, marked):
        slanted = words.words[phrase.members[0]].turns == SLANTED
        marked[phrase.members] = slanted or holding(inner, cores(np.array([phrase.box]), 0)).any()
    return marked


def _is_pale(state: TextState) -> bool:
    return state.paint == "faint" or PALE < lightness(state.style.color) < NEARLY_WHITE


def phrases(words: Words, chosen: Flags) -> list[Phrase]:
    groups: list[list[int]] = []
    for number in np.flatnonzero(chosen).tolist():
        start, slanted = words.starts[number], words.words[number].turns == SLANTED
        apart = words.glyphs.strays[start] if slanted else words.glyphs.gaps[start] > PHRASE_GAP
        if groups and groups[-1][-1] == number - 1 and not apart:
            groups[-1].append(number)
        else:
            groups.append([number])
    found = []
    for group in groups:
        own = [words.words[number] for number in group]
        found.append(Phrase(hull(own), "".join(" " * w.spaced + w.text for w in own).strip(), group))
    return found


def _tiles(found: list[Phrase], page: Rect) -> list[Phrase]:
    """The same words again and again, down the page."""
    copies: dict[str, list[Phrase]] = defaultdict(list)
    for phrase in found:
        copies[phrase.text].append(phrase)
    tiles = []
    for text, same in copies.items():
        tops = [phrase.box.top for phrase in same]
        worded = len(text) > 1 and any(character.isalpha() for character in text)
        if worded and len(same) >= FEWEST_TILES and max(tops) - min(tops) > TILED_SPREAD * page.bottom:
            tiles += same
    return tiles if 2 * len(tiles) > len(found) else []


def _crossing(words: Words, found: list[Phrase], plain: Flags, page: Rect) -> list[bool]:
    """Whether each runs into ordinary text."""
    glyphs = [
        np.arange(words.starts[first], words.starts[last] + words.lengths[last])
        for first, last in ((phrase.members[0], phrase.members[-1]) for phrase in found)
    ]
    own = cores(words.glyphs.boxes[np.concatenate(glyphs)], CORE)
    touched = touching_any(own, cores(words.boxes[plain], INK), page)
    firsts = np.cumsum([0, *map(len, glyphs[:-1])])
    return list(np.logical_or.reduceat(touched, firsts).tolist())


def _slanted_marks(
    words: Words, found: list[Phrase], tiles: list[Phrase], plain: Flags, large: bool, page: Rect
) -> list[Phrase]:
    """The others label a chart's axis or a table's columns."""
    texts = {phrase.text for phrase in found}
    state = words.states[words.state[found[0].members[0]]]
    if tiles and len({tile.text for tile in tiles}) < FEWEST_LABELS:
        return found
    if len(texts) >= FEWEST_LABELS and not (large and _is_pale(state)):
        return found if tiles and any(_crossing(words, tiles, plain, page)) else []
    if large or _is_pale(state):
        return found
    crossing = _crossing(words, found, plain, page)
    return [
        phrase for phrase, crosses in zip(found, crossing, strict=True) if crosses and len(phrase.text) > 1
    ]


def _level_marks(
    words: Words, found: list[Phrase], tiled: bool, plain: Flags, drawing: Drawing, page: Rect
) -> list[Phrase]:
    """A pale title or a pale cell has its place to itself."""
    state = words.states[words.state[found[0].members[0]]]
    found = [phrase for phrase in found if sum(map(str.isalpha, phrase.text)) > 1]
    if not found:
        return []
    crossing = _crossing(words, found, plain, page)
    if tiled:
        return found if state.paint == "faint" or sum(crossing) >= FEWEST_TILES - 1 else []
    dark = [fill for fill in drawing.fills if lightness(fill.color) < PALE]
    on_ground = holding(as_array([*dark, *drawing.images]), cores(as_array([p.box for p in found]), 0))
    middle = np.array([[page.x1 / 2, page.bottom / 2] * 2])
    central = holding(cores(as_array([p.box for p in found]), 2), middle)[:, 0]
    alone = central & (state.paint == "faint") & ~on_ground.any(axis=0)
    return [phrase for phrase, mark in zip(found, alone | np.array(crossing), strict=True) if mark]


def upright_labels(words: Words, slanted: Flags) -> list[Word]:
    """Each slanted label as one upright word, in the box that it fills on the page."""
    return [
        Word(*phrase.box, phrase.text, first.size, first.style, True, 0, first.order)
        for phrase in phrases(words, slanted)
        if phrase.text
        for first in [words.words[phrase.members[0]]]
    ]
