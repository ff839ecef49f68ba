"""What a cell's text is, and a row of them: numbers, dates or labels."""

import re

from chunkwright.ingest.sheets.rows import SheetRow

_AMOUNT = re.compile(r"\W{0,4}\d[\d,.'’\s]*(?:[eE][+-]?\d+)?\W{0,3}[万亿]?元?")
_NO_AMOUNT = re.compile(
    r"[$€£¥￥ ]*[-–—−－/]+ *%?|n/?[am]|n\.[am]\.|nil|不适用|#[A-Z/0]+[!?]?", re.IGNORECASE
)
TOTAL = re.compile(r"(?:grand )?totals?\b|[合总總] ?[计計]", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"tb[acd]|pending|unknown|none|null|nan|\(blank\)|[待未]定|待确认|暂?无|未知", re.IGNORECASE
)
_YEAR = re.compile(r"(?:19|20)\d\d")
DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}")
NOTE = re.compile(r"(?:备?注|说明|(?:资料|数据)?来源|notes?|sources?)\s*\d*[:：]|\*", re.IGNORECASE)


def is_labels(row: SheetRow) -> bool:
    texts = row.texts
    return not any(map(is_number, texts)) and not (texts[1:] and all(map(is_figure, texts[1:])))


def is_name(text: str) -> bool:
    """It could head a column."""
    return not (is_figure(text) or DATE.match(text) or _UNKNOWN.fullmatch(text))


def is_figure(text: str) -> bool:
    """An amount, or the dash that stands for none."""
    return is_number(text) or bool(_NO_AMOUNT.fullmatch(text))


def is_value(text: str) -> bool:
    return is_number(text) or bool(DATE.match(text))


def is_number(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)
