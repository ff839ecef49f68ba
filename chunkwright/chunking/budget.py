"""The string that is embedded, and how much of it is left for a chunk's own text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence

from chunkwright.model.chunk import Chunk
from chunkwright.model.han import latin_length
from chunkwright.model.numbering import article_label

TokenCounter = Callable[[str], int]

# Title and headings may take this share of the budget, so that the passage still rules its vector.
_CONTEXT_SHARE = 1 / 3
_LEAST_HEADING = 30  # characters of a shortened one, of which a Han character counts as three
# Small passages put more evidence into a context. The rest is for what reads best whole: an article of a
# law, a long paragraph, a table.
_PACKED_SHARE = 1 / 2
_GRID = re.compile(r"^(?:\| --- )+\|$|(?<!\\)\||</?(?:table|tr|th|td|br)(?: (?:row|col)span=\"\d+\")*>", re.M)


def embedded_text(chunk: Chunk, *, count_tokens: TokenCounter, max_tokens: int, titled: bool = True) -> str:
    """Title, section and text, less a table's markup: `chunk.tokens` tokens.

    Unless `titled`, the title is only the file's name. That is left out, so that renaming changes no vector.
    """
    title = chunk.title if titled else ""
    context = _context(title, chunk.section, count_tokens, max_tokens)
    words = without_grid(chunk.text) if chunk.table else chunk.text
    # An old chunk was measured without its outer headings, and with its markup. Its vector must stay its own.
    if " > ".join(chunk.section) not in context and count_tokens(context + words) != chunk.tokens:
        context = _context(title, chunk.section, count_tokens, max_tokens, shortens=False)
    if chunk.table and count_tokens(context + words) <= chunk.tokens:
        return context + words
    return context + chunk.text


class Budget:
    """Measures text for one section's chunks."""

    def __init__(self, title: str, section: Sequence[str], count_tokens: TokenCounter, max_tokens: int):
        self._count = count_tokens
        self._context = _context(title, section, count_tokens, max_tokens)
        self._special_tokens = count_tokens("")
        self.max_tokens = max_tokens
        self.room = max_tokens - count_tokens(self._context)
        is_article = bool(section and article_label(section[-1]))
        self.aim = self.room if is_article else self.room * _PACKED_SHARE  # for packing neighbours

    def tokens(self, text: str) -> int:
        """Exact, for a whole chunk with this text."""
        return self._count(self._context + text)

    def cost(self, text: str) -> int:
        """An estimate of the room that `text` takes beside other text, since tokens merge over joins."""
        return self._count(text) - self._special_tokens


def _context(
    title: str, section: Sequence[str], count_tokens: TokenCounter, max_tokens: int, *, shortens: bool = True
) -> str:
    def too_long(context: str) -> bool:
        return count_tokens(context) > max_tokens * _CONTEXT_SHARE

    def within(length: int) -> str:
        return _lines(title, " > ".join(_start_of(heading, length) for heading in kept))

    # Only an outer heading may tell two passages apart, such as a group's revenue from its parent's. So long
    # headings lose their ends before the outermost goes.
    for dropped in range(len(section) or 1):
        kept = section[dropped:]
        if not too_long(context := _lines(title, " > ".join(kept))):
            return context
        if shortens and len(kept) > 1:
            lengths = range(_LEAST_HEADING, max(map(latin_length, kept)))
            if fitting := bisect_right(lengths, False, key=lambda length: too_long(within(length))):
                return within(lengths[fitting - 1])

    def cut_to(length: int) -> str:
        return _lines(title[:length], "".join(section[-1:])[:length])

    return cut_to(bisect_right(range(1, len(context)), False, key=lambda length: too_long(cut_to(length))))


def _start_of(heading: str, length: int) -> str:
    return heading[
        : bisect_right(range(len(heading)), length, key=lambda at: latin_length(heading[: at + 1]))
    ]


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines if line)


def without_grid(table: str) -> str:
    rows = (" ".join(line.split()) for line in _GRID.sub(" ", table).splitlines())
    return "\n".join(filter(None, rows)) or table
