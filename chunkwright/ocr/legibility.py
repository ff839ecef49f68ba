"""Handwriting, formulas and other scripts, of which an engine makes nonsense or nothing."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from chunkwright.layout.geometry import (
    Rect,
    cluster,
    grown,
    height,
    hull,
    touches,
    width,
    x_overlap,
    y_overlap,
)
from chunkwright.model.han import HAN_RANGE
from chunkwright.ocr.engine import LineReading, Pixels, Token, confidence_of
from chunkwright.ocr.handwriting import Print, unsteady_words
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.segmented_page import SegmentedPage
from chunkwright.ocr.segments import Segment

# Confidences.
NONSENSE, DOUBTFUL_WORD, SCRAWL, SURE = 0.5, 0.6, 0.7, 0.85
STRETCH = 1.2  # print reads the same when it is this much wider, and nonsense does not
MOSTLY = 0.4  # of a line
# Lengths, in heights.
SHORTEST_LOSS, WIDEST_GAP = 4.5, 2.5
LONGEST_SIGNATURE = 10
MOST_IN_SIGNATURE, FEWEST_SIGNS = 18, 6  # blots, and those of a formula
MOST_NAMES, MOST_IN_NAME = 4, 2  # words
TALLEST_TYPE, BAR_GAP = 40, 8  # pixels

# Engines are unsure of numbers and addresses that they have right.
_EXEMPT = re.compile(r"^[\W\d]*\d[\W\d]*$|https?|www|_\w|@\w+\.|^[\W_]$")
_MISSHAPEN = re.compile(r"[a-z][A-Z]{2}|[A-Za-z]\d[a-z]|[a-z][A-Z]$|\w[|\]]\w")
_PROSE = re.compile(rf"[A-Za-z][a-z]{{4}}|[A-Z]{{5}}|[{HAN_RANGE}]{{2}}|\b(?:the|and|for|with|is|of)\b")
_WORD = re.compile("[A-Za-z]{2,}")
_AMOUNT = re.compile(r"^\W?\d+[.,][\d., ]*\d%?$|\d%$")
_ARITHMETIC = re.compile(r"[‘A-Za-z\d ]+[=+][A-Za-z\d +\-*/().,%$’]+")
_OPERATOR = re.compile("[=≤≥≈≠∑∫√∂«]|[A-Za-z)] ?[+<>] ?[A-Za-z(\\d]")


class ReadLine(NamedTuple):
    segment: Segment
    reading: LineReading


def by_legibility(
    page: SegmentedPage, readings: list[LineReading], reader: LineReader
) -> tuple[list[ReadLine], list[ReadLine]]:
    """The legible, and the rest. A line may have parts of both."""
    lines, flags = list(map(ReadLine, page.segments, readings)), page.legible(readings)
    groups = _tangles(page, lines, flags)
    illegible = [_as_one([lines[at] for at in group], is_formula) for group, is_formula in groups]
    taken = {at for group, _ in groups for at in group}
    doubted = {
        at: lines[at]
        for at, found in enumerate(page.segments)
        if flags[at] and at not in taken and page.is_line(found) and not (found.sideways or page.in_columns)
        if _length(found, [token for token in _with_gaps(lines[at]) if _is_doubtful(token)]) > WIDEST_GAP
    }
    again = reader.read_like(
        [_stretched(line.segment) for line in doubted.values()], [line.reading for line in doubted.values()]
    )
    parts = {at: _parted(line, second) for (at, line), second in zip(doubted.items(), again, strict=True)}
    legible: list[ReadLine] = []
    for at, line in enumerate(lines):
        for part, ok in [] if at in taken else parts.get(at, [(line, flags[at])]):
            if ok:
                legible.append(part)
            elif part.reading.tokens or _could_be_word(page, part.segment):
                illegible.append(part)
    legible, unsteady = _by_steadiness(page, legible, reader)
    illegible += unsteady
    writing = [line for line in illegible if page.is_line(line.segment) or page.is_on_paper(line.segment)]
    lost = _more_than_signatures(writing)
    return legible, [
        ReadLine(found, reading._replace(is_loss=reading.is_loss or found.box in lost))
        for found, reading in illegible
    ]


def _by_steadiness(
    page: SegmentedPage, lines: list[ReadLine], reader: LineReader
) -> tuple[list[ReadLine], list[ReadLine]]:
    """The parts that stay, and the words of handwriting or formulas that do not."""
    usual = Print([found.line for found, _ in lines])
    is_clear = confidence_of([reading for _, reading in lines]) > SURE
    steady, unsteady = [], []
    for found, reading in lines:
        is_across = page.is_line(found) and not (found.sideways or page.in_columns)
        if not (lost := is_across and unsteady_words(found.line, reading, usual, reader, is_clear=is_clear)):
            steady.append(ReadLine(found, reading))
            continue
        for is_lost, run in groupby(reading.tokens, lost.__contains__):
            piece, own = _piece(found, list(run))
            if is_lost:  # a gap in a line of words is a loss, however short
                unsteady.append(ReadLine(piece, own._replace(is_loss=len(reading.tokens) > MOST_IN_NAME)))
            else:
                steady.append(ReadLine(piece, own))
    return steady, unsteady


def _could_be_word(page: SegmentedPage, found: Segment) -> bool:
    return page.is_on_paper(found) or (found.blots > 1 and not page.in_picture(found))


def _tangles(page: SegmentedPage, lines: list[ReadLine], flags: list[bool]) -> list[tuple[list[int], bool]]:
    """Formulas and handwriting fall into scraps, some of which read as something.

    Each group comes with whether it is a formula.
    """
    loose = {
        grown(found.box, 0.8 * min(height(found.box), TALLEST_TYPE), BAR_GAP): at
        for at, (found, cell) in enumerate(zip(page.segments, page.cells(), strict=True))
        if not (page.in_picture(found) or found.sideways or page.in_columns or width(cell) < page.width)
        and not _AMOUNT.search(lines[at].reading.text)
    }
    scraps = [box for box, at in loose.items() if not _PROSE.search(lines[at].reading.text)]
    bars = [
        grown(rule, 3 * BAR_GAP, 2 * BAR_GAP)
        for rule in page.rules
        if height(rule) < width(rule) < page.width / 3
    ]
    tangles = []
    for group in cluster(scraps + bars, 0):
        members = [loose[box] for box in group if box in loose]
        if _is_formula([lines[at] for at in members], [box for box in group if box not in loose]):
            tangles.append((members, True))
    taken = {at for members, _ in tangles for at in members}
    unsure = [box for box, at in loose.items() if at not in taken and _is_unsure(lines[at].reading)]
    for group in cluster(unsure, 0):
        members = [loose[box] for box in group]
        if (
            len(members) > 2
            and not all(flags[at] for at in members)
            and confidence_of([lines[at].reading for at in members]) < SCRAWL
        ):
            tangles.append((members, False))
    return tangles


def _is_unsure(reading: LineReading) -> bool:
    return reading.confidence < SURE or len(reading.text) < 2


def _is_formula(scraps: list[ReadLine], bars: list[Rect]) -> bool:
    """One on a single line may be read rightly, but never one on several levels."""
    boxes = [found.box for found, _ in scraps]
    is_unsure = confidence_of([reading for _, reading in scraps]) < SCRAWL
    return (is_unsure and any(_is_fraction(bar, boxes) for bar in bars)) or any(
        (bars and len(scraps) > 1)
        or reading.confidence < (DOUBTFUL_WORD if _ARITHMETIC.fullmatch(reading.text) else SURE)
        or any(_is_staggered(found.box, box) for box in boxes)
        for found, reading in scraps
        if _OPERATOR.search(reading.text)
    )


def _is_fraction(bar: Rect, boxes: list[Rect]) -> bool:
    terms = [box for box in boxes if touches(box, bar)]
    sides = {box.top + box.bottom < bar.top + bar.bottom for box in terms}
    return len(sides) == 2 and max(x_overlap(box, bar) for box in terms) > width(bar) / 2


def _is_staggered(box: Rect, other: Rect) -> bool:
    size = max(height(box), height(other))
    drop = abs(box.top + box.bottom - other.top - other.bottom) / 2
    is_beside = -2 * size < x_overlap(box, other) <= 0
    return (is_beside or y_overlap(box, other) > 2) and 0.45 * size < drop < 1.1 * size


def _as_one(lines: list[ReadLine], is_formula: bool) -> ReadLine:
    tokens = tuple(token for line in lines for token in line.reading.tokens)
    box, blots = hull([line.segment.box for line in lines]), sum(line.segment.blots for line in lines)
    is_loss = is_formula and blots >= FEWEST_SIGNS and width(box) > 1.5 * height(box)
    return ReadLine(lines[0].segment._replace(box=box, blots=blots), LineReading(tokens, is_loss))


def _with_gaps(line: ReadLine) -> list[Token]:
    """With an empty token for each long stretch of which nothing was read."""
    ends = Token("", 0, 0, 0), Token("", 1, 1, 0)
    tokens = []
    for before, after in pairwise([ends[0], *line.reading.tokens, ends[1]]):
        gap = Token("", before.end, after.start, 0)
        tokens += [gap, after] if _length(line.segment, [gap]) > WIDEST_GAP else [after]
    return tokens[:-1]


def _is_doubtful(token: Token) -> bool:
    is_plain = token.text.isascii() and not _MISSHAPEN.search(token.text)
    return token.confidence < (DOUBTFUL_WORD if is_plain else SCRAWL) and not _EXEMPT.search(token.text)


def _length(found: Segment, tokens: Iterable[Token]) -> float:
    return sum(token.end - token.start for token in tokens) * len(found.line[0]) / len(found.line)


def _stretched(found: Segment) -> Pixels:
    size = round(STRETCH * len(found.line[0])), len(found.line)
    return np.asarray(Image.fromarray(found.line).resize(size, Image.Resampling.BILINEAR))


def _parted(line: ReadLine, second: LineReading) -> list[tuple[ReadLine, bool]]:
    """Its parts, and whether each is legible. A doubtful word is, if a second reading has it too."""
    found, tokens, again = line.segment, _with_gaps(line), re.sub(r"\W", "", second.text)

    def is_confirmed(token: Token) -> bool:
        return (
            bool(token.text) and re.sub(r"\W", "", token.text) in again and not _MISSHAPEN.search(token.text)
        )

    def runs(is_wanted: Callable[[Token], bool]) -> list[list[Token]]:
        return [list(run) for wanted, run in groupby(tokens, is_wanted) if wanted]

    nonsense = {token for run in runs(_is_doubtful) if not all(map(is_confirmed, run)) for token in run}
    # A little of it reads as something by chance.
    for run in runs(lambda token: token not in nonsense):
        if run[0] != tokens[0] and run[-1] != tokens[-1] and _length(found, run) < WIDEST_GAP:
            nonsense.update(run)
    is_mostly_lost = _length(found, nonsense) > max(SHORTEST_LOSS, MOSTLY * _length(found, tokens))
    has_sound_part = any(
        _length(found, run) > SHORTEST_LOSS and _confidence(run) > SURE
        for run in runs(lambda t: t not in nonsense)
    )
    if is_mostly_lost and len(tokens) > 1 and not has_sound_part and _confidence(nonsense) < DOUBTFUL_WORD:
        return [(line, False)]
    lost: set[Token] = set()
    for run in filter(partial(_is_loss, found), runs(nonsense.__contains__)):
        for beyond in tokens[: tokens.index(run[0])][::-1], tokens[tokens.index(run[-1]) + 1 :]:
            lost.update(run, beyond[: np.cumsum([0, *map(_doubt, beyond)]).argmax()])
    if not lost:
        return [(line, True)]
    return [(_piece(found, list(run)), not bad) for bad, run in groupby(tokens, lost.__contains__)]


def _is_loss(found: Segment, run: list[Token]) -> bool:
    """A single doubtful word is more often a rare name, with a letter wrong at worst."""
    if not all(token.text for token in run):
        return True
    is_odd = any(_MISSHAPEN.search(token.text) for token in run)
    return _length(found, run) > SHORTEST_LOSS and (is_odd or (len(run) > 1 and _confidence(run) < NONSENSE))


def _doubt(token: Token) -> float:
    """That it belongs to the loss beside it."""
    least = 1 if _MISSHAPEN.search(token.text) else SCRAWL if token.text.isascii() else SURE
    return (least - token.confidence) * sum(map(str.isalnum, token.text))


def _confidence(tokens: Iterable[Token]) -> float:
    return LineReading(tuple(tokens)).confidence


def _piece(found: Segment, tokens: list[Token]) -> ReadLine:
    start, end, length = max(0, tokens[0].start), min(1, tokens[-1].end), len(found.line[0])
    left = min(int(start * length), length - 1)
    line = found.line[:, left : max(left + 1, int(end * length))]
    box = found.box._replace(
        x0=found.box.x0 + start * width(found.box), x1=found.box.x0 + end * width(found.box)
    )
    share = len(line[0]) / length
    own = (t._replace(start=(t.start - start) / share, end=(t.end - start) / share) for t in tokens if t.text)
    return ReadLine(
        found._replace(box=box, line=line, blots=round(share * found.blots)), LineReading(tuple(own))
    )


def _more_than_signatures(lines: list[ReadLine]) -> set[Rect]:
    places = {
        grown(line.segment.box, 2 * len(line.segment.line), len(line.segment.line) / 3): line
        for line in lines
    }
    groups = [[places[box] for box in group] for group in cluster(list(places), 0)]
    return {
        line.segment.box
        for group in groups
        if sum(width(found.box) / height(found.box) for found, _ in group) > LONGEST_SIGNATURE
        or sum(found.blots for found, _ in group) > MOST_IN_SIGNATURE
        or sum(len(_WORD.findall(reading.text)) for _, reading in group) > MOST_NAMES
        for line in group
    }
