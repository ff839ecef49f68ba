"""Stacks of lines -> paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from chunkwright.layout.geometry import Bounded, Rect, hull, width
from chunkwright.layout.line_joining import TERM_WORDS
from chunkwright.layout.lines import TextLine, are_small_capitals
from chunkwright.layout.listings import is_named_for_code
from chunkwright.layout.parts import PagePart, Typography
from chunkwright.layout.stacks import LONG_LINE, stack_lines
from chunkwright.layout.text import (
    BULLET,
    ENUMERATOR,
    EQUATION_NUMBER,
    FORMULA,
    HAN_SECTION,
    ends_sentence,
    join_lines,
    starts_item,
)
from chunkwright.model.blocks import firm_text
from chunkwright.model.han import CJK_CHARACTER, HAN_RANGE, is_cjk
from chunkwright.model.numbering import Rank, heading_label

# In ems.
USUAL_PITCH = 1.25
EXTRA_PITCH = 0.22  # beyond the usual, where it parts paragraphs
INDENT = 0.55
DEEPEST_INDENT = 4.0
ENTRY_GAP = 2.0
TAB = 1.2
NARROWEST_COLUMN = 12.0
OPEN_SPACE = 6.0  # wider than any gutter

_LEADERS = re.compile(r"(?:[.·…] ?){4,}\s*\w{1,4}$")
DOUBTFUL_BULLETS = "-–—*·o"
_DIVISION = re.compile(r"第[一二三四五六七八九十百千零〇\d]+[编章节条]\s")
_COMMA = re.compile("[，,]")
_CLAUSE_NUMBER = re.compile(
    rf"(?:[1-9]\d?|[A-Z])(?:\.\d{{1,2}})+\.?(?: [A-Z]| ?(?![万亿元倍个米吨])[{HAN_RANGE}])"
)


class _Surroundings:
    """What the rest of the page says about a line."""

    def __init__(self, groups: list[list[TextLine]], others: Sequence[Bounded]) -> None:
        self.pitches = _usual_pitches(groups)
        self._items = [*chain.from_iterable(groups), *others]
        self._right = max((item.x1 for item in self._items), default=0.0)

    def is_open_after(self, line: TextLine) -> bool:
        """Neither a margin nor a neighbour is there to have made it wrap."""
        reach = line.x1 + OPEN_SPACE * line.size
        top, bottom = line.top - line.size, line.bottom + line.size
        return reach < self._right and not any(
            item.top < bottom and item.bottom > top and line.x1 < item.x0 < reach for item in self._items
        )


def find_paragraphs(
    lines: list[TextLine], rules: list[Rect], others: Sequence[Bounded] = ()
) -> list[PagePart]:
    """`others` are the page's tables and pictures."""
    groups = stack_lines(lines, rules)
    page = _Surroundings(groups, others)
    parts = []
    for group in groups:
        margins = _right_margins(group)
        start = 0
        for end in range(1, len(group) + 1):
            if end == len(group) or _starts_paragraph(group, start, end, margins[end - 1], page):
                parts.append(paragraph(group[start:end], margins[end - 1], _left_margin(group, start)))
                start = end
    return parts


def paragraph(lines: Sequence[TextLine], right_margin: float, left_margin: float) -> PagePart:
    first = lines[0]
    main = first if len(lines) == 1 else _main_line(lines)
    text = join_lines(line.marked for line in lines)
    typography = Typography(
        size=main.size,
        style=main.style,
        uniform=all(line.uniform and line.style[1:] == main.style[1:] for line in lines)
        or all(word.style.bold for line in lines for word in line.words),
        lines=len(lines),
        indent=first.x0 - (min(line.x0 for line in lines[1:]) if len(lines) > 1 else left_margin),
        room=right_margin - lines[-1].x1,
        first_word=_first_word_width(first),
        bold_lead=first.words[0].style.bold and not main.style.bold,
        lead=_lead(lines),
        part_italic=main.style.bold and len({word.style.italic for line in lines for word in line.words}) > 1,
        small_capitals=len(lines) < 3
        and any(word.size < first.size for word in first.words)
        and are_small_capitals(first.words),
        centred=len(lines) > 1 and _are_centred(lines),
        entry=_is_contents_entry(lines[-1]),
    )
    part = PagePart(
        *hull(lines), "list_item" if starts_item(text) else "paragraph", text, typography, first.order
    )
    if len(lines) > 1:
        part.lines = tuple((len(firm_text(one.text)), one.x0, one.top, one.x1, one.bottom) for one in lines)
    return part


def _lead(lines: Sequence[TextLine]) -> str:
    words = lines[0].words
    if not any(word.style.bold for word in words[:2]):
        return ""
    start = int(not words[0].style.bold and bool(ENUMERATOR.fullmatch(words[0].text)))
    end = next((at for at in range(start, len(words)) if not words[at].style.bold), len(words))
    if end == len(words) and (len(lines) == 1 or lines[1].words[0].style.bold):
        return ""
    return "".join(word.text for word in words[:end])


def _are_centred(lines: Sequence[TextLine]) -> bool:
    first = lines[0]
    return any(abs(line.x0 - first.x0) > INDENT * first.size for line in lines) and all(
        abs(line.x0 + line.x1 - first.x0 - first.x1) < first.size for line in lines
    )


def _is_contents_entry(line: TextLine) -> bool:
    """Or a numbered formula, which no more runs on."""
    last = line.words[-1]
    if last.text[-1] in ")）" and FORMULA.search(line.text):
        apart = (
            at
            for at in (1, 2, 3)
            if at < len(line.words) and line.words[-at].x0 - line.words[-at - 1].x1 > line.size
        )
        return bool(EQUATION_NUMBER.fullmatch("".join(word.text for word in line.words[-next(apart, 0) :])))
    if not (last.text[-1].isdigit() or last.text[-1] in "ivx"):
        return False
    if len(line.words) > 1 and len(last.text) < 5 and last.x0 - line.words[-2].x1 > ENTRY_GAP * line.size:
        return last.text.isdigit() or not last.text.strip("ivx")
    return _LEADERS.search(line.text[-30:]) is not None


def _main_line(lines: Sequence[TextLine]) -> TextLine:
    styles = [(line.size, line.style) for line in lines]
    return lines[styles.index(Counter(styles[::-1]).most_common(1)[0][0])]


def _usual_pitches(groups: list[list[TextLine]]) -> dict[int, float]:
    """For each size of type, the commonest distance from a line in mid-sentence to the next."""
    seen: dict[int, Counter[float]] = {}
    for group in groups:
        for upper, lower in pairwise(group):
            if upper.x1 > lower.x1 - 3 * upper.size and not ends_sentence(upper.text):
                runs_on = lower.text[0].islower() or is_cjk(lower.text[0])
                if runs_on and not starts_item(lower.text):
                    seen.setdefault(round(lower.size), Counter())[round(lower.baseline - upper.baseline)] += 1
    return {size: pitches.most_common(1)[0][0] for size, pitches in seen.items()}


def _right_margins(group: list[TextLine]) -> list[float]:
    """From near neighbours only, since text may run around a picture."""
    ends = [line.x1 for line in group]
    if len(ends) < 3:
        return [max(ends)] * len(ends)
    margins = [max(ends[max(0, i - 3) : i + 4]) for i in range(len(ends))]
    for i, end in enumerate(ends):
        near = ends[max(0, i - 2) : i + 3]
        if margins[i] > end + 1 and sum(abs(other - end) < 0.6 for other in near) >= 3:
            margins[i] = end
    return margins


def _left_margin(group: list[TextLine], at: int) -> float:
    return min(line.x0 for line in group[max(0, at - 3) : at + 4])


def _first_word_width(line: TextLine) -> float:
    first = line.words[0]
    if any(map(is_cjk, first.text[:3])):
        return 2 * line.size  # a closing mark takes the character before it to the next line
    end = first.x1
    for word in line.words[1:]:
        if word.spaced:
            break
        end = word.x1
    return end - first.x0


def _starts_paragraph(group: list[TextLine], start: int, at: int, margin: float, page: _Surroundings) -> bool:
    upper, line = group[at - 1], group[at]
    size, text, room = line.size, line.text, margin - upper.x1
    closed = ends_sentence(upper.text)
    runs_on = not closed and text[0].islower() and not starts_item(text)
    is_cut = not (closed or runs_on) and _is_cut_at_margin(group, start, at, room, page)
    if _is_spaced_apart(group, start, at, page.pitches, runs_on or is_cut) or _is_contents_entry(upper):
        return True
    if BULLET.match(text) and (text[0] not in DOUBTFUL_BULLETS or closed or BULLET.match(group[start].text)):
        return True
    wraps = (runs_on and room < 3 * size) or (room < size and "。" in upper.text[:-1] and not closed)
    wraps = wraps or (is_cut and ends_sentence(text))
    if _changes_style(upper, line) and not wraps:
        return True
    if runs_on:  # but a command within a sentence keeps its own line
        return room > _first_word_width(line) + OPEN_SPACE * size and _is_typed(upper) != _is_typed(line)
    if _DIVISION.match(text) and (label := heading_label(text)) and label.rank < Rank.ARTICLE:
        return True
    if _CLAUSE_NUMBER.match(text) and (closed or (not is_cut and _CLAUSE_NUMBER.match(upper.text))):
        return True
    shift = line.x0 - upper.x0
    if closed and at - start == 1 and abs(shift) < 1 and _opens_with_term(upper) and _opens_with_term(line):
        return True
    may_hang = room < size and line.x0 > group[start].x0 + 1
    if not may_hang and (closed or _is_tabbed(group[start])) and _is_tabbed(line):
        return True
    if (
        at - start == 1
        and shift > INDENT * size
        and room > ENTRY_GAP * size
        and HAN_SECTION.match(upper.text)
    ):
        return True
    if at - start == 1 and -shift > max(width(upper), OPEN_SPACE * size) and upper.x1 > line.x1 - size:
        return True  # a header or a date, set flush right
    if abs(shift) > INDENT * size and abs(shift + line.x1 - upper.x1) < 0.3 * size:  # centred
        return closed and room > size
    if room > _first_word_width(line) + (0.6 if closed else 2.0) * size or _opens_item(group, start, at):
        return True
    if _is_broken_by_hand(group, start, at, page):
        return True
    if shift > INDENT * size:
        hangs = at - start == 1 and _hangs(group, at, closed)
        return not hangs and (closed or (shift < DEEPEST_INDENT * size and room > size))
    # Back out to the margin: from a first line's indent, or else to a new entry of a hanging list.
    return shift < -INDENT * size and at - start > 1 and (closed or abs(line.x0 - group[start].x0) < 1)


def _opens_with_term(line: TextLine) -> bool:
    first = line.words[0].style
    return first != line.style and (first.bold or is_named_for_code(first.font))


def _is_tabbed(line: TextLine) -> bool:
    """A term in a type of its own, and then its meaning."""
    return any(
        after.x0 - word.x1 > TAB * line.size
        and line.words[0].style != after.style
        and after.text[0].isalpha()
        for word, after in pairwise(line.words[: TERM_WORDS + 1])
    )


def _is_typed(line: TextLine) -> bool:
    return all(is_named_for_code(word.style.font) for word in line.words)


def _is_cut_at_margin(group: list[TextLine], start: int, at: int, room: float, page: _Surroundings) -> bool:
    """Chinese and names have no small letter to show that a sentence goes on, but a long, full line does."""
    upper, line = group[at - 1], group[at]
    return (
        # In ragged text, the longest item of a list is no proof.
        (not upper.text.isascii() or (at - start > 1 and line.text[0].isalpha()))
        and width(upper) > LONG_LINE * upper.size
        and room < _first_word_width(line)
        and (line.x0 < upper.x0 + INDENT * line.size or (at - start == 1 and starts_item(upper.text)))
        and upper.words[-1].style.bold == line.words[0].style.bold
        and not (starts_item(line.text) or HAN_SECTION.match(line.text))
        and not page.is_open_after(upper)
    )


def _is_broken_by_hand(group: list[TextLine], start: int, at: int, page: _Surroundings) -> bool:
    """Among short lines the longest looks full, and only the open space after it tells."""
    upper = group[at - 1]
    if _are_centred(group[at - 1 : at + 1]):
        return False
    if CJK_CHARACTER.search(
        upper.text[-1] + group[at].text
    ):  # Chinese is never ragged, so its wrapped lines end together
        near = group[max(0, at - 2) : at + 1]
        is_margin = sum(abs(line.x1 - upper.x1) < 1.5 * upper.size for line in near) > 1
        is_phrase = _COMMA.search(upper.text) is None
        may_end = (is_phrase or ends_sentence(upper.text)) and not (
            is_margin and width(upper) > NARROWEST_COLUMN * upper.size
        )
    else:
        is_spaced = group[at].baseline - upper.baseline > (USUAL_PITCH + EXTRA_PITCH) * upper.size
        may_end = (
            at - start == 1
            and is_spaced
            and upper.x1 < group[at].x1
            and bool(_CLAUSE_NUMBER.match(upper.text))
        )
    return may_end and page.is_open_after(upper)


def _opens_item(group: list[TextLine], start: int, at: int) -> bool:
    """A number at a line's start may also be the end of a sentence, or a reference."""
    first, upper, line = group[start], group[at - 1], group[at]
    if not (ENUMERATOR.match(line.text) or _DIVISION.match(line.text)):
        return False
    in_list = starts_item(first.text) and abs(line.x0 - first.x0) < line.size
    item_ended = at - start == 1 or ends_sentence(upper.text) or abs(line.x0 - upper.x0) > INDENT * line.size
    return (in_list and item_ended) or upper.text[-1] in ":：。；"


def _hangs(group: list[TextLine], at: int, closed: bool) -> bool:
    if starts_item(group[at - 1].text):
        return True
    if closed and is_cjk(group[at].text[0]):
        return False  # the usual indent of a Chinese paragraph
    following = group[at + 1] if at + 1 < len(group) else None
    stays_in = following is not None and abs(following.x0 - group[at].x0) < 1
    return not closed or stays_in or group[at].x1 < group[at - 1].x1 - 20


def _is_spaced_apart(
    group: list[TextLine], start: int, at: int, pitches: dict[int, float], runs_on: bool
) -> bool:
    line = group[at]
    pitch = line.baseline - group[at - 1].baseline
    if at - start > 1:
        usual = group[at - 1].baseline - group[at - 2].baseline
        usual = max(usual, min(pitches.get(round(line.size), usual), usual + EXTRA_PITCH * line.size))
    else:
        usual = pitches.get(round(line.size), (USUAL_PITCH + 0.15) * line.size)
        if (
            runs_on
            and at + 1 < len(group)
            and abs(group[at + 1].baseline - line.baseline - pitch) < 0.1 * line.size
        ):
            return False
    # Tall formulas push the lines of one sentence apart.
    return pitch > usual + (3 if runs_on else 1) * EXTRA_PITCH * line.size


def _changes_style(upper: TextLine, line: TextLine) -> bool:
    """A whole line in one style next to a line in another, with no phrase running over the break."""
    before, after = upper.words[-1].style, line.words[0].style
    if before == after or upper.style == line.style:
        return False
    if upper.style.bold != line.style.bold:
        return upper.uniform if upper.style.bold else line.uniform
    return (
        upper.uniform
        and line.uniform
        and (upper.style[2:] != line.style[2:] and ends_sentence(upper.text) != ends_sentence(line.text))
    )
