"""Text as keyword terms: stems of words, and each CJK character alone and paired with the next.

Every store indexes these terms, so a change to them needs a new format version.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from Stemmer import Stemmer

from chunkwright.model.chunk import Chunk
from chunkwright.model.han import CJK_LETTER_RANGE

FIELD_WEIGHTS = (3, 2, 1)  # how often a term counts in the title or file name, the section, and the text

# Our own markup, and a possessive ending.
UNSEARCHED = (
    r"</?(?:su[bp]|del|br|table|thead|tbody|tr|td|th)(?: (?:row|col)span=\"[0-9]+\")* ?/?>"
    r"|(?<=[A-Za-zÀ-ÿ])['’][sS](?![A-Za-z])"
)
# A subscript is a part of its word, since people type Vmax and PM2.5.
_WORD = rf"(?:[^\W_{CJK_LETTER_RANGE}][\u0300-\u036f]*|(?<=\d)[.,．](?=\d)|(?<=\w)</?sub>(?=\w))+"
_TOKEN = re.compile(rf"{UNSEARCHED}|(?P<cjk>[{CJK_LETTER_RANGE}]+)|(?P<word>{_WORD})")
_CJK_CHARACTER = re.compile(f"[{CJK_LETTER_RANGE}]")
# Accents, and the spaces and brackets that a form such as ⑴ decomposes into.
_DROPPED = re.compile(r"</?sub>|[\u0300-\u036f]|[^.,0-9a-z\x80-\U0010ffff]")


class Term(NamedTuple):
    text: str
    start: int
    end: int
    is_pair: bool = False


def find_terms(text: str) -> Iterator[Term]:
    text = simplified(text)
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if token.lastgroup == "word":
            yield Term(_stem(token[0]), start, end)
        elif token.lastgroup == "cjk":
            for at in range(start, end):
                yield Term(text[at], at, at + 1)
                if at + 1 < end:
                    yield Term(text[at : at + 2], at, at + 2, is_pair=True)


def term_string(text: str) -> str:
    """The terms of `find_terms` with spaces between, made several times as fast since they have no places."""
    terms = []
    for run, word in _TOKEN.findall(simplified(text)):
        if word:
            terms.append(_stem(word))
        elif run:
            # 医疗费 gives 医, then "医疗 疗", then "疗费 费".
            terms += [run[0], *[f"{one}{two} {two}" for one, two in pairwise(run)]]
    return " ".join(terms)


def is_cjk(term: str) -> bool:
    return bool(_CJK_CHARACTER.match(term))


def simplified(text: str) -> str:
    """One character for one, so that places in the text hold."""
    return text if text.isascii() else text.translate(_han_variants())


def indexed_fields(chunk: Chunk) -> tuple[str, str, str]:
    """The terms of the title with the file's name, of the section, and of the text."""
    name, title, section, text = map(term_string, searchable_fields(chunk).values())
    # A file is often named after its title, which must not count twice for that.
    shorter, longer = sorted((name, title), key=len)
    naming = longer if not shorter or f" {shorter} " in f" {longer} " else f"{title} {name}"
    return naming, section, text


def searchable_fields(chunk: Chunk) -> dict[str, str]:
    return {
        "name": PurePosixPath(chunk.file).stem,
        "title": chunk.title,
        "section": "\n".join(chunk.section),
        "text": chunk.text,
    }


@cache
def _han_variants() -> dict[int, str]:
    lines = files("chunkwright.store").joinpath("han_variants.txt").read_text("utf-8").splitlines()
    return {ord(pair[0]): pair[1] for line in lines if not line.startswith("#") for pair in line.split()}


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    folded = _DROPPED.sub("", unicodedata.normalize("NFKD", word).casefold())
    if len(folded) < 3:  # "is" would become "i", and "s" nothing
        return folded
    # Porter's first algorithm is frozen, so stored terms outlive upgrades. A stemmer is not thread-safe.
    return str(Stemmer("porter", 0).stemWord(folded))
