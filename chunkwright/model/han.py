"""Which characters are Chinese. A `_RANGE` goes between the brackets of a regular expression."""

import re

# The ideographs in common use.
HAN_RANGE = "\u3400-\u9fff"
HAN_CHARACTER = re.compile(f"[{HAN_RANGE}]")
HAN_NUMERALS = "一二三四五六七八九十"

# All that is set full-width and without spaces: every ideograph, radicals, kana and their punctuation.
CJK_RANGE = f"\u2e80-\u30ff{HAN_RANGE}\uf900-\ufaff\uff00-\uffef\U00020000-\U0003134f"
CJK_CHARACTER = re.compile(f"[{CJK_RANGE}]")
FIRST_CJK = "\u2e80"  # a quick test: most text has nothing from here on
FIRST_CJK_CODE = ord(FIRST_CJK)

# The letters of Chinese, Japanese and Korean, without signs. Stored search terms depend on these very ranges.
CJK_LETTER_RANGE = (
    r"\u3005\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    r"\U00020000-\U000323af"
)


def is_cjk(character: str) -> bool:
    return character >= FIRST_CJK and CJK_CHARACTER.match(character) is not None


def latin_length(text: str) -> int:
    """A Han character says as much as three letters."""
    return len(text) if text.isascii() else len(text) + 2 * len(CJK_CHARACTER.findall(text))
