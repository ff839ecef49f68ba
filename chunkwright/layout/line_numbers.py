"""The numbers down the margin of a transcript, a pleading or a manuscript."""

from itertools import pairwise

from chunkwright.layout.content import PageContent
from chunkwright.layout.lines import TextLine

FEWEST = 15
MARGIN = 0.25  # of the page's width
SHORTEST_RUN = 0.55  # of its height
# With more rules, or more text beside each number, the numbers are a table's first column.
MOST_RULES = 8
MOST_BESIDE = 1.4


def split_line_numbers(lines: list[TextLine], page: PageContent) -> tuple[list[TextLine], list[TextLine]]:
    """The numbers, and the other lines."""
    margin = MARGIN * page.width
    numbers = [line for line in lines if line.x1 < margin and len(line.words) == 1 and _is_count(line)]
    if len(numbers) < FEWEST or len(page.rules) > MOST_RULES:
        return [], lines
    run = max(_runs(numbers), key=len)
    taken = set(run)
    top, bottom, edge = run[0].top, run[-1].bottom, max(number.x1 for number in run)
    rest = [line for line in lines if line not in taken]
    beside = [line for line in rest if top < line.baseline < bottom]
    is_margin = all(line.x0 > edge for line in beside) and len(beside) <= MOST_BESIDE * len(run)
    if len(run) >= FEWEST and bottom - top > SHORTEST_RUN * page.height and is_margin and _is_even(run):
        return run, rest
    return [], lines


def _is_count(line: TextLine) -> bool:
    return line.words[0].text.isdecimal() and len(line.words[0].text) < 5


def _runs(numbers: list[TextLine]) -> list[list[TextLine]]:
    runs = [[numbers[0]]]
    for before, number in pairwise(numbers):
        if int(number.words[0].text) == int(before.words[0].text) + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


def _is_even(run: list[TextLine]) -> bool:
    """A numbered list's items differ in length."""
    steps = sorted(lower.top - upper.top for upper, lower in pairwise(run))
    return steps[len(steps) * 4 // 5] < 1.1 * steps[len(steps) // 5]
