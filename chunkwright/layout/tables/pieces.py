"""Lines -> pieces: runs of words that lie in one cell, each known to be a number or not."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter

from chunkwright.layout.content import Word
from chunkwright.layout.geometry import hull, turned
from chunkwright.layout.lines import TextLine, find_lines
from chunkwright.layout.tables.edges import SortedEdges
from chunkwright.layout.text import BULLET, unstruck
from chunkwright.model.han import CJK_CHARACTER, is_cjk

# In ems.
SAME_ROW = 0.45
FLUSH = 0.4
STAGGERED = 0.8  # closer baselines stand beside each other, in cells that are centred on their row
NUMBERS_APART = 0.42  # wider than the space that groups thousands
AMOUNT_APART = 0.55  # from the words before it
SIGN_REACH = 9.0  # a currency sign stands at the far side of its column
MARK_REACH = 1.2
BULLET_REACH = 3.0
LOOSEST_SPACE = 1.6  # in a justified line
UNBROKEN = 0.05
OVERFLOW = 0.25
LONGEST_MARK = 5  # characters, in a sign or a bullet

_PARTING = re.compile(r"[\d%)—–-] (?:[$(\-−–.]*\d|[A-Z]*[$€£¥￥])| \d{1,3},\d{3}")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_PLAIN_NUMBER = re.compile(r"[$(\-−–]*\d*[.,]?\d[\d.,]*[%)]*")
_LEADER = re.compile(r"(?:[.·…_] ?){4,}|…{2,}")
_ITEM_MARK = re.compile(rf"{BULLET.pattern}|\(?(?:[a-z]|[ivx]{{2,4}})\)")
_DOTS = ".·…"
_SIGNS = frozenset(("$", "€", "£", "¥", "￥", "US$", "RMB", "HK$"))
_CLOSERS = frozenset((")", "%", ")%", "%)"))

_NUMBER = r"[<>≤≥~±+\-−–]? ?[$€£¥￥]? ?[(\[]?[$€£¥￥\-−–+]? ?[.,]?\d[\d.,· ]*[)\]]? ?[%‰*†‡KMBkx×]*[)\]]?"
_NUMERIC_CELL = re.compile(
    rf"{_NUMBER}(?: ?[±/–\-~,;]? ?{_NUMBER}){{0,2}}|\$? ?[-–—−†‡#*]+ ?%?|[Nn][./]?[AaSs]\.?"
)
_LONGEST_NUMBER = 32  # characters
_DIGITS = re.compile(r"\d[\d.,· ]*")
_RAISED = re.compile(r" ?<sup>.*?</sup>")
_QUANTITY = re.compile(r"[^\w\s]?\d[\d.,/~\-– ]*(?![年月日页])[^\W\d]{1,4}")
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[-–/] ?\d{2,4})?\*?(?: ?\(\d\))?")


class Piece:
    __slots__ = (
        "baseline",
        "bottom",
        "centre",
        "first",
        "is_number",
        "last",
        "line",
        "middle",
        "size",
        "text",
        "top",
        "x0",
        "x1",
    )

    def __init__(self, line: TextLine) -> None:
        self.line = line
        self.x0, self.top, self.x1, self.bottom = line.x0, line.top, line.x1, line.bottom
        self.centre, self.middle = (line.x0 + line.x1) / 2, (line.top + line.bottom) / 2
        self.size, self.baseline, self.text = line.size, line.baseline, line.text
        self.is_number = is_number(self.text)
        self.first = self.last = 0  # its columns, once they are known

    @property
    def bold(self) -> bool:
        return self.line.style.bold

    @property
    def is_value(self) -> bool:
        return self.is_number and not is_year(self.text)

    def __repr__(self) -> str:
        return f"Piece({self.x0:.0f}, {self.x1:.0f}, {self.text!r})"


Row = list[Piece]  # side by side, from the left


class LineCutter:
    """Cuts each line once, however many regions it is tried in."""

    def __init__(self, verticals: SortedEdges) -> None:
        self._verticals = verticals
        self._known: dict[TextLine, Row] = {}

    def row(self, side_by_side: Iterable[TextLine]) -> Row:
        row: Row = []
        for line in side_by_side:
            pieces = self._known.get(line)
            if pieces is None:
                pieces = self._known[line] = [Piece(part) for part in _cut(line, self._verticals)]
            for piece in pieces:
                if row and _belongs_with(row[-1], piece, self._verticals):
                    piece = Piece(TextLine(row.pop().line.words + piece.line.words))
                row.append(piece)
        return row


def is_beside(left: Piece, right: Piece) -> bool:
    return abs(right.baseline - left.baseline) < SAME_ROW * right.size


def are_in_line(a: Piece | TextLine, b: Piece | TextLine) -> bool:
    """Flush on one side, or centred."""
    left, right = a.x0 - b.x0, a.x1 - b.x1
    return min(abs(left), abs(left + right) / 2, abs(right)) < FLUSH * a.size


def is_justified(row: list[TextLine]) -> bool:
    """A loose line falls apart at its spaces."""
    if any(right.x0 - left.x1 > LOOSEST_SPACE * left.size for left, right in pairwise(row)):
        return False
    return sum(line.words[-1].text[-1].isdigit() for line in row) < len(row) / 2


def is_loose_line(row: list[TextLine]) -> bool:
    words = [word.text for line in row for word in line.words]
    return is_justified(row) and sum(word[0].islower() for word in words) > max(4, len(words) / 2)


def regrouped(pieces: Iterable[Piece]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=attrgetter("baseline")):
        if rows and piece.baseline - rows[-1][0].baseline < SAME_ROW * max(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=attrgetter("x0")) if row[1:] else row for row in rows]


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
            piece.centre, piece.middle = (box.x0 + box.x1) / 2, (box.top + box.bottom) / 2
            piece.top = piece.middle - line.size / 2
            piece.baseline = piece.bottom = piece.top + line.size
            pieces.append(piece)
    return pieces


def _cut(line: TextLine, verticals: SortedEdges) -> list[TextLine]:
    """At vertical rules, at dot leaders, and between the numbers of tight columns."""
    led = _LEADER.search(line.text) is not None
    words = _without_leaders(line.words) if led else line.words
    middle = (line.top + line.bottom) / 2
    near = verticals.between(line.x0 + 1, line.x1 - 1) if verticals.all else ()
    xs = [vertical.at for vertical in near if vertical.start < middle < vertical.end] if near else ()
    if not (led or xs or (words[1:] and _PARTING.search(line.text))):
        return [line]
    for x in xs:
        words = [half for word in words for half in _halves(word, x)]
    if len(words) < 2:
        return [line] if words is line.words else [TextLine([word]) for word in words]
    runs = [[words[0]]]
    for word in words[1:]:
        before = runs[-1][-1]
        gap = (word.x0 - before.x1) / line.size
        start = runs[-1][0]
        passed = xs and [x for x in xs if start.x0 + start.x1 < 2 * x <= word.x0 + word.x1]
        if (
            (passed and not _overflows(before, word, passed[-1]))
            or (gap > NUMBERS_APART and _are_two_numbers(before, word))
            or (gap > AMOUNT_APART and word is words[-1] and _GROUPED_NUMBER.fullmatch(word.text))
            or (led and gap > MARK_REACH)
            or (word.text in _SIGNS and len(runs[-1]) <= 3 and is_number(before.text))
        ):
            runs.append([])
        runs[-1].append(word)
    return [line] if len(runs) == 1 and words is line.words else [TextLine(run) for run in runs]


def _overflows(before: Word, word: Word, rule: float) -> bool:
    """Text that is too long for its cell goes on without a break, well past the rule."""
    is_unbroken = word.order == before.order + 1 and abs(word.x0 - before.x1) < UNBROKEN * word.size
    return is_unbroken and not word.spaced and before.x1 > rule + OVERFLOW * word.size


def _halves(word: Word, x: float) -> list[Word]:
    """Chinese has no spaces, so the text of two tight cells comes as one word."""
    text = word.text
    if not word.x0 + 0.4 * word.size < x < word.x1 - 0.4 * word.size or not CJK_CHARACTER.search(text):
        return [word]
    ends = list(accumulate(1 if is_cjk(character) else 0.5 for character in text))
    place = (x - word.x0) / (word.x1 - word.x0) * ends[-1]
    at = min(range(1, len(text)), key=lambda at: abs(ends[at - 1] - place), default=0)
    return [word._replace(text=text[:at], x1=x), word._replace(text=text[at:], x0=x)] if at else [word]


def _are_two_numbers(left: Word, right: Word) -> bool:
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


def _belongs_with(left: Piece, right: Piece, verticals: SortedEdges) -> bool:
    if len(left.text) > LONGEST_MARK and right.text not in _CLOSERS:
        return False
    gap = (right.x0 - left.x1) / right.size
    if left.text in _SIGNS:
        close = right.is_number and right.text[0] not in _SIGNS and gap < SIGN_REACH
    elif right.text in _CLOSERS:
        close = left.is_number and gap < MARK_REACH
    else:
        is_bullet = not left.is_number and _ITEM_MARK.fullmatch(left.text)
        close = bool(is_bullet) and len(right.text) > 2 and not right.is_number and gap < BULLET_REACH
    return close and not verticals.crosses(left.centre, right.centre, right.middle)


def is_number(text: str) -> bool:
    """Such as 1,204, (36), 7%, 3.1 ± 0.2, and the dashes that stand for none."""
    text = unstruck(text)
    if text[:1].isalpha() and text[0] not in "Nn":
        return False
    if "<sup>" in text:
        text = _RAISED.sub("", text)
    # Squeezing the digits keeps the pattern from trying every way to share them among its numbers.
    return len(text) <= _LONGEST_NUMBER and bool(_NUMERIC_CELL.fullmatch(_DIGITS.sub("0", text)))


def is_value(text: str) -> bool:
    """A number that is unlikely to head a column, as a year might."""
    return is_number(text) and not is_year(text)


def is_quantity(text: str) -> bool:
    """A number with its unit."""
    return _QUANTITY.fullmatch(text) is not None


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(_RAISED.sub("", unstruck(text))) is not None
