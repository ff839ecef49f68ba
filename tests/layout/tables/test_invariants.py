import random
import re
import sys
from collections import Counter

import pytest

from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect
from chunkwright.layout.lines import find_lines
from chunkwright.layout.tables import find_tables
from chunkwright.layout.text import LINE_END_HYPHEN
from chunkwright.model.blocks import INLINE_MARK
from tests.layout.tables.builders import boxed, rule, set_rows, three_line
from tests.layout.typeset import Sheet, prose

TEXTS = [
    "",
    "",
    "Weir",
    "old mill",
    "12",
    "1,204",
    "(36)",
    "7%",
    "$",
    "2031",
    "水位",
    "•",
    "A long heading over two",
    "—",
]


def muddled_page(seed):
    chance, sheet = random.Random(seed), Sheet()
    baseline = 60
    while baseline < 650:
        xs = sorted(chance.sample(range(60, 460, 45), chance.randint(2, 6)))
        grid = [chance.choices(TEXTS, k=len(xs)) for _ in range(chance.randint(1, 8))]
        baseline = chance.choice([boxed, three_line, set_rows])(sheet, grid, baseline, xs) + chance.randint(
            0, 30
        )
        if chance.random() < 0.3:
            baseline = int(sheet.paragraph(60, baseline, prose(seed, 30)))
    sheet.rules = [drawn for drawn in sheet.rules if chance.random() < 0.9]
    for _ in range(chance.randint(0, 8)):
        x, y = chance.randint(50, 400), chance.randint(50, 700)
        rule(sheet, y, x, x + chance.randint(10, 200))
        sheet.rules.append(Rect(x, y, x, y + chance.randint(10, 100)))
        sheet.words.append(Word(x, y, x + 10, y + 20, "side", 10, turns=chance.choice([1, 3])))
    return sheet.content()


def found_on(page):
    return find_tables(find_lines([word for word in page.words if not word.turns]), page)


def characters(texts):
    return Counter(INLINE_MARK.sub("", "".join(texts)).replace(" ", "").replace(LINE_END_HYPHEN, "-"))


def test_no_word_is_lost_or_doubled_and_no_cells_overlap():
    found = 0
    for seed in range(400):
        page = muddled_page(seed)
        parts, lines, sideways = found_on(page)
        cells = [cell.text for part in parts for cell in part.table.cells]
        left = [item.text for item in (*lines, *sideways)]
        assert characters([*(re.sub("[|\n]", "", cell) for cell in cells), *left]) == characters(
            word.text for word in page.words
        ), seed
        for part in parts:
            places = [
                (cell.row + down, cell.column + across)
                for cell in part.table.cells
                for down in range(cell.row_span)
                for across in range(cell.column_span)
            ]
            assert len(places) == len(set(places)), seed
            assert all(cell.row_span > 0 < cell.column_span for cell in part.table.cells), seed
        found += len(parts)
    assert found > 400


def scattered_rules(count):
    chance, sheet = random.Random(1), Sheet(3000, 3000)
    set_rows(sheet, [["Weir", "12"]] * 5)
    for _ in range(count // 2):
        x, y = chance.uniform(0, 3000), chance.uniform(0, 3000)
        sheet.rules += [Rect(x, y, x + 9, y), Rect(x, y, x, y + 9)]
    return sheet


def long_table(draw):
    def build(count):
        sheet = Sheet(600, 4 * count + 400)
        draw(sheet, [[f"Post{n}", "1.10", "2.20", "3.30"] for n in range(count // 8)])
        return sheet

    return build


def long_list(count):
    sheet = Sheet(600, 4 * count + 400)
    set_rows(sheet, [[f"{n % 900}.", "Weir"] for n in range(count // 4)])
    return sheet


@pytest.mark.parametrize(
    "build", [scattered_rules, long_list, *map(long_table, (set_rows, boxed, three_line))]
)
def test_work_grows_in_step_with_the_page(build):
    def calls(count):
        page, made = build(count).content(), 0

        def tally(*_):
            nonlocal made
            made += 1

        sys.setprofile(tally)
        try:
            found_on(page)
        finally:
            sys.setprofile(None)
        return made

    assert calls(8000) < 6 * calls(2000)
