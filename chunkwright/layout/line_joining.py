"""Lines that are one after all: over a wide gap that is no gutter, or a drop capital and its word."""

import re
from operator import attrgetter

from chunkwright.layout.geometry import ByHeight, y_overlap
from chunkwright.layout.lines import TextLine, joined, rows_of
from chunkwright.layout.text import BULLET, BULLETS, ENUMERATOR, EQUATION_NUMBER, FORMULA
from chunkwright.model.han import is_cjk

_LABEL = re.compile(
    r"(?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,2})*\.?|[A-Z]|<sup>.{1,4}</sup>|[^\w\s]|第.{1,8}[编章节条]"
    r"|(?:fig(?:ure|\.)|table|chapter|part|section|step|[图表]) ?[\d.\-–]+[:.]?",
    re.IGNORECASE,
)
_SECTION_NUMBER = re.compile(
    r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2}){2,}\.?|(?i:item|note|article|section) [\d.]+[A-C]?[.:]?"
)
_PAGE_REFERENCE = re.compile(r"\d{1,4}|[ivx]{1,5}|\(\d{1,3}(?:\.\d+)?[a-z]?\)")
_NUMBERS = re.compile(r"[\d.,%$ ]+")
# In ems.
LABEL_REACH = 4.5
TAB_REACH = 12.0  # from a number that can only be a section's to its title
TERM_REACH = 6.0  # from the start of a term to that of its meaning
NOTE_MARK_REACH = 2.0
NARROWEST_GUTTER = 0.6
ALWAYS_APART = 3.0
NEXT_LINE = 2.6
GUTTER_REACH = 5.0

TERM_WORDS = 3
SMALLER = 0.93  # of the text's size
SMALLEST_DROP_CAP = 1.9  # of the text's size
DROP_CAP_REACH = 1.5  # ems
_WORDS_ALONE = "AIO"


def close_gaps(lines: list[TextLine]) -> list[TextLine]:
    """Such as those after a bullet, or in loosely justified text."""
    index = ByHeight(lines)
    closed: list[TextLine] = []
    for row in rows_of(lines):
        groups = [[row[0]]]
        for position, right in enumerate(row[1:], 2):
            group = groups[-1]
            if _belong_together(group, right, index, ends_row=position == len(row)):
                group.append(right)
            else:
                groups.append([right])
        closed += [group[0] if len(group) == 1 else joined(group) for group in groups]
    for number in [
        line for line in closed if line.text[-1] in ")）" and EQUATION_NUMBER.fullmatch(line.text)
    ]:
        # It stands between the rows of a formula that has several.
        near = (line for line in closed[::-1] if abs(line.baseline - number.baseline) < number.size)
        if last := next((line for line in near if _numbers_formula(line, number, index, True)), None):
            words = [word._replace(top=last.top, bottom=last.bottom) for word in number.words]
            closed = [
                TextLine(last.words + words) if own is last else own for own in closed if own is not number
            ]
    return sorted(closed, key=attrgetter("baseline", "x0"))


def _numbers_formula(line: TextLine, number: TextLine, index: ByHeight[TextLine], ends_row: bool) -> bool:
    """In the same column, unlike the label of an item in the next."""
    if not (EQUATION_NUMBER.fullmatch(number.text) and line.x1 < number.x0 and FORMULA.search(line.text)):
        return False
    around = index.between(number.top - TAB_REACH * number.size, number.bottom + TAB_REACH * number.size)
    return ends_row or any(other.x0 < line.x1 and other.x1 > number.x0 for other in around)


def _belong_together(
    group: list[TextLine], right: TextLine, index: ByHeight[TextLine], ends_row: bool
) -> bool:
    if len(group) == 2 and group[1].x0 < group[0].x1:
        group = [joined(group)]  # a full-width stop in a clause's number overlaps the digit after it
    left = group[-1]
    size = max(left.size, right.size)
    gap = right.x0 - left.x1
    if len(group) == 1 and gap < LABEL_REACH * size and _is_label(left) and left.size < 2 * right.size:
        # A sidebar's figures stand near the main text too, but in a type of their own.
        is_smaller = left.size < SMALLER * right.size and left.text[0].isdigit()
        return not is_smaller or gap < NOTE_MARK_REACH * size
    if len(group) == 1 and _is_hanging_term(left, right):
        return True
    if len(group) == 1 and ends_row and gap < TAB_REACH * size and _numbers_title(left, right):
        return True
    if size > 1.5 * min(left.size, right.size) or gap < -size or right.words[0].text[0] in BULLETS[:-3]:
        return False
    if any(_numbers_formula(line, right, index, ends_row) for line in group):
        return True
    if ends_row and len(right.words) == 1 and _PAGE_REFERENCE.fullmatch(right.text):
        # An entry of a contents list, or an equation, and its number. Not two ticks of an axis.
        return gap < ALWAYS_APART * size or not _NUMBERS.fullmatch(left.text)
    if gap > ALWAYS_APART * size:
        return len(left.words) + len(right.words) < 5 and _is_bridged(left, right, index)
    return not _is_gutter(left, right, index)


def _is_label(line: TextLine) -> bool:
    if len(line.words) > 3 and line.words[0].text != "第":
        return False
    return any(pattern.fullmatch(line.text) for pattern in (BULLET, ENUMERATOR, _LABEL))


def _is_hanging_term(left: TextLine, right: TextLine) -> bool:
    """Such as an option beside its meaning. As a column of their own, the terms would be read apart."""
    return (
        right.order == left.words[-1].order + 1
        and right.x0 - left.x0 < TERM_REACH * right.size
        and abs(left.size - right.size) < right.size / 10
        and left.words[0].style != right.style
        and len(left.words) <= TERM_WORDS <= len(right.words)
    )


def _numbers_title(left: TextLine, right: TextLine) -> bool:
    return bool(left.size == right.size and _SECTION_NUMBER.fullmatch(left.text) and right.text[0].isalpha())


def _is_bridged(left: TextLine, right: TextLine, index: ByHeight[TextLine]) -> bool:
    """A neighbouring line of the same paragraph runs across the gap."""
    reach = 0.7 * NEXT_LINE * left.size
    return any(
        other.x0 <= left.x0 + 1 and other.x1 >= right.x1 - 1 and other.size == left.size
        for other in index.between(left.top - reach, left.bottom + reach)
    )


def _is_gutter(left: TextLine, right: TextLine, index: ByHeight[TextLine]) -> bool:
    """The gap carries on, up or down, past other lines that start or end at it."""
    size = min(left.size, right.size)
    middle = (left.top + left.bottom) / 2
    above = index.between(middle - GUTTER_REACH * size, left.top)
    below = index.between(left.bottom, middle + GUTTER_REACH * size)
    starts = ends = blocked = 0
    for side in (above[::-1], below):
        start, end = left.x1, right.x0
        beside: list[TextLine] = []
        for other in side:
            if other.x1 > start and other.x0 < end:
                if other.x0 - start > end - other.x1:
                    end = other.x0
                else:
                    start = other.x1
                if end - start < NARROWEST_GUTTER * size:
                    blocked += 1
                    beside = [line for line in beside if abs(line.baseline - other.baseline) > size / 2]
                    break
            beside.append(other)
        starts += sum(abs(line.x0 - right.x0) < 0.1 * size or abs(line.x0 - end) < 0.01 for line in beside)
        ends += sum(abs(line.x1 - left.x1) < 0.1 * size for line in beside)
    wordy = len(left.text) > 15 and len(right.text) > 15
    if right.x0 - left.x1 > 1.6 * size and (wordy or not blocked):
        return wordy or starts + ends > 0
    return max(starts, ends) >= (2 if blocked < 2 else 3) or (wordy and not blocked and starts + ends > 0)


def join_drop_caps(lines: list[TextLine]) -> list[TextLine]:
    letters = [line for line in lines if len(line.words) == 1 and _is_drop_cap(line.words[0].text)]
    if not letters:
        return lines
    largest_text = sorted(line.size for line in lines)[len(lines) // 2]
    for drop_cap in [line for line in letters if line.size >= SMALLEST_DROP_CAP * largest_text][:10]:
        beside = [line for line in lines if _is_beside(drop_cap, line)]
        if len(beside) > 1 and not beside[0].text[0].isdigit() and len(beside[0].text) > 8:
            whole = _with_drop_cap(drop_cap, beside[0])
            lines = [whole if line is beside[0] else line for line in lines if line is not drop_cap]
    return lines


def _is_drop_cap(text: str) -> bool:
    letter = text.lstrip('“‘"')
    return len(letter) == 1 and (letter.isupper() or is_cjk(letter))


def _is_beside(drop_cap: TextLine, line: TextLine) -> bool:
    return (
        drop_cap.size >= SMALLEST_DROP_CAP * line.size
        and y_overlap(drop_cap, line) > line.size / 2
        and -line.size < line.x0 - drop_cap.x1 < DROP_CAP_REACH * line.size
    )


def _with_drop_cap(drop_cap: TextLine, line: TextLine) -> TextLine:
    first, letter = line.words[0], drop_cap.text
    # "I" before "ndia" is one word, and before "was" it is two: only a dictionary knows, or a space drawn.
    apart = letter in _WORDS_ALONE and first.spaced and first.order == drop_cap.order + 1
    joined = first._replace(x0=first.x0 - first.size / 2, text=letter + " " * apart + first.text)
    return TextLine([joined, *line.words[1:]])
