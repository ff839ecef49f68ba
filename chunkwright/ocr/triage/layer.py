"""Whether the hidden text that came with a scan is worth keeping."""

import re
from collections.abc import Sequence

from chunkwright.layout.content import Word
from chunkwright.ocr.triage.spelling import is_nonsense

MISREAD_SHARE = 0.15  # of its words
FEWEST_MISREAD = 5

# What poor OCR leaves inside words: stray signs, digits for letters, capitals, and no vowels.
_MISREAD = re.compile(
    r"[~^|\\{}`¬■\ufffd]|[A-Za-z][!;:?*#$%<>\"\[\]][A-Za-z]|[a-z]\d+[a-z]|\b[015][a-z]{3}|[a-z][A-Z]+\b"
    r"|\b[a-z][A-Z][a-z]|\b[b-df-hj-np-tv-xz]{4,}\b|[,;:'!]{3}"
)


def is_poor(layer: Sequence[Word]) -> bool:
    texts = [word.text for word in layer]
    misread = sum(bool(_MISREAD.search(text)) for text in texts)
    # Chinese has no spaces, and about two characters to a word.
    count = sum(1 if text.isascii() else max(1, sum(c > "\u2e7f" for c in text) // 2) for text in texts)
    return (misread >= FEWEST_MISREAD and misread > MISREAD_SHARE * count) or is_nonsense(" ".join(texts))
