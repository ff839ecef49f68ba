"""Which of a page's fonts yield other characters than they draw."""

import re
from collections import defaultdict
from collections.abc import Sequence

from chunkwright.layout.content import Word
from chunkwright.ocr.triage.spelling import NO_CHARACTER, is_doubtful, is_nonsense

LOST_PAGE = 0.3  # of its characters, whatever their fonts are called
FEWEST_LOST = 4

_SIGN_FONT = re.compile(
    r"(?i)symbol|dings|dingbat|math|icon|awesome|emoji|mt.?extra|barcode|music"
    r"|^(?:cm|lm|tx|px|rtx|mt|rm?t)(?:sy|bsy|ex|mi)|^ms[ab]m|^eu[fsr][mb]|^wasy|^stmary|^l?circle|^line\d|^xy"
)
_CODE_FONT = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|code|typewriter|^(?:cm|sf|ec)tt")
_FIRST_CODES = re.compile("[ !\"#$%&'\ufffd]+")
_LANGUAGE = re.compile("[a-z]{4}|[\u0430-\u044f]{4}|[\u4e00-\u9fff]{3}")
_SERIAL = re.compile(r"\d+")


def garbled_fonts(words: Sequence[Word]) -> frozenset[str]:
    texts = _text_by_font(words)
    garbled = {font for font, text in texts.items() if _is_garbled(font, text)}
    if garbled:
        garbled |= {font for font, text in texts.items() if _fails_with(garbled, font, text)}
    lost = {font: len(NO_CHARACTER.findall(text)) for font, text in texts.items() if not text.isascii()}
    if sum(lost.values()) >= FEWEST_LOST:
        length = {font: len(text) - text.count(" ") for font, text in texts.items()}
        if sum(lost.values()) > LOST_PAGE * sum(length.values()):
            garbled |= {font for font, count in lost.items() if count > LOST_PAGE * length[font]}
    return frozenset(garbled)


def _text_by_font(words: Sequence[Word]) -> dict[str, str]:
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    own: list[str] = []
    style = None
    for word in words:
        if word.style is not style:
            style, own = word.style, pieces[word.style.font]
        own.append(word.text)
    return {font: " ".join(own) for font, own in pieces.items()}


def _is_garbled(font: str, text: str) -> bool:
    if not is_nonsense(text) or _SIGN_FONT.search(font):
        return False
    return not (text.isascii() and _CODE_FONT.search(font))


def _fails_with(garbled: set[str], font: str, text: str) -> bool:
    """A font with too few glyphs to judge is judged by its company."""
    if _SIGN_FONT.search(font) or _LANGUAGE.search(text):
        return False
    family = {_SERIAL.sub("", name) for name in garbled}
    return _SERIAL.sub("", font) in family or is_doubtful(text) or bool(_FIRST_CODES.fullmatch(text))
