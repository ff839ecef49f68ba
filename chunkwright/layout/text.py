"""Putting words and lines together as text, in Chinese and English."""

import re
from collections.abc import Iterable

from chunkwright.model.han import CJK_RANGE, HAN_NUMERALS, HAN_RANGE, is_cjk

# Stands for a hyphen at a line's end until the whole document can say whether it is part of the word.
LINE_END_HYPHEN = "\u00ad"

BULLETS = "•●○◦▪■□◆♦♣◇❖➢➤►▶▸✓✔☐☑☒◉❑❒‣⁃∙·*"
_NUMBER = r"(?:\d{1,3}|[a-zA-Zא-ת]|[ivx]{1,5}|[IVX]{1,5})"
_HAN_NUMBER = f"[{HAN_NUMERALS}]{{1,3}}"
BULLET = re.compile(rf"[{BULLETS[:-2]}]|[-–—*·o](?=\s|$)")
ENUMERATOR = re.compile(
    rf"(?![A-Z]\. [a-z])(?:\(?{_NUMBER}\)|{_NUMBER}\.|\[\d{{1,3}}\])(?=\s|$|[{CJK_RANGE}א-תء-ي])"
    rf"|[（(](?:{_HAN_NUMBER}|\d{{1,3}})[）)]|（[a-zA-Z]）|(?:{_HAN_NUMBER}|\d{{1,3}})[、．](?!\d)|[①-⒛]"
)
# A section's number and a Chinese title with no clause in it: 3.1 知识抽取
HAN_SECTION = re.compile(
    r"[1-9]\d?(?:[.．]\d{1,2}){1,3} ?(?![\d.．%％万亿元倍个米吨])"
    rf"(?=.*[{HAN_RANGE}]{{2}})[^，。．；：,;:=]{{2,30}}(?<![.\d])$"
)
FORMULA = re.compile(r"[=＝≈≤≥≠≡∈→∑∏∫]|<sub>| [<>] ")
EQUATION_NUMBER = re.compile(r"[(（](?:[A-Z]\.?|式 ?)?\d{1,3}(?:[.\-–－]\d{1,3}){0,2}[a-z′]?[)）]")
_CUT_ADDRESS = re.compile(r"(?:https?://|\bwww)\S*\n[\w-]+[./]\w")
_SENTENCE_END = re.compile(r"[.!?:;。．！？：；…؟؛۔][\"'”’)\]）】」]*(?:\s?<sup>[^<]*</sup>)?$")


def unstruck(text: str) -> str:
    return text.replace("<del>", "").replace("</del>", "") if "del>" in text else text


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
    is_cut_name = (last == "_" and before[-2:-1].isalnum()) or (
        last == "." and first.islower() and _CUT_ADDRESS.search(f"{before}\n{after}")
    )
    if is_cjk(last) or is_cjk(first) or is_cut_name or (last in "/–—" and before[-2:-1] not in " "):
        return before
    return before + " "


def join_lines(lines: Iterable[str]) -> str:
    texts = [text for text in lines if text]
    text = "".join([*map(run_on, texts, texts[1:]), *texts[-1:]])
    return text.replace("</del><del>", "").replace("</del> <del>", " ")
