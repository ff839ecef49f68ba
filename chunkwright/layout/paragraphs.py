"""Lines -> groups of lines that sit one under another -> paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from chunkwright.layout.geometry import ByHeight, Rect, hull, x_overlap
from chunkwright.layout.lines import TextLine
from chunkwright.layout.parts import PagePart, Typography
from chunkwright.layout.text import BULLET, ENUMERATOR, HAN_SECTION, ends_sentence, join_lines, starts_item
from chunkwright.model.han import is_cjk
from chunkwright.model.numbering import Rank, heading_label

# In ems.
USUAL_PITCH = 1.25
EXTRA_PITCH = 0.22  # beyond the usual, where it parts paragraphs
INDENT = 0.55
DEEPEST_INDENT = 4.0
ENTRY_GAP = 2.0
WIDEST_PITCH = 2.7  # double spacing, with some to spare
SAME_SIZE = 0.06
OVERHANG = 2.0  # a rule that runs this far past a line is no underline

_LEADERS = re.compile(r"(?:[.·…] ?){4,}\s*\w{1,4}$")
DOUBTFUL_BULLETS = "-–—*·o"
_DIVISION = re.compile(r"第[一二三四五六七八九十百千零〇\d]+[编章节条]\s")


def find_paragraphs(lines: list[TextLine], rules: list[Rect]) -> list[PagePart]:
    groups = _group_lines(lines, rules)
    pitches = _usual_pitches(groups)
    parts = []
    for group in groups:
        margins = _right_margins(group)
        start = 0
        for end in range(1, len(group) + 1):
            if end == len(group) or _starts_paragraph(group, start, end, margins[end - 1], pitches):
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
        centred=_are_centred(lines),
        entry=_is_contents_entry(lines[-1]),
    )
    return PagePart(
        *hull(lines), "list_item" if starts_item(text) else "paragraph", text, typography, first.order
    )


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
    last = line.words[-1]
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


def _starts_paragraph(
    group: list[TextLine], start: int, at: int, margin: float, pitches: dict[int, float]
) -> bool:
    upper, line = group[at - 1], group[at]
    size, text, room = line.size, line.text, margin - upper.x1
    closed = ends_sentence(upper.text)
    runs_on = not closed and text[0].islower() and not starts_item(text)
    if _is_spaced_apart(group, start, at, pitches, runs_on) or _is_contents_entry(upper):
        return True
    if BULLET.match(text) and (text[0] not in DOUBTFUL_BULLETS or closed or BULLET.match(group[start].text)):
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
    if room > _first_word_width(line) + (0.6 if closed else 2.0) * size or _opens_item(group, start, at):
        return True
    if shift > INDENT * size:
        hangs = at - start == 1 and _hangs(group, at, closed)
        return not hangs and (closed or (shift < DEEPEST_INDENT * size and room > size))
    # Back out to the margin: from a first line's indent, or else to a new entry of a hanging list.
    return shift < -INDENT * size and at - start > 1 and (closed or abs(line.x0 - group[start].x0) < 1)


def _opens_item(group: list[TextLine], start: int, at: int) -> bool:
    """A number at a line's start may also be the end of a sentence, or a reference."""
    first, upper, line = group[start], group[at - 1], group[at]
    if not (ENUMERATOR.match(line.text) or _DIVISION.match(line.text)):
        return False
    in_list = starts_item(first.text) and abs(line.x0 - first.x0) < line.size
    item_ended = at - start == 1 or ends_sentence(upper.text) or abs(line.x0 - upper.x0) > INDENT * line.size
    return (in_list and item_ended) or upper.text[-1] in ":：。；"


def _hangs(group: list[TextLine], at: int, closed: bool) -> bool:
    following = group[at + 1] if at + 1 < len(group) else None
    stays_in = following is not None and abs(following.x0 - group[at].x0) < 1
    return not closed or stays_in or starts_item(group[at - 1].text) or group[at].x1 < group[at - 1].x1 - 20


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
        if at + 1 < len(group) and abs(group[at + 1].baseline - line.baseline - pitch) < 0.5 and runs_on:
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
        and x_overlap(upper, line) > 0
        and (upper.style[2:] != line.style[2:] and ends_sentence(upper.text) != ends_sentence(line.text))
    )


def _group_lines(lines: list[TextLine], rules: list[Rect]) -> list[list[TextLine]]:
    """Link two lines where each is the other's only neighbour on that side, and no rule parts them."""
    index = ByHeight(lines)
    horizontal_rules = ByHeight(
        rule for rule in rules if rule.x1 - rule.x0 > 20 * (rule.bottom - rule.top + 1)
    )
    above: dict[TextLine, list[TextLine]] = {}
    below: dict[TextLine, list[TextLine]] = {line: [] for line in lines}
    for line in lines:
        x0, x1 = line.x0, line.x1
        band = index.between(line.top - WIDEST_PITCH * line.size, line.top)
        over = [other for other in band if other.x1 > x0 and other.x0 < x1]
        above[line] = [other for other in over if other.baseline > over[-1].baseline - 0.5 * line.size]
        for other in above[line]:
            below[other].append(line)
    groups: list[list[TextLine]] = []
    ending_in: dict[TextLine, list[TextLine]] = {}
    for line in lines:
        upper = above[line][0] if len(above[line]) == 1 else line
        linked = upper in ending_in and _is_next(upper, line, below[upper])
        if linked and not (horizontal_rules.items and _is_ruled_off(upper, line, horizontal_rules)):
            group = ending_in.pop(upper)
        else:
            group = []
            groups.append(group)
        group.append(line)
        ending_in[line] = group
    return groups


def _is_next(upper: TextLine, line: TextLine, under: list[TextLine]) -> bool:
    if len(under) > 1 and any(o is not line and o.baseline < line.baseline + 0.5 * line.size for o in under):
        return False
    return abs(upper.size - line.size) <= SAME_SIZE * line.size or _share_size(upper, line)


def _share_size(upper: TextLine, line: TextLine) -> bool:
    """Code, small capitals or formulas can fill most of one line of a paragraph."""
    return len(upper.words) > 3 and (
        upper.words[-1].size == line.words[0].size and upper.words[-1].style == line.words[0].style
    )


def _is_ruled_off(upper: TextLine, line: TextLine, rules: ByHeight[Rect]) -> bool:
    reach = OVERHANG * upper.size
    return any(
        rule.x0 < upper.x0 + reach
        and rule.x1 > upper.x1 - reach
        and rule.x1 - rule.x0 > upper.x1 - upper.x0 + reach
        for rule in rules.between(upper.baseline, line.top)
    )
