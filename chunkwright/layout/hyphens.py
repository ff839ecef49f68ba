"""Whether a hyphen at a line's end is part of the word, by how the document spells it elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from chunkwright.layout.text import LINE_END_HYPHEN

SLIP = 3  # a hyphenated spelling that is this many times rarer than the closed one sets no example
_BROKEN = re.compile(rf"(?<![^\W\d_])([^\W\d_]+){LINE_END_HYPHEN}(?=([^\W\d_]*))")
_PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!?()[]\"“”'’/<>", " "))
# Words that open compounds far more often than they open longer words.
_COMPOUND_START = re.compile(
    "all|anti|cross|far|five|four|full|half|high|large|long|low|non|one|open|quasi|real|second|self"
    "|short|six|small|state|third|three|time|two|well|year"
)
_COMPOUND_END = re.compile(
    "based|dependent|driven|free|induced|known|level|like|making|oriented|related|scale|specific|term"
)


class Dehyphenator:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)

    @cached_property
    def _words(self) -> set[str]:
        """Gathered at the first broken word, since many documents have none."""
        spellings = {word for text in self._texts for word in text.split()}
        return set(" ".join(spellings).lower().translate(_PUNCTUATION).split())

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(" ".join(self._texts).lower().translate(_PUNCTUATION).split())

    @cached_property
    def _compounds(self) -> set[tuple[str, str]]:
        return {pair for word in self._words if "-" in word for pair in pairwise(word.split("-"))}

    def resolve(self, text: str) -> str:
        if LINE_END_HYPHEN not in text:
            return text
        return _BROKEN.sub(self._resolve_word, text).replace(LINE_END_HYPHEN, "-")

    def _resolve_word(self, match: re.Match[str]) -> str:
        return match[1] + "-" * self._is_compound(match[1], match[2])

    def _is_compound(self, first: str, second: str) -> bool:
        if len(first) > 1 and first[-1].isupper():
            return True
        first, second = first.lower(), second.lower()
        if (first, second) in self._compounds:
            closed, hyphenated = first + second, f"{first}-{second}"
            return closed not in self._words or self._counts[closed] <= SLIP * max(
                1, self._counts[hyphenated]
            )
        if first + second in self._words:
            return False
        if len(first) == 1 or _COMPOUND_END.fullmatch(second):
            return True
        if _COMPOUND_START.fullmatch(first) and len(second) > 3 and second not in ("ness", "ever"):
            return first not in ("anti", "all") or second in self._words
        return len(first) > 3 < len(second) and first in self._words and second in self._words
