"""What a workbook's cells show: shared strings, styles and cached results put together."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import WINDOWS_EPOCH, from_ISO8601

from chunkwright.ingest.colors import Rgb, is_invisible
from chunkwright.ingest.notation import RISES
from chunkwright.ingest.office.number_formats import has_own_color, shown_number, shown_text
from chunkwright.ingest.office.package import Element, is_on, local_name, numeric
from chunkwright.ingest.office.text import marked
from chunkwright.ingest.sheets.colors import NO_FILL, CellColors, CellFill
from chunkwright.model.table_indents import EM, leading_indent

_YEAR_MONTH, _MONTH_DAY = 'yyyy"年"m"月"', 'm"月"d"日"'
# Files name these by number alone. 14 and 22 follow the reader's locale, so they get the unambiguous order.
_FORMATS = {
    **BUILTIN_FORMATS,
    **{number: BUILTIN_FORMATS[number].replace('"$"', "") for number in (5, 6, 7, 8, 42)},
    44: r"#,##0.00;\(#,##0.00\);\-",
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd h:mm",
    47: "mm:ss.0",
    **dict.fromkeys((27, 36, 50, 52, 57), _YEAR_MONTH),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), _MONTH_DAY),
    30: "m-d-yy",
    31: 'yyyy"年"m"月"d"日"',
    32: 'h"时"mm"分"',
    33: 'h"时"mm"分"ss"秒"',
    **dict.fromkeys((34, 55), '上午/下午h"时"mm"分"'),
    **dict.fromkeys((35, 56), '上午/下午h"时"mm"分"ss"秒"'),
    **{thai: BUILTIN_FORMATS[thai - 58] for thai in (59, 60, 61, 62, 67, 68)},
    **{thai: BUILTIN_FORMATS[own] for thai, own in {69: 12, 70: 13, 73: 16, 75: 20, 76: 21, 78: 45}.items()},
    71: "d/m/bbbb", 72: "d-mmm-bb", 74: "mmm-bb", 77: "d/m/bbbb h:mm", 79: "[h]:mm:ss", 80: "mm:ss.0",
    81: "d/m/bb",
}  # fmt: skip
# The Chinese numbers stand for other formats in Japan, Korea and Taiwan, which a font's character set tells.
_ERA_SHORT, _ERA_LONG = (27, 36, 50, 57), (28, 29, 51, 54, 58)
_LOCAL_FORMATS: dict[str | None, dict[int, str]] = {
    "134": {},
    "128": {
        **dict.fromkeys(_ERA_SHORT, "[$-411]ge.m.d"),
        **dict.fromkeys(_ERA_LONG, '[$-411]ggge"年"' + _MONTH_DAY),
        **dict.fromkeys((34, 55), _YEAR_MONTH),
        **dict.fromkeys((35, 56), _MONTH_DAY),
    },
    "129": dict.fromkeys((*_ERA_SHORT, 34, 35, 52, 55, 56), "yyyy-mm-dd"),
    "136": {
        **dict.fromkeys(_ERA_SHORT, "[$-404]e/m/d"),
        **dict.fromkeys(_ERA_LONG, '[$-404]e"年"' + _MONTH_DAY),
        52: _FORMATS[34],
        53: _FORMATS[35],
    },
}
_ESCAPE = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
_VALUES_REMEMBERED = 50_000  # a long sheet repeats its dates, names and rates


class CellStyle(NamedTuple):
    code: str = "General"
    bold: bool = False
    struck: bool = False
    ink: Rgb | None = None
    fill: CellFill = NO_FILL
    invisible: bool = False
    look: int = 0  # as `SheetRow.look`
    indent: int = 0


class RichText(NamedTuple):
    """Text whose parts have fonts of their own. A `struck` of None follows the cell's font."""

    parts: tuple[tuple[str, bool | None, int, Rgb | None], ...]  # text, struck, rise, ink


class InvisibleText(NamedTuple):
    """A cell with text of its background's colour."""

    seen: str
    unseen: str
    is_filled: bool
    by_rule: bool = False  # of a conditional format


class Value(NamedTuple):
    text: str
    bold: bool = False
    concealed: bool = False  # by a format that shows nothing
    uncalculated: bool = False
    invisible_text: InvisibleText | None = None
    look: int = 0
    indent: int = 0  # of text, as `with_depths` takes it


class Values:
    def __init__(
        self, workbook: Element, styles: Element | None, strings: Iterable[Element], colors: CellColors
    ):
        self._date1904 = _has(workbook, "workbookPr", "date1904")
        # Programs that cannot calculate store 0 for every formula, and ask for this.
        self._zeros_are_false = _has(workbook, "calcPr", "fullCalcOnLoad")
        self._styles = [] if styles is None else _styles(styles, colors)
        self._colors = colors
        self._strings = [_string(item, colors) for item in strings]
        self._recent: dict[tuple[str | None, ...], Value] = {}

    def of(self, cell: Element) -> Value:
        if len(cell) != 1 or not (only := cell[0]).tag.endswith("}v"):
            return self._read(cell)
        written = cell.get("t"), cell.get("s"), only.text
        if (value := self._recent.get(written)) is None:
            if len(self._recent) == _VALUES_REMEMBERED:
                self._recent.clear()
            value = self._recent[written] = self._read(cell)
        return value

    def style_of(self, cell: Element) -> CellStyle:
        index = int(cell.get("s") or 0)
        return self._styles[index] if index < len(self._styles) else CellStyle()

    def _read(self, cell: Element) -> Value:
        parts = {local_name(child): child for child in cell}
        kind, style = cell.get("t", "n"), self.style_of(cell)
        stored = (parts["v"].text or "") if "v" in parts else ""
        if "f" in parts and "is" not in parts:
            missing = not stored and (kind != "str" or "v" not in parts)
            if missing or (stored == "0" and self._zeros_are_false):
                formula = f"={parts['f'].text or '…'}"
                return _value(formula, formula, style)._replace(bold=False, uncalculated=True)
        if "is" in parts or (kind == "s" and stored):
            string = _string(parts["is"], self._colors) if "is" in parts else self._strings[int(stored)]
            if isinstance(string, RichText):
                return _rich_value(string, style)
            stored, kind = string, "str"
        indent = style.indent + leading_indent(stored) if kind == "str" else 0
        if not (stored := stored.strip()):
            return Value("")
        text = self._shown(stored, kind, style.code)
        if style.invisible and kind == "n" and has_own_color(float(stored), style.code):
            style = style._replace(invisible=False)
        return _value(stored, marked([(text, True, False)]) if style.struck else text, style, indent)

    def _shown(self, stored: str, kind: str, code: str) -> str:
        if kind == "b":
            return "TRUE" if is_on(stored) else "FALSE"
        if kind == "d" and isinstance(moment := from_ISO8601(stored), datetime) and code != "General":
            return shown_number((moment - WINDOWS_EPOCH) / timedelta(days=1), code)
        if kind == "n":
            return shown_number(float(stored), code, self._date1904)
        return shown_text(stored, code) if kind == "str" else stored


def _value(stored: str, shown: str, style: CellStyle, indent: int = 0) -> Value:
    invisible_text = InvisibleText("", shown, style.fill.is_filled) if style.invisible else None
    return Value(shown or stored, style.bold, not shown, False, invisible_text, style.look, indent)


def _rich_value(string: RichText, style: CellStyle) -> Value:
    whole, seen, unseen = [], [], []
    for text, struck, rise, ink in string.parts:
        whole.append(run := (text, style.struck if struck is None else struck, rise))
        if text.strip() and is_invisible(ink or style.ink, style.fill.color):
            unseen.append(text)
            run = (" " * (text != text.strip()), False, False)
        seen.append(run)
    value = _value(plain := marked(whole).strip(), shown_text(plain, style.code), style, style.indent)
    invisible_text = InvisibleText(marked(seen).strip(), "".join(unseen).strip(), style.fill.is_filled)
    return value._replace(invisible_text=invisible_text if unseen else None)


def _string(item: Element, colors: CellColors) -> str | RichText:
    """Without the phonetic guides, which stand in elements of their own."""
    if len(item) == 1 and item[0].tag.endswith("}t"):  # as nearly all are, and a search by name is slow
        return _unescaped(item[0].text or "")
    plain = _unescaped(item.findtext("{*}t") or "")
    parts = []
    for run in item.iterfind("{*}r"):
        font = run.find("{*}rPr")
        rise = sum(RISES.get(own.get("val", ""), 0) for own in run.iterfind("{*}rPr/{*}vertAlign"))
        struck = None if font is None else _is_set(font, "strike")
        parts.append((_unescaped(run.findtext("{*}t") or ""), struck, rise, colors.stated_ink(font)))
    return RichText(((plain, None, False, None), *parts)) if parts else plain


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")


def _styles(root: Element, colors: CellColors) -> list[CellStyle]:
    stated = root.iterfind("{*}numFmts/{*}numFmt")
    charsets = (own.get("val") for own in root.iterfind("{*}fonts/*/{*}charset"))
    local = next((_LOCAL_FORMATS[own] for own in charsets if own in _LOCAL_FORMATS), {})
    codes = _FORMATS | local | {int(own.get("numFmtId", 0)): own.get("formatCode", "") for own in stated}
    fonts = {
        index: (_is_set(font, "b"), _is_set(font, "strike"), font)
        for index, font in enumerate(root.iterfind("{*}fonts/*"))
    }
    fills = dict(enumerate(map(colors.fill, root.iterfind("{*}fills/*"))))
    rules = dict(enumerate(own.find("{*}bottom[@style]") for own in root.iterfind("{*}borders/*")))
    styles, looks = [], {(NO_FILL, ""): 0}
    for xf in root.iterfind("{*}cellXfs/*"):
        bold, struck, font = fonts.get(int(xf.get("fontId", 0)), (False, False, None))
        fill = fills.get(int(xf.get("fillId", 0)), NO_FILL)
        code, ink = codes.get(int(xf.get("numFmtId", 0)), "General"), colors.ink(font, fill)
        rule = rules.get(int(xf.get("borderId", 0)))
        look = looks.setdefault((fill, "" if rule is None else rule.get("style", "")), len(looks))
        from_left = (own for own in xf.iterfind("{*}alignment") if own.get("horizontal") != "right")
        indent = round(EM * sum(numeric(own.get("indent")) for own in from_left))
        styles.append(CellStyle(code, bold, struck, ink, fill, is_invisible(ink, fill.color), look, indent))
    return styles


def _is_set(font: Element, name: str) -> bool:
    return any(is_on(found.get("val", "1")) for found in font.iterfind("{*}" + name))


def _has(workbook: Element, name: str, setting: str) -> bool:
    return any(is_on(found.get(setting)) for found in workbook.iterfind("{*}" + name))
