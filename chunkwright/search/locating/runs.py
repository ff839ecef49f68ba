"""Neighbouring chunks as running text again, without what they repeat of each other."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from chunkwright.model.chunk import Chunk

SURE_OVERLAP = 8  # characters; fewer may be the same by chance
_CELL_END = re.compile(r"(?<=[^\\])\||</t[dh]>")

# What stood between two chunks, if a paragraph was cut there. It is nothing where a word or number was.
Gap = Callable[[Chunk, Chunk], str | None]


class Excerpt(NamedTuple):
    chunk: Chunk
    start: int
    end: int
    heading: str = ""  # one of the chunk's section, if it is from that and not from its text
    glue: str = "\n"  # what stands before it

    @property
    def text(self) -> str:
        return (self.heading or self.chunk.text)[self.start : self.end]


class TextRun:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._excerpts = excerpts
        self.text = "".join(each.glue + each.text for each in excerpts)

    def excerpts(self, start: int, end: int) -> Iterator[Excerpt]:
        """Those that make up this stretch of the text, cut to it."""
        at = 0
        for each in self._excerpts:
            shift = at + len(each.glue) - each.start
            at = shift + each.end
            first, last = max(each.start, start - shift), min(each.end, end - shift)
            if first < last:
                yield each._replace(start=first, end=last)


def text_runs(chunks: Sequence[Chunk], gap: Gap = lambda before, chunk: None) -> Iterator[TextRun]:
    """As the document reads, then without its headings, and then with the lead-ins and headers repeated.

    Last come the rows of a table that was cut between columns.
    """
    headed, own, repeating = list[Excerpt](), list[Excerpt](), list[Excerpt]()
    for before, chunk in zip((None, *chunks), chunks, strict=False):
        text, plain = _unrepeated(before, chunk), _after_overlap(before, chunk, 0, SURE_OVERLAP)
        if before and not plain.start and (glue := gap(before, chunk)) is not None:
            text = plain = plain._replace(glue=glue)
        elif text.glue:
            headed += _headings(before, chunk)
        headed.append(text)
        own.append(text)
        repeating.append(plain)
    yield from map(TextRun, (headed, own, repeating))
    for table_id, parts in groupby(chunks, key=lambda chunk: chunk.table_id):
        if table_id and (rows := list(_whole_rows(list(parts)))):
            yield TextRun(rows)


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _headings(before: Chunk | None, chunk: Chunk) -> Iterator[Excerpt]:
    """Those that it opens. An article's label or a run-in heading begins its text already."""
    shared = _shared_start(before.section, chunk.section) if before else 0
    opening = "".join(chunk.text[:1000].split())
    for name in chunk.section[shared:]:
        if not opening.startswith("".join(name.split())):
            yield Excerpt(chunk, 0, len(name), name)


def _unrepeated(before: Chunk | None, chunk: Chunk) -> Excerpt:
    start = 0
    if before:
        is_same_table = chunk.table_id and chunk.table_id == before.table_id
        for line in chunk.text.splitlines(keepends=True)[:-1]:
            is_term = chunk.section == before.section and f"\n{line}" in f"\n{before.text}\n"
            may_repeat = is_same_table or is_term or line.endswith((":\n", "：\n"))
            if not (may_repeat and line in f"{before.text}\n"):
                break
            start += len(line)
    return _after_overlap(before, chunk, start, 2)


def _after_overlap(before: Chunk | None, chunk: Chunk, start: int, least: int) -> Excerpt:
    if before and not before.table and not start:
        at = before.text.find(chunk.text[:least], max(0, len(before.text) - len(chunk.text)))
        while at >= 0:
            length = len(before.text) - at
            is_likely = length >= SURE_OVERLAP or not before.text[at - 1].isalnum()
            if is_likely and chunk.text.startswith(before.text[at:]):
                return Excerpt(chunk, length, len(chunk.text), glue="")
            at = before.text.find(chunk.text[:least], at + 1)
    return Excerpt(chunk, start, len(chunk.text))


def _whole_rows(parts: Sequence[Chunk]) -> Iterator[Excerpt]:
    """Parts that hold other columns of the same rows repeat the labels of those rows."""
    rows: list[list[Excerpt]] = []
    for before, part in pairwise(parts):
        left, right = _rows(before), _rows(part)
        lengths = _label_lengths(left, right) if len(left) == len(right) else []
        if lengths and lengths[-1]:
            rows = rows or [[row] for row in left]
            for whole, row, length in zip(rows, right, lengths, strict=True):
                whole.append(row._replace(start=row.start + length, glue=""))
        else:
            yield from (each for whole in rows for each in whole)
            rows = []
    yield from (each for whole in rows for each in whole)


def _label_lengths(left: Sequence[Excerpt], right: Sequence[Excerpt]) -> list[int]:
    """The first cells, that the two parts share in every row. In only some, they are equal values."""
    shared = [
        [end.end() for end in _CELL_END.finditer(b.text, 0, _shared_start(a.text, b.text))]
        for a, b in zip(left, right, strict=True)
    ]
    labels = min(filter(None, map(len, shared)), default=0)
    return [ends[labels - 1] if ends else 0 for ends in shared]


def _rows(part: Chunk) -> list[Excerpt]:
    found = re.finditer(r"^(?:\|(?! ---)|<tr>).*", part.text, re.MULTILINE)
    return [Excerpt(part, *row.span()) for row in found]
