"""Whether a run can be seen against its highlight, its shading, its cell, its text box or the page."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from chunkwright.ingest.colors import BLACK, WHITE, Rgb, automatic_text_color, from_hex, is_invisible, tinted
from chunkwright.ingest.docx.layers import Layers
from chunkwright.ingest.docx.styles import Properties, WordStyles
from chunkwright.ingest.docx.table_styles import CellLook, cell_looks
from chunkwright.ingest.docx.xml import packed, unpacked, value
from chunkwright.ingest.office.package import ArchivePart, Element, W, is_on
from chunkwright.ingest.office.theme import shape_fill

_HIGHLIGHTS = {
    "black": "000000", "white": "FFFFFF", "darkGray": "808080", "lightGray": "C0C0C0",
    "red": "FF0000", "green": "00FF00", "blue": "0000FF", "yellow": "FFFF00", "cyan": "00FFFF",
    "magenta": "FF00FF", "darkRed": "800000", "darkGreen": "008000", "darkBlue": "000080",
    "darkYellow": "808000", "darkCyan": "008080", "darkMagenta": "800080",
}  # fmt: skip
_THEME_NAMES = {
    "text1": "tx1", "text2": "tx2", "background1": "bg1", "background2": "bg2", "dark1": "dk1",
    "dark2": "dk2", "light1": "lt1", "light2": "lt2", "hyperlink": "hlink", "followedHyperlink": "folHlink",
}  # fmt: skip
_PAPER: Rgb = (255, 255, 254)  # the bare page, told apart from white shading, which hides what is behind it
_INK = ("val", "themeColor", "themeTint", "themeShade")
_PATTERN = ("color", "themeColor", "themeTint", "themeShade")
_FILL = ("fill", "themeFill", "themeFillTint", "themeFillShade")
_EDGED = ("outline", "shadow", "emboss", "imprint", "effect")  # white letters show by their edges


class Visibility:
    def __init__(self, main: ArchivePart, styles: WordStyles, layers: Layers):
        self._main, self._styles, self._layers = main, styles, layers
        self._looks: dict[Element, CellLook] = {}
        self._colors: dict[tuple[str, tuple[str, ...]], Rgb | None] = {}

    def hides(self, element: Element, run: Properties) -> bool:
        stated = run.get("color", "")
        ink = self._color(stated, _INK)
        if ink is None and "highlight" not in run and "runShading" not in run:
            return False
        background = self._background(element, run)
        if (
            stated == self._styles.default_color
            and (cell := next(element.iterancestors(W + "tc"), None)) is not None
        ):
            look = self._look(cell)
            ink = self._color(look.ink, _INK) if look.ink else None if look.shading else ink
        if ink is None:
            # A run's own black shading is meant to black it out, whatever a program makes of the ink.
            ink = automatic_text_color(background)
        background = next(self._shade(run.get("runShading", "")), background)
        background = from_hex(_HIGHLIGHTS.get(run.get("highlight", ""))) or background
        if not is_invisible(ink, background) or (ink != BLACK and any(is_on(run.get(e)) for e in _EDGED)):
            return False
        return background != _PAPER or not self._layers.may_be_backed(element)

    def _background(self, element: Element, run: Properties) -> Rgb | None:
        for color in self._shade(run.get("paragraphShading", "")):
            return color
        if run.get("dropCap") == "none":  # a frame, which may lie over anything
            return None
        cell = element
        for holder in element.iterancestors(W + "tc", W + "tr", W + "tbl", W + "txbxContent"):
            cell = holder if holder.tag == W + "tc" else cell
            if holder.tag == W + "txbxContent":
                fill = next(map(shape_fill, holder.iterancestors("{*}wsp")), None)
                return self._page if fill is None else self._layers.palette.of_fill(fill)
            for properties in islice(holder, 2):
                if properties.tag in (W + "tcPr", W + "tblPrEx", W + "tblPr"):
                    for shading in properties.iterchildren(W + "shd"):
                        for color in self._shade(packed(shading)):
                            return color
                    if properties.tag == W + "tblPr":
                        for color in self._shade(self._look(cell).shading):
                            return color
                        if value(properties, "tblpPr") is not None:
                            return None
        return self._page

    def _look(self, cell: Element) -> CellLook:
        if cell not in self._looks and (table := next(cell.iterancestors(W + "tbl"), None)) is not None:
            self._looks.update(
                cell_looks(table, self._styles.chain(value(table.find(W + "tblPr"), "tblStyle")))
            )
        return self._looks.setdefault(cell, CellLook())

    def _shade(self, shading: str) -> Iterator[Rgb | None]:
        """Nothing where it is clear."""
        pattern, fill = unpacked(shading).get("val", "clear"), self._color(shading, _FILL)
        if pattern in ("solid", "pct100"):
            yield self._color(shading, _PATTERN) or BLACK
        elif pattern not in ("clear", "nil"):
            yield None
        elif fill and pattern == "clear":
            yield fill

    def _color(self, stated: str, names: tuple[str, ...]) -> Rgb | None:
        if (stated, names) not in self._colors:
            plain, theme, tint, shade = (unpacked(stated).get(name, "") for name in names)
            color = self._layers.palette.named(_THEME_NAMES.get(theme, theme)) if theme else None
            if kept := from_hex(3 * (tint or shade)):
                color = tinted(color, (1 - kept[0] / 255) * (1 if tint else -1))
            self._colors[stated, names] = color or from_hex(plain)
        return self._colors[stated, names]

    @cached_property
    def _page(self) -> Rgb | None:
        """Word shows a page's own colour on the screen, but does not print it."""
        for own in () if self._main.root is None else self._main.root.iterchildren(W + "background"):
            if len(own) or not is_invisible(WHITE, from_hex(own.get(W + "color")) or WHITE):
                return None
        return _PAPER
