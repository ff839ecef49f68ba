"""The wordings that mark a caption, a unit line or a note under a table, in any format."""

import re

from chunkwright.model.han import HAN_NUMERALS

# "Figure 2. Sales" and 表1 收入, but not a sentence that opens with "Table 3 shows" or 图2是.
CAPTION = re.compile(
    r"(?:(?i:(?:supplementary |appendix )?(?P<table>table|tab\.)"
    r"|fig(?:ure|\.)?|chart|diagram|exhibit|scheme|graph)"
    r" ?(?:[A-Z]{0,2}[-.]?\d+(?:[.\-–]\d+)*[a-zA-Z]?|[IVX]+)(?: ?[.:|–—-](?!\d)|$| [^a-z])"
    rf"|[续附]?(?:(?P<han_table>表)|图表?) ?(?:[A-Z](?:[.-] ?)?)?[\d{HAN_NUMERALS}]+(?:[.\-–—－]\d+)*"
    r"(?:[ .:：、]|$|(?![\d中为是所给显列可和的，])))"
)
# A label that is set apart from its wording.
BARE_LABEL = re.compile(
    r"(?i:table|fig(?:ure|\.)|chart|diagram|exhibit|[图表]) ?[A-Z]?[\dIVX][\d.\-–IVX]*[a-z]?:?"
)
# Where only a table can be near, a label counts whatever follows it.
TABLE_LABEL = re.compile(rf"(?:Table|TABLE|[续附]?表) ?[A-Z]?[\dIVX{HAN_NUMERALS}]")
_LOOSE_LABEL = re.compile(r"(?:Table|TABLE|Exhibit) [A-Z]{0,3}[-.]?\d[\d.\-–]*[a-z]?\b|续 ?表")
LONGEST_CONTEXT_LINE = 120  # characters
_SCALE = r"in (?:[\w$€£.]+ ){0,2}(?:thousand|million|billion)s?\b"
_HAN_UNIT = r"(?:人民币|人民幣)? ?[百千万萬亿億]*(?:[美港欧日]?元|[股吨人%])"
UNIT_LINE = re.compile(
    r"[(（]?(?:金额|数量|货币)?[单單] ?位 ?[:：]"
    rf"|.{{0,60}}(?:[单單]位 ?[:：]|(?:金额|货币)单位均?[为是]) ?{_HAN_UNIT}(?![^。]*[)）]，)"
    r"|[(（]?人民[币幣][百千万萬亿億]*元[)）]?$|[(（][百千万亿]+元[)）]$"
    r"|[(\[]?(?:notes?: )?(?:(?:all|tabular|amounts?|dollars|figures|shares|and|are|expressed|stated|u\.s\."
    rf"|[a-z]{{0,2}}[$€£]|usd|eur|rmb),? )*{_SCALE}|[(\[][^()]*\b{_SCALE}[^()]*[)\]]$"
    r"|[(\[](?:unit|per ?cent|(?:[$€£] ?)?(?:thousands|millions|billions)|%|unaudited)|units? ?:"
    r"|\(?(?:[a-z]{0,3} ?[$€£]|rmb|usd|eur) ?['’]?000s?\)?$",
    re.IGNORECASE,
)
_PREPARER = re.compile(r"(?:编制|填报|编报)单位 ?[:：]|(?:币种|审计类型) ?[:：]")
_HAN_DATE = r"\d{4} ?年(?:度|半年度|第?[一二三四]季度|[\d \-–—－~至]+月(?:[\d ]+日)?)?"
_DATE = (
    r"(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?(?: \d\d?,?)?"
    r"(?:,? (?:and )?\d{4})"
)
_PERIOD = re.compile(
    rf"[(（]?(?:(?:截至|截止)? ?{_HAN_DATE}(?: ?[至\-–—] ?{_HAN_DATE})?(?:止.{{0,6}}(?:年度|期间))?"
    r"|(?:(?:for the )?(?:[\w-]+ ){0,3}(?:years?|months?|weeks|quarters?|periods?) end(?:ed|ing) "
    r"|as (?:of|at) )?"
    rf"{_DATE}(?:,? (?:and )?(?:{_DATE}|\d{{4}}))*"
    r"|for the (?:[\w-]+ ){0,3}(?:years?|months|quarters?|periods?) ended(?: \w+ \d\d?,?)?)[)）]?",
    re.IGNORECASE,
)
SOURCE_LINE = re.compile(
    r"(?:sources?|notes?|photos?(?: by)?|注|资料来源|数据来源|来源) ?[:：]", re.IGNORECASE
)
_TABLE_NOTE = re.compile(
    r"(?i:sources?|notes?|abbreviations?) ?[:.]|(?:资料|数据)?来源 ?[:：]|[附备]?注\d? ?[:：]"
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


def is_unit_line(text: str) -> bool:
    return len(text) < LONGEST_CONTEXT_LINE and UNIT_LINE.match(text) is not None


def is_period_line(text: str) -> bool:
    return len(text) < LONGEST_CONTEXT_LINE and _PERIOD.fullmatch(text) is not None


def is_context_line(text: str) -> bool:
    """Whether a line beside a table gives its unit, its period or who prepared it."""
    if len(text) >= LONGEST_CONTEXT_LINE:
        return False
    text = " ".join(text.split())
    rest = text[period.end() :].lstrip() if (period := _PERIOD.match(text)) else text
    return bool(text) and (not rest or is_unit_line(rest) or _PREPARER.match(rest) is not None)


def introduces_table(text: str) -> bool:
    """Whether a paragraph just above a table is its caption, or a line of its context."""
    return is_table_caption(" ".join(text.split())) or is_context_line(text)


def is_table_note(text: str) -> bool:
    return _TABLE_NOTE.match(text) is not None


def may_be_caption_or_note(text: str) -> bool:
    """A generous test, for excusing a line from being a sentence."""
    return _CAPTION_OR_NOTE.match(text) is not None
