"""The shading and the colour of text that a table's style gives each of its cells."""

from collections.abc import Iterator, Sequence
from itertools import product, takewhile
from typing import NamedTuple

from chunkwright.ingest.docx.measures import stated
from chunkwright.ingest.docx.xml import children, packed
from chunkwright.ingest.office.package import Element, W, is_on, numeric

_FLAGS = ("firstRow", "lastRow", "firstColumn", "lastColumn", "noHBand", "noVBand")  # from the sixth bit
_CORNERS = {"firstRow": "n", "lastRow": "s", "firstCol": "w", "lastCol": "e"}


class CellLook(NamedTuple):
    shading: str = ""
    ink: str = ""


def cell_looks(table: Element, styles: Sequence[Element]) -> Iterator[tuple[Element, CellLook]]:
    """`styles` are its own and those that it is based on."""
    parts = [
        (own.get(W + "type", "wholeTable"), own) for each in styles for own in each.iterfind(W + "tblStylePr")
    ]
    settings = [own for each in (table, *styles) for own in each.iterchildren(W + "tblPr")]
    digits = stated(settings, "tblLook")
    bits = int(digits, 16) if len(digits) == 4 and not digits.strip("0123456789abcdefABCDEF") else 0x4A0
    flags = {
        name
        for at, name in enumerate(_FLAGS, 5)
        if is_on(stated(settings, "tblLook", name) or str(bits >> at & 1))
    }
    sizes = [max(1, int(numeric(stated(settings, f"tblStyle{name}BandSize")))) for name in ("Row", "Col")]
    rows, looks = list(children(table, "tr")), dict[tuple[str, ...], CellLook]()
    headers = max(1, len(list(takewhile(lambda row: row.find(f"{W}trPr/{W}tblHeader") is not None, rows))))
    for down, row in enumerate(rows):
        cells = list(children(row, "tc"))
        for across, cell in enumerate(cells):
            edges = down < headers, row is rows[-1], not across, cell is cells[-1]
            own = [
                name
                for name, flag, is_at in zip(_CORNERS, _FLAGS, edges, strict=False)
                if is_at and flag in flags
            ]
            own[:0] = [
                f"{_CORNERS[a]}{_CORNERS[b]}Cell" for a, b in product(own, own) if "Row" in a and "Col" in b
            ]
            if "noHBand" not in flags:
                own.append(f"band{(down - headers * ('firstRow' in flags)) // sizes[0] % 2 + 1}Horz")
            if "noVBand" not in flags:
                own.append(f"band{(across - ('firstColumn' in flags)) // sizes[1] % 2 + 1}Vert")
            if (regions := (*own, "wholeTable")) not in looks:
                holders = [part for region in regions for kind, part in parts if kind == region] + list(
                    styles
                )
                looks[regions] = CellLook(_first(holders, "shd"), _first(holders, "color"))
            yield cell, looks[regions]


def _first(holders: Sequence[Element], name: str) -> str:
    return next((packed(own) for each in holders for own in each.iterfind(f"*/{W}{name}")), "")
