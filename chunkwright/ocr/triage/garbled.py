"""Which of a page's fonts yield other characters than they draw, and whether a scan's hidden text is poor."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from chunkwright.layout.content import Word
from chunkwright.layout.listings import CODE_FONT
from chunkwright.model.han import FIRST_CJK
from chunkwright.ocr.triage.spelling import NO_CHARACTER, is_doubtful, is_nonsense

LOST_PAGE = 0.3  # of its characters, whatever their fonts are called
FEWEST_LOST = 4
LOST = "\ufffd"
SPOILT_SHARE = 0.25  # of a font's words, up to which the others are worth keeping

SIGN_FONT = re.compile(
    r"(?i)symbol|dings|dingbat|math|icon|awesome|emoji|mt.?extra|barcode|music"
    r"|^(?:cm|lm|tx|px|rtx|mt|rm?t)(?:sy|bsy|ex|mi)|^ms[ab]m|^eu[fsr][mb]|^wasy|^stmary|^l?circle|^line\d|^xy"
)
_FIRST_CODES = re.compile("[ !\"#$%&'\ufffd]+")
# Narrower than HAN_RANGE, since the rare ideographs before U+4E00 are what garbled fonts yield.
_LANGUAGE = re.compile("[a-z]{4}|[\u0430-\u044f]{4}|[\u4e00-\u9fff]{3}")
_SERIAL = re.compile(r"\d+")

MISREAD_SHARE = 0.15  # of its words
FEWEST_MISREAD = 5

# What poor OCR leaves inside words: stray signs, digits for letters, capitals, and no vowels.
_MISREAD = re.compile(
    r"[~^|\\{}`¬■\ufffd]|[A-Za-z][!;:?*#$%<>\"\[\]][A-Za-z]|[a-z]\d+[a-z]|\b[015][a-z]{3}|[a-z][A-Z]+\b"
    r"|\b[a-z][A-Z][a-z]|\b[b-df-hj-np-tv-xz]{4,}\b|[,;:'!]{3}"
)


def garbled_fonts(words: Sequence[Word], mismapped: frozenset[str] = frozenset()) -> frozenset[str]:
    """`mismapped` are known by their glyphs. The others are judged by their text."""
    texts = _text_by_font(words)
    garbled = {font for font, text in texts.items() if _is_garbled(font, text)}
    if garbled:
        garbled |= {font for font, text in texts.items() if _fails_with(garbled, font, text)}
    lost = {font: len(NO_CHARACTER.findall(text)) for font, text in texts.items() if not text.isascii()}
    if sum(lost.values()) >= FEWEST_LOST:
        length = {font: len(text) - text.count(" ") for font, text in texts.items()}
        if sum(lost.values()) > LOST_PAGE * sum(length.values()):
            garbled |= {font for font, count in lost.items() if count > LOST_PAGE * length[font]}
    return mismapped.intersection(texts) | garbled


def unspoilt(garbled: Sequence[Word], mismapped: frozenset[str]) -> list[Word]:
    """The words that are right, where only a few glyphs of their font are wrong and are marked as lost."""
    fonts = mismapped - garbled_fonts(garbled)
    count = Counter(word.style.font for word in garbled)
    spoilt = Counter(word.style.font for word in garbled if LOST in word.text)
    kept = {font for font in fonts if 0 < spoilt[font] <= SPOILT_SHARE * count[font]}
    return [word for word in garbled if word.style.font in kept and LOST not in word.text]


def _text_by_font(words: Sequence[Word]) -> dict[str, str]:
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    for style, run in groupby(words, attrgetter("style")):
        pieces[style.font] += map(attrgetter("text"), run)
    return {font: " ".join(own) for font, own in pieces.items()}


def _is_garbled(font: str, text: str) -> bool:
    if not is_nonsense(text) or SIGN_FONT.search(font):
        return False
    return not (text.isascii() and CODE_FONT.search(font))


def _fails_with(garbled: set[str], font: str, text: str) -> bool:
    """A font with too few glyphs to judge is judged by its company."""
    if SIGN_FONT.search(font) or _LANGUAGE.search(text):
        return False
    family = {_SERIAL.sub("", name) for name in garbled}
    return _SERIAL.sub("", font) in family or is_doubtful(text) or bool(_FIRST_CODES.fullmatch(text))


def is_poor(layer: Sequence[Word]) -> bool:
    texts = [word.text for word in layer]
    misread = sum(bool(_MISREAD.search(text)) for text in texts)
    # Chinese has no spaces, and about two characters to a word.
    count = sum(1 if text.isascii() else max(1, sum(c >= FIRST_CJK for c in text) // 2) for text in texts)
    return (misread >= FEWEST_MISREAD and misread > MISREAD_SHARE * count) or is_nonsense(" ".join(texts))
