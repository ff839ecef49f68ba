"""A page's glyphs, in arrays and in the order of drawing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes
from chunkwright.layout.content import SLANTED, TextStyle
from chunkwright.layout.geometry import Rect

Codes = NDArray[np.uint32]
Paint = Literal["solid", "faint", "invisible"]

LEVEL = math.tan(math.radians(6))  # a scan's text layer is a little askew
SAME_LINE = 0.15  # ems between baselines
NARROWEST_SPACE = 0.15  # ems
LONGEST_STEP = 1.8  # ems between the middles of two glyphs of one phrase
SHARPEST_BEND = math.radians(35)
FAINT_OPACITY = 0.5
_STROKED_TOO, _UNPAINTED = (2, 6), 3  # PDF's text render modes
_EVERYWHERE = Rect(-np.inf, -np.inf, np.inf, np.inf)
_BLANK = np.zeros(0x3002, bool)
_BLANK[[9, 10, 13, 32, 0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x3000]] = True


class TextState(NamedTuple):
    """How a glyph is set and painted. Many share one."""

    size: float
    turns: int
    style: TextStyle
    paint: Paint = "solid"
    clip: Rect | None = None
    role: str = ""  # what the file marks it as
    layer: int = 0  # not 0 where it is in optional content that may be switched off
    struck: bool = False


@dataclass(frozen=True)
class Glyphs:
    states: list[TextState]
    codes: Codes
    boxes: Floats  # x0, top, x1, bottom
    spaced: Flags  # a space comes before
    state: Indexes  # its place among the states
    baseline: Floats  # y where upright, x where sideways
    depth: Indexes  # its place among the things painted on the page
    source: Indexes  # what the reader knows it by
    overprinted: Flags
    tracked: Flags  # it carries on a letter-spaced word
    font: Indexes  # what the reader knows that by; several may share a name

    def only(self, kept: Flags | Indexes) -> "Glyphs":
        arrays = {name: getattr(self, name)[kept] for name in self.__dataclass_fields__ if name != "states"}
        return Glyphs(self.states, **arrays)

    def closed_up(self, kept: Flags) -> "Glyphs":
        """Where a glyph is taken out, only the gap that it leaves can say whether there is a space."""
        rest = self.only(kept)
        after_one = np.concatenate([[False], ~kept[:-1]])[kept]
        return replace(rest, spaced=np.where(after_one, rest.gaps > NARROWEST_SPACE, rest.spaced))

    def restyled(self, chosen: Flags, change: Callable[[TextState], TextState]) -> "Glyphs":
        numbers = {state: number for number, state in enumerate(self.states)}
        changed = np.array([numbers.setdefault(change(state), len(numbers)) for state in self.states])
        return replace(self, states=list(numbers), state=np.where(chosen, changed[self.state], self.state))

    def each(self, values: list[Any]) -> NDArray[Any]:
        """From a value for each state to one for each glyph."""
        return np.array(values).take(self.state)

    @cached_property
    def size(self) -> Floats:
        return self.each([state.size for state in self.states])

    @cached_property
    def turns(self) -> Indexes:
        return self.each([state.turns for state in self.states])

    @cached_property
    def run_starts(self) -> Indexes:
        """The first of each run: glyphs in one state that follow each other on one baseline."""
        fresh = (self.state[1:] != self.state[:-1]) | (self.baseline[1:] != self.baseline[:-1])
        return np.concatenate([[0], fresh.nonzero()[0] + 1])

    @cached_property
    def clipped(self) -> Flags:
        """Wholly outside the area that it may be painted in."""
        if not any(state.clip for state in self.states):
            return np.zeros_like(self.spaced)
        clips = np.array([state.clip or _EVERYWHERE for state in self.states])[self.state]
        low, high = np.maximum(self.boxes[:, :2], clips[:, :2]), np.minimum(self.boxes[:, 2:], clips[:, 2:])
        outside: Flags = (low[:, 0] > high[:, 0]) | (low[:, 1] > high[:, 1])
        return outside

    @cached_property
    def span(self) -> tuple[Floats, Floats]:
        """Where each starts and ends, in the direction of its writing."""
        x0, top, x1, bottom = self.boxes.T
        if not any(state.turns for state in self.states):
            return x0, x1
        ways = [self.turns == 1, self.turns == 2, self.turns == 3]
        return np.select(ways, [-bottom, -x1, top], x0), np.select(ways, [-top, -x0, bottom], x1)

    @cached_property
    def strays(self) -> Flags:
        """For slanted text: it does not carry on the way that the glyphs before it go."""
        middles = (self.boxes[:, :2] + self.boxes[:, 2:]) @ np.array([0.5, 0.5j])
        steps = np.diff(middles, prepend=middles[0])
        # The step to a new label bends against the steps on both sides of it.
        bends = np.abs(np.angle(steps[1:] * steps[:-1].conj())) > SHARPEST_BEND
        sharp = np.concatenate([[False], bends]) & np.concatenate([bends, [True]])
        strays: Flags = sharp | (np.abs(steps) > LONGEST_STEP * self.size)
        return strays

    @cached_property
    def gaps(self) -> Floats:
        """In ems, from the glyph before; infinite where that is on another line."""
        start, end = self.span
        em = self.size[1:]
        apart = (np.abs(self.baseline[1:] - self.baseline[:-1]) > SAME_LINE * em) | (
            start[1:] < start[:-1] - 0.5 * em
        )
        gaps = np.full(len(start), np.inf)
        np.divide(start[1:] - end[:-1], em, out=gaps[1:], where=~apart)
        return gaps


def is_blank(codes: Codes) -> Flags:
    return _BLANK.take(codes, mode="clip")


def spelled(codes: Codes) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "replace")


def stretches(flags: Flags, shortest: int) -> list[tuple[int, int]]:
    """The start and end of each unbroken row of true flags."""
    padded = np.concatenate([[False], flags, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
    return [(start, end) for start, end in edges[edges[:, 1] - edges[:, 0] >= shortest].tolist()]


def direction(across: float, down: float) -> int:
    """The turns that make text upright which advances this way on the displayed page."""
    if abs(down) <= LEVEL * abs(across):
        return 0 if across >= 0 else 2
    if abs(across) <= LEVEL * abs(down):
        return 1 if down < 0 else 3
    return SLANTED


def is_emboldened(render_mode: int) -> bool:
    return render_mode in _STROKED_TOO


def paint_of(render_mode: int, fill_opacity: float) -> Paint:
    if render_mode == _UNPAINTED or (render_mode == 0 and fill_opacity == 0):
        return "invisible"
    return "faint" if fill_opacity < FAINT_OPACITY else "solid"
