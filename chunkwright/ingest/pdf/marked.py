"""The marks in a page's drawing commands that say what the text inside them is."""

from typing import NamedTuple

PAGINATION = "Pagination"  # a header, a footer or a watermark
_ROLES = frozenset(["H1", "H2", "H3", "H4", "H5", "H6", "Title"])


class Marked(NamedTuple):
    role: str = ""
    layer: int = 0


UNMARKED = Marked()


def structure(tag: str) -> Marked:
    return Marked(tag) if tag in _ROLES else UNMARKED
