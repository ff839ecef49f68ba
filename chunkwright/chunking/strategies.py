"""Ways to cut that do not follow the structure. Each proposes ranges, which are then held to the budget."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.flow import RunningText
from chunkwright.chunking.packing import DraftChunk
from chunkwright.chunking.sections import Section
from chunkwright.chunking.splitter import WORD_END, fitting_end
from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ChunkOptions

Range = tuple[int, int]
SplitText = Callable[[str], Iterable[object]]
Budgets = Callable[[tuple[str, ...]], Budget]

# What splitters add or drop: white space, and the rest of a character whose bytes they parted.
_FIRM = re.compile(r"[^\s\ufffd]")
_VISIBLE = re.compile(r"\S")
_LONGEST_MARK = len("</sup>")


def flow_drafts(
    blocks: Sequence[Block],
    sections: Sequence[Section],
    options: ChunkOptions,
    budgets: Budgets,
    split_text: SplitText | None,
) -> Iterator[tuple[Section, DraftChunk]]:
    if not sections:
        return
    flow, overlap = RunningText(blocks, sections, by_page=options.strategy == "page"), options.overlap
    if options.strategy == "recursive":
        split_text = _recursive(min((budgets(each.path) for each in sections), key=lambda b: b.room), overlap)
    if split_text:
        ranges = _located(split_text(flow.text), flow.text)
    else:
        ranges = flow.pages() if options.strategy == "page" else [(0, len(flow.text))]
    given_until = 0
    for proposed in ranges:
        for start, end in _windows(flow, proposed, budgets, overlap, sentences=options.strategy != "fixed"):
            section = flow.section(start)
            if draft := flow.draft(start, end, _tokens(flow, budgets(section.path), start, end), given_until):
                yield section, draft
            given_until = max(given_until, end)


def _recursive(budget: Budget, overlap: int) -> SplitText:
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    return RecursiveCharacterTextSplitter(
        chunk_size=budget.room, chunk_overlap=min(overlap, budget.room // 2), length_function=budget.cost
    ).split_text


def _tokens(flow: RunningText, budget: Budget, start: int, end: int) -> int:
    return budget.tokens(flow.excerpt(start, end))


def _windows(
    flow: RunningText, whole: Range, budgets: Budgets, overlap: int, *, sentences: bool
) -> Iterator[Range]:
    (start, stop), end = whole, whole[0]
    while _VISIBLE.search(flow.text, end, stop):
        while flow.text[start].isspace():
            start += 1
        budget = budgets(flow.section(start).path)
        tokens = partial(_tokens, flow, budget, start)
        further = fitting_end(flow.text, start, stop, tokens, budget.max_tokens, sentences=sentences)
        if further <= end:  # the overlap left no room
            start = end
            continue
        yield start, (end := further)
        start = _overlap_start(flow.text, start, end, min(overlap, budget.room // 2), budget)


def _overlap_start(text: str, start: int, end: int, overlap: int, budget: Budget) -> int:
    if not overlap:
        return end
    words = [match.end() for match in WORD_END.finditer(text, start, end)] + [end]
    return words[bisect_left(words, True, key=lambda at: budget.cost(text[at:end]) <= overlap)]


def _located(pieces: Iterable[object], text: str) -> list[Range]:
    """The pieces only say where to cut. What they leave out, such as a separator, joins a neighbour."""
    if isinstance(pieces, str) or not isinstance(pieces, Iterable):
        raise ReadError(f"strategy: it must return a list of texts, not {type(pieces).__name__}")
    offsets = [match.start() for match in _FIRM.finditer(text)]
    whole = _firm(text)
    found: list[Range] = []
    for piece in pieces:
        words = getattr(piece, "page_content", piece)  # some of LangChain's splitters give its Documents
        if not isinstance(words, str):
            raise ReadError(f"strategy: it must return texts, not {type(words).__name__}")
        if (firm := _firm(words)) and (place := _place(firm, whole, found[-1] if found else (-1, 0))):
            found.append(place)
    if not found:
        return [(0, len(text))]
    starts = [0, *(_outside_marks(text, offsets[start]) for start, _ in found[1:])]
    ends = [_outside_marks(text, offsets[end - 1] + 1) for _, end in found]
    ranges = zip(starts, ends, [*starts[1:], len(text)], strict=True)
    return [(start, max(end, following)) for start, end, following in ranges]


def _firm(text: str) -> str:
    return "".join(character.lower()[0] for character in _FIRM.findall(text))


def _place(piece: str, whole: str, last: Range) -> Range | None:
    """Straight after the last, else overlapping it, else further on. None where it adds nothing."""
    start, end = last
    at = whole.rfind(piece, max(start, end - len(piece) + 1, 0), end + len(piece))
    if at < 0 and piece not in whole[max(start, 0) : end]:
        at = whole.find(piece, end)
    if at < 0 and piece not in whole:
        raise ReadError("strategy: it returned text that the document does not have. Edit with transform=")
    return (at, at + len(piece)) if at >= 0 else None


def _outside_marks(text: str, offset: int) -> int:
    """A mark stays with the words that it encloses."""
    for mark in INLINE_MARK.finditer(text, max(offset - _LONGEST_MARK, 0), offset + _LONGEST_MARK):
        if mark[0].startswith("</") and mark.start() <= offset < mark.end():
            return mark.end()
        if not mark[0].startswith("</") and mark.start() < offset <= mark.end():
            return mark.start()
    return offset
