"""Each line read by the model that suits it. Run together, the two Chinese models corrupt each other."""

from collections.abc import Sequence
from time import monotonic

import numpy as np

from chunkwright.ocr.engine import SIMPLIFIED, TRADITIONAL, Engine, Pixels, Reading

SURE = 0.8  # confidence, below which another model is tried
CLEARLY_BETTER = 0.08
SAMPLE = 4  # lines
FEWEST_DOUBTFUL = 0.12  # of a page's ink; with less in doubt, its script is settled
HAN_CROSSINGS = 2.1  # strokes that an upright cut meets; a Latin letter has three at the very most
SHORTEST_EVIDENCE = 1.5  # of a line's height, in its width


class Reader:
    def __init__(self, engine: Engine, seconds: float) -> None:
        self._engine, self._deadline = engine, monotonic() + seconds

    def read(self, lines: Sequence[Pixels]) -> list[Reading]:
        if not lines:
            return []
        languages = self._engine.languages
        han = next((name for name in (SIMPLIFIED, TRADITIONAL) if name in languages), languages[0])
        other = next((name for name in languages if name not in (SIMPLIFIED, TRADITIONAL)), han)
        chosen = [han if looks else other for looks in _look_han(lines)]
        readings = [Reading()] * len(lines)
        for language in dict.fromkeys(chosen):
            self._read_into(
                readings, lines, [at for at, name in enumerate(chosen) if name == language], language
            )
        if han == SIMPLIFIED and TRADITIONAL in languages:
            own = [at for at, name in enumerate(chosen) if name == han]
            if self._is_traditional(lines, readings, own):
                han, chosen = TRADITIONAL, [TRADITIONAL if name == han else name for name in chosen]
                self._read_into(readings, lines, own, han)
        for language in {han, other} if len(set(chosen)) > 1 or han in chosen else ():
            doubtful = [at for at in _doubtful(lines, readings, range(len(lines))) if chosen[at] != language]
            for at, second in zip(doubtful, self._run([lines[at] for at in doubtful], language), strict=True):
                if second.confidence > readings[at].confidence + CLEARLY_BETTER:
                    readings[at] = second
        return readings

    def _is_traditional(self, lines: Sequence[Pixels], readings: list[Reading], own: list[int]) -> bool:
        doubtful = _doubtful(lines, readings, own, SURE + CLEARLY_BETTER)
        if sum(_length(lines[at]) for at in doubtful) <= FEWEST_DOUBTFUL * sum(
            _length(lines[at]) for at in own
        ):
            return False
        sample = sorted(doubtful, key=lambda at: -_length(lines[at]))[:SAMPLE]
        second = self._run([lines[at] for at in sample], TRADITIONAL)
        gain = confidence_of(second) - confidence_of([readings[at] for at in sample])
        return gain > CLEARLY_BETTER / 2

    def _read_into(
        self, readings: list[Reading], lines: Sequence[Pixels], places: list[int], name: str
    ) -> None:
        for at, reading in zip(places, self._run([lines[at] for at in places], name), strict=True):
            readings[at] = reading

    def _run(self, lines: list[Pixels], language: str) -> list[Reading]:
        return self._engine.read(lines, language, self._deadline - monotonic()) if lines else []


def confidence_of(readings: Sequence[Reading]) -> float:
    return Reading(tuple(token for reading in readings for token in reading.tokens)).confidence


def _doubtful(
    lines: Sequence[Pixels], readings: list[Reading], among: Sequence[int], sure: float = SURE
) -> list[int]:
    return [at for at in among if readings[at].confidence < sure]


def _length(line: Pixels) -> float:
    return line.shape[1] / line.shape[0]


def _look_han(lines: Sequence[Pixels]) -> list[bool]:
    """On a Chinese page, a line has to be long to count as Latin; on any other, to count as Han."""
    crossings, lengths = np.array([_crossings(line) for line in lines]), np.array([_length(x) for x in lines])
    han = (crossings > HAN_CROSSINGS) & (lengths > SHORTEST_EVIDENCE)
    if lengths[han].sum() > 0.15 * lengths.sum():
        return (han | (lengths < 12) | (crossings > 0.9 * HAN_CROSSINGS)).tolist()  # type: ignore[no-any-return]
    return (han & (lengths > 3)).tolist()  # type: ignore[no-any-return]


def _crossings(line: Pixels) -> float:
    ink = line < 140
    entries = (ink[1:] & ~ink[:-1]).sum(axis=0) + ink[0]
    return float(entries[entries > 0].mean()) if entries.any() else 0.0
