"""How formulas are written on one line, whatever format they come from."""

import re
import unicodedata

from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.han import HAN_RANGE

RELATIONS = "=＝≈≤≥≠"
BIG_OPERATORS = "∑∏∐∫∬∭∮⋀⋁⋂⋃⨀⨁⨂⨄⨆"
MATH_ITALICS = (*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), ord("ℎ"))
RISES = {"superscript": 1, "super": 1, "sup": 1, "subscript": -1, "sub": -1}  # as Office, CSS and HTML say
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in MATH_ITALICS}
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUM = re.compile(rf"[+＋−－±∓–—/÷,{RELATIONS}{BIG_OPERATORS}](?<!\d,)|(?<![a-z]{{2}})-|-(?![a-z]{{2}})")
_OPENERS, _CLOSERS = r"(（\[{⌊⌈⟨", r")）\]}⌋⌉⟩"
_BRACKETED = re.compile(rf"√?[{_OPENERS}][^{_OPENERS}{_CLOSERS}]*[{_CLOSERS}]")
# A bar after a plus or a minus opens, and does not close.
_BARRED = re.compile(r"√?([|‖∣∥])[^|‖∣∥]*[^|‖∣∥+−-]\1")
_ONE_TERM = re.compile(r"\w+|\d+\.\d+|\([^()]*\)")
_SCRIPT = re.compile("<su[bp]>(?:(?!<su[bp]>).)*?</su[bp]>|[₀-₉]")
_ONE_FACTOR = re.compile(r"√?(?:\d+(?:[.,]\d+)*|[^\W\d][\u0300-\u036f]?\d?)")
_NAME = re.compile(rf"(?=.*(?:[A-Za-z]{{3}}|[{HAN_RANGE}]))[^\W\d][\w '’、-]*")


def lowered(text: str) -> str:
    """Digits have forms of their own, in which CO₂ costs no more to read or embed than CO2."""
    words = text.strip()
    marked = words.translate(_LOWERED) if words.isdigit() else f"<sub>{words}</sub>"
    return text.replace(words, marked, 1) if words else text


def scripts(below: str, above: str) -> str:
    return lowered(below) + (above and f"<sup>{above}</sup>")


def in_plain_letters(text: str) -> str:
    return text.translate(_PLAIN)


def is_name(text: str) -> bool:
    return _NAME.match(text) is not None


def division(numerator: str, denominator: str, may_be_name: bool) -> str:
    """With the brackets that keep its value. Letters in a row are factors, unless they may spell a name."""
    if _SUM.search(_outermost(numerator)):
        numerator = f"({numerator})"
    divisor = _outermost(denominator)
    is_one_name = may_be_name and _NAME.fullmatch(divisor) and not _SUM.search(divisor)
    return (
        f"{numerator}/{denominator if is_one_name or _ONE_FACTOR.fullmatch(divisor) else f'({denominator})'}"
    )


def grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def choice(total: str, chosen: str) -> str:
    """What a binomial's brackets hold, in words that no fraction or vector has."""
    return f"{grouped(total)} choose {grouped(chosen)}"


def root(degree: str, radicand: str) -> str:
    is_bracketed = radicand[:1] + radicand[-1:] == "()" and _outermost(radicand) == "x"
    is_plain = _ONE_FACTOR.fullmatch(radicand) and not radicand.startswith("√")
    return scripts("", degree) + (f"√{radicand}" if is_bracketed or is_plain else f"√({radicand})")


def _outermost(text: str) -> str:
    """With each bracket as one letter, and without what is raised or lowered."""
    for pattern, stand_in in ((_SCRIPT, ""), (INLINE_MARK, ""), (_BRACKETED, "x"), (_BARRED, "x")):
        while pattern.search(text):
            text = pattern.sub(stand_in, text)
    return unicodedata.normalize("NFKC", text)
