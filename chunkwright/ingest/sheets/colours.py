"""The colours of a workbook's fonts and fills."""

from typing import NamedTuple

from openpyxl.styles.colors import COLOR_INDEX

from chunkwright.ingest.docx.xml import Element
from chunkwright.ingest.drawingml.colours import BLACK, WHITE, Palette, Rgb, automatic_ink, from_hex, tinted

_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")


class Paint(NamedTuple):
    colour: Rgb | None
    is_filled: bool = True


NO_PAINT = Paint(WHITE, is_filled=False)


class CellColours:
    def __init__(self, styles: Element | None, palette: Palette, adapts_ink: bool):
        """Text of no stated colour is black in Excel. In LibreOffice it `adapts_ink` to its fill."""
        own = [] if styles is None else styles.findall("{*}colors/{*}indexedColors/*")
        indexed = [colour.get("rgb") for colour in own] or COLOR_INDEX
        self._indexed = {str(at): from_hex(text) for at, text in enumerate(indexed[:64])}
        self._themed = {str(at): palette.named(name) for at, name in enumerate(_THEME)}
        self._adapts_ink = adapts_ink

    def stated_ink(self, font: Element | None) -> Rgb | None:
        return None if font is None else self._colour(font.find("{*}color"))

    def ink(self, font: Element | None, paint: Paint) -> Rgb | None:
        if font is not None and font.find("{*}color[@theme]") is not None:
            return self.stated_ink(font)
        return self.stated_ink(font) or (automatic_ink(paint.colour) if self._adapts_ink else BLACK)

    def paint(self, fill: Element) -> Paint:
        pattern = fill.find("{*}patternFill")
        if pattern is None:
            return Paint(None) if len(fill) else NO_PAINT
        kind = pattern.get("patternType", "none")
        if kind == "none":
            return NO_PAINT
        return Paint(self._colour(pattern.find("{*}fgColor")) if kind == "solid" else None)

    def _colour(self, stated: Element | None) -> Rgb | None:
        if stated is None:
            return None
        colour = self._themed.get(stated.get("theme", "")) or self._indexed.get(stated.get("indexed", ""))
        return tinted(colour or from_hex(stated.get("rgb")), float(stated.get("tint", 0)))
