"""Glyphs -> words."""

from collections.abc import Sequence
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes
from chunkwright.ingest.pdf.text.characters import font_signs, has_unusual, ordinary
from chunkwright.ingest.pdf.text.glyphs import Glyphs, TextState, spelled
from chunkwright.ingest.pdf.text.styles import shared
from chunkwright.layout.content import ASCENT, DESCENT, SLANTED, Word

WORD_GAP = 0.4  # ems; narrower spaces are marked on the glyphs
NARROWEST_HOLE = 0.2  # ems
NEW_LINE = 0.9  # ems between baselines
# Type as small as this has scripts of its own size, which only a small step sets apart.
SMALLEST_SCRIPT, LEAST_STEP = 6.5, 0.05  # points, and ems


class Words(NamedTuple):
    """With what each was painted like, in arrays."""

    words: list[Word]
    boxes: Floats
    starts: Indexes  # of each among the glyphs
    lengths: Indexes
    state: Indexes
    glyphs: Glyphs

    @property
    def states(self) -> list[TextState]:
        return self.glyphs.states

    def each(self, values: list[Any]) -> NDArray[Any]:
        """From a value for each state to one for each word."""
        return np.array(values).take(self.state)

    def chosen(self, flags: Flags) -> list[Word]:
        return list(filter(attrgetter("text"), compress(self.words, flags.tolist()))) if flags.any() else []


def find_words(glyphs: Glyphs, alone: Sequence[int] = ()) -> Words:
    """The glyphs at the places `alone` are words of their own."""
    starts, spaced = _starts(glyphs, alone)
    low = np.minimum.reduceat(glyphs.boxes.T[:2], starts, axis=1).T
    high = np.maximum.reduceat(glyphs.boxes.T[2:], starts, axis=1).T
    size, baseline, turns = glyphs.size[starts], glyphs.baseline[starts], glyphs.turns[starts]
    for quarter in {state.turns for state in glyphs.states} - {SLANTED}:
        axis, before = 1 - quarter % 2, ASCENT if quarter < 2 else DESCENT
        np.copyto(low[:, axis], baseline - before * size, where=turns == quarter)
        np.copyto(high[:, axis], baseline + (1 - before) * size, where=turns == quarter)

    text = spelled(glyphs.codes)
    offsets = starts.tolist()
    ends = [*offsets[1:], len(text)]
    texts = [text[start:end] for start, end in zip(offsets, ends, strict=True)]
    state = glyphs.state[starts]
    styles = [shared(state.style) for state in glyphs.states]
    for number, style in enumerate(styles):
        if signs := font_signs(style.font):
            for at in np.flatnonzero(state == number).tolist():
                texts[at] = texts[at].translate(signs)
    if len(unusual := np.flatnonzero(has_unusual(glyphs.codes))):
        for number in set((np.searchsorted(starts, unusual, "right") - 1).tolist()):
            texts[number] = ordinary(texts[number])
    fields = zip(
        *low.T.tolist(),
        *high.T.tolist(),
        texts,
        size.tolist(),
        map(styles.__getitem__, state.tolist()),
        spaced[starts].tolist(),
        turns.tolist(),
        range(len(texts)),
        np.array([state.struck for state in glyphs.states])[state].tolist(),
        strict=True,
    )
    words: list[Word] = list(map(tuple.__new__, repeat(Word), fields))
    return Words(words, np.hstack([low, high]), starts, np.diff(starts, append=len(text)), state, glyphs)


def _starts(glyphs: Glyphs, alone: Sequence[int]) -> tuple[Indexes, Flags]:
    apart, spaced = (glyphs.gaps > WORD_GAP) & ~glyphs.tracked, glyphs.spaced
    if any(state.turns == SLANTED for state in glyphs.states):
        slanted = glyphs.turns == SLANTED
        apart, spaced = np.where(slanted, glyphs.strays, apart), spaced | (slanted & glyphs.strays)
    # A new line is a space, though a step up to an exponent is not.
    spaced = spaced | (apart & (np.abs(np.diff(glyphs.baseline, prepend=0)) > NEW_LINE * glyphs.size))
    breaks = apart | spaced
    # An equation editor draws a row of letters at once, and leaves holes for their subscripts.
    holes = np.flatnonzero(~breaks & (glyphs.gaps > NARROWEST_HOLE) & ~glyphs.tracked)
    breaks[holes] = np.array([state.style.italic for state in glyphs.states])[glyphs.state[holes]]
    if any(state.size < SMALLEST_SCRIPT for state in glyphs.states):
        steps = np.abs(np.diff(glyphs.baseline, prepend=0)) > LEAST_STEP * glyphs.size
        breaks |= steps & (glyphs.size < SMALLEST_SCRIPT) & (glyphs.turns == 0)
    breaks[1:] |= glyphs.state[1:] != glyphs.state[:-1]
    breaks[[0, *alone, *((at + 1) % len(breaks) for at in alone)]] = True
    return np.flatnonzero(breaks), spaced
