"""An element's attributes, ancestors and text, as the other modules here ask for them."""

import re
from collections.abc import Iterator
from itertools import count

from selectolax.lexbor import LexborNode

PICTURE_PART = "data-chunkwright-part"  # names the part of the file that has an <img>'s picture
QUOTED = "data-chunkwright-quoted"  # marks a <blockquote> that is an earlier message

Counts = dict[str, Iterator[int]]


def new_counts() -> Counts:
    return {noun: count(1) for noun in ("paragraph", "table", "image")}


def attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def integer(node: LexborNode, name: str, default: int) -> int:
    match = re.match(r"-?\d{1,9}", attribute(node, name))
    return int(match[0]) if match else default


def spaced(text: str) -> str:
    return " ".join(text.split())


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    outer = node.parent
    while outer is not None:
        yield outer
        outer = outer.parent
