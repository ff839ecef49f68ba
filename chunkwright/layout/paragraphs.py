"""Stacks of lines -> paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.layout.geometry import Rect, hull, x_overlap
from chunkwright.layout.lines import Line
from chunkwright.layout.parts import PagePart, Typography
from chunkwright.layout.stacks import stack_lines
from chunkwright.layout.text import BULLET, ENUMERATOR, HAN_SECTION, ends_sentence, join_lines, starts_item
from chunkwright.model.han import is_cjk
from chunkwright.model.numbering import Rank, heading_label

# In ems.

USUAL_PITCH = 1.25
EXTRA_PITCH = 0.22  # beyond the usual, where it parts paragraphs
INDENT = 0.55

DEEPEST_INDENT = 4.0
ENTRY_GAP = 2.0
_LEADERS = re.compile(r"(?:[.·…] ?){4,}\s*\w{1,4}$")
DOUBTFUL_BULLETS = "-–—*·o"
_DIVISION = re.compile(r"第[一二三四五六七八九十百千零〇\d]+[编章节条]\s")


def find_paragraphs(lines: list[Line], rules: list[Rect]) -> list[PagePart]:
    stacks = stack_lines(lines, rules)
    pitches = _usual_pitches(stacks)
    parts = []
    for stack in stacks:
        margins = _right_margins(stack)
        start = 0
        for end in range(1, len(stack) + 1):
            if end == len(stack) or _starts_paragraph(stack, start, end, margins[end - 1], pitches):
                parts.append(paragraph(stack[start:end], margins[end - 1], _left_margin(stack, start)))
                start = end
    return parts


def paragraph(lines: Sequence[Line], right_margin: float, left_margin: float) -> PagePart:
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
        part_italic=main.style.bold and len({word.style.italic for line in lines for word in line.words}) > 1,
        centred=_are_centred(lines),
        entry=_is_contents_entry(lines[-1]),
    )
    return PagePart(
        *hull(lines), "list_item" if starts_item(text) else "paragraph", text, typography, first.order
    )


def _are_centred(lines: Sequence[Line]) -> bool:
    first = lines[0]
    return any(abs(line.x0 - first.x0) > INDENT * first.size for line in lines) and all(
        abs(line.x0 + line.x1 - first.x0 - first.x1) < first.size for line in lines
    )


def _is_contents_entry(line: Line) -> bool:
    last = line.words[-1]
    if not (last.text[-1].isdigit() or last.text[-1] in "ivx"):
        return False
    if len(line.words) > 1 and len(last.text) < 5 and last.x0 - line.words[-2].x1 > ENTRY_GAP * line.size:
        return last.text.isdigit() or not last.text.strip("ivx")
    return _LEADERS.search(line.text[-30:]) is not None


def _main_line(lines: Sequence[Line]) -> Line:
    styles = [(line.size, line.style) for line in lines]
    return lines[styles.index(Counter(styles[::-1]).most_common(1)[0][0])]


def _usual_pitches(stacks: list[list[Line]]) -> dict[int, float]:
    """For each size of type, the commonest distance from a line in mid-sentence to the next."""
    seen: dict[int, Counter[float]] = {}
    for stack in stacks:
        for upper, lower in pairwise(stack):
            if upper.x1 > lower.x1 - 3 * upper.size and not ends_sentence(upper.text):
                runs_on = lower.text[0].islower() or is_cjk(lower.text[0])
                if runs_on and not starts_item(lower.text):
                    seen.setdefault(round(lower.size), Counter())[round(lower.baseline - upper.baseline)] += 1
    return {size: pitches.most_common(1)[0][0] for size, pitches in seen.items()}


def _right_margins(stack: list[Line]) -> list[float]:
    """From near neighbours only, since text may run around a picture."""
    ends = [line.x1 for line in stack]
    margins = [max(ends[max(0, i - 3) : i + 4]) for i in range(len(ends))]
    for i, end in enumerate(ends):
        near = ends[max(0, i - 2) : i + 3]
        if margins[i] > end + 1 and sum(abs(other - end) < 0.6 for other in near) >= 3:
            margins[i] = end
    return margins


def _left_margin(stack: list[Line], at: int) -> float:
    return min(line.x0 for line in stack[max(0, at - 3) : at + 4])


def _first_word_width(line: Line) -> float:
    first = line.words[0]
    if any(map(is_cjk, first.text[:3])):
        return 2 * line.size  # a closing mark takes the character before it to the next line
    end = first.x1
    for word in line.words[1:]:
        if word.spaced:
            break
        end = word.x1
    return end - first.x0


def _starts_paragraph(
    stack: list[Line], start: int, at: int, margin: float, pitches: dict[int, float]
) -> bool:
    upper, line = stack[at - 1], stack[at]
    size, text, room = line.size, line.text, margin - upper.x1
    closed = ends_sentence(upper.text)
    runs_on = not closed and text[0].islower() and not starts_item(text)
    if _is_spaced_apart(stack, start, at, pitches, runs_on) or _is_contents_entry(upper):
        return True
    if BULLET.match(text) and (text[0] not in DOUBTFUL_BULLETS or closed or BULLET.match(stack[start].text)):
        return True
    wraps = (runs_on and room < 3 * size) or (room < size and "。" in upper.text[:-1] and not closed)
    if _changes_style(upper, line) and not wraps:
        return True
    if runs_on:
        return False
    if _DIVISION.match(text) and (label := heading_label(text)) and label.rank < Rank.ARTICLE:
        return True
    if closed and HAN_SECTION.match(text) and margin - line.x1 > ENTRY_GAP * size:
        return True
    shift = line.x0 - upper.x0
    if (
        at - start == 1
        and shift > INDENT * size
        and room > ENTRY_GAP * size
        and HAN_SECTION.match(upper.text)
    ):
        return True
    if abs(shift) > INDENT * size and abs(shift + line.x1 - upper.x1) < 0.3 * size:  # centred
        return closed and room > size
    if room > _first_word_width(line) + (0.6 if closed else 2.0) * size or _opens_item(stack, start, at):
        return True
    if shift > INDENT * size:
        hangs = at - start == 1 and _hangs(stack, at, closed)
        return not hangs and (closed or (shift < DEEPEST_INDENT * size and room > size))
    # Back out to the margin: from a first line's indent, or else to a new entry of a hanging list.
    return shift < -INDENT * size and at - start > 1 and (closed or abs(line.x0 - stack[start].x0) < 1)


def _opens_item(stack: list[Line], start: int, at: int) -> bool:
    """A number at a line's start may also be the end of a sentence, or a reference."""
    first, upper, line = stack[start], stack[at - 1], stack[at]
    if not (ENUMERATOR.match(line.text) or _DIVISION.match(line.text)):
        return False
    in_list = starts_item(first.text) and abs(line.x0 - first.x0) < line.size
    item_ended = at - start == 1 or ends_sentence(upper.text) or abs(line.x0 - upper.x0) > INDENT * line.size
    return (in_list and item_ended) or upper.text[-1] in ":：。；"


def _hangs(stack: list[Line], at: int, closed: bool) -> bool:
    following = stack[at + 1] if at + 1 < len(stack) else None
    stays_in = following is not None and abs(following.x0 - stack[at].x0) < 1
    return not closed or stays_in or starts_item(stack[at - 1].text) or stack[at].x1 < stack[at - 1].x1 - 20


def _is_spaced_apart(
    stack: list[Line], start: int, at: int, pitches: dict[int, float], runs_on: bool
) -> bool:
    line = stack[at]
    pitch = line.baseline - stack[at - 1].baseline
    if at - start > 1:
        usual = stack[at - 1].baseline - stack[at - 2].baseline
        usual = max(usual, min(pitches.get(round(line.size), usual), usual + EXTRA_PITCH * line.size))
    else:
        usual = pitches.get(round(line.size), (USUAL_PITCH + 0.15) * line.size)
        if at + 1 < len(stack) and abs(stack[at + 1].baseline - line.baseline - pitch) < 0.5 and runs_on:
            return False
    # Tall formulas push the lines of one sentence apart.
    return pitch > usual + (3 if runs_on else 1) * EXTRA_PITCH * line.size


def _changes_style(upper: Line, line: Line) -> bool:
    """A whole line in one style next to a line in another, with no phrase running over the break."""
    before, after = upper.words[-1].style, line.words[0].style
    if before == after or upper.style == line.style:
        return False
    if upper.style.bold != line.style.bold:
        return upper.uniform if upper.style.bold else line.uniform
    return (
        upper.uniform
        and line.uniform
        and x_overlap(upper, line) > 0
        and (upper.style[2:] != line.style[2:] and ends_sentence(upper.text) != ends_sentence(line.text))
    )
