"""What is on a page, as a PDF reader or an OCR engine hands it to layout."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from chunkwright.layout.geometry import Mesh, Rect, turned

# A word's box is its em square, so that boxes compare alike whatever a font claims of itself.
ASCENT, DESCENT = 0.8, 0.2
SLANTED = -1
WHITE = 0xFFFFFF


class TextStyle(NamedTuple):
    font: str = ""
    bold: bool = False
    italic: bool = False
    color: int = 0  # 0xRRGGBB


class Word(NamedTuple):
    """Glyphs in one style with no space among them."""

    x0: float
    top: float
    x1: float
    bottom: float
    text: str
    size: float
    style: TextStyle = TextStyle()
    spaced: bool = True  # False where it carries on from the word drawn before it
    turns: int = 0  # clockwise quarter turns of the page that make it upright, or SLANTED
    order: int = 0  # its place in the order of drawing
    struck: bool = False


class Fill(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float
    color: int


class Tagged(NamedTuple):
    """Text that the file itself gives a role: H1 to H6, Title, or Pagination for a header or footer."""

    x0: float
    top: float
    x1: float
    bottom: float
    role: str


class Comment(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float
    text: str


class OutlineEntry(NamedTuple):
    level: int  # from 1
    title: str
    page: int | None  # from 1


@dataclass(frozen=True, slots=True)
class PageContent:
    number: int
    width: float
    height: float
    words: list[Word]  # in the order of drawing
    rules: list[Rect] = field(default_factory=list)  # horizontal or vertical strokes and hairline fills
    fills: list[Fill] = field(default_factory=list)  # shaded rectangles
    curves: list[Rect] = field(default_factory=list)  # the bounds of every other drawn shape
    images: list[Rect] = field(default_factory=list)
    hidden: list[Word] = field(default_factory=list)  # in the file, but not to be seen
    watermark: list[Word] = field(default_factory=list)  # known as such from how it is painted
    comments: list[Comment] = field(default_factory=list)
    tags: list[Tagged] = field(default_factory=list)
    skew: float = 0.0  # degrees anticlockwise by which a scan was turned about its centre to level it
    mesh: Mesh = ()  # of a page that was flattened from a photograph
    mirrored: bool = False  # left for right, as a page that is read from the right is laid out

    def mirror(self) -> "PageContent":
        moved: dict[str, Any] = {
            name: [item._replace(x0=self.width - item.x1, x1=self.width - item.x0) for item in items]
            for name in PageContent.__dataclass_fields__
            if isinstance(items := getattr(self, name), list)
        }
        return replace(self, mirrored=not self.mirrored, **moved)

    def turn(self, turns: int) -> "PageContent":
        if not turns:
            return self
        size = (self.width, self.height)

        def turn_words(words: list[Word]) -> list[Word]:
            return [
                Word(
                    *turned(word, turns, *size),
                    *(word.text, word.size, word.style, word.spaced),
                    SLANTED if word.turns == SLANTED else (word.turns - turns) % 4,
                    word.order,
                    word.struck,
                )
                for word in words
            ]

        return replace(
            self,
            width=size[turns % 2],
            height=size[1 - turns % 2],
            words=turn_words(self.words),
            hidden=turn_words(self.hidden),
            watermark=turn_words(self.watermark),
            rules=[turned(rule, turns, *size) for rule in self.rules],
            fills=[Fill(*turned(fill, turns, *size), fill.color) for fill in self.fills],
            curves=[turned(curve, turns, *size) for curve in self.curves],
            images=[turned(image, turns, *size) for image in self.images],
            comments=[Comment(*turned(note, turns, *size), note.text) for note in self.comments],
            tags=[Tagged(*turned(tag, turns, *size), tag.role) for tag in self.tags],
        )


def main_direction(words: list[Word]) -> int:
    if not any(word.turns for word in words):
        return 0
    lengths: Counter[int] = Counter({0: 0})
    for word in words:
        lengths[max(word.turns, 0)] += len(word.text)
    return lengths.most_common(1)[0][0]
