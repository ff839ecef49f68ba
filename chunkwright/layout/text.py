"""Putting words and lines together as text, in Chinese and English."""

import re
from collections.abc import Iterable

_UNSPACED = "\u2e80-\u303f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003134f"
HAN = re.compile(f"[{_UNSPACED}]")
# Stands for a hyphen at a line's end until the whole document can say whether it is part of the word.
LINE_END_HYPHEN = "\u00ad"

BULLETS = "•●○◦▪■□◆♦♣◇❖➢➤►▶▸✓✔☐☑☒◉❑❒‣⁃∙·*"
_NUMBER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})"
_HAN_NUMBER = "[一二三四五六七八九十]{1,3}"
BULLET = re.compile(rf"[{BULLETS[:-2]}]|[-–—*·o](?=\s|$)")
ENUMERATOR = re.compile(
    rf"(?![A-Z]\. [a-z])(?:\(?{_NUMBER}\)|{_NUMBER}\.|\[\d{{1,3}}\])(?=\s|$|[{_UNSPACED}])"
    rf"|[（(](?:{_HAN_NUMBER}|\d{{1,3}})[）)]|(?:{_HAN_NUMBER}|\d{{1,3}})[、．](?!\d)|[①-⒛]"
)
CAPTION = re.compile(
    r"(?:(?i:(?:supplementary |appendix )?(?P<table>table|tab\.)"
    r"|fig(?:ure|\.)?|chart|diagram|exhibit|scheme|graph)"
    r" ?(?:[A-Z]{0,2}[-.]?\d+(?:[.\-–]\d+)*[a-zA-Z]?|[IVX]+)(?: ?[.:|–—-](?!\d)|$| [^a-z])"
    r"|[续附]?(?:(?P<han_table>表)|图表?) ?[A-Z]?[\d一二三四五六七八九十]+(?:[.\-–—－]\d+)*"
    r"(?:[ .:：、]|$|(?![\d中为是所给显列可和的，])))"
)
# A section's number and a Chinese title with no clause in it: 3.1 知识抽取
HAN_SECTION = re.compile(
    r"[1-9]\d?(?:[.．]\d{1,2}){1,3} ?(?![\d.．%％万亿元倍个米吨])"
    r"(?=.*[一-鿿]{2})[^，。．；：,;:=]{2,30}(?<![.\d])$"
)
SOURCE_LINE = re.compile(
    r"(?:sources?|notes?|photos?(?: by)?|注|资料来源|数据来源|来源) ?[:：]", re.IGNORECASE
)
_NOT_LETTERS = re.compile(r"</?(?:sup|del)>|\W")
_SENTENCE_END = re.compile(r"[.!?:;。．！？：；…][\"'”’)\]）】」]*(?:\s?<sup>[^<]*</sup>)?$")


def is_unspaced(character: str) -> bool:
    return character >= "\u2e80" and HAN.match(character) is not None


def unstruck(text: str) -> str:
    return text.replace("<del>", "").replace("</del>", "") if "del>" in text else text


def latin_length(text: str) -> int:
    """A Han character says as much as three letters."""
    return len(text) if text.isascii() else len(text) + 2 * len(HAN.findall(text))


def letters(text: str) -> str:
    """For comparing wordings."""
    return _NOT_LETTERS.sub("", text).casefold()


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(unstruck(text[-48:])) is not None


def starts_item(text: str) -> bool:
    text = unstruck(text)
    return BULLET.match(text) is not None or ENUMERATOR.match(text) is not None


def run_on(before: str, after: str) -> str:
    """`before` as it stands when `after` follows it over a line break."""
    after = after.removeprefix("<del>") or after
    if before.endswith("</del>") and (words := before.removesuffix("</del>")):
        ending = run_on(words, after)
        return ending.removesuffix(" ") + "</del>" + " " * ending.endswith(" ")
    last, first = before[-1], after[0]
    if last in "-\u2010" and len(before) > 1 and before[-2] != " ":
        if before[-2].isalpha() and first.islower():
            return before[:-1] + LINE_END_HYPHEN
        return before
    if is_unspaced(last) or is_unspaced(first) or (last in "/–—" and before[-2:-1] not in " "):
        return before
    return before + " "


def join_lines(lines: Iterable[str]) -> str:
    texts = [text for text in lines if text]
    text = "".join([*map(run_on, texts, texts[1:]), *texts[-1:]])
    return text.replace("</del><del>", "").replace("</del> <del>", " ")
