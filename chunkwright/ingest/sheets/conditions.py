"""Cells that a conditional format makes invisible."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zipfile import ZipFile

from chunkwright.ingest.colors import BLACK, WHITE, is_invisible
from chunkwright.ingest.office.covers import named
from chunkwright.ingest.office.package import Element, is_on, numeric
from chunkwright.ingest.sheets.colors import CellColors
from chunkwright.ingest.sheets.formulas import CellError, CellValue, Formulas
from chunkwright.ingest.sheets.values import CellStyle, InvisibleText, Values
from chunkwright.ingest.sheets.worksheet import Area, Worksheet, cell_name, numbered_cells, streamed
from chunkwright.model.blocks import UnreadPage

# Of the cell, the rule's own formulas, and its range.
_FORMULAS = {
    "equal": "{0}=({1})", "notEqual": "{0}<>({1})", "lessThan": "{0}<({1})", "lessThanOrEqual": "{0}<=({1})",
    "greaterThan": "{0}>({1})", "greaterThanOrEqual": "{0}>=({1})",
    "between": "OR(AND({0}>=({1}),{0}<=({2})),AND({0}<=({1}),{0}>=({2})))",
    "notBetween": "OR(AND({0}<({1}),{0}<({2})),AND({0}>({1}),{0}>({2})))",
    "duplicateValues": "COUNTIF({3},{0})>1", "uniqueValues": "COUNTIF({3},{0})=1",
    "colorScale": "ISNUMBER({0})",
}  # fmt: skip
# A template's test for nothing to show, made for each row, as against a switch in one fixed cell.
_BLANKING = re.compile(r'^IS(?:ERR|ERROR|NA|BLANK)\(|(?<![<>])=(?:0|"")$')
_MOVING_REFERENCE = re.compile(r"(?<![\w.])[A-Z]{1,3}\d+(?![\w(!'])")


class _Rule(NamedTuple):
    element: Element
    areas: list[Area]
    format: Element
    formula: str


def hide_by_condition(
    sheet: Worksheet,
    archive: ZipFile,
    member: str,
    styles: Element | None,
    values: Values,
    colors: CellColors,
) -> None:
    """A cell that only may be invisible goes too, and makes the file partial."""
    rules = sorted(_rules(sheet, styles), key=lambda rule: numeric(rule.element.get("priority")))
    if not rules or not (sheet.invisible_text or any(_may_hide(own.format, styles, colors) for own in rules)):
        return
    cells, ruled, number, doubted = dict[tuple[int, int], CellValue](), [], 0, []
    for row in (own for own in streamed(archive, member, "row") if "rawing" not in own.tag):
        number = int(row.get("r") or number + 1)
        for column, cell in numbered_cells(row):
            if len(cell):
                cells[number, column] = _stored(cell, text := values.of(cell).text)
                if text and (own := [r for r in rules if any(a.holds(number, column) for a in r.areas)]):
                    ruled.append(((number, column), text, values.style_of(cell), own))
    formulas = Formulas(cells)
    for place, text, style, own in ruled:
        verdicts = [(rule, _holds(rule, formulas, place, cells[place])) for rule in own]
        sure = [rule for rule, holds in verdicts if holds]
        cases = [sure] + [
            [rule for rule, holds in verdicts if holds or rule is unsure]
            for unsure, verdict in verdicts
            if verdict is None
        ]
        outcomes = [_hides(case, style, colors) for case in cases]
        if not sure and len(cases) == 1 and place in sheet.invisible_text:  # no rule repaints it
            sheet.invisible_text[place] = sheet.invisible_text[place]._replace(by_rule=True)
        elif any(outcomes) and (sure or not style.invisible):
            is_filled = style.fill.is_filled or any(
                _is_filled(rule.format) for rule in cases[outcomes.index(True)]
            )
            sheet.invisible_text[place] = InvisibleText("", text, is_filled, by_rule=True)
            doubted += [] if all(outcomes) or sheet.hides(*place) else [cell_name(*place)]
    if doubted:
        cause = f"{sheet.place} has cells that a conditional format may blank, which are left out"
        advice = "its rule cannot be worked out, so remove it, or export the file as PDF"
        sheet.unread.append(UnreadPage(0, f"{cause} ({named(doubted)}): {advice}"))


def _stored(cell: Element, text: str) -> CellValue:
    kind, stored = cell.get("t", "n"), cell.findtext("{*}v")
    if kind == "n":
        return float(stored) if stored else None
    return CellError(text) if kind == "e" else is_on(stored) if kind == "b" else text


def _rules(sheet: Worksheet, styles: Element | None) -> Iterator[_Rule]:
    formats = dict(enumerate(() if styles is None else styles.iterfind("{*}dxfs/*")))
    for setting in sheet.settings:
        places = setting.get("sqref") or setting.findtext("{*}sqref") or ""
        areas = list(filter(None, map(Area.of, places.split())))
        for rule in setting.iterfind("{*}cfRule") if areas else ():
            first, second, *_ = *(own.text or "" for own in rule.iterchildren("{*}formula", "{*}f")), "", ""
            kind = rule.get("operator" if rule.get("type") == "cellIs" else "type", "")
            fixed = re.sub(r"([A-Z]+)(\d+)", r"$\1$\2", places)
            formula = _FORMULAS.get(kind, "{1}").format(cell_name(*_origin(areas)), first, second, fixed)
            own = formats.get(int(numeric(rule.get("dxfId"), -1)), next(rule.iterfind("{*}dxf"), rule))
            if own is not rule or kind == "colorScale":
                yield _Rule(rule, areas, own, formula)


def _origin(areas: Sequence[Area]) -> tuple[int, int]:
    return min(own.top for own in areas), min(own.left for own in areas)


def _holds(rule: _Rule, formulas: Formulas, place: tuple[int, int], value: CellValue) -> bool | None:
    holds = formulas.holds(rule.formula, _origin(rule.areas), place)
    is_expression = rule.element.get("type") == "expression"
    if (
        holds is None
        and is_expression
        and _BLANKING.search(rule.formula)
        and _MOVING_REFERENCE.search(rule.formula)
    ):
        return value == 0 or isinstance(value, CellError)
    return holds


def _is_blank_format(own: Element) -> bool:
    return any(not found.get("formatCode", "0").strip(';" ') for found in own.iterfind("{*}numFmt"))


def _is_filled(own: Element) -> bool:
    """Or else a table's style may show white letters."""
    return _is_blank_format(own) or own.find("{*}fill") is not None


def _may_hide(own: Element, styles: Element | None, colors: CellColors) -> bool:
    """By itself, or on one of the workbook's fills."""
    ink, fill = colors.stated_ink(own.find("{*}font")), colors.conditional_fill(own)
    fills = () if styles is None or fill or not ink else styles.iterfind("{*}fills/*")
    grounds = [fill or WHITE, *(colors.fill(found).color for found in fills)]
    return _is_blank_format(own) or any(is_invisible(ink or BLACK, ground) for ground in grounds)


def _hides(rules: Sequence[_Rule], style: CellStyle, colors: CellColors) -> bool:
    """Of the rules that hold, the first to state a property decides it."""
    last = next((at for at, own in enumerate(rules) if is_on(own.element.get("stopIfTrue"))), len(rules))
    formats = [own.format for own in rules[: last + 1]]
    inks = filter(None, (colors.stated_ink(own.find("{*}font")) for own in formats))
    filled = (own for own in formats if own.find("{*}fill") is not None or own.get("type") == "colorScale")
    fill = next(map(colors.conditional_fill, filled), style.fill.color)
    return any(map(_is_blank_format, formats)) or is_invisible(next(inks, style.ink), fill)
