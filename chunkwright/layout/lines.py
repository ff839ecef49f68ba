"""Words -> lines. A line here ends at any gap that could be a gutter or a cell's edge."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from chunkwright.layout.content import DESCENT, TextStyle, Word
from chunkwright.layout.text import unstruck
from chunkwright.model.han import FIRST_CJK, is_cjk

# In ems. Narrow gutters are about one; the spaces of justified text seldom pass this.
WIDEST_SPACE = 0.75
WIDEST_SPACE_ON_GRID = 1.6
NARROWEST_SPACE = 0.14
HAN_DIGIT_GAP = 0.33  # word processors set a quarter of an em there, which is no space
# Beside a drop capital, the text is smaller than this share of it.
SMALLEST_NEIGHBOUR = 0.42
SMALL_CAPITAL = 0.65  # of a full one
RAISED_SIZE, RAISED_BY = 0.87, 0.18
FEWEST_ON_GRID = 20  # characters
_NUMBER_LABEL = re.compile(r"[续附]?[图表]{0,2}[\d.\-]+")
_BAND = 6.0  # points; only how finely lines are indexed


class TextLine:
    __slots__ = (
        "_marked",
        "_text",
        "baseline",
        "bottom",
        "order",
        "size",
        "style",
        "top",
        "uniform",
        "words",
        "x0",
        "x1",
    )

    def __init__(self, words: list[Word]) -> None:
        """The words are given from left to right."""
        main = first = words[0]
        self.words = words
        self.uniform = True
        for word in words:
            if word.style is not first.style or word.size != first.size:
                main, self.uniform = _main_word(words)
                break
        self.x0, self.x1 = first.x0, max(words[-1].x1, main.x1)
        self.top, self.bottom = main.top, main.bottom
        self.size: float = main.size
        self.style: TextStyle = main.style
        self.baseline = main.bottom - DESCENT * main.size
        self.order = first.order
        self._text: str | None = None

    @property
    def text(self) -> str:
        """As layout judges it: a struck line is set like any other."""
        if self._text is None:
            self._marked = self._spell()
            self._text = unstruck(self._marked)
        return self._text

    @property
    def marked(self) -> str:
        """With its struck words marked."""
        return self.text and self._marked

    def _spell(self) -> str:
        if len(self.words) == 1 and not self.words[0].struck:
            return self.words[0].text
        pieces: list[str] = []
        small, high = RAISED_SIZE * self.size, self.baseline - RAISED_BY * self.size
        before, was_raised, was_struck = None, False, False
        for word in self.words:
            raised = word.size < small and word.bottom - DESCENT * word.size < high
            if was_raised and (not raised or word.struck != was_struck):
                pieces.append("</sup>")
                was_raised = False
            if was_struck and not word.struck:
                pieces.append("</del>")
            if before is not None and _space_between(before, word, pieces):
                pieces.append(" ")
            if word.struck and not was_struck:
                pieces.append("<del>")
            if raised and not was_raised:
                pieces.append("<sup>")
            pieces.append(word.text)
            before, was_raised, was_struck = word, raised, word.struck
        return "".join(pieces).replace("</sup><sup>", "") + "</sup>" * was_raised + "</del>" * was_struck

    def __repr__(self) -> str:
        return f"TextLine({self.x0:.0f}, {self.top:.0f}, {self.x1:.0f}, {self.bottom:.0f}, {self.text!r})"


def _main_word(words: Sequence[Word]) -> tuple[Word, bool]:
    """A word in the style that most of the line has, and whether nearly all of the line has it."""
    lengths: dict[tuple[float, TextStyle], int] = defaultdict(int)
    firsts: dict[tuple[float, TextStyle], Word] = {}
    for word in words:
        key = (word.size, word.style)
        lengths[key] += len(word.text)
        firsts.setdefault(key, word)
    size, style = best = max(lengths, key=lambda key: lengths[key] * key[0] ** 2)
    # Note marks, as in "10" with a raised "-15", may outnumber the text that they hang on.
    larger = max(lengths, key=lambda key: key[0])
    is_raised = firsts[best].bottom < firsts[larger].bottom - 0.3 * size
    if size < RAISED_SIZE * larger[0] < 2 * size and (is_raised or are_small_capitals(words)):
        size, style = best = larger
    alike = sum(n for (_, other), n in lengths.items() if other[1:] == style[1:])
    return firsts[best], alike >= 0.9 * sum(lengths.values())


def are_small_capitals(words: Sequence[Word]) -> bool:
    """Imitated ones: smaller letters beside the capitals, which a browser still gives in lower case."""
    size, baseline = max((word.size, word.bottom - DESCENT * word.size) for word in words)
    small = [word for word in words if word.size < RAISED_SIZE * size]
    return (
        "".join(word.text for word in words if word.size == size).isupper()
        and any(word.text[0].isalpha() and word.text < FIRST_CJK for word in small)
        and all(word.size > SMALL_CAPITAL * size for word in small)
        and any(abs(word.bottom - DESCENT * word.size - baseline) < size / 20 for word in small)
        and any(not word.spaced or word.text.isupper() for word in small)
    )


def _space_between(before: Word, word: Word, so_far: list[str]) -> bool:
    gap = word.x0 - before.x1
    if word.text >= FIRST_CJK and is_cjk(word.text[0]) and is_cjk(before.text[-1]):
        # Justifying spreads every character alike; a real space follows a label such as 第一条.
        wide = (
            NARROWEST_SPACE if before.text[0] == "第" and before.text[-1] in "编章节条" else 0.4
        ) * word.size
        return gap > wide and len(before.text) > 1 and before.text[-1].isalpha()
    if gap < HAN_DIGIT_GAP * word.size and _is_number_in_han(before.text, word.text):
        ends_label = (
            len(so_far) < 3 and _NUMBER_LABEL.fullmatch("".join(so_far)) and word.text[0] not in "年月日"
        )
        return bool(ends_label) and gap > NARROWEST_SPACE * word.size
    if word.order == before.order + 1:
        return word.spaced or gap > 0.3 * max(word.size, before.size)
    return gap > NARROWEST_SPACE * word.size


def _is_number_in_han(before: str, after: str) -> bool:
    if after >= FIRST_CJK:
        return before[-1] in "0123456789%₀₁₂₃₄₅₆₇₈₉" and is_cjk(after[0])
    return before[-1] >= FIRST_CJK and after[0].isdigit() and is_cjk(before[-1])


def _adjoins(left: Word | TextLine, right: Word | TextLine, widest: float = WIDEST_SPACE) -> bool:
    small, large = (left.size, right.size) if left.size < right.size else (right.size, left.size)
    return (
        -0.7 * large < right.x0 - left.x1 < widest * large
        and right.top + 0.45 * small < left.bottom
        and left.top + 0.45 * small < right.bottom
        and small > SMALLEST_NEIGHBOUR * large
    )


def find_lines(words: Sequence[Word]) -> list[TextLine]:
    """From top to bottom."""
    runs = _runs(words, WIDEST_SPACE)
    if _is_letter_spaced(runs):
        runs = _runs(words, WIDEST_SPACE_ON_GRID)
    return sorted(_join_runs([TextLine(run) for run in runs]), key=attrgetter("baseline", "x0"))


def _runs(words: Sequence[Word], widest: float) -> list[list[Word]]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _adjoins(runs[-1][-1], word, widest):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _is_letter_spaced(runs: list[list[Word]]) -> bool:
    """A character grid that is narrower than the type gives each character two of its cells."""
    alone = [run[0] for run in runs if run[0].text >= FIRST_CJK and len(run[0].text) == 1 == len(run)]
    if len(alone) < max(FEWEST_ON_GRID, len(runs) / 2):
        return False
    return sum(_adjoins(a, b, WIDEST_SPACE_ON_GRID) for a, b in pairwise(alone)) > len(alone) / 2


def _join_runs(runs: list[TextLine]) -> list[TextLine]:
    """Neighbours on the page belong together even where they were not drawn one after another."""
    groups: list[list[TextLine]] = []
    reaching: dict[int, list[list[TextLine]]] = defaultdict(list)
    for run in sorted(runs, key=attrgetter("x0")):
        band = int(run.baseline // _BAND)
        nearby = (group for near in (band, band + 1, band - 1) for group in reaching[near][-3:])
        for group in nearby:
            last = group[-1]
            inside = last.x0 < run.x0 < last.x1 and abs(last.baseline - run.baseline) < 0.2 * run.size
            if _adjoins(last, run) or (inside and _fits_between(run, last)):
                group.insert(len(group) - (run.x1 < last.x1), run)
                break
        else:
            groups.append([run])
            reaching[band].append(groups[-1])
    return [group[0] if len(group) == 1 else joined(group) for group in groups]


def _fits_between(run: TextLine, line: TextLine) -> bool:
    middle = (run.words[0].x0 + run.words[0].x1) / 2
    return not any(word.x0 < middle < word.x1 for word in line.words)


def joined(lines: Sequence[TextLine]) -> TextLine:
    return TextLine(sorted((word for line in lines for word in line.words), key=attrgetter("x0")))


def rows_of(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    """Lines that stand side by side: rows from the top, each from the left."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=attrgetter("baseline")):
        if rows and line.baseline - rows[-1][0].baseline < 0.45 * min(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=attrgetter("x0")) for row in rows]
