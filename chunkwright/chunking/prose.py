"""Paragraphs packed whole into drafts. Only one that exceeds the budget alone is cut."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.lead_ins import introduces, list_lead_ins, terms_over
from chunkwright.chunking.packing import DraftChunk, pack
from chunkwright.chunking.sections import PositionedBlock
from chunkwright.chunking.splitter import MarkedText, cut, cut_smaller, overlap_start
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import Box
from chunkwright.model.chunk import ChunkKind

_REPEATED_LEAD_IN = 1 / 4  # of the room


class _Span(NamedTuple):
    positioned: PositionedBlock
    marked: MarkedText  # the block's text, shared by all its spans
    start: int
    end: int
    overlap_end: int = 0  # what lies before this is given by the span before, too
    lead_in: str = ""  # its terms and its list's, repeated above it if it opens a chunk

    @property
    def text(self) -> str:
        return self.marked.excerpt(self.start, self.end)

    @property
    def characters(self) -> int:
        return count_characters(self.positioned.block.text[max(self.start, self.overlap_end) : self.end])

    @property
    def boxes(self) -> tuple[Box, ...]:
        block = self.positioned.block
        if len(block.box_starts) != len(block.boxes) or (self.start, self.end) == (0, len(block.text)):
            return block.boxes
        first = bisect_right(block.box_starts, self.start, lo=1) - 1
        last = bisect_left(block.box_starts, self.end, lo=first + 1)
        extents = pairwise((self.start, *block.box_starts[first + 1 : last], self.end))
        return tuple(
            box
            for box, (start, end) in zip(block.boxes[first:last], extents, strict=False)
            if block.text[start:end].strip()
        )


def prose_drafts(
    blocks: Sequence[PositionedBlock], budget: Budget, overlap: int, kind: ChunkKind = "text"
) -> Iterator[DraftChunk]:
    spans: list[_Span] = []
    costs: list[int] = []
    lead_in_cost = cache(budget.cost)
    plain = [block for _, block in blocks]
    for positioned, terms, announcement in zip(blocks, terms_over(plain), list_lead_ins(plain), strict=True):
        text, most = positioned.block.text, budget.room * _REPEATED_LEAD_IN
        if (cost := budget.cost(text)) <= budget.room:
            lead_in = _lead_in((*terms, announcement), min(most, budget.room - cost), lead_in_cost)
            spans.append(_Span(positioned, MarkedText(text), 0, len(text), lead_in=lead_in))
            costs.append(cost + 1)  # for the line break
        else:
            lead_in = "" if overlap else _lead_in(terms, most, lead_in_cost)
            parts = _parts(positioned, budget, min(overlap, budget.room // 2), lead_in)
            spans += parts
            costs += (budget.cost(part.text) + 1 for part in parts)
    return _packed(spans, costs, budget, kind)


def _lead_in(lines: Sequence[str], room: float, cost: Callable[[str], int]) -> str:
    """As many of the last lines as fit."""
    lines = [line for line in lines if line and not any(line != own and own.endswith(line) for own in lines)]
    texts = ("\n".join(dict.fromkeys(lines[at:])) for at in range(len(lines)))
    return next((text for text in texts if cost(text) < room), "")


def _parts(positioned: PositionedBlock, budget: Budget, overlap: int, lead_in: str) -> list[_Span]:
    text = positioned.block.text
    ranges = cut(text, budget.room - overlap - (budget.cost(lead_in) + 1 if lead_in else 0), budget.cost)
    starts = [0] + [
        start + overlap_start(text[start:end], overlap, budget.cost) for start, end in ranges[:-1]
    ]
    marked = MarkedText(text)
    return [
        _Span(positioned, marked, start, end, own, lead_in)
        for start, (own, end) in zip(starts, ranges, strict=True)
    ]


def _packed(
    spans: Sequence[_Span], costs: Sequence[int], budget: Budget, kind: ChunkKind
) -> Iterator[DraftChunk]:
    leads = [
        span.positioned is not after.positioned and introduces(span.positioned.block, after.positioned.block)
        for span, after in pairwise(spans)
    ]
    for members, text, tokens in pack(spans, costs, _text, budget, [*leads, False]):
        if not text:
            continue
        if tokens > budget.max_tokens:
            positioned, marked, start, end, overlap_end, _ = members[0]
            ranges = cut_smaller(positioned.block.text[start:end], budget.cost)
            smaller = [
                _Span(positioned, marked, start + first, start + last, overlap_end) for first, last in ranges
            ]
            yield from _packed(smaller, [budget.cost(span.text) for span in smaller], budget, kind)
            continue
        joined = _joined(members)
        boxes = tuple(box for span in joined for box in span.boxes)
        pages = tuple(sorted({box.page for box in boxes}))
        blocks, characters = (
            tuple(span.positioned for span in joined),
            sum(span.characters for span in members),
        )
        yield DraftChunk(kind, text, tokens, blocks, pages, boxes, None, characters, members[0].lead_in)


def _joined(spans: Sequence[_Span]) -> list[_Span]:
    """Parts of one block that land in one chunk are one stretch again, without their overlap."""
    runs = (list(run) for _, run in groupby(spans, key=lambda span: span.positioned.position))
    return [joined for run in runs if (joined := run[0]._replace(end=run[-1].end)).text]


def _text(spans: Sequence[_Span]) -> str:
    return "\n".join(filter(None, (spans[0].lead_in, *(span.text for span in _joined(spans)))))
