"""Lines -> stacks of lines that sit one under another -> paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.layout.geometry import ByHeight, hull, x_overlap
from chunkwright.layout.lines import Line
from chunkwright.layout.parts import Part, Setting
from chunkwright.layout.text import BULLET, ENUMERATOR, ends_sentence, is_unspaced, join_lines, starts_item
from chunkwright.model.numbering import Rank, heading_label

# In ems.
WIDEST_PITCH = 2.7  # double spacing, with some to spare
USUAL_PITCH = 1.25
EXTRA_PITCH = 0.22  # beyond the usual, where it parts paragraphs
INDENT = 0.55
SAME_SIZE = 0.06
ENTRY_GAP = 2.0
_LEADERS = re.compile(r"(?:[.·…] ?){4,}\s*\w{1,4}$")
_ARTICLE = re.compile(r"第[一二三四五六七八九十百千零〇\d]+[编章节条]\s")


def find_paragraphs(lines: list[Line]) -> list[Part]:
    stacks = _stack(lines)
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


def paragraph(lines: Sequence[Line], right_margin: float, left_margin: float) -> Part:
    first = lines[0]
    main = first if len(lines) == 1 else _main_line(lines)
    text = join_lines(line.text for line in lines)
    setting = Setting(
        size=main.size,
        style=main.style,
        uniform=all(line.uniform and line.style[1:] == main.style[1:] for line in lines),
        lines=len(lines),
        indent=first.x0 - (min(line.x0 for line in lines[1:]) if len(lines) > 1 else left_margin),
        room=right_margin - lines[-1].x1,
        first_word=_first_word_width(first),
        centred=_are_centred(lines),
        entry=_is_contents_entry(lines[-1]),
    )
    return Part(*hull(lines), "list_item" if starts_item(text) else "paragraph", text, setting, first.order)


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


def _stack(lines: list[Line]) -> list[list[Line]]:
    """Link two lines where each is the other's only neighbour on that side."""
    index = ByHeight(lines)
    above: dict[Line, list[Line]] = {}
    below: dict[Line, list[Line]] = {line: [] for line in lines}
    for line in lines:
        x0, x1 = line.x0, line.x1
        band = index.between(line.top - WIDEST_PITCH * line.size, line.top)
        over = [other for other in band if other.x1 > x0 and other.x0 < x1]
        above[line] = [other for other in over if other.baseline > over[-1].baseline - 0.5 * line.size]
        for other in above[line]:
            below[other].append(line)
    stacks: list[list[Line]] = []
    stack_of: dict[Line, list[Line]] = {}
    for line in lines:
        upper = above[line][0] if len(above[line]) == 1 else None
        if (
            upper in stack_of
            and upper
            and stack_of[upper][-1] is upper
            and _is_next(upper, line, below[upper])
        ):
            stack_of[line] = stack_of[upper]
            stack_of[line].append(line)
        else:
            stack_of[line] = [line]
            stacks.append(stack_of[line])
    return stacks


def _is_next(upper: Line, line: Line, under: list[Line]) -> bool:
    if any(other is not line and other.baseline < line.baseline + 0.5 * line.size for other in under):
        return False
    return abs(upper.size - line.size) <= SAME_SIZE * line.size or _share_size(upper, line)


def _share_size(upper: Line, line: Line) -> bool:
    """Code, small capitals or formulas can fill most of one line of a paragraph."""
    return len(upper.words) > 3 and (
        upper.words[-1].size == line.words[0].size and upper.words[-1].style == line.words[0].style
    )


def _usual_pitches(stacks: list[list[Line]]) -> dict[int, float]:
    """For each size of type, the commonest distance from a line in mid-sentence to the next."""
    seen: dict[int, Counter[float]] = {}
    for stack in stacks:
        for upper, lower in pairwise(stack):
            if upper.x1 > lower.x1 - 3 * upper.size and not ends_sentence(upper.text):
                runs_on = lower.text[0].islower() or is_unspaced(lower.text[0])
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
    if any(map(is_unspaced, first.text[:3])):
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
    size, text = line.size, line.text
    closed = ends_sentence(upper.text)
    runs_on = not closed and text[0].islower() and not starts_item(text)
    if _is_spaced_apart(stack, start, at, pitches, runs_on):
        return True
    if BULLET.match(text) and (text[0] not in "-–—*·o" or closed or BULLET.match(stack[start].text)):
        return True
    if _is_contents_entry(upper):
        return True
    if _changes_style(upper, line) and not (runs_on and margin - upper.x1 < 3 * size):
        return True
    if runs_on:
        return False
    if (
        text[0] == "第"
        and (label := heading_label(text))
        and label.rank < Rank.ARTICLE
        and _ARTICLE.match(text)
    ):
        return True
    shift = line.x0 - upper.x0
    centred = abs(shift) > INDENT * size and abs(shift + line.x1 - upper.x1) < 0.3 * size
    if centred:
        return closed and margin - upper.x1 > size
    if margin - upper.x1 > _first_word_width(line) + (0.6 if closed else 2.0) * size:
        return True
    if ENUMERATOR.match(text) or _ARTICLE.match(text):
        listed = starts_item(stack[start].text) and abs(line.x0 - stack[start].x0) < size
        if (listed and (at - start == 1 or closed or abs(shift) > INDENT * size)) or upper.text[
            -1
        ] in ":：。；":
            return True
    if shift > INDENT * size:
        if at - start == 1 and _hangs(stack, at, closed):
            return False
        return closed or (shift < 4 * size and margin - upper.x1 > size)
    # Back out to the margin: from a first line's indent, or else to a new entry of a hanging list.
    return shift < -INDENT * size and at - start > 1 and (closed or abs(line.x0 - stack[start].x0) < 1)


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
