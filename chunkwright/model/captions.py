"""The wordings that mark a caption, a unit line or a note under a table, in any format."""

import re

from chunkwright.model.han import HAN_NUMERALS

# "Figure 2. Sales" and 表1 收入, but not a sentence that opens with "Table 3 shows" or 图2是.
CAPTION = re.compile(
    r"(?:(?i:(?:supplementary |appendix )?(?P<table>table|tab\.)"
    r"|fig(?:ure|\.)?|chart|diagram|exhibit|scheme|graph)"
    r" ?(?:[A-Z]{0,2}[-.]?\d+(?:[.\-–]\d+)*[a-zA-Z]?|[IVX]+)(?: ?[.:|–—-](?!\d)|$| [^a-z])"
    rf"|[续附]?(?:(?P<han_table>表)|图表?) ?[A-Z]?[\d{HAN_NUMERALS}]+(?:[.\-–—－]\d+)*"
    r"(?:[ .:：、]|$|(?![\d中为是所给显列可和的，])))"
)
# A label that is set apart from its wording.
BARE_LABEL = re.compile(
    r"(?i:table|fig(?:ure|\.)|chart|diagram|exhibit|[图表]) ?[A-Z]?[\dIVX][\d.\-–IVX]*[a-z]?:?"
)
# Where only a table can be near, a label counts whatever follows it.
TABLE_LABEL = re.compile(rf"(?:Table|TABLE|[续附]?表) ?[A-Z]?[\dIVX{HAN_NUMERALS}]")
_LOOSE_LABEL = re.compile(r"(?:Table|TABLE|Exhibit) [A-Z]{0,3}[-.]?\d[\d.\-–]*[a-z]?\b|续 ?表")
UNIT_LINE = re.compile(
    r"[(（]?(?:金额|数量)?[单單]位 ?[:：]|.{0,40}[单單]位[:：] ?(?:人民币)?[百千万亿]*[元股吨人%]"
    r"|[(\[]?(?:(?:amounts?|dollars|figures|expressed|\$) )?in (?:[\w$€£]+ )?(?:thousand|million|billion)s?\b"
    r"|[(\[](?:unit|per ?cent|thousands|millions|%|unaudited)|units? ?:",
    re.IGNORECASE,
)
SOURCE_LINE = re.compile(
    r"(?:sources?|notes?|photos?(?: by)?|注|资料来源|数据来源|来源) ?[:：]", re.IGNORECASE
)
_TABLE_NOTE = re.compile(
    r"(?i:sources?|notes?|abbreviations?|exhibit reads) ?[:.]|(?:资料|数据)?来源 ?[:：]|[附备]?注\d? ?[:：]"
)
_CAPTION_OR_NOTE = re.compile(
    r"(?i:fig(?:ure)?|table|chart|exhibit|scheme|algorithm)\.?\s*[A-Z]?\d|(?i:sources?|notes?|key ?words)\b"
    rf"|[附续]?[图表圖]表?\s*[\d{HAN_NUMERALS}]|(?:资料|数据)?来源|关键词|注[：:\d]"
)


def is_caption(text: str) -> bool:
    return bool(CAPTION.match(text) or _LOOSE_LABEL.match(text))


def is_table_caption(text: str) -> bool:
    label = CAPTION.match(text)
    return bool(label and (label["table"] or label["han_table"]))


def introduces_table(text: str) -> bool:
    """Whether a paragraph just above a table is its caption or its unit line."""
    text = " ".join(text.split())
    return is_table_caption(text) or UNIT_LINE.match(text) is not None


def is_table_note(text: str) -> bool:
    return _TABLE_NOTE.match(text) is not None


def may_be_caption_or_note(text: str) -> bool:
    """A generous test, for excusing a line from being a sentence."""
    return _CAPTION_OR_NOTE.match(text) is not None
