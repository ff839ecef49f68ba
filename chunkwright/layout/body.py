"""The type that a document's running text is set in, against which all other type is judged."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from chunkwright.layout.content import TextStyle
from chunkwright.layout.parts import PageLayout

EDGE = 0.11  # of the page's height; furniture may stand there
OUTSIDE_PROSE = 0.3  # what a character counts for in a lone line, and again at the edge
RIVAL = 0.45  # of the commonest type's length
FEWEST_CHARACTERS = 200


class Body(NamedTuple):
    size: float
    style: TextStyle


def body_type(pages: Sequence[PageLayout]) -> Body:
    lengths: Counter[Body] = Counter()
    for page in pages:
        for part in page.parts:
            if part.kind in ("paragraph", "list_item") and part.typography.lines:
                weight = 1.0 if part.typography.lines > 1 else OUTSIDE_PROSE
                if part.bottom < EDGE * page.height or part.top > (1 - EDGE) * page.height:
                    weight *= OUTSIDE_PROSE
                lengths[Body(part.typography.size, part.typography.style)] += int(weight * len(part.text)) + 1
            elif part.table and page.usual_size:
                lengths[Body(page.usual_size, TextStyle())] = FEWEST_CHARACTERS  # for a page of little else
    if not lengths:
        return Body(10.0, TextStyle())
    # Notes and references can outweigh the text that they belong to.
    most = max(lengths.values())
    enough = min(most, max(RIVAL * most, FEWEST_CHARACTERS))
    rivals = [body for body, length in lengths.items() if length >= enough]
    return max(rivals, key=lambda body: (round(body.size), lengths[body]))
