"""Small tables in many styles, each between two paragraphs."""

import random
from itertools import pairwise
from typing import NamedTuple

from chunkwright.layout.geometry import Rect
from tests.layout.typeset import BOLD, REGULAR, Sheet, measure, prose, wrap

STYLES = (
    "bare",
    "header rule",
    "three lines",
    "row rules",
    "shaded header",
    "zebra",
    "tiles",
    "uprights",
    "grid",
)
CONTENTS = ("numbers", "words", "mixed", "sentences")
HEADINGS = {
    "en": ["Station", "Keeper", "Bank", "Load", "Shift", "Status", "Depth", "Season", "Owner"],
    "zh": ["站点", "负责人", "河岸", "物资", "班次", "状态", "水深", "季节", "单位名称"],
}
WORDS = {
    "en": [
        "Upper weir",
        "Ford",
        "Town bridge",
        "Estuary",
        "Old mill",
        "Sand",
        "Night crew",
        "Open",
        "Ann Reed",
        "North bank",
    ],
    "zh": ["上游水坝", "渡口", "镇桥", "河口", "老磨坊", "沙袋", "夜班", "开放", "李文", "北岸大堤"],
}
CHINESE_PROSE = "连续降雨之后各站水位上涨，各班组把沙袋运到低处的河岸，并在天黑以前完成加固。" * 3


class Design(NamedTuple):
    style: str
    language: str
    content: str
    rows: int
    columns: int
    pitch: int
    bold: bool
    sparse: bool
    centred: bool


def varied_table(seed):
    """The page, the table's cells, and how it is set."""
    chance = random.Random(seed)
    choices = [STYLES, ("en", "zh"), CONTENTS, (2, 3, 4, 7), (2, 3, 4, 5), (14, 18, 26, 36)]
    design = Design(*map(chance.choice, choices), *(chance.random() < share for share in (0.6, 0.3, 0.3)))
    if design.content == "sentences":
        design = design._replace(columns=min(design.columns, 3), centred=False)
    grid = [chance.sample(HEADINGS[design.language], design.columns)]
    for label in chance.sample(WORDS[design.language], design.rows - 1):
        grid.append([label, *(_entry(chance, design, column) for column in range(1, design.columns))])
    sheet, step = Sheet(), chance.choice([75, 95])
    _prose(sheet, 120, design.language, seed)
    xs, ys = [70 + step * column for column in range(design.columns + 1)], [180]
    if design.content == "sentences":
        xs[-1] = 530
    for row in grid:
        style = BOLD if design.bold and row is grid[0] else REGULAR
        wrapped = [
            wrap(text, x1 - x0 - 10) if text else [] for text, (x0, x1) in zip(row, pairwise(xs), strict=True)
        ]
        for lines, x in zip(wrapped, xs, strict=False):
            inset = (step - measure("".join(lines), 10)) / 2 if design.centred else 5
            sheet.lines(x + inset, ys[-1] + design.pitch / 2 + 3, lines, style=style)
        ys.append(ys[-1] + design.pitch + 12 * (max(map(len, wrapped)) - 1))
    _draw(sheet, design.style, xs, ys)
    _prose(sheet, ys[-1] + 26, design.language, seed + 1)
    return sheet, grid, design


def _entry(chance, design, column):
    if design.sparse and chance.random() < 0.4:
        return ""
    if design.content == "sentences" and column == design.columns - 1:
        length = chance.randint(8, 40)
        return (
            prose(chance.random(), length) if design.language == "en" else CHINESE_PROSE[: 2 * length] + "。"
        )
    if design.content == "numbers" or (design.content == "mixed" and column % 2):
        return f"{chance.uniform(1, 3000):,.{column % 3}f}"
    return chance.choice(WORDS[design.language])


def _prose(sheet, baseline, language, seed):
    sheet.paragraph(60, baseline, prose(seed) if language == "en" else CHINESE_PROSE)


def _draw(sheet, style, xs, ys):
    levels = {"header rule": ys[1:2], "three lines": [*ys[:2], ys[-1]], "row rules": ys, "uprights": ys[1:2]}
    sheet.rules += [Rect(xs[0], y, xs[-1], y) for y in levels.get(style, [])]
    if style == "grid":
        sheet.grid(xs, ys)
    elif style == "uprights":
        sheet.rules += [Rect(x, ys[0], x, ys[-1]) for x in xs[1:-1]]
    for row, (top, bottom) in enumerate(pairwise(ys)):
        if (style == "shaded header" and not row) or (style == "zebra" and row % 2 == 0):
            sheet.shade(xs[0], top, xs[-1], bottom)
        elif style == "tiles":
            for x0, x1 in pairwise(xs):
                sheet.shade(x0 + 0.5, top + 0.5, x1 - 0.5, bottom - 0.5)
