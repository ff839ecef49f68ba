"""Each line read by the model that suits it. Run together, the two Chinese models corrupt each other."""

from collections.abc import Sequence
from time import monotonic

from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import SIMPLIFIED, TRADITIONAL, Engine, Finder, LineReading, Pixels
from chunkwright.ocr.han_script import CLEAR, DECISIVE, fit, traditional_lead

# Confidences.
SURE = 0.75  # below it the other script is tried, and must reach it
CERTAIN, PLAUSIBLE, STUMBLE = 0.9, 0.5, 0.4
CLEARLY_BETTER = 0.1
SAMPLE = 3  # lines
FEWEST_HAN = 6  # characters, to show that a page has Chinese
# Strokes that an upright cut meets, on average: about 1.5 in Latin type, and 2.2 to 2.9 in Chinese.
FEWEST_HAN_CROSSINGS, HAN_CROSSINGS, DENSE_CROSSINGS = 1.85, 2.1, 2.4
CHINESE_PAGE = 0.15  # of the length of its lines
# Lengths, in heights.
SQUARE = 0.75, 1.3
SHORTEST_EVIDENCE, STRETCH, SHORTEST_LATIN = 1.8, 4, 12


class LineReader:
    def __init__(self, engine: Engine, seconds: float) -> None:
        self._engine, self._deadline = engine, monotonic() + seconds
        chinese = [name for name in (SIMPLIFIED, TRADITIONAL) if name in engine.languages]
        others = [name for name in engine.languages if name not in chinese]
        self._han, self._other = [*chinese, *others][0], [*others, *chinese][0]
        self.languages = "+".join(engine.languages)
        self.finder = engine if isinstance(engine, Finder) else None
        self._has_both_scripts = len(chinese) == 2
        self._known: dict[tuple[str, int, bytes], LineReading] = {}

    def read(self, lines: Sequence[Pixels]) -> list[LineReading]:
        crossings = list(map(_crossings, lines))
        as_han = _taken_for_han(lines, crossings) if self._han != self._other else set(range(len(lines)))
        readings = self._run(lines, as_han, self._han)
        readings |= self._run(lines, set(range(len(lines))) - as_han, self._other)
        if self._han != self._other:
            self._try_other_script(lines, crossings, as_han, readings)
        chinese = {at for at, reading in readings.items() if _han_count(reading)}
        if (script := self._script_of([lines[at] for at in sorted(chinese)])) != self._han:
            readings |= self._run(lines, chinese, script)
        return [readings[at] for at in range(len(lines))]

    def read_apart(self, lines: Sequence[Pixels]) -> list[LineReading]:
        """Words that have no page around them to say which language they are in."""
        readings = self._run(lines, set(range(len(lines))), self._other)
        doubtful = [at for at, reading in readings.items() if reading.confidence < CERTAIN]
        for script in (SIMPLIFIED, TRADITIONAL) if self._has_both_scripts else ():
            self._run(lines, set(doubtful), script)  # in one call, for what follows
        scripts = {at: self._script_of([lines[at]]) for at in doubtful}
        for script in set(scripts.values()):
            for at, second in self._run(
                lines, {at for at in scripts if scripts[at] == script}, script
            ).items():
                readings[at] = max(readings[at], second, key=lambda reading: reading.confidence)
        return list(readings.values())

    def read_like(self, lines: Sequence[Pixels], before: Sequence[LineReading]) -> list[LineReading]:
        """Each in the language of an earlier reading."""
        chinese = {at for at, reading in enumerate(before) if _han_count(reading)}
        readings = self._run(lines, chinese, self._script_of([lines[at] for at in sorted(chinese)]))
        readings |= self._run(lines, set(range(len(lines))) - chinese, self._other)
        return [readings[at] for at in range(len(lines))]

    def read_closely(self, lines: Sequence[Pixels]) -> list[LineReading]:
        """By the engine that gives each character's chance, which is the one for Chinese."""
        return list(self._run(lines, set(range(len(lines))), SIMPLIFIED).values())

    def read_numbers(self, lines: Sequence[Pixels]) -> list[LineReading]:
        return list(self._run(lines, set(range(len(lines))), self._other).values())

    def _try_other_script(
        self,
        lines: Sequence[Pixels],
        crossings: list[float],
        as_han: set[int],
        readings: dict[int, LineReading],
    ) -> None:
        doubtful = {at for at, reading in readings.items() if reading.confidence < SURE}
        for at, second in self._run(lines, doubtful & as_han, self._other).items():
            if second.confidence > max(SURE, readings[at].confidence + CLEARLY_BETTER):
                readings[at] = second
        # A few Han characters in a Latin line leave its mean high.
        stumbles = {at for at, reading in readings.items() if has_stumble(reading)} | doubtful
        stumbles -= as_han
        is_notice = len(lines) <= SAMPLE
        likely = {at for at in stumbles if as_han or is_notice or _has_han_strokes(lines[at], crossings[at])}
        # Thin or small Chinese type shows too few strokes, so the longest nonsense is tried in any case.
        nonsense = [at for at in stumbles if readings[at].confidence < PLAUSIBLE]
        likely.update(
            sorted(nonsense, key=lambda at: -_length(lines[at]))[:SAMPLE] if len(nonsense) >= SAMPLE else ()
        )
        seconds = self._run(lines, likely, self._han)
        if not as_han and _shows_chinese(list(seconds.values())):
            seconds |= self._run(lines, stumbles - likely, self._han)
        least = PLAUSIBLE if as_han or _shows_chinese(list(seconds.values())) else SURE
        for at, second in seconds.items():
            # The end of a wrapped cell is often one character, which in Latin would be two odd letters.
            is_one_han = least == PLAUSIBLE and _han_count(second) == 1
            is_one_han &= SQUARE[0] < _length(lines[at]) < SQUARE[1] and not readings[at].text.isdigit()
            if (is_one_han and second.confidence > least) or (
                _han_count(second) > 1 and second.confidence > max(least, readings[at].confidence)
            ):
                readings[at] = second

    def _script_of(self, lines: Sequence[Pixels]) -> str:
        """A few characters say little, so the ink is asked which model has read them better."""
        if not self._has_both_scripts:
            return self._han
        if abs(lead := traditional_lead(lines)) < DECISIVE and len(lines) <= SAMPLE:
            for script, sign in (SIMPLIFIED, -1), (TRADITIONAL, 1):
                readings = self._run(lines, set(range(len(lines))), script).values()
                lead += sign * sum(map(fit, lines, readings))
        return TRADITIONAL if lead > CLEAR else SIMPLIFIED

    def _run(self, lines: Sequence[Pixels], chosen: set[int], language: str) -> dict[int, LineReading]:
        """A page that is cut anew is read again, so the engine is sent only what it has not seen."""
        keys = {at: (language, len(lines[at]), lines[at].tobytes()) for at in sorted(chosen)}
        if new := {key: lines[at] for at, key in keys.items() if key not in self._known}:
            readings = self._engine.read(list(new.values()), language, self._deadline - monotonic())
            self._known.update(zip(new, readings, strict=True))
        return {at: self._known[key] for at, key in keys.items()}


def has_stumble(reading: LineReading) -> bool:
    return any(token.confidence < STUMBLE and len(token.text) > 1 for token in reading.tokens)


def _shows_chinese(readings: Sequence[LineReading]) -> bool:
    return sum(_han_count(reading) for reading in readings if reading.confidence > SURE) >= FEWEST_HAN


def _has_han_strokes(line: Pixels, crossings: float) -> bool:
    """In the whole line, or in some stretch of a few characters."""
    step = int(STRETCH * len(line))
    stretches = (line[:, start : start + step] for start in range(0, len(line[0]) - step, step // 2))
    whole = crossings > FEWEST_HAN_CROSSINGS and _length(line) > SHORTEST_EVIDENCE
    return whole or any(_crossings(stretch) > DENSE_CROSSINGS for stretch in stretches)


def _han_count(reading: LineReading) -> int:
    return len(CJK_CHARACTER.findall(reading.text))


def _length(line: Pixels) -> float:
    return len(line[0]) / len(line)


def latin_lines(lines: Sequence[Pixels]) -> set[int]:
    """The long lines, or none where their ink shows a Chinese page."""
    long = [at for at, line in enumerate(lines) if _length(line) > SHORTEST_LATIN]
    chosen = [lines[at] for at in long]
    return set() if _taken_for_han(chosen, list(map(_crossings, chosen))) else set(long)


def _taken_for_han(lines: Sequence[Pixels], crossings: list[float]) -> set[int]:
    """On a Chinese page, all but long lines that look Latin. On any other, none at first."""
    lengths = list(map(_length, lines))
    han = sum(length for length, count in zip(lengths, crossings, strict=True) if count > HAN_CROSSINGS)
    if han <= CHINESE_PAGE * sum(lengths):
        return set()
    return {
        at
        for at, count in enumerate(crossings)
        if lengths[at] < SHORTEST_LATIN or count > FEWEST_HAN_CROSSINGS
    }


def _crossings(line: Pixels) -> float:
    ink = line < 140
    entries = (ink[1:] & ~ink[:-1]).sum(axis=0) + ink[0]
    return float(entries[entries > 0].mean()) if entries.any() else 0.0
