"""From hits to what a language model is shown: the text around them, within a budget, with citations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile

from chunkwright.chunking import whole_table
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Origin, decompressed
from chunkwright.model.errors import UsageError
from chunkwright.search.copies import Copies, plain_text
from chunkwright.search.hit import Hit, cite
from chunkwright.store.protocol import EVERY_ORDINAL, Store

FIRST_REACH = 8  # chunks on each side, which hold most sections. A document may have thousands.


@dataclass(frozen=True, slots=True)
class Context:
    text: str  # each passage under a line such as `[1] report.pdf, Costs, p. 3`
    chunks: tuple[Chunk, ...]  # citation [n] is chunks[n - 1]
    tokens: int


def widen(store: Store, chunk: Chunk, *, neighbours: int = 1, section: bool = False) -> list[Chunk]:
    """In reading order. Where the document has changed since the search, only the chunk itself."""
    if neighbours < 0:
        raise UsageError(f"The number of neighbours cannot be {neighbours}.")
    if not section:
        return _around(store, chunk, neighbours)

    def is_within(other: Chunk) -> bool:
        # Text under no heading is not the parent of every section.
        return other.section[: len(chunk.section) or None] == chunk.section

    reach = FIRST_REACH
    while True:
        at = (chunks := _around(store, chunk, reach)).index(chunk)
        before = list(takewhile(is_within, reversed(chunks[:at])))
        after = list(takewhile(is_within, chunks[at + 1 :]))
        if max(len(before), len(after)) < reach:
            return [*reversed(before), chunk, *after]
        reach *= FIRST_REACH


def _around(store: Store, chunk: Chunk, reach: int) -> list[Chunk]:
    stop = min(chunk.ordinal + reach + 1, EVERY_ORDINAL.stop)
    chunks = store.chunks(chunk.doc_id, range(max(0, chunk.ordinal - reach), stop))
    return chunks if chunk in chunks else [chunk]


def widen_to_table(store: Store, chunk: Chunk, count_tokens: Callable[[str], int]) -> list[Chunk]:
    """One chunk, or the table's parts where the store lacks the parsed document."""
    chunks = store.chunks(chunk.doc_id) if chunk.table_id else []
    if not chunk.table_id or chunk not in chunks:
        return [chunk]
    parts = [other for other in chunks if other.table_id == chunk.table_id]
    packed = store.document(chunk.doc_id, chunk.revision) if len(parts) > 1 else None
    if packed is None:
        return parts
    return [whole_table(chunk.table_id, chunks, decompressed(packed, Origin()), count_tokens)]


def pack(passages: Iterable[Hit | Chunk], max_tokens: int, count_tokens: Callable[[str], int]) -> Context:
    """In the order given, each passage once and whole. One that does not fit is passed over.

    The same words under another heading or title get a citation of their own, which points to the first.
    """
    if max_tokens < 1:
        raise UsageError(f"The budget must be at least 1 token, not {max_tokens}.")
    chunks = (passage.chunk if isinstance(passage, Hit) else passage for passage in passages)
    context = Context("", (), 0)
    packed = Copies()
    numbers: dict[str, int] = {}  # by text
    for chunk in chunks:
        words, number = plain_text(chunk), len(context.chunks) + 1
        if packed.meet(chunk) and words in numbers:
            continue
        body = f"Same text as [{numbers[words]}]." if words in numbers else chunk.text
        cited = f"[{number}] {cite(chunk)}\n{body}"
        text = f"{context.text}\n\n{cited}" if context.text else cited
        # Counts do not add up exactly across a join, so the whole is counted.
        if (tokens := count_tokens(text)) <= max_tokens:
            context = Context(text, (*context.chunks, chunk), tokens)
            numbers.setdefault(words, number)
    return context
