"""What engines get wrong in the same way on every Chinese page: spaces, signs and numbers."""

import re
from collections.abc import Sequence

from chunkwright.model.han import CJK_CHARACTER, is_cjk
from chunkwright.ocr.engine import Token

_HALF_WIDTH = re.compile(rf"(?<={CJK_CHARACTER.pattern})[,;:?!()]|[,;:?!()](?={CJK_CHARACTER.pattern})")
# Chinese fonts give a comma or a point the width of a digit, which reads as a space after it.
_NUMBER_ENDS, _NUMBER_GOES_ON = re.compile(r"\d[,.]$"), re.compile(r"\d+(?:[,.]|%?$)")
_CORRECTIONS = [
    (re.compile(r"^一(?=\d[\d,.]*%?$)"), "-"),
    (re.compile(r"^(-?\d+),(?=\d{1,2}%?$)"), r"\1."),
    (re.compile(r"〈(?![^〈]*〉)|《(?=[^《》（]*）)"), "（"),
    (re.compile(r"(（[^（）《]*)[》)]"), r"\1）"),
    (re.compile(r"^[(（][-—一][)）]"), "（一）"),
    (re.compile(r"^[(（]=[)）]"), "（二）"),
]


def respelled(tokens: Sequence[Token]) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if joined and _is_one_word(joined[-1].text, token.text):
            joined[-1] = joined[-1]._replace(text=joined[-1].text + token.text, end=token.end)
        else:
            joined.append(token)
    return [token._replace(text=_corrected(token.text)) for token in joined]


def _is_one_word(before: str, after: str) -> bool:
    in_number = _NUMBER_ENDS.search(before) and _NUMBER_GOES_ON.match(after)
    return bool(is_cjk(before[-1]) or is_cjk(after[0]) or in_number)


def _corrected(text: str) -> str:
    text = _HALF_WIDTH.sub(lambda sign: chr(ord(sign[0]) + 0xFEE0), text)
    for wrong, right in _CORRECTIONS:
        text = wrong.sub(right, text)
    return text
