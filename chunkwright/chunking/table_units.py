"""A table that states no unit takes that of the table it continues, or of its page's running header."""

import re
from collections import Counter
from collections.abc import Sequence

from chunkwright.chunking.table_captions import (
    CONTINUES,
    UNIT,
    copied_lead_in,
    full_caption,
    with_lead_in,
    without_struck,
)
from chunkwright.model.blocks import Block, Box, SetAside, Table
from chunkwright.model.captions import is_unit_line
from chunkwright.model.table_headers import is_amount
from chunkwright.outline.wording import CONTINUED

_NUMBERED_SEQUEL = re.compile(r"[续續] ?表")
_MEASURE = re.compile(r"[元吨]|[万千亿(（：:]股|thousand|million|billion|000s?\b", re.IGNORECASE)


def inherit_units(blocks: Sequence[Block], set_aside: Sequence[SetAside]) -> list[Block]:
    running = _running_units(blocks, set_aside)
    result, previous = list(blocks), ""
    for position, block in enumerate(blocks):
        if block.kind == "heading" and not _continues(block.text):
            previous = ""
        if not block.table:
            continue
        caption = full_caption(block)
        if not (unit := _unit(caption)):
            unit = previous if _continues(caption) else ""
            if not unit and block.pages and block.pages[0] in running and _has_amounts(block.table):
                unit = running[block.pages[0]]
            if unit and _lacks_unit(block.table, caption):
                result[position] = with_lead_in(block, f"{copied_lead_in(block)}\n{unit}".strip())
        previous = unit
    return result


def _lacks_unit(table: Table, caption: str) -> bool:
    header = (cell.text for cell in table.cells if cell.row < table.header_rows)
    return not any(map(_MEASURE.search, (caption, *header)))


def _has_amounts(table: Table) -> bool:
    return any(is_amount(cell.text) for cell in table.cells)


def _continues(caption: str) -> bool:
    lines = caption.splitlines()
    return any(
        CONTINUES.fullmatch(each) or CONTINUED.search(each) or _NUMBERED_SEQUEL.match(each) for each in lines
    )


def _unit(text: str) -> str:
    lines = without_struck(text).splitlines()
    return next(filter(is_unit_line, lines), "") or " ".join(
        unit for line in lines for unit in UNIT.findall(line)
    )


def _running_units(blocks: Sequence[Block], set_aside: Sequence[SetAside]) -> dict[int, str]:
    """By page. A header that is only a unit line has gone into the caption of its page's first table."""
    headers = [
        (aside.box, _unit(aside.text)) for aside in set_aside if aside.reason == "header" and aside.box
    ]
    highest: dict[int, tuple[Box, Block]] = {}
    for block in blocks:
        for box in block.boxes:
            if box.page not in highest or box.top < highest[box.page][0].top:
                highest[box.page] = box, block
    lifted = [
        (box, _unit(block.text))
        for box, block in highest.values()
        if block.table and box.page == block.pages[0]
    ]
    places = Counter((unit, round(box.x0), round(box.top)) for box, unit in headers + lifted)
    recurring = [
        (box, unit)
        for box, unit in lifted
        if places[unit, round(box.x0), round(box.top)] * 2 > len(highest) > 1
    ]
    return {box.page: unit for box, unit in headers + recurring if _MEASURE.search(unit)}
