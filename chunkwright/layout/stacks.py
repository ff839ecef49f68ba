"""Lines -> stacks of lines that sit one under another."""

from chunkwright.layout.geometry import ByHeight, Rect
from chunkwright.layout.lines import Line

# In ems.
WIDEST_PITCH = 2.7  # double spacing, with some to spare
SAME_SIZE = 0.06
OVERHANG = 2.0  # a rule that runs this far past a line is no underline


def stack_lines(lines: list[Line], rules: list[Rect]) -> list[list[Line]]:
    """Link two lines where each is the other's only neighbour on that side, and no rule parts them."""
    index = ByHeight(lines)
    level_rules = ByHeight(rule for rule in rules if rule.x1 - rule.x0 > 20 * (rule.bottom - rule.top + 1))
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
    ending_in: dict[Line, list[Line]] = {}
    for line in lines:
        upper = above[line][0] if len(above[line]) == 1 else line
        linked = upper in ending_in and _is_next(upper, line, below[upper])
        if linked and not (level_rules.items and _is_ruled_off(upper, line, level_rules)):
            stack = ending_in.pop(upper)
        else:
            stack = []
            stacks.append(stack)
        stack.append(line)
        ending_in[line] = stack
    return stacks


def _is_next(upper: Line, line: Line, under: list[Line]) -> bool:
    if len(under) > 1 and any(o is not line and o.baseline < line.baseline + 0.5 * line.size for o in under):
        return False
    return abs(upper.size - line.size) <= SAME_SIZE * line.size or _share_size(upper, line)


def _share_size(upper: Line, line: Line) -> bool:
    """Code, small capitals or formulas can fill most of one line of a paragraph."""
    return len(upper.words) > 3 and (
        upper.words[-1].size == line.words[0].size and upper.words[-1].style == line.words[0].style
    )


def _is_ruled_off(upper: Line, line: Line, rules: ByHeight[Rect]) -> bool:
    reach = OVERHANG * upper.size
    return any(
        rule.x0 < upper.x0 + reach
        and rule.x1 > upper.x1 - reach
        and rule.x1 - rule.x0 > upper.x1 - upper.x0 + reach
        for rule in rules.between(upper.baseline, line.top)
    )
