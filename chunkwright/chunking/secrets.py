"""A cut moves to before what a transform would remove across it, since a half matches no pattern."""

from collections.abc import Sequence
from dataclasses import replace

from chunkwright.chunking.edits import removals, trial
from chunkwright.chunking.seams import Seams
from chunkwright.model.chunk import Chunk
from chunkwright.model.markdown import table_markdown
from chunkwright.model.parts import Transform

_SEAM_REACH = 200  # characters on each side of a cut, within which a secret is seen whole


def with_whole_secrets(chunks: Sequence[Chunk], seams: Seams, ask: Transform) -> list[Chunk]:
    moved = list(chunks[:1])
    for later in chunks[1:]:
        earlier = moved[-1]
        if not (earlier.table or later.table):
            own = later.text[seams.overlap(earlier.text, later.text) :].lstrip()
            if texts := _recut(earlier.text, own, later, seams, ask):
                moved[-1] = replace(earlier, text=texts[0])
                boxes = tuple(dict.fromkeys(earlier.boxes[-1:] + later.boxes))
                pages = tuple(sorted({*earlier.pages[-1:], *later.pages}))
                later = replace(later, text=texts[1], boxes=boxes, pages=pages)
        elif earlier.table and later.table and (at := _cut_cell(earlier, later)) is not None:
            halves = earlier.table.cells[at].text, later.table.cells[at].text
            if texts := _recut(*halves, later, seams, ask):
                moved[-1], later = _with_cell(earlier, at, texts[0]), _with_cell(later, at, texts[1])
        moved.append(later)
    return moved


def _recut(earlier: str, later: str, carrier: Chunk, seams: Seams, ask: Transform) -> tuple[str, str] | None:
    """The two texts, if the cut between them must move."""
    if (gap := seams.gap(earlier, later)) is None:
        return None
    end = earlier[-_SEAM_REACH:]
    across = end + gap + later[:_SEAM_REACH]
    answer = ask(trial(carrier, across))
    for removal in removals(across, answer.text) if answer else ():
        if removal.start < len(end) < removal.end:
            half = end[removal.start :]
            return earlier.removesuffix(half).rstrip(), half + gap + later
    return None


def _cut_cell(earlier: Chunk, later: Chunk) -> int | None:
    """The parts of an oversized cell stand in tables that are otherwise the same."""
    if not (earlier.table and later.table) or len(earlier.table.cells) != len(later.table.cells):
        return None
    pairs = enumerate(zip(earlier.table.cells, later.table.cells, strict=True))
    differing = [at for at, (one, other) in pairs if one.text != other.text]
    return differing[0] if len(differing) == 1 and earlier.table_id == later.table_id else None


def _with_cell(part: Chunk, at: int, text: str) -> Chunk:
    assert part.table
    cells = list(part.table.cells)
    cells[at] = cells[at]._replace(text=text)
    table = replace(part.table, cells=tuple(cells))
    return replace(
        part, table=table, text=part.text.replace(table_markdown(part.table), table_markdown(table))
    )
