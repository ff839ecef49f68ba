"""What a question's words say about it: its language, and whether it copies or leans on its passage."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from html import unescape
from itertools import pairwise

from chunkwright.model.han import CJK_CHARACTER, CJK_LETTER_RANGE, HAN_NUMERALS

COPIED_WORDS, COPIED_HAN = 5, 7  # in a row; names and terms of art are shorter
COPIED_SHARE = 0.6  # of a question
SAME_SHARE = 0.85  # of two questions' pairs of words
HAN_WEIGHT = 5  # in letters, so that a few Latin names leave a sentence Chinese
KANA_SHARE = 0.1
PROSE_WORDS = 30  # English prose of this length has one of `_ENGLISH`

_WORD = re.compile(rf"[{CJK_LETTER_RANGE}]|[^\W_{CJK_LETTER_RANGE}]+")
_MARKUP = re.compile(r"</?t(?:able|[dhr])\b[^>]*>|<br>")
_ASKING = re.compile(r"[?？؟]|[吗嗎呢哪谁誰何怎]|什[么麼]|多[少久]|是否|能否")
_ENGLISH = re.compile(r"\b(?:the|and|of|to|is|are|with|that|what|which|how|does|who|when)\b", re.IGNORECASE)
_ONLY_ENGLISH = re.compile(r"\b(?:the|what|which|how|does|who|when)\b", re.IGNORECASE)
_FUNCTION_WORDS = (
    "what|which|who|whom|whose|when|where|why|how|many|much|long|often|is|are|was|were|be|do|does|did|has|have"
    "|had|can|could|will|would|should|must|may|a|an|the|of|in|on|at|to|for|by|with|if|and|or|i|you|we|s"
)
_SOURCE = (
    "text|passage|excerpt|paragraph|sentence|context|table|figure|chart|section|chapter|document|article"
    "|paper|study|report|survey|authors?"
)
_LEANING_IN_ENGLISH = re.compile(
    rf"""\b(?:
        (?:this|these|those(?!\ who)|aforementioned|aforesaid|above-mentioned)\b
      | the\ (?:above|following|given|provided|preceding)\b(?!\ (?:day|week|month|year))
      | (?:mentioned|described|shown|listed|stated|discussed)(?:\ (?:above|below|here|earlier)\b|\W*$)
      | the\ (?:passage|excerpt|paragraph|authors?)\b(?!\ of)
      | (?:according\ to|based\ on|in|from|per|of|does|do|did)\ the\ (?:{_SOURCE})\b
        (?!\ (?:of|on|by|about|editor|message|menu|window|field|box)\b)
      | (?:table|figure|fig\.|article|section|chapter|clause|page)\ \d
    )
    # A pronoun, with nothing before it that it could stand for.
    | ^(?:(?:{_FUNCTION_WORDS})\W+)*
      (?:(?:he|she|they|him|her|them|his|its|their|that)\b|(?-i:[Ii]t)\b(?!.*\b(?:to|that|if|when|for)\b))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LEANING_IN_CHINESE = re.compile(
    rf"""[上前]述|[上下]文(?![件化字])|[上下](?:表|[图圖])(?![现現示面书書])|以上(?:内容|內容|材料|信息)
    | (?<![基日成资資文版样樣根副脚])本
      (?:[文条條](?!件)|[段表章节節]|法(?!院)|[办辦]法|[规規]定|[报報]告|研究)
    | (?:^|[根依][据據]|[按依]照|[，,在从從])(?:文中|表中|[图圖]中|文章|原文|文本|段落|材料|文档|表格)
      (?:(?<=中)|[中里的内，,])
    | (?<![应應不活])[该該](?![不怎如向找去由交付用做给給在按负負承赔賠])
    | 第[\d{HAN_NUMERALS}百千零]+[条條章节節款页頁]
    | [这這此](?:一|[个個些段篇张張份项項条條种種类類表文法])
    | ^(?:[他她它]|其(?![他它])|[这這](?!样))
    """,
    re.VERBOSE,
)


def words_of(text: str) -> list[str]:
    """Each Han character is one."""
    return _WORD.findall(unicodedata.normalize("NFKC", unescape(_MARKUP.sub(" ", text))).casefold())


def letters_of(text: str) -> str:
    return "".join(words_of(text))


def script_of(text: str) -> str:
    """As Unicode's names begin, such as LATIN, CJK or HANGUL. Japanese is HIRAGANA."""
    scripts = Counter[str]()
    for letter in filter(str.isalpha, letters_of(text)):
        script = unicodedata.name(letter, "").partition(" ")[0].replace("KATAKANA", "HIRAGANA")
        scripts[script] += HAN_WEIGHT if CJK_CHARACTER.match(letter) else 1
    commonest = max(scripts, key=scripts.__getitem__, default="")
    return (
        "HIRAGANA" if commonest == "CJK" and scripts["HIRAGANA"] > KANA_SHARE * scripts["CJK"] else commonest
    )


def is_question(text: str) -> bool:
    return _ASKING.search(text) is not None and len(words_of(text)) > 2


def is_in_language_of(question: str, passage: str, *, is_prose: bool) -> bool:
    """Languages of one script are not told apart, except English, which models fall back on."""
    is_foreign = is_prose and len(words_of(passage)) >= PROSE_WORDS and not _ENGLISH.search(passage)
    script = script_of(question)
    return script == script_of(passage) and not (
        script == "LATIN" and is_foreign and _ONLY_ENGLISH.search(question)
    )


def leans_on_passage(question: str) -> bool:
    """So does one that gives a clause's number: only someone who has the passage would ask it."""
    return bool(_LEANING_IN_ENGLISH.search(question) or _LEANING_IN_CHINESE.search(question))


def copies(question: str, passage: str) -> bool:
    asked, source = words_of(question), f" {' '.join(words_of(passage))} "
    length = min(len(asked), COPIED_HAN if CJK_CHARACTER.search(question) else COPIED_WORDS)
    starts = [
        at for at in range(len(asked) - length + 1) if f" {' '.join(asked[at : at + length])} " in source
    ]
    return len({at + step for at in starts for step in range(length)}) >= COPIED_SHARE * len(asked)


def repeats(question: str, earlier: Iterable[str]) -> bool:
    own = set(pairwise(words_of(question)))
    others = (set(pairwise(words_of(each))) for each in earlier)
    return any(len(own & other) >= SAME_SHARE * len(own | other) for other in others)
