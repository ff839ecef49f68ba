"""Cells that a conditional format makes invisible, where its condition needs no formula worked out."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

from chunkwright.ingest.colors import BLACK, WHITE, is_invisible
from chunkwright.ingest.office.package import Element, numeric
from chunkwright.ingest.sheets.colors import CellColors
from chunkwright.ingest.sheets.values import InvisibleText, Values
from chunkwright.ingest.sheets.worksheet import Area, Worksheet, numbered_cells, streamed

_CONSTANT = re.compile(r'-?\d+(?:\.\d+)?|"[^"]*"')
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
    "between": lambda value, *ends: min(ends) <= value <= max(ends),
    "notBetween": lambda value, *ends: not min(ends) <= value <= max(ends),
}


class _Rule(NamedTuple):
    element: Element
    areas: list[Area]
    format: Element


def hide_by_condition(
    sheet: Worksheet,
    archive: ZipFile,
    member: str,
    styles: Element | None,
    values: Values,
    colors: CellColors,
) -> None:
    """Only where the rule is the one that holds: another may paint the cell so that it shows."""
    rules = list(_rules(sheet, styles))
    if not any(_may_hide(rule.format, colors) for rule in rules):
        return
    number = 0
    for row in (own for own in streamed(archive, member, "row") if "rawing" not in own.tag):
        number = int(row.get("r") or number + 1)
        for column, cell in numbered_cells(row):
            own = [rule for rule in rules if any(area.holds(number, column) for area in rule.areas)]
            if not own or not (text := values.of(cell).text):
                continue
            stored = cell.findtext("{*}v") if cell.get("t", "n") == "n" else None
            value = (False, float(stored)) if stored else (True, text.casefold())
            match [(rule, holds) for rule in own if (holds := _holds(rule.element, value)) is not False]:
                case [(rule, True)] if _hides(rule.format, cell, values, colors):
                    sheet.invisible_text[number, column] = InvisibleText(
                        "", text, _is_filled(rule.format, cell, values), by_rule=True
                    )


def _rules(sheet: Worksheet, styles: Element | None) -> Iterator[_Rule]:
    formats = dict(enumerate(() if styles is None else styles.iterfind("{*}dxfs/*")))
    for setting in sheet.settings:
        places = (setting.get("sqref") or setting.findtext("{*}sqref") or "").split()
        areas = list(filter(None, map(Area.of, places)))
        for rule in setting.iterfind("{*}cfRule"):
            yield _Rule(rule, areas, formats.get(int(numeric(rule.get("dxfId"), -1)), rule))


def _holds(rule: Element, value: tuple[bool, float | str]) -> bool | None:
    """None where it cannot be told. A value says first whether it is text, which sorts after numbers."""
    formulas = [own.text or "" for own in rule.iterfind("{*}formula")]
    kind, name = rule.get("type"), rule.get("operator", "")
    if kind == "notContainsBlanks" or (kind == "expression" and formulas in (["TRUE"], ["TRUE()"], ["1"])):
        return True
    if kind == "containsText":
        return rule.get("text", "").casefold() in str(value[1])
    is_complete = len(formulas) == 1 + name.endswith("etween") and all(map(_CONSTANT.fullmatch, formulas))
    if kind != "cellIs" or name not in _COMPARISONS or not is_complete:
        return None
    ends = ((True, own[1:-1].casefold()) if own[0] == '"' else (False, float(own)) for own in formulas)
    return bool(_COMPARISONS[name](value, *ends))


def _is_blank_format(own: Element) -> bool:
    return any(found.get("formatCode") == ";;;" for found in own.iterfind("{*}numFmt"))


def _may_hide(own: Element, colors: CellColors) -> bool:
    """Black or white by itself, or letters of the colour of their own fill."""
    ink, fill = colors.stated_ink(own.find("{*}font")), colors.conditional_fill(own)
    return _is_blank_format(own) or is_invisible(ink or BLACK, fill or WHITE)


def _is_filled(own: Element, cell: Element, values: Values) -> bool:
    """Or else a table's style may show white letters."""
    return _is_blank_format(own) or own.find("{*}fill") is not None or values.style_of(cell).fill.is_filled


def _hides(own: Element, cell: Element, values: Values, colors: CellColors) -> bool:
    style = values.style_of(cell)
    fill = style.fill.color if own.find("{*}fill") is None else colors.conditional_fill(own)
    return _is_blank_format(own) or is_invisible(colors.stated_ink(own.find("{*}font")) or style.ink, fill)
