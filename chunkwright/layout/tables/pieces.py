"""Lines -> pieces: runs of words that lie in one cell."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter

from chunkwright.layout.content import Word
from chunkwright.layout.geometry import hull, turned
from chunkwright.layout.lines import Line, find_lines
from chunkwright.layout.tables.amounts import is_figure, is_year
from chunkwright.layout.tables.edges import Edges
from chunkwright.layout.text import BULLET
from chunkwright.model.han import CJK_CHARACTER, is_cjk

# In ems.
SAME_ROW = 0.45
STAGGERED = 0.8  # closer baselines stand beside each other, in cells that are centred on their row
FIGURES_APART = 0.42  # wider than the space that groups thousands
SIGN_REACH = 9.0  # a currency sign stands at the far side of its column
MARK_REACH = 1.2
BULLET_REACH = 3.0
LOOSEST_SPACE = 1.6  # in a justified line
LONGEST_MARK = 5  # characters, in a sign or a bullet

_PARTING = re.compile(r"[\d%)—–-] (?:[$(\-−–.]*\d|[A-Z]*[$€£¥￥])")
_PLAIN_NUMBER = re.compile(r"[$(\-−–]*\d*[.,]?\d[\d.,]*[%)]*")
_LEADER = re.compile(r"(?:[.·…_] ?){4,}|…{2,}")
_ITEM_MARK = re.compile(rf"{BULLET.pattern}|\(?(?:[a-z]|[ivx]{{2,4}})\)")
_DOTS = ".·…"
_SIGNS = frozenset(("$", "€", "£", "¥", "￥", "US$", "RMB", "HK$"))
_CLOSERS = frozenset((")", "%", ")%", "%)"))


class Piece:
    __slots__ = ("baseline", "bottom", "figure", "first", "last", "line", "size", "text", "top", "x0", "x1")

    def __init__(self, line: Line) -> None:
        self.line = line
        self.x0, self.top, self.x1, self.bottom = line.x0, line.top, line.x1, line.bottom
        self.size, self.baseline, self.text = line.size, line.baseline, line.text
        self.figure = is_figure(self.text)
        self.first = self.last = 0  # its columns, once they are known

    @property
    def marked(self) -> str:
        return self.line.marked

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def bold(self) -> bool:
        return self.line.style.bold

    @property
    def is_value(self) -> bool:
        return self.figure and not is_year(self.text)

    def __repr__(self) -> str:
        return f"Piece({self.x0:.0f}, {self.x1:.0f}, {self.text!r})"


Row = list[Piece]  # side by side, from the left


class Cutter:
    """Cuts each line once, however many regions it is tried in."""

    def __init__(self, walls: Edges) -> None:
        self._walls = walls
        self._known: dict[Line, Row] = {}

    def row(self, side_by_side: Iterable[Line]) -> Row:
        row: Row = []
        for line in side_by_side:
            pieces = self._known.get(line)
            if pieces is None:
                pieces = self._known[line] = [Piece(part) for part in _cut(line, self._walls)]
            for piece in pieces:
                if row and _belongs_with(row[-1], piece, self._walls):
                    piece = Piece(Line(row.pop().line.words + piece.line.words))
                row.append(piece)
        return row


def is_justified(row: list[Line]) -> bool:
    """A loose line falls apart at its spaces."""
    if any(right.x0 - left.x1 > LOOSEST_SPACE * left.size for left, right in pairwise(row)):
        return False
    return sum(line.words[-1].text[-1].isdigit() for line in row) < len(row) / 2


def regrouped(pieces: Iterable[Piece]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=attrgetter("baseline")):
        if rows and piece.baseline - rows[-1][0].baseline < SAME_ROW * max(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=attrgetter("x0")) for row in rows]


def sideways_pieces(words: Sequence[Word]) -> list[Piece]:
    """Each rotated line as if it were one em high, at the middle of where it stands."""
    pieces = []
    for turns in {word.turns for word in words}:
        upright = [
            Word(*turned(word, turns, 0, 0), word.text, word.size, word.style, word.spaced, 0, word.order)
            for word in words
            if word.turns == turns
        ]
        for line in find_lines(upright):
            piece, box = Piece(line), turned(hull(line.words), -turns, 0, 0)
            piece.x0, piece.x1 = box.x0, box.x1
            piece.top = (box.top + box.bottom - line.size) / 2
            piece.baseline = piece.bottom = piece.top + line.size
            pieces.append(piece)
    return pieces


def _cut(line: Line, walls: Edges) -> list[Line]:
    """At upright rules, at dot leaders, and between the figures of tight columns."""
    led = _LEADER.search(line.text) is not None
    words = _without_leaders(line.words) if led else line.words
    middle = (line.top + line.bottom) / 2
    near = walls.between(line.x0 + 1, line.x1 - 1) if walls.all else ()
    xs = [wall.at for wall in near if wall.start < middle < wall.end] if near else ()
    if not (led or xs or (len(words) > 1 and _PARTING.search(line.text))):
        return [line]
    for x in xs:
        words = [half for word in words for half in _halves(word, x)]
    if len(words) < 2:
        return [line] if words is line.words else [Line([word]) for word in words]
    runs = [[words[0]]]
    for word in words[1:]:
        before = runs[-1][-1]
        gap = (word.x0 - before.x1) / line.size
        if (
            (xs and any(before.x0 + before.x1 < 2 * x <= word.x0 + word.x1 for x in xs))
            or (gap > FIGURES_APART and _are_two_figures(before, word))
            or (led and gap > MARK_REACH)
            or (word.text in _SIGNS and len(runs[-1]) <= 3 and is_figure(before.text))
        ):
            runs.append([])
        runs[-1].append(word)
    return [line] if len(runs) == 1 and words is line.words else [Line(run) for run in runs]


def _halves(word: Word, x: float) -> list[Word]:
    """Chinese has no spaces, so the text of two tight cells comes as one word."""
    text = word.text
    if not word.x0 + 0.4 * word.size < x < word.x1 - 0.4 * word.size or not CJK_CHARACTER.search(text):
        return [word]
    ends = list(accumulate(1 if is_cjk(character) else 0.5 for character in text))
    place = (x - word.x0) / (word.x1 - word.x0) * ends[-1]
    at = min(range(1, len(text)), key=lambda at: abs(ends[at - 1] - place), default=0)
    return [word._replace(text=text[:at], x1=x), word._replace(text=text[at:], x0=x)] if at else [word]


def _are_two_figures(left: Word, right: Word) -> bool:
    plain = _PLAIN_NUMBER.fullmatch
    return bool(plain(left.text) and plain(right.text)) and left.text[-1] != "," and right.text[0] != "("


def _without_leaders(words: list[Word]) -> list[Word]:
    kept = []
    for word in words:
        if not word.text.strip(_DOTS):
            continue
        leader = _LEADER.search(word.text)
        if not leader or "_" in leader[0]:
            kept.append(word)
            continue
        # Dots are about half as wide as letters.
        before, after = word.text[: leader.start()], word.text[leader.end() :]
        letter = (word.x1 - word.x0) / (len(before) + len(after) + len(leader[0]) / 2)
        if before:
            kept.append(word._replace(text=before, x1=word.x0 + letter * len(before)))
        if after:
            kept.append(word._replace(text=after, x0=word.x1 - letter * len(after)))
    return kept


def _belongs_with(left: Piece, right: Piece, walls: Edges) -> bool:
    if len(left.text) > LONGEST_MARK and right.text not in _CLOSERS:
        return False
    gap = (right.x0 - left.x1) / right.size
    if left.text in _SIGNS:
        close = right.figure and right.text[0] not in _SIGNS and gap < SIGN_REACH
    elif right.text in _CLOSERS:
        close = left.figure and gap < MARK_REACH
    else:
        is_bullet = not left.figure and _ITEM_MARK.fullmatch(left.text)
        close = bool(is_bullet) and len(right.text) > 2 and not right.figure and gap < BULLET_REACH
    return close and not walls.crosses(left.centre, right.centre, right.middle)
