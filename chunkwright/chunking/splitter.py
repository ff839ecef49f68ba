"""Where to cut a text that exceeds the budget, as offsets into it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise

from chunkwright.model.errors import UsageError
from chunkwright.model.han import CJK_RANGE

_CLOSERS = r"""(?:[”’"'）)」』\]]|</(?:su[bp]|del)>|<sup>[^<]{1,12}</sup>)*"""
# Chinese journals end sentences with a full-width point, which also stands in numbers, names and addresses.
_WIDE_POINT = r"(?:(?<![0-9０-９A-Za-zＡ-Ｚａ-ｚ])．|．(?![0-9０-９a-zａ-ｚ]))"
_SENTENCE_END = rf"\n\s*|(?:[。！？；]|{_WIDE_POINT}){_CLOSERS}\s*|[.!?]{_CLOSERS}\s+(?![a-z])"
_CLAUSE_END = rf"[，：、]{_CLOSERS}\s*|[,;:]{_CLOSERS}\s+"
_CHARACTER = r"(?:<(?:su[bp]|del)>)*[\s\S](?:</(?:su[bp]|del)>)*"  # never inside an inline mark
WORD_END = re.compile(rf"\s+|[{CJK_RANGE}]")
_USUAL_CHARACTERS_A_TOKEN = 6  # at most; it only saves counting a whole document
_LEAST_FILL = 1 / 2  # of the budget, below which a finer boundary is sought
_DEEPEST_INDENT = 40  # characters; a deeper one could fill a small budget
_INDENT = re.compile(r"^(?:\t|  )[ \t]*\Z", re.MULTILINE)
_TOO_SMALL = "The token budget is too small to hold any text. Raise --max-tokens."


def cut(text: str, size: int, cost: Callable[[str], int]) -> list[tuple[int, int]]:
    """Ranges of about `size` tokens that cover `text`: whole sentences, else clauses, words or characters."""
    # Half a second to import, and many documents have no block this long.
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(
        separators=[_SENTENCE_END, _CLAUSE_END, r"\s+", _CHARACTER],
        is_separator_regex=True,
        keep_separator="end",
        strip_whitespace=False,
        chunk_size=max(size, 1),
        chunk_overlap=0,
        length_function=cache(cost),  # it counts each piece three times, and words and characters recur
    )
    return list(pairwise(accumulate(map(len, splitter.split_text(text)), initial=0)))


def cut_smaller(text: str, cost: Callable[[str], int]) -> list[tuple[int, int]]:
    """For a text that proved too long when counted in its place."""
    ranges = cut(text, cost(text) * 2 // 3, cost)
    if len(ranges) < 2:
        ranges = [match.span() for match in re.finditer(_CHARACTER, text)]
    if len(ranges) < 2:
        raise UsageError(_TOO_SMALL)
    return ranges


def overlap_start(text: str, overlap: int, cost: Callable[[str], int]) -> int:
    """Where the longest end of `text` within `overlap` tokens begins: at a sentence, if one is that short."""
    start = len(text)
    for boundary in (_SENTENCE_END, _CLAUSE_END, r"\s+"):
        left = overlap
        for match in reversed(list(re.finditer(boundary, text.rstrip()))):
            left -= cost(text[match.end() : start])
            if left < 0:
                break
            start = match.end()
        if text[start:].strip():
            break
    return start


class MarkedText:
    """A text to take excerpts from. Struck or raised words stay so on both sides of a cut."""

    def __init__(self, text: str):
        self._text = text
        self._tag_ends: dict[str, list[int]] = {}  # by mark, once a cut needs them

    def excerpt(self, start: int, end: int) -> str:
        """A first line that it has from the start keeps its indent, which code needs."""
        part = self._text[start:end].lstrip()
        first = min(end, len(self._text)) - len(part)
        indent = _INDENT.search(self._text, max(0, first - _DEEPEST_INDENT), first) if part else None
        part = part.rstrip()
        for mark in ("sub", "sup", "del"):
            opening, closing = f"<{mark}>", f"</{mark}>"
            if part and start and self._is_open(mark, start):
                part = opening + part
            if end < len(self._text) and part.rfind(opening) > part.rfind(closing):
                part += closing
        return indent[0] + part if indent else part

    def _is_open(self, mark: str, offset: int) -> bool:
        if mark not in self._tag_ends:
            self._tag_ends[mark] = [tag.end() for tag in re.finditer(f"</?{mark}>", self._text)]
        before = bisect_right(ends := self._tag_ends[mark], offset)
        return before > 0 and self._text.endswith(f"<{mark}>", 0, ends[before - 1])


def fitting_end(
    text: str, start: int, stop: int, tokens_until: Callable[[int], int], max_tokens: int, *, sentences: bool
) -> int:
    """The furthest end that fits: of a sentence if that is wanted and near, else of a word or a character."""
    reach = min(start + max_tokens * _USUAL_CHARACTERS_A_TOKEN, stop)
    while tokens_until(reach) <= max_tokens:
        if reach == stop:
            return stop
        reach = min(2 * reach - start, stop)
    for boundary in (*[_SENTENCE_END] * sentences, WORD_END.pattern, _CHARACTER):
        ends = [match.end() for match in re.compile(boundary).finditer(text, start, reach)]
        ends = [end for end in ends if end < reach]  # a match at the limit may be part of a mark
        fitting = bisect_right(ends, max_tokens, key=tokens_until)
        if fitting and (boundary is _CHARACTER or tokens_until(ends[fitting - 1]) > max_tokens * _LEAST_FILL):
            return ends[fitting - 1]
    raise UsageError(_TOO_SMALL)
