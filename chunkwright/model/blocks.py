"""The parts of a document: blocks, tables and their places, and what was set aside or left unread.

Text is plain, but for three inline marks that change its meaning: `<sup>…</sup>` around a raised
exponent or note mark, `<sub>…</sub>` around a subscript, and `<del>…</del>` around struck-through words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from chunkwright.model.table_export import Rows, csv_text, data_frame

if TYPE_CHECKING:
    from _typeshed import StrPath
    from pandas import DataFrame

BlockKind = Literal["heading", "paragraph", "list_item", "caption", "footnote", "table", "image", "figure"]
ColumnLayout = Literal["single-column", "double-column", "multi-column"]
AsideReason = Literal[
    "header",
    "footer",
    "page-number",
    "margin",
    "navigation",
    "watermark",
    "hidden",
    "deleted",
    "comment",
    "contents",
    "repeated",
    "illegible",
    "garbled",
    "transform",
]

INLINE_MARK = re.compile(r"</?(?:su[bp]|del)>")


class Box(NamedTuple):
    """In points, from the top left of the page as displayed. Pages count from 1."""

    page: int
    x0: float
    top: float
    x1: float
    bottom: float


class LineBox(NamedTuple):
    length: int  # of its text, as `firm_text` gives it
    box: Box


def firm_text(text: str) -> str:
    """Without all that the joining of lines may add or take away."""
    for loose in (" ", "-", "\u2010", "\u00ad", "<del>", "</del>"):
        text = text.replace(loose, "")
    return text


class Cell(NamedTuple):
    row: int
    column: int
    text: str
    row_span: int = 1
    column_span: int = 1
    page: int | None = None
    box: Box | None = None  # for the overlay; chunks leave it out
    continued: tuple[Box, ...] = ()  # where its text goes on, past a page or column break
    indent: int = 0  # of a row's label: how many labels it stands under


# What a chunk keeps of a cell.
PLAIN_FIELDS = tuple(name for name in Cell._fields if name not in ("box", "continued"))


@dataclass(frozen=True, slots=True)
class Table:
    """Cells in row order, counted from 0. A merged cell stands once; an empty one may be absent."""

    cells: Sequence[Cell]
    header_rows: int = 1

    @property
    def row_count(self) -> int:
        return max((cell.row + cell.row_span for cell in self.cells), default=0)

    @property
    def column_count(self) -> int:
        return max((cell.column + cell.column_span for cell in self.cells), default=0)

    def to_pandas(self) -> "DataFrame":
        """Every cell as text. A header of several rows gives a MultiIndex. Needs the extra `pandas`."""
        return data_frame(*self._header_and_body())

    def to_csv(self, path: "StrPath | None" = None) -> str:
        """With one line of header, and an apostrophe before what would run as a formula.

        A file at `path` gets it too, with the byte order mark by which Excel knows UTF-8.
        """
        text = csv_text(*self._header_and_body())
        if path is not None:
            with open(path, "w", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123 (layout imports this)
                file.write(text)
        return text

    def _header_and_body(self) -> tuple[Rows, Rows]:
        """A merged cell fills all its places, but a heading stands only once above each column."""
        width = self.column_count
        rows = [[""] * width for _ in range(self.row_count)]
        for cell in self.cells:
            for row in range(cell.row, cell.row + cell.row_span):
                if not cell.row < row < self.header_rows:
                    rows[row][cell.column : cell.column + cell.column_span] = [cell.text] * cell.column_span
        return rows[: self.header_rows], rows[self.header_rows :]


@dataclass(frozen=True, slots=True)
class Block:
    """One unit of reading.

    A `table` has its cells in `table`, and its caption and unit line, if any, in `text`, one a line.
    An `image` has its placeholder in `image`, and any alternative or recognised text in `text`.
    A `figure` holds the labels of a drawn chart. A `list_item` keeps its bullet or number in `text`.
    """

    kind: BlockKind
    text: str = ""
    level: int = 0  # of a heading, from 1, or of the run-in heading that opens a paragraph
    boxes: tuple[Box, ...] = ()
    box_starts: tuple[int, ...] = ()  # where in `text` each box begins, so a part can cite only its own
    anchor: str | None = None  # names the place in a format without pages, such as "paragraph 12"
    layout: ColumnLayout = "single-column"
    table: Table | None = None
    caption_below: bool = False
    image: str | None = None
    ocr: float | None = None
    image_part: str | None = None  # the member of an archive that holds the image
    row_numbers: Sequence[int] = ()  # in a sheet, of each row of `table`; `anchor` ends with their range
    lead: int = 0  # the characters of `text` that make up its run-in heading
    ends_level: int = 0  # sections of this level and deeper end before it, as after a cover or a sidebar
    lines: tuple[LineBox, ...] = ()  # where it has more lines than boxes, so a quote can cite only its own
    is_code: bool = False  # a paragraph whose lines and indents matter
    # Each a left, top, right and bottom, in shares of the image in `image_part`.
    image_crop: tuple[float, ...] = ()  # the part that is shown
    image_covers: tuple[tuple[float, ...], ...] = ()  # the parts that something is painted over

    @property
    def pages(self) -> tuple[int, ...]:
        return tuple(sorted({box.page for box in self.boxes}))


@dataclass(frozen=True, slots=True)
class SetAside:
    """Source text that is in no chunk, and why."""

    reason: AsideReason
    text: str  # empty once it is withheld
    box: Box | None = None
    anchor: str | None = None
    withheld: int = 0  # the characters that were taken out of `text`, as the account counts them


class UnreadPage(NamedTuple):
    page: int
    cause: str
    transient: bool = False  # it may be read the next time, with nothing changed


UNCHECKED_LAYER = "a scan with a hidden text layer that no OCR has checked"


class PageDecision(NamedTuple):
    """Why a page did or did not need OCR, and whether its text then came from OCR."""

    page: int
    reason: str
    recognised: bool

    @property
    def is_unchecked(self) -> bool:
        return self.reason == UNCHECKED_LAYER
