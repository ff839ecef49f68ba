"""The few sentences or cells of a chunk that stand for it in a question, however the file is cut later."""

import re
from collections import Counter

from chunkwright.evaluation.recall import PASSAGE_BUDGET
from chunkwright.model.chunk import Chunk
from chunkwright.model.han import HAN_RANGE

ENOUGH_LETTERS = 40  # fewer may well stand elsewhere in the file
LONGEST_PIECE = 240  # characters
SHORTEST_PIECE = 6  # letters: recall matches runs of this length
TELLING_CELLS = 0.5  # the share of a row's letters that its longer cells must hold to stand for it

_SENTENCE_BREAK = re.compile(r"\n|(?<=[。！？；])|(?<=[.!?])\s+(?![a-z])")
_TABLE_MARKUP = re.compile(r"</?t[dhr]\b[^>]*>|<br>|&amp;|&lt;|(?<!\\)\|")
_PIPE_RULE = re.compile(r"^\| --- .*\n", re.MULTILINE)
_TERM = re.compile(rf"(?=([{HAN_RANGE}]{{2}}))|(?<![^\W{HAN_RANGE}])([^\W{HAN_RANGE}]{{1,5}})")


def label_text(chunk: Chunk, query: str) -> str:
    """A piece a line, since recall matches line by line, and a later chunking may part them."""
    text = chunk.text[:PASSAGE_BUDGET]  # what lies beyond could never count as found, even in the first hit
    rows = _rows(text) if chunk.table else []
    units = rows or [[piece] for piece in _pieces(_SENTENCE_BREAK.split(text))]
    if not units:
        return " ".join(chunk.text.split())[:LONGEST_PIECE]
    best = _closest(units, query)
    pieces: list[str] = []
    for unit in [units[best]] if rows else units[best:]:
        pieces += unit
        if _letters("".join(pieces)) >= ENOUGH_LETTERS:
            break
    return "\n".join(pieces)


def _rows(text: str) -> list[list[str]]:
    """Of the body alone, since every part of a split table repeats the caption and the header."""
    _, *piped = _PIPE_RULE.split(text, maxsplit=1)
    lines = piped[0].split("\n") if piped else [line for line in text.split("\n") if "<td" in line]
    rows = []
    for line in lines:
        cells = _TABLE_MARKUP.split(line)
        # Cells read the same in a pipe table and an HTML one. Short ones only match along with their markup.
        longer = _pieces([part for cell in cells for part in _SENTENCE_BREAK.split(cell)])
        if letters := _letters("".join(cells)):
            rows.append(longer if _letters("".join(longer)) > TELLING_CELLS * letters else _pieces([line]))
    return list(filter(None, rows))


def _pieces(texts: list[str]) -> list[str]:
    parts = (text[at : at + LONGEST_PIECE] for text in texts for at in range(0, len(text), LONGEST_PIECE))
    return [part.strip() for part in parts if _letters(part) >= SHORTEST_PIECE]


def _closest(units: list[list[str]], query: str) -> int:
    """A term counts for less the more units hold it. The first unit wins a tie."""
    asked = _terms(query)
    shared = [sorted(asked & _terms(" ".join(unit))) for unit in units]
    spread = Counter(term for terms in shared for term in terms)
    return max(range(len(units)), key=lambda at: sum(len(term) / spread[term] for term in shared[at]))


def _terms(text: str) -> set[str]:
    """Pairs of Chinese characters, and the starts of other words."""
    return {pair or start for pair, start in _TERM.findall(text.casefold())}


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
