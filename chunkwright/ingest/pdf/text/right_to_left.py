"""Hebrew and Arabic glyphs, which PDFium has half reordered, put back as they stand on the page.

Layout gives the words their logical order.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Indexes
from chunkwright.ingest.pdf.text.glyphs import Glyphs, spelled
from chunkwright.layout.content import Word
from chunkwright.layout.lines import WIDEST_SPACE
from chunkwright.layout.right_to_left import RIGHT_TO_LEFT, RIGHT_TO_LEFT_RANGES, pieces_of

# In ems.
SAME_ROW = 0.6  # vowel signs stand off the baseline
NO_SPACE, SPACE = 0.1, 0.19  # some boxes hold only their glyph's ink

_IS_RIGHT_TO_LEFT = np.zeros(0x10001, bool)
for _first, _last in RIGHT_TO_LEFT_RANGES:
    _IS_RIGHT_TO_LEFT[_first : _last + 1] = True
_PRESENTATION_FORMS = (*range(0xFB1D, 0xFDFC), *range(0xFE70, 0xFEFD))
_TATWEEL = 0x640  # stretches a word to fill its line


def runs_right_to_left(glyphs: Glyphs) -> bool:
    return bool(_IS_RIGHT_TO_LEFT.take(glyphs.codes, mode="clip").any())


def in_visual_order(glyphs: Glyphs) -> Glyphs:
    """Each row that has such letters from the left, so that reversing a run of them spells it."""
    steps = np.abs(np.diff(glyphs.baseline)) > SAME_ROW * glyphs.size[1:]
    rows = np.split(np.arange(len(glyphs.codes)), np.flatnonzero(steps | (np.diff(glyphs.turns) != 0)) + 1)
    moved = replace(
        glyphs, **{name: getattr(glyphs, name).copy() for name in ("boxes", "spaced", "baseline", "state")}
    )
    for number, row in enumerate(rows):
        if glyphs.turns[row[0]] >= 0 and _IS_RIGHT_TO_LEFT.take(glyphs.codes[row], mode="clip").any():
            rows[number] = _arranged(row, glyphs, moved)
    return moved.only(np.concatenate(rows))


def _arranged(row: Indexes, glyphs: Glyphs, moved: Glyphs) -> Indexes:
    """Sets the row's spaces in `moved`, and gives each vowel sign the place of its letter."""
    start, end = glyphs.span
    middle = (start + end)[row] / 2
    is_mark = np.array([unicodedata.category(sign) == "Mn" for sign in spelled(glyphs.codes[row])])
    if is_mark.all():
        return row
    letters, marks = row[~is_mark], dict[int, list[int]]()
    for mark, at in zip(row[is_mark].tolist(), middle[is_mark].tolist(), strict=True):
        drawn_apart = glyphs.depth[letters] != glyphs.depth[mark]
        distance = np.abs(middle[~is_mark] - at) + drawn_apart * glyphs.size[mark] / 4
        bearer = int(letters[distance.argmin()])
        marks.setdefault(bearer, []).append(mark)
    rank = {letter: number for number, letter in enumerate(letters.tolist())}
    line = list(
        _with_ligatures_reversed(letters[np.argsort(middle[~is_mark], kind="stable")].tolist(), glyphs)
    )
    moved.spaced[line[0]] = True
    for left, right in pairwise(line):
        gap = (start[right] - end[left]) / glyphs.size[right]
        # PDFium has a space in its right place only between two such letters that it left together.
        together = abs(rank[left] - rank[right]) == 1
        stated = together and glyphs.spaced[max(left, right)]
        trusted = together and _IS_RIGHT_TO_LEFT.take(glyphs.codes[[left, right]], mode="clip").all()
        moved.spaced[right] = gap > NO_SPACE if stated else gap > SPACE and not trusted
        if not moved.spaced[right] and 0 < gap < WIDEST_SPACE and not glyphs.turns[left]:
            moved.boxes[left, 2] = start[right]
    order = []
    for letter in line:
        own = [*marks.get(letter, ()), letter]
        for values in (moved.boxes, moved.baseline, moved.state):
            values[own] = values[letter]
        moved.spaced[own] = [moved.spaced[letter], *[False] * (len(own) - 1)]
        order += own
    return np.array(order)


def _with_ligatures_reversed(line: list[int], glyphs: Glyphs) -> Iterator[int]:
    """PDFium reverses the letters that a font maps one glyph to, but not those of a presentation form."""
    for _, group in groupby(line, lambda glyph: glyphs.boxes[glyph].tolist()):
        letters = list(group)
        text = spelled(glyphs.codes[letters]) if len(letters) > 1 else ""
        yield from letters[::-1] if text in _ligatures() and text[::-1] not in _ligatures() else letters


@cache
def _plain_forms() -> dict[int, str]:
    forms = {code: unicodedata.normalize("NFKC", chr(code)).strip() for code in _PRESENTATION_FORMS}
    return forms | {_TATWEEL: ""}


@cache
def _ligatures() -> frozenset[str]:
    return frozenset(text for text in _plain_forms().values() if len(text) > 1)


def spelled_logically(words: list[Word]) -> list[Word]:
    """Each run of such letters becomes a word of its own, in ordinary characters."""
    found = []
    for word in words:
        for piece in pieces_of(word) if RIGHT_TO_LEFT.search(word.text) else [word]:
            text = piece.text
            if RIGHT_TO_LEFT.match(text):
                text = unicodedata.normalize("NFC", text[::-1].translate(_plain_forms())) or text
            found.append(piece._replace(text=text))
    return found
