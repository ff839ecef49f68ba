"""The colours of a workbook's fonts and fills."""

from typing import NamedTuple

from openpyxl.styles.colors import COLOR_INDEX

from chunkwright.ingest.colors import BLACK, WHITE, Rgb, automatic_text_color, from_hex, tinted
from chunkwright.ingest.office.package import Element
from chunkwright.ingest.office.theme import Palette

_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")


class CellFill(NamedTuple):
    color: Rgb | None
    is_filled: bool = True


NO_FILL = CellFill(WHITE, is_filled=False)


class CellColors:
    def __init__(self, styles: Element | None, palette: Palette, adapts_ink: bool):
        """Text of no stated colour is black in Excel. In LibreOffice it `adapts_ink` to its fill."""
        own = [] if styles is None else styles.findall("{*}colors/{*}indexedColors/*")
        indexed = [color.get("rgb") for color in own] or COLOR_INDEX
        self._indexed = {str(at): from_hex(text) for at, text in enumerate(indexed[:64])}
        self._themed = {str(at): palette.named(name) for at, name in enumerate(_THEME)}
        self._adapts_ink = adapts_ink

    def stated_ink(self, font: Element | None) -> Rgb | None:
        return None if font is None else self._color(font.find("{*}color"))

    def ink(self, font: Element | None, fill: CellFill) -> Rgb | None:
        if font is not None and font.find("{*}color[@theme]") is not None:
            return self.stated_ink(font)
        return self.stated_ink(font) or (automatic_text_color(fill.color) if self._adapts_ink else BLACK)

    def fill(self, fill: Element) -> CellFill:
        pattern = fill.find("{*}patternFill")
        if pattern is None:
            return CellFill(None) if len(fill) else NO_FILL
        kind = pattern.get("patternType", "none")
        if kind == "none":
            return NO_FILL
        return CellFill(self._color(pattern.find("{*}fgColor")) if kind == "solid" else None)

    def conditional_fill(self, changes: Element) -> Rgb | None:
        """A rule states a solid fill as its background."""
        return self._color(changes.find("{*}fill/{*}patternFill/{*}bgColor"))

    def _color(self, stated: Element | None) -> Rgb | None:
        if stated is None:
            return None
        color = self._themed.get(stated.get("theme", "")) or self._indexed.get(stated.get("indexed", ""))
        return tinted(color or from_hex(stated.get("rgb")), float(stated.get("tint", 0)))
