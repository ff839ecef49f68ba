"""Invented pages for layout's tests, set in a font whose Latin letters are half an em wide."""

import random
import textwrap

from chunkwright.layout.content import Fill, PageContent, TextStyle, Word
from chunkwright.layout.document import assemble
from chunkwright.layout.geometry import Rect
from chunkwright.layout.page import lay_out_page

REGULAR, BOLD, ITALIC = (
    TextStyle("Serif"),
    TextStyle("Serif-Bold", bold=True),
    TextStyle("Serif-Italic", italic=True),
)
_VOCABULARY = "the river gauge rose after rain and each crew moved sand to a low bank near town by dusk"


def prose(seed, words=60):
    chosen = random.Random(seed).choices(_VOCABULARY.split(), k=words)
    return " ".join(chosen).capitalize() + "."


def measure(text, size):
    return sum(size if character >= "\u2e80" else size / 2 for character in text)


class Sheet:
    def __init__(self, width=600, height=800):
        self.width, self.height = width, height
        self.words, self.rules, self.fills, self.curves, self.images = [], [], [], [], []

    def line(self, x, baseline, text, size=10, style=REGULAR, spaced=True):
        for piece in text.split():
            end = x + measure(piece, size)
            self.words.append(
                Word(x, baseline - 0.8 * size, end, baseline + 0.2 * size, piece, size, style, spaced)
            )
            x, spaced = end + size * 0.3, True
        return x - size * 0.3

    def lines(self, x, baseline, lines, size=10, style=REGULAR, indent=0):
        for number, text in enumerate(lines):
            self.line(x + (0 if number else indent), baseline, text, size, style)
            baseline += 1.2 * size
        return baseline

    def paragraph(self, x, baseline, text, width=480, size=10, style=REGULAR):
        """Returns the baseline for what follows."""
        return self.lines(x, baseline, wrap(text, width, size), size, style) + size

    def grid(self, xs, ys):
        self.rules += [Rect(x, ys[0], x, ys[-1]) for x in xs] + [Rect(xs[0], y, xs[-1], y) for y in ys]

    def shade(self, x0, top, x1, bottom, color=0xDDDDDD):
        self.fills.append(Fill(x0, top, x1, bottom, color))

    def draw_row_by_row(self):
        self.words.sort(key=lambda word: (word.bottom, word.x0))

    def content(self, number=1):
        words = [word._replace(order=order) for order, word in enumerate(self.words)]
        return PageContent(
            number, self.width, self.height, words, self.rules, self.fills, self.curves, self.images
        )


def wrap(text, width, size=10):
    return textwrap.wrap(text, int(width / measure(text[0], size)))


def read(*sheets):
    return assemble([lay_out_page(sheet.content(number)) for number, sheet in enumerate(sheets, 1)])


def texts(document, *kinds):
    return [block.text for block in document.blocks if block.text and (not kinds or block.kind in kinds)]


def rows(table):
    grid = [[""] * table.column_count for _ in range(table.row_count)]
    for cell in table.cells:
        grid[cell.row][cell.column] = cell.text
    return grid
