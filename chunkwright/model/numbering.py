"""The labels that number headings and articles, told apart from references to them."""

import re
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from chunkwright.model.han import HAN_RANGE


class Rank(IntEnum):
    """A smaller rank encloses a greater one."""

    PART = 1  # 第一编, 第一部分, Part I
    SUBPART = 2  # 第一分编
    CHAPTER = 3  # 第一章, Chapter 1
    SECTION = 4  # 第一节, Section 1
    ARTICLE = 5  # 第一条, Article 1
    HAN_ITEM = 6  # 一、
    HAN_SUBITEM = 7  # （一）
    DECIMAL = 8  # 1. Each further number adds one, so 1.2.3 has rank 10.


class Label(NamedTuple):
    text: str  # such as "第五条" or "1.2"
    rank: int
    rest: str  # of the line, after the label and its separator


_HAN_NUMBER = "[〇零一二三四五六七八九十百千两]+"
_NUMBER = f"(?:{_HAN_NUMBER}|[0-9０-９]+)"
_HAN_WORTH = dict(zip("一二三四五六七八九十百千", (*range(1, 11), 100, 1000), strict=True)) | {"": 1}
_ROMAN_WORTH = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_DIVISION_RANKS = {
    **dict.fromkeys(("编", "編", "篇", "部分", "part"), Rank.PART),
    **dict.fromkeys(("分编", "分編"), Rank.SUBPART),
    **dict.fromkeys(("章", "chapter"), Rank.CHAPTER),
    **dict.fromkeys(("节", "節", "section"), Rank.SECTION),
    **dict.fromkeys(("条", "條", "article"), Rank.ARTICLE),
}

_CHINESE = re.compile(rf"(第\s*{_NUMBER}\s*(分[编編]|部分|[编編篇章节節条條])(?:之{_HAN_NUMBER})?)([\s：:]*)")
_REFERS = re.compile(rf"[规約约規]定的|的|第{_NUMBER}[章节節条條款项項]|[，。；）》”,;)]|、\s*第")
# PDF text often loses the gap after a label, so without one the next word has to decide.
_REFERS_WITHOUT_GAP = re.compile(
    r"[规約约規]定|所[称列述指规约定载涉]|[和与至到]第|或|以?及|之|等|中[的所规约关有“，]|另有|除外"
    r"|修改为|改为|[（(].{1,3}[）)]项|[是也则还]|主要[介讨分研]|介绍了"
)
_ENGLISH = re.compile(
    r"((?i:(part|chapter|section|article))\s+"
    r"(\d+(?:\.\d+)*[A-Za-z]?|[IVXLC]+|[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten)))"
    r"(?:\.?$|\s*[:–—]\s*(?!\d)|\.?\s+(?:-\s+)?)"
)
_HAN_ITEMS = (
    (re.compile(rf"({_HAN_NUMBER}[、．.])(?!{_HAN_NUMBER}(?:、|[审级类期月年]))\s*"), Rank.HAN_ITEM),
    (re.compile(rf"([（(]{_HAN_NUMBER}[）)])(?!项|[、，]\s*[（(])、?\s*"), Rank.HAN_SUBITEM),
)
_DECIMAL = re.compile(rf"([1-9]\d?(?:[.．]\d{{1,2}})*)(?!\d)(?:[.．、]\s*|\s+|(?=[{HAN_RANGE}]))")
_UNIT = re.compile("[万亿元倍个岁吨米天次名件条项月]|年(?!度)|日[起至内前]|小时|分钟|公[里斤顷]|美元")


def heading_label(line: str) -> Label | None:
    """The label that `line` opens with. Lists use labels too: size and place decide what is a heading."""
    line = line.lstrip()
    return _chinese_division(line) or _english_division(line) or _han_item(line) or _decimal(line)


def article_label(line: str) -> Label | None:
    label = heading_label(line)
    return label if label and label.rank == Rank.ARTICLE else None


def is_within(clause: Label, outer: Label) -> bool:
    """As 3.2 is within `3`, `Article III` or `第三条`, and 3.2.1 within 3.2."""
    return clause.rank > Rank.DECIMAL and label_numbers(clause)[:-1] == label_numbers(outer)


def label_numbers(label: Label) -> list[int]:
    if digits := re.findall(r"\d+", label.text):
        return list(map(int, digits))
    han = re.search(_HAN_NUMBER, label.text)
    return [han_number(han[0]) if han else roman_number(label.text.rpartition(" ")[2])]


def han_number(numerals: str) -> int:
    terms = re.findall("([一二三四五六七八九]?)([十百千]?)", numerals)
    return sum(_HAN_WORTH[digit] * _HAN_WORTH[unit] for digit, unit in terms if digit or unit)


def roman_number(numerals: str) -> int:
    """Zero for other letters."""
    worths = [_ROMAN_WORTH.get(letter, 0) for letter in numerals]
    return sum(-worth if worth < after else worth for worth, after in pairwise([*worths, 0]))


def _chinese_division(line: str) -> Label | None:
    if not (match := _CHINESE.match(line)):
        return None
    label, division, gap = match.groups()
    rest = line[match.end() :]
    if _REFERS.match(rest) or (not gap and _REFERS_WITHOUT_GAP.match(rest)):
        return None
    return Label("".join(label.split()), _DIVISION_RANKS[division], rest.lstrip("、 "))


def _english_division(line: str) -> Label | None:
    if not (match := _ENGLISH.match(line)) or line[0].islower():
        return None
    label, division, number = match.groups()
    rest = line[match.end() :]
    if rest[:1].islower() or re.match(r"\(\w{1,3}\)(?:,|\s+[a-z])", rest):
        return None
    rank: int = _DIVISION_RANKS[division.lower()]
    if rank == Rank.SECTION and "." in number:
        rank = Rank.DECIMAL + number.count(".")  # contracts put "Section 1.2" under "Article 1"
    return Label(" ".join(label.split()), rank, rest)


def _han_item(line: str) -> Label | None:
    for pattern, rank in _HAN_ITEMS:
        if match := pattern.match(line):
            return Label(match[1], rank, line[match.end() :])
    return None


def _decimal(line: str) -> Label | None:
    if not (match := _DECIMAL.match(line)):
        return None
    number, rest = match[1], line[match.end() :]
    dots = number.count(".") + number.count("．")
    has_stop = bool(match[0][len(number) :].strip())
    starts_with_word = (rest[:1].isalpha() and not rest[0].islower()) or rest.startswith(("“", '"', "《"))
    is_quantity = not has_stop and dots < 2 and (match[0].isdigit() or _UNIT.match(rest))
    return Label(number, Rank.DECIMAL + dots, rest) if starts_with_word and not is_quantity else None
