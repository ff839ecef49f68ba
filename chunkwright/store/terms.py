"""Text as keyword terms: stems of words, and each CJK character alone and paired with the next.

The embedded store indexes these terms, so a change to them needs a new format version.
`server/mapping.py` has the analyzer that makes the same terms on a server.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from Stemmer import Stemmer

from chunkwright.model.chunk import Chunk

# Of each kind, words and pairs. Over four fields that stays under a server's 1,024 clauses.
MAX_QUERY_TERMS = 120

# Our own markup, and a possessive ending. The pattern means the same in Python and in Java.
UNSEARCHED = (
    r"</?(?:sup|del|br|table|thead|tbody|tr|td|th)(?: (?:row|col)span=\"[0-9]+\")* ?/?>"
    r"|(?<=[A-Za-zÀ-ÿ])['’][sS](?![A-Za-z])"
)
_CJK = (
    r"\u3005\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    r"\U00020000-\U000323af"
)
_WORD = rf"(?:[^\W_{_CJK}][\u0300-\u036f]*|(?<=\d)[.,．](?=\d))+"
_TOKEN = re.compile(rf"{UNSEARCHED}|(?P<cjk>[{_CJK}]+)|(?P<word>{_WORD})")
_ACCENT = re.compile(r"[\u0300-\u036f]")


class Term(NamedTuple):
    text: str
    start: int
    end: int
    is_pair: bool = False


def find_terms(text: str) -> Iterator[Term]:
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if token.lastgroup == "word":
            yield Term(_stem(token[0]), start, end)
        elif token.lastgroup == "cjk":
            for at in range(start, end):
                yield Term(text[at], at, at + 1)
                if at + 1 < end:
                    yield Term(text[at : at + 2], at, at + 2, is_pair=True)


def query_terms(query: str) -> list[str]:
    terms = list(find_terms(query))
    words = dict.fromkeys(term.text for term in terms if not term.is_pair)
    pairs = dict.fromkeys(term.text for term in terms if term.is_pair)
    return list(words)[:MAX_QUERY_TERMS] + list(pairs)[:MAX_QUERY_TERMS]


def searchable_fields(chunk: Chunk) -> dict[str, str]:
    return {
        "name": PurePosixPath(chunk.file).stem,
        "title": chunk.title,
        "section": "\n".join(chunk.section),
        "text": chunk.text,
    }


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", word).casefold())
    if len(folded) < 3:  # "is" would become "i", and "s" nothing
        return folded
    # Porter's first algorithm is frozen, so stored terms outlive upgrades. A stemmer is not thread-safe.
    return str(Stemmer("porter", 0).stemWord(folded))
