"""Lines -> stacks of lines that sit one under another, which paragraphs are cut from."""

from chunkwright.layout.geometry import ByHeight, Rect, width
from chunkwright.layout.lines import TextLine
from chunkwright.layout.text import ends_sentence, starts_item

# In ems.
WIDEST_PITCH = 2.7  # double spacing, with some to spare
WIDEST_PITCH_IN_SENTENCE = 3.7
LONG_LINE = 20.0  # a shorter one may reach the margin by chance
INDENT = 2.5  # at most
SAME_SIZE = 0.06
OVERHANG = 2.0  # a rule that runs this far past a line is no underline


def stack_lines(lines: list[TextLine], rules: list[Rect]) -> list[list[TextLine]]:
    """Link two lines where each is the other's only neighbour on that side, and no rule parts them."""
    index = ByHeight(lines)
    horizontal_rules = ByHeight(
        rule for rule in rules if rule.x1 - rule.x0 > 20 * (rule.bottom - rule.top + 1)
    )
    above: dict[TextLine, list[TextLine]] = {}
    below: dict[TextLine, list[TextLine]] = {line: [] for line in lines}
    right = max((line.x1 for line in lines), default=0.0)
    for line in lines:
        x0, x1 = line.x0, line.x1
        band = index.between(line.top - WIDEST_PITCH * line.size, line.top)
        over = [other for other in band if other.x1 > x0 and other.x0 < x1] or _far_above(line, index, right)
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


def _far_above(line: TextLine, index: ByHeight[TextLine], right: float) -> list[TextLine]:
    """The line that this one carries on, where a word processor's grid has tripled the spacing."""
    size = line.size
    return [
        upper
        for upper in index.between(line.top - WIDEST_PITCH_IN_SENTENCE * size, line.top)[-1:]
        if upper.x1 > right - INDENT * size
        and abs(upper.x0 - line.x0) < INDENT * size
        and (upper.size, upper.style.bold) == (size, line.style.bold)
        and width(upper) > LONG_LINE * size
        and not (ends_sentence(upper.text) or starts_item(line.text))
        and (line.text[0].islower() or not (upper.text.isascii() or line.text.isascii()))
    ]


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
