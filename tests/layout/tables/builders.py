"""Invented tables."""

from chunkwright.layout.geometry import Rect
from tests.layout.typeset import REGULAR, Sheet, measure, read, rows

PITCH = 16
XS = (60, 220, 320, 420)
GAUGES = [
    ["Station", "Spring", "Summer", "Autumn"],
    ["Upper weir", "1.52", "0.91", "1.10"],
    ["Ford", "0.47", "0.22", "0.35"],
    ["Town bridge", "2.08", "1.64", "1.93"],
    ["Estuary", "4.75", "4.31", "4.66"],
]


def set_rows(sheet, grid, baseline=200, xs=XS, pitch=PITCH, style=REGULAR):
    """Returns the baseline of the next row."""
    for row in grid:
        for x, text in zip(xs, row, strict=False):
            sheet.line(x, baseline, text, style=style)
        baseline += pitch
    return baseline


def flush_right(sheet, x, baseline, text):
    sheet.line(x - measure(text, 10), baseline, text)


def rule(sheet, y, x0=55, x1=500):
    sheet.rules.append(Rect(x0, y, x1, y))


def three_line(sheet, grid, baseline=200, xs=XS, x1=500):
    end = set_rows(sheet, grid, baseline, xs)
    for y in (baseline - 11, baseline + 5, end - 11):
        rule(sheet, y, xs[0] - 5, x1)
    return end


def boxed(sheet, grid, baseline=200, xs=XS, x1=500):
    end = set_rows(sheet, grid, baseline, xs)
    sheet.grid([*(x - 5 for x in xs), x1], list(range(baseline - 11, end, PITCH)))
    return end


def sheet_with(draw, *arguments, **options):
    sheet = Sheet()
    draw(sheet, *arguments, **options)
    return sheet


def tables(*sheets):
    return [block.table for block in read(*sheets).blocks if block.table]


def grids(*sheets):
    return [rows(table) for table in tables(*sheets)]
