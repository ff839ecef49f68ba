"""A number that is too long for its cell breaks anywhere, even after its sign."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf

from chunkwright.layout.geometry import width
from chunkwright.layout.lines import TextLine
from chunkwright.layout.tables.pieces import Piece, is_beside

PADDING = 11.0  # points, at the two sides of a box together
TOO_LITTLE_ROOM = 0.8  # ems
_NUMBER = re.compile(r"[(\-−–+]?[$€£¥￥]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?%?\)?")


def is_broken_number(parts: Sequence[str]) -> bool:
    """They make a number together, and not each by itself. 12,5 over 30 may have a decimal comma."""
    whole = "".join(parts).replace(" ", "")
    if not _NUMBER.fullmatch(whole) or whole.count(",") + whole.count(".") < 2:
        return False
    return not all(_NUMBER.fullmatch(part) or part in "-−–" for part in parts)


def with_whole_number(pieces: list[Piece], room: float = inf) -> list[Piece]:
    """The lines of one cell, as one piece if they are one number. `room` is the width of its box."""
    if len(pieces) < 2:
        return pieces
    texts = [piece.text for piece in pieces]
    text = "".join(texts).replace(" ", "")
    if not _NUMBER.fullmatch(text) or any(is_beside(*pair) for pair in pairwise(pieces)):
        return pieces
    first, last = pieces[0], pieces[-1]
    full_width = room - PADDING - TOO_LITTLE_ROOM * first.size
    # A sign stays behind when the digits need a whole line.
    full = all(width(piece) > full_width for piece in pieces[len(first.text) == 1 : -1] or [last])
    are_codes = text.isdigit() and len(first.text) <= max(3, len(last.text))
    if not (is_broken_number(texts) or (full and not are_codes)):
        return pieces
    x0, x1 = min(piece.x0 for piece in pieces), max(piece.x1 for piece in pieces)
    whole = Piece(TextLine([first.line.words[0]._replace(x0=x0, x1=x1, text=text)]))
    whole.bottom, whole.first, whole.last = last.bottom, first.first, first.last
    return [whole]
