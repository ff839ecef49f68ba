"""The declarations of a reference manual, each with its kind set flush right, as in `[Function]`."""

import re
from collections.abc import Sequence

from chunkwright.layout.geometry import hull
from chunkwright.layout.lines import TextLine, joined, rows_of
from chunkwright.layout.listings import is_named_for_code
from chunkwright.layout.parts import PagePart, Typography
from chunkwright.layout.text import join_lines

# In ems.
KIND_GAP = 0.7
RUNOVER = 3.5  # by which its later lines are indented, more than the text under it
NEXT_LINE = 1.5
_KIND = re.compile(r"\[[A-Z][A-Za-z]+(?: [A-Za-z]+){,3}\]")


def find_signatures(lines: list[TextLine]) -> tuple[list[PagePart], list[TextLine]]:
    """And the other lines. Left among them, the kinds would pass for a column."""
    if not any(line.words[-1].text[-1] == "]" and _KIND.search(line.text) for line in lines):
        return [], lines
    margin = max(line.x1 for line in lines)
    groups = rows_of(lines)
    rows = [joined(group) for group in groups]
    signatures, taken = [], set[TextLine]()
    for at, row in enumerate(rows):
        if row.x1 > margin - KIND_GAP * row.size and (kind := _kind(row)):
            own = [TextLine(row.words[: -len(kind.words)])]
            for below in rows[at + 1 :]:
                is_next = below.baseline - own[-1].baseline < NEXT_LINE * row.size
                if not (is_next and below.x0 > row.x0 + RUNOVER * row.size) or _kind(below):
                    break
                own.append(below)
            signatures.append(_signature(own, kind))
            taken.update(line for group in groups[at : at + len(own)] for line in group)
    return signatures, [line for line in lines if line not in taken]


def _kind(row: TextLine) -> TextLine | None:
    words = row.words
    start = next((at for at in range(len(words) - 1, 0, -1) if words[at].text[0] == "["), 0)
    if not (start and any(is_named_for_code(word.style.font) for word in words[:2])):
        return None
    kind = TextLine(words[start:])
    is_apart = kind.x0 - words[start - 1].x1 > KIND_GAP * kind.size
    return kind if is_apart and _KIND.fullmatch(kind.text) else None


def _signature(lines: Sequence[TextLine], kind: TextLine) -> PagePart:
    first = lines[0]
    text = f"{join_lines(line.marked for line in lines)} {kind.text}"
    return PagePart(*hull([*lines, kind]), "code", text, Typography(first.size, first.style), first.order)
