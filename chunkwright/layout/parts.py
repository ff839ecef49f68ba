"""A page once it is laid out: small enough to keep for a whole document, and to send between processes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from chunkwright.layout.content import TextStyle
from chunkwright.layout.geometry import Bounded, Mesh, Rect, meshed, mirrored, tilted, turned
from chunkwright.model.blocks import BlockKind, Box, ColumnLayout, SetAside, Table

EDGE = 0.11  # of the page's height; furniture may stand there
OUTSIDE_PROSE = 0.3  # what a character counts for in a single line, and again at the edge
RIVAL = 0.45  # of the commonest type's length
FEWEST_CHARACTERS = 200


class Typography(NamedTuple):
    """How a run of lines is set: what headings are told by, and paragraphs are joined by."""

    size: float = 0.0
    style: TextStyle = TextStyle()
    uniform: bool = True  # nearly all of it is in that style
    lines: int = 0
    indent: float = 0.0  # of the first line from the others; negative where it hangs
    room: float = 0.0  # left unused at the end of the last line
    first_word: float = 0.0  # its width
    sideways: bool = False
    bold_lead: bool = False  # it opens in bold, and goes on in plain type
    lead: str = ""  # the bold words that open it, with no spaces
    part_italic: bool = False  # it is bold, with some words in italics, such as the name of a species
    centred: bool = False  # its lines share a middle, and no margin
    entry: bool = False  # of a contents list: it ends in a page number that stands apart
    advance: float = 0.0  # of each character of a listing
    small_capitals: bool = False  # imitated ones, in its first line


_NO_TEXT = Typography()


@dataclass(slots=True, eq=False)
class PagePart:
    """A paragraph, table or picture, or as much of one as stands in one column of one page."""

    x0: float
    top: float
    x1: float
    bottom: float
    kind: BlockKind | Literal["code"]
    text: str = ""
    typography: Typography = _NO_TEXT
    order: int = 0  # its place in the order of drawing
    table: Table | None = None
    column_edges: tuple[float, ...] = ()  # of a table, to know its continuation by
    captions: tuple["PagePart", ...] = ()  # of a table, with its unit line
    boxes: tuple[Box, ...] = ()  # of a table and its captions, on all of their pages
    image: str | None = None
    role: str = ""  # as the file tags it
    decoration: Literal["", "underline", "rule", "band"] = ""
    ocr: float | None = None
    panel: int = 0  # numbers the box on its page that it stands in
    level: int = 0
    lead: int = 0
    ends_level: int = 0
    layout: ColumnLayout = "single-column"
    # Each line's length and edges, where it has several. Plain tuples pass between processes fastest.
    lines: tuple[tuple[int, float, float, float, float], ...] = ()


@dataclass(slots=True)
class PageLayout:
    """Sizes and parts are those of the page turned so that most of its text is upright."""

    number: int
    width: float
    height: float
    turns: int
    parts: list[PagePart]
    set_aside: list[SetAside]
    usual_size: float = 0.0  # of its lines, those of tables too
    skew: float = 0.0
    mirrored: bool = False
    mesh: Mesh = ()

    @property
    def displayed_size(self) -> tuple[float, float]:
        return (self.height, self.width) if self.turns % 2 else (self.width, self.height)

    def place(self, item: Bounded) -> Rect:
        """Where something of the page's content lies among the parts."""
        upright = turned(item, self.turns, *self.displayed_size)
        return mirrored(upright, self.width) if self.mirrored else upright

    def box(self, item: Bounded) -> Box:
        if self.mirrored:
            item = mirrored(item, self.width)
        if self.skew:
            item = tilted(item, self.skew, self.width, self.height)
        if self.turns:
            item = turned(item, -self.turns, self.width, self.height)
        if self.mesh:
            item = meshed(item, self.mesh, *self.displayed_size)
        return Box(self.number, _tenths(item.x0), _tenths(item.top), _tenths(item.x1), _tenths(item.bottom))


def _tenths(value: float) -> float:
    return round(value * 10) / 10  # several times as fast as rounding to a decimal place


class BodyType(NamedTuple):
    """What a document's running text is set in, against which all other type is judged."""

    size: float
    style: TextStyle


def find_body_type(pages: Sequence[PageLayout]) -> BodyType:
    lengths: Counter[BodyType] = Counter()
    for page in pages:
        for part in page.parts:
            if part.kind in ("paragraph", "list_item") and part.typography.lines:
                weight = 1.0 if part.typography.lines > 1 else OUTSIDE_PROSE
                if part.bottom < EDGE * page.height or part.top > (1 - EDGE) * page.height:
                    weight *= OUTSIDE_PROSE
                lengths[BodyType(part.typography.size, part.typography.style)] += (
                    int(weight * len(part.text)) + 1
                )
            elif part.table and page.usual_size:
                lengths[BodyType(page.usual_size, TextStyle())] = (
                    FEWEST_CHARACTERS  # for a page of little else
                )
    if not lengths:
        return BodyType(10.0, TextStyle())
    # Notes and references can outweigh the text that they belong to.
    most = max(lengths.values())
    enough = min(most, max(RIVAL * most, FEWEST_CHARACTERS))
    rivals = [body for body, length in lengths.items() if length >= enough]
    return max(rivals, key=lambda body: (round(body.size), lengths[body]))
