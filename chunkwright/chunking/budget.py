"""The string that is embedded, and how much of it is left for a chunk's own text."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from chunkwright.model.chunk import Chunk
from chunkwright.model.han import latin_length
from chunkwright.model.numbering import article_label
from chunkwright.model.trim import Trim, without_grid

TokenCounter = Callable[[str], int]

# Title and headings may take this share of the budget, so that the passage still rules its vector.
_CONTEXT_SHARE = 1 / 3
_LEAST_HEADING = 30  # characters of a shortened one, of which a Han character counts as three
# Small passages put more evidence into a context. The rest is for what reads best whole: an article of a
# law, a long paragraph, a table.
_PACKED_SHARE = 1 / 2


def measured_trim(chunk: Chunk, *, count_tokens: TokenCounter, max_tokens: int, titled: bool = True) -> Trim:
    """For a chunk that was stored without its own.

    Unless `titled`, the title is only the file's name. That is left out, so that renaming changes no vector.
    """
    title, section = chunk.title if titled else "", chunk.section
    trim = _context_trim(title, section, count_tokens, max_tokens)
    context = trim.context(title, section)
    words = without_grid(chunk.text) if chunk.table else chunk.text
    # An old chunk was measured without its outer headings, and with its markup. Its vector must stay its own.
    if " > ".join(section) not in context and count_tokens(context + words) != chunk.tokens:
        trim = _context_trim(title, section, count_tokens, max_tokens, shortens=False)
        context = trim.context(title, section)
    return trim._replace(grid=bool(chunk.table) and count_tokens(context + words) <= chunk.tokens)


class Budget:
    """Measures text for one section's chunks."""

    def __init__(self, title: str, section: Sequence[str], count_tokens: TokenCounter, max_tokens: int):
        self._count = count_tokens
        self.trim = _context_trim(title, section, count_tokens, max_tokens)
        self._context = self.trim.context(title, section)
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


def _context_trim(
    title: str, section: Sequence[str], count_tokens: TokenCounter, max_tokens: int, *, shortens: bool = True
) -> Trim:
    def too_long(trim: Trim) -> bool:
        return count_tokens(trim.context(title, section)) > max_tokens * _CONTEXT_SHARE

    def within(length: int) -> Trim:
        return whole._replace(headings=tuple(_start_of(heading, length) for heading in kept))

    # Only an outer heading may tell two passages apart, such as a group's revenue from its parent's. So long
    # headings lose their ends before the outermost goes.
    for dropped in range(len(section) or 1):
        kept, whole = section[dropped:], Trim(None if title else 0, dropped)
        if not too_long(whole):
            return whole
        if shortens and len(kept) > 1:
            lengths = range(_LEAST_HEADING, max(map(latin_length, kept)))
            if fitting := bisect_right(lengths, False, key=lambda length: too_long(within(length))):
                return within(lengths[fitting - 1])

    def cut_to(length: int) -> Trim:
        return Trim(length if title else 0, dropped, (length,))

    lengths = range(1, len(whole.context(title, section)))
    return cut_to(bisect_right(lengths, False, key=lambda length: too_long(cut_to(length))))


def _start_of(heading: str, length: int) -> int:
    """How many of its characters fit."""
    return bisect_right(range(len(heading)), length, key=lambda at: latin_length(heading[: at + 1]))
