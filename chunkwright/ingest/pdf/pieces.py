"""Things that are drawn in pieces: a rule as dashes, a picture as strips or tiles."""

from collections import defaultdict
from typing import NamedTuple

from chunkwright.ingest.pdf.drawing import is_thin
from chunkwright.layout.geometry import Rect, hull

# In points.
LONGEST_DASH = 8.0
WIDEST_DASH_GAP = 4.5
SEAM = 0.5
FEWEST_DASHES = 5


class Pictures(NamedTuple):
    pictures: list[Rect]
    rules: list[Rect]


def joined_dashes(rules: list[Rect]) -> list[Rect]:
    short = [rule for rule in rules if rule.x1 - rule.x0 <= LONGEST_DASH >= rule.bottom - rule.top]
    if len(short) < FEWEST_DASHES:
        return rules
    lines = []
    used: set[Rect] = set()
    for axis in (0, 1):
        # Ticks stand across the line that they are set along.
        along = [dash for dash in short if _length(dash, axis) + SEAM >= _length(dash, 1 - axis)]
        for chain in chains(along, axis, WIDEST_DASH_GAP):
            if len(chain) >= FEWEST_DASHES and is_thin(line := hull(chain)):
                lines.append(line)
                used.update(chain)
    return [rule for rule in rules if rule not in used] + lines if lines else rules


def joined_tiles(images: list[Rect], strips: list[Rect]) -> Pictures:
    """Strips are images as thin as a rule, which they are unless they add up to a picture."""
    pieces = images + strips
    while len(pieces) > 1:
        count = len(pieces)
        for axis in (1, 0):
            pieces = [hull(chain) for chain in chains(pieces, axis, SEAM)]
        if len(pieces) == count:
            break
    whole = set(pieces)
    # Those that were left alone keep their order of drawing.
    pictures = dict.fromkeys([image for image in images if image in whole] + pieces)
    return Pictures(
        [piece for piece in pictures if not is_thin(piece)],
        joined_dashes([piece for piece in pieces if is_thin(piece)]),
    )


def _length(box: Rect, axis: int) -> float:
    return box[axis + 2] - box[axis]


def chains(boxes: list[Rect], axis: int, gap: float) -> list[list[Rect]]:
    """Boxes of one breadth that follow each other along the axis."""
    lanes: dict[tuple[int, int], list[Rect]] = defaultdict(list)
    for box in boxes:
        lanes[round(box[1 - axis] / SEAM), round(box[3 - axis] / SEAM)].append(box)
    found: list[list[Rect]] = []
    for lane in lanes.values():
        end = float("-inf")
        for box in sorted(lane, key=lambda box: box[axis]):
            if box[axis] > end + gap:
                found.append([])
            found[-1].append(box)
            end = max(end, box[axis + 2])
    return found
